//! The passes of ambient occlusion: the depth of what is opaque, the occlusion from that, and a blur.

use bytemuck::{Pod, Zeroable};

use super::passes::{Shape, Target, draw_pass, fullscreen, halved, kit_shader};
use super::settings::{AmbientOcclusion, OcclusionQuality};
use crate::{
    Color, Effect, Frame, Phases, Resources, Result, Size, TakenView, Texture, TextureFormat, View,
};

/// `Settings` in `occlusion.frag`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OcclusionConstants {
    radius: f32,
    strength: f32,
    slices: u32,
    /// To each side, in each slice.
    steps: u32,
}

#[derive(Debug)]
pub(super) struct OcclusionPasses {
    search: Effect,
    blur: Effect,
    depth: Target,
    noisy: Target,
    smooth: Target,
}

impl OcclusionPasses {
    pub fn new(resources: &Resources) -> Result<Self> {
        let (depth, noisy, smooth) = Default::default();
        Ok(Self {
            search: resources
                .effect(fullscreen(kit_shader!("occlusion.frag"), "ambient occlusion"))?,
            blur: resources
                .effect(fullscreen(kit_shader!("occlusion_blur.frag"), "occlusion blur"))?,
            depth,
            noisy,
            smooth,
        })
    }

    /// `radius` is in the camera's units.
    #[track_caller]
    pub fn draw(
        &mut self,
        (frame, resources): (&mut Frame, &Resources),
        (scene, size): (&TakenView, Size),
        AmbientOcclusion { radius, strength, quality }: AmbientOcclusion,
    ) -> Result<&Texture> {
        let (size, slices, steps) = match quality {
            OcclusionQuality::Low => (halved(size), 1, 4),
            OcclusionQuality::Medium => (halved(size), 2, 6),
            OcclusionQuality::High => (size, 4, 8),
        };
        let depth =
            self.depth.get(resources, Shape::new(size, TextureFormat::Depth), "occlusion depth")?;
        let noisy = self.noisy.get(
            resources,
            Shape::new(size, TextureFormat::Rg16Float),
            "ambient occlusion",
        )?;
        let smooth = self.smooth.get(
            resources,
            Shape::new(size, TextureFormat::Rg16Float),
            "blurred occlusion",
        )?;

        let view = || View::new().camera(scene.camera);
        frame.begin_view(view().depth_target(depth).layers(scene.layers).phases(Phases::OPAQUE));
        frame.draw_taken(scene);
        draw_pass(
            frame,
            view().target(noisy).background(Color::WHITE),
            &self.search,
            &[depth],
            &OcclusionConstants { radius, strength, slices, steps },
        );
        draw_pass(frame, view().target(smooth).background(Color::WHITE), &self.blur, &[noisy], &());
        Ok(smooth)
    }
}
