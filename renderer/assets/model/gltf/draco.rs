//! Primitives that Draco has compressed.

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value};

use super::document::{Document, index};
use crate::renderer::assets::model::builder::{Builder, Read};

/// Gives each such primitive plain accessors.
pub(super) fn unpack(document: &mut Document, builder: &mut Builder) -> Read<()> {
    for mesh in 0..document.root.meshes.len() {
        for number in 0..document.root.meshes[mesh].primitives.len() {
            let written = &document.json["meshes"][mesh]["primitives"][number];
            let Some(packed) = written["extensions"].get("KHR_draco_mesh_compression").cloned()
            else {
                continue;
            };
            let mut primitive = document.root.meshes[mesh].primitives[number].clone();
            unpack_one(document, (&mut primitive, &packed), builder)
                .map_err(|cause| format!("mesh {mesh}: {cause}"))?;
            document.root.meshes[mesh].primitives[number] = primitive;
        }
    }
    Ok(())
}

fn unpack_one(
    document: &mut Document,
    (primitive, packed): (&mut json::mesh::Primitive, &Value),
    builder: &mut Builder,
) -> Read<()> {
    builder.progress.check()?;
    let view = index(&packed["bufferView"]).ok_or("its Draco data has no buffer view")?;
    let mesh = decode(document.view(view)?.0, builder.room_to_unpack())?;
    let points = mesh.num_points();
    builder
        .reserve_unpacked("its Draco data", size_of_val(mesh.faces()) as u64 + 4 * points as u64)?;
    for (semantic, accessor) in &mut primitive.attributes {
        let name = json::serialize::to_value(semantic).unwrap_or_default();
        let Some(id) = name.as_str().and_then(|it| packed["attributes"][it].as_u64()) else {
            continue;
        };
        let attribute = u32::try_from(id).ok().and_then(|it| mesh.attribute_by_unique_id(it));
        let attribute =
            attribute.ok_or_else(|| format!("its Draco data has no attribute {id}, for {name}"))?;
        let mut plain = document.get(*accessor, "accessor")?.clone();
        let kind = component_type(attribute)
            .ok_or_else(|| format!("Draco's type for {name} is not one of glTF"))?;
        let size = kind.size() * usize::from(attribute.num_components());
        if !matches!(plain.type_, Valid(it) if it.multiplicity() == usize::from(attribute.num_components()))
        {
            return Err(format!("its Draco data for {name} is not of its accessor's type").into());
        }
        builder.reserve_unpacked("its Draco data", points as u64 * size as u64)?;
        plain.component_type = Valid(GenericComponentType(kind));
        *accessor =
            add_accessor(document, plain, points, values(attribute, points, size).ok_or(DAMAGED)?)?;
    }
    if matches!(primitive.mode, Valid(Mode::Triangles | Mode::TriangleStrip)) {
        let indices =
            Vec::from_iter(mesh.faces().iter().flatten().flat_map(|it| it.0.to_le_bytes()));
        let plain = json::deserialize::from_str(
            r#"{"componentType": 5125, "count": 0, "type": "SCALAR"}"#,
        )?;
        primitive.indices = Some(add_accessor(document, plain, 3 * mesh.num_faces(), indices)?);
        primitive.mode = Valid(Mode::Triangles);
    }
    Ok(())
}

const DAMAGED: &str = "its Draco data is damaged";

fn decode(bytes: &[u8], room: u64) -> Read<Mesh> {
    // The decoder's tables take several times what the faces do.
    let limits = DecodeLimits::default()
        .with_max_decoded_bytes(room)
        .with_max_points(room / 32)
        .with_max_faces(room / 64);
    let mut mesh = Mesh::new();
    let decoded =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded
        .map_err(|cause| format!("{DAMAGED}, or would unpack to more than the limit ({cause})"))?;
    Ok(mesh)
}

fn component_type(attribute: &PointAttribute) -> Option<ComponentType> {
    Some(match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    })
}

/// Draco stores equal values once.
fn values(attribute: &PointAttribute, points: usize, size: usize) -> Option<Vec<u8>> {
    let (stride, mut all) =
        (usize::try_from(attribute.byte_stride()).ok()?, Vec::with_capacity(points * size));
    for point in 0..u32::try_from(points).ok()? {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        all.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
    }
    Some(all)
}

fn add_accessor(
    document: &mut Document,
    like: json::Accessor,
    count: usize,
    bytes: Vec<u8>,
) -> Read<Index<json::Accessor>> {
    let view = document.add_buffer(bytes, None)?;
    let buffer_view = Some(document.root.push(view));
    Ok(document.root.push(json::Accessor {
        buffer_view,
        byte_offset: None,
        count: count.into(),
        sparse: None,
        ..like
    }))
}
