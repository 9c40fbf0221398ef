//! The staging ring. Data of any size reaches GPU memory through a fixed amount of mapped memory,
//! a segment at a time.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::barrier;
use super::device::Device;
use super::image::ImageRef;
use super::memory::Buffer;
use super::queue::{Commands, Queue};
use crate::renderer::data::{Region, Result, limits};

const SEGMENTS: usize = 4;
const SEGMENT_BYTES: usize = 1 << 20;
pub(crate) const STAGING_BYTES: usize = SEGMENTS * SEGMENT_BYTES;

const _: () =
    assert!(8 * limits::MAX_TEXTURE_SIZE as usize <= SEGMENT_BYTES, "a row fits a segment");

pub(super) struct Uploader {
    staging: Buffer,
    /// For each segment, the last submission that reads it.
    last_use: [u64; SEGMENTS],
    segment: usize,
    /// How much of that segment is taken.
    filled: usize,
    recording: Option<Commands>,
}

impl Uploader {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let (usage, location) = (vk::BufferUsageFlags::TRANSFER_SRC, MemoryLocation::CpuToGpu);
        let staging =
            Buffer::new(device, STAGING_BYTES, usage, location, "making the staging ring")?;
        Ok(Self { staging, last_use: [0; SEGMENTS], segment: 0, filled: 0, recording: None })
    }

    /// The submission that holds the latest work, which may be recorded and not yet submitted.
    pub fn latest(&self, queue: &Queue) -> u64 {
        queue.submitted() + u64::from(self.recording.is_some())
    }

    /// Copies `bytes` into a part of `target` that the GPU is not using.
    pub fn write(
        &mut self,
        queue: &mut Queue,
        target: &Buffer,
        offset: usize,
        bytes: &[u8],
    ) -> Result<()> {
        assert!(offset + bytes.len() <= target.size());
        self.stage(queue, bytes, 1, |commands, (staging, source), part| {
            let region = vk::BufferCopy::default()
                .src_offset(source)
                .dst_offset((offset + part.start) as u64)
                .size(part.len() as u64);
            // SAFETY: the buffer is recording, and the region lies within both buffers.
            unsafe {
                commands.device().cmd_copy_buffer(commands.raw, staging, target.raw(), &[region])
            };
        })
    }

    /// Copies whole rows into a region of one layer of `target`, which is ready to be copied to.
    pub fn write_texels(
        &mut self,
        queue: &mut Queue,
        (target, layer): (ImageRef, u32),
        region: Region,
        texels: &[u8],
    ) -> Result<()> {
        let row = texels.len() / region.height as usize;
        self.stage(queue, texels, row, |commands, (staging, source), part| {
            let (y, height) = (region.y + (part.start / row) as i32, (part.len() / row) as u32);
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(source)
                .image_subresource(target.top().base_array_layer(layer))
                .image_offset(vk::Offset3D { x: region.x, y, z: 0 })
                .image_extent(vk::Extent3D { width: region.width, height, depth: 1 });
            let (device, layout) = (commands.device(), barrier::COPY_TO.layout);
            // SAFETY: the buffer is recording, and the region was checked to lie within the image.
            unsafe {
                device.cmd_copy_buffer_to_image(
                    commands.raw,
                    staging,
                    target.image,
                    layout,
                    &[copy],
                )
            };
        })
    }

    /// Passes `bytes` through the ring in parts of whole `unit`s. `copy` is told where in the ring
    /// each part lies, and which of the bytes it is.
    fn stage(
        &mut self,
        queue: &mut Queue,
        bytes: &[u8],
        unit: usize,
        copy: impl Fn(&Commands, (vk::Buffer, u64), Range<usize>),
    ) -> Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            if self.filled + unit > SEGMENT_BYTES {
                self.flush(queue)?;
                let next = (self.segment + 1) % SEGMENTS;
                queue.wait_for(self.last_use[next])?;
                (self.segment, self.filled) = (next, 0);
            }
            let length = (bytes.len() - done).min((SEGMENT_BYTES - self.filled) / unit * unit);
            let (part, source) = (done..done + length, self.segment * SEGMENT_BYTES + self.filled);
            self.staging.mapped()[source..][..length].copy_from_slice(&bytes[part.clone()]);
            let place = (self.staging.raw(), source as u64);
            copy(self.commands(queue)?, place, part);
            self.filled = (self.filled + length).next_multiple_of(16);
            done += length;
        }
        Ok(())
    }

    /// Where the next copies will be recorded.
    pub fn commands(&mut self, queue: &mut Queue) -> Result<&Commands> {
        let commands = match self.recording.take() {
            Some(commands) => commands,
            None => {
                let commands = queue.begin()?;
                // A range is reused only after its fence, but earlier frames may still be reading
                // the same buffer, which validation cannot tell from reading the same range.
                commands.memory_barrier(
                    (Stage::VERTEX_INPUT | Stage::TRANSFER, Access::TRANSFER_WRITE),
                    (Stage::TRANSFER, Access::TRANSFER_WRITE),
                );
                commands
            }
        };
        Ok(self.recording.insert(commands))
    }

    /// Submits the copies so far. Every later submission sees their results.
    pub fn flush(&mut self, queue: &mut Queue) -> Result<()> {
        if let Some(commands) = self.recording.take() {
            commands.memory_barrier(
                (Stage::TRANSFER, Access::TRANSFER_WRITE),
                (Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ | Access::INDEX_READ),
            );
            self.last_use[self.segment] = queue.submit(commands, None)?;
        }
        Ok(())
    }
}
