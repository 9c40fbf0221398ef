//! Turns a list of shapes, of any length, into the vertices and indices of meshes.

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::renderer::data::{MeshData, ModelVertex};
use crate::renderer::error::limits;
use crate::renderer::math::Topology;

/// A longer list becomes several meshes, which also bounds the memory that building one takes.
const SHAPES_PER_MESH: usize = 1 << 20;
const _: () =
    assert!(3 * SHAPES_PER_MESH * (size_of::<ModelVertex>() + 4) <= limits::MAX_MESH_BYTES);

/// The most memory that the meshes of so many vertices and indices take.
pub(super) fn bytes(vertices: u64, indices: u64) -> u64 {
    let vertex_bytes = vertices.saturating_mul(size_of::<ModelVertex>() as u64);
    vertex_bytes
        .saturating_add(indices.saturating_mul(4))
        .saturating_add(size_of::<MeshData>() as u64)
}

/// Each mesh has only the vertices that it uses. Triangles with no normals get flat ones.
pub(super) fn split<C: Copy + Eq + Hash>(
    topology: Topology,
    corners: &[C],
    vertex: impl Fn(C) -> ModelVertex,
) -> impl Iterator<Item = (Vec<ModelVertex>, Vec<u32>)> {
    corners.chunks(SHAPES_PER_MESH * topology.corners()).map(move |corners| {
        if topology == Topology::Points {
            return unshared(corners.iter().map(|&corner| vertex(corner)).collect());
        }
        let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
        let indices = Vec::from_iter(corners.iter().map(|&corner| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(vertex(corner));
                vertices.len() as u32 - 1
            })
        }));
        if topology == Topology::Lines || vertices.iter().all(has_normal) {
            return (vertices, indices);
        }
        let triangles = indices.as_chunks::<3>().0.iter();
        let triangles = triangles.map(|triangle| flat(triangle.map(|n| vertices[n as usize])));
        unshared(Vec::from_iter(triangles).into_flattened())
    })
}

fn unshared(vertices: Vec<ModelVertex>) -> (Vec<ModelVertex>, Vec<u32>) {
    let indices = Vec::from_iter(0..vertices.len() as u32);
    (vertices, indices)
}

fn has_normal(vertex: &ModelVertex) -> bool {
    Vec3::from(vertex.normal).try_normalize().is_some()
}

fn flat(corners: [ModelVertex; 3]) -> [ModelVertex; 3] {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner.position).as_dvec3());
    let normal = (b - a).cross(c - a).try_normalize().map_or(Vec3::Z, |it| it.as_vec3()).into();
    corners
        .map(|it| if has_normal(&it) { it } else { ModelVertex { normal, tangent: [0; 4], ..it } })
}
