//! Images, each with its memory and its views.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspect};
use gpu_allocator::vulkan::AllocationScheme;

use super::{Device, ErrorContext, Memory, MemoryUsage, Owned};
use crate::renderer::error::Result;
use crate::renderer::math::{Region, Size};

pub(crate) struct Image {
    /// Of every level and layer, for shaders.
    pub view: Owned<vk::ImageView>,
    /// Of the largest level alone, for drawing into one that has mipmaps.
    top_view: Option<Owned<vk::ImageView>>,
    raw: Owned<vk::Image>,
    _memory: Memory,
    pub spec: ImageSpec,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ImageSpec {
    pub size: Size,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub samples: vk::SampleCountFlags,
    pub levels: u32,
    /// `Some` for an array.
    pub layers: Option<u32>,
}

/// The handles of an image that something else owns. The view is the one to draw into.
#[derive(Clone, Copy)]
pub(crate) struct ImageRef {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub aspect: Aspect,
    pub size: Size,
}

impl ImageSpec {
    /// One that is only drawn into.
    pub fn attachment(size: Size, format: vk::Format, samples: vk::SampleCountFlags) -> Self {
        let usage = match aspect(format) {
            Aspect::DEPTH => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            _ => vk::ImageUsageFlags::COLOR_ATTACHMENT,
        };
        Self { size, format, usage, samples, levels: 1, layers: None }
    }

    pub fn with_usage(self, usage: vk::ImageUsageFlags) -> Self {
        Self { usage: self.usage | usage, ..self }
    }
}

impl Image {
    pub fn new(device: &Arc<Device>, spec: ImageSpec) -> Result<Self> {
        let action = "making a texture or a target";
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(vk_extent(spec.size).into())
            .mip_levels(spec.levels)
            .array_layers(spec.layers.unwrap_or(1))
            .samples(spec.samples)
            .usage(spec.usage);
        // SAFETY: the size is within the device's limits, and the image is bound once, to memory
        // that was allocated for its requirements.
        let (raw, memory) = unsafe {
            let raw = device.own(device.create_image(&info, None), action)?;
            let requirements = device.get_image_memory_requirements(*raw);
            // Lazily allocated memory is of no use in a block that others share.
            let home = match spec.usage.contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT) {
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
        let needs_top =
            spec.levels > 1 && spec.usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let top_view =
            needs_top.then(|| image_view(device, *raw, spec.format, 1, None)).transpose()?;
        let view = image_view(device, *raw, spec.format, spec.levels, spec.layers)?;
        Ok(Self { view, top_view, raw, _memory: memory, spec })
    }

    pub fn as_ref(&self) -> ImageRef {
        let view = **self.top_view.as_ref().unwrap_or(&self.view);
        ImageRef { image: *self.raw, view, aspect: aspect(self.spec.format), size: self.spec.size }
    }
}

impl ImageRef {
    pub fn whole(self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect)
            .level_count(vk::REMAINING_MIP_LEVELS)
            .layer_count(vk::REMAINING_ARRAY_LAYERS)
    }

    /// The first layer of the largest level.
    pub fn top(self) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect).layer_count(1)
    }
}

pub(crate) fn image_view(
    device: &Arc<Device>,
    image: vk::Image,
    format: vk::Format,
    levels: u32,
    layers: Option<u32>,
) -> Result<Owned<vk::ImageView>> {
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(aspect(format))
        .level_count(levels)
        .layer_count(layers.unwrap_or(1));
    let kind = layers.map_or(vk::ImageViewType::TYPE_2D, |_| vk::ImageViewType::TYPE_2D_ARRAY);
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(format)
        .subresource_range(range);
    // SAFETY: the image is alive, has memory, and has this format and these levels and layers.
    device.own(unsafe { device.create_image_view(&info, None) }, "making an image view")
}

fn aspect(format: vk::Format) -> Aspect {
    match format {
        vk::Format::D32_SFLOAT | vk::Format::X8_D24_UNORM_PACK32 => Aspect::DEPTH,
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
