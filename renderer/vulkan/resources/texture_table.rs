//! The texture table: one array of descriptors, which the shaders of materials and sprites index. It needs
//! descriptor indexing. A texture gets an entry for each way that it is sampled, and keeps those for life.
//!
//! Targets stay out of it, since a pass must know which of them it samples.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind};
use slab::Slab;

use super::{GpuTexture, Samplers, StaleRows, TableEntry};
use crate::renderer::error::Result;
use crate::renderer::math::Sampler;
use crate::renderer::shader::TEXTURE_TABLE;
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Device, ErrorContext, Owned};

const ACTION: &str = "making the texture table";
const LEAST_ENTRIES: usize = 64;

#[derive(Default)]
pub(crate) struct TextureTable {
    entries: Slab<(vk::ImageView, vk::Sampler)>,
    stale: StaleRows,
}
footprint!(TextureTable: entries, stale);

/// One frame's copy of the table.
pub(crate) struct TableSet {
    set: vk::DescriptorSet,
    entries: usize,
    _pool: Owned<vk::DescriptorPool>,
}

impl TextureTable {
    /// `None` if it can have none. Then it is bound in a slot, and any failure is reported there.
    pub fn entry(
        &mut self,
        texture: &mut GpuTexture,
        (sampler, as_data): (Sampler, bool),
        (device, samplers): (&Arc<Device>, &mut Samplers),
    ) -> Option<u16> {
        let mut known = texture.table_entries.iter();
        if let Some(entry) = known.find(|it| (it.sampler, it.as_data) == (sampler, as_data)) {
            return Some(entry.number);
        }
        let shape = texture.shape;
        if shape.is_target || self.entries.len() >= device.adapter.table_capacity as usize {
            return None;
        }
        let (raw, _) = samplers.get(device, sampler, shape.format, false).ok()?;
        let number = self.entries.insert((texture.view(as_data), raw)) as u16;
        self.stale.add(number.into());
        texture.table_entries.push(TableEntry { sampler, as_data, number });
        Some(number)
    }

    /// The view that shaders sample has changed.
    pub fn follow(&mut self, texture: &GpuTexture) {
        for &TableEntry { as_data, number, .. } in &texture.table_entries {
            self.entries[number.into()].0 = texture.view(as_data);
            self.stale.add(number.into());
        }
    }

    /// Its descriptors stay in the copies, where no shader reads them.
    pub fn remove(&mut self, texture: &GpuTexture) {
        texture.table_entries.iter().for_each(|it| _ = self.entries.remove(it.number.into()));
    }

    /// Brings the copy of a frame that is not in flight up to date, and makes it anew if it is too small.
    pub fn update(
        &mut self,
        (copy, home): (usize, &mut Option<TableSet>),
        layout: &Owned<vk::DescriptorSetLayout>,
    ) -> Result<vk::DescriptorSet> {
        let needed = self.stale.rows();
        let (set, is_new) = match home {
            Some(known) if known.entries >= needed => (known.set, false),
            _ => (home.insert(TableSet::new(layout, needed)?).set, true),
        };
        self.stale.drain(copy, is_new, |number| {
            let Some(&(image_view, sampler)) = self.entries.get(number) else { return };
            let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
            let images = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(TEXTURE_TABLE)
                .dst_array_element(number as u32)
                .descriptor_type(Kind::COMBINED_IMAGE_SAMPLER)
                .image_info(&images);
            // SAFETY: the set has this many entries and is not in use, and the texture is alive.
            unsafe { layout.device.update_descriptor_sets(&[write], &[]) };
        });
        Ok(set)
    }
}

impl TableSet {
    fn new(layout: &Owned<vk::DescriptorSetLayout>, needed: usize) -> Result<Self> {
        let device = &layout.device;
        let count = (needed.max(LEAST_ENTRIES).next_power_of_two() as u32)
            .min(device.adapter.table_capacity);
        let sizes =
            [vk::DescriptorPoolSize { ty: Kind::COMBINED_IMAGE_SAMPLER, descriptor_count: count }];
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the description is valid.
        let pool = device.own(unsafe { device.create_descriptor_pool(&info, None) }, ACTION)?;
        let (layouts, counts) = ([**layout], [count]);
        let mut counts = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default()
            .descriptor_counts(&counts);
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(*pool)
            .set_layouts(&layouts)
            .push_next(&mut counts);
        // SAFETY: the pool has room for this set, which is freed with it.
        let set = unsafe { device.allocate_descriptor_sets(&info) }.context(ACTION)?[0];
        Ok(Self { set, entries: count as usize, _pool: pool })
    }
}
