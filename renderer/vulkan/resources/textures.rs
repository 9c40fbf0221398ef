//! A texture or a target on the GPU. Between frames and between uploads, it is ready to be sampled.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, ImageUsageFlags as Usage};

use crate::renderer::data::{TextureData, TextureFormat, TextureShape};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::{Region, Sampler};
use crate::renderer::plan::Access;
use crate::renderer::vulkan::device::{Device, Image, ImageSpec, Uploader};

pub(crate) struct GpuTexture {
    /// What shaders sample.
    pub image: Image,
    /// An sRGB image's bytes in a linear format, once a material has it as a map of data. Another view
    /// would not do, since mipmaps of colours are averaged in another way.
    pub data_copy: Option<Image>,
    /// What a multisampled target is drawn into. Each pass resolves it to `image`.
    pub multisampled: Option<Image>,
    pub shape: TextureShape,
    /// Whether it is an sRGB target that has been blended into, which multiplies colours by their alpha.
    pub is_premultiplied: bool,
    /// Unlike a slot or a Vulkan handle, it is never used again.
    pub serial: u64,
    pub(super) table_entries: Vec<TableEntry>,
}

/// One of a texture's entries in the texture table.
#[derive(Clone, Copy)]
pub(super) struct TableEntry {
    pub sampler: Sampler,
    pub as_data: bool,
    pub number: u16,
}

impl GpuTexture {
    /// It stays in `home` even if filling it fails, since the GPU may have begun that.
    pub fn create(
        home: &mut Option<Self>,
        data: &TextureData,
        uploader: &mut Uploader,
    ) -> Result<()> {
        home.insert(Self::new(&uploader.device, data)?).fill(data, uploader).map_err(Error::fatal)
    }

    /// Gives it its [`Self::data_copy`], unless it has one.
    pub fn add_data_copy(&mut self, uploader: &mut Uploader) -> Result<()> {
        if self.data_copy.is_none() {
            let format = uploader.device.adapter.format(TextureFormat::Rgba8);
            let copy = Image::new(&uploader.device, ImageSpec { format, ..self.image.spec })?;
            uploader.commands()?.copy_to_new(&self.image, &copy);
            self.data_copy = Some(copy);
        }
        Ok(())
    }

    pub fn new(device: &Arc<Device>, data: &TextureData) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (shape, adapter) = (data.shape, &device.adapter);
        let (format, samples) = (adapter.format(shape.format), adapter.samples(shape.samples));
        let drawn = ImageSpec::attachment(shape.size, format, samples);
        let sampled = ImageSpec {
            usage: if shape.is_target { drawn.usage } else { Usage::empty() },
            samples: vk::SampleCountFlags::TYPE_1,
            levels: shape.levels(),
            layers: shape.is_array.then_some(shape.layers),
            ..drawn
        };
        let copied = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let image = Image::new(device, sampled.with_usage(Usage::SAMPLED | copied))?;
        device.name(image.as_ref().image, data.label.as_deref());
        device.name(*image.view, data.label.as_deref());
        Ok(Self {
            image,
            data_copy: None,
            is_premultiplied: false,
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            table_entries: Vec::new(),
            multisampled: (shape.samples > 1)
                .then(|| Image::new(device, drawn.with_usage(Usage::TRANSFER_DST)))
                .transpose()?,
            shape,
        })
    }

    pub fn view(&self, as_data: bool) -> vk::ImageView {
        *self.data_copy.as_ref().filter(|_| as_data).unwrap_or(&self.image).view
    }

    /// After a failure here or in [`Self::write`], the image's layout is unknown.
    fn fill(&self, data: &TextureData, uploader: &mut Uploader) -> Result<()> {
        let (commands, image) = (uploader.commands()?, self.image.as_ref());
        if data.bytes().is_empty() {
            commands.clear_new(&self.image, Access::Sampled);
            let is_depth = self.shape.format == TextureFormat::Depth;
            let access = if is_depth { Access::DepthAttachment } else { Access::ColorAttachment };
            self.multisampled.iter().for_each(|image| commands.clear_new(image, access));
            return Ok(());
        }
        commands.transition(image, Access::New, Access::CopyDestination);
        let layers = data.bytes().chunks_exact(image.size.area() * self.shape.format.bytes());
        for (texels, layer) in layers.zip(0..) {
            uploader.write_texels((image, layer), image.size.into(), texels)?;
        }
        uploader.commands()?.finish_upload(&self.image, 0..self.shape.layers);
        Ok(())
    }

    /// The barrier makes the copy wait for frames that are still sampling the old texels.
    pub fn write(
        &self,
        (layer, region): (u32, Region),
        texels: &[u8],
        uploader: &mut Uploader,
    ) -> Result<()> {
        for whole in [&self.image].into_iter().chain(&self.data_copy) {
            let image = whole.as_ref();
            uploader.commands()?.transition(image, Access::Sampled, Access::CopyDestination);
            uploader.write_texels((image, layer), region, texels)?;
            uploader.commands()?.finish_upload(whole, layer..layer + 1);
        }
        Ok(())
    }
}
