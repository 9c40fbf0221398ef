//! The descriptor sets of textures, images and buffers in slots. A set is written once, and found again by what it holds. So a change
//! to an effect cannot touch a frame in flight, and nothing is written for an effect that has not changed.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::renderer::error::{Result, limits};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::records::SlotBinding;
use crate::renderer::resources::BySlot;
use crate::renderer::shader::SlotKind;
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Device, ErrorContext, Owned};
use crate::renderer::vulkan::resources::{GpuBuffer, GpuTexture, Samplers, descriptor_kind};

const ACTION: &str = "making a frame's descriptor sets";

/// The descriptors of each kind, and so at most the sets, that one pool holds.
const POOL_DESCRIPTORS: u32 = 512;

/// The sets that are out of use are taken back each time that there are twice as many as were left, and this many more.
const SPARE_SETS: usize = 1024;

/// A set's layout, and for each binding in turn a number that tells its image and its sampler, or its buffer, from
/// all others.
type SetKey = (vk::DescriptorSetLayout, [u64; limits::MAX_BINDINGS]);

/// The textures, what stands in for none at a binding, and the buffers.
type Held<'a> =
    (&'a BySlot<GpuTexture>, &'a dyn Fn(u32) -> Option<&'a GpuTexture>, &'a BySlot<GpuBuffer>);

#[derive(Default)]
pub(crate) struct SlotSets {
    /// Each with the last frame that used it.
    written: FxHashMap<SetKey, (vk::DescriptorSet, u64)>,
    frame: u64,
    /// How many were left when some were last taken back.
    left_written: usize,
    free: FxHashMap<vk::DescriptorSetLayout, Vec<vk::DescriptorSet>>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// The one that takes new sets of textures alone, and the one for all others, each with its room.
    current: [(usize, u32); 2],
}
footprint!(SlotSets: written, free, pools);

impl SlotSets {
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

    /// The set that holds these. It is `None` if one is missing, and `Some(None)` if there are none.
    pub fn find(
        &mut self,
        device: &Arc<Device>,
        layout: vk::DescriptorSetLayout,
        bindings: impl ExactSizeIterator<Item = SlotBinding> + Clone,
        (textures, white, buffers): Held,
        samplers: &mut Samplers,
    ) -> Result<Option<Option<vk::DescriptorSet>>> {
        if bindings.len() == 0 {
            return Ok(Some(None));
        }
        let mut describe = |SlotBinding { used, resource, sampler, as_data }| {
            let (mut image, kind) = (vk::DescriptorImageInfo::default(), SlotKind::of(used.slot));
            if kind == SlotKind::Buffer {
                let found = resource.and_then(|slot| buffers.get(slot));
                return Ok(found.map(|it| (it.serial, image, it.buffer.raw())));
            }
            let Some(texture) =
                resource.map_or_else(|| white(used.slot), |slot| textures.get(slot))
            else {
                return Ok(None);
            };
            (image.image_view, image.image_layout) =
                (texture.view(as_data), vk::ImageLayout::GENERAL);
            let mut number =
                texture.serial << 1 | u64::from(image.image_view != texture.view(false));
            if kind == SlotKind::Texture {
                let (raw, own) =
                    samplers.get(device, sampler, texture.shape.format, used.compares)?;
                (image.sampler, image.image_layout) =
                    (raw, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
                number = number << u16::BITS | u64::from(own);
            }
            Result::<_>::Ok(Some((number, image, vk::Buffer::null())))
        };
        let (mut key, mut has_storage): (SetKey, _) = ((layout, [0; limits::MAX_BINDINGS]), false);
        for (binding, number) in bindings.clone().zip(&mut key.1) {
            let Some(found) = describe(binding)? else { return Ok(None) };
            (*number, has_storage) =
                (found.0, has_storage || SlotKind::of(binding.used.slot) != SlotKind::Texture);
        }
        let (set, is_new) = self.get(device, key, (bindings.len() as u32, has_storage))?;
        for binding in bindings.filter(|_| is_new) {
            let Some((_, image, buffer)) = describe(binding)? else { continue };
            let (images, buffers) =
                ([image], [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }]);
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.used.slot)
                .descriptor_type(descriptor_kind(binding.used.slot));
            let write = if buffer == vk::Buffer::null() {
                write.image_info(&images)
            } else {
                write.buffer_info(&buffers)
            };
            // SAFETY: the set is not in use, and has this binding.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Some(Some(set)))
    }

    /// The set for a key with this many bindings, and whether it has yet to be written.
    fn get(
        &mut self,
        device: &Arc<Device>,
        key: SetKey,
        (count, has_storage): (u32, bool),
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
            let (pool, room) = &mut self.current[usize::from(has_storage)];
            if count > *room {
                use vk::DescriptorType as Kind;
                let kinds =
                    [Kind::COMBINED_IMAGE_SAMPLER, Kind::STORAGE_IMAGE, Kind::STORAGE_BUFFER];
                let kinds = if has_storage { &kinds } else { &kinds[..1] };
                self.pools.push(descriptor_pool(device, kinds, POOL_DESCRIPTORS)?);
                (*pool, *room) = (self.pools.len() - 1, POOL_DESCRIPTORS);
            }
            *room -= count;
            allocate_set(&self.pools[*pool], key.0)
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
