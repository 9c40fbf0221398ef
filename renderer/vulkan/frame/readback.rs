//! Screenshots and textures on their way back. A frame's submission copies each to a buffer, which
//! is read when the GPU is later seen to have finished. Nothing waits for it.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, Format, PipelineStageFlags2 as Stage};

use crate::renderer::data::{Image, TextureData, TextureShape};
use crate::renderer::error::Result;
use crate::renderer::frame::{Request, Snapshot};
use crate::renderer::math::{Color, Sampler, Size};
use crate::renderer::resources::BySlot;
use crate::renderer::vulkan::device::{
    Buffer, Commands, Device, ImageRef, InFlight, SRC_LAYOUT, vk_extent,
};
use crate::renderer::vulkan::resources::GpuTexture;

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
    Texture {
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
        textures: &BySlot<GpuTexture>,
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
        for (texture, request) in snapshot.read_textures.iter().zip(&snapshot.texture_reads) {
            let Some(it) = textures.get(texture.slot()) else { continue };
            let (&GpuTexture { shape, is_premultiplied, .. }, sampler) =
                (it, texture.block().sampler);
            let (image, request) = (it.image.as_ref(), request.clone());
            let source = Source::Texture { image, shape, sampler, is_premultiplied, request };
            add(it.shape.bytes(), it.image.spec.format, source)?;
        }
        Ok(())
    }

    /// `screen` is ready to be copied from.
    pub fn record_screen(&self, commands: &Commands, screen: ImageRef) {
        for readback in &self.prepared {
            if let Source::Screen(size, _) = readback.source {
                assert_eq!(screen.size, size);
                copy_to_buffer(commands, screen, 1, readback.buffer.raw());
            }
        }
    }

    /// They are ready to be copied from.
    pub fn record_textures(&self, commands: &Commands) {
        for readback in &self.prepared {
            if let Source::Texture { image, shape, .. } = readback.source {
                copy_to_buffer(commands, image, shape.layers, readback.buffer.raw());
            }
        }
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

pub(crate) fn copy_to_buffer(commands: &Commands, image: ImageRef, layers: u32, to: vk::Buffer) {
    let copy = vk::BufferImageCopy::default()
        .image_subresource(image.top().layer_count(layers))
        .image_extent(vk_extent(image.size).into());
    // Layer 1.3.239 takes a draw of few sprites to read past its buffer, perhaps into this one.
    commands.memory_barrier((Stage::VERTEX_INPUT, Flags::NONE), (Stage::TRANSFER, Flags::NONE));
    let (device, layout) = (commands.device(), SRC_LAYOUT);
    // SAFETY: the image is in this layout, and the buffer has room for all of its texels.
    unsafe { device.cmd_copy_image_to_buffer(commands.raw, image.image, layout, to, &[copy]) };
    commands
        .memory_barrier((Stage::TRANSFER, Flags::TRANSFER_WRITE), (Stage::HOST, Flags::HOST_READ));
}

/// On a device whose depths are whole numbers, converts them. Other texels stay as they are.
pub(crate) fn depths_as_floats(format: Format, texels: &mut [u8]) {
    const FAR: u32 = 0xff_ffff;
    if format == Format::X8_D24_UNORM_PACK32 {
        for texel in texels.as_chunks_mut().0 {
            *texel = ((u32::from_ne_bytes(*texel) & FAR) as f32 / FAR as f32).to_ne_bytes();
        }
    }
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
        let mut bytes = self.buffer.mapped().to_vec();
        match self.source {
            Source::Screen(size, requests) => {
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
                if is_premultiplied {
                    bytes.as_chunks_mut().0.iter_mut().for_each(unpremultiply);
                }
                depths_as_floats(self.format, &mut bytes);
                let shape = TextureShape { is_target: false, samples: 1, ..shape };
                request.try_send(TextureData::unchecked(shape, bytes).sampler(sampler)).ok();
            }
        }
        Ok(())
    }
}
