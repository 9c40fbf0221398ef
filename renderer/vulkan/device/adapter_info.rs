//! What a physical device offers, as users are told it.

use ash::vk::{self, FormatFeatureFlags as Can};

use super::{Adapter, Instance, version_name};
use crate::renderer::data::{FormatSupport, GpuInfo, TextureFormat};
use crate::renderer::error::{Error, limits};

/// The storage buffers that the renderer keeps for itself.
const OWN_STORAGE_BUFFERS: u32 = 2;

impl Adapter {
    pub(super) fn read_info(&self, instance: &Instance) -> GpuInfo {
        let version = self.properties.api_version;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if version >= vk::API_VERSION_1_2 {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: the device is this instance's, and its version has this structure.
            unsafe { instance.get_physical_device_properties2(self.raw, &mut all) };
        }
        let [name, details] = [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
            .map(|it| it.unwrap_or_default().to_string_lossy());
        // Without a resizable BAR, the mappable part is a heap of its own.
        let bytes_with = |flags| {
            let types = self.memory.memory_types_as_slice();
            let heaps = (0..).zip(self.memory.memory_heaps_as_slice()).filter(|&(heap, _)| {
                types.iter().any(|it| it.heap_index == heap && it.property_flags.contains(flags))
            });
            heaps.map(|it| it.1.size).sum()
        };
        let (local, ours) = (vk::MemoryPropertyFlags::DEVICE_LOCAL, GpuInfo::default());
        let (most, has) = (&self.properties.limits, &self.features);
        let least = |all: &[u32]| all.iter().copied().fold(u32::MAX, u32::min);
        let max_texture_size = least(&[
            limits::MAX_TEXTURE_SIZE,
            most.max_image_dimension2_d,
            most.max_framebuffer_width,
            most.max_framebuffer_height,
        ]);
        let buffers = most
            .max_per_stage_descriptor_storage_buffers
            .min(most.max_descriptor_set_storage_buffers);
        GpuInfo {
            name: self.name.clone(),
            kind: self.kind(),
            vulkan_version: format!("{}.{}", version_name(version), vk::api_version_patch(version)),
            driver: format!("{name} {details}").trim().into(),
            video_memory_bytes: bytes_with(local),
            mappable_video_memory_bytes: bytes_with(local | vk::MemoryPropertyFlags::HOST_VISIBLE),
            max_texture_size,
            max_cube_size: max_texture_size.min(most.max_image_dimension_cube),
            max_3d_texture_size: ours.max_3d_texture_size.min(most.max_image_dimension3_d),
            max_color_targets: least(&[
                ours.max_color_targets,
                most.max_color_attachments,
                most.max_fragment_output_attachments,
            ]),
            max_buffer_bytes: ours
                .max_buffer_bytes
                .min(most.max_storage_buffer_range as usize & !3),
            max_textures: least(&[
                ours.max_textures,
                most.max_per_stage_descriptor_sampled_images,
                most.max_per_stage_descriptor_samplers,
            ]),
            max_storage_images: ours
                .max_storage_images
                .min(most.max_per_stage_descriptor_storage_images),
            max_storage_buffers: ours
                .max_storage_buffers
                .min(buffers.saturating_sub(OWN_STORAGE_BUFFERS)),
            max_workgroups: most.max_compute_work_group_count,
            max_workgroup_size: most.max_compute_work_group_size,
            max_workgroup_invocations: most.max_compute_work_group_invocations,
            max_shared_bytes: most.max_compute_shared_memory_size,
            samples: ours
                .samples
                .into_iter()
                .filter(|&it| self.samples(it).as_raw() == it)
                .collect(),
            max_anisotropy: if has.sampler_anisotropy == vk::TRUE {
                most.max_sampler_anisotropy
            } else {
                1.0
            },
            has_descriptor_indexing: self.table_capacity > 0,
            has_multi_draw_indirect: self.max_indirect_draws().is_some(),
            has_cube_arrays: has.image_cube_array == vk::TRUE,
            has_wireframe: has.fill_mode_non_solid == vk::TRUE,
            has_independent_blend: has.independent_blend == vk::TRUE,
            has_vertex_stores: has.vertex_pipeline_stores_and_atomics == vk::TRUE,
            has_fragment_stores: has.fragment_stores_and_atomics == vk::TRUE,
            has_precise_occlusion: has.occlusion_query_precise == vk::TRUE,
            has_timestamps: self.timestamp_bits > 0,
            problem: self.problem.as_ref().map(Error::to_string),
            formats: std::array::from_fn(|it| self.support(instance, TextureFormat::ALL[it])),
        }
    }

    fn support(&self, instance: &Instance, format: TextureFormat) -> FormatSupport {
        let stored = format.stored_as(true);
        // SAFETY: the device is this instance's.
        let can = unsafe {
            instance.get_physical_device_format_properties(self.raw, self.format(stored))
        };
        let can = |flags| can.optimal_tiling_features.contains(flags);
        let is_color = !format.is_depth();
        let sampled = can(Can::SAMPLED_IMAGE) && (!is_color || can(Can::BLIT_SRC));
        let drawn = if is_color {
            Can::COLOR_ATTACHMENT | Can::BLIT_DST
        } else {
            Can::DEPTH_STENCIL_ATTACHMENT
        };
        let target = sampled && can(drawn);
        FormatSupport {
            sampled,
            filtered: sampled && can(Can::SAMPLED_IMAGE_FILTER_LINEAR),
            target,
            blended: target && can(Can::COLOR_ATTACHMENT_BLEND),
            storage: target && is_color && can(Can::STORAGE_IMAGE),
        }
    }
}
