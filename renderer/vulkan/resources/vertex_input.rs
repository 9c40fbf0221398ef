//! How vertices, instances and a draw's values reach a vertex shader.

use std::mem::offset_of;

use ash::vk::{self, Format};

use crate::renderer::data::{PipelineData, VertexFormat};
use crate::renderer::records::GpuInstance;
use crate::renderer::shader::{MATERIAL_ROW_LOCATION, RECORD_LOCATION, Scalar};

pub(crate) const VERTEX_BINDING: u32 = 0;
pub(crate) const INSTANCE_BINDING: u32 = 1;
pub(crate) const VALUES_BINDING: u32 = 2;
pub(crate) const FIRST_STREAM_BINDING: u32 = 3;

/// How a [`GpuInstance`] reaches the inputs that `twinframe.glsl` declares: location, format, offset.
const INSTANCE_ATTRIBUTES: [(u32, VertexFormat, usize); 4] = [
    (12, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform)),
    (13, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform) + 16),
    (14, VertexFormat::Float32x4, offset_of!(GpuInstance, instance.transform) + 32),
    (15, VertexFormat::Unorm8x4, offset_of!(GpuInstance, instance.tint)),
];

/// For a draw call, all instances share one record and one set of values.
pub(super) fn vertex_input(
    data: &PipelineData,
    is_call: bool,
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let rate = if data.draws_sprites {
        vk::VertexInputRate::INSTANCE
    } else {
        vk::VertexInputRate::VERTEX
    };
    let for_each_draw =
        |binding, bytes| (binding, if is_call { 0 } else { bytes }, vk::VertexInputRate::INSTANCE);
    let bindings = [
        (data.layout.stride() > 0).then_some((VERTEX_BINDING, data.layout.stride(), rate)),
        Some(for_each_draw(INSTANCE_BINDING, size_of::<GpuInstance>())),
        (data.per_draw_bytes() > 0).then(|| for_each_draw(VALUES_BINDING, data.per_draw_bytes())),
    ];
    let streams = data.streams().zip(FIRST_STREAM_BINDING..);
    let bindings =
        bindings.into_iter().flatten().chain(streams.clone().map(|(stream, binding)| {
            let rate = if stream.is_per_instance { vk::VertexInputRate::INSTANCE } else { rate };
            (binding, stream.layout.stride(), rate)
        }));
    let bindings = bindings.map(|(binding, stride, input_rate)| {
        vk::VertexInputBindingDescription { binding, stride: stride as u32, input_rate }
    });

    let is_row = |location| data.is_material() && location == MATERIAL_ROW_LOCATION;
    let layouts =
        [(data.layout, VERTEX_BINDING)].into_iter().chain(streams.map(|it| (it.0.layout, it.1)));
    let of_vertices = layouts.flat_map(|(layout, binding)| {
        let own = layout.attributes().iter().filter(|it| !is_row(it.location));
        own.map(move |it| (binding, (it.location, it.format, it.offset)))
    });
    let of_values = data.per_draw_inputs().scan(0, |end, input| {
        let offset = std::mem::replace(end, *end + input.bytes());
        Some((input.location, value_format(input.scalar, input.components), offset))
    });
    let row = (MATERIAL_ROW_LOCATION, VertexFormat::Uint32, offset_of!(GpuInstance, effect_slot));
    let any_record = (RECORD_LOCATION, VertexFormat::Uint32, 0);
    let attributes = of_vertices
        .chain(INSTANCE_ATTRIBUTES.map(|attribute| (INSTANCE_BINDING, attribute)))
        .chain(data.is_material().then_some((INSTANCE_BINDING, row)))
        .chain(data.lacks_records().then_some((VERTEX_BINDING, any_record)))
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
