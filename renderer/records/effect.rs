//! An effect, as the planner and the binder see it.

use std::num::NonZeroU32;
use std::ops::BitOrAssign;

use super::{MeshRecord, Phases};
use rustc_hash::FxHashMap;

use crate::renderer::data::{
    BoxExtents, ColorMask, Compare, LevelOfDetail, LevelsOfDetail, PipelineData, RenderState,
    SlotUse, TextureFormat,
};
use crate::renderer::math::{Sampler, Topology};
use crate::renderer::shader::built_in_shader;
use crate::renderer::util::measured;

/// What the render thread keeps for an effect. The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EffectRecord {
    /// The number that effects with equal [`PipelineData`](crate::renderer::data::PipelineData) share.
    pub pipeline: u32,
    /// The number of the constants and textures that its batches bind, if any. A material's constants are
    /// in the material table, and its textures may be in the texture table.
    pub bindings: Option<NonZeroU32>,
    /// `None` if the pipeline could not be built.
    pub phase: Option<Phase>,
    pub frustum_culling: bool,
    pub draws_triangles: bool,
    pub depth: DepthTraits,
}
measured!(EffectRecord: pipeline, bindings, phase, frustum_culling, draws_triangles, depth);

/// What decides whether opaque draws get a depth pass. Those of several effects are joined with `|=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DepthTraits(pub u8);

impl DepthTraits {
    /// Its test lets smaller depths through, or greater ones. With both, the order of draws shows in the picture.
    pub const LESS: u8 = 1;
    pub const GREATER: u8 = 2;
    /// A depth pass of it gives exactly the depths of its colours, and they then pass the test.
    pub const OCCLUDES: u8 = 4;
    /// Its fragment shader costs much more than a depth test.
    pub const COSTLY: u8 = 8;

    /// It has `LESS` or `GREATER`, as its view's depth runs.
    const FOLLOWS_VIEW: u8 = 16;
    /// It leaves no trace where its bounds are behind what is there.
    pub const CAN_BE_OCCLUDED: u8 = 32;
    /// Its vertex shader is a built-in one. Another may turn the mesh within its bounding sphere, as a billboard's does.
    pub const STAYS_IN_BOX: u8 = 64;
    /// What a depth pass would change the work of.
    pub const FORBIDS: Self = Self(Self::LESS | Self::GREATER);

    const COSTLY_INSTRUCTIONS: usize = 50;

    pub fn of(pipeline: &PipelineData) -> Self {
        let (compare, [vertex, fragment]) = (
            pipeline.state.compare,
            [&pipeline.vertex, &pipeline.fragment].map(|it| it.interface()),
        );
        let direction = match compare {
            _ if vertex.writes_memory() || fragment.writes_memory() => return Self::FORBIDS,
            _ if pipeline.phase() != Phase::Opaque => return Self::default(),
            _ if pipeline.target_state(0).1 != ColorMask::ALL => return Self::FORBIDS,
            None => Self::FOLLOWS_VIEW,
            Some(Compare::Less | Compare::LessOrEqual) => Self::LESS,
            Some(Compare::Greater | Compare::GreaterOrEqual) => Self::GREATER,
            _ => return Self::FORBIDS,
        };
        let occludes =
            matches!(compare, None | Some(Compare::LessOrEqual | Compare::GreaterOrEqual))
                && !pipeline.is_wireframe
                && pipeline.topology == Topology::Triangles
                && vertex.has_invariant_position
                && !pipeline.affects_depth();
        let is_costly = fragment.instructions >= Self::COSTLY_INSTRUCTIONS;
        let stays_in_box = match pipeline.vertex.name() {
            "vertex_color.vert" => pipeline.vertex == built_in_shader!("vertex_color.vert"),
            "model.vert" => pipeline.vertex == built_in_shader!("model.vert"),
            _ => pipeline.has_material_vertices(),
        };
        // A built-in material may discard, but it never writes a depth of its own.
        let can_be_occluded = !pipeline.is_wireframe
            && pipeline.topology == Topology::Triangles
            && pipeline.state.depth_bias == [0; 2]
            && (pipeline.is_material() && pipeline.fragment.is_built_in()
                || !pipeline.affects_depth());
        let all = [
            (Self::OCCLUDES, occludes),
            (Self::COSTLY, is_costly),
            (Self::STAYS_IN_BOX, stays_in_box),
            (Self::CAN_BE_OCCLUDED, can_be_occluded),
        ];
        Self(all.into_iter().filter(|it| it.1).fold(direction, |all, it| all | it.0))
    }

    pub fn has(self, all: u8) -> bool {
        self.0 & all == all
    }

    /// Whether the nearest surface wins, whatever the order of the draws.
    pub fn keeps_nearest(self, is_reversed: bool) -> bool {
        !self.has(if is_reversed { Self::LESS } else { Self::GREATER })
    }

    pub fn wants_depth_pass(self, is_reversed: bool) -> bool {
        let of_view = if is_reversed { Self::GREATER } else { Self::LESS };
        let all = Self(self.0 | (of_view * u8::from(self.has(Self::FOLLOWS_VIEW))));
        all.has(Self::OCCLUDES | Self::COSTLY) && !all.has(Self::FORBIDS.0)
    }
}

impl BitOrAssign for DepthTraits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// When in its view an effect's draws come, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Phase {
    /// Opaque, and tests and writes depth: first, grouped for speed.
    Opaque,
    /// Opaque, and tests depth but writes none, as a sky: next, from back to front.
    Unblended,
    /// Has a stencil test: next, as submitted.
    Stenciled,
    /// Blends, and tests depth: next, from back to front.
    Blended,
    /// No depth test: last, as submitted.
    Overlay,
}

impl Phase {
    pub fn of(state: &RenderState, blends: bool) -> Self {
        match (state.depth_write, blends) {
            _ if state.stencil.is_some() => Self::Stenciled,
            _ if !state.tests_depth() => Self::Overlay,
            (true, false) => Self::Opaque,
            (false, false) => Self::Unblended,
            (_, true) => Self::Blended,
        }
    }

    /// What its draws need of their pass.
    pub fn depth_format(self) -> Option<TextureFormat> {
        match self {
            Self::Stenciled => Some(TextureFormat::DepthStencil),
            Self::Overlay => None,
            _ => Some(TextureFormat::Depth),
        }
    }

    /// The one that it belongs to.
    #[inline]
    pub fn group(self) -> Phases {
        match self {
            Self::Opaque | Self::Unblended | Self::Stenciled => Phases::OPAQUE,
            Self::Blended => Phases::BLENDED,
            Self::Overlay => Phases::OVERLAY,
        }
    }

    /// Whether its draws come as they were submitted, whatever their depths.
    #[inline]
    pub fn keeps_order(self) -> bool {
        matches!(self, Self::Stenciled | Self::Overlay)
    }
}

impl PipelineData {
    pub fn phase(&self) -> Phase {
        Phase::of(&self.state, self.blends())
    }
}

/// What an effect gives its shaders.
#[derive(Clone, Debug)]
pub(crate) struct Bindings {
    pub constants: Box<[u8]>,
    /// One for each slot that the shaders use, in order.
    pub slots: Box<[SlotBinding]>,
}

impl Bindings {
    /// From an [`EffectRecord`]'s number for them.
    pub fn index(number: NonZeroU32) -> usize {
        number.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotBinding {
    pub used: SlotUse,
    /// The texture's or the buffer's slot in the store. `None` is plain white, or else the view's to give.
    pub resource: Option<u32>,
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
    /// For each of the snapshot's sprite materials, its textures' entries in the texture table, if it can use that.
    pub sprite_entries: &'a [Option<[u16; 2]>],
    /// The coarser ones of the meshes that have any.
    pub levels: &'a FxHashMap<u32, LevelsOfDetail>,
}

impl Records<'_> {
    pub fn levels_of(&self, mesh: u32) -> &[LevelOfDetail] {
        self.levels.get(&mesh).map_or(&[], |it| it)
    }
}
