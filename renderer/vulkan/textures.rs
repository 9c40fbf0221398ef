//! Textures and targets on the GPU. Between uses every one is ready to be sampled, so no use needs
//! to know what the last one was.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::barrier;
use super::device::Device;
use super::image::{Image, ImageSpec};
use super::queue::Queue;
use super::upload::Uploader;
use crate::renderer::data::{
    Error, Footprint, Region, Result, Sampling, TextureData, TextureFormat, TextureShape,
};
use crate::renderer::resources::Texture;

pub(super) struct Textures {
    /// `None` also for one that could not be made.
    slots: Vec<Option<GpuTexture>>,
    /// For the slots that a material leaves empty. Made when one first does.
    white: Option<GpuTexture>,
    /// Dropped textures, with the last submission that may use each.
    retiring: VecDeque<(u64, GpuTexture)>,
    device: Arc<Device>,
}

pub(super) struct GpuTexture {
    /// What shaders sample.
    pub image: Image,
    /// An sRGB image's bytes in a linear format, once a material has it as a map of data. Another view
    /// would not do, since mipmaps of colours are averaged in another way.
    pub data_copy: Option<Image>,
    /// What a multisampled target is drawn into. Each pass resolves it to `image`.
    pub multisampled: Option<Image>,
    /// A colour target's own depth, for views that give it no depth target.
    pub depth: Option<Image>,
    pub shape: TextureShape,
    pub sampling: Sampling,
    /// Whether it is an sRGB target that has been blended into, which multiplies colours by their alpha.
    pub is_premultiplied: bool,
}

impl Textures {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { slots: Vec::new(), white: None, retiring: VecDeque::new(), device: device.clone() }
    }

    /// The texture in a slot of the store, or the white one.
    pub fn get(&self, slot: Option<u32>) -> Option<&GpuTexture> {
        slot.map_or(self.white.as_ref(), |slot| self.slots.get(slot as usize)?.as_ref())
    }

    pub fn of(&self, texture: &Texture) -> Option<&GpuTexture> {
        self.get(Some(texture.block().slot))
    }

    pub fn create(
        &mut self,
        slot: u32,
        data: &TextureData,
        uploader: &mut Uploader,
        queue: &mut Queue,
    ) -> Result<()> {
        let slot = slot as usize;
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        let texture = self.slots[slot].insert(GpuTexture::new(&self.device, data)?);
        texture.fill(data, uploader, queue).map_err(Error::fatal)
    }

    pub fn create_white(&mut self, uploader: &mut Uploader, queue: &mut Queue) -> Result<()> {
        if self.white.is_some() {
            return Ok(());
        }
        let data = TextureData::new([1, 1], TextureFormat::Rgba8, [255; 4])?;
        let texture = self.white.insert(GpuTexture::new(&self.device, &data)?);
        texture.fill(&data, uploader, queue).map_err(Error::fatal)
    }

    pub fn get_mut(&mut self, slot: u32) -> Option<&mut GpuTexture> {
        self.slots.get_mut(slot as usize)?.as_mut()
    }

    /// Gives the texture its [`GpuTexture::data_copy`], unless it has one.
    pub fn add_data_copy(
        &mut self,
        slot: u32,
        uploader: &mut Uploader,
        queue: &mut Queue,
    ) -> Result<()> {
        let device = self.device.clone();
        let Some(texture) = self.get_mut(slot).filter(|it| it.data_copy.is_none()) else {
            return Ok(());
        };
        let format = device.adapter.format(TextureFormat::Rgba8);
        let copy = Image::new(&device, ImageSpec { format, ..texture.image.spec })?;
        uploader.commands(queue)?.copy_bytes(&texture.image, &copy);
        texture.data_copy = Some(copy);
        Ok(())
    }

    /// The texture is destroyed once submission `last_use` has finished.
    pub fn remove(&mut self, slot: u32, last_use: u64) {
        let texture = self.slots.get_mut(slot as usize).and_then(Option::take);
        self.retiring.extend(texture.map(|texture| (last_use, texture)));
    }

    pub fn retire(&mut self, finished: u64) {
        while self.retiring.front().is_some_and(|&(last_use, _)| last_use <= finished) {
            self.retiring.pop_front();
        }
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.slots)
    }
}

impl GpuTexture {
    pub fn new(device: &Arc<Device>, data: &TextureData) -> Result<Self> {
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
        let depth = ImageSpec::attachment(shape.size, adapter.depth_format, samples);
        let has_depth = shape.is_target && shape.format != TextureFormat::Depth;
        let make = |wanted: bool, spec| wanted.then(|| Image::new(device, spec)).transpose();
        let copied = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let image = Image::new(device, sampled.also(Usage::SAMPLED | copied))?;
        device.name(image.as_ref().image, data.label.as_deref());
        device.name(*image.view, data.label.as_deref());
        Ok(Self {
            image,
            data_copy: None,
            is_premultiplied: false,
            multisampled: make(shape.samples > 1, drawn.also(Usage::TRANSFER_DST))?,
            depth: make(has_depth, depth)?,
            shape,
            sampling: data.sampling,
        })
    }

    /// How a pass draws into it.
    pub fn drawn_as(&self) -> barrier::Usage {
        match self.shape.format {
            TextureFormat::Depth => barrier::RESOLVED_DEPTH,
            _ => barrier::COLOR,
        }
    }

    /// After a failure here or in [`Self::write`], the image's layout is unknown.
    fn fill(&self, data: &TextureData, uploader: &mut Uploader, queue: &mut Queue) -> Result<()> {
        let (commands, image) = (uploader.commands(queue)?, self.image.as_ref());
        if data.bytes().is_empty() {
            commands.clear_new(&self.image, barrier::SAMPLED);
            self.multisampled.iter().for_each(|image| commands.clear_new(image, self.drawn_as()));
            return Ok(());
        }
        commands.transition(image, barrier::NEW, barrier::COPY_TO);
        let layers = data.bytes().chunks_exact(image.size.area() * self.shape.format.bytes());
        for (texels, layer) in layers.zip(0..) {
            uploader.write_texels(queue, (image, layer), image.size.into(), texels)?;
        }
        uploader.commands(queue)?.finish_texture(
            &self.image,
            0..self.shape.layers,
            barrier::COPY_TO,
        );
        Ok(())
    }

    /// The barrier makes the copy wait for frames that are still sampling the old texels.
    pub fn write(
        &self,
        (layer, region): (u32, Region),
        texels: &[u8],
        uploader: &mut Uploader,
        queue: &mut Queue,
    ) -> Result<()> {
        for whole in [&self.image].into_iter().chain(&self.data_copy) {
            let image = whole.as_ref();
            uploader.commands(queue)?.transition(image, barrier::SAMPLED, barrier::COPY_TO);
            uploader.write_texels(queue, (image, layer), region, texels)?;
            uploader.commands(queue)?.finish_texture(whole, layer..layer + 1, barrier::COPY_TO);
        }
        Ok(())
    }
}
