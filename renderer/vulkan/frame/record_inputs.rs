//! All that recording a frame reads.

use ash::vk;

use super::{Binder, Bound, SceneJobs, Streams};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Plan, Scenes};
use crate::renderer::records::MeshRecord;
use crate::renderer::shader::LIGHTING_SET;
use crate::renderer::vulkan::debug::FrameQueries;
use crate::renderer::vulkan::device::Commands;
use crate::renderer::vulkan::resources::{GpuResources, Pipeline};

/// A frame, and what its plan's numbers refer to.
#[derive(Clone, Copy)]
pub(crate) struct RecordInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub scenes: &'a Scenes,
    pub scene_jobs: &'a SceneJobs,
    pub binder: &'a Binder,
    pub resources: &'a GpuResources,
    pub streams: &'a Streams,
    pub queries: Option<&'a FrameQueries>,
    pub one_by_one: Option<OneByOne<'a>>,
}

/// Takes over from the batches. It is given each item in turn, with a way to record its draw.
pub(crate) type OneByOne<'a> = &'a dyn Fn(Item, Pipeline, &dyn Fn());

/// A draw or a sprite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub view: usize,
    /// Which of the snapshot's scenes holds it, if one does.
    pub scene: Option<usize>,
    pub is_sprite: bool,
    /// Its place among the snapshot's, or that scene's.
    pub number: u32,
}

impl RecordInputs<'_> {
    /// A page's buffer, and where its vertices start.
    pub(super) fn page(&self, page: u32) -> ((vk::Buffer, vk::IndexType), usize) {
        if page != MeshRecord::TRANSIENT_PAGE {
            return (self.resources.pool.buffer(page), 0);
        }
        let both = self.streams.transients.buffer.raw();
        ((both, vk::IndexType::UINT32), size_of_val(&self.snapshot.transients.indices[..]))
    }

    pub(super) fn bind_sets(
        &self,
        commands: &Commands,
        point: vk::PipelineBindPoint,
        bound: &Bound,
    ) {
        let sets = [self.streams.block_set, bound.slots.unwrap_or_default()];
        let (sets, layout) =
            (&sets[..1 + usize::from(bound.slots.is_some())], bound.pipeline.layout.pipeline);
        let (device, raw) = commands.parts();
        // SAFETY: the snapshot holds the handles, so these objects are alive, and once dropped
        // they are kept until this submission has finished.
        unsafe {
            device.cmd_bind_descriptor_sets(raw, point, layout, 0, sets, &bound.offsets);
            if let Some(set) = bound.lighting {
                device.cmd_bind_descriptor_sets(raw, point, layout, LIGHTING_SET, &[set], &[]);
            }
        }
    }
}

impl Commands {
    pub(super) fn bind_vertices(&self, binding: u32, buffer: vk::Buffer, offset: usize) {
        let (device, raw) = self.parts();
        // SAFETY: the buffer is kept until this submission has finished, and reaches past the offset.
        unsafe { device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[offset as u64]) }
    }
}
