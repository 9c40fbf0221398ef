//! The descriptor sets of textures in slots. A set is written once, and found again by what it holds. So a change
//! to an effect cannot touch a frame in flight, and nothing is written for an effect that has not changed.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::renderer::error::{Result, limits};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Device, ErrorContext, Owned};

const ACTION: &str = "making a frame's descriptor sets";

/// The textures, and so at most the sets, that one pool holds.
const POOL_TEXTURES: u32 = 512;

/// The sets that are out of use are taken back each time that there are twice as many as were left, and this many more.
const SPARE_SETS: usize = 1024;

/// A set's layout, and for each slot a number that tells its image and its sampler from all others.
pub(crate) type SetKey = (vk::DescriptorSetLayout, [u64; limits::MAX_TEXTURE_SLOTS as usize]);

#[derive(Default)]
pub(crate) struct TextureSets {
    /// Each with the last frame that used it.
    written: FxHashMap<SetKey, (vk::DescriptorSet, u64)>,
    frame: u64,
    /// How many were left when some were last taken back.
    left_written: usize,
    free: FxHashMap<vk::DescriptorSetLayout, Vec<vk::DescriptorSet>>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// In the last of those.
    room: u32,
}
footprint!(TextureSets: written, free, pools);

impl TextureSets {
    /// The GPU must have finished the frame that this one takes the place of.
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        if self.written.len() >= 2 * self.left_written + SPARE_SETS {
            let is_idle = |last_use: u64| last_use + FRAMES_IN_FLIGHT as u64 <= self.frame;
            for ((layout, _), (set, _)) in self.written.extract_if(|_, it| is_idle(it.1)) {
                self.free.entry(layout).or_default().push(set);
            }
            self.left_written = self.written.len();
        }
    }

    /// The set for a key with this many textures, and whether it has yet to be written.
    pub fn get(
        &mut self,
        device: &Arc<Device>,
        key: SetKey,
        textures: u32,
    ) -> Result<(vk::DescriptorSet, bool)> {
        let vacant = match self.written.entry(key) {
            Entry::Occupied(known) => {
                let (set, last_use) = known.into_mut();
                *last_use = self.frame;
                return Ok((*set, false));
            }
            Entry::Vacant(vacant) => vacant,
        };
        let set = self.free.get_mut(&key.0).and_then(Vec::pop).map(Ok).unwrap_or_else(|| {
            if textures > self.room {
                let kind = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
                self.pools.push(descriptor_pool(device, &[kind], POOL_TEXTURES)?);
                self.room = POOL_TEXTURES;
            }
            self.room -= textures;
            allocate_set(&self.pools[self.pools.len() - 1], key.0)
        })?;
        Ok((vacant.insert((set, self.frame)).0, true))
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
