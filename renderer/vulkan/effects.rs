//! Effects on the render side: a record for the planner, and the constants and textures that each
//! frame copies from.

use std::collections::VecDeque;
use std::num::NonZeroU32;

use slab::Slab;

use super::pipeline::Formats;
use super::pipelines::Pipelines;
use crate::renderer::data::{EffectRecord, Footprint, Result, SpriteNeeds, TextureUse, Topology};
use crate::renderer::resources::EffectSetup;

pub(super) struct Effects {
    records: Vec<EffectRecord>,
    /// It changes when an effect is set.
    pub version: u64,
    /// By a record's number, less 1.
    bindings: Slab<Bindings>,
    pub pipelines: Pipelines,
    /// The pipelines of dropped effects, with the last submission that may use each.
    retiring: VecDeque<(u64, u32)>,
}

pub(super) struct Bindings {
    pub constants: Box<[u8]>,
    pub textures: Box<[(TextureUse, Option<u32>)]>,
}

impl Effects {
    pub fn new(pipelines: Pipelines) -> Self {
        Self {
            records: Vec::new(),
            version: 0,
            bindings: Slab::new(),
            pipelines,
            retiring: VecDeque::new(),
        }
    }

    pub fn records(&self) -> &[EffectRecord] {
        &self.records
    }

    pub fn bindings(&self, number: NonZeroU32) -> &Bindings {
        &self.bindings[index(number)]
    }

    /// Creates or replaces an effect, and builds its pipeline for `formats`, ahead of its first
    /// draw. A replacement gets the old one's kinds of target too, and if it cannot be built the old
    /// one stays. Submission `last_use` may be drawing that.
    pub fn set(
        &mut self,
        slot: u32,
        setup: &EffectSetup,
        formats: Formats,
        last_use: u64,
    ) -> Result<()> {
        self.records.resize(self.records.len().max(slot as usize + 1), EffectRecord::default());
        let EffectSetup { label, pipeline: data, frustum_culling, constants, textures } = setup;
        let old = self.records[slot as usize];
        self.version += 1;
        let earlier = old.phase.map(|_| self.pipelines.built_for(old.pipeline)).unwrap_or_default();
        let acquired = self.pipelines.acquire(data, label, earlier.into_iter().chain([formats]));

        // The store keeps only the new one's textures alive.
        let old_textures = old.bindings.map_or(&[][..], |number| &self.bindings(number).textures);
        let can_stay = old_textures.iter().all(|old| textures.iter().any(|new| new.1 == old.1));
        if acquired.is_ok() || !can_stay {
            self.remove(slot, last_use);
        }
        let pipeline = acquired?;

        let is_bare = constants.is_empty() && textures.is_empty();
        let copy = || Bindings { constants: constants.clone(), textures: textures.clone() };
        let key = (!is_bare).then(|| self.bindings.insert(copy()));
        let bindings = key.and_then(|key| NonZeroU32::new(key as u32 + 1));
        let (phase, frustum_culling) = (Some(data.phase()), *frustum_culling);
        let draws_triangles = data.topology == Topology::Triangles;
        self.records[slot as usize] =
            EffectRecord { pipeline, bindings, phase, frustum_culling, draws_triangles };
        Ok(())
    }

    pub fn set_constants(&mut self, slot: u32, constants: &[u8]) {
        if let Some(number) = self.records[slot as usize].bindings {
            self.bindings[index(number)].constants.copy_from_slice(constants);
        }
    }

    pub fn prepare(&mut self, slot: u32, formats: Formats) -> Result<()> {
        let record = self.records[slot as usize];
        record.phase.map_or(Ok(()), |_| {
            self.pipelines.get(record.pipeline, formats, SpriteNeeds::ALL).map(drop)
        })
    }

    /// The effect lets go of its pipeline once submission `last_use` has finished.
    pub fn remove(&mut self, slot: u32, last_use: u64) {
        let record = std::mem::take(&mut self.records[slot as usize]);
        if record.phase.is_some() {
            self.retiring.push_back((last_use, record.pipeline));
        }
        if let Some(number) = record.bindings {
            self.bindings.remove(index(number));
        }
    }

    pub fn retire(&mut self, finished: u64) {
        while let Some(&(last_use, number)) = self.retiring.front()
            && last_use <= finished
        {
            self.retiring.pop_front();
            self.pipelines.release(number);
        }
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.records)
            + Footprint::counted::<Bindings>(self.bindings.len(), self.bindings.capacity())
            + self.pipelines.footprint()
    }
}

fn index(number: NonZeroU32) -> usize {
    number.get() as usize - 1
}
