//! A physical device, and what it offers.

use ash::vk::{self, PhysicalDeviceType as Kind};

use super::{ErrorContext, Instance, Surface, offers, version_name};
use crate::renderer::data::GpuKind;
use crate::renderer::data::{GpuInfo, TextureFormat};
use crate::renderer::error::{Error, Result};
use crate::renderer::shader::LIGHTING_TEXTURES;

/// A physical device, and what we need to know of it.
#[derive(Default)]
pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
    pub features: vk::PhysicalDeviceFeatures,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub is_portability_subset: bool,
    pub(super) has_pipeline_libraries: bool,
    /// Without a stencil, and with one.
    pub(super) depth_formats: [vk::Format; 2],
    /// How many entries the texture table may have. Without descriptor indexing it is 0.
    pub table_capacity: u32,
    pub queue_family: u32,
    /// Another that can copy, with the multiple of rows that it copies to images in.
    pub transfer_family: Option<(u32, u32)>,
    pub has_memory_budget: bool,
    pub has_present_wait: bool,
    /// How many bits its timestamps have. With 0 it has none.
    pub timestamp_bits: u32,
    /// Why it cannot be used.
    pub problem: Option<Error>,
    pub info: GpuInfo,
}

impl Adapter {
    /// All that the instance has.
    pub fn list(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = match unsafe { instance.enumerate_physical_devices() } {
            // What the loader says when it has drivers, but none for this machine's hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.context("listing GPUs")?,
        };
        if devices.is_empty() {
            return Err(Error::NoDriver { cause: "the loader lists no device".into() });
        }
        Ok(devices.into_iter().map(|raw| Self::describe(instance, raw, surface)).collect())
    }

    fn describe(instance: &Instance, raw: vk::PhysicalDevice, surface: Option<&Surface>) -> Self {
        // SAFETY: `raw` came from this instance.
        let (properties, features, memory) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_memory_properties(raw),
            )
        };
        // Every device has one of each two.
        let depth_formats = [
            [vk::Format::D32_SFLOAT, vk::Format::X8_D24_UNORM_PACK32],
            [vk::Format::D32_SFLOAT_S8_UINT, vk::Format::D24_UNORM_S8_UINT],
        ];
        let depth_formats = depth_formats.map(|[best, other]| {
            // SAFETY: as above.
            let can = unsafe { instance.get_physical_device_format_properties(raw, best) };
            let drawn = vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT;
            if can.optimal_tiling_features.contains(drawn) { best } else { other }
        });
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into();
        let mut adapter =
            Self { raw, name, properties, features, memory, depth_formats, ..Self::default() };
        adapter.problem = adapter.examine(instance, surface).err();
        adapter.info = adapter.read_info(instance);
        adapter
    }

    /// Asks the questions that can fail, or whose answer can rule the device out.
    fn examine(&mut self, instance: &Instance, surface: Option<&Surface>) -> Result<()> {
        if self.properties.api_version < vk::API_VERSION_1_3 {
            return Err(Error::DriverTooOld { found: self.summary() });
        }
        self.table_capacity = self.find_table_capacity(instance);
        // SAFETY: the device is this instance's.
        let (families, extensions) = unsafe {
            (
                instance.get_physical_device_queue_family_properties(self.raw),
                instance.enumerate_device_extension_properties(self.raw),
            )
        };
        let extensions = extensions.context("listing extensions")?;
        let has_swapchain = offers(&extensions, ash::khr::swapchain::NAME);
        self.is_portability_subset = offers(&extensions, ash::khr::portability_subset::NAME);
        self.has_pipeline_libraries =
            offers(&extensions, ash::ext::graphics_pipeline_library::NAME);
        self.has_memory_budget = offers(&extensions, ash::ext::memory_budget::NAME);
        self.has_present_wait = surface.is_some()
            && [ash::khr::present_id::NAME, ash::khr::present_wait::NAME]
                .iter()
                .all(|it| offers(&extensions, it))
            && self.has_present_wait_features(instance);
        self.transfer_family = transfer_family(&families);
        for (family, properties) in (0..).zip(&families) {
            let presents = |it: &Surface| Ok(has_swapchain && it.is_served_by(self.raw, family)?);
            if properties.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && surface.map_or(Ok::<_, Error>(true), presents)?
            {
                (self.queue_family, self.timestamp_bits) =
                    (family, properties.timestamp_valid_bits);
                return Ok(());
            }
        }
        Err(match surface {
            Some(_) => Error::UnusableWindow { cause: format!("{} cannot reach it", self.name) },
            None => Error::NoDriver { cause: format!("{} has no graphics queue", self.name) },
        })
    }

    fn has_present_wait_features(&self, instance: &Instance) -> bool {
        let mut id = vk::PhysicalDevicePresentIdFeaturesKHR::default();
        let mut wait = vk::PhysicalDevicePresentWaitFeaturesKHR::default();
        let mut all =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut id).push_next(&mut wait);
        // SAFETY: the device is this instance's, and has both extensions.
        unsafe { instance.get_physical_device_features2(self.raw, &mut all) };
        id.present_id == vk::TRUE && wait.present_wait == vk::TRUE
    }

    pub fn summary(&self) -> String {
        format!("Vulkan {} on {}", version_name(self.properties.api_version), self.name)
    }

    /// The least is the best.
    pub fn rank(&self) -> (GpuKind, bool) {
        (self.kind(), self.problem.is_some())
    }

    pub(super) fn kind(&self) -> GpuKind {
        match self.properties.device_type {
            Kind::DISCRETE_GPU => GpuKind::Discrete,
            Kind::INTEGRATED_GPU => GpuKind::Integrated,
            Kind::VIRTUAL_GPU => GpuKind::Virtual,
            Kind::OTHER => GpuKind::Other,
            _ => GpuKind::Software,
        }
    }

    fn find_table_capacity(&self, instance: &Instance) -> u32 {
        let mut has = vk::PhysicalDeviceDescriptorIndexingFeatures::default();
        let mut most = vk::PhysicalDeviceDescriptorIndexingProperties::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: the device is this instance's, and has Vulkan 1.3.
        unsafe {
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut has);
            instance.get_physical_device_features2(self.raw, &mut features);
            let mut properties = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut most)
                .push_next(&mut driver);
            instance.get_physical_device_properties2(self.raw, &mut properties);
        }
        // `Device::new` turns these on.
        let features = [
            self.features.shader_sampled_image_array_dynamic_indexing,
            has.shader_sampled_image_array_non_uniform_indexing,
            has.descriptor_binding_sampled_image_update_after_bind,
            has.descriptor_binding_partially_bound,
            has.descriptor_binding_variable_descriptor_count,
            has.runtime_descriptor_array,
        ];
        let limits = [
            most.max_per_stage_descriptor_update_after_bind_samplers,
            most.max_per_stage_descriptor_update_after_bind_sampled_images,
            most.max_descriptor_set_update_after_bind_samplers,
            most.max_descriptor_set_update_after_bind_sampled_images,
            // Set 0 and the attachment count too.
            most.max_per_stage_update_after_bind_resources.saturating_sub(8),
        ];
        // At each draw SwiftShader follows every descriptor that the layout allows, whether or not the set has it.
        if features.contains(&vk::FALSE) || driver.driver_id == vk::DriverId::GOOGLE_SWIFTSHADER {
            0
        } else {
            // So do the textures of a view's lighting.
            limits
                .into_iter()
                .map(|it| it.saturating_sub(LIGHTING_TEXTURES.len() as u32))
                .fold(1 << u16::BITS, u32::min)
        }
    }

    /// Every device has 1 and 4.
    pub fn samples(&self, wanted: u32) -> vk::SampleCountFlags {
        let limits = &self.properties.limits;
        let offered = limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            & limits.framebuffer_stencil_sample_counts
            & limits.sampled_image_depth_sample_counts
            | vk::SampleCountFlags::TYPE_1;
        let wanted = vk::SampleCountFlags::from_raw(wanted);
        if offered.contains(wanted) { wanted } else { vk::SampleCountFlags::TYPE_4 }
    }

    pub fn format(&self, format: TextureFormat) -> vk::Format {
        match format {
            TextureFormat::Depth => self.depth_formats[0],
            TextureFormat::DepthStencil => self.depth_formats[1],
            other => vk::Format::from_raw(other.number().into()),
        }
    }

    /// Whether to link each pipeline from libraries, which avoids a leak in lavapipe before Mesa 23.1.
    ///
    /// That driver inlines the uniforms that a shader branches or loops on, such as the number of
    /// lights. It compiles the shader again each time that it is bound, and frees none of the copies.
    /// A linked pipeline loses the list of those uniforms. These versions all call themselves 0.0.1.
    pub fn links_pipelines(&self) -> bool {
        let vk::PhysicalDeviceProperties { vendor_id, driver_version, .. } = self.properties;
        (vendor_id, driver_version) == (vk::VendorId::MESA.as_raw() as u32, 1)
            && self.has_pipeline_libraries
    }

    /// The most draws in one indirect command, or `None` if draws must be direct.
    pub fn max_indirect_draws(&self) -> Option<u32> {
        let supported = self.features.multi_draw_indirect == vk::TRUE
            && self.features.draw_indirect_first_instance == vk::TRUE;
        supported.then_some(self.properties.limits.max_draw_indirect_count.max(1))
    }

    /// The largest buffer of a scene that it can cull. An object takes more than 32 bytes, and a workgroup 128 of them.
    pub fn most_culled_bytes(&self) -> usize {
        let limits = &self.properties.limits;
        let most = limits.max_compute_work_group_count[0]
            .saturating_mul(32 * 128)
            .min(limits.max_storage_buffer_range);
        self.max_indirect_draws().map_or(0, |_| most as usize)
    }
}

/// One that only copies is a DMA engine. Failing that, a compute queue can copy too.
fn transfer_family(families: &[vk::QueueFamilyProperties]) -> Option<(u32, u32)> {
    use vk::QueueFlags as Can;
    let suits = |it: &(u32, &vk::QueueFamilyProperties)| {
        let is_busy =
            it.1.queue_flags
                .intersects(Can::GRAPHICS | Can::VIDEO_DECODE_KHR | Can::VIDEO_ENCODE_KHR);
        // With a granularity of 0, it copies only whole levels.
        let copies = it.1.queue_flags.intersects(Can::TRANSFER | Can::COMPUTE);
        copies && !is_busy && it.1.min_image_transfer_granularity.height > 0
    };
    let best =
        (0..).zip(families).filter(suits).min_by_key(|it| it.1.queue_flags.contains(Can::COMPUTE));
    best.map(|(family, it)| (family, it.min_image_transfer_granularity.height))
}
