//! Effects on the render side: a record for the planner, and the constants and textures that each
//! frame copies from.

use std::num::NonZeroU32;

use slab::Slab;

use super::{Formats, Lease, Pipelines};
use crate::renderer::error::Result;
use crate::renderer::math::Topology;
use crate::renderer::records::{Bindings, EffectRecord, Phase, SpriteFeatures};
use crate::renderer::resources::{BySlot, EffectSource};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::Uploader;

pub(crate) struct Effects {
    pub records: Vec<EffectRecord>,
    /// On their pipelines.
    leases: BySlot<Lease>,
    /// It changes when an effect is set.
    pub version: u64,
    pub bindings: Slab<Bindings>,
    pub pipelines: Pipelines,
}
footprint!(Effects: records, leases.0, bindings, pipelines);

impl Effects {
    pub fn new(pipelines: Pipelines) -> Self {
        let (records, leases, version, bindings) = Default::default();
        Self { records, leases, version, bindings, pipelines }
    }

    /// Creates or replaces an effect, and builds its pipeline for `formats`, ahead of its first
    /// draw. A replacement gets the old one's kinds of target too, and if it cannot be built the old
    /// one stays.
    pub fn set(
        &mut self,
        slot: u32,
        source: &EffectSource,
        formats: Formats,
        uploader: &mut Uploader,
    ) -> Result<()> {
        self.records.resize(self.records.len().max(slot as usize + 1), EffectRecord::default());
        let EffectSource { label, pipeline: data, frustum_culling, bindings } = source;
        let (old, phase) = (self.records[slot as usize], data.phase());
        self.version += 1;
        let earlier = old.phase.map(|_| self.pipelines.built_for(old.pipeline)).unwrap_or_default();
        let earlier = earlier.into_iter().filter(|it| it.has_depth || phase == Phase::Overlay);
        let acquired = self.pipelines.acquire(data, label, earlier.chain(formats.passes(phase)));

        // The store keeps only the new one's textures alive.
        let mut old_textures =
            old.bindings.iter().flat_map(|&it| &self.bindings[Bindings::index(it)].textures);
        let can_stay =
            old_textures.all(|old| bindings.textures.iter().any(|new| new.texture == old.texture));
        if acquired.is_ok() || !can_stay {
            self.remove(slot, uploader);
        }
        let (pipeline, lease) = acquired?;
        *self.leases.entry(slot) = Some(lease);

        let is_bare = bindings.constants.is_empty() && bindings.textures.is_empty();
        let index = (!is_bare).then(|| self.bindings.insert(bindings.clone()));
        self.records[slot as usize] = EffectRecord {
            pipeline,
            bindings: index.and_then(|index| NonZeroU32::new(index as u32 + 1)),
            phase: Some(phase),
            frustum_culling: *frustum_culling,
            draws_triangles: data.topology == Topology::Triangles,
        };
        Ok(())
    }

    pub fn set_constants(&mut self, slot: u32, constants: &[u8]) {
        if let Some(number) = self.records[slot as usize].bindings {
            self.bindings[Bindings::index(number)].constants.copy_from_slice(constants);
        }
    }

    pub fn prepare(&mut self, slot: u32, formats: Formats) -> Result<()> {
        let EffectRecord { pipeline, phase, .. } = self.records[slot as usize];
        let mut passes = phase.into_iter().flat_map(|phase| formats.passes(phase));
        passes.try_for_each(|formats| {
            self.pipelines.get(pipeline, formats, SpriteFeatures::ALL).map(drop)
        })
    }

    pub fn remove(&mut self, slot: u32, uploader: &mut Uploader) {
        self.leases.entry(slot).take().into_iter().for_each(|lease| uploader.retire(lease));
        if let Some(number) = std::mem::take(&mut self.records[slot as usize]).bindings {
            self.bindings.remove(Bindings::index(number));
        }
    }
}
