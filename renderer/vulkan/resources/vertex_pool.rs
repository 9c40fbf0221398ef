//! Does on the GPU what the vertex pool decides.

use ash::vk::{
    self, AccessFlags2 as Flags, BufferUsageFlags as Usage, PipelineStageFlags2 as Stage,
};

use crate::renderer::data::IndexType;
use crate::renderer::error::Result;
use crate::renderer::pool::{Pool, PoolBackend};
use crate::renderer::vulkan::device::{Buffer, MemoryUsage, Uploader};

pub(crate) type GpuPool = Pool<Uploader>;

impl GpuPool {
    /// A page's buffer, which holds both vertices and indices.
    pub(crate) fn buffer(&self, page: u32) -> (vk::Buffer, vk::IndexType) {
        match self.page(page) {
            (buffer, IndexType::U16) => (buffer.raw(), vk::IndexType::UINT16),
            (buffer, IndexType::U32) => (buffer.raw(), vk::IndexType::UINT32),
        }
    }
}

impl PoolBackend for Uploader {
    type Buffer = Buffer;

    fn buffer(&mut self, bytes: usize) -> Result<Buffer> {
        let usage =
            Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Buffer::dedicated(
            &self.device,
            bytes,
            usage,
            MemoryUsage::GpuOnly,
            "making room for a mesh",
        )
        .inspect(|buffer| self.device.name(buffer.raw(), Some("vertex pool")))
    }

    fn write(&mut self, (to, offset): (&Buffer, usize), bytes: &[u8]) -> Result<()> {
        Uploader::write(self, to, offset, bytes)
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
            let commands = self.commands()?;
            // SAFETY: the buffer is recording, and the region lies within both buffers.
            unsafe {
                commands.device().cmd_copy_buffer(commands.raw, from.raw(), to.raw(), &[region])
            };
        }
        Ok(())
    }

    fn barrier(&mut self) -> Result<()> {
        self.commands()?.memory_barrier(
            (Stage::TRANSFER, Flags::TRANSFER_WRITE),
            (Stage::TRANSFER, Flags::TRANSFER_READ | Flags::TRANSFER_WRITE),
        );
        Ok(())
    }

    fn latest(&self) -> u64 {
        Uploader::latest(self)
    }

    fn finished(&mut self) -> Result<u64> {
        self.queue.poll()
    }

    fn wait_for(&mut self, submission: u64) -> Result<()> {
        if submission > self.queue.submitted() {
            self.flush()?;
        }
        self.queue.wait_for(submission)
    }
}
