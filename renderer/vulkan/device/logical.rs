//! The logical device and its allocator, and [`Owned`], which ties a Vulkan object to a Rust value.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes};
use parking_lot::Mutex;

use super::{Adapter, ErrorContext, Instance, MemoryUsage};
use crate::renderer::error::{Error, Result};
use crate::renderer::util::{Footprint, shared_bytes};

pub(crate) struct Device {
    raw: ash::Device,
    heap: ManuallyDrop<Mutex<Heap>>,
    names: Option<ext::debug_utils::Device>,
    pub adapter: Adapter,
    pub instance: Arc<Instance>,
}

struct Heap {
    allocator: Allocator,
    used: u64,
    peak_reserved: u64,
    /// How many allocations there are, and the most that there have been.
    counts: [usize; 2],
    /// Whether the warning about full video memory has been given.
    has_spilled: bool,
}

// gpu-allocator keeps its types to itself. It has a table entry and an empty backtrace for each allocation.
const CHUNK_BYTES: usize = 56 + 4 * size_of::<usize>();
const BACKTRACE_BYTES: usize = shared_bytes::<std::backtrace::Backtrace>();
/// Its records of the first two blocks, one that the CPU can map and one that it need not.
const BLOCK_BYTES: usize = 128 * size_of::<usize>();

impl Device {
    /// Its main memory, apart from the driver's, with so many allocations now and at most.
    pub fn footprint_with([count, most]: [usize; 2]) -> Footprint {
        let fixed = shared_bytes::<Self>() + shared_bytes::<Instance>() + BLOCK_BYTES;
        Footprint::of_hash_table(CHUNK_BYTES, count, most)
            + Footprint::exactly(fixed + count * BACKTRACE_BYTES)
    }

    pub fn new(instance: Arc<Instance>, adapter: Adapter, presents: bool) -> Result<Self> {
        let mut extensions = Vec::from_iter(presents.then_some(khr::swapchain::NAME.as_ptr()));
        if adapter.is_portability_subset {
            extensions.push(khr::portability_subset::NAME.as_ptr());
        }
        if adapter.links_pipelines() {
            let names = [khr::pipeline_library::NAME, ext::graphics_pipeline_library::NAME];
            extensions.extend(names.map(|name| name.as_ptr()));
        }
        extensions.extend(adapter.has_memory_budget.then_some(ext::memory_budget::NAME.as_ptr()));
        if adapter.has_present_wait {
            extensions
                .extend([khr::present_id::NAME, khr::present_wait::NAME].map(|name| name.as_ptr()));
        }
        let indirect = adapter.max_indirect_draws().is_some();
        let indexing = adapter.table_capacity > 0;
        let has = adapter.features;
        let offered = vk::PhysicalDeviceFeatures {
            fill_mode_non_solid: has.fill_mode_non_solid,
            fragment_stores_and_atomics: has.fragment_stores_and_atomics,
            full_draw_index_uint32: has.full_draw_index_uint32,
            image_cube_array: has.image_cube_array,
            independent_blend: has.independent_blend,
            large_points: has.large_points,
            occlusion_query_precise: has.occlusion_query_precise,
            sampler_anisotropy: has.sampler_anisotropy,
            shader_storage_image_extended_formats: has.shader_storage_image_extended_formats,
            texture_compression_astc_ldr: has.texture_compression_astc_ldr,
            texture_compression_bc: has.texture_compression_bc,
            texture_compression_etc2: has.texture_compression_etc2,
            vertex_pipeline_stores_and_atomics: has.vertex_pipeline_stores_and_atomics,
            ..<_>::default()
        };
        let features = offered
            .shader_sampled_image_array_dynamic_indexing(indexing)
            .robust_buffer_access(true)
            .multi_draw_indirect(indirect)
            .draw_indirect_first_instance(indirect);
        // Vulkan 1.3 makes these mandatory, so there is no need to ask first.
        let mut features_13 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            .maintenance4(true)
            .shader_demote_to_helper_invocation(true)
            .shader_terminate_invocation(true);
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default()
            .shader_sampled_image_array_non_uniform_indexing(indexing)
            .descriptor_binding_sampled_image_update_after_bind(indexing)
            .descriptor_binding_partially_bound(indexing)
            .descriptor_binding_variable_descriptor_count(indexing)
            .runtime_descriptor_array(indexing)
            .timeline_semaphore(adapter.has_present_wait);
        let families =
            [adapter.queue_family].into_iter().chain(adapter.transfer_family.map(|it| it.0));
        let queue = vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]);
        let queues = Vec::from_iter(families.map(|it| queue.queue_family_index(it)));
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_12)
            .push_next(&mut features_13);
        let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default()
            .graphics_pipeline_library(true);
        if adapter.links_pipelines() {
            info = info.push_next(&mut libraries);
        }
        let mut present_id = vk::PhysicalDevicePresentIdFeaturesKHR::default().present_id(true);
        let mut present_wait =
            vk::PhysicalDevicePresentWaitFeaturesKHR::default().present_wait(true);
        if adapter.has_present_wait {
            info = info.push_next(&mut present_id).push_next(&mut present_wait);
        }
        // Shadow samplers are an optional part of the portability subset, which MoltenVK has.
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        if adapter.is_portability_subset {
            let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset);
            // SAFETY: the adapter is this instance's, and has the extension.
            unsafe { instance.get_physical_device_features2(adapter.raw, &mut all) };
            info = info.push_next(&mut subset);
        }
        // SAFETY: the adapter is this instance's, and offers all that is asked for.
        let raw = unsafe { instance.create_device(adapter.raw, &info, None) }
            .context("opening the GPU")?;

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: (**instance).clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // Blocks start small and double, so that a small game stays small.
            allocation_sizes: AllocationSizes::new(4 << 20, 4 << 20)
                .with_max_device_memblock_size(128 << 20)
                .with_max_host_memblock_size(64 << 20),
        });
        let allocator = allocator.map_err(|error| {
            // SAFETY: nothing has been made from the device.
            unsafe { raw.destroy_device(None) };
            allocation_error(error, "starting the allocator")
        })?;
        let heap =
            Heap { allocator, used: 0, counts: [0; 2], peak_reserved: 0, has_spilled: false };
        let names =
            instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance, &raw));
        Ok(Self { raw, heap: ManuallyDrop::new(Mutex::new(heap)), names, adapter, instance })
    }

    /// Takes charge of an object that was just made from this device.
    pub fn own<T: Destroy>(
        self: &Arc<Self>,
        created: VkResult<T>,
        action: &'static str,
    ) -> Result<Owned<T>> {
        Ok(Owned { raw: created.context(action)?, device: self.clone() })
    }

    /// Gives one of its objects the name that debuggers and the validation layer show.
    pub fn name(&self, object: impl vk::Handle, label: Option<&str>) {
        let name = label.and_then(|label| CString::new(label.replace('\0', " ")).ok());
        if let Some((names, name)) = self.names.as_ref().zip(name) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the extension is enabled, and only this thread uses the object. Without its
            // name it works all the same.
            unsafe { names.set_debug_utils_object_name(&info) }.ok();
        }
    }

    pub fn queries(
        self: &Arc<Self>,
        kind: vk::QueryType,
        count: u32,
    ) -> Result<Owned<vk::QueryPool>> {
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(count.max(1));
        // SAFETY: the description is valid.
        self.own(unsafe { self.create_query_pool(&info, None) }, "making queries")
    }

    pub fn semaphore(self: &Arc<Self>) -> Result<Owned<vk::Semaphore>> {
        // SAFETY: the default description is valid.
        self.own(unsafe { self.create_semaphore(&<_>::default(), None) }, "making a semaphore")
    }

    /// From the best memory type that has room.
    pub fn allocate(
        &self,
        wanted: &AllocationCreateDesc,
        usage: MemoryUsage,
        action: &'static str,
    ) -> Result<Allocation> {
        let heap = &mut *self.heap.lock();
        let (mut outcome, mut tried_video) = (Err(Error::out_of_memory(action)), false);
        for (index, flags) in usage.types(&self.adapter.memory, wanted.requirements) {
            let requirements = wanted.requirements.memory_type_bits(1 << index);
            let allocated =
                heap.allocator.allocate(&AllocationCreateDesc { requirements, ..*wanted });
            outcome = allocated.map_err(|error| allocation_error(error, action));
            let is_video = flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL);
            // A stream is nearly as quick from host memory.
            let spills =
                outcome.is_ok() && tried_video && !is_video && usage != MemoryUsage::Stream;
            if spills && !std::mem::replace(&mut heap.has_spilled, true) {
                log::warn!(
                    "the video memory of {} is full, so main memory is used, which is slower. \
                     Close other programs, or use smaller textures",
                    self.adapter.name
                );
            }
            if !matches!(outcome, Err(Error::OutOfMemory { .. })) {
                break;
            }
            tried_video |= is_video;
        }
        let allocation = outcome?;
        heap.used += allocation.size();
        heap.peak_reserved = heap.peak_reserved.max(heap.allocator.capacity());
        heap.counts = [heap.counts[0] + 1, heap.counts[1].max(heap.counts[0] + 1)];
        Ok(allocation)
    }

    pub fn free(&self, allocation: Allocation) {
        let heap = &mut *self.heap.lock();
        (heap.used, heap.counts[0]) = (heap.used - allocation.size(), heap.counts[0] - 1);
        if let Err(error) = heap.allocator.free(allocation) {
            log::error!("could not free GPU memory: {error}");
        }
    }

    /// GPU memory now, and the most that was ever reserved.
    pub fn gpu_footprint(&self) -> (Footprint, usize) {
        let heap = self.heap.lock();
        let [used, reserved, peak] = [heap.used, heap.allocator.capacity(), heap.peak_reserved]
            .map(|it| it.try_into().unwrap_or(usize::MAX));
        (Footprint { used, reserved }, peak)
    }

    pub fn footprint(&self) -> Footprint {
        Self::footprint_with(self.heap.lock().counts)
    }

    /// The allocator's own count of bytes in use. It is slow.
    pub fn allocated_bytes(&self) -> u64 {
        self.heap.lock().allocator.generate_report().total_allocated_bytes
    }
}

fn allocation_error(error: AllocationError, action: &'static str) -> Error {
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => {
            Error::out_of_memory(action)
        }
        AllocationError::Internal(cause) if cause.contains("OUT_OF_HOST_MEMORY") => {
            Error::out_of_memory(action)
        }
        other => Error::Vulkan { action, cause: other.to_string() },
    }
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object and allocation holds the device, so all have gone. The allocator
        // frees its blocks through the device, so it goes first.
        unsafe {
            ManuallyDrop::drop(&mut self.heap);
            self.raw.destroy_device(None);
        }
    }
}

/// A Vulkan object that is destroyed when this is dropped, so an early `?` leaks nothing.
/// Its holder must keep it until the GPU has finished with it.
pub(crate) struct Owned<T: Destroy> {
    raw: T,
    pub device: Arc<Device>,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.raw
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: it came from this device, is destroyed only here, and is no longer in use.
        unsafe { self.raw.destroy(&self.device) }
    }
}

pub(crate) trait Destroy: Copy {
    /// # Safety
    /// The object is `device`'s, and nothing uses it now or later.
    unsafe fn destroy(self, device: &Device);
}

macro_rules! destroyed_by {
    ($($type:ident => $function:ident),+ $(,)?) => {$(
        impl Destroy for vk::$type {
            unsafe fn destroy(self, device: &Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(self, None) }
            }
        }
    )+};
}

destroyed_by! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

impl Destroy for vk::SwapchainKHR {
    unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            khr::swapchain::Device::new(&device.instance, device).destroy_swapchain(self, None)
        }
    }
}
