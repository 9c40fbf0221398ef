//! The pipelines that effects share.
//!
//! Equal [`PipelineData`] has one number. Those that differ only in dynamic state belong to one
//! *family*, which has a pipeline for each kind of target that it is drawn into.

use std::path::Path;
use std::sync::Arc;

use ash::vk;

use super::{
    BuiltPipeline, Formats, Interner, Layout, Layouts, Lease, PipelineCache, Variant,
    build_pipeline,
};
use crate::renderer::data::{PipelineData, RenderState};
use crate::renderer::error::{Label, Result};
use crate::renderer::records::SpriteFeatures;
use crate::renderer::shader::built_in_shader;
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::Device;

pub(crate) struct Pipelines {
    /// Each with its family's number, and a lease on that.
    states: Interner<(u32, RenderState), (RenderState, u32, Lease)>,
    families: Interner<PipelineData, Family>,
    pub layouts: Layouts,
    pub cache: PipelineCache,
}
footprint!(Pipelines: states, families);

struct Family {
    built: Vec<((Formats, Variant), Layout, BuiltPipeline)>,
    /// With the default dynamic state.
    data: PipelineData,
    /// That of the effect that first had it.
    label: Label,
    value_bytes: usize,
    /// Whether it does not [suit any view](PipelineData::suits_any_view).
    is_particular: bool,
}

/// A pipeline, and what it takes to feed it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pipeline {
    pub raw: vk::Pipeline,
    pub state: RenderState,
    pub layout: Layout,
    pub variant: Variant,
    /// Of each draw's own values.
    pub value_bytes: usize,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, cache: Option<&Path>) -> Result<Self> {
        let (layouts, cache) = (Layouts::new(device)?, PipelineCache::open(device, cache)?);
        Ok(Self { states: Interner::new(), families: Interner::new(), layouts, cache })
    }

    /// The number for `data`, with its pipelines for `targets` built.
    pub fn acquire(
        &mut self,
        data: &PipelineData,
        label: &Label,
        (mut targets, variant): (impl Iterator<Item = Formats>, Variant),
    ) -> Result<(u32, Lease)> {
        let (state, data) =
            (data.state, PipelineData { state: RenderState::default(), ..data.clone() });
        let (family, lease) = self.families.acquire(&data, || {
            let (value_bytes, is_particular) = (data.per_draw_bytes(), !data.suits_any_view());
            Ok(Family {
                built: Vec::new(),
                data: data.clone(),
                label: label.clone(),
                value_bytes,
                is_particular,
            })
        })?;
        let (number, lease) =
            self.states.acquire(&(family, state), || Ok((state, family, lease)))?;
        let built = targets.try_for_each(|formats| self.get(number, formats, variant).map(drop));
        let acquired = built.map(|()| (number, lease));
        acquired.inspect_err(|_| self.collect())
    }

    /// Destroys those that nobody has a lease on.
    pub fn collect(&mut self) {
        self.states.collect();
        self.families.collect();
    }

    fn family(&self, number: u32) -> &Family {
        &self.families.values[self.states.values[number as usize].1 as usize]
    }

    pub fn built_for(&self, number: u32) -> Vec<Formats> {
        self.family(number).built.iter().map(|&((formats, _), ..)| formats).collect()
    }

    /// Builds it, the first time that it is wanted for such a target.
    pub fn get(&mut self, number: u32, formats: Formats, mut variant: Variant) -> Result<Pipeline> {
        // A GPU skips a branch that no pixel takes, so more pipelines would only make it stutter.
        if self.cache.raw.device.adapter.properties.device_type != vk::PhysicalDeviceType::CPU {
            variant.sprites = SpriteFeatures::ALL;
        }
        let (state, family, _) = self.states.values[number as usize];
        let Family { built, data, label, value_bytes, .. } =
            &mut self.families.values[family as usize];
        let index = match built.iter().position(|it| it.0 == (formats, variant)) {
            Some(index) => index,
            None => {
                let layout = self.layouts.get(&data.slot_uses(), variant.is_indexed)?;
                let data = (&data.for_variant(variant), data.uses_alpha());
                let new =
                    build_pipeline(&self.cache.raw, layout.pipeline, data, (formats, variant))?;
                self.cache.raw.device.name(*new, label.as_deref());
                built.push(((formats, variant), layout, new));
                built.len() - 1
            }
        };
        let (_, layout, raw) = &built[index];
        Ok(Pipeline { raw: **raw, state, layout: *layout, variant, value_bytes: *value_bytes })
    }

    /// Without its dynamic state.
    pub fn data(&self, number: u32) -> &PipelineData {
        &self.family(number).data
    }

    pub fn is_particular(&self, number: u32) -> bool {
        self.family(number).is_particular
    }

    pub fn count(&self) -> usize {
        self.families.values.iter().map(|(_, family)| family.built.len()).sum()
    }
}

impl PipelineData {
    /// With the twin of its built-in fragment shader, if the variant indexes the texture table.
    pub(crate) fn for_variant(&self, variant: Variant) -> Self {
        let fragment = match self.fragment.name() {
            _ if !variant.is_indexed => self.fragment.clone(),
            _ if self.draws_sprites => built_in_shader!("sprite_indexed.frag"),
            "lit.frag" => built_in_shader!("lit_indexed.frag"),
            "lit_masked.frag" => built_in_shader!("lit_masked_indexed.frag"),
            "unlit.frag" => built_in_shader!("unlit_indexed.frag"),
            "unlit_masked.frag" => built_in_shader!("unlit_masked_indexed.frag"),
            other => unreachable!("{other} is no material's shader"),
        };
        Self { fragment, ..self.clone() }
    }
}
