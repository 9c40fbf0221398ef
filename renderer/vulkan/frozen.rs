//! The buffers of frozen queues.

use std::collections::VecDeque;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::geometry::Transfers;
use super::memory::Buffer;
use crate::renderer::data::Result;
use crate::renderer::resources::FrozenData;

#[derive(Default)]
pub(super) struct FrozenBuffers {
    /// `None` if it is empty, or could not be made.
    slots: Vec<Option<Buffer>>,
    /// Dropped ones, with the last submission that may use each.
    retiring: VecDeque<(u64, Buffer)>,
}

impl FrozenBuffers {
    pub fn get(&self, slot: u32) -> Option<vk::Buffer> {
        self.slots[slot as usize].as_ref().map(Buffer::raw)
    }

    pub fn create(&mut self, slot: u32, data: &FrozenData, gpu: &mut Transfers) -> Result<()> {
        let FrozenData { bytes, label, .. } = data;
        self.slots.resize_with(self.slots.len().max(slot as usize + 1), || None);
        if bytes.is_empty() {
            return Ok(());
        }
        let (usage, doing) = (
            Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
            "making room for a frozen queue",
        );
        let buffer = Buffer::new(gpu.device, bytes.len(), usage, MemoryLocation::GpuOnly, doing)?;
        gpu.device.name(buffer.raw(), label.as_deref());
        let written =
            gpu.uploader.write(gpu.queue, self.slots[slot as usize].insert(buffer), 0, bytes);
        written.inspect_err(|_| self.remove(slot, gpu.uploader.latest(gpu.queue)))
    }

    pub fn remove(&mut self, slot: u32, last_use: u64) {
        self.retiring.extend(self.slots[slot as usize].take().map(|buffer| (last_use, buffer)));
    }

    pub fn retire(&mut self, finished: u64) {
        while self.retiring.front().is_some_and(|&(last_use, _)| last_use <= finished) {
            self.retiring.pop_front();
        }
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }
}
