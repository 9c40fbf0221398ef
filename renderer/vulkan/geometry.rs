//! Does on the GPU what the vertex pool decides.

use std::sync::Arc;

use ash::vk::{
    self, AccessFlags2 as Access, BufferUsageFlags as Usage, PipelineStageFlags2 as Stage,
};

use super::device::Device;
use super::memory::Buffer;
use super::queue::Queue;
use super::upload::Uploader;
use crate::renderer::data::{IndexType, Result};
use crate::renderer::plan::{Gpu, Pool};

pub(super) type Geometry = Pool<Buffer>;

impl Geometry {
    /// A page's buffer, which holds both vertices and indices.
    pub(super) fn buffer(&self, page: u32) -> (vk::Buffer, vk::IndexType) {
        match self.page(page) {
            (buffer, IndexType::U16) => (buffer.raw(), vk::IndexType::UINT16),
            (buffer, IndexType::U32) => (buffer.raw(), vk::IndexType::UINT32),
        }
    }
}

pub(super) struct Transfers<'a> {
    pub device: &'a Arc<Device>,
    pub uploader: &'a mut Uploader,
    pub queue: &'a mut Queue,
}

impl Gpu for Transfers<'_> {
    type Buffer = Buffer;

    fn buffer(&mut self, bytes: usize) -> Result<Buffer> {
        let usage =
            Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Buffer::dedicated(self.device, bytes, usage, "making room for a mesh")
            .inspect(|buffer| self.device.name(buffer.raw(), Some("vertex pool")))
    }

    fn write(&mut self, (to, offset): (&Buffer, usize), bytes: &[u8]) -> Result<()> {
        self.uploader.write(self.queue, to, offset, bytes)
    }

    fn copy(
        &mut self,
        (from, start): (&Buffer, usize),
        (to, at): (&Buffer, usize),
        bytes: usize,
    ) -> Result<()> {
        assert!(start + bytes <= from.size() && at + bytes <= to.size());
        let region =
            vk::BufferCopy { src_offset: start as u64, dst_offset: at as u64, size: bytes as u64 };
        if bytes > 0 {
            let commands = self.uploader.commands(self.queue)?;
            // SAFETY: the buffer is recording, and the region lies within both buffers.
            unsafe { self.device.cmd_copy_buffer(commands.raw, from.raw(), to.raw(), &[region]) };
        }
        Ok(())
    }

    fn barrier(&mut self) -> Result<()> {
        self.uploader.commands(self.queue)?.memory_barrier(
            (Stage::TRANSFER, Access::TRANSFER_WRITE),
            (Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE),
        );
        Ok(())
    }

    fn latest(&self) -> u64 {
        self.uploader.latest(self.queue)
    }

    fn finished(&mut self) -> Result<u64> {
        self.queue.poll()
    }

    fn wait_for(&mut self, submission: u64) -> Result<()> {
        if submission > self.queue.submitted() {
            self.uploader.flush(self.queue)?;
        }
        self.queue.wait_for(submission)
    }
}
