//! The compute pipeline of `gather.comp`. It is built when a frame first needs it.

use std::io::Cursor;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stage};

use super::set_layout;
use crate::renderer::error::Result;
use crate::renderer::vulkan::device::{Device, Owned};

const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/gather.comp.spv"));
const ACTION: &str = "building the pipeline that gathers draws";

pub(crate) struct GatherPipeline {
    built: Option<(Owned<vk::Pipeline>, Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>)>,
    device: Arc<Device>,
}

impl GatherPipeline {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { built: None, device: device.clone() }
    }

    pub fn built(&self) -> Option<(vk::Pipeline, vk::PipelineLayout)> {
        self.built.as_ref().map(|(pipeline, layout, _)| (**pipeline, **layout))
    }

    /// Returns the layout of its one set.
    pub fn build(&mut self) -> Result<vk::DescriptorSetLayout> {
        if let Some((.., set)) = &self.built {
            return Ok(**set);
        }
        let device = &self.device;
        let set = set_layout(device, (0..2).map(|it| (it, Kind::STORAGE_BUFFER)), Stage::COMPUTE)?;
        let (sets, ranges) =
            ([*set], [vk::PushConstantRange::default().stage_flags(Stage::COMPUTE).size(12)]);
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&ranges);
        let words =
            ash::util::read_spv(&mut Cursor::new(SPIRV)).expect("built-in shaders are valid");
        let module = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the shader is our own, and the layout is the one that it declares.
        unsafe {
            let layout = device.own(device.create_pipeline_layout(&layout, None), ACTION)?;
            let module = device.own(device.create_shader_module(&module, None), ACTION)?;
            let stage = vk::PipelineShaderStageCreateInfo::default();
            let stage = stage.stage(Stage::COMPUTE).module(*module).name(c"main");
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
            let built = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = device.own(built.map(|all| all[0]).map_err(|(_, code)| code), ACTION)?;
            self.built = Some((pipeline, layout, set));
        }
        Ok(sets[0])
    }
}
