//! Effects on the GPU. Those with equal shaders, vertex layout and render state share a pipeline,
//! which is built when the first of them is made, ahead of its first draw.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::device::{Device, Owned};
use super::pipeline::{self, Formats};
use crate::renderer::data::{EffectData, EffectRecord, Footprint, PipelineData, Result};

pub(super) struct Effects {
    records: Vec<EffectRecord>,
    pipelines: Slab<Shared>,
    numbers: FxHashMap<PipelineData, u32>,
    /// The pipelines of dropped effects, with the last submission that may use each.
    retiring: VecDeque<(u64, u32)>,
    layout: Owned<vk::PipelineLayout>,
    view_layout: Owned<vk::DescriptorSetLayout>,
    formats: Formats,
}

struct Shared {
    raw: Owned<vk::Pipeline>,
    data: PipelineData,
    effects: usize,
}

impl Effects {
    pub fn new(device: &Arc<Device>, formats: Formats) -> Result<Self> {
        let doing = "describing the shader interface";
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT)];
        // SAFETY: the descriptions are valid, and outlive the calls.
        let (view_layout, layout) = unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let view_layout =
                device.own(device.create_descriptor_set_layout(&info, None), doing)?;
            let sets = [*view_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            (view_layout, device.own(device.create_pipeline_layout(&info, None), doing)?)
        };
        let (records, pipelines, numbers, retiring) = Default::default();
        Ok(Self { records, pipelines, numbers, retiring, layout, view_layout, formats })
    }

    /// The layout of set 0, which holds a view's constants.
    pub fn view_layout(&self) -> vk::DescriptorSetLayout {
        *self.view_layout
    }

    pub fn layout(&self) -> vk::PipelineLayout {
        *self.layout
    }

    pub fn records(&self) -> &[EffectRecord] {
        &self.records
    }

    pub fn pipeline(&self, number: u32) -> vk::Pipeline {
        *self.pipelines[number as usize].raw
    }

    pub fn create(&mut self, slot: u32, effect: &EffectData) -> Result<()> {
        let slot = slot as usize;
        self.records.resize(self.records.len().max(slot + 1), EffectRecord::default());

        let data = effect.pipeline();
        let phase = Some(data.phase());
        let pipeline = match self.numbers.get(&data) {
            Some(&number) => number,
            None => {
                let raw = pipeline::build(&self.layout, &data, self.formats)?;
                let number = self.pipelines.insert(Shared { raw, data: data.clone(), effects: 0 });
                *self.numbers.entry(data).or_insert(number as u32)
            }
        };
        self.pipelines[pipeline as usize].effects += 1;
        self.records[slot] =
            EffectRecord { pipeline, phase, frustum_culling: effect.frustum_culling };
        Ok(())
    }

    /// The effect lets go of its pipeline once submission `last_use` has finished.
    pub fn remove(&mut self, slot: u32, last_use: u64) {
        let record = std::mem::take(&mut self.records[slot as usize]);
        if record.phase.is_some() {
            self.retiring.push_back((last_use, record.pipeline));
        }
    }

    pub fn retire(&mut self, finished: u64) {
        while let Some(&(last_use, number)) = self.retiring.front()
            && last_use <= finished
        {
            self.retiring.pop_front();
            let shared = &mut self.pipelines[number as usize];
            shared.effects -= 1;
            if shared.effects == 0 {
                self.numbers.remove(&self.pipelines.remove(number as usize).data);
            }
        }
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.records)
            + Footprint::counted::<Shared>(self.pipelines.len(), self.pipelines.capacity())
            + Footprint::counted::<(PipelineData, u32)>(self.numbers.len(), self.numbers.capacity())
    }
}
