//! Wavefront OBJ, and its MTL files.
//!
//! They are parsed here because the crates for them keep 32-bit positions, ignore smoothing groups,
//! and give up a whole file over one line that they do not expect.

mod library;
mod materials;
mod parser;
mod smoothing;
mod statements;
mod texture_options;

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use self::library::{BRIGHTEST_FRACTION, Library};
use self::parser::{Corner, Group, Obj};
use self::smoothing::SmoothNormals;
use super::builder::{Builder, NOWHERE, Read, grow, part_bytes};
use super::{meshes, polygon};
use crate::renderer::assets::text;
use crate::renderer::data::{
    Map, MaterialData, ModelMesh, ModelNode, ModelVertex, NodePose, PartData,
};
use crate::renderer::math::{Color, Topology, Transform};

pub(super) fn read(bytes: Cow<[u8]>, builder: &mut Builder) -> Read<()> {
    let mut obj = parser::parse(&text::decode(&bytes), builder)?;
    drop(bytes);
    obj.groups.iter().try_for_each(|group| reserve(&obj, group, builder))?;
    let library = Library::load(&obj.libraries, builder);
    let materials = materials::of_groups(&obj.groups, &library, builder)?;

    triangulate(&mut obj);
    let (smooth, origin) = (SmoothNormals::new(&obj), local_origin(&obj));
    let white = full_brightness(&obj.colors);
    for (Group { state, corners, .. }, material) in obj.groups.iter().zip(materials) {
        let vertex = |corner: Corner| {
            let position = (obj.position(&corner) - origin.as_dvec3()).as_vec3();
            let smooth = || Some(smooth.at(state.smoothing, &corner)?.as_vec3());
            let normal = obj.normal(&corner).or_else(smooth).unwrap_or_default();
            let uv = obj.uv(&corner).unwrap_or_default();
            let color = obj.color(&corner).map_or(Vec3::ONE, |color| color / white);
            let color = Color::from(color.to_array()).to_bytes();
            // OBJ counts from the bottom of a picture.
            ModelVertex { color, ..ModelVertex::new(position, normal, [uv.x, 1.0 - uv.y]) }
        };
        let (topology, unlit) = (state.topology, state.topology != Topology::Triangles);
        let normal_map =
            Some(material.surface.maps[Map::Normal.slot()]).filter(|it| it.present > 0.0 && !unlit);
        let name = state.material.as_deref().unwrap_or("");
        let material =
            builder.material(MaterialData { topology, unlit, ..material }, [name, ""], &None);
        let node = node_for(&state.name, origin, builder);
        for mut chunk in meshes::split(topology, corners, vertex) {
            normal_map.into_iter().for_each(|it| chunk.generate_tangents(it));
            let mesh = builder.mesh(topology, chunk.vertices, chunk.indices)?;
            let (name, transform) =
                (state.name.to_string(), Transform::IDENTITY.translated(origin));
            builder.add_part(PartData {
                name,
                mesh,
                material,
                transform,
                node,
                instance: None,
                variants: None,
            })?;
        }
    }
    Ok(())
}

/// Each object is a node with a mesh, whatever its materials.
fn node_for(name: &str, origin: Vec3, builder: &mut Builder) -> usize {
    let (nodes, number) = (&mut builder.tree.nodes, builder.tree.meshes.len());
    if nodes.last().is_none_or(|it| it.name != name) {
        let rest = NodePose { translation: origin, ..NodePose::default() };
        let (name, transform) = (String::from(name), Transform::IDENTITY.translated(origin));
        builder.tree.meshes.push(ModelMesh {
            name: name.clone(),
            nodes: vec![number],
            ..<_>::default()
        });
        let (subtree, mesh) = (number..number + 1, Some(number));
        nodes.push(ModelNode {
            name,
            subtree,
            rest,
            transform,
            local: transform,
            mesh,
            ..<_>::default()
        });
    }
    nodes.len() - 1
}

/// Counts a group against the model's limit.
fn reserve(obj: &Obj, group: &Group, builder: &mut Builder) -> Read<()> {
    let Group { state, corners, faces, .. } = group;
    let indices = match state.topology {
        Topology::Triangles => 3 * (corners.len() - 2 * faces.len()) as u64,
        _ => corners.len() as u64,
    };
    let is_flat = state.smoothing == 0 && corners.iter().any(|it| obj.normal(it).is_none());
    let listed = obj.positions.len().max(obj.uvs.len()).max(obj.normals.len()) as u64;
    let vertices = if is_flat { indices } else { indices.min(listed) };
    builder.reserve(
        format_args!("the object \"{:.80}\"", state.name),
        meshes::bytes(vertices, indices)
            + part_bytes(&state.name, 1)
            + size_of::<ModelNode>() as u64,
    )
}

/// Replaces the corners of faces with those of triangles.
fn triangulate(obj: &mut Obj) {
    let mut groups = std::mem::take(&mut obj.groups);
    for group in groups.iter_mut().filter(|group| group.faces.iter().any(|&count| count > 3)) {
        let (mut triangles, mut rest) = (Vec::new(), &group.corners[..]);
        for count in std::mem::take(&mut group.faces) {
            let face;
            (face, rest) = rest.split_at(count as usize);
            polygon::triangulate(face, |corner| obj.position(&corner), &mut triangles);
        }
        group.corners = triangles;
    }
    obj.groups = groups;
}

/// The point that vertices are measured from, and that the parts' transforms then add back.
///
/// It is 0 unless the model is so far away, as a survey's coordinates are, that 32-bit positions
/// would lose its shape: their step is 2 mm from 16,384 m on, and half a metre at a UTM northing.
fn local_origin(obj: &Obj) -> Vec3 {
    let corners = obj.groups.iter().flat_map(|group| &group.corners);
    let [min, max] = corners.map(|corner| obj.position(corner)).fold(NOWHERE, grow);
    let (center, size) = (min.midpoint(max), (max - min).max_element());
    let distance = center.abs().max_element();
    let is_far = distance > size * if distance > 16_384.0 { 4.0 } else { 1024.0 };
    if is_far { center } else { DVec3::ZERO }.as_vec3()
}

/// What a full channel is in this file's vertex colours: 1 or 255.
fn full_brightness(colors: &[Option<Vec3>]) -> f32 {
    let colors = || colors.iter().flatten();
    let above = |limit: f32| colors().filter(|color| color.max_element() > limit).count();
    let are_whole = colors().all(|color| color.fract() == Vec3::ZERO);
    let are_bytes = are_whole && above(1.0) > 0 || 2 * above(BRIGHTEST_FRACTION) > colors().count();
    if are_bytes { 255.0 } else { 1.0 }
}
