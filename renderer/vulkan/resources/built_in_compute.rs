//! The renderer's own compute shaders. Each pipeline is built on a worker, or else when a frame first needs it.

use std::io::Cursor;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stage};

use super::{PipelineCache, set_layout};
use crate::renderer::error::{Error, Result};
use crate::renderer::util::{Priority, Task, Workers, reach};
use crate::renderer::vulkan::device::{Commands, Device, Owned};

const ACTION: &str = "building a built-in compute pipeline";

/// Shaders that share one set, and three words of push constants.
pub(crate) struct BuiltInCompute {
    kinds: &'static [Kind],
    shaders: &'static [&'static [u8]],
    pipelines: Vec<Option<Task<Result<Owned<vk::Pipeline>>>>>,
    layouts: Option<Arc<Layouts>>,
    cache: Arc<Owned<vk::PipelineCache>>,
}

type Layouts = (Owned<vk::PipelineLayout>, Owned<vk::DescriptorSetLayout>);

impl BuiltInCompute {
    /// `kinds` are those of the set's bindings.
    pub fn new(
        cache: &PipelineCache,
        kinds: &'static [Kind],
        shaders: &'static [&'static [u8]],
    ) -> Self {
        Self { kinds, shaders, pipelines: Vec::new(), layouts: None, cache: cache.raw.clone() }
    }

    /// Returns whether [`Self::build`] would not wait.
    pub fn start(&mut self, shader: usize, workers: &mut Workers) -> bool {
        let is_new = self.pipelines.get(shader).is_none_or(Option::is_none);
        let Ok((task, _)) = self.task(shader) else { return true };
        if is_new {
            workers.queue(task, Priority::High);
        }
        task.result().is_some()
    }

    /// Returns the layout of the set.
    pub fn build(&mut self, shader: usize) -> Result<vk::DescriptorSetLayout> {
        let (task, set) = self.task(shader)?;
        task.wait()
            .as_ref()
            .map(|_| set)
            .map_err(Error::clone)
            .inspect_err(|_| self.pipelines[shader] = None)
    }

    fn task(
        &mut self,
        shader: usize,
    ) -> Result<(&Task<Result<Owned<vk::Pipeline>>>, vk::DescriptorSetLayout)> {
        let new = || layouts(&self.cache.device, self.kinds).map(Arc::new);
        let layouts = self.layouts.take().map_or_else(new, Ok)?;
        let layouts = &*self.layouts.insert(layouts);
        let task = reach(&mut self.pipelines, shader as u32, || None).get_or_insert_with(|| {
            let (code, layouts, cache) =
                (self.shaders[shader], layouts.clone(), self.cache.clone());
            Task::new(move || pipeline(code, *layouts.0, &cache))
        });
        Ok((task, *layouts.1))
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
        let built = self.pipelines[shader].as_ref().and_then(|it| it.result()?.as_ref().ok());
        let built = built.zip(self.layouts.as_deref());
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

fn pipeline(
    code: &[u8],
    layout: vk::PipelineLayout,
    cache: &Owned<vk::PipelineCache>,
) -> Result<Owned<vk::Pipeline>> {
    let words = ash::util::read_spv(&mut Cursor::new(code)).expect("built-in shaders are valid");
    let (module, device) = (vk::ShaderModuleCreateInfo::default().code(&words), &cache.device);
    // SAFETY: the shader is our own, and the layout is the one that it declares.
    unsafe {
        let module = device.own(device.create_shader_module(&module, None), ACTION)?;
        let stage = vk::PipelineShaderStageCreateInfo::default();
        let stage = stage.stage(Stage::COMPUTE).module(*module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let built = device.create_compute_pipelines(**cache, &[info], None);
        device.own(built.map(|all| all[0]).map_err(|(_, code)| code), ACTION)
    }
}

fn layouts(device: &Arc<Device>, kinds: &[Kind]) -> Result<Layouts> {
    let set = set_layout(device, (0..).zip(kinds.iter().copied()), Stage::COMPUTE)?;
    let (sets, ranges) =
        ([*set], [vk::PushConstantRange::default().stage_flags(Stage::COMPUTE).size(12)]);
    let info =
        vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
    // SAFETY: the set's layout is alive.
    Ok((device.own(unsafe { device.create_pipeline_layout(&info, None) }, ACTION)?, set))
}
