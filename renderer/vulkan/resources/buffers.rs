//! A program's buffer on the GPU. Between frames and between uploads, anything may read it.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::BufferUsageFlags as Usage;

use crate::renderer::data::BufferData;
use crate::renderer::error::{Error, Result};
use crate::renderer::vulkan::device::{Buffer, MemoryUsage, Uploader};

pub(crate) struct GpuBuffer {
    /// Of whole words.
    pub buffer: Buffer,
    /// Unlike a slot or a Vulkan handle, it is never used again.
    pub serial: u64,
}

impl GpuBuffer {
    /// It stays in `home` even if clearing it fails, since the GPU may have begun that.
    pub fn create(
        home: &mut Option<Self>,
        data: &BufferData,
        uploader: &mut Uploader,
    ) -> Result<()> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (device, size) = (&uploader.device, data.size.next_multiple_of(4));
        let gpu = &device.adapter.info;
        gpu.check_limit("bytes in a buffer", size as u64, gpu.max_buffer_bytes as u64)?;
        let usage = Usage::STORAGE_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let buffer = Buffer::new(device, size, usage, MemoryUsage::GpuOnly, "making a buffer")?;
        device.name(buffer.raw(), data.label.as_deref());
        let new = home.insert(Self { buffer, serial: SERIAL.fetch_add(1, Ordering::Relaxed) });
        if data.bytes.len() < size {
            let commands = uploader.commands().map_err(Error::fatal)?;
            commands.zero_buffer(new.buffer.raw(), 0..size);
            commands.buffer_barrier();
        }
        Ok(())
    }

    /// The copy waits for the frames that still use the old bytes, and for earlier writes.
    pub fn write(&self, offset: usize, bytes: &[u8], uploader: &mut Uploader) -> Result<()> {
        uploader.commands()?.buffer_barrier();
        uploader.write(&self.buffer, offset, bytes)?;
        uploader.commands()?.buffer_barrier();
        Ok(())
    }
}
