//! The views that shade the scene into an HDR target, and the passes on each side of them.

use glam::Vec3;

use super::constants::{LightingConstants, part};
use super::occlusion::OcclusionPasses;
use super::passes::{Shape, Target, made_once};
use super::post::{PostPasses, PostSettings};
use super::settings::AmbientOcclusion;
use super::sky::Sky;
use crate::{
    Filter, Frame, Phases, Resources, Result, Size, TakenView, Texture, TextureFormat, View,
};

/// What has been worked out, and drawn, for a view so far.
pub(super) struct SceneInputs<'a> {
    pub scene: &'a TakenView,
    pub size: Size,
    pub samples: u32,
    pub parts: u8,
    pub constants: LightingConstants,
    /// With its filtered light.
    pub sky: Option<(&'a Sky, &'a Texture)>,
    pub shadow_maps: Option<&'a Texture>,
    /// Its radius is in the camera's units.
    pub occlusion: Option<AmbientOcclusion>,
    pub has_refraction: bool,
}

#[derive(Debug, Default)]
pub(super) struct ScenePasses {
    occlusion: Option<OcclusionPasses>,
    picture: Target,
    /// Only a pass of the user's own needs it kept.
    depth: Target,
    backdrop: Target,
    post: PostPasses,
}

impl ScenePasses {
    #[track_caller]
    pub fn draw(
        &mut self,
        (frame, resources): (&mut Frame, &Resources),
        inputs: SceneInputs,
        post: PostSettings,
    ) -> Result<()> {
        let SceneInputs { scene, size, mut parts, mut constants, shadow_maps, .. } = inputs;
        let ((sky, sky_light), mut occlusion) = (inputs.sky.unzip(), None);
        self.occlusion.take_if(|_| inputs.occlusion.is_none());
        if let Some(settings) = inputs.occlusion {
            let passes = made_once(&mut self.occlusion, || OcclusionPasses::new(resources))?;
            occlusion = Some(passes.draw((frame, resources), (scene, size), settings)?);
            constants.occlusion_radius = settings.radius;
            parts |= part::OCCLUSION;
        }

        let shape =
            Shape { samples: inputs.samples, ..Shape::new(size, TextureFormat::Rgba16Float) };
        let picture = self.picture.get(resources, shape, "scene")?;
        let depth = Some(Shape { format: TextureFormat::DepthStencil, ..shape })
            .filter(|_| !post.passes.is_empty());
        let depth = self.depth.get_if(resources, depth, "scene's depth")?;
        let backdrop = Some(Shape { samples: 1, has_mipmaps: true, ..shape })
            .filter(|_| inputs.has_refraction);
        let backdrop = self.backdrop.get_if(resources, backdrop, "backdrop")?;
        let view = View::new().target(picture).camera(scene.camera).layers(scene.layers);
        let view = depth.into_iter().fold(view, View::depth_target);

        let [r, g, b] = constants.fog_color.map(f64::from);
        let clear = [r, g, b, f64::from(parts & part::FOG != 0)];
        let phases =
            if backdrop.is_some() { Phases::OPAQUE } else { Phases::OPAQUE | Phases::BLENDED };
        frame.begin_view(view.clone().clear_target(0, clear).phases(phases));
        draw_scene(frame, scene, sky);
        frame.set_view_lighting(parts, &constants, [sky_light, shadow_maps, occlusion, None]);
        if let Some(sky) = sky.filter(|it| it.is_visible) {
            frame.set_layers(u32::MAX);
            sky.draw_background(
                frame,
                -Vec3::from([0, 1, 2].map(|it| scene.world_to_camera[it][2])),
            );
        }
        if let Some(backdrop) = backdrop {
            frame.begin_view(view.clear_depth(None).clear_stencil(None).phases(Phases::BLENDED));
            frame.blit(picture, size, backdrop, size, Filter::Nearest);
            draw_scene(frame, scene, sky);
            let textures = [sky_light, shadow_maps, occlusion, Some(backdrop)];
            frame.set_view_lighting(parts | part::BACKDROP, &constants, textures);
        }
        self.post.draw((frame, resources), scene, (picture, depth), post)
    }
}

#[track_caller]
fn draw_scene(frame: &mut Frame, scene: &TakenView, sky: Option<&Sky>) {
    frame.draw_taken(scene);
    if let Some(sun) = sky.and_then(Sky::sun).filter(|_| scene.sun.is_none()) {
        frame.add_light(sun);
    }
}
