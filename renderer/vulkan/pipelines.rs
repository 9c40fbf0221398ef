//! The pipelines that effects share. Equal shaders, vertex layout and render state have one number,
//! and under it a pipeline for each kind of target that they are drawn into.

use std::path::Path;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::cache::Cache;
use super::device::Device;
use super::layouts::{Layout, Layouts};
use super::pipeline::{self, Built, Formats};
use crate::renderer::data::{Footprint, Label, PipelineData, Result, SpriteNeeds};

pub(super) struct Pipelines {
    families: Slab<Family>,
    numbers: FxHashMap<PipelineData, u32>,
    pub layouts: Layouts,
    pub cache: Cache,
}

struct Family {
    built: Vec<((Formats, SpriteNeeds), Built)>,
    data: PipelineData,
    /// That of the effect that first had it.
    label: Label,
    layout: Layout,
    value_bytes: usize,
    holders: usize,
}

/// A pipeline, and what it takes to feed it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: Layout,
    /// Of each draw's own values.
    pub value_bytes: usize,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, cache: Option<&Path>) -> Result<Self> {
        let (layouts, cache) = (Layouts::new(device)?, Cache::open(device, cache)?);
        Ok(Self { families: Slab::new(), numbers: FxHashMap::default(), layouts, cache })
    }

    /// The number for `data`, with its pipelines for `targets` built. Each call that succeeds is
    /// matched by a [`Self::release`].
    pub fn acquire(
        &mut self,
        data: &PipelineData,
        label: &Label,
        mut targets: impl Iterator<Item = Formats>,
    ) -> Result<u32> {
        let number = match self.numbers.get(data) {
            Some(&number) => number,
            None => {
                let number = self.families.insert(Family {
                    built: Vec::new(),
                    data: data.clone(),
                    label: label.clone(),
                    layout: self.layouts.get(&data.texture_uses())?,
                    value_bytes: data.per_draw_bytes(),
                    holders: 0,
                });
                *self.numbers.entry(data.clone()).or_insert(number as u32)
            }
        };
        self.families[number as usize].holders += 1;
        let built =
            targets.try_for_each(|formats| self.get(number, formats, SpriteNeeds::ALL).map(drop));
        built.map(|()| number).inspect_err(|_| self.release(number))
    }

    pub fn built_for(&self, number: u32) -> Vec<Formats> {
        self.families[number as usize].built.iter().map(|&((formats, _), _)| formats).collect()
    }

    /// The GPU must have finished this holder's draws.
    pub fn release(&mut self, number: u32) {
        let family = &mut self.families[number as usize];
        family.holders -= 1;
        if family.holders == 0 {
            self.numbers.remove(&self.families.remove(number as usize).data);
        }
    }

    /// Builds it, the first time that it is wanted for such a target.
    pub fn get(&mut self, number: u32, formats: Formats, sprites: SpriteNeeds) -> Result<Pipeline> {
        // A GPU skips a branch that no pixel takes, so more pipelines would only make it stutter.
        let is_software =
            self.cache.raw.device.adapter.properties.device_type == vk::PhysicalDeviceType::CPU;
        let variant = (formats, if is_software { sprites } else { SpriteNeeds::ALL });
        let Family { built, data, label, layout, value_bytes, .. } =
            &mut self.families[number as usize];
        let raw = match built.iter().find(|(built_for, _)| *built_for == variant) {
            Some((_, raw)) => **raw,
            None => {
                let new =
                    pipeline::build(&self.cache.raw, layout.pipeline, (data, data.blend), variant)?;
                self.cache.raw.device.name(*new, label.as_deref());
                built.push((variant, new));
                *built[built.len() - 1].1
            }
        };
        Ok(Pipeline { raw, layout: *layout, value_bytes: *value_bytes })
    }

    pub fn data(&self, number: u32) -> &PipelineData {
        &self.families[number as usize].data
    }

    pub fn count(&self) -> usize {
        self.families.iter().map(|(_, family)| family.built.len()).sum()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::counted::<Family>(self.families.len(), self.families.capacity())
            + Footprint::counted::<(PipelineData, u32)>(self.numbers.len(), self.numbers.capacity())
    }
}
