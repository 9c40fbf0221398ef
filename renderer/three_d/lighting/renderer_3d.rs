//! [`Renderer3d`]: its settings, and the order of its views.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use super::cascades::cascade_cameras;
use super::clusters::Clusters;
use super::constants::{LightingConstants, part};
use super::frustum::Frustum;
use super::lamp::{Lamp, LampRecord};
use super::occlusion::OcclusionPasses;
use super::passes::{Shape, Target, made_once};
use super::post::{PostPasses, PostSettings};
use super::settings::{AmbientOcclusion, Fog, PassStage, Shadows, ToneMap, require};
use super::shadow_maps::ShadowMaps;
use super::sky::Sky;
use crate::{
    DrawError, Effect, Filter, Frame, MemoryAccount, Phases, Resources, Result, Size, TakenView,
    TextureFormat, View, limits,
};

/// Draws a view with a sky, shadows, many lamps and post effects. It starts with only an HDR target and a tone map, and
/// each other part costs nothing until it is set.
///
/// ```
/// # use twinframe::prelude::*;
/// fn new(resources: &Resources) -> twinframe::Result<Renderer3d> {
///     let mut renderer = Renderer3d::new(resources);
///     renderer.set_sky(Sky::procedural(resources, [-0.5, -0.7, -0.4])?).set_shadows(Shadows::default());
///     Ok(renderer)
/// }
///
/// fn draw(frame: &mut Frame, renderer: &mut Renderer3d, house: &Model, camera: Camera) -> twinframe::Result<()> {
///     frame.set_camera(camera);
///     frame.draw_model(house, Transform::IDENTITY);
///     renderer.render(frame, &[])
/// }
/// ```
///
/// A setting that makes no picture is reported by [`Frame::submit`], with the line of [`render`](Self::render).
#[derive(Debug)]
pub struct Renderer3d {
    resources: Resources,
    settings: Settings,
    /// The parts for lamps that it has ever needed. They stay, so that pipelines do not change as lamps come and go.
    lamp_parts: u8,
    records: Vec<LampRecord>,
    clusters: Clusters,
    shadow_maps: ShadowMaps,
    occlusion: Option<OcclusionPasses>,
    picture: Target,
    depth: Target,
    backdrop: Target,
    post: PostPasses,
    memory: MemoryAccount,
}

#[derive(Clone, Debug, Default)]
struct Settings {
    sky: Option<Sky>,
    shadows: Option<Shadows>,
    occlusion: Option<AmbientOcclusion>,
    fog: Option<Fog>,
    has_refraction: bool,
    exposure: f32,
    tone_map: ToneMap,
    bloom: f32,
    render_scale: f32,
    samples: Option<u32>,
    has_fxaa: bool,
}

impl Renderer3d {
    /// One for a view. Views of different sizes should each have their own.
    pub fn new(resources: &Resources) -> Self {
        let (lamp_parts, records, clusters, shadow_maps, occlusion, picture, depth, backdrop, post) =
            Default::default();
        let (settings, memory) =
            (Settings { render_scale: 1.0, ..Settings::default() }, resources.memory_account());
        Self {
            resources: resources.clone(),
            settings,
            lamp_parts,
            records,
            clusters,
            shadow_maps,
            occlusion,
            picture,
            depth,
            backdrop,
            post,
            memory,
        }
    }

    /// The sky, or `None`.
    pub fn set_sky(&mut self, sky: impl Into<Option<Sky>>) -> &mut Self {
        self.settings.sky = sky.into();
        self
    }

    /// The shadows of the view's first [directional light](crate::Light::directional), or else of the sky's sun. Or `None`.
    pub fn set_shadows(&mut self, shadows: impl Into<Option<Shadows>>) -> &mut Self {
        self.settings.shadows = shadows.into();
        self.shadow_maps.release_if(
            self.settings.shadows.is_none() && self.lamp_parts & part::LAMP_SHADOWS == 0,
        );
        self
    }

    /// The ambient occlusion, or `None`. It draws the depth of the scene once more.
    pub fn set_ambient_occlusion(
        &mut self,
        occlusion: impl Into<Option<AmbientOcclusion>>,
    ) -> &mut Self {
        self.settings.occlusion = occlusion.into();
        self
    }

    /// The fog, or `None`. Where no sky shows, its colour is the background.
    pub fn set_fog(&mut self, fog: impl Into<Option<Fog>>) -> &mut Self {
        self.settings.fog = fog.into();
        self
    }

    /// Whether [glass](crate::Material::transmission) tints, bends and blurs the opaque things behind it. That takes a copy of the picture.
    pub fn set_refraction(&mut self, has_refraction: bool) -> &mut Self {
        self.settings.has_refraction = has_refraction;
        self
    }

    /// Each stop doubles the light before the tone map. It starts at 0.
    pub fn set_exposure(&mut self, stops: f32) -> &mut Self {
        self.settings.exposure = stops;
        self
    }

    /// `Neutral` at first.
    pub fn set_tone_map(&mut self, tone_map: ToneMap) -> &mut Self {
        self.settings.tone_map = tone_map;
        self
    }

    /// The share of each pixel's light, from 0 to 1, that is scattered round it. About 0.05 makes bright things glow. It starts at 0.
    pub fn set_bloom(&mut self, share: f32) -> &mut Self {
        self.settings.bloom = share;
        self
    }

    /// The size of the scene's picture over that of the view, from 0.1 to 2. Sprites stay sharp. It starts at 1.
    pub fn set_render_scale(&mut self, scale: f32) -> &mut Self {
        self.settings.render_scale = scale;
        self
    }

    /// The scene's MSAA: 1, 2, 4 or 8. With `None`, as at first, it is that of the view's target.
    pub fn set_samples(&mut self, samples: impl Into<Option<u32>>) -> &mut Self {
        self.settings.samples = samples.into();
        self
    }

    /// Whether one cheap pass smooths the edges of the finished picture.
    pub fn set_fxaa(&mut self, has_fxaa: bool) -> &mut Self {
        self.settings.has_fxaa = has_fxaa;
        self
    }

    /// Adds a [full-screen effect](crate::EffectData::fullscreen) after those that this stage has. It gets the view's camera, the
    /// picture so far as `TF_VIEW_TEXTURE(0)`, and the scene's depth as `TF_VIEW_TEXTURE(1)`.
    pub fn add_pass(&mut self, stage: PassStage, effect: &Effect) -> &mut Self {
        self.post.own.push((stage, effect.clone()));
        self
    }

    /// Takes all those away.
    pub fn clear_passes(&mut self) -> &mut Self {
        self.post = PostPasses::default();
        self
    }

    /// Draws all that the frame's current view has been given, with that view's camera and lights, and with these lamps.
    ///
    /// Its sprites, and its draws with no depth test, go on top in their own colours. So does all that follows, in a view like it.
    /// An error here is from making a target or an effect, and the picture is then left out.
    #[track_caller]
    pub fn render(&mut self, frame: &mut Frame, lamps: &[Lamp]) -> Result<()> {
        let scene = frame.take_view();
        let drawn =
            if scene.size.is_empty() { Ok(()) } else { self.draw_picture(frame, &scene, lamps) };
        frame.begin_view(scene.resumed.clone().phases(Phases::OVERLAY));
        frame.draw_taken(&scene);
        frame.begin_view(scene.resumed);
        self.memory.set(
            self.clusters.bytes()
                + self.shadow_maps.bytes()
                + size_of::<LampRecord>() * self.records.capacity(),
        );
        drawn
    }

    #[track_caller]
    fn draw_picture(&mut self, frame: &mut Frame, scene: &TakenView, lamps: &[Lamp]) -> Result<()> {
        let Settings { sky, shadows, occlusion, fog, has_refraction, samples, .. } =
            self.settings.clone();
        let sky = reported(frame, sky.as_ref().map(Sky::checked));
        let shadows = reported(frame, shadows.map(Shadows::checked));
        let occlusion = reported(frame, occlusion.map(AmbientOcclusion::checked));
        let fog = reported(frame, fog.map(Fog::checked));
        let (post, size) = self.picture_settings(frame, scene.size);
        let (frustum, mut constants) = (Frustum::new(scene), LightingConstants::zeroed());

        self.shadow_maps.clear();
        let sky_sun =
            sky.and_then(|it| Some((scene.light_count, -Vec3::from(it.sun_direction()?))));
        let sun = scene.sun.map(|(number, way)| (number, way.into())).or(sky_sun);
        if let Some(((number, to_sun), shadows)) = sun.zip(shadows.filter(|it| it.cascades > 0)) {
            self.shadow_maps.cascades.extend(cascade_cameras(
                (&frustum, to_sun),
                &shadows,
                &mut constants,
            ));
            (constants.sun, constants.cascade_count) = (number, shadows.cascades);
        }
        let shadows = shadows.unwrap_or_default();
        self.add_lamps(frame, (lamps, &shadows), &frustum, &mut constants);

        let resources = &self.resources;
        let shadow_maps = self.shadow_maps.draw((frame, resources), scene, &shadows)?;
        let mut sky_light = None;
        if let Some(sky) = sky {
            sky_light = Some(sky.filtered(frame, resources)?);
            (constants.sky_turn, constants.sky_intensity) =
                ([sky.rotation.cos(), sky.rotation.sin()], sky.intensity);
        }
        self.occlusion.take_if(|_| occlusion.is_none());
        let mut open = None;
        if let Some(settings) = occlusion.map(|it| it.radius(it.radius * frustum.scale)) {
            let passes = made_once(&mut self.occlusion, || OcclusionPasses::new(resources))?;
            open = Some(passes.draw((frame, resources), (scene, size), settings)?);
            constants.occlusion_radius = settings.radius;
        }
        if let Some((Fog { density, height, falloff, .. }, color)) = fog {
            (
                constants.fog_color,
                constants.fog_density,
                constants.fog_height,
                constants.fog_falloff,
            ) = (color, density, height, falloff);
        }
        constants.background = scene
            .background
            .map_or([0.0; 4], |it| (Vec4::from(it.to_linear()) / post.exposure).into());
        let parts = [
            (part::SKY, sky.is_some()),
            (part::SUN_SHADOWS, constants.cascade_count > 0),
            (part::OCCLUSION, open.is_some()),
            (part::FOG, fog.is_some()),
        ];
        let parts = parts.into_iter().filter(|it| it.1).fold(self.lamp_parts, |all, it| all | it.0);

        let shape = Shape {
            samples: samples.unwrap_or(scene.samples),
            ..Shape::new(size, TextureFormat::Rgba16Float)
        };
        let picture = self.picture.get(resources, shape, "scene")?;
        let depth = self.depth.get_if(
            !self.post.own.is_empty(),
            resources,
            Shape { format: TextureFormat::DepthStencil, ..shape },
            "scene's depth",
        )?;
        let backdrop = self.backdrop.get_if(
            has_refraction,
            resources,
            Shape { samples: 1, has_mipmaps: true, ..shape },
            "backdrop",
        )?;
        let view = View::new().target(picture).camera(scene.camera).layers(scene.layers);
        let view = depth.into_iter().fold(view, View::depth_target);

        let clear = fog.map_or([0.0; 4], |(_, [r, g, b])| [r, g, b, 1.0].map(f64::from));
        let phases = if has_refraction { Phases::OPAQUE } else { Phases::OPAQUE | Phases::BLENDED };
        frame.begin_view(view.clone().clear_target(0, clear).phases(phases));
        draw_scene(frame, scene, sky);
        frame.set_view_lighting(parts, &constants, [sky_light, shadow_maps, open, None]);
        if let Some(sky) = sky.filter(|it| it.is_visible) {
            frame.set_layers(u32::MAX);
            sky.draw_background(frame, -frustum.world_to_camera.row(2).truncate());
        }
        if let Some(backdrop) = backdrop {
            frame.begin_view(view.clear_depth(None).clear_stencil(None).phases(Phases::BLENDED));
            frame.blit(picture, size, backdrop, size, Filter::Nearest);
            draw_scene(frame, scene, sky);
            frame.set_view_lighting(
                parts | part::BACKDROP,
                &constants,
                [sky_light, shadow_maps, open, Some(backdrop)],
            );
        }
        self.post.draw((frame, resources), scene, (picture, depth), post)
    }

    /// Those of the post passes, and the size of the scene's picture.
    #[track_caller]
    fn picture_settings(&self, frame: &mut Frame, size: Size) -> (PostSettings, Size) {
        let Settings { exposure, bloom, render_scale, tone_map, has_fxaa, .. } = self.settings;
        let all = [
            (exposure, -64.0..=64.0, 0.0, "the exposure must be from -64 to 64 stops"),
            (bloom, 0.0..=1.0, 0.0, "the bloom must be from 0 to 1"),
            (render_scale, 0.1..=2.0, 1.0, "the render scale must be from 0.1 to 2"),
        ];
        let mut values = [0.0; 3];
        for (out, (value, range, default, rule)) in values.iter_mut().zip(all) {
            *out = reported(frame, Some(require(range.contains(&value), rule)))
                .map_or(default, |()| value);
        }
        let [stops, bloom, scale] = values;
        let size = [size.width, size.height].map(|it| ((it as f32 * scale).round() as u32).max(1));
        (PostSettings { exposure: stops.exp2(), bloom, tone_map, has_fxaa }, size.into())
    }

    /// Puts those that are in sight, and their clusters, in the frame's data.
    #[track_caller]
    fn add_lamps(
        &mut self,
        frame: &mut Frame,
        (lamps, shadows): (&[Lamp], &Shadows),
        frustum: &Frustum,
        constants: &mut LightingConstants,
    ) {
        self.lamp_parts |= part::LAMPS * u8::from(!lamps.is_empty());
        if self.lamp_parts == 0 {
            return;
        } else if lamps.len() > limits::MAX_LAMPS {
            frame.report(DrawError::TooManyLamps);
        }
        self.records.clear();
        self.clusters.clear();
        for lamp in lamps.iter().take(limits::MAX_LAMPS) {
            let Some(mut record) = reported(frame, Some(lamp.record())) else { continue };
            self.lamp_parts |= part::LAMP_SHADOWS * u8::from(lamp.has_shadows);
            if self.clusters.add(lamp.bounds(), frustum) {
                let map = lamp.has_shadows.then(|| self.shadow_maps.add_lamp(lamp, shadows));
                record.shadow_map = reported(frame, map).unwrap_or_default();
                self.records.push(record);
            }
        }
        constants.lamp_map_size = shadows.lamp_size as f32;
        constants.first_lamp = frame.add_data(&self.records[..]);
        constants.first_cluster = frame.add_data(self.clusters.build(constants));
        // The frame had no room, and has said so. Every depth is then in front of the first slice.
        if constants.first_lamp == 0 || constants.first_cluster == 0 {
            (constants.slice_scale, constants.slice_bias) = (0.0, -1.0);
        }
    }
}

#[track_caller]
fn draw_scene(frame: &mut Frame, scene: &TakenView, sky: Option<&Sky>) {
    frame.draw_taken(scene);
    if let Some(sun) = sky.and_then(Sky::sun_light) {
        frame.add_light(sun);
    }
}

/// What has passed its check. The frame is told of what has not.
#[track_caller]
fn reported<T>(frame: &mut Frame, checked: Option<Result<T, DrawError>>) -> Option<T> {
    match checked? {
        Ok(it) => Some(it),
        Err(cause) => {
            frame.report(cause);
            None
        }
    }
}
