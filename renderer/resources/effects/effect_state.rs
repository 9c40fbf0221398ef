//! The calls that set an effect's render state.

use super::{EffectData, Numbered};
use crate::renderer::data::{Blend, ColorMask, Compare, Cull, Stencil};
use crate::renderer::math::{Color, Topology};

impl EffectData {
    /// Whether it draws triangles, lines or points.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.pipeline_mut().topology = topology;
        self
    }

    /// How the colour meets what is already there, in every colour target.
    pub fn blend(mut self, blend: Blend) -> Self {
        (self.pipeline_mut().blend, self.names_blend) = (blend, true);
        self
    }

    /// The same for one of a view's [colour targets](crate::View::targets), in place of [`blend`](Self::blend).
    pub fn target_blend(mut self, target: u32, blend: Blend) -> Self {
        if let Some(target) = self.place(Numbered::ColorTarget, target) {
            self.pipeline_mut().output.blends[target as usize] = Some(blend);
        }
        self
    }

    /// The colour that the constant [factors](crate::BlendFactor) stand for. It starts transparent.
    pub fn blend_constant(mut self, color: impl Into<Color>) -> Self {
        self.pipeline_mut().state.blend_constant = color.into().to_linear().map(f32::to_bits);
        self
    }

    /// The channels that it writes, in every colour target.
    pub fn color_mask(mut self, mask: ColorMask) -> Self {
        self.pipeline_mut().output.masks.fill(mask);
        self
    }

    /// The same for one of them.
    pub fn target_color_mask(mut self, target: u32, mask: ColorMask) -> Self {
        if let Some(target) = self.place(Numbered::ColorTarget, target) {
            self.pipeline_mut().output.masks[target as usize] = mask;
        }
        self
    }

    /// Whether a fragment covers only as large a share of its pixel's samples as its first output's alpha. With MSAA,
    /// that gives leaves and fences smooth edges, and needs no sorting.
    pub fn alpha_to_coverage(mut self, alpha_to_coverage: bool) -> Self {
        self.pipeline_mut().output.alpha_to_coverage = alpha_to_coverage;
        self
    }

    /// Whether nearer things hide this one, whichever way the view's [depth runs](crate::Camera::reversed_depth).
    /// Draws without the test come after all the others in their view, in the order they were submitted.
    pub fn depth_test(mut self, depth_test: bool) -> Self {
        self.pipeline_mut().state.compare = (!depth_test).then_some(Compare::Always);
        self
    }

    /// Sets the depth test to one comparison, which it keeps in every view.
    pub fn depth_compare(mut self, compare: Compare) -> Self {
        self.pipeline_mut().state.compare = Some(compare);
        self
    }

    /// Whether this hides farther things that are drawn after it. Unless you say, it does when
    /// it is opaque and tests depth.
    pub fn depth_write(self, depth_write: bool) -> Self {
        Self { depth_write: Some(depth_write), ..self }
    }

    /// Moves triangles' depth away from the camera: by `constant` times the smallest difference
    /// in depth, and `slope` times their change in depth over a pixel. Shadow maps want about 2 of
    /// each, and decals about -2. With a [comparison of its own](Self::depth_compare), it moves them towards 1.
    pub fn depth_bias(mut self, constant: f32, slope: f32) -> Self {
        self.pipeline_mut().state.depth_bias = [constant, slope].map(f32::to_bits);
        self
    }

    /// Gives it a stencil test. Such draws come after a view's other opaque ones and before its other blended ones,
    /// in the order they were submitted.
    pub fn stencil(self, stencil: Stencil) -> Self {
        self.stencil_by_side(stencil, stencil)
    }

    /// The same, with one test for the front of triangles and another for the back.
    pub fn stencil_by_side(mut self, front: Stencil, back: Stencil) -> Self {
        self.pipeline_mut().state.stencil = Some([front, back]);
        self
    }

    /// Whether the backs of triangles show too.
    pub fn two_sided(self, two_sided: bool) -> Self {
        self.cull(if two_sided { Cull::None } else { Cull::Back })
    }

    /// Which side of its triangles is left out.
    pub fn cull(mut self, cull: Cull) -> Self {
        self.pipeline_mut().state.cull = cull;
        self
    }

    /// Whether only the edges of triangles are drawn, one pixel wide.
    pub fn wireframe(mut self, wireframe: bool) -> Self {
        self.pipeline_mut().is_wireframe = wireframe;
        self
    }
}
