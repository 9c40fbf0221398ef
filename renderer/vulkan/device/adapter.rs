//! Chooses the GPU: filter, rank, allow an override, and log the choice.

use ash::vk::{self, PhysicalDeviceType as Kind};

use super::{ErrorContext, Instance, Surface, offers, version_name};
use crate::renderer::data::TextureFormat;
use crate::renderer::error::{Error, Result, limits};

/// A physical device, and what we need to know of it.
#[derive(Default)]
pub(crate) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub name: String,
    pub properties: vk::PhysicalDeviceProperties,
    pub features: vk::PhysicalDeviceFeatures,
    pub extensions: Vec<vk::ExtensionProperties>,
    pub depth_format: vk::Format,
    /// How many entries the texture table may have. Without descriptor indexing it is 0.
    pub table_capacity: u32,
    pub queue_family: u32,
    /// How many bits its timestamps have. With 0 it has none.
    pub timestamp_bits: u32,
    /// Whether that family can draw, and present to the window if there is one.
    can_draw: bool,
}

impl Adapter {
    pub fn choose(
        instance: &Instance,
        surface: Option<&Surface>,
        wanted: Option<&str>,
    ) -> Result<Self> {
        // SAFETY: the instance is alive.
        let devices = match unsafe { instance.enumerate_physical_devices() } {
            // What the loader says when it has drivers, but none for this machine's hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.context("listing GPUs")?,
        };
        let adapters = devices.into_iter().map(|raw| Self::describe(instance, raw, surface));
        let mut adapter = best(adapters.collect::<Result<_>>()?, wanted)?;
        adapter.table_capacity = adapter.find_table_capacity(instance);
        log::info!("drawing with {}", adapter.name);
        Ok(adapter)
    }

    fn describe(
        instance: &Instance,
        raw: vk::PhysicalDevice,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        // SAFETY: `raw` came from this instance.
        let (properties, features, families, extensions, d32) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance
                    .enumerate_device_extension_properties(raw)
                    .context("listing extensions")?,
                instance.get_physical_device_format_properties(raw, vk::Format::D32_SFLOAT),
            )
        };
        let has_swapchain = offers(&extensions, ash::khr::swapchain::NAME);
        let mut queue_family = None;
        for (family, properties) in (0..).zip(&families) {
            let presents = |it: &Surface| Ok(has_swapchain && it.is_served_by(raw, family)?);
            if properties.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && surface.map_or(Ok::<_, Error>(true), presents)?
            {
                queue_family = queue_family.or(Some(family));
            }
        }
        // Every device has one of these two.
        let has_d32 =
            d32.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let depth_format =
            if has_d32 { vk::Format::D32_SFLOAT } else { vk::Format::X8_D24_UNORM_PACK32 };
        Ok(Self {
            raw,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into(),
            properties,
            features,
            extensions,
            depth_format,
            table_capacity: 0,
            queue_family: queue_family.unwrap_or(0),
            timestamp_bits: queue_family.map_or(0, |it| families[it as usize].timestamp_valid_bits),
            can_draw: queue_family.is_some(),
        })
    }

    fn find_table_capacity(&self, instance: &Instance) -> u32 {
        let mut has = vk::PhysicalDeviceDescriptorIndexingFeatures::default();
        let mut most = vk::PhysicalDeviceDescriptorIndexingProperties::default();
        // SAFETY: the device is this instance's, and has Vulkan 1.3.
        unsafe {
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut has);
            instance.get_physical_device_features2(self.raw, &mut features);
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut most);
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
        if features.contains(&vk::FALSE) {
            0
        } else {
            limits.into_iter().fold(1 << u16::BITS, u32::min)
        }
    }

    pub fn max_texture_size(&self) -> u32 {
        let device = &self.properties.limits;
        limits::MAX_TEXTURE_SIZE
            .min(device.max_image_dimension2_d)
            .min(device.max_framebuffer_width)
            .min(device.max_framebuffer_height)
    }

    /// Every device has 1 and 4.
    pub fn samples(&self, wanted: u32) -> vk::SampleCountFlags {
        let limits = &self.properties.limits;
        let offered = limits.framebuffer_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            | vk::SampleCountFlags::TYPE_1;
        let wanted = vk::SampleCountFlags::from_raw(wanted);
        if offered.contains(wanted) { wanted } else { vk::SampleCountFlags::TYPE_4 }
    }

    pub fn format(&self, format: TextureFormat) -> vk::Format {
        match format {
            TextureFormat::Srgba8 => vk::Format::R8G8B8A8_SRGB,
            TextureFormat::Rgba8 => vk::Format::R8G8B8A8_UNORM,
            TextureFormat::R8 => vk::Format::R8_UNORM,
            TextureFormat::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
            TextureFormat::Depth => self.depth_format,
        }
    }

    /// 1 where anisotropic filtering is not offered.
    pub fn max_anisotropy(&self) -> f32 {
        let is_offered = self.features.sampler_anisotropy == vk::TRUE;
        if is_offered { self.properties.limits.max_sampler_anisotropy } else { 1.0 }
    }

    /// Whether to link each pipeline from libraries, which avoids a leak in lavapipe before Mesa 23.1.
    ///
    /// That driver inlines the uniforms that a shader branches or loops on, such as the number of
    /// lights. It compiles the shader again each time that it is bound, and frees none of the copies.
    /// A linked pipeline loses the list of those uniforms. These versions all call themselves 0.0.1.
    pub fn links_pipelines(&self) -> bool {
        let vk::PhysicalDeviceProperties { vendor_id, driver_version, .. } = self.properties;
        (vendor_id, driver_version) == (vk::VendorId::MESA.as_raw() as u32, 1)
            && offers(&self.extensions, ash::ext::graphics_pipeline_library::NAME)
    }

    /// The most draws in one indirect command, or `None` if draws must be direct.
    pub fn max_indirect_draws(&self) -> Option<u32> {
        let supported = self.features.multi_draw_indirect == vk::TRUE
            && self.features.draw_indirect_first_instance == vk::TRUE;
        supported.then_some(self.properties.limits.max_draw_indirect_count.max(1))
    }
}

fn best(mut adapters: Vec<Adapter>, wanted: Option<&str>) -> Result<Adapter> {
    let list = |adapters: &[Adapter]| {
        let version = |adapter: &Adapter| version_name(adapter.properties.api_version);
        Vec::from_iter(adapters.iter().map(|a| format!("Vulkan {} on {}", version(a), a.name)))
            .join("; ")
    };
    if adapters.is_empty() {
        return Err(Error::NoDriver { cause: "the loader lists no device".into() });
    }
    if let Some(wanted) = wanted {
        let found = list(&adapters);
        adapters.retain(|adapter| adapter.name.to_lowercase().contains(&wanted.to_lowercase()));
        if adapters.is_empty() {
            return Err(Error::NoSuchGpu { wanted: wanted.into(), found });
        }
    }

    let found = list(&adapters);
    adapters.retain(|adapter| adapter.properties.api_version >= vk::API_VERSION_1_3);
    if adapters.is_empty() {
        return Err(Error::DriverTooOld { found });
    }

    let ranking = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER];
    let rank = |a: &Adapter| ranking.iter().take_while(|&&k| k != a.properties.device_type).count();
    let usable = adapters.into_iter().filter(|adapter| adapter.can_draw).min_by_key(rank);
    usable.ok_or(Error::UnusableWindow { cause: format!("it is out of reach of {found}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapter(name: &str, device_type: Kind, minor: u32) -> Adapter {
        let api_version = vk::make_api_version(0, 1, minor, 0);
        let properties =
            vk::PhysicalDeviceProperties { device_type, api_version, ..<_>::default() };
        Adapter { name: name.into(), properties, can_draw: true, ..Adapter::default() }
    }

    fn chosen(wanted: Option<&str>) -> Result<String> {
        let adapters = vec![
            adapter("Software", Kind::CPU, 4),
            adapter("Old card", Kind::DISCRETE_GPU, 2),
            Adapter { can_draw: false, ..adapter("Compute card", Kind::DISCRETE_GPU, 3) },
            adapter("Laptop", Kind::INTEGRATED_GPU, 3),
        ];
        best(adapters, wanted).map(|adapter| adapter.name)
    }

    #[test]
    fn usable_hardware_beats_software_that_is_listed_first() {
        assert_eq!(chosen(None).unwrap(), "Laptop");
    }

    #[test]
    fn part_of_a_name_in_any_case_overrides_the_ranking() {
        assert_eq!(chosen(Some("SOFT")).unwrap(), "Software");
        assert!(chosen(Some("abacus")).unwrap_err().to_string().contains("Vulkan 1.3 on Laptop"));
    }

    #[test]
    fn an_old_driver_or_none_says_what_to_install() {
        let old = chosen(Some("old")).unwrap_err().to_string();
        assert!(old.contains("needs Vulkan 1.3, but found only Vulkan 1.2 on Old card. Install"));
        assert!(matches!(best(Vec::new(), None), Err(Error::NoDriver { .. })));
    }
}
