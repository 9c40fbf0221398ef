//! Finds what each batch of a plan binds: its pipeline, its constants and its textures. All that
//! can fail is done here, so that recording cannot.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::{SetKey, TextureSets};
use crate::renderer::error::{EffectError, Error, Result, limits};
use crate::renderer::frame::{Snapshot, Targets};
use crate::renderer::plan::{BatchState, Plan, SpriteBatch};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, LightBlock, TextureBinding};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::Device;
use crate::renderer::vulkan::resources::{Formats, GpuResources, Pipeline, TableSet, Variant};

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
    sets: TextureSets,
    /// This frame's copy of the texture table, once a batch has needed it.
    table: Option<vk::DescriptorSet>,
    /// The first reason that a batch was left out.
    pub fault: Option<Error>,
    device: Arc<Device>,
}
footprint!(Binder: batches, sprite_batches, constants, placed, sets);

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
    /// Which of the frames in flight this is, and its copy of the texture table.
    pub table: (usize, &'a mut Option<TableSet>),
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
        let (batches, sprite_batches, constants, placed, sets) = Default::default();
        let device = device.clone();
        Self { batches, sprite_batches, constants, placed, sets, table: None, fault: None, device }
    }

    pub fn bind(&mut self, snapshot: &Snapshot, plan: &Plan, mut inputs: BindInputs) {
        self.batches.clear();
        self.sprite_batches.clear();
        self.constants.clear();
        self.placed.clear();
        self.sets.begin_frame();
        self.table = None;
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
                let BatchState { pipeline, bindings, is_depth_pass, .. } = batch.state;
                let variant = Variant {
                    is_depth_pass,
                    ..inputs.resources.effects.variant(pipeline, bindings)
                };
                let bound = self.batch((pipeline, bindings), (&[], variant), shared, &mut inputs);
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
                        (
                            &run.textures,
                            Variant { sprites: run.features, ..Variant::new(run.is_indexed) },
                        ),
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
        (number, bindings): (u32, Option<NonZeroU32>),
        (sprites, variant): (&[Option<u32>], Variant),
        ViewBindings { targets, formats, offsets: [frame_at, lights_at] }: ViewBindings,
        inputs: &mut BindInputs,
    ) -> Result<Option<Bound>> {
        let GpuResources { effects, texture_table, .. } = inputs.resources;
        let pipeline = effects.pipelines.get(number, formats, variant)?;
        let bound =
            |(at, textures)| Bound { pipeline, offsets: [frame_at, lights_at, at], textures };
        if variant.is_indexed && self.table.is_none() {
            let (copy, layout) =
                ((inputs.table.0, &mut *inputs.table.1), effects.pipelines.layouts.table());
            self.table = Some(texture_table.update(copy, layout)?);
        }
        let Some(bindings) = bindings else {
            return Ok(Some(bound((0, self.table.filter(|_| variant.is_indexed)))));
        };

        // `Frame::draw` has checked this, but the effect may have been changed since.
        let is_sampled = |it: &TextureBinding| {
            it.texture.is_some_and(|slot| targets.slots().contains(&Some(slot)))
                && (targets.has_color()
                    || effects.pipelines.data(number).samples_for_depth(it.used.slot))
        };
        if effects.bindings[Bindings::index(bindings)].textures.iter().any(is_sampled) {
            return Err(EffectError::SamplesOwnTarget.into());
        }
        let known = self.placed.get(&bindings).copied();
        if let Some(placed) = known.filter(|_| sprites.is_empty()) {
            return Ok(Some(bound(placed)));
        }
        let Some(set) =
            self.texture_set((bindings, sprites), pipeline.layout.textures, inputs.resources)?
        else {
            return Ok(None);
        };
        let constants = &inputs.resources.effects.bindings[Bindings::index(bindings)].constants;
        let at = known.map_or_else(
            || if constants.is_empty() { 0 } else { self.add_block(constants) },
            |(at, _)| at,
        );
        self.placed.insert(bindings, (at, set));
        Ok(Some(bound((at, set))))
    }

    /// `None` if a texture is missing, and `Some(None)` if there are none to bind.
    fn texture_set(
        &mut self,
        (bindings, sprites): (NonZeroU32, &[Option<u32>]),
        layout: vk::DescriptorSetLayout,
        GpuResources { effects, textures, white, samplers, .. }: &mut GpuResources,
    ) -> Result<Option<Option<vk::DescriptorSet>>> {
        const SLOTS: usize = limits::MAX_TEXTURE_SLOTS as usize;
        let bindings = &effects.bindings[Bindings::index(bindings)].textures;
        if bindings.is_empty() {
            return Ok(Some(None));
        }
        let (mut key, mut images): (SetKey, _) =
            ((layout, [0; SLOTS]), [vk::DescriptorImageInfo::default(); SLOTS]);
        for &TextureBinding { used, texture, sampler, as_data } in bindings {
            let of_sprite =
                used.slot.checked_sub(FIRST_SPRITE_SLOT).and_then(|n| sprites.get(n as usize));
            let slot = of_sprite.copied().unwrap_or(texture);
            let Some(texture) = slot.map_or(white.as_ref(), |slot| textures.get(slot)) else {
                return Ok(None);
            };
            let (sampler, sampler_number) =
                samplers.get(&self.device, sampler, texture.shape.format, used.compares)?;
            let (image_view, image_layout) =
                (texture.view(as_data), vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            let image_number = texture.serial << 1 | u64::from(image_view != texture.view(false));
            key.1[used.slot as usize] = image_number << u16::BITS | u64::from(sampler_number);
            images[used.slot as usize] =
                vk::DescriptorImageInfo { sampler, image_view, image_layout };
        }
        let (set, is_new) = self.sets.get(&self.device, key, bindings.len() as u32)?;
        for slot in bindings.iter().filter(|_| is_new).map(|it| it.used.slot) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(slot)
                .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
                .image_info(std::slice::from_ref(&images[slot as usize]));
            // SAFETY: the set is not in use, and has this binding.
            unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Some(Some(set)))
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
