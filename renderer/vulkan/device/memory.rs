//! Memory that frees itself, and buffers in it.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Device, ErrorContext, MemoryUsage, Owned};
use crate::renderer::data::MemoryBudget;
use crate::renderer::error::{Error, Result};

pub(crate) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    pub fn new(
        device: &Arc<Device>,
        requirements: vk::MemoryRequirements,
        (usage, allocation_scheme): (MemoryUsage, AllocationScheme),
        linear: bool,
        action: &'static str,
    ) -> Result<Self> {
        let wanted = AllocationCreateDesc {
            name: "",
            requirements,
            // The device picks the memory type.
            location: MemoryLocation::Unknown,
            linear,
            allocation_scheme,
        };
        Ok(Self { allocation: device.allocate(&wanted, usage, action)?, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.free(std::mem::take(&mut self.allocation));
    }
}

impl Device {
    /// That of its largest heap of video memory. It is a call into the kernel.
    pub fn memory_budget(&self) -> MemoryBudget {
        let heaps = self.adapter.memory.memory_heaps_as_slice().iter().enumerate();
        let is_video = |it: &vk::MemoryHeap| it.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let (heap, size) = heaps
            .max_by_key(|it| (is_video(it.1), it.1.size))
            .map_or((0, 0), |it| (it.0, it.1.size));
        let mut told = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        if self.adapter.has_memory_budget {
            let mut all = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut told);
            // SAFETY: the device has the extension.
            unsafe {
                self.instance.get_physical_device_memory_properties2(self.adapter.raw, &mut all)
            };
        }
        match (told.heap_budget[heap], told.heap_usage[heap]) {
            (0, _) => {
                let used_bytes = self.gpu_footprint().0.reserved as u64;
                MemoryBudget { budget_bytes: size - size / 5, used_bytes, is_estimate: true }
            }
            (budget_bytes, used_bytes) => {
                MemoryBudget { budget_bytes, used_bytes, is_estimate: false }
            }
        }
    }
}

pub(crate) struct Buffer {
    raw: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
}

impl Buffer {
    pub fn new(
        device: &Arc<Device>,
        size: usize,
        usage: vk::BufferUsageFlags,
        memory: MemoryUsage,
        action: &'static str,
    ) -> Result<Self> {
        Self::make(device, size, usage, |_| (memory, AllocationScheme::GpuAllocatorManaged), action)
    }

    /// For the GPU to copy into, and the CPU to read. It starts as zeros: a driver that drops the
    /// copy, as the null driver does, must not hand back whatever the memory last held.
    pub fn for_readback(device: &Arc<Device>, size: usize, action: &'static str) -> Result<Self> {
        let (usage, memory) = (vk::BufferUsageFlags::TRANSFER_DST, MemoryUsage::Readback);
        let mut buffer = Self::new(device, size, usage, memory, action)?;
        buffer.mapped().fill(0);
        Ok(buffer)
    }

    /// In memory of its own, which goes back to the system with it.
    pub fn dedicated(
        device: &Arc<Device>,
        size: usize,
        usage: vk::BufferUsageFlags,
        memory: MemoryUsage,
        action: &'static str,
    ) -> Result<Self> {
        Self::make(
            device,
            size,
            usage,
            |raw| (memory, AllocationScheme::DedicatedBuffer(raw)),
            action,
        )
    }

    fn make(
        device: &Arc<Device>,
        size: usize,
        usage: vk::BufferUsageFlags,
        home: impl FnOnce(vk::Buffer) -> (MemoryUsage, AllocationScheme),
        action: &'static str,
    ) -> Result<Self> {
        // No slice could hold it, with 32 bits.
        isize::try_from(size).map_err(|_| Error::out_of_memory(action))?;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer is bound once, to memory that was allocated for its requirements.
        unsafe {
            let raw = device.own(device.create_buffer(&info, None), action)?;
            let mut requirements = device.get_buffer_memory_requirements(*raw);
            // So that mapped bytes can be cast to any of our records.
            requirements.alignment = requirements.alignment.max(16);
            // All of the buffer is mapped, even if a mock driver asks for less.
            requirements.size = requirements.size.max(size as u64);
            let memory = Memory::new(device, requirements, home(*raw), true, action)?;
            let allocation = &memory.allocation;
            device
                .bind_buffer_memory(*raw, allocation.memory(), allocation.offset())
                .context(action)?;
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
    /// a stream or a staging buffer may be uncached: write them in order, and never read them.
    pub fn mapped(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("host memory is mapped")[..self.size]
    }
}
