//! The staging ring. Data of any size reaches GPU memory through a fixed amount of mapped memory,
//! a segment at a time.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::device::Device;
use super::memory::Buffer;
use super::queue::{Commands, Queue};
use crate::renderer::data::Result;

const SEGMENTS: usize = 4;
const SEGMENT_BYTES: usize = 1 << 20;
pub(crate) const STAGING_BYTES: usize = SEGMENTS * SEGMENT_BYTES;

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

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Copies `bytes` into a part of `target` that the GPU is not using.
    pub fn write(
        &mut self,
        queue: &mut Queue,
        target: &Buffer,
        mut offset: usize,
        mut bytes: &[u8],
    ) -> Result<()> {
        assert!(offset + bytes.len() <= target.size());
        while !bytes.is_empty() {
            if self.filled == SEGMENT_BYTES {
                self.flush(queue)?;
                let next = (self.segment + 1) % SEGMENTS;
                queue.wait_for(self.last_use[next])?;
                (self.segment, self.filled) = (next, 0);
            }
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(SEGMENT_BYTES - self.filled));
            let source = self.segment * SEGMENT_BYTES + self.filled;
            self.staging.mapped()[source..][..part.len()].copy_from_slice(part);

            let region = vk::BufferCopy::default()
                .src_offset(source as u64)
                .dst_offset(offset as u64)
                .size(part.len() as u64);
            let staging = self.staging.raw();
            let commands = self.commands(queue)?;
            // SAFETY: the buffer is recording, and the region lies within both buffers.
            unsafe {
                commands.device().cmd_copy_buffer(commands.raw, staging, target.raw(), &[region])
            };
            self.filled = (self.filled + part.len()).next_multiple_of(16);
            offset += part.len();
        }
        Ok(())
    }

    fn commands(&mut self, queue: &mut Queue) -> Result<&Commands> {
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
