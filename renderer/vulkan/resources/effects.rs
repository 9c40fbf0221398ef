//! Effects on the render side: a record for the planner, and the constants and textures that batches bind.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use slab::Slab;

use super::{Formats, Lease, MaterialRow, MaterialTable, Pipelines, Variant};
use crate::renderer::data::{MAPS, MaterialShading, WhenNotReady};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Topology;
use crate::renderer::records::{Bindings, DepthTraits, EffectRecord, Phase, SlotBinding};
use crate::renderer::resources::{BySlot, EffectSource, MATERIAL_BYTES};
use crate::renderer::shader::SlotKind;
use crate::renderer::util::{Footprint, footprint, reach};
use crate::renderer::vulkan::device::Uploader;

pub(crate) const LEASE_BYTES: usize = size_of::<Option<Lease>>();

pub(crate) struct Effects {
    pub records: Vec<EffectRecord>,
    /// On their pipelines.
    leases: BySlot<Lease>,
    pub bindings: Slab<Bindings>,
    /// Whether any has had a storage image or a buffer.
    pub has_storage: bool,
    /// Effects that bind the same textures and no constants share their bindings, and so their batches. This has the
    /// number of those, and how many effects have them.
    shared: FxHashMap<Box<[SlotBinding]>, (NonZeroU32, usize)>,
    /// What those two point to.
    binding_bytes: Footprint,
    pub materials: MaterialTable,
    pub pipelines: Pipelines,
    /// For those that do not say.
    when_not_ready: WhenNotReady,
}
footprint!(Effects: records, leases.0, bindings, shared, binding_bytes, materials, pipelines);

/// How an effect gets its textures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextureAccess {
    Slots,
    /// A material, from these entries of the texture table.
    Table([u16; MAPS]),
    /// The built-in sprite effect, on a device that has the table.
    Either,
}

impl Effects {
    pub fn new(pipelines: Pipelines, when_not_ready: WhenNotReady) -> Self {
        let (records, leases, bindings, has_storage, shared, binding_bytes, materials) =
            Default::default();
        Self {
            records,
            leases,
            bindings,
            has_storage,
            shared,
            binding_bytes,
            materials,
            pipelines,
            when_not_ready,
        }
    }

    /// Creates or replaces an effect, and starts to build its pipeline for `formats`. A replacement gets the old
    /// one's kinds of target too. If its next draw would wait for those anyway, they are waited for here, so that the
    /// old one can stay if they cannot be built.
    pub fn set(
        &mut self,
        (slot, source): (u32, &EffectSource),
        (formats, access): (Formats, TextureAccess),
        uploader: &mut Uploader,
    ) -> Result<()> {
        reach(&mut self.records, slot, EffectRecord::default);
        let EffectSource { label, pipeline: data, frustum_culling, bindings, .. } = source;
        let (old, phase) = (self.records[slot as usize], data.phase());
        self.has_storage |=
            bindings.slots.iter().any(|it| SlotKind::of(it.used.slot) != SlotKind::Texture);
        let earlier = old.phase.iter().flat_map(|_| self.pipelines.family(old.pipeline).targets());
        let earlier =
            earlier.filter(|it| it.0.is_usual && (it.0.depth.is_some() || phase == Phase::Overlay));
        // The targets of one with other outputs cannot be guessed.
        let all = earlier
            .chain(formats.passes(phase).map(|it| (it, false)))
            .filter(|_| data.has_plain_output());
        let (all, are_drawn): (Vec<_>, Vec<_>) = all.unzip();
        let is_call = data.needs_draw_call() && !data.is_compute;
        let variant = Variant { is_call, ..Variant::new(access != TextureAccess::Slots) };
        let when_not_ready = source.when_not_ready.unwrap_or(self.when_not_ready);
        let table_bytes = uploader.device.adapter.properties.limits.max_storage_buffer_range;
        let acquired =
            match data.is_material() && slot >= table_bytes / size_of::<MaterialRow>() as u32 {
                true => Err(Error::out_of_memory("making room in the material table")),
                false => self.pipelines.acquire((data, when_not_ready), label, (&all, variant)),
            };
        let acquired = acquired.and_then(|(number, lease)| {
            let mut drawn = all.iter().zip(are_drawn).filter(|it| it.1 && number != old.pipeline);
            let built =
                drawn.try_for_each(|it| self.pipelines.get(number, *it.0, variant).map(drop));
            built.map(|()| (number, lease))
        });
        if acquired.is_err() {
            self.pipelines.collect();
        }
        if acquired.is_ok() || !self.can_stay(slot, source, access) {
            self.remove(slot, uploader);
        }
        let (pipeline, lease) = acquired?;
        *self.leases.entry(slot) = Some(lease);

        let bindings = match access {
            TextureAccess::Table(entries) => {
                self.materials.set(slot, &bindings.constants, entries);
                None
            }
            _ if data.is_material() => {
                self.materials.set(slot, &bindings.constants, [0; MAPS]);
                self.add_bindings(&bindings.constants[MATERIAL_BYTES..], &bindings.slots)
            }
            _ => self.add_bindings(&bindings.constants, &bindings.slots),
        };
        self.records[slot as usize] = EffectRecord {
            pipeline,
            bindings,
            phase: Some(phase),
            frustum_culling: *frustum_culling,
            draws_triangles: data.topology == Topology::Triangles,
            depth: DepthTraits::of(data),
        };
        Ok(())
    }

    /// The store keeps only the new one's textures alive, and later constants are of its kind.
    fn can_stay(
        &self,
        slot: u32,
        EffectSource { pipeline, bindings: new, .. }: &EffectSource,
        access: TextureAccess,
    ) -> bool {
        let old = self.records[slot as usize];
        let mut textures =
            old.bindings.iter().flat_map(|&it| &self.bindings[Bindings::index(it)].slots);
        let held = |it: &SlotBinding| (SlotKind::of(it.used.slot), it.resource);
        let block_bytes =
            old.bindings.map_or(0, |it| self.bindings[Bindings::index(it)].constants.len());
        old.phase.is_some()
            && pipeline.material == self.pipelines.data(old.pipeline).material
            && new.constants.len()
                == block_bytes + MATERIAL_BYTES * usize::from(pipeline.is_material())
            && (!self.variant(old.pipeline, old.bindings).is_indexed
                || access == TextureAccess::Table(self.materials.entries(slot)))
            && textures.all(|old| new.slots.iter().any(|new| held(new) == held(old)))
    }

    fn add_bindings(&mut self, constants: &[u8], textures: &[SlotBinding]) -> Option<NonZeroU32> {
        let mut add = || {
            let bindings = Bindings { constants: constants.into(), slots: textures.into() };
            self.binding_bytes =
                Footprint::exactly(self.binding_bytes.used + heap_bytes(&bindings));
            NonZeroU32::MIN.saturating_add(self.bindings.insert(bindings) as u32)
        };
        match (constants, textures) {
            ([], []) => None,
            ([], _) => {
                let (number, users) =
                    self.shared.entry(textures.into()).or_insert_with(|| (add(), 0));
                *users += 1;
                Some(*number)
            }
            _ => Some(add()),
        }
    }

    pub fn set_constants(&mut self, slot: u32, mut constants: &[u8]) {
        let EffectRecord { pipeline, bindings, phase, .. } = self.records[slot as usize];
        if phase.is_some() && self.pipelines.data(pipeline).is_material() {
            self.materials.set_constants(slot, constants);
            constants = &constants[MATERIAL_BYTES..];
        }
        if let Some(number) = bindings {
            self.bindings[Bindings::index(number)].constants.copy_from_slice(constants);
        }
    }

    /// That of a batch of meshes with these.
    pub fn variant(&self, pipeline: u32, bindings: Option<NonZeroU32>) -> Variant {
        Variant::new(
            bindings.is_none()
                && self.pipelines.data(pipeline).material == Some(MaterialShading::Basic),
        )
    }

    pub fn prepare(&mut self, slot: u32, formats: Formats) -> Result<()> {
        let EffectRecord { pipeline, bindings, phase, .. } = self.records[slot as usize];
        let mut passes = phase.into_iter().flat_map(|phase| formats.passes(phase));
        passes.try_for_each(|formats| {
            let (data, variant) = (self.pipelines.data(pipeline), self.variant(pipeline, bindings));
            if data.is_compute {
                return Ok(());
            }
            let variant = Variant { is_call: data.needs_draw_call(), ..variant };
            self.pipelines.prepare(pipeline, formats, variant)
        })
    }

    pub fn awaits_pipeline(&self, slot: u32) -> bool {
        let record = self.records.get(slot as usize).filter(|it| it.phase.is_some());
        record.is_some_and(|it| self.pipelines.family(it.pipeline).is_building())
    }

    pub fn remove(&mut self, slot: u32, uploader: &mut Uploader) {
        self.leases.entry(slot).take().into_iter().for_each(|lease| uploader.retire(lease));
        let Some(number) = std::mem::take(&mut self.records[slot as usize]).bindings else {
            return;
        };
        let textures = &self.bindings[Bindings::index(number)].slots;
        match self.shared.get_mut(textures).filter(|it| it.0 == number) {
            Some((_, users)) if *users > 1 => return *users -= 1,
            Some(_) => _ = self.shared.remove(textures),
            None => {}
        }
        let removed = self.bindings.remove(Bindings::index(number));
        self.binding_bytes = Footprint::exactly(self.binding_bytes.used - heap_bytes(&removed));
    }
}

/// Those with no constants have their textures a second time, as a key.
fn heap_bytes(Bindings { constants, slots: textures }: &Bindings) -> usize {
    constants.len() + size_of_val(&**textures) * (1 + usize::from(constants.is_empty()))
}
