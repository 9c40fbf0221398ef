//! [`Renderer3d`]: its settings, and what it works out from them for a view.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use super::cascades::cascade_cameras;
use super::constants::{LightingConstants, part};
use super::frustum::Frustum;
use super::lamp::Lamp;
use super::lamp_data::LampData;
use super::post::PostSettings;
use super::scene_passes::SceneInputs;
use super::settings::{AmbientOcclusion, Fog, PassStage, Shadows, ToneMap, reported, require};
use super::shadow_maps::ShadowMaps;
use super::sky::Sky;
use super::view_pool::ViewPool;
use crate::{Effect, Frame, MemoryAccount, Phases, Resources, Result, Size, TakenView};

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
    lamps: LampData,
    shadow_maps: ShadowMaps,
    views: ViewPool,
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
    passes: Vec<(PassStage, Effect)>,
}

impl Renderer3d {
    /// One that can draw any number of views in each frame.
    pub fn new(resources: &Resources) -> Self {
        let (lamps, shadow_maps, views) = Default::default();
        let (settings, memory) =
            (Settings { render_scale: 1.0, ..Settings::default() }, resources.memory_account());
        Self { resources: resources.clone(), settings, lamps, shadow_maps, views, memory }
    }

    /// The sky, or `None`.
    pub fn set_sky(&mut self, sky: impl Into<Option<Sky>>) -> &mut Self {
        self.settings.sky = sky.into();
        self
    }

    /// The shadows of the view's first [directional light](crate::Light::directional), or else of the sky's sun. Or `None`.
    pub fn set_shadows(&mut self, shadows: impl Into<Option<Shadows>>) -> &mut Self {
        let old = std::mem::replace(&mut self.settings.shadows, shadows.into());
        if old.is_some() && self.settings.shadows.is_none() {
            self.shadow_maps = ShadowMaps::default();
        }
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
        self.settings.passes.push((stage, effect.clone()));
        self
    }

    /// Takes all those away.
    pub fn clear_passes(&mut self) -> &mut Self {
        self.settings.passes.clear();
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
        self.memory.set(self.lamps.bytes() + self.shadow_maps.bytes());
        drawn
    }

    #[track_caller]
    fn draw_picture(&mut self, frame: &mut Frame, scene: &TakenView, lamps: &[Lamp]) -> Result<()> {
        let Self { resources, settings, shadow_maps, views, .. } = self;
        let sky = reported(frame, settings.sky.as_ref().map(Sky::checked));
        let shadows = reported(frame, settings.shadows.map(Shadows::checked));
        let occlusion = reported(frame, settings.occlusion.map(AmbientOcclusion::checked));
        let fog = reported(frame, settings.fog.map(Fog::checked));
        let (post, size) = settings.for_picture(frame, scene.size);
        let (frustum, mut constants, mut parts) =
            (Frustum::new(scene), LightingConstants::zeroed(), 0);

        shadow_maps.clear();
        let sky_sun =
            sky.and_then(|it| Some((scene.light_count, -Vec3::from(it.sun_direction()?))));
        let sun = scene.sun.map(|(number, way)| (number, way.into())).or(sky_sun);
        if let Some(((number, to_sun), shadows)) = sun.zip(shadows.filter(|it| it.cascades > 0)) {
            shadow_maps.cascades.extend(cascade_cameras(
                (&frustum, to_sun),
                &shadows,
                &mut constants,
            ));
            (constants.sun, constants.cascade_count) = (number, shadows.cascades);
            parts |= part::SUN_SHADOWS;
        }
        let shadows = shadows.unwrap_or_default();
        parts |=
            self.lamps.write(frame, (lamps, &frustum), (shadow_maps, &shadows), &mut constants);
        let shadow_maps = shadow_maps.draw((frame, resources), scene, &shadows)?;

        let mut sky_light = None;
        if let Some(sky) = sky {
            sky_light = Some(sky.filtered(frame, resources)?);
            constants.sky_turn = [sky.rotation.cos(), sky.rotation.sin()];
            constants.sky_intensity = sky.intensity;
            parts |= part::SKY;
        }
        if let Some((fog, color)) = fog {
            (constants.fog_color, constants.fog_density) = (color, fog.density);
            (constants.fog_height, constants.fog_falloff) = (fog.height, fog.falloff);
            parts |= part::FOG;
        }
        let background = scene.background.map_or(Vec4::ZERO, |it| it.to_linear().into());
        constants.background = (background / post.exposure).into();

        let samples = settings.samples.unwrap_or(scene.samples);
        let passes = views.take(frame.serial(), (size, samples));
        let inputs = SceneInputs {
            scene,
            size,
            samples,
            parts,
            constants,
            sky: sky.zip(sky_light),
            shadow_maps,
            occlusion: occlusion.map(|it| it.radius(it.radius * frustum.scale)),
            has_refraction: settings.has_refraction,
        };
        passes.draw((frame, resources), inputs, post)
    }
}

impl Settings {
    /// Those of the post passes, and the size of the scene's picture.
    #[track_caller]
    fn for_picture(&self, frame: &mut Frame, size: Size) -> (PostSettings<'_>, Size) {
        let Self { exposure, bloom, render_scale, tone_map, has_fxaa, ref passes, .. } = *self;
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
        (PostSettings { exposure: stops.exp2(), bloom, tone_map, has_fxaa, passes }, size.into())
    }
}
