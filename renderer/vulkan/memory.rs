//! Buffers and images, each with its memory.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Doing;
use super::device::{Device, Owned};
use crate::renderer::data::{Result, Size};

struct Memory {
    allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    fn new(
        device: &Arc<Device>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
        doing: &'static str,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted =
            AllocationCreateDesc { name: doing, requirements, location, linear, allocation_scheme };
        Ok(Self { allocation: device.allocate(&wanted, doing)?, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.free(std::mem::take(&mut self.allocation));
    }
}

pub(super) struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
}

impl Buffer {
    pub fn new(
        device: &Arc<Device>,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
        doing: &'static str,
    ) -> Result<Self> {
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer is bound once, to memory that was allocated for its requirements.
        unsafe {
            let raw = device.own(device.create_buffer(&info, None), doing)?;
            let mut requirements = device.get_buffer_memory_requirements(*raw);
            // So that mapped bytes can be cast to any of our records.
            requirements.alignment = requirements.alignment.max(16);
            let memory = Memory::new(device, requirements, location, true, doing)?;
            let allocation = &memory.allocation;
            device
                .bind_buffer_memory(*raw, allocation.memory(), allocation.offset())
                .doing(doing)?;
            Ok(Self { raw, memory, size })
        }
    }

    pub fn raw(&self) -> vk::Buffer {
        *self.raw
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The bytes of a buffer that is not `GpuOnly`. They are coherent, so need no flush. Those of
    /// a `CpuToGpu` buffer may be uncached: write them in order, and never read them.
    pub fn mapped(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("host memory is mapped")[..self.size]
    }
}

/// An image to draw into.
pub(super) struct Attachment {
    view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Memory,
    pub size: Size,
}

/// The handles of an image that something else owns.
#[derive(Clone, Copy)]
pub(super) struct ImageRef {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub aspect: vk::ImageAspectFlags,
    pub size: Size,
}

impl Attachment {
    pub fn new(
        device: &Arc<Device>,
        size: Size,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        let doing = "making an image to draw into";
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(size).into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the size is within the device's limits, and the image is bound once, to memory
        // that was allocated for its requirements.
        let (image, memory) = unsafe {
            let image = device.own(device.create_image(&info, None), doing)?;
            let requirements = device.get_image_memory_requirements(*image);
            let memory = Memory::new(device, requirements, MemoryLocation::GpuOnly, false, doing)?;
            let allocation = &memory.allocation;
            device
                .bind_image_memory(*image, allocation.memory(), allocation.offset())
                .doing(doing)?;
            (image, memory)
        };
        Ok(Self { view: view(device, *image, format)?, image, _memory: memory, size })
    }

    pub fn as_ref(&self, aspect: vk::ImageAspectFlags) -> ImageRef {
        ImageRef { image: *self.image, view: *self.view, aspect, size: self.size }
    }
}

pub(super) fn view(
    device: &Arc<Device>,
    image: vk::Image,
    format: vk::Format,
) -> Result<Owned<vk::ImageView>> {
    let is_depth = format == device.adapter.depth_format;
    let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format)
        .subresource_range(whole(aspect));
    // SAFETY: the image is alive, has memory, and has this format.
    device.own(unsafe { device.create_image_view(&info, None) }, "making an image view")
}

pub(super) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

pub(super) fn color_layer() -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1)
}

pub(super) fn extent(size: Size) -> vk::Extent2D {
    vk::Extent2D { width: size.width, height: size.height }
}
