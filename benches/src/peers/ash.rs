//! Raw ash, as an expert would write it for this one scene: the objects are sorted once, before
//! the clock starts. Each frame writes their records straight into mapped memory, and issues an
//! instanced draw for each (pipeline, mesh). It culls nothing and has no robust buffer access.
//!
//! Nothing is destroyed, since the process ends with the race.

use std::ops::Range;

use ash::vk::{self, BufferUsageFlags as Usage, ImageAspectFlags as Aspect, ImageLayout as Layout};
use twinframe::ColorVertex;
use twinframe::glam::Mat4;

use super::ash_setup::{COLOR_FORMAT, DEPTH_FORMAT, Gpu, Mapped, Picture};
use crate::Result;
use crate::race::{Contestant, Pixels};
use crate::scene::{CUBE_INDICES, Object, Record, SIDE, Scene, VERTEX_SHADER};

const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SIDE, height: SIDE },
};

pub struct Raw {
    gpu: Gpu,
    objects: Vec<Object>,
    /// The runs of `objects` that have one effect and one mesh.
    runs: Vec<Range<u32>>,
    pipelines: Vec<vk::Pipeline>,
    layout: vk::PipelineLayout,
    camera: vk::DescriptorSet,
    vertices: vk::Buffer,
    indices: vk::Buffer,
    color: Picture,
    depth: Picture,
    in_flight: [(vk::CommandBuffer, vk::Fence, Mapped); 2],
}

impl Raw {
    pub fn new(scene: &Scene, device_name: &str) -> Result<Self> {
        let gpu = Gpu::open(device_name)?;
        let mut objects = scene.objects.clone();
        objects.sort_by_key(|object| (object.effect, object.mesh));
        let mut end = 0;
        let runs = objects.chunk_by(|a, b| (a.effect, a.mesh) == (b.effect, b.mesh)).map(|run| {
            end += run.len() as u32;
            end - run.len() as u32..end
        });

        let constants = [Mat4::IDENTITY, Scene::projection(), Mat4::ZERO];
        let constants = gpu.upload(bytemuck::cast_slice(&constants), Usage::UNIFORM_BUFFER)?;
        let (layout, camera) = gpu.bind_uniforms(constants)?;
        let pipelines = scene.effects.iter().map(|fragment| pipeline(&gpu, layout, fragment));
        let in_flight = || -> Result<_> {
            let records = gpu.mapped(objects.len() * size_of::<Record>(), Usage::VERTEX_BUFFER)?;
            Ok((gpu.command_buffer()?, gpu.signalled_fence()?, records))
        };
        Ok(Self {
            runs: runs.collect(),
            pipelines: pipelines.collect::<Result<_>>()?,
            layout,
            camera,
            vertices: gpu.upload(bytemuck::cast_slice(&scene.meshes), Usage::VERTEX_BUFFER)?,
            indices: gpu.upload(bytemuck::cast_slice(&CUBE_INDICES), Usage::INDEX_BUFFER)?,
            color: gpu.picture(Aspect::COLOR)?,
            depth: gpu.picture(Aspect::DEPTH)?,
            in_flight: [in_flight()?, in_flight()?],
            objects,
            gpu,
        })
    }

    unsafe fn record(&self, commands: vk::CommandBuffer, records: vk::Buffer) {
        let attachment = |picture: &Picture, clear, store| {
            self.gpu.transition(commands, picture, Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
            vk::RenderingAttachmentInfo::default()
                .image_view(picture.view)
                .image_layout(Layout::ATTACHMENT_OPTIMAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: clear } })
                .store_op(store)
        };
        let colors = [attachment(&self.color, [0.0, 0.0, 0.0, 1.0], vk::AttachmentStoreOp::STORE)];
        let depth = attachment(&self.depth, [1.0, 0.0, 0.0, 0.0], vk::AttachmentStoreOp::DONT_CARE);
        let info = vk::RenderingInfo::default()
            .render_area(AREA)
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depth);

        let (device, graphics) = (&self.gpu.device, vk::PipelineBindPoint::GRAPHICS);
        let mut bound = None;
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            device.cmd_bind_descriptor_sets(
                commands,
                graphics,
                self.layout,
                0,
                &[self.camera],
                &[],
            );
            device.cmd_bind_vertex_buffers(commands, 0, &[self.vertices, records], &[0, 0]);
            device.cmd_bind_index_buffer(commands, self.indices, 0, vk::IndexType::UINT16);
            for run in &self.runs {
                let Object { mesh, effect, .. } = self.objects[run.start as usize];
                if bound.replace(effect) != Some(effect) {
                    device.cmd_bind_pipeline(commands, graphics, self.pipelines[effect as usize]);
                }
                let first_vertex = 8 * i32::from(mesh);
                device.cmd_draw_indexed(commands, 36, run.len() as u32, 0, first_vertex, run.start);
            }
            device.cmd_end_rendering(commands);
        }
    }
}

impl Contestant for Raw {
    fn draw(&mut self, frame: u32) -> Result {
        self.in_flight.rotate_left(1);
        let &mut (commands, fence, ref mut records) = &mut self.in_flight[0];
        unsafe { self.gpu.device.wait_for_fences(&[fence], true, u64::MAX) }?;

        let (spin, buffer) = (Scene::spin(frame), records.buffer);
        for (record, object) in
            bytemuck::cast_slice_mut(records.bytes).iter_mut().zip(&self.objects)
        {
            *record = object.record(spin);
        }
        self.gpu.submit(commands, fence, || unsafe { self.record(commands, buffer) })
    }

    fn finish(&mut self) -> Result {
        Ok(unsafe { self.gpu.device.device_wait_idle() }?)
    }

    fn picture(&mut self, frame: u32) -> Result<Option<Pixels>> {
        self.draw(frame)?;
        let bgra = self.gpu.read(&self.color)?;
        Ok(Some(bgra.as_chunks().0.iter().map(|&[b, g, r, a]| [r, g, b, a]).collect()))
    }
}

fn pipeline(gpu: &Gpu, layout: vk::PipelineLayout, fragment: &[u8]) -> Result<vk::Pipeline> {
    use vk::Format as F;

    let stages = [
        gpu.stage(vk::ShaderStageFlags::VERTEX, VERTEX_SHADER)?,
        gpu.stage(vk::ShaderStageFlags::FRAGMENT, fragment)?,
    ];
    let bindings = [
        (0, size_of::<ColorVertex>() as u32, vk::VertexInputRate::VERTEX),
        (1, size_of::<Record>() as u32, vk::VertexInputRate::INSTANCE),
    ]
    .map(|(binding, stride, input_rate)| vk::VertexInputBindingDescription {
        binding,
        stride,
        input_rate,
    });
    let attributes = [
        (0, 0, F::R32G32B32_SFLOAT, 0),
        (1, 0, F::R8G8B8A8_UNORM, 12),
        (12, 1, F::R32G32B32A32_SFLOAT, 0),
        (13, 1, F::R32G32B32A32_SFLOAT, 16),
        (14, 1, F::R32G32B32A32_SFLOAT, 32),
        (15, 1, F::R8G8B8A8_UNORM, 48),
    ]
    .map(|(location, binding, format, offset)| vk::VertexInputAttributeDescription {
        location,
        binding,
        format,
        offset,
    });
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(vk::CullModeFlags::BACK)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
    let opaque = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOR_FORMAT])
        .depth_attachment_format(DEPTH_FORMAT);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    let built = unsafe { gpu.device.create_graphics_pipelines(<_>::default(), &[info], None) };
    Ok(built.map_err(|(_, code)| code)?[0])
}
