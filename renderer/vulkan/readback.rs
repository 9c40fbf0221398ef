//! Screenshots. A frame's submission copies its picture to a buffer, which is read when the GPU is
//! later seen to have finished. Nothing waits for it.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;

use super::barrier;
use super::device::Device;
use super::memory::{self, Buffer, ImageRef};
use super::queue::Commands;
use crate::renderer::data::{Image, Result, Size};
use crate::renderer::frame::{ScreenshotRequest, Snapshot};

pub(super) struct Readback {
    buffer: Buffer,
    size: Size,
    requests: Vec<ScreenshotRequest>,
}

/// Those that are submitted, each with its submission's number and its picture's format.
#[derive(Default)]
pub(super) struct Readbacks(VecDeque<(u64, vk::Format, Readback)>);

impl Readback {
    /// `image` is of the snapshot's size, and ready to be copied from.
    pub fn record(&self, commands: &Commands, image: ImageRef) {
        assert_eq!(image.size, self.size);
        let region = vk::BufferImageCopy::default()
            .image_subresource(memory::color_layer())
            .image_extent(memory::extent(self.size).into());
        let (layout, buffer) = (barrier::COPY_FROM.layout, self.buffer.raw());
        // SAFETY: the buffer has four bytes for each of the image's pixels.
        unsafe {
            commands.device().cmd_copy_image_to_buffer(
                commands.raw,
                image.image,
                layout,
                buffer,
                &[region],
            );
        }
        commands.memory_barrier(
            (Stage::TRANSFER, Access::TRANSFER_WRITE),
            (Stage::HOST, Access::HOST_READ),
        );
    }
}

impl Readbacks {
    /// A place for the snapshot's picture, if anyone asked for it.
    pub fn prepare(&self, device: &Arc<Device>, snapshot: &Snapshot) -> Result<Option<Readback>> {
        if snapshot.screenshots.is_empty() {
            return Ok(None);
        }
        let (size, usage) = (snapshot.screen.size, vk::BufferUsageFlags::TRANSFER_DST);
        let doing = "making room for a screenshot";
        let buffer = Buffer::new(device, 4 * size.area(), usage, MemoryLocation::GpuToCpu, doing)?;
        Ok(Some(Readback { buffer, size, requests: snapshot.screenshots.clone() }))
    }

    pub fn expect(&mut self, readback: Option<Readback>, submission: u64, format: vk::Format) {
        self.0.extend(readback.map(|readback| (submission, format, readback)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn deliver(&mut self, finished: u64) -> Result<()> {
        let ready = self.0.partition_point(|&(submission, ..)| submission <= finished);
        for (_, format, mut readback) in self.0.drain(..ready) {
            let (red, blue) = if format == vk::Format::B8G8R8A8_SRGB { (2, 0) } else { (0, 2) };
            let pixels = readback.buffer.mapped().as_chunks::<4>().0.iter();
            let pixels =
                Vec::from_iter(pixels.map(|pixel| [pixel[red], pixel[1], pixel[blue], 255]));
            let image = Image::new(readback.size, pixels.into_flattened())?;
            let copies = std::iter::repeat_n(image, readback.requests.len());
            for (request, image) in readback.requests.iter().zip(copies) {
                // Whoever asked may have lost interest.
                request.send(image).ok();
            }
        }
        Ok(())
    }
}
