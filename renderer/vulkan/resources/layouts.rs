//! The descriptor sets of the shader interface.
//!
//! | Set | Holds                                                                           |
//! |-----|---------------------------------------------------------------------------------|
//! | 0   | the camera, the lights, the effect's and the view's constants, by offsets       |
//! |     | the sprites' palettes and remaps with the frame's data, and the material table  |
//! | 1   | textures, images and buffers, each at the binding of its slot; or the table     |
//! | 2   | the textures of the view's lighting, for shaders that sample any                |

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind};
use rustc_hash::FxHashMap;

use crate::renderer::data::SlotUse;
use crate::renderer::error::{Result, limits};
use crate::renderer::records::{FrameConstants, LightBlock};
use crate::renderer::shader::{LIGHTING_TEXTURES, SlotKind, TEXTURE_TABLE};
use crate::renderer::vulkan::device::{Device, Owned};

/// How many bytes shaders can reach at the first three bindings of set 0. The view's constants are as the effect's.
pub(crate) const BLOCK_BYTES: [usize; 3] =
    [size_of::<FrameConstants>(), LightBlock::MAX_BYTES, limits::MAX_CONSTANT_BYTES];

/// The kind of each binding of set 0.
pub(crate) const BLOCK_KINDS: [Kind; 6] = [
    Kind::UNIFORM_BUFFER_DYNAMIC,
    Kind::UNIFORM_BUFFER_DYNAMIC,
    Kind::UNIFORM_BUFFER_DYNAMIC,
    Kind::STORAGE_BUFFER,
    Kind::STORAGE_BUFFER,
    Kind::UNIFORM_BUFFER_DYNAMIC,
];

/// Only a probe has push constants. With them in every layout, it can use an effect's own.
pub(crate) const PROBE_RANGE: vk::PushConstantRange =
    vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::FRAGMENT, offset: 0, size: 32 };

const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

const ACTION: &str = "describing the shader interface";

pub(crate) struct Layouts {
    /// By the key of `sets`, and whether they have set 2.
    pipelines: FxHashMap<(Option<u64>, bool), Owned<vk::PipelineLayout>>,
    /// By the mask of slots in use. `None` has the texture table.
    sets: FxHashMap<Option<u64>, Owned<vk::DescriptorSetLayout>>,
    pub blocks: Owned<vk::DescriptorSetLayout>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    pub pipeline: vk::PipelineLayout,
    pub slots: vk::DescriptorSetLayout,
    pub lighting: Option<vk::DescriptorSetLayout>,
}

impl Layouts {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let blocks = set_layout(device, (0..).zip(BLOCK_KINDS), ALL_STAGES)?;
        Ok(Self { pipelines: FxHashMap::default(), sets: FxHashMap::default(), blocks })
    }

    /// That of the texture table, once a pipeline has used it.
    pub fn table(&self) -> &Owned<vk::DescriptorSetLayout> {
        &self.sets[&None]
    }

    /// It lives as long as `self` does.
    pub fn get(
        &mut self,
        uses: &[SlotUse],
        is_indexed: bool,
        has_lighting: bool,
    ) -> Result<Layout> {
        let mask = (!is_indexed).then(|| uses.iter().map(|it| 1 << it.slot).sum());
        let slots = self.set(mask)?;
        // It is as a set of the first few slots is.
        let lighting =
            has_lighting.then(|| self.set(Some((1 << LIGHTING_TEXTURES.len()) - 1))).transpose()?;
        let pipeline = match self.pipelines.entry((mask, has_lighting)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let (device, sets) = (
                    &self.blocks.device,
                    Vec::from_iter([*self.blocks, slots].into_iter().chain(lighting)),
                );
                let info = vk::PipelineLayoutCreateInfo::default()
                    .set_layouts(&sets)
                    .push_constant_ranges(&[PROBE_RANGE]);
                // SAFETY: the sets' layouts are alive, and were checked against the device's limits.
                let pipeline = unsafe { device.create_pipeline_layout(&info, None) };
                vacant.insert(device.own(pipeline, ACTION)?)
            }
        };
        Ok(Layout { pipeline: **pipeline, slots, lighting })
    }

    fn set(&mut self, mask: Option<u64>) -> Result<vk::DescriptorSetLayout> {
        let device = &self.blocks.device;
        Ok(**match (self.sets.entry(mask), mask) {
            (Entry::Occupied(known), _) => known.into_mut(),
            (Entry::Vacant(vacant), None) => vacant.insert(table_layout(device)?),
            (Entry::Vacant(vacant), Some(mask)) => {
                let slots = (0..u64::BITS).filter(|it| mask >> it & 1 == 1);
                vacant.insert(set_layout(
                    device,
                    slots.map(|it| (it, descriptor_kind(it))),
                    ALL_STAGES,
                )?)
            }
        })
    }
}

pub(crate) fn descriptor_kind(slot: u32) -> Kind {
    match SlotKind::of(slot) {
        SlotKind::Texture => Kind::COMBINED_IMAGE_SAMPLER,
        SlotKind::Image => Kind::STORAGE_IMAGE,
        SlotKind::Buffer => Kind::STORAGE_BUFFER,
    }
}

pub(super) fn set_layout(
    device: &Arc<Device>,
    bindings: impl Iterator<Item = (u32, Kind)>,
    stages: vk::ShaderStageFlags,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let bindings = Vec::from_iter(bindings.map(|(number, kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(stages)
    }));
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the description is valid.
    device.own(unsafe { device.create_descriptor_set_layout(&info, None) }, ACTION)
}

/// The texture table is never updated after it is bound, but only such sets have high limits everywhere.
fn table_layout(device: &Arc<Device>) -> Result<Owned<vk::DescriptorSetLayout>> {
    use vk::DescriptorBindingFlags as Flags;
    let bindings = [vk::DescriptorSetLayoutBinding::default()
        .binding(TEXTURE_TABLE)
        .descriptor_type(Kind::COMBINED_IMAGE_SAMPLER)
        .descriptor_count(device.adapter.table_capacity)
        .stage_flags(vk::ShaderStageFlags::FRAGMENT)];
    let flags =
        [Flags::PARTIALLY_BOUND | Flags::VARIABLE_DESCRIPTOR_COUNT | Flags::UPDATE_AFTER_BIND];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
        .bindings(&bindings)
        .push_next(&mut flags);
    // SAFETY: the description is valid, and a table is asked for only where the device has these features.
    device.own(unsafe { device.create_descriptor_set_layout(&info, None) }, ACTION)
}
