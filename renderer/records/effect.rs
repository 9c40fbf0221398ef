//! An effect, as the planner and the binder see it.

use std::num::NonZeroU32;

use super::MeshRecord;
use crate::renderer::data::{Blend, BoxExtents, Compare, PipelineData, TextureUse};
use crate::renderer::math::Sampler;
use crate::renderer::util::measured;

/// What the render thread keeps for an effect. The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EffectRecord {
    /// The number that effects with equal [`PipelineData`](crate::renderer::data::PipelineData) share.
    pub pipeline: u32,
    /// The number of its constants and textures, if it has any.
    pub bindings: Option<NonZeroU32>,
    /// `None` if the pipeline could not be built.
    pub phase: Option<Phase>,
    pub frustum_culling: bool,
    pub draws_triangles: bool,
}
measured!(EffectRecord: pipeline, bindings, phase, frustum_culling, draws_triangles);

/// When in its view an effect's draws come, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Opaque, and tests and writes depth: first, grouped for speed.
    Opaque,
    /// Opaque, and tests depth but writes none, as a sky: next, from back to front.
    Unblended,
    /// Blends, and tests depth: next, from back to front.
    Blended,
    /// No depth test: last, as submitted.
    Overlay,
}

impl Phase {
    pub fn of(compare: Compare, depth_write: bool, blend: Blend) -> Self {
        match (compare, depth_write, blend) {
            (Compare::Always, ..) => Self::Overlay,
            (_, true, Blend::Opaque) => Self::Opaque,
            (_, false, Blend::Opaque) => Self::Unblended,
            _ => Self::Blended,
        }
    }
}

impl PipelineData {
    pub fn phase(&self) -> Phase {
        Phase::of(self.state.compare, self.state.depth_write, self.blend)
    }
}

/// What an effect gives its shaders.
#[derive(Clone, Debug)]
pub(crate) struct Bindings {
    pub constants: Box<[u8]>,
    /// One for each texture that the shaders sample.
    pub textures: Box<[TextureBinding]>,
}

impl Bindings {
    /// From an [`EffectRecord`]'s number for them.
    pub fn index(number: NonZeroU32) -> usize {
        number.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureBinding {
    pub used: TextureUse,
    /// Its slot in the store. `None` is plain white.
    pub texture: Option<u32>,
    pub sampler: Sampler,
    /// Whether it is an sRGB texture whose bytes are wanted as they are.
    pub as_data: bool,
}

/// What is known of each live resource, by slot.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a> {
    pub meshes: &'a [MeshRecord],
    pub extents: &'a [BoxExtents],
    pub effects: &'a [EffectRecord],
    /// It changes whenever the record of a live one does.
    pub version: u64,
}
