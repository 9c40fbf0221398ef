//! Finds what each batch of a plan binds: its pipeline, its constants and its textures. All that
//! can fail is done here, so that recording cannot.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::TextureSets;
use crate::renderer::error::{EffectError, Error, Result};
use crate::renderer::frame::{Snapshot, Targets};
use crate::renderer::plan::{BatchState, Plan, SpriteBatch};
use crate::renderer::records::{
    Bindings, FIRST_SPRITE_SLOT, LightBlock, SpriteFeatures, TextureBinding,
};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::Device;
use crate::renderer::vulkan::resources::{Formats, GpuResources, GpuTexture, Pipeline, Samplers};

/// Where a block of constants may start. No device asks for a coarser alignment.
const BLOCK_ALIGNMENT: usize = 256;

pub(crate) struct Binder {
    /// For each of the plan's batches. One that is `None` is left out.
    pub batches: Vec<Option<Bound>>,
    /// The same for its batches of sprites.
    pub sprite_batches: Vec<Option<Bound>>,
    /// Every block of the frame: a copy, so later changes cannot reach it.
    pub constants: Vec<u8>,
    /// Where the constants, and the textures, of each effect that this frame has met went.
    placed: FxHashMap<NonZeroU32, (u32, Option<vk::DescriptorSet>)>,
    samplers: Samplers,
    /// The first reason that a batch was left out.
    pub fault: Option<Error>,
    device: Arc<Device>,
}
footprint!(Binder: batches, constants);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound {
    pub pipeline: Pipeline,
    /// For the bindings of set 0.
    pub offsets: [u32; 3],
    pub textures: Option<vk::DescriptorSet>,
}

/// What the numbers in a batch's state refer to.
pub(crate) struct BindInputs<'a> {
    pub resources: &'a mut GpuResources,
    pub sets: &'a mut TextureSets,
    pub window: Formats,
}

/// What the batches of one view have in common.
#[derive(Clone, Copy)]
struct ViewBindings<'a> {
    targets: &'a Targets,
    formats: Formats,
    /// Of its constants, and of its lights.
    offsets: [u32; 2],
}

impl Binder {
    pub fn new(device: &Arc<Device>) -> Self {
        let (batches, sprite_batches, constants, placed, samplers) = Default::default();
        let device = device.clone();
        Self { batches, sprite_batches, constants, placed, samplers, fault: None, device }
    }

    pub fn bind(&mut self, snapshot: &Snapshot, plan: &Plan, mut inputs: BindInputs) {
        self.batches.clear();
        self.sprite_batches.clear();
        self.constants.clear();
        self.placed.clear();
        for (number, view) in snapshot.views.iter().enumerate() {
            let offsets =
                [self.add_block(bytemuck::bytes_of(&view.constants)), self.add_block(&[])];
            LightBlock::write(&view.constants, snapshot.lights_of(view), &mut self.constants);
            let first = view.targets.iter().next();
            let formats =
                first.map_or(inputs.window, |it| Formats::of(&self.device.adapter, it.shape()));
            let formats = Formats { has_depth: plan.has_depth[number], ..formats };
            let mut shared = ViewBindings { targets: &view.targets, formats, offsets };

            for batch in plan.batches_of(number) {
                let BatchState { pipeline, bindings, .. } = batch.state;
                let bound = self.batch(
                    (pipeline, bindings),
                    (&[], SpriteFeatures::ALL),
                    shared,
                    &mut inputs,
                );
                self.batches.push(keep_first_error(&mut self.fault, bound));
            }

            let batches = plan.sprite_batches_of(number);
            if !batches.is_empty() {
                let constants = view.constants.for_sprites(&view.camera_2d);
                shared.offsets[0] = self.add_block(bytemuck::bytes_of(&constants));
            }
            for SpriteBatch { effect, run, .. } in batches {
                let mut bind = |_| {
                    self.batch(
                        (effect.pipeline, effect.bindings),
                        (&run.textures, run.features),
                        shared,
                        &mut inputs,
                    )
                };
                let bound = effect.phase.map_or(Ok(None), &mut bind);
                self.sprite_batches.push(keep_first_error(&mut self.fault, bound));
            }
        }
    }

    /// `sprites` are the textures of a batch of sprites. The result is `None` if a texture could
    /// not be made, which was reported then.
    fn batch(
        &mut self,
        (pipeline, bindings): (u32, Option<NonZeroU32>),
        (sprites, features): (&[Option<u32>], SpriteFeatures),
        ViewBindings { targets, formats, offsets: [frame_at, lights_at] }: ViewBindings,
        inputs: &mut BindInputs,
    ) -> Result<Option<Bound>> {
        let pipeline = inputs.resources.effects.pipelines.get(pipeline, formats, features)?;
        let bound =
            |(at, textures)| Bound { pipeline, offsets: [frame_at, lights_at, at], textures };
        let Some(number) = bindings else { return Ok(Some(bound((0, None)))) };

        let bindings = &inputs.resources.effects.bindings[Bindings::index(number)];
        // `Frame::draw` has checked this, but the effect may have been changed since.
        let is_sampled = |slot| bindings.textures.iter().any(|it| it.texture == Some(slot));
        if targets.iter().any(|target| is_sampled(target.slot())) {
            return Err(EffectError::SamplesOwnTarget.into());
        }
        let known = self.placed.get(&number).copied();
        if let Some(placed) = known.filter(|_| sprites.is_empty()) {
            return Ok(Some(bound(placed)));
        }

        let textures = bindings.textures.iter().map(|&binding| {
            let of_sprite = binding
                .used
                .slot
                .checked_sub(FIRST_SPRITE_SLOT)
                .and_then(|n| sprites.get(n as usize));
            (binding, inputs.resources.texture(of_sprite.copied().unwrap_or(binding.texture)))
        });
        if textures.clone().any(|(_, texture)| texture.is_none()) {
            return Ok(None);
        }
        let count = bindings.textures.len() as u32;
        let allocate = || inputs.sets.allocate(&self.device, pipeline.layout.textures, count);
        let set = (count > 0).then(allocate).transpose()?;
        for (binding, texture) in textures {
            if let Some((set, texture)) = set.zip(texture) {
                self.write_texture(set, binding, texture)?;
            }
        }
        let at = known.map_or_else(|| self.add_block(&bindings.constants), |(at, _)| at);
        self.placed.insert(number, (at, set));
        Ok(Some(bound((at, set))))
    }

    fn write_texture(
        &mut self,
        set: vk::DescriptorSet,
        TextureBinding { used, sampler, as_data, .. }: TextureBinding,
        texture: &GpuTexture,
    ) -> Result<()> {
        let images = [vk::DescriptorImageInfo {
            sampler: self.samplers.get(
                &self.device,
                sampler,
                texture.shape.format,
                used.compares,
            )?,
            image_view: *texture
                .data_copy
                .as_ref()
                .filter(|_| as_data)
                .unwrap_or(&texture.image)
                .view,
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        }];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(used.slot)
            .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
            .image_info(&images);
        // SAFETY: the set is new, and has this binding.
        unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    /// Starts a block with these bytes, and returns its offset.
    fn add_block(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.constants.len().next_multiple_of(BLOCK_ALIGNMENT);
        self.constants.resize(offset, 0);
        self.constants.extend_from_slice(bytes);
        offset as u32
    }
}

/// Leaves out a batch that failed, and keeps the first such error.
fn keep_first_error(fault: &mut Option<Error>, bound: Result<Option<Bound>>) -> Option<Bound> {
    bound.map_err(|error| fault.get_or_insert(error)).ok().flatten()
}
