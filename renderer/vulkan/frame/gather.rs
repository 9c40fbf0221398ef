//! Expands a frame's draws into the instances that vertex shaders read, in the plan's order.
//!
//! For a large frame a compute shader does it. The render thread then copies the snapshot's arrays as they
//! are, and writes four bytes for each draw in each view. A small frame is spared that pipeline and its barrier.

use std::sync::Arc;

use ash::vk::{
    self, AccessFlags2 as Flags, BufferUsageFlags as Usage, DescriptorType as Kind,
    PipelineStageFlags2 as Stage,
};

use super::{MIN_STREAM_BYTES, Stream, allocate_set, descriptor_pool};
use crate::renderer::error::Result;
use crate::renderer::frame::DrawList;
use crate::renderer::records::GpuInstance;
use crate::renderer::util::{Workers, prefetch, prefetch_for_write};
use crate::renderer::vulkan::device::{Commands, Device, MemoryUsage, Owned};
use crate::renderer::vulkan::resources::{BuiltInCompute, PipelineCache};

/// The fewest instances that the GPU gathers.
const GPU_GATHER_FROM: usize = 4096;
/// Nor does it if less than one draw in this many is in sight. Copying them all would cost more.
const DRAWS_PER_INSTANCE: usize = 4;
/// As in `gather.comp`.
const GROUP_SIZE: usize = 128;

pub(crate) fn gather_shader(cache: &PipelineCache) -> BuiltInCompute {
    BuiltInCompute::new(
        cache,
        &[Kind::STORAGE_BUFFER; 2],
        &[include_bytes!(concat!(env!("OUT_DIR"), "/gather.comp.spv"))],
    )
}

/// For one frame in flight.
pub(crate) struct GatheredInstances {
    /// The instances, or else the arrays that the GPU makes them from.
    mapped: Stream,
    on_gpu: Option<GpuGather>,
    /// Where the draws, the bases and the effects' slots start among those arrays, in words, if the GPU gathers.
    starts: Option<[u32; 3]>,
}

struct GpuGather {
    instances: Stream,
    set: vk::DescriptorSet,
    /// Whether the set points at today's buffers.
    is_current: bool,
    _pool: Owned<vk::DescriptorPool>,
}

impl GatheredInstances {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let mapped = Stream::mapped(device, Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER)?;
        Ok(Self { mapped, on_gpu: None, starts: None })
    }

    pub fn buffer(&self) -> vk::Buffer {
        self.starts.and(self.on_gpu.as_ref()).map_or(&self.mapped, |it| &it.instances).buffer.raw()
    }

    pub fn trim(&mut self, device: &Arc<Device>) {
        self.mapped.shrink(device, MIN_STREAM_BYTES);
        (self.on_gpu, self.starts) = (None, None);
    }

    /// With no `pipeline`, it is done here whatever the size. With workers, it is also done here until they have built that.
    pub fn write(
        &mut self,
        device: &Arc<Device>,
        (draws, order): (&DrawList, &[u32]),
        (pipeline, workers): (Option<&mut BuiltInCompute>, Option<&mut Workers>),
    ) -> Result<()> {
        let arrays: [&[u8]; 4] = [
            bytemuck::cast_slice(order),
            bytemuck::cast_slice(&draws.records),
            bytemuck::cast_slice(&draws.bases),
            bytemuck::cast_slice(&draws.effects.slots),
        ];
        let bytes = [
            arrays.iter().map(|it| it.len()).sum(),
            order.len().saturating_mul(size_of::<GpuInstance>()),
        ];
        let limits = &device.adapter.properties.limits;
        let suits_gpu = order.len() >= GPU_GATHER_FROM.max(draws.len() / DRAWS_PER_INSTANCE)
            && order.len().div_ceil(GROUP_SIZE) <= limits.max_compute_work_group_count[0] as usize
            && bytes[0].max(bytes[1]) <= limits.max_storage_buffer_range as usize;
        let mut pipeline = pipeline.filter(|_| suits_gpu);
        pipeline.take_if(|it| workers.is_some_and(|workers| !it.start(0, workers)));

        self.starts = None;
        if self.mapped.reserve(device, bytes[usize::from(pipeline.is_none())])? {
            self.on_gpu.iter_mut().for_each(|it| it.is_current = false);
        }
        let Some(pipeline) = pipeline else {
            gather(order, draws, bytemuck::cast_slice_mut(self.mapped.bytes(bytes[1])));
            return Ok(());
        };
        let layout = pipeline.build(0)?;
        let on_gpu = self.on_gpu.take().map_or_else(|| GpuGather::new(device, layout), Ok)?;
        self.on_gpu.insert(on_gpu).reserve(device, &self.mapped, bytes[1])?;

        let (room, mut end) = (self.mapped.bytes(bytes[0]), 0);
        let [_, starts @ ..] = arrays.map(|array| {
            room[end..][..array.len()].copy_from_slice(array);
            let start = end;
            end += array.len();
            (start / 4) as u32
        });
        self.starts = Some(starts);
        Ok(())
    }

    /// It comes before the frame's passes.
    pub fn record(&self, commands: &Commands, pipeline: &BuiltInCompute) {
        let (Some(starts), Some(on_gpu)) = (self.starts, &self.on_gpu) else { return };
        pipeline.dispatch(
            commands,
            (0, on_gpu.set),
            starts,
            [starts[0].div_ceil(GROUP_SIZE as u32), 1],
        );
        commands.memory_barrier(
            (Stage::COMPUTE_SHADER, Flags::SHADER_STORAGE_WRITE),
            (Stage::VERTEX_ATTRIBUTE_INPUT, Flags::VERTEX_ATTRIBUTE_READ),
        );
    }
}

impl GpuGather {
    fn new(device: &Arc<Device>, layout: vk::DescriptorSetLayout) -> Result<Self> {
        let (pool, usage) = (
            descriptor_pool(device, &[Kind::STORAGE_BUFFER], 2)?,
            Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER,
        );
        let instances = Stream::new(device, MIN_STREAM_BYTES, usage, MemoryUsage::GpuOnly)?;
        Ok(Self { instances, set: allocate_set(&pool, layout)?, is_current: false, _pool: pool })
    }

    fn reserve(&mut self, device: &Arc<Device>, arrays: &Stream, bytes: usize) -> Result<()> {
        if self.instances.reserve(device, bytes)? || !self.is_current {
            for (binding, stream) in [(0, arrays), (1, &self.instances)] {
                stream.write_descriptor(
                    device,
                    (self.set, binding),
                    Kind::STORAGE_BUFFER,
                    usize::MAX,
                );
            }
        }
        self.is_current = true;
        Ok(())
    }
}

/// Reads jump about, so that writes can run front to back, as a GPU's uncached memory needs.
fn gather(order: &[u32], draws: &DrawList, to: &mut [GpuInstance]) {
    for (number, (out, &draw)) in to.iter_mut().zip(order).enumerate() {
        prefetch(
            draws.records.as_ptr().wrapping_add(*order.get(number + 8).unwrap_or(&draw) as usize),
            0,
        );
        prefetch_for_write(out, 1024);
        *out = draws.gpu_instance(draw as usize);
    }
}
