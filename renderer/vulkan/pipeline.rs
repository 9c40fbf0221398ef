//! Builds one graphics pipeline.

use std::ffi::CString;
use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::{self, BlendFactor as Factor};

use super::device::{Device, Owned};
use crate::renderer::data::{Blend, Instance, PipelineData, Result, Shader, VertexFormat};

pub(super) const VERTEX_BINDING: u32 = 0;
pub(super) const INSTANCE_BINDING: u32 = 1;

/// How an [`Instance`] reaches the inputs that `twinframe.glsl` declares: location, format, offset.
const INSTANCE_ATTRIBUTES: [(u32, VertexFormat, usize); 4] = [
    (12, VertexFormat::Float32x4, offset_of!(Instance, transform)),
    (13, VertexFormat::Float32x4, offset_of!(Instance, transform) + 16),
    (14, VertexFormat::Float32x4, offset_of!(Instance, transform) + 32),
    (15, VertexFormat::Unorm8x4, offset_of!(Instance, tint)),
];

/// The formats of the images that a pipeline draws into.
#[derive(Clone, Copy)]
pub(super) struct Formats {
    pub color: vk::Format,
    pub depth: vk::Format,
}

pub(super) fn build(
    layout: &Owned<vk::PipelineLayout>,
    data: &PipelineData,
    formats: Formats,
) -> Result<Owned<vk::Pipeline>> {
    let device = &layout.device;
    let (vertex, fragment) = (module(device, &data.vertex)?, module(device, &data.fragment)?);
    let stage = |stage, module, entry| {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(entry)
    };
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, *vertex.0, &vertex.1),
        stage(vk::ShaderStageFlags::FRAGMENT, *fragment.0, &fragment.1),
    ];

    let (bindings, attributes) = vertex_input(data);
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(if data.two_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK })
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    // Vulkan writes depth only while it tests, so "no test" is a test that always passes. Equal
    // depths pass, so that of two flat shapes the later shows.
    let compare =
        if data.depth_test { vk::CompareOp::LESS_OR_EQUAL } else { vk::CompareOp::ALWAYS };
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(data.depth_test || data.depth_write)
        .depth_write_enable(data.depth_write)
        .depth_compare_op(compare);
    let blends = [blend(data.blend)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::FRONT_FACE,
    ]);
    let colors = [formats.color];
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colors)
        .depth_attachment_format(formats.depth);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(**layout)
        .push_next(&mut rendering);
    // SAFETY: the shaders' interfaces were checked against each other, the vertex layout and the
    // pipeline layout when the effect was made.
    let built =
        unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    device.own(built.map(|all| all[0]).map_err(|(_, code)| code), "building an effect's pipeline")
}

/// The shader's module and the name of its entry point.
fn module(device: &Arc<Device>, shader: &Shader) -> Result<(Owned<vk::ShaderModule>, CString)> {
    let info = vk::ShaderModuleCreateInfo::default().code(shader.words());
    // SAFETY: the words are well-formed SPIR-V, whose body is trusted.
    let module =
        device.own(unsafe { device.create_shader_module(&info, None) }, "loading a shader")?;
    Ok((module, CString::new(shader.entry_point()).expect("SPIR-V strings end at their first nul")))
}

fn vertex_input(
    data: &PipelineData,
) -> ([vk::VertexInputBindingDescription; 2], Vec<vk::VertexInputAttributeDescription>) {
    let bindings = [
        (VERTEX_BINDING, data.layout.stride, vk::VertexInputRate::VERTEX),
        (INSTANCE_BINDING, size_of::<Instance>(), vk::VertexInputRate::INSTANCE),
    ]
    .map(|(binding, stride, input_rate)| vk::VertexInputBindingDescription {
        binding,
        stride: stride as u32,
        input_rate,
    });

    let of_vertex = data.layout.attributes.iter().map(|a| (a.location, a.format, a.offset));
    let attributes = (of_vertex.map(|attribute| (VERTEX_BINDING, attribute)))
        .chain(INSTANCE_ATTRIBUTES.map(|attribute| (INSTANCE_BINDING, attribute)))
        .filter(|&(_, (location, ..))| data.reads(location))
        .map(|(binding, (location, format, offset))| vk::VertexInputAttributeDescription {
            location,
            binding,
            format: vertex_format(format),
            offset: offset as u32,
        });
    (bindings, attributes.collect())
}

fn vertex_format(format: VertexFormat) -> vk::Format {
    match format {
        VertexFormat::Float32 => vk::Format::R32_SFLOAT,
        VertexFormat::Float32x2 => vk::Format::R32G32_SFLOAT,
        VertexFormat::Float32x3 => vk::Format::R32G32B32_SFLOAT,
        VertexFormat::Float32x4 => vk::Format::R32G32B32A32_SFLOAT,
        VertexFormat::Unorm8x4 => vk::Format::R8G8B8A8_UNORM,
    }
}

fn blend(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let (source_color, source_alpha, destination) = match blend {
        Blend::Opaque => return state,
        Blend::Alpha => (Factor::SRC_ALPHA, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Premultiplied => (Factor::ONE, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Additive => (Factor::SRC_ALPHA, Factor::ZERO, Factor::ONE),
    };
    state
        .blend_enable(true)
        .src_color_blend_factor(source_color)
        .dst_color_blend_factor(destination)
        .src_alpha_blend_factor(source_alpha)
        .dst_alpha_blend_factor(destination)
}
