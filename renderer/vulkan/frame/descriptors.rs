//! Descriptor sets that last one frame. They are written afresh for each, so a change to an effect
//! cannot touch a frame in flight.

use std::sync::Arc;

use ash::vk;

use crate::renderer::error::Result;
use crate::renderer::vulkan::device::{Device, ErrorContext, Owned};

const ACTION: &str = "making a frame's descriptor sets";

/// The textures, and so at most the sets, that one pool holds.
const POOL_TEXTURES: u32 = 512;

#[derive(Default)]
pub(crate) struct TextureSets {
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// How many of them this frame has begun.
    begun: usize,
    /// The room in the last of those.
    left: u32,
}

impl TextureSets {
    /// Frees every set. The GPU must have finished with them.
    pub fn reset(&mut self) -> Result<()> {
        for pool in &self.pools[..self.begun] {
            // SAFETY: the caller's promise.
            unsafe { pool.device.reset_descriptor_pool(**pool, <_>::default()) }.context(ACTION)?;
        }
        (self.begun, self.left) = (0, 0);
        Ok(())
    }

    /// A set of `layout`, which has this many textures.
    pub fn allocate(
        &mut self,
        device: &Arc<Device>,
        layout: vk::DescriptorSetLayout,
        textures: u32,
    ) -> Result<vk::DescriptorSet> {
        if textures > self.left {
            if self.begun == self.pools.len() {
                let kind = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
                self.pools.push(descriptor_pool(device, &[kind], POOL_TEXTURES)?);
            }
            (self.begun, self.left) = (self.begun + 1, POOL_TEXTURES);
        }
        self.left -= textures;
        allocate_set(&self.pools[self.begun - 1], layout)
    }
}

/// With room for `descriptor_count` of each of `kinds`, and for as many sets.
pub(crate) fn descriptor_pool(
    device: &Arc<Device>,
    kinds: &[vk::DescriptorType],
    descriptor_count: u32,
) -> Result<Owned<vk::DescriptorPool>> {
    let sizes =
        Vec::from_iter(kinds.iter().map(|&ty| vk::DescriptorPoolSize { ty, descriptor_count }));
    let info =
        vk::DescriptorPoolCreateInfo::default().max_sets(descriptor_count).pool_sizes(&sizes);
    // SAFETY: the description is valid.
    device.own(unsafe { device.create_descriptor_pool(&info, None) }, ACTION)
}

/// A set that is freed with its pool.
pub(crate) fn allocate_set(
    pool: &Owned<vk::DescriptorPool>,
    layout: vk::DescriptorSetLayout,
) -> Result<vk::DescriptorSet> {
    let (device, layouts, mut set) = (&pool.device, [layout], vk::DescriptorSet::null());
    let info =
        vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&layouts);
    // SAFETY: one set is asked for, and there is room for one. ash's own wrapper would allocate.
    let code =
        unsafe { (device.fp_v1_0().allocate_descriptor_sets)(device.handle(), &info, &mut set) };
    code.result_with_success(set).context(ACTION)
}
