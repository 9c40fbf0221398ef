//! Images, each with its memory and its views.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use gpu_allocator::vulkan::AllocationScheme;

use super::{Device, ErrorContext, Memory, MemoryUsage, Owned};
use crate::renderer::data::TextureKind;
use crate::renderer::error::Result;
use crate::renderer::math::{Region, Size};

pub(crate) struct Image {
    /// Of every level and layer, and of no stencil, for shaders.
    pub view: Owned<vk::ImageView>,
    /// For drawing into one that has mipmaps or a stencil.
    attachment_view: Option<Owned<vk::ImageView>>,
    /// For drawing into an sRGB one as if it were not, which blends its numbers as they are.
    unorm_view: Option<Owned<vk::ImageView>>,
    raw: vk::Image,
    /// Its first level and its first layer within that.
    first: [u32; 2],
    /// A [part](Self::part) has none.
    _storage: Option<(Owned<vk::Image>, Memory)>,
    pub spec: ImageSpec,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ImageSpec {
    pub size: Size,
    pub kind: TextureKind,
    pub format: vk::Format,
    pub usage: Usage,
    pub samples: vk::SampleCountFlags,
    pub levels: u32,
}

/// The handles of an image that something else owns, or of a part of one. The view is the one to draw into.
#[derive(Clone, Copy)]
pub(crate) struct ImageRef {
    pub image: vk::Image,
    pub view: vk::ImageView,
    /// The one to draw into for blending in sRGB, if that is another.
    pub unorm_view: Option<vk::ImageView>,
    pub range: vk::ImageSubresourceRange,
    pub size: Size,
    /// Of a 3D one.
    pub depth: Option<u32>,
}

impl ImageSpec {
    /// One that is only drawn into.
    pub fn attachment(size: Size, format: vk::Format, samples: vk::SampleCountFlags) -> Self {
        let usage = match aspect(format) {
            Aspect::COLOR => Usage::COLOR_ATTACHMENT,
            _ => Usage::DEPTH_STENCIL_ATTACHMENT,
        };
        Self { size, kind: TextureKind::D2, format, usage, samples, levels: 1 }
    }

    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage: self.usage | usage, ..self }
    }

    fn unorm_format(&self) -> Option<vk::Format> {
        without_srgb(self.format).filter(|_| self.usage.contains(Usage::COLOR_ATTACHMENT))
    }

    pub fn range(&self, [level, layer]: [u32; 2]) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: aspect(self.format),
            base_mip_level: level,
            level_count: self.levels,
            base_array_layer: layer,
            layer_count: self.kind.layers_and_depth()[0],
        }
    }
}

impl Image {
    pub fn new(device: &Arc<Device>, spec: ImageSpec) -> Result<Self> {
        let (action, [layers, depth]) =
            ("making a texture or a target", spec.kind.layers_and_depth());
        let info = vk::ImageCreateInfo::default()
            .format(spec.format)
            .extent(vk::Extent3D { depth, ..vk_extent(spec.size).into() })
            .mip_levels(spec.levels)
            .array_layers(layers)
            .samples(spec.samples)
            .usage(spec.usage);
        let info = match spec.kind {
            TextureKind::D3(_) => info.image_type(vk::ImageType::TYPE_3D),
            TextureKind::Cube | TextureKind::CubeArray(_) => {
                info.image_type(vk::ImageType::TYPE_2D).flags(vk::ImageCreateFlags::CUBE_COMPATIBLE)
            }
            _ => info.image_type(vk::ImageType::TYPE_2D),
        };
        // With the list, a GPU goes on compressing the image.
        let formats = [spec.format, spec.unorm_format().unwrap_or_default()];
        let mut list = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
        let info = match spec.unorm_format() {
            Some(_) => {
                info.flags(info.flags | vk::ImageCreateFlags::MUTABLE_FORMAT).push_next(&mut list)
            }
            None => info,
        };
        // SAFETY: the size is within the device's limits, and the image is bound once, to memory
        // that was allocated for its requirements.
        let (raw, memory) = unsafe {
            let raw = device.own(device.create_image(&info, None), action)?;
            let requirements = device.get_image_memory_requirements(*raw);
            // Lazily allocated memory is of no use in a block that others share.
            let home = match spec.usage.contains(Usage::TRANSIENT_ATTACHMENT) {
                true => (MemoryUsage::Transient, AllocationScheme::DedicatedImage(*raw)),
                false => (MemoryUsage::GpuOnly, AllocationScheme::GpuAllocatorManaged),
            };
            let memory = Memory::new(device, requirements, home, false, action)?;
            let allocation = &memory.allocation;
            device
                .bind_image_memory(*raw, allocation.memory(), allocation.offset())
                .context(action)?;
            (raw, memory)
        };
        let views = Self::viewing(device, *raw, spec, [0, 0])?;
        Ok(Self { _storage: Some((raw, memory)), ..views })
    }

    /// So many of its levels and layers, from the `first` on. It must be dropped before this one.
    pub fn part(&self, spec: ImageSpec, first: [u32; 2]) -> Result<Self> {
        Self::viewing(&self.view.device, self.raw, spec, first)
    }

    fn viewing(
        device: &Arc<Device>,
        raw: vk::Image,
        spec: ImageSpec,
        first: [u32; 2],
    ) -> Result<Self> {
        let all = spec.range(first);
        let is_drawn =
            spec.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT);
        let needs_own = is_drawn
            && spec.kind == TextureKind::D2
            && (spec.levels > 1 || all.aspect_mask.contains(Aspect::STENCIL));
        let view = |range| image_view(device, raw, (spec.format, spec.kind), range);
        let attachment_view = needs_own.then(|| view(all.level_count(1))).transpose()?;
        let view = view(all.aspect_mask(all.aspect_mask & !Aspect::STENCIL))?;
        let unorm = spec.unorm_format().filter(|_| spec.kind == TextureKind::D2);
        let unorm_view = unorm
            .map(|it| image_view(device, raw, (it, spec.kind), all.level_count(1)))
            .transpose()?;
        Ok(Self { view, attachment_view, unorm_view, raw, first, _storage: None, spec })
    }

    pub fn as_ref(&self) -> ImageRef {
        ImageRef {
            image: self.raw,
            view: **self.attachment_view.as_ref().unwrap_or(&self.view),
            unorm_view: self.unorm_view.as_deref().copied(),
            range: self.spec.range(self.first),
            size: self.spec.size,
            depth: if let TextureKind::D3(depth) = self.spec.kind { Some(depth) } else { None },
        }
    }
}

impl ImageRef {
    pub fn is_color(self) -> bool {
        self.range.aspect_mask == Aspect::COLOR
    }

    /// So many of its levels, from this one on.
    pub fn levels(self, first: u32, count: u32) -> Self {
        let side = |length: u32| (length >> first).max(1);
        let range = self.range.base_mip_level(self.range.base_mip_level + first).level_count(count);
        let size = Size::new(side(self.size.width), side(self.size.height));
        Self { range, size, depth: self.depth.map(side), ..self }
    }

    /// Only this layer, unless it is 3D.
    pub fn layer(self, layer: u32) -> Self {
        let range = self.range.base_array_layer(self.range.base_array_layer + layer).layer_count(1);
        if self.depth.is_some() { self } else { Self { range, ..self } }
    }

    /// Every layer of the largest level.
    pub fn top(self) -> vk::ImageSubresourceLayers {
        let vk::ImageSubresourceRange { aspect_mask, base_array_layer, layer_count, .. } =
            self.range;
        let mip_level = self.range.base_mip_level;
        vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer, layer_count }
    }

    /// That of a region of the largest level, through all its depth.
    pub fn extent(self, size: Size) -> vk::Extent3D {
        vk::Extent3D { depth: self.depth.unwrap_or(1), ..vk_extent(size).into() }
    }
}

pub(crate) fn image_view(
    device: &Arc<Device>,
    image: vk::Image,
    (format, kind): (vk::Format, TextureKind),
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let kind = match kind {
        TextureKind::D2 => vk::ImageViewType::TYPE_2D,
        TextureKind::D2Array(_) => vk::ImageViewType::TYPE_2D_ARRAY,
        TextureKind::Cube => vk::ImageViewType::CUBE,
        TextureKind::CubeArray(_) => vk::ImageViewType::CUBE_ARRAY,
        TextureKind::D3(_) => vk::ImageViewType::TYPE_3D,
    };
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(format)
        .subresource_range(range);
    // SAFETY: the image is alive, has memory, and has this format and these levels and layers.
    device.own(unsafe { device.create_image_view(&info, None) }, "making an image view")
}

/// The format with the same bytes as a target's, if that is sRGB.
pub(crate) fn without_srgb(format: vk::Format) -> Option<vk::Format> {
    match format {
        vk::Format::R8G8B8A8_SRGB => Some(vk::Format::R8G8B8A8_UNORM),
        vk::Format::B8G8R8A8_SRGB => Some(vk::Format::B8G8R8A8_UNORM),
        vk::Format::A8B8G8R8_SRGB_PACK32 => Some(vk::Format::A8B8G8R8_UNORM_PACK32),
        _ => None,
    }
}

pub(crate) fn aspect(format: vk::Format) -> Aspect {
    match format {
        vk::Format::D32_SFLOAT | vk::Format::X8_D24_UNORM_PACK32 => Aspect::DEPTH,
        vk::Format::D32_SFLOAT_S8_UINT | vk::Format::D24_UNORM_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        _ => Aspect::COLOR,
    }
}

pub(crate) fn vk_extent(size: Size) -> vk::Extent2D {
    vk::Extent2D { width: size.width, height: size.height }
}

pub(crate) fn vk_rect(region: Region) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: region.x, y: region.y },
        extent: vk_extent(region.size()),
    }
}
