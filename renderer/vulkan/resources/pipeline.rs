//! Builds one graphics pipeline.

use std::ffi::CString;
use std::mem::offset_of;
use std::ops::Deref;
use std::sync::Arc;

use ash::vk::{self, BlendFactor as Factor, Format};

use super::DYNAMIC_STATES;
use crate::renderer::data::{Blend, PipelineData, TextureFormat, TextureShape, VertexFormat};
use crate::renderer::error::Result;
use crate::renderer::math::Topology;
use crate::renderer::records::{GpuInstance, Phase, SpriteFeatures};
use crate::renderer::shader::{MATERIAL_ROW_LOCATION, Scalar, Shader};
use crate::renderer::vulkan::device::{Adapter, Device, Owned};

pub(crate) const VERTEX_BINDING: u32 = 0;
pub(crate) const INSTANCE_BINDING: u32 = 1;
pub(crate) const VALUES_BINDING: u32 = 2;

/// The constants of `twinframe.glsl` that a pipeline sets are numbered on from here.
const FIRST_SWITCH: u32 = 1001;

/// How a [`GpuInstance`] reaches the inputs that `twinframe.glsl` declares: location, format, offset.
const INSTANCE_ATTRIBUTES: [(u32, VertexFormat, usize); 4] = [
    (12, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform)),
    (13, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform) + 16),
    (14, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform) + 32),
    (15, VertexFormat::Unorm8x4, offset_of!(GpuInstance, instance.tint)),
];

/// The kind of target that a pipeline draws into. Depth has the device's one format.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Formats {
    pub color: Option<Format>,
    pub has_depth: bool,
    pub samples: vk::SampleCountFlags,
}

impl Formats {
    /// For a colour target with depth, or a depth target alone.
    pub fn of(adapter: &Adapter, target: TextureShape) -> Self {
        let color = (target.format != TextureFormat::Depth).then(|| adapter.format(target.format));
        Self { color, has_depth: true, samples: adapter.samples(target.samples) }
    }

    /// The passes on such a target that an effect may meet. One that tests no depth may be alone in its pass.
    pub fn passes(self, phase: Phase) -> impl Iterator<Item = Self> {
        let is_optional = self.color.is_some() && phase == Phase::Overlay;
        [self].into_iter().chain(is_optional.then_some(Self { has_depth: false, ..self }))
    }
}

/// The ways in which the pipelines of one effect differ, apart from their targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// Whether a built-in fragment shader takes its textures from the texture table.
    pub is_indexed: bool,
    /// Whether it has no fragment shader, and leaves colours as they are.
    pub is_depth_pass: bool,
    pub sprites: SpriteFeatures,
}

impl Variant {
    pub fn new(is_indexed: bool) -> Self {
        Self { is_indexed, is_depth_pass: false, sprites: SpriteFeatures::ALL }
    }
}

/// A pipeline, and the libraries that it was [linked](Adapter::links_pipelines) from, if any. The driver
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

/// `blending` is what the pipeline does, and the data's own is what its shaders are told. Only a
/// probe's differ.
pub(crate) fn build_pipeline(
    cache: &Owned<vk::PipelineCache>,
    layout: vk::PipelineLayout,
    (data, blending): (&PipelineData, Blend),
    (formats, Variant { is_depth_pass, sprites, .. }): (Formats, Variant),
) -> Result<BuiltPipeline> {
    let device = &cache.device;
    let (vertex, fragment) = (module(device, &data.vertex)?, module(device, &data.fragment)?);
    let switches: [u32; 5] = [
        (data.topology == Topology::Points).into(),
        (data.blend != Blend::Opaque).into(),
        sprites.slots.into(),
        sprites.masks.into(),
        sprites.filtering.into(),
    ];
    let entries = [0, 1, 2, 3, 4].map(|n| vk::SpecializationMapEntry {
        constant_id: FIRST_SWITCH + n,
        offset: 4 * n,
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
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, *vertex.0, &vertex.1),
        stage(vk::ShaderStageFlags::FRAGMENT, *fragment.0, &fragment.1),
    ];
    // So any effect can draw a shadow map, at no cost for its shading.
    let needs_fragments = formats.color.is_some() && !is_depth_pass || data.affects_depth();

    let (bindings, attributes) = vertex_input(data);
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
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisample =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(formats.samples);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default();
    let blends = formats.color.map(|_| {
        if data.writes_color() && !is_depth_pass { blend(blending) } else { <_>::default() }
    });
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blends.as_slice());
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(DYNAMIC_STATES);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(formats.color.as_slice())
        .depth_attachment_format(if formats.has_depth {
            device.adapter.depth_format
        } else {
            Format::UNDEFINED
        });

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
        device.own(built, "building an effect's pipeline")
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

fn vertex_input(
    data: &PipelineData,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let rate = if data.draws_sprites {
        vk::VertexInputRate::INSTANCE
    } else {
        vk::VertexInputRate::VERTEX
    };
    let bindings = [
        (VERTEX_BINDING, data.layout.stride, rate),
        (INSTANCE_BINDING, size_of::<GpuInstance>(), vk::VertexInputRate::INSTANCE),
        (VALUES_BINDING, data.per_draw_bytes(), vk::VertexInputRate::INSTANCE),
    ];
    let bindings = bindings.into_iter().filter(|&(_, stride, _)| stride > 0);
    let bindings = bindings.map(|(binding, stride, input_rate)| {
        vk::VertexInputBindingDescription { binding, stride: stride as u32, input_rate }
    });

    let is_row = |location| data.is_material && location == MATERIAL_ROW_LOCATION;
    let of_vertex = data
        .layout
        .attributes
        .iter()
        .filter(|it| !is_row(it.location))
        .map(|a| (a.location, a.format, a.offset));
    let of_values = data.per_draw_inputs().scan(0, |end, input| {
        let offset = std::mem::replace(end, *end + input.bytes());
        Some((input.location, value_format(input.scalar, input.components), offset))
    });
    let row = (MATERIAL_ROW_LOCATION, VertexFormat::Uint32, offset_of!(GpuInstance, effect_slot));
    let attributes = (of_vertex.map(|attribute| (VERTEX_BINDING, attribute)))
        .chain(INSTANCE_ATTRIBUTES.map(|attribute| (INSTANCE_BINDING, attribute)))
        .chain(data.is_material.then_some((INSTANCE_BINDING, row)))
        .chain(of_values.map(|attribute| (VALUES_BINDING, attribute)))
        .filter(|&(_, (location, ..))| data.reads(location))
        .map(|(binding, (location, format, offset))| vk::VertexInputAttributeDescription {
            location,
            binding,
            format: vertex_format(format),
            offset: offset as u32,
        });
    (bindings.collect(), attributes.collect())
}

fn value_format(scalar: Scalar, components: u32) -> VertexFormat {
    use VertexFormat::*;
    let formats = match scalar {
        Scalar::Float => [Float32, Float32x2, Float32x3, Float32x4],
        Scalar::Uint => [Uint32, Uint32x2, Uint32x3, Uint32x4],
        Scalar::Int => [Sint32, Sint32x2, Sint32x3, Sint32x4],
    };
    formats[components as usize - 1]
}

fn vertex_format(format: VertexFormat) -> Format {
    match format {
        VertexFormat::Float32 => Format::R32_SFLOAT,
        VertexFormat::Float32x2 => Format::R32G32_SFLOAT,
        VertexFormat::Float32x3 => Format::R32G32B32_SFLOAT,
        VertexFormat::Float32x4 => Format::R32G32B32A32_SFLOAT,
        VertexFormat::Uint32 => Format::R32_UINT,
        VertexFormat::Uint32x2 => Format::R32G32_UINT,
        VertexFormat::Uint32x3 => Format::R32G32B32_UINT,
        VertexFormat::Uint32x4 => Format::R32G32B32A32_UINT,
        VertexFormat::Sint32 => Format::R32_SINT,
        VertexFormat::Sint32x2 => Format::R32G32_SINT,
        VertexFormat::Sint32x3 => Format::R32G32B32_SINT,
        VertexFormat::Sint32x4 => Format::R32G32B32A32_SINT,
        VertexFormat::Float16x2 => Format::R16G16_SFLOAT,
        VertexFormat::Float16x4 => Format::R16G16B16A16_SFLOAT,
        VertexFormat::Unorm16x2 => Format::R16G16_UNORM,
        VertexFormat::Unorm16x4 => Format::R16G16B16A16_UNORM,
        VertexFormat::Snorm16x2 => Format::R16G16_SNORM,
        VertexFormat::Snorm16x4 => Format::R16G16B16A16_SNORM,
        VertexFormat::Uint16x2 => Format::R16G16_UINT,
        VertexFormat::Uint16x4 => Format::R16G16B16A16_UINT,
        VertexFormat::Sint16x2 => Format::R16G16_SINT,
        VertexFormat::Sint16x4 => Format::R16G16B16A16_SINT,
        VertexFormat::Unorm8x2 => Format::R8G8_UNORM,
        VertexFormat::Unorm8x4 => Format::R8G8B8A8_UNORM,
        VertexFormat::Snorm8x2 => Format::R8G8_SNORM,
        VertexFormat::Snorm8x4 => Format::R8G8B8A8_SNORM,
        VertexFormat::Uint8x2 => Format::R8G8_UINT,
        VertexFormat::Uint8x4 => Format::R8G8B8A8_UINT,
        VertexFormat::Sint8x2 => Format::R8G8_SINT,
        VertexFormat::Sint8x4 => Format::R8G8B8A8_SINT,
        VertexFormat::Unorm10_10_10_2 => Format::A2B10G10R10_UNORM_PACK32,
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
