//! A buffer of one frame in flight, which grows when a frame needs more.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};

use crate::renderer::error::Result;
use crate::renderer::vulkan::device::{Buffer, Device, MemoryUsage};

/// What each starts at.
pub(crate) const MIN_STREAM_BYTES: usize = 4096;

/// One that grows takes more than it needs, by one part in this many.
pub(crate) const STREAM_SLACK: usize = 4;

const ACTION: &str = "making room for a frame's draws";

pub(crate) struct Stream {
    pub buffer: Buffer,
    usage: Usage,
    memory: MemoryUsage,
}

impl Stream {
    pub fn new(
        device: &Arc<Device>,
        bytes: usize,
        usage: Usage,
        memory: MemoryUsage,
    ) -> Result<Self> {
        let buffer = Buffer::new(device, bytes, usage, memory, ACTION)?;
        Ok(Self { buffer, usage, memory })
    }

    pub fn mapped(device: &Arc<Device>, usage: Usage) -> Result<Self> {
        Self::new(device, MIN_STREAM_BYTES, usage, MemoryUsage::Stream)
    }

    /// Returns whether that took a new buffer, which has none of the old one's contents.
    pub fn reserve(&mut self, device: &Arc<Device>, bytes: usize) -> Result<bool> {
        let grows = bytes > self.buffer.size();
        if grows {
            // A large one that shared a block would keep the block after it had gone.
            let new = if bytes > 1 << 20 { Buffer::dedicated } else { Buffer::new };
            let bytes = bytes.saturating_add(bytes / STREAM_SLACK);
            self.buffer = new(device, bytes, self.usage, self.memory, ACTION)?;
        }
        Ok(grows)
    }

    /// Goes back to so many bytes, with none of its contents, unless there is no room even for those.
    pub fn shrink(&mut self, device: &Arc<Device>, bytes: usize) {
        let new =
            (self.buffer.size() > bytes).then(|| Self::new(device, bytes, self.usage, self.memory));
        new.into_iter().flatten().for_each(|new| *self = new);
    }

    /// The first bytes of a mapped one.
    pub fn bytes(&mut self, count: usize) -> &mut [u8] {
        &mut self.buffer.mapped()[..count]
    }

    /// Both of those.
    pub fn room(&mut self, device: &Arc<Device>, bytes: usize) -> Result<&mut [u8]> {
        self.reserve(device, bytes).map(|_| self.bytes(bytes))
    }

    /// Points a binding of a set that is not in use at so many of its bytes, or at all that the device can reach.
    pub fn write_descriptor(
        &self,
        device: &Device,
        (set, binding): (vk::DescriptorSet, u32),
        kind: vk::DescriptorType,
        bytes: usize,
    ) {
        let most = device.adapter.properties.limits.max_storage_buffer_range;
        let range = (bytes.min(self.buffer.size()) as u64).min(most.into());
        let buffers = [vk::DescriptorBufferInfo::default().buffer(self.buffer.raw()).range(range)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding)
            .descriptor_type(kind)
            .buffer_info(&buffers);
        // SAFETY: the caller's promise. The range is within the buffer.
        unsafe { device.update_descriptor_sets(&[write], &[]) }
    }
}
