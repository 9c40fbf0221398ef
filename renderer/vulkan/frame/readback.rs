//! Screenshots, textures and buffers on their way back. A frame's submission copies each to a buffer, which
//! is read when the GPU is later seen to have finished. Nothing waits for it.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, Format, PipelineStageFlags2 as Stage};

use crate::renderer::data::{Image, TextureData, TextureFormat, TextureShape};
use crate::renderer::error::Result;
use crate::renderer::frame::{ByteRequest, Request, Snapshot};
use crate::renderer::math::{Color, Sampler, Size};
use crate::renderer::vulkan::device::{Buffer, Commands, Device, ImageRef, InFlight, SRC_LAYOUT};
use crate::renderer::vulkan::resources::{GpuResources, depths_as_floats, planes};

#[derive(Default)]
pub(crate) struct Readbacks {
    /// Those of the frame being recorded.
    prepared: Vec<Readback>,
    submitted: InFlight<Readback>,
}

struct Readback {
    buffer: Buffer,
    format: Format,
    source: Source,
}

enum Source {
    Screen(Size, Vec<Request<Image>>),
    Buffer(vk::Buffer, Range<usize>, Arc<dyn ByteRequest>),
    Texture {
        /// Among the snapshot's reads.
        number: usize,
        image: ImageRef,
        shape: TextureShape,
        sampler: Sampler,
        is_premultiplied: bool,
        request: Request<TextureData>,
    },
}

impl Readbacks {
    /// Makes a place for each thing that the snapshot asks for.
    pub fn prepare(
        &mut self,
        device: &Arc<Device>,
        snapshot: &Snapshot,
        GpuResources { textures, buffers, .. }: &GpuResources,
        screen_format: Format,
    ) -> Result<()> {
        let mut add = |bytes, format, source| {
            let buffer = Buffer::for_readback(device, bytes, "making room for a read-back");
            buffer.map(|buffer| self.prepared.push(Readback { buffer, format, source }))
        };
        if !snapshot.screenshots.is_empty() {
            let size = snapshot.screen.size;
            add(
                4 * size.area(),
                screen_format,
                Source::Screen(size, snapshot.screenshots.clone()),
            )?;
        }
        for (number, (texture, request)) in
            snapshot.read_textures.iter().zip(&snapshot.texture_reads).enumerate()
        {
            let Some(it) = textures.get(texture.slot()) else { continue };
            let (shape, sampler) = (it.shape, texture.block().sampler);
            let is_premultiplied =
                textures.get(it.place.root).is_some_and(|it| it.is_premultiplied);
            let (image, request) = (it.image.as_ref(), request.clone());
            let source =
                Source::Texture { number, image, shape, sampler, is_premultiplied, request };
            add(shape.top_bytes(), it.image.spec.format, source)?;
        }
        for ((buffer, range), request) in snapshot.read_buffers.iter().zip(&snapshot.buffer_reads) {
            let Some(it) = buffers.get(buffer.slot()) else { continue };
            add(
                range.len(),
                Format::UNDEFINED,
                Source::Buffer(it.buffer.raw(), range.clone(), request.clone()),
            )?;
        }
        Ok(())
    }

    /// `screen` is ready to be copied from.
    pub fn record_screen(&self, commands: &Commands, screen: ImageRef) {
        for readback in &self.prepared {
            if let Source::Screen(size, _) = readback.source {
                assert_eq!(screen.size, size);
                copy_to_buffer(
                    commands,
                    (screen, TextureFormat::Srgba8),
                    (readback.buffer.raw(), 0),
                );
            }
        }
    }

    /// It is ready to be copied from.
    pub fn record_texture(&self, commands: &Commands, wanted: usize) {
        for readback in &self.prepared {
            if let Source::Texture { number, image, shape, .. } = readback.source
                && number == wanted
            {
                copy_to_buffer(commands, (image, shape.format), (readback.buffer.raw(), 0));
            }
        }
    }

    /// They are ready to be read.
    pub fn record_buffers(&self, commands: &Commands) {
        for readback in &self.prepared {
            if let Source::Buffer(from, ref range, _) = readback.source {
                commands.copy_buffer((from, range.clone()), (readback.buffer.raw(), 0));
            }
        }
        show_to_host(commands);
    }

    pub fn expect(&mut self, submission: u64) {
        self.prepared.drain(..).for_each(|readback| self.submitted.push(submission, readback));
    }

    /// Tells whoever asked for what was prepared and not submitted that it will not come.
    pub fn abandon(&mut self) {
        self.prepared.clear();
    }

    /// The same for what was submitted. Its buffers stay, since the GPU may yet write them.
    pub fn abandon_all(&mut self) {
        for (_, readback) in &mut self.submitted.0 {
            readback.source = Source::Screen(Size::default(), Vec::new());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.submitted.0.is_empty()
    }

    pub fn deliver(&mut self, finished: u64) -> Result<()> {
        self.submitted.drain_finished(finished).try_for_each(Readback::deliver)
    }
}

/// Copies every layer of the largest level, to the buffer from an offset on.
pub(crate) fn copy_to_buffer(
    commands: &Commands,
    (image, format): (ImageRef, TextureFormat),
    (to, mut offset): (vk::Buffer, usize),
) {
    // Layer 1.3.239 takes a draw of few sprites to read past its buffer, perhaps into this one.
    commands.memory_barrier((Stage::VERTEX_INPUT, Flags::NONE), (Stage::TRANSFER, Flags::NONE));
    for (plane, format) in planes(image, format) {
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(offset as u64)
            .image_subresource(plane.top())
            .image_extent(plane.extent(plane.size));
        let (device, raw) = commands.parts();
        // SAFETY: the image is in this layout, and the buffer has room for all of its texels.
        unsafe { device.cmd_copy_image_to_buffer(raw, image.image, SRC_LAYOUT, to, &[copy]) };
        offset += format.bytes_for(plane.size) * plane.range.layer_count as usize;
    }
    show_to_host(commands);
}

pub(crate) fn show_to_host(commands: &Commands) {
    commands
        .memory_barrier((Stage::TRANSFER, Flags::TRANSFER_WRITE), (Stage::HOST, Flags::HOST_READ));
}

/// Gives an sRGB texel straight alpha. Light that was added where little covers raises the alpha, or
/// else it would be lost.
fn unpremultiply(texel: &mut [u8; 4]) {
    if texel[3] < 255 && *texel != [0; 4] {
        let [r, g, b, a] = Color::from_bytes(*texel).to_linear();
        // A colour's byte is coarser than the alpha's, so it may be a little over by rounding alone.
        let brightest = r.max(g).max(b);
        let alpha = if brightest > 1.01 * a + 0.002 || a == 0.0 { brightest } else { a };
        *texel = Color::from_linear([r / alpha, g / alpha, b / alpha, alpha]).to_bytes();
    }
}

impl Readback {
    /// Whoever asked may have lost interest, or have the answer from before a recovery, so a failed send is no error.
    fn deliver(mut self) -> Result<()> {
        match self.source {
            Source::Buffer(.., request) => request.deliver(self.buffer.mapped()),
            Source::Screen(size, requests) => {
                let mut bytes = self.buffer.mapped().to_vec();
                let (red, blue) =
                    if self.format == Format::B8G8R8A8_SRGB { (2, 0) } else { (0, 2) };
                let texels = bytes.as_chunks_mut::<4>().0.iter_mut();
                texels.for_each(|pixel| *pixel = [pixel[red], pixel[1], pixel[blue], 255]);
                let copies = std::iter::repeat_n(Image::new(size, bytes)?, requests.len());
                requests
                    .iter()
                    .zip(copies)
                    .for_each(|(request, image)| _ = request.try_send(image));
            }
            Source::Texture { shape, sampler, is_premultiplied, request, .. } => {
                let mut bytes = self.buffer.mapped().to_vec();
                if is_premultiplied {
                    bytes.as_chunks_mut().0.iter_mut().for_each(unpremultiply);
                }
                depths_as_floats(self.format, &mut bytes);
                let shape = TextureShape {
                    is_target: false,
                    is_storage: false,
                    samples: 1,
                    stored_levels: 1,
                    ..shape
                };
                request.try_send(TextureData::unchecked(shape, bytes).sampler(sampler)).ok();
            }
        }
        Ok(())
    }
}
