//! A texture or a target on the GPU. Once it is filled, it is ready to be sampled between frames and between uploads.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, ImageUsageFlags as Usage};

use crate::renderer::data::{Subresource, TextureData, TextureFormat, TextureShape};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Sampler;
use crate::renderer::plan::Access;
use crate::renderer::resources::BySlot;
use crate::renderer::vulkan::device::{Device, Image, ImageRef, ImageSpec, Uploader};

pub(crate) struct GpuTexture {
    /// What shaders sample of a progressive one, until it is filled. It may be a part of `image`, so it goes first.
    pub(super) partial: Option<Image>,
    /// What shaders sample.
    pub image: Image,
    /// An sRGB image's bytes in a linear format, once a material has it as a map of data. Another view
    /// would not do, since mipmaps of colours are averaged in another way.
    pub data_copy: Option<Image>,
    /// What a multisampled target is drawn into. Each pass resolves it to `image`.
    pub multisampled: Option<Image>,
    pub shape: TextureShape,
    pub place: Subresource,
    /// The number of the further window that shows it.
    pub window: Option<NonZeroU32>,
    /// Whether it is an sRGB target that has been blended into, which multiplies colours by their alpha.
    pub is_premultiplied: bool,
    pub(super) is_filled: bool,
    pub(super) owner: LevelOwner,
    /// It changes with the view that shaders sample. Unlike a slot or a Vulkan handle, it is never used again.
    pub serial: u64,
    pub(super) table_entries: Vec<TableEntry>,
}

/// Where the level that is being filled is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum LevelOwner {
    #[default]
    Graphics,
    Transfer,
    /// By this submission of the transfer queue.
    Released(u32, u64),
}

/// One of a texture's entries in the texture table.
#[derive(Clone, Copy)]
pub(super) struct TableEntry {
    pub sampler: Sampler,
    pub as_data: bool,
    pub number: u16,
}

impl GpuTexture {
    /// It stays in its slot even if clearing it fails, since the GPU may have begun that.
    pub fn create(
        (all, slot): (&mut BySlot<Self>, u32),
        data: &TextureData,
        uploader: &mut Uploader,
    ) -> Result<()> {
        let Some(place) = data.part_of else {
            let new = Self::new(&uploader.device, data, slot)?;
            return all.entry(slot).insert(new).clear(data, uploader).map_err(Error::fatal);
        };
        let whole =
            &all.get(place.root).ok_or(Error::out_of_memory("making a texture's whole"))?.image;
        let TextureShape { size, kind, .. } = data.shape;
        let spec = ImageSpec { size, kind, levels: data.levels(), ..whole.spec };
        *all.entry(slot) = Some(Self::of(whole.part(spec, place.first())?, data, place));
        Ok(())
    }

    /// Gives it its [`Self::data_copy`], unless it has one.
    pub fn add_data_copy(&mut self, uploader: &mut Uploader) -> Result<()> {
        if self.data_copy.is_none() {
            let format = uploader.device.adapter.format(TextureFormat::Rgba8);
            let copy = Image::new(&uploader.device, ImageSpec { format, ..self.image.spec })?;
            if self.is_filled {
                uploader.commands()?.copy_to_new(self.image.as_ref(), copy.as_ref());
            }
            self.data_copy = Some(copy);
        }
        Ok(())
    }

    pub fn new(device: &Arc<Device>, data: &TextureData, slot: u32) -> Result<Self> {
        let (shape, adapter) = (data.shape, &device.adapter);
        // It may be another device than the one that the call was checked for.
        adapter.info.check_texture(&shape)?;
        let (format, samples) = (adapter.format(shape.format), adapter.samples(shape.samples));
        let drawn = ImageSpec::attachment(shape.size, format, samples);
        let uses = [
            (true, Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST),
            (shape.is_target && shape.kind.layers_and_depth()[1] == 1, drawn.usage),
            (shape.is_storage, Usage::STORAGE),
        ];
        let sampled = ImageSpec {
            usage: uses.iter().filter(|it| it.0).fold(Usage::empty(), |all, it| all | it.1),
            samples: vk::SampleCountFlags::TYPE_1,
            levels: shape.levels(),
            kind: shape.kind,
            ..drawn
        };
        let image = Image::new(device, sampled)?;
        device.name(image.as_ref().image, data.label.as_deref());
        let multisampled =
            (shape.samples > 1).then(|| Image::new(device, drawn.with_usage(Usage::TRANSFER_DST)));
        Ok(Self {
            multisampled: multisampled.transpose()?,
            ..Self::of(image, data, Subresource::whole(slot))
        })
    }

    fn of(image: Image, data: &TextureData, place: Subresource) -> Self {
        image.view.device.name(*image.view, data.label.as_deref());
        Self {
            image,
            data_copy: None,
            multisampled: None,
            shape: data.shape,
            place,
            window: data.window,
            is_premultiplied: false,
            serial: next_serial(),
            partial: None,
            is_filled: false,
            owner: LevelOwner::Graphics,
            table_entries: Vec::new(),
        }
    }

    pub fn view(&self, as_data: bool) -> vk::ImageView {
        *self
            .data_copy
            .as_ref()
            .filter(|_| as_data)
            .or(self.partial.as_ref())
            .unwrap_or(&self.image)
            .view
    }

    /// Whether frames can sample some of it, though not all is there.
    pub fn has_small_levels(&self) -> bool {
        self.partial.is_some()
    }

    pub(super) fn set_partial(&mut self, partial: Option<Image>, uploader: &mut Uploader) {
        if partial.is_some() || self.partial.is_some() {
            uploader.retire(std::mem::replace(&mut self.partial, partial));
            self.serial = next_serial();
        }
    }

    /// Clears what no upload fills. After a failure, the image's layout is unknown.
    fn clear(&self, data: &TextureData, uploader: &mut Uploader) -> Result<()> {
        let (commands, image) = (uploader.commands()?, self.image.as_ref());
        let access =
            if image.is_color() { Access::ColorAttachment } else { Access::DepthAttachment };
        self.multisampled.iter().for_each(|it| commands.clear_new(it.as_ref(), access));
        if data.upload_bytes() == 0 {
            commands.clear_new(image, Access::Sampled);
        }
        Ok(())
    }
}

fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

/// The aspects that are copied one at a time, each with a format of its texels' size.
pub(crate) fn planes(
    image: ImageRef,
    format: TextureFormat,
) -> impl Iterator<Item = (ImageRef, TextureFormat)> {
    use vk::ImageAspectFlags as Aspect;
    [
        (Aspect::COLOR, format),
        (Aspect::DEPTH, TextureFormat::Depth),
        (Aspect::STENCIL, TextureFormat::R8Uint),
    ]
    .into_iter()
    .filter(move |it| image.range.aspect_mask.contains(it.0))
    .map(move |(aspect, format)| {
        (ImageRef { range: image.range.aspect_mask(aspect), ..image }, format)
    })
}

const FAR: u32 = 0xff_ffff;

fn has_whole_depths(format: vk::Format) -> bool {
    matches!(format, vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D24_UNORM_S8_UINT)
}

/// On a device whose depths are whole numbers, converts them. Other texels stay as they are.
pub(crate) fn depths_as_floats(format: vk::Format, texels: &mut [u8]) {
    let depths =
        if format == vk::Format::D24_UNORM_S8_UINT { texels.len() / 5 * 4 } else { texels.len() };
    for texel in texels[..depths].as_chunks_mut().0.iter_mut().filter(|_| has_whole_depths(format))
    {
        *texel = ((u32::from_ne_bytes(*texel) & FAR) as f32 / FAR as f32).to_ne_bytes();
    }
}

/// The other way. Vulkan takes only depths from 0 to 1.
pub(super) fn depths_as_stored(
    stored: vk::Format,
    plane: TextureFormat,
    texels: &[u8],
) -> Cow<'_, [u8]> {
    if plane != TextureFormat::Depth {
        return texels.into();
    }
    let depths = texels.as_chunks().0.iter().map(|&it| f32::from_ne_bytes(it));
    let depths = depths.map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 });
    Vec::from_iter(depths.flat_map(|depth| match has_whole_depths(stored) {
        true => ((f64::from(depth) * f64::from(FAR)).round() as u32).to_ne_bytes(),
        false => depth.to_ne_bytes(),
    }))
    .into()
}
