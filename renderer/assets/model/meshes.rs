//! Turns a list of shapes, of any length, into the vertices and indices of meshes.

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::renderer::data::{MeshData, ModelVertex, face_normal};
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

/// The vertices and indices of one mesh.
pub(super) struct Chunk<C> {
    pub vertices: Vec<ModelVertex>,
    /// The corner that each vertex was made from.
    pub sources: Vec<C>,
    pub indices: Vec<u32>,
}

/// Each mesh has only the vertices that it uses. Triangles with no normals get flat ones, and then share no vertex.
pub(super) fn split<C: Copy + Eq + Hash>(
    topology: Topology,
    corners: &[C],
    vertex: impl Fn(C) -> ModelVertex,
) -> impl Iterator<Item = Chunk<C>> {
    corners.chunks(SHAPES_PER_MESH * topology.corners()).map(move |corners| {
        let unshared = |vertices| Chunk {
            vertices,
            sources: corners.into(),
            indices: (0..corners.len() as u32).collect(),
        };
        if topology == Topology::Points {
            return unshared(corners.iter().map(|&corner| vertex(corner)).collect());
        }
        let (mut sources, mut numbers) = (Vec::new(), FxHashMap::default());
        let indices = Vec::from_iter(corners.iter().map(|&corner| {
            *numbers.entry(corner).or_insert_with(|| {
                sources.push(corner);
                sources.len() as u32 - 1
            })
        }));
        let vertices = Vec::from_iter(sources.iter().map(|&corner| vertex(corner)));
        if topology == Topology::Lines || vertices.iter().all(has_normal) {
            return Chunk { vertices, sources, indices };
        }
        let triangles = indices.as_chunks::<3>().0.iter();
        let triangles = triangles.map(|triangle| flat(triangle.map(|n| vertices[n as usize])));
        unshared(Vec::from_iter(triangles).into_flattened())
    })
}

fn has_normal(vertex: &ModelVertex) -> bool {
    Vec3::from(vertex.normal).try_normalize().is_some()
}

fn flat(corners: [ModelVertex; 3]) -> [ModelVertex; 3] {
    let normal = face_normal(corners);
    corners
        .map(|it| if has_normal(&it) { it } else { ModelVertex { normal, tangent: [0; 4], ..it } })
}
