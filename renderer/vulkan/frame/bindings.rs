//! Finds what each batch of a plan, and each dispatch, binds: its pipeline, its constants and what is in its
//! slots. All that can fail is done here, so that recording cannot.

use std::num::NonZeroU32;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::SlotSets;
use crate::renderer::data::{Cull, SlotUse, Subresource, TextureFormat};
use crate::renderer::error::{EffectError, Error, Result};
use crate::renderer::frame::{Snapshot, Work, Workgroups};
use crate::renderer::plan::{BatchState, PassInputs, Plan, SpriteBatch, Step};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, LightBlock, MeshRecord, SlotBinding};
use crate::renderer::resources::ViewInterface;
use crate::renderer::shader::{
    Dimension, FIRST_LIGHTING_SLOT, FIRST_VIEW_SLOT, LIGHTING_TEXTURES, SlotKind,
};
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
    /// And for the snapshot's passes. A copy binds nothing.
    pub passes: Vec<Option<Option<Bound>>>,
    /// Every block of the frame: a copy, so later changes cannot reach it.
    pub constants: Vec<u8>,
    /// Where the constants, and the slots, of each effect that this frame has met went.
    placed: FxHashMap<NonZeroU32, (u32, Option<vk::DescriptorSet>)>,
    /// The storage images of the view or the dispatch being bound, each with its slot in the store.
    stored: Vec<(Subresource, u32)>,
    sets: SlotSets,
    /// This frame's copy of the texture table, once a batch has needed it.
    table: Option<vk::DescriptorSet>,
    /// The set of the lighting of the view being bound, likewise.
    lighting: Option<vk::DescriptorSet>,
    /// The batches of this frame whose pipelines were not built yet.
    pub not_ready: usize,
    /// The first reason that a batch was left out.
    pub fault: Option<Error>,
    device: Arc<Device>,
}
footprint!(Binder: batches, sprite_batches, passes, constants, placed, stored, sets);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound {
    pub pipeline: Pipeline,
    /// For the uniform bindings of set 0.
    pub offsets: [u32; 4],
    pub slots: Option<vk::DescriptorSet>,
    pub lighting: Option<vk::DescriptorSet>,
}

/// What the numbers in a batch's state refer to.
pub(crate) struct BindInputs<'a> {
    pub resources: &'a mut GpuResources,
    /// Which of the frames in flight this is, and its copy of the texture table.
    pub table: (usize, &'a mut Option<TableSet>),
    pub window: Formats,
}

/// What the batches of one view have in common. A dispatch has its view's, with no targets.
#[derive(Clone, Copy)]
struct ViewBindings<'a> {
    interface: ViewInterface<'a>,
    /// Whether that [is usual](ViewInterface::is_usual).
    is_usual: bool,
    attachments: &'a [Option<Subresource>],
    formats: Formats,
    /// Those of the view's colour pass, if these batches only draw its depth beforehand.
    color_pass: Option<Formats>,
    /// Of the frame's constants, the lights, and the view's own constants.
    offsets: [u32; 3],
    /// The parts of its lighting.
    lighting: u8,
    is_two_sided: bool,
}

impl ViewBindings<'_> {
    fn for_batch(self, state: &BatchState) -> Self {
        let (depth, samples) = (Some(TextureFormat::Depth), self.formats.samples);
        let formats = if state.is_occluder {
            Formats { depth, samples, ..Formats::COMPUTE }
        } else {
            self.formats
        };
        let color_pass = (state.is_occluder || state.is_depth_pass).then_some(self.formats);
        Self { formats, color_pass, ..self }
    }
}

impl Binder {
    pub fn new(device: &Arc<Device>) -> Self {
        let (batches, sprite_batches, passes, constants, placed, stored, sets, table, fault) =
            Default::default();
        let device = device.clone();
        Self {
            batches,
            sprite_batches,
            passes,
            constants,
            placed,
            stored,
            sets,
            table,
            lighting: None,
            not_ready: 0,
            fault,
            device,
        }
    }

    /// Takes the storage and the descriptor sets, which frames in flight may be using.
    pub fn take_storage(&mut self) -> Self {
        let new = Self { fault: self.fault.take(), ..Self::new(&self.device) };
        std::mem::replace(self, new)
    }

    pub fn is_bound(&self, step: Step) -> bool {
        match step {
            Step::Batch(number) => self.batches[number].is_some(),
            Step::Sprites(number) => self.sprite_batches[number].is_some(),
            Step::Pass(number) => self.passes[number].is_some(),
            Step::Lighting => true,
        }
    }

    pub fn bind(&mut self, snapshot: &Snapshot, plan: &Plan, mut inputs: BindInputs) {
        self.batches.clear();
        self.sprite_batches.clear();
        self.passes.clear();
        self.constants.clear();
        self.placed.clear();
        self.sets.begin_frame();
        (self.table, self.not_ready) = (None, 0);
        let (device, mut passes) = (self.device.clone(), snapshot.passes.iter().peekable());
        for (number, view) in snapshot.views.iter().enumerate() {
            let setup = view.setup(&snapshot.view_inputs);
            let own = setup
                .inputs
                .map(|it| self.add_block(&snapshot.view_constants[it.constants.clone()]));
            let frame_at = self.add_block(bytemuck::bytes_of(&view.constants));
            let offsets = [frame_at, self.add_block(&[]), own.unwrap_or(0)];
            let lighting = snapshot.lighting_of(view);
            LightBlock::write(
                &view.constants,
                snapshot.lights_of(view),
                lighting,
                &mut self.constants,
            );
            self.lighting = None;

            let texture = |slot| inputs.resources.textures.get(slot);
            let mut slots = view.targets.slots().iter();
            let attachments = [(); 9].map(|()| Some(texture(slots.next()?)?.place));
            let attachments = &attachments[..view.targets.iter().count()];
            let formats = match view.targets.iter().next() {
                None => inputs.window,
                Some(first) => {
                    let colors = view.targets.colors().map(|it| it.shape().format);
                    Formats::new(&device.adapter, colors, first.shape().samples)
                }
            };
            let formats = Formats { depth: plan.depth_formats[number], ..formats };
            let interface = setup.interface(&device.adapter.info);
            let mut shared = ViewBindings {
                interface,
                is_usual: interface.is_usual(),
                attachments,
                formats,
                color_pass: None,
                offsets,
                lighting: lighting.0,
                is_two_sided: view.is_two_sided,
            };

            while let Some(pass) = passes.next_if(|it| it.view as usize == number) {
                let bound = self.pass(snapshot, &pass.work, shared, &mut inputs);
                self.passes.push(keep_first_error(&mut self.fault, bound));
            }
            self.stored.clear();
            inputs.resources.with_pass_inputs((snapshot, plan), &|_| true, |all: PassInputs| {
                let uses = all.has_storage.then(|| all.uses_in(number)).into_iter().flatten();
                let images = uses.filter(|it| SlotKind::of(it.1.slot) == SlotKind::Image);
                self.stored.extend(images.filter_map(|it| Some(((all.texture)(it.2)?.1, it.2))));
                self.stored.dedup();
            });

            for batch in plan.batches_of(number) {
                let BatchState { pipeline, bindings, is_depth_pass, page, .. } = batch.state;
                let view = shared.for_batch(&batch.state);
                let variant = Variant {
                    is_depth_pass,
                    is_call: MeshRecord::call_of(page).is_some(),
                    ..inputs.resources.effects.variant(pipeline, bindings)
                };
                let bound = self.batch((pipeline, bindings), (&[], variant), &view, &mut inputs);
                self.batches.push(keep_first_error(&mut self.fault, bound));
            }

            if view.camera_2d.blends_in_srgb {
                shared.formats = shared.formats.without_srgb();
            }
            let mut placement = None;
            for &SpriteBatch { effect, ref run, offset, turned_clip, .. } in
                plan.sprite_batches_of(number)
            {
                if placement.replace((offset, turned_clip)) != placement {
                    let constants =
                        view.constants.for_sprites(&view.camera_2d, offset, turned_clip);
                    shared.offsets[0] = self.add_block(bytemuck::bytes_of(&constants));
                }
                let variant = Variant { sprites: run.features, ..Variant::new(run.is_indexed) };
                let bound = effect.phase.map_or(Ok(None), |_| {
                    let numbers = (effect.pipeline, effect.bindings);
                    self.batch(numbers, (&run.textures, variant), &shared, &mut inputs)
                });
                self.sprite_batches.push(keep_first_error(&mut self.fault, bound));
            }
        }
    }

    /// The result is `None` if something could not be made, which was reported then.
    fn pass(
        &mut self,
        snapshot: &Snapshot,
        work: &Work,
        view: ViewBindings,
        inputs: &mut BindInputs,
    ) -> Result<Option<Option<Bound>>> {
        let GpuResources { textures, buffers, effects, .. } = &*inputs.resources;
        let has_textures = |all: &[u32]| all.iter().all(|&it| textures.get(it).is_some());
        let has_buffers = |all: &[u32]| all.iter().all(|&it| buffers.get(it).is_some());
        let (effect, groups) = match work {
            Work::Dispatch { effect, groups } => (*effect as usize, groups),
            Work::CopyTexture { from, to, .. } => {
                return Ok(has_textures(&[from.0.slot(), to.0.slot()]).then_some(None));
            }
            Work::GenerateMipmaps(target) => {
                return Ok(has_textures(&[target.slot()]).then_some(None));
            }
            Work::CopyBuffer { from, to } => {
                return Ok(has_buffers(&[from.0.slot(), to.0.slot()]).then_some(None));
            }
            Work::FillBuffer { to, .. } => return Ok(has_buffers(&[to.0.slot()]).then_some(None)),
        };
        let (record, gpu) =
            (effects.records[snapshot.draws.effects.slots[effect] as usize], view.interface.gpu);
        match groups {
            Workgroups::Indirect(buffer, _) if !has_buffers(&[buffer.slot()]) => return Ok(None),
            _ if record.phase.is_none() => return Ok(None),
            // The device may have been replaced since the call was checked.
            Workgroups::Direct(counts) => gpu.check_workgroups(*counts)?,
            Workgroups::Indirect(..) => {}
        }
        let slots =
            record.bindings.iter().flat_map(|&it| &effects.bindings[Bindings::index(it)].slots);
        let images = slots
            .filter(|it| SlotKind::of(it.used.slot) == SlotKind::Image)
            .filter_map(|it| it.resource);
        self.stored.clear();
        self.stored.extend(images.filter_map(|slot| Some((textures.get(slot)?.place, slot))));
        let view = ViewBindings { attachments: &[], formats: Formats::COMPUTE, ..view };
        let bound = self.batch(
            (record.pipeline, record.bindings),
            (&[], Variant::new(false)),
            &view,
            inputs,
        )?;
        Ok(bound.map(Some))
    }

    /// `sprites` are the textures of a batch of sprites. The result is `None` if a texture or a buffer could
    /// not be made, which was reported then, or if the batch is not to wait for its pipeline.
    fn batch(
        &mut self,
        (number, bindings): (u32, Option<NonZeroU32>),
        (sprites, variant): (&[Option<u32>], Variant),
        view: &ViewBindings,
        inputs: &mut BindInputs,
    ) -> Result<Option<Bound>> {
        let effects = &mut inputs.resources.effects;
        // `Frame::draw` has made these checks, but not of a list or a scene, and the effect may have been
        // changed since.
        if !view.is_usual || effects.pipelines.is_particular(number) {
            let data = effects.pipelines.data(number);
            data.check_view(&view.interface).map_err(|cause| Error::Interface {
                shader: data.fragment.name().into(),
                cause,
                label: None,
            })?;
        }
        let [frame_at, lights_at, view_at] = view.offsets;
        let with = |mut pipeline: Pipeline, (at, slots), lighting| {
            pipeline.state.cull = if view.is_two_sided { Cull::None } else { pipeline.state.cull };
            Bound { pipeline, offsets: [frame_at, lights_at, at, view_at], slots, lighting }
        };
        let variant = Variant { lighting: view.lighting, ..variant };
        let pipeline = match view.color_pass {
            Some(color) => {
                effects.pipelines.get_for_depth(number, [color, view.formats], variant)?
            }
            None => effects.pipelines.get(number, view.formats, variant)?,
        };
        let Some(pipeline) = pipeline else {
            if view.color_pass.is_some() {
                return Ok(None);
            }
            self.not_ready += 1;
            let stand_in = effects.pipelines.stand_in(number, view.formats, variant.is_call)?;
            return Ok(stand_in.map(|it| with(it, (0, None), None)));
        };
        let lighting = match pipeline.layout.lighting {
            Some(layout) => match self.lighting_set(layout, view, inputs.resources)? {
                None => return Ok(None),
                set => set,
            },
            None => None,
        };
        let bound = |placed| with(pipeline, placed, lighting);
        let GpuResources { effects, texture_table, textures, .. } = inputs.resources;
        if variant.is_indexed && self.table.is_none() {
            let (copy, layout) =
                ((inputs.table.0, &mut *inputs.table.1), effects.pipelines.layouts.table());
            self.table = Some(texture_table.update(copy, layout)?);
        }
        let Some(bindings) = bindings else {
            return Ok(Some(bound((0, self.table.filter(|_| variant.is_indexed)))));
        };

        let given = |&binding: &SlotBinding| {
            let slot = binding.used.slot;
            if let Some(&resource) =
                slot.checked_sub(FIRST_SPRITE_SLOT).and_then(|n| sprites.get(n as usize))
            {
                return SlotBinding { resource, ..binding };
            }
            let own = slot
                .checked_sub(FIRST_VIEW_SLOT)
                .and_then(|n| view.interface.slots[n as usize].as_ref());
            own.map_or(binding, |it| SlotBinding {
                resource: Some(it.slot()),
                sampler: it.texture().map(|it| it.block().sampler).unwrap_or_default(),
                ..binding
            })
        };
        let slots = &effects.bindings[Bindings::index(bindings)].slots;
        if !view.attachments.is_empty() || !self.stored.is_empty() {
            for SlotBinding { used, resource, .. } in slots.iter().map(given) {
                let kind = SlotKind::of(used.slot);
                let texture =
                    resource.filter(|_| kind != SlotKind::Buffer).and_then(|it| textures.get(it));
                let Some(place) = texture.map(|it| it.place) else { continue };
                if view.attachments.iter().flatten().any(|it| it.overlaps(place))
                    && (view.interface.colors[0].is_some()
                        || effects.pipelines.data(number).samples_for_depth(used.slot))
                {
                    return Err(EffectError::SamplesOwnTarget.into());
                }
                let is_same = |slot| kind == SlotKind::Image && resource == Some(slot);
                if self.stored.iter().any(|it| it.0.overlaps(place) && !is_same(it.1)) {
                    return Err(EffectError::SamplesWhatItWrites.into());
                }
            }
        }
        let known = self.placed.get(&bindings).copied();
        let is_own =
            sprites.is_empty() && slots.last().is_none_or(|it| it.used.slot < FIRST_VIEW_SLOT);
        if let Some(placed) = known.filter(|_| is_own) {
            return Ok(Some(bound(placed)));
        }
        let GpuResources { effects, textures, buffers, white, samplers, .. } = inputs.resources;
        let Bindings { constants, slots } = &effects.bindings[Bindings::index(bindings)];
        let Some(set) = self.sets.find(
            &self.device,
            pipeline.layout.slots,
            slots.iter().map(given),
            (textures, &|_| white[0].as_ref(), buffers),
            samplers,
        )?
        else {
            return Ok(None);
        };
        let at = known.map_or_else(
            || if constants.is_empty() { 0 } else { self.add_block(constants) },
            |(at, _)| at,
        );
        self.placed.insert(bindings, (at, set));
        Ok(Some(bound((at, set))))
    }

    /// The result is `None` if one of its textures could not be made, which was reported then.
    fn lighting_set(
        &mut self,
        layout: vk::DescriptorSetLayout,
        view: &ViewBindings,
        resources: &mut GpuResources,
    ) -> Result<Option<vk::DescriptorSet>> {
        if self.lighting.is_none() {
            let GpuResources { textures, buffers, white, samplers, .. } = resources;
            let bindings = (0..LIGHTING_TEXTURES.len() as u32).map(|slot| {
                let given = view
                    .interface
                    .slots
                    .get((FIRST_LIGHTING_SLOT - FIRST_VIEW_SLOT + slot) as usize);
                let given = given.and_then(|it| it.as_ref()?.texture());
                let (resource, sampler) = given.map(|it| (it.slot(), it.block().sampler)).unzip();
                let used = SlotUse { slot, compares: false, writes: false };
                SlotBinding { used, resource, sampler: sampler.unwrap_or_default(), as_data: false }
            });
            let white = |slot| match LIGHTING_TEXTURES[slot as usize] {
                Dimension::D2 => white[0].as_ref(),
                Dimension::D2Array => white[1].as_ref(),
                _ => white[2].as_ref(),
            };
            self.lighting = self
                .sets
                .find(&self.device, layout, bindings, (textures, &white, buffers), samplers)?
                .flatten();
        }
        Ok(self.lighting)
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
fn keep_first_error<T>(fault: &mut Option<Error>, bound: Result<Option<T>>) -> Option<T> {
    bound.map_err(|error| fault.get_or_insert(error)).ok().flatten()
}
