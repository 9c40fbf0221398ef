//! The renderer's own compute shaders. Each pipeline is built when a frame first needs it.

use std::io::Cursor;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stage};

use super::set_layout;
use crate::renderer::error::Result;
use crate::renderer::util::reach;
use crate::renderer::vulkan::device::{Commands, Device, Owned};

const ACTION: &str = "building a built-in compute pipeline";

/// Shaders that share one set, and three words of push constants.
pub(crate) struct BuiltInCompute {
    kinds: &'static [Kind],
    shaders: &'static [&'static [u8]],
    pipelines: Vec<Option<Owned<vk::Pipeline>>>,
    layouts: Option<(Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>)>,
}

impl BuiltInCompute {
    /// `kinds` are those of the set's bindings.
    pub fn new(kinds: &'static [Kind], shaders: &'static [&'static [u8]]) -> Self {
        Self { kinds, shaders, pipelines: Vec::new(), layouts: None }
    }

    /// Returns the layout of the set.
    pub fn build(
        &mut self,
        device: &Arc<Device>,
        shader: usize,
    ) -> Result<vk::DescriptorSetLayout> {
        let layouts = self.layouts.take().map_or_else(|| layouts(device, self.kinds), Ok)?;
        let (layout, set) = &*self.layouts.insert(layouts);
        let home = reach(&mut self.pipelines, shader as u32, || None);
        if home.is_none() {
            let words = ash::util::read_spv(&mut Cursor::new(self.shaders[shader]))
                .expect("built-in shaders are valid");
            let module = vk::ShaderModuleCreateInfo::default().code(&words);
            // SAFETY: the shader is our own, and the layout is the one that it declares.
            *home = Some(unsafe {
                let module = device.own(device.create_shader_module(&module, None), ACTION)?;
                let stage = vk::PipelineShaderStageCreateInfo::default();
                let stage = stage.stage(Stage::COMPUTE).module(*module).name(c"main");
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(**layout);
                let built =
                    device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
                device.own(built.map(|all| all[0]).map_err(|(_, code)| code), ACTION)?
            });
        }
        Ok(**set)
    }

    /// Of a shader that has been built, whose set holds all that it reads and writes.
    pub fn dispatch(
        &self,
        commands: &Commands,
        (shader, set): (usize, vk::DescriptorSet),
        constants: [u32; 3],
        [x, y]: [u32; 2],
    ) {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let built = self.pipelines[shader].as_ref().zip(self.layouts.as_ref());
        let ((pipeline, (layout, _)), (device, raw)) =
            (built.expect("it has been built"), commands.parts());
        // SAFETY: the buffer is recording, outside any rendering, and the rest is the caller's promise.
        unsafe {
            device.cmd_bind_pipeline(raw, COMPUTE, **pipeline);
            device.cmd_bind_descriptor_sets(raw, COMPUTE, **layout, 0, &[set], &[]);
            device.cmd_push_constants(
                raw,
                **layout,
                Stage::COMPUTE,
                0,
                bytemuck::bytes_of(&constants),
            );
            device.cmd_dispatch(raw, x, y, 1);
        }
    }
}

fn layouts(
    device: &Arc<Device>,
    kinds: &[Kind],
) -> Result<(Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>)> {
    let set = set_layout(device, (0..).zip(kinds.iter().copied()), Stage::COMPUTE)?;
    let (sets, ranges) =
        ([*set], [vk::PushConstantRange::default().stage_flags(Stage::COMPUTE).size(12)]);
    let info =
        vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
    // SAFETY: the set's layout is alive.
    Ok((device.own(unsafe { device.create_pipeline_layout(&info, None) }, ACTION)?, set))
}
