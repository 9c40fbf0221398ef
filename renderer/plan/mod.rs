//! Turns a snapshot into ordered batches: cull, sort, merge. And finds each mesh its place in GPU
//! memory. It is all arithmetic, with no device.

mod chunk;
mod flat;
mod frozen;
mod frustum;
mod pages;
mod pairs;
mod planner;
mod pool;
mod ranges;
mod sprites;
#[cfg(test)]
mod tests;

use std::num::NonZeroU32;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::data::{EffectRecord, Footprint, MeshRecord, Sides, measured};
use super::frame::Snapshot;

pub(crate) use planner::Planner;
pub(crate) use pool::{FRAMES_IN_FLIGHT, Gpu, Pool, PoolSettings};
pub use ranges::{Allocation, ForeignAllocation, RangeAllocator};
pub(crate) use sprites::{SpriteBatch, SpritePlan};

/// What is known of each live resource, by slot.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a> {
    pub meshes: &'a [MeshRecord],
    pub sides: &'a [Sides],
    pub effects: &'a [EffectRecord],
    /// It changes whenever the record of a live one does.
    pub version: u64,
}

/// What to draw, in order. Each level is made of runs of the level below it:
///
/// ```text
/// views      |           0           |     1     |
/// batches    |      a      |    b    |     c     |   one Vulkan command each
/// commands   | mesh | mesh |  mesh   | mesh |mesh|   one instanced draw each
/// order      |7 2 9 | 0 4  | 1 3 5 8 | 10   | 11 |   the snapshot's draws
/// ```
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// For each of the snapshot's views, its batches.
    pub views: Vec<Range<usize>>,
    /// The views in the order that they run: those of textures, and then the window's.
    pub sequence: Vec<usize>,
    pub batches: Vec<Batch>,
    pub commands: Vec<DrawCommand>,
    pub order: Vec<u32>,
    /// How many draws were left out for being outside their view.
    pub culled: usize,
    /// In each view, these come after its batches.
    pub sprites: SpritePlan,
}

/// Commands that need no change of state between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Batch {
    pub state: BatchState,
    pub commands: Range<u32>,
}
measured!(Batch { state, commands });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BatchState {
    pub pipeline: u32,
    pub bindings: Option<NonZeroU32>,
    pub page: u32,
    /// A mirror turns counter-clockwise triangles clockwise.
    pub mirrored: bool,
    /// Which of the snapshot's frozen queues holds its instances, if one does.
    pub frozen: Option<u32>,
}

impl BatchState {
    fn new(mesh: &MeshRecord, effect: &EffectRecord, mirrored: bool) -> Self {
        let EffectRecord { pipeline, bindings, .. } = *effect;
        Self { pipeline, bindings, page: mesh.page, mirrored, frozen: None }
    }

    /// What draws are grouped by. The order shows at ties in depth, so it must not depend on where the
    /// pool has put a mesh. A group that spans pages becomes several batches.
    fn without_page(self) -> Self {
        Self { page: u32::from(self.page == MeshRecord::TRANSIENT_PAGE), ..self }
    }
}

/// One mesh drawn for a run of `Plan::order`. The GPU reads it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawCommand {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}
measured!(DrawCommand { index_count, instance_count, first_index, first_vertex, first_instance });

impl DrawCommand {
    fn new(mesh: &MeshRecord, instances: Range<u32>) -> Self {
        let MeshRecord { first_vertex, first_index, index_count, .. } = *mesh;
        let (first_instance, instance_count) = (instances.start, instances.end - instances.start);
        Self { index_count, instance_count, first_index, first_vertex, first_instance }
    }

    pub fn instances(&self) -> Range<usize> {
        self.first_instance as usize..(self.first_instance + self.instance_count) as usize
    }
}

impl Plan {
    /// The runs of views that share their targets. Each is one render pass.
    pub fn passes<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a [usize]> {
        self.sequence.chunk_by(|&a, &b| snapshot.views[a].targets == snapshot.views[b].targets)
    }

    pub fn commands_of(&self, batch: &Batch) -> &[DrawCommand] {
        &self.commands[batch.commands.start as usize..batch.commands.end as usize]
    }

    fn clear(&mut self) {
        self.sequence.clear();
        self.views.clear();
        self.batches.clear();
        self.commands.clear();
        self.order.clear();
        self.culled = 0;
    }

    /// Adds a command to the view being planned, merged with the one before where it can be.
    #[inline]
    fn push(&mut self, state: BatchState, command: DrawCommand) {
        let view_start = self.views.last().map_or(0, |view| view.end);
        let next = self.commands.len() as u32;
        match (self.batches[view_start..].last_mut(), self.commands.last_mut()) {
            (Some(batch), Some(last)) if batch.state == state => {
                // Within one page, where its indices start identifies a mesh.
                if last.first_index == command.first_index
                    && last.instances().end == command.instances().start
                {
                    last.instance_count += command.instance_count;
                    return;
                }
                batch.commands.end += 1;
            }
            _ => self.batches.push(Batch { state, commands: next..next + 1 }),
        }
        self.commands.push(command);
    }

    fn end_view(&mut self) {
        let start = self.views.last().map_or(0, |view| view.end);
        self.views.push(start..self.batches.len());
    }

    fn footprint(&self) -> Footprint {
        Footprint::of(&self.views)
            + Footprint::of(&self.sequence)
            + Footprint::of(&self.batches)
            + Footprint::of(&self.commands)
            + Footprint::of(&self.order)
            + self.sprites.footprint()
    }
}
