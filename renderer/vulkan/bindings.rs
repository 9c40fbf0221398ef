//! Finds what each batch of a plan binds: its pipeline, its constants and its textures. All that
//! can fail is done here, so that recording cannot.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::barrier;
use super::descriptors::TextureSets;
use super::device::Device;
use super::effects::{Bindings, Effects};
use super::pipeline::Formats;
use super::pipelines::Pipeline;
use super::samplers::Samplers;
use super::textures::Textures;
use crate::renderer::data::{EffectError, Error, Footprint, LightBlock, Result};
use crate::renderer::frame::{Snapshot, Targets};
use crate::renderer::plan::{BatchState, Plan};

/// Where a block of constants may start. No device asks for a coarser alignment.
const BLOCK_ALIGNMENT: usize = 256;

pub(super) struct Binder {
    /// For each of the plan's batches. One that is `None` is left out.
    pub batches: Vec<Option<Bound>>,
    /// Every block of the frame: a copy, so later changes cannot reach it.
    pub constants: Vec<u8>,
    /// Where the constants, and the textures, of each effect that this frame has met went.
    placed: FxHashMap<NonZeroU32, (u32, Option<vk::DescriptorSet>)>,
    samplers: Samplers,
    /// The first reason that a batch was left out.
    pub fault: Option<Error>,
    device: Arc<Device>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bound {
    pub pipeline: Pipeline,
    /// For the bindings of set 0.
    pub offsets: [u32; 3],
    pub textures: Option<vk::DescriptorSet>,
}

/// What the numbers in a batch's state refer to.
pub(super) struct Sources<'a> {
    pub effects: &'a mut Effects,
    pub textures: &'a Textures,
    pub sets: &'a mut TextureSets,
    pub window: Formats,
}

impl Binder {
    pub fn new(device: &Arc<Device>) -> Self {
        let (batches, constants, placed, samplers) = Default::default();
        Self { batches, constants, placed, samplers, fault: None, device: device.clone() }
    }

    pub fn bind(&mut self, snapshot: &Snapshot, plan: &Plan, mut sources: Sources) {
        self.batches.clear();
        self.constants.clear();
        self.placed.clear();
        for (view, batches) in snapshot.views.iter().zip(&plan.views) {
            let frame_at = self.add_block(bytemuck::bytes_of(&view.constants));
            let lights_at = self.add_block(&[]);
            LightBlock::write(&view.constants, snapshot.lights_of(view), &mut self.constants);

            let first = view.targets.iter().next();
            let formats =
                first.map_or(sources.window, |it| Formats::of(&self.device.adapter, it.shape()));
            for batch in &plan.batches[batches.clone()] {
                let pass = (&view.targets, formats);
                let bound = self.batch(batch.state, pass, [frame_at, lights_at], &mut sources);
                self.batches.push(bound.unwrap_or_else(|error| {
                    self.fault.get_or_insert(error);
                    None
                }));
            }
        }
    }

    /// `None` if one of its textures could not be made, which was reported then.
    fn batch(
        &mut self,
        state: BatchState,
        (targets, formats): (&Targets, Formats),
        [frame_at, lights_at]: [u32; 2],
        sources: &mut Sources,
    ) -> Result<Option<Bound>> {
        let pipeline = sources.effects.pipelines.get(state.pipeline, formats)?;
        let bound =
            |(at, textures)| Bound { pipeline, offsets: [frame_at, lights_at, at], textures };
        let Some(number) = state.bindings else { return Ok(Some(bound((0, None)))) };

        let bindings = sources.effects.bindings(number);
        // `Frame::draw` has checked this, but the effect may have been changed since.
        let is_sampled = |slot| bindings.textures.iter().any(|&(_, sampled)| sampled == Some(slot));
        if targets.iter().any(|target| is_sampled(target.block().slot)) {
            return Err(EffectError::SamplesOwnTarget.into());
        }
        if let Some(&placed) = self.placed.get(&number) {
            return Ok(Some(bound(placed)));
        }
        if bindings.textures.iter().any(|&(_, slot)| sources.textures.get(slot).is_none()) {
            return Ok(None);
        }
        let set = self.texture_set(bindings, pipeline, sources.textures, sources.sets)?;
        let placed = (self.add_block(&bindings.constants), set);
        self.placed.insert(number, placed);
        Ok(Some(bound(placed)))
    }

    fn texture_set(
        &mut self,
        bindings: &Bindings,
        pipeline: Pipeline,
        textures: &Textures,
        sets: &mut TextureSets,
    ) -> Result<Option<vk::DescriptorSet>> {
        if bindings.textures.is_empty() {
            return Ok(None);
        }
        let device = &self.device;
        let set =
            sets.allocate(device, pipeline.layout.textures, bindings.textures.len() as u32)?;
        for &(used, slot) in &bindings.textures {
            let texture = textures.get(slot).expect("the caller has checked");
            let images = [vk::DescriptorImageInfo {
                sampler: self.samplers.get(device, texture, used.compares)?,
                image_view: *texture.image.view,
                image_layout: barrier::SAMPLED.layout,
            }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(used.slot)
                .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
                .image_info(&images);
            // SAFETY: the set is new, and has this binding.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Some(set))
    }

    /// Starts a block with these bytes, and returns its offset.
    fn add_block(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.constants.len().next_multiple_of(BLOCK_ALIGNMENT);
        self.constants.resize(offset, 0);
        self.constants.extend_from_slice(bytes);
        offset as u32
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.batches) + Footprint::of(&self.constants)
    }
}
