//! Builds one pipeline.

use std::ffi::CString;
use std::ops::Deref;
use std::sync::Arc;

use ash::vk::{self, Format};

use super::{DYNAMIC_STATES, Formats, vertex_input};
use crate::renderer::data::{
    Blend, BlendEquation, BlendFactor, ColorMask, PipelineData, TextureFormat,
};
use crate::renderer::error::Result;
use crate::renderer::math::Topology;
use crate::renderer::records::SpriteFeatures;
use crate::renderer::shader::{Shader, built_in_shader};
use crate::renderer::vulkan::device::{Device, Owned};

const ACTION: &str = "building an effect's pipeline";

/// The shaders' specialization constants that a pipeline sets. A layered material has 1009 set in its own code.
const SWITCH_IDS: [u32; 10] = [1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1010, 1011];

/// The ways in which the pipelines of one effect differ, apart from their targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// Whether a built-in fragment shader takes its textures from the texture table.
    pub is_indexed: bool,
    /// Whether it has no fragment shader, and leaves colours as they are.
    pub is_depth_pass: bool,
    /// Whether it is for a draw call that shares no batch.
    pub is_call: bool,
    pub sprites: SpriteFeatures,
    /// The parts of its view's lighting, if that changes it.
    pub lighting: u8,
}

impl Variant {
    pub fn new(is_indexed: bool) -> Self {
        Self {
            is_indexed,
            is_depth_pass: false,
            is_call: false,
            sprites: SpriteFeatures::ALL,
            lighting: 0,
        }
    }
}

/// A pipeline, and the libraries that it was [linked](crate::renderer::vulkan::device::Adapter::links_pipelines) from, if any. The driver
/// that needs them goes on reading their state.
pub(crate) struct BuiltPipeline {
    pipeline: Owned<vk::Pipeline>,
    _libraries: Option<[Owned<vk::Pipeline>; 2]>,
}

impl Deref for BuiltPipeline {
    type Target = vk::Pipeline;

    fn deref(&self) -> &vk::Pipeline {
        &self.pipeline
    }
}

/// The two switches are what its shaders are told of its blending. Only for a probe does that differ from what it does.
pub(crate) fn build_pipeline(
    cache: &Owned<vk::PipelineCache>,
    layout: vk::PipelineLayout,
    (data, [blends, premultiplies]): (&PipelineData, [bool; 2]),
    (formats, Variant { is_depth_pass, is_call, sprites, lighting, .. }): (Formats, Variant),
) -> Result<BuiltPipeline> {
    let device = &cache.device;
    // So any effect can draw a shadow map, at no cost for its shading.
    let needs_fragments = formats.has_color() && !is_depth_pass || data.affects_depth();
    let for_depth = (data.has_material_vertices() && !needs_fragments).then(|| {
        let vertex = match data.vertex.interface().is_posed() {
            true => built_in_shader!("model_depth_posed.vert"),
            false => built_in_shader!("model_depth.vert"),
        };
        PipelineData { vertex, ..data.clone() }
    });
    let data = for_depth.as_ref().unwrap_or(data);
    let vertex = module(device, &data.vertex)?;
    let switches: [u32; 10] = [
        (data.topology == Topology::Points).into(),
        blends.into(),
        sprites.slots.into(),
        sprites.masks.into(),
        sprites.filtering.into(),
        data.vertex.interface().is_posed().into(),
        premultiplies.into(),
        u32::from(lighting) | u32::from(data.blend.adds()) << 8,
        sprites.shapes.into(),
        sprites.is_srgb.into(),
    ];
    let entries = std::array::from_fn::<_, 10, _>(|n| vk::SpecializationMapEntry {
        constant_id: SWITCH_IDS[n],
        offset: 4 * n as u32,
        size: 4,
    });
    let switches =
        vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&switches));
    let stage = |stage, module, entry| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(module)
            .name(entry)
            .specialization_info(&switches)
    };
    if data.is_compute {
        let stage = stage(vk::ShaderStageFlags::COMPUTE, *vertex.0, &vertex.1);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        // SAFETY: the shader's interface was checked against the layout when the effect was made.
        let built = unsafe { device.create_compute_pipelines(**cache, &[info], None) };
        let pipeline = device.own(built.map(|all| all[0]).map_err(|(_, code)| code), ACTION)?;
        return Ok(BuiltPipeline { pipeline, _libraries: None });
    }
    let fragment = module(device, &data.fragment)?;
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, *vertex.0, &vertex.1),
        stage(vk::ShaderStageFlags::FRAGMENT, *fragment.0, &fragment.1),
    ];

    let (bindings, attributes) = vertex_input(data, is_call);
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(match data.topology {
            Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        });
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization =
        vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0).polygon_mode(
            if data.is_wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL },
        );
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(formats.samples)
        .alpha_to_coverage_enable(data.output.alpha_to_coverage);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default();
    let colors = Vec::from_iter(formats.colors());
    let unwritten = (Blend::Opaque, ColorMask::NONE);
    let states =
        (0..colors.len()).map(|it| if is_depth_pass { unwritten } else { data.target_state(it) });
    let (states, gpu) = (Vec::from_iter(states), &device.adapter.info);
    gpu.require(gpu.has_independent_blend || states.iter().all(|it| *it == states[0]), || {
        "colour targets that differ in blending, or in the channels that are written".into()
    })?;
    let states = Vec::from_iter(states.into_iter().map(blend));
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&states);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(DYNAMIC_STATES);
    let depth_format = |it: Option<_>| it.map_or(Format::UNDEFINED, |it| device.adapter.format(it));
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colors)
        .depth_attachment_format(depth_format(formats.depth))
        .stencil_attachment_format(depth_format(
            formats.depth.filter(|&it| it == TextureFormat::DepthStencil),
        ));

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages[..1 + usize::from(needs_fragments)])
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    create(cache, info)
}

fn create(
    cache: &Owned<vk::PipelineCache>,
    whole: vk::GraphicsPipelineCreateInfo,
) -> Result<BuiltPipeline> {
    use vk::GraphicsPipelineLibraryFlagsEXT as Part;
    let device = &cache.device;
    let create = |info: vk::GraphicsPipelineCreateInfo| {
        // SAFETY: the shaders' interfaces were checked against each other, the vertex layout and the
        // pipeline layout when the effect was made.
        let built = unsafe { device.create_graphics_pipelines(**cache, &[info], None) };
        let built = built.map(|all| all[0]).map_err(|(_, code)| code);
        device.own(built, ACTION)
    };
    if !device.adapter.links_pipelines() {
        return Ok(BuiltPipeline { pipeline: create(whole)?, _libraries: None });
    }
    // One library may not hold all four parts.
    let library = |info: vk::GraphicsPipelineCreateInfo, parts| {
        let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
        create(info.flags(vk::PipelineCreateFlags::LIBRARY_KHR).push_next(&mut parts))
    };
    let rest =
        Part::PRE_RASTERIZATION_SHADERS | Part::FRAGMENT_SHADER | Part::FRAGMENT_OUTPUT_INTERFACE;
    let owned = [library(whole.stages(&[]), Part::VERTEX_INPUT_INTERFACE)?, library(whole, rest)?];
    let libraries = owned.each_ref().map(|it| **it);
    let mut link = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
    let linked =
        vk::GraphicsPipelineCreateInfo::default().layout(whole.layout).push_next(&mut link);
    Ok(BuiltPipeline { pipeline: create(linked)?, _libraries: Some(owned) })
}

/// The shader's module and the name of its entry point.
fn module(device: &Arc<Device>, shader: &Shader) -> Result<(Owned<vk::ShaderModule>, CString)> {
    let info = vk::ShaderModuleCreateInfo::default().code(shader.words());
    // SAFETY: the words are well-formed SPIR-V, whose body is trusted.
    let module =
        device.own(unsafe { device.create_shader_module(&info, None) }, "loading a shader")?;
    Ok((module, CString::new(shader.entry_point()).expect("SPIR-V strings end at their first nul")))
}

fn blend((blend, mask): (Blend, ColorMask)) -> vk::PipelineColorBlendAttachmentState {
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::from_raw(mask.0.into()));
    let Some(equations) = blend.equations() else { return state };
    let [color, alpha] = equations.map(|equation| {
        let (operation, factors) = match equation {
            BlendEquation::Add(a, b) => (vk::BlendOp::ADD, [a, b]),
            BlendEquation::Subtract(a, b) => (vk::BlendOp::SUBTRACT, [a, b]),
            BlendEquation::ReverseSubtract(a, b) => (vk::BlendOp::REVERSE_SUBTRACT, [a, b]),
            BlendEquation::Min => (vk::BlendOp::MIN, [BlendFactor::One; 2]),
            BlendEquation::Max => (vk::BlendOp::MAX, [BlendFactor::One; 2]),
        };
        (operation, factors.map(|it| vk::BlendFactor::from_raw(it as i32)))
    });
    state
        .blend_enable(true)
        .color_blend_op(color.0)
        .src_color_blend_factor(color.1[0])
        .dst_color_blend_factor(color.1[1])
        .alpha_blend_op(alpha.0)
        .src_alpha_blend_factor(alpha.1[0])
        .dst_alpha_blend_factor(alpha.1[1])
}
