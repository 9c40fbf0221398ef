//! What the GPU reads for one frame, in mapped memory: constants, instances and draw commands.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::Doing;
use super::device::{Device, Owned};
use super::memory::Buffer;
use crate::renderer::data::{FrameConstants, Instance, Result};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::Plan;

/// The distance between two views' constants. No device asks for a coarser alignment.
pub(crate) const CONSTANTS_STRIDE: usize = 256;

/// What each of the three buffers starts at.
pub(crate) const MIN_STREAM_BYTES: usize = 4096;

pub(super) struct Streams {
    constants: Stream,
    pub instances: Stream,
    pub commands: Stream,
    /// Points at `constants`. Each view picks its part with a dynamic offset.
    pub view_set: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
    /// The swapchain signals it, and this frame's submission waits for it.
    pub image_acquired: Owned<vk::Semaphore>,
    /// Everything here may be written or signalled again once this submission has finished.
    pub last_use: u64,
}

/// A mapped buffer that grows when a frame needs more.
pub(super) struct Stream {
    pub buffer: Buffer,
    usage: Usage,
}

impl Stream {
    fn new(device: &Arc<Device>, bytes: usize, usage: Usage) -> Result<Self> {
        let doing = "making room for a frame's draws";
        Ok(Self {
            buffer: Buffer::new(device, bytes, usage, MemoryLocation::CpuToGpu, doing)?,
            usage,
        })
    }

    fn room(&mut self, device: &Arc<Device>, bytes: usize) -> Result<&mut [u8]> {
        if bytes > self.buffer.size() {
            *self = Self::new(device, bytes + bytes / 4, self.usage)?;
        }
        Ok(&mut self.buffer.mapped()[..bytes])
    }
}

impl Streams {
    pub fn new(device: &Arc<Device>, view_layout: vk::DescriptorSetLayout) -> Result<Self> {
        let doing = "making a frame's descriptor set";
        let sizes = [vk::DescriptorPoolSize::default()
            .ty(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .descriptor_count(1)];
        let layouts = [view_layout];
        // SAFETY: the pool has room for this one set, which is freed with it.
        let (pool, view_set) = unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.own(device.create_descriptor_pool(&info, None), doing)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            (pool, device.allocate_descriptor_sets(&info).doing(doing)?[0])
        };
        let stream = |usage| Stream::new(device, MIN_STREAM_BYTES, usage);
        let streams = Self {
            constants: stream(Usage::UNIFORM_BUFFER)?,
            instances: stream(Usage::VERTEX_BUFFER)?,
            commands: stream(Usage::INDIRECT_BUFFER)?,
            view_set,
            pool,
            image_acquired: device.semaphore()?,
            last_use: 0,
        };
        streams.point_at_constants();
        Ok(streams)
    }

    /// Writes a frame. Submission `last_use` must have finished.
    pub fn fill(&mut self, snapshot: &Snapshot, plan: &Plan) -> Result<()> {
        let device = &self.pool.device;

        let size_before = self.constants.buffer.size();
        let room = self.constants.room(device, snapshot.views.len() * CONSTANTS_STRIDE)?;
        for (place, view) in room.chunks_exact_mut(CONSTANTS_STRIDE).zip(&snapshot.views) {
            place[..size_of::<FrameConstants>()]
                .copy_from_slice(bytemuck::bytes_of(&view.constants));
        }
        if self.constants.buffer.size() != size_before {
            self.point_at_constants();
        }

        // The gather: reads jump about in cached memory, so that writes can run front to back.
        let room = self.instances.room(device, plan.order.len() * size_of::<Instance>())?;
        let instances = &snapshot.instances[..];
        for (place, &draw) in bytemuck::cast_slice_mut(room).iter_mut().zip(&plan.order) {
            *place = instances[draw as usize];
        }

        let commands: &[u8] = bytemuck::cast_slice(&plan.commands);
        self.commands.room(device, commands.len())?.copy_from_slice(commands);
        Ok(())
    }

    fn point_at_constants(&self) {
        let buffers = [vk::DescriptorBufferInfo::default()
            .buffer(self.constants.buffer.raw())
            .range(size_of::<FrameConstants>() as u64)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.view_set)
            .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .buffer_info(&buffers);
        // SAFETY: no submission that uses the set is running.
        unsafe { self.pool.device.update_descriptor_sets(&[write], &[]) }
    }
}
