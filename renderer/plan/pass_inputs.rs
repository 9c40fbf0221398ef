//! What a frame's views and dispatches use. Shader reflection supplies most of it.

use std::num::NonZeroU32;

use slab::Slab;

use super::Plan;
use crate::renderer::data::{SlotUse, Subresource, TextureShape};
use crate::renderer::frame::Snapshot;
use crate::renderer::records::{Bindings, EffectRecord, MeshRecord};
use crate::renderer::shader::{FIRST_BUFFER_SLOT, FIRST_LIGHTING_SLOT, FIRST_VIEW_SLOT};

/// Something that binds an effect: one of the plan's batches, or one of the snapshot's passes.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Batch(usize),
    Sprites(usize),
    Pass(usize),
    /// Any batch of a view, by its lighting.
    Lighting,
}

/// A texture or a buffer that a step uses, by its slot in the store.
pub(crate) type StepUse = (Step, SlotUse, u32);

pub(super) const SAMPLED: SlotUse = SlotUse { slot: 0, compares: false, writes: false };
pub(super) const READ: SlotUse = SlotUse { slot: FIRST_BUFFER_SLOT, ..SAMPLED };

/// A planned frame, and what its numbers refer to.
#[derive(Clone, Copy)]
pub(crate) struct PassInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub bindings: &'a Slab<Bindings>,
    pub effects: &'a [EffectRecord],
    /// The texture in a slot, unless the GPU had no room for it.
    pub texture: &'a dyn Fn(u32) -> Option<(TextureShape, Subresource)>,
    /// One that is not is left out.
    pub is_bound: &'a dyn Fn(Step) -> bool,
    /// Whether any effect so far has had a storage image or a buffer.
    pub has_storage: bool,
}

impl Snapshot {
    /// The store's slot of what a view gives an effect in one of the view's slots.
    pub(crate) fn view_resource(&self, view: usize, slot: u32) -> Option<u32> {
        let inputs = &self.view_inputs[self.views[view].inputs? as usize];
        Some(inputs.slots[slot.checked_sub(FIRST_VIEW_SLOT)? as usize].as_ref()?.slot())
    }
}

impl<'a> PassInputs<'a> {
    /// What a view's batches use, some of it many times.
    pub fn uses_in(self, view: usize) -> impl Iterator<Item = StepUse> + Clone {
        let Self { snapshot, plan, .. } = self;
        let meshes = plan.views[view].clone().flat_map(move |number| {
            let (state, step) = (&plan.batches[number].state, Step::Batch(number));
            let call = MeshRecord::call_of(state.page).map(|it| &snapshot.calls[it]);
            let fed = call.into_iter().flat_map(|it| it.buffers());
            self.uses_of(step, state.bindings, view)
                .chain(fed.map(move |it| (step, READ, it.slot())))
        });
        meshes.chain(self.lighting_uses(view)).chain(plan.sprites.views[view].clone().flat_map(
            move |number| {
                let (batch, step) = (&plan.sprites.batches[number], Step::Sprites(number));
                let own = batch.run.textures.iter().flatten().map(move |&it| (step, SAMPLED, it));
                self.uses_of(step, batch.effect.bindings, view).chain(own)
            },
        ))
    }

    pub(super) fn lighting_uses(
        self,
        view: usize,
    ) -> impl Iterator<Item = StepUse> + Clone + use<'a> {
        let inputs = self.snapshot.views[view].setup(&self.snapshot.view_inputs).inputs;
        let slots = inputs
            .map_or(&[][..], |it| &it.slots[(FIRST_LIGHTING_SLOT - FIRST_VIEW_SLOT) as usize..]);
        slots.iter().flatten().map(|it| (Step::Lighting, SAMPLED, it.slot()))
    }

    pub(super) fn uses_of(
        self,
        step: Step,
        bindings: Option<NonZeroU32>,
        view: usize,
    ) -> impl Iterator<Item = StepUse> + Clone + use<'a> {
        let slots = bindings.map_or(&[][..], |it| &self.bindings[Bindings::index(it)].slots);
        slots.iter().filter_map(move |it| {
            let resource = it.resource.or_else(|| self.snapshot.view_resource(view, it.used.slot));
            Some((step, it.used, resource?))
        })
    }
}
