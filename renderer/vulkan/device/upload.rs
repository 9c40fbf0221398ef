//! The two ends of a resource's life on the GPU. Data of any size goes up through a staging ring, a
//! segment at a time. An object that is dropped is destroyed once the GPU has finished with it.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use super::{Buffer, Commands, DST_LAYOUT, Device, ImageRef, InFlight, MemoryUsage, Queue};
use crate::renderer::data::TextureFormat;
use crate::renderer::error::{Result, limits};
use crate::renderer::frame::Timeline;
use crate::renderer::math::Region;
use crate::renderer::util::footprint;

const SEGMENTS: usize = 4;
pub(super) const SEGMENT_BYTES: usize = 1 << 20;
pub(crate) const STAGING_BYTES: usize = SEGMENTS * SEGMENT_BYTES;

const _: () =
    assert!(16 * limits::MAX_TEXTURE_SIZE as usize <= SEGMENT_BYTES, "a row fits a segment");

/// How far one step of an upload may go.
#[derive(Clone, Copy)]
pub(crate) enum Allowance {
    /// So many bytes, or one row, unless that means waiting for the GPU.
    UpTo(usize),
    /// A little, whatever that takes.
    Least,
    /// Any distance.
    Forced,
}

/// What one step of an upload has done.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub bytes: usize,
    pub is_finished: bool,
}

impl Progress {
    pub const BLOCKED: Self = Self { bytes: 0, is_finished: false };
    pub const NOTHING_LEFT: Self = Self { bytes: 0, is_finished: true };
}

pub(crate) struct Uploader {
    // First, because dropping it waits for the GPU, which makes the rest safe to drop.
    pub queue: Queue,
    retired: InFlight<Box<dyn Send>>,
    staging: Buffer,
    /// For each segment, the last submission that reads it.
    last_use: [u64; SEGMENTS],
    segment: usize,
    /// How much of that segment is taken.
    filled: usize,
    recording: Option<Commands>,
    /// Its queue copies to images in multiples of so many rows of blocks.
    pub row_granularity: u32,
    pub device: Arc<Device>,
}
footprint!(Uploader: queue, retired.0, device);

impl Uploader {
    pub fn new(
        device: &Arc<Device>,
        (family, row_granularity): (u32, u32),
        timeline: &Timeline,
    ) -> Result<Self> {
        let (usage, memory) = (vk::BufferUsageFlags::TRANSFER_SRC, MemoryUsage::Staging);
        let staging = Buffer::new(device, STAGING_BYTES, usage, memory, "making the staging ring")?;
        let (queue, device) = (Queue::new(device, family, timeline), device.clone());
        let (retired, last_use, segment, filled, recording) = Default::default();
        Ok(Self {
            queue,
            retired,
            staging,
            last_use,
            segment,
            filled,
            recording,
            row_granularity,
            device,
        })
    }

    /// The submission that holds the latest work, which may be recorded and not yet submitted.
    pub fn latest(&self) -> u64 {
        self.queue.submitted() + u64::from(self.recording.is_some())
    }

    /// Drops an object once the GPU has finished all the work so far.
    pub fn retire(&mut self, object: impl Send + 'static) {
        self.retired.push(self.latest(), Box::new(object));
    }

    pub fn take_retired(&mut self, finished: u64) -> impl Iterator<Item = Box<dyn Send>> {
        self.retired.drain_finished(finished)
    }

    /// The bytes that a step may take, in whole units.
    pub fn allowed(&mut self, allowance: Allowance, unit: usize) -> Result<usize> {
        let wanted = match allowance {
            Allowance::UpTo(bytes) => bytes.min(SEGMENT_BYTES),
            Allowance::Least => return Ok((16 << 10_usize).max(unit) / unit * unit),
            Allowance::Forced => return Ok(usize::MAX),
        };
        // One segment is left for what the next frame forces.
        let (finished, room) = (self.queue.poll()?, SEGMENT_BYTES - self.filled);
        let is_free = |ahead: usize| self.last_use[(self.segment + ahead) % SEGMENTS] <= finished;
        let room = match room >= unit {
            _ if !self.queue.has_room(4) => 0,
            true => room,
            false if is_free(1) && is_free(2) => SEGMENT_BYTES,
            false => 0,
        };
        Ok(wanted.max(unit).min(room) / unit * unit)
    }

    pub fn has_retired(&self) -> bool {
        !self.retired.0.is_empty()
    }

    /// Copies `bytes` into a part of `target` that the GPU is not using.
    pub fn write(&mut self, target: &Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        assert!(offset + bytes.len() <= target.size());
        self.stage(bytes, 1, |commands, (staging, source), part| {
            let source = source as usize..source as usize + part.len();
            commands.copy_buffer((staging, source), (target.raw(), offset + part.start));
        })
    }

    /// Copies whole rows of blocks into a region of one layer of `target`'s largest level, which is ready to be
    /// copied to, and has one aspect.
    pub fn write_texels(
        &mut self,
        (target, layer): (ImageRef, u32),
        (region, format): (Region, TextureFormat),
        texels: &[u8],
    ) -> Result<()> {
        let (rows, block) = (format.blocks(region.size()).height, format.block_size().height);
        let (row, z) = (texels.len() / rows as usize, target.depth.map_or(0, |_| layer as i32));
        self.stage(
            texels,
            (row * self.row_granularity as usize).min(texels.len()),
            |commands, (staging, source), part| {
                let above = (part.start / row) as u32 * block;
                let height = ((part.len() / row) as u32 * block).min(region.height - above);
                let copy = vk::BufferImageCopy::default()
                    .buffer_offset(source)
                    .image_subresource(target.layer(layer).top())
                    .image_offset(vk::Offset3D { x: region.x, y: region.y + above as i32, z })
                    .image_extent(vk::Extent3D { width: region.width, height, depth: 1 });
                // Synchronization validation takes blocks that overhang their level for a write to the next one.
                let appease_layer = || {
                    if !height.is_multiple_of(block) && commands.device().instance.is_validating() {
                        commands.full_barrier();
                    }
                };
                let (device, raw) = commands.parts();
                appease_layer();
                // SAFETY: the buffer is recording, and the region was checked to lie within the image.
                unsafe {
                    device.cmd_copy_buffer_to_image(raw, staging, target.image, DST_LAYOUT, &[copy])
                };
                appease_layer();
            },
        )
    }

    /// Passes `bytes` through the ring in parts of whole `unit`s. `copy` is told where in the ring
    /// each part lies, and which of the bytes it is.
    fn stage(
        &mut self,
        bytes: &[u8],
        unit: usize,
        copy: impl Fn(&Commands, (vk::Buffer, u64), Range<usize>),
    ) -> Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            if self.filled + unit > SEGMENT_BYTES {
                self.flush()?;
                let next = (self.segment + 1) % SEGMENTS;
                self.queue.wait_for(self.last_use[next])?;
                (self.segment, self.filled) = (next, 0);
            }
            let (left, room) = (bytes.len() - done, SEGMENT_BYTES - self.filled);
            let length = if left <= room { left } else { room / unit * unit };
            let (part, source) = (done..done + length, self.segment * SEGMENT_BYTES + self.filled);
            self.staging.mapped()[source..][..length].copy_from_slice(&bytes[part.clone()]);
            let place = (self.staging.raw(), source as u64);
            copy(self.commands()?, place, part);
            self.filled = (self.filled + length).next_multiple_of(16);
            done += length;
        }
        Ok(())
    }

    /// Where the next copies will be recorded.
    pub fn commands(&mut self) -> Result<&Commands> {
        let commands = match self.recording.take() {
            Some(commands) => commands,
            None => {
                let commands = self.queue.begin()?;
                // A range is reused only after its fence, but earlier frames may still be reading
                // the same buffer, which validation cannot tell from reading the same range.
                if self.is_for_graphics() {
                    commands.memory_barrier(
                        (Stage::VERTEX_INPUT | Stage::TRANSFER, Flags::TRANSFER_WRITE),
                        (Stage::TRANSFER, Flags::TRANSFER_WRITE),
                    );
                }
                commands
            }
        };
        Ok(self.recording.insert(commands))
    }

    fn is_for_graphics(&self) -> bool {
        self.queue.family == self.device.adapter.queue_family
    }

    /// Submits the copies so far. Every later submission sees their results.
    pub fn flush(&mut self) -> Result<()> {
        if let Some(commands) = self.recording.take() {
            if self.is_for_graphics() {
                commands.memory_barrier(
                    (Stage::TRANSFER, Flags::TRANSFER_WRITE),
                    (Stage::VERTEX_INPUT, Flags::VERTEX_ATTRIBUTE_READ | Flags::INDEX_READ),
                );
            }
            self.last_use[self.segment] = self.queue.submit(commands, None)?;
        }
        Ok(())
    }
}

impl Commands {
    /// The bytes are whole words within the buffer, and are not empty.
    pub fn zero_buffer(&self, buffer: vk::Buffer, bytes: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe {
            self.device().cmd_fill_buffer(
                self.raw,
                buffer,
                bytes.start as u64,
                bytes.len() as u64,
                0,
            )
        };
    }

    /// The bytes are not empty, and lie within both buffers.
    pub fn copy_buffer(
        &self,
        (from, bytes): (vk::Buffer, Range<usize>),
        (to, offset): (vk::Buffer, usize),
    ) {
        let [src_offset, dst_offset, size] = [bytes.start, offset, bytes.len()].map(|it| it as u64);
        let region = vk::BufferCopy { src_offset, dst_offset, size };
        // SAFETY: the caller's promise.
        unsafe { self.device().cmd_copy_buffer(self.raw, from, to, &[region]) };
    }
}
