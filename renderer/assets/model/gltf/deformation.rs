//! A primitive's joint weights and morph targets. They make two meshes of it: one to pose, and one at rest.

use std::sync::Arc;

use glam::Vec3;
use gltf::json::mesh::{self, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::document::Document;
use super::primitive::Primitive;
use crate::renderer::assets::file::most_unpacked;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::model::meshes::Chunk;
use crate::renderer::data::{
    DeformationWriter, Deformer, MAX_INFLUENCES, MORPH_WORDS, MeshData, Morph, PosedMeshData,
    TreeData,
};
use crate::renderer::error::limits::{MAX_BUFFER_BYTES, MAX_JOINTS};
use crate::renderer::math::{Topology, Transform};

/// How a node's mesh stands when nothing animates it.
pub(super) struct RestPose {
    skin: Option<usize>,
    joints: Vec<Transform>,
    weights: Vec<f32>,
}

impl RestPose {
    pub fn new(tree: &TreeData, node: usize, skin: Option<usize>) -> Self {
        let joints = skin.iter().flat_map(|&it| &tree.skins[it].joints);
        let joints = joints.map(|&(node, unbind)| tree.nodes[node].transform * unbind).collect();
        Self { skin, joints, weights: tree.weights[tree.nodes[node].weights.clone()].into() }
    }
}

pub(super) struct Deformations<'a> {
    rest: &'a RestPose,
    /// Joints and their weights, four at a time.
    influences: Vec<[Accessor<'a>; 2]>,
    /// By vertex.
    morphs: Vec<Vec<Morph>>,
}

fn attribute(source: &mesh::Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    source.attributes.get(&Checked::Valid(semantic)).copied()
}

fn influence_sets(source: &mesh::Primitive) -> impl Iterator<Item = [Index<json::Accessor>; 2]> {
    let set = |n| {
        Some([attribute(source, Semantic::Joints(n))?, attribute(source, Semantic::Weights(n))?])
    };
    (0..MAX_INFLUENCES / 4).map_while(set)
}

fn targets(source: &mesh::Primitive) -> impl Iterator<Item = [Option<Index<json::Accessor>>; 3]> {
    source.targets.iter().flatten().map(|it| [it.positions, it.normals, it.tangents])
}

/// About what a primitive's posed mesh and records take, where its mesh at rest takes `own` bytes.
pub(super) fn bytes(
    document: &Document,
    source: &mesh::Primitive,
    has_skin: bool,
    own: u64,
) -> Read<u64> {
    let sets = if has_skin { influence_sets(source).count() as u64 } else { 0 };
    let mut morphs = 0_u64;
    for target in targets(source) {
        let each = target
            .into_iter()
            .flatten()
            .map(|it| Ok(document.accessor(it, 0)?.filled_count() as u64));
        morphs =
            morphs.saturating_add(each.collect::<Read<Vec<_>>>()?.into_iter().max().unwrap_or(0));
    }
    // A set of four influences takes a third of what a vertex does.
    let mesh =
        if sets + morphs > 0 { own.saturating_add((own / 3).saturating_mul(sets)) } else { 0 };
    Ok(mesh.saturating_add(morphs.saturating_mul(4 * MORPH_WORDS as u64)))
}

impl<'a> Deformations<'a> {
    /// `None` if it has neither.
    pub fn find(
        document: &'a Document,
        source: &mesh::Primitive,
        rest: &'a RestPose,
    ) -> Read<Option<Self>> {
        let Some(positions) = attribute(source, Semantic::Positions) else { return Ok(None) };
        let count = document.accessor(positions, 0)?.count;
        let sets = influence_sets(source).filter(|_| rest.skin.is_some());
        let sets = sets.map(|[joints, weights]| {
            Ok([document.accessor(joints, count)?, document.accessor(weights, count)?])
        });
        let (influences, mut morphs) = (sets.collect::<Read<Vec<_>>>()?, Vec::<Vec<Morph>>::new());
        if rest.weights.len() > MAX_JOINTS {
            return Err(format!("it has over {MAX_JOINTS} morph targets").into());
        }
        for (target, parts) in (0..).zip(targets(source)) {
            for (part, index) in parts.into_iter().enumerate().filter_map(|(n, it)| Some((n, it?)))
            {
                let changes = document.accessor(index, count)?;
                for (vertex, change) in changes
                    .filled()
                    .filter(|&it| it < count)
                    .map(|it| (it, Vec3::from(changes.floats(it))))
                {
                    if !change.is_finite() {
                        return Err(format!(
                            "morph target {target} has a number that is not finite"
                        )
                        .into());
                    } else if change != Vec3::ZERO {
                        morphs.resize_with(count, Vec::new);
                        change_of(&mut morphs[vertex], target)[part] = change;
                    }
                }
            }
        }
        Ok((influences.len() + morphs.len() > 0).then_some(Self { rest, influences, morphs }))
    }

    pub fn is_skinned(&self) -> bool {
        !self.influences.is_empty()
    }

    /// Adds both meshes, and returns the index of the one at rest.
    pub fn add_meshes(
        &self,
        primitive: &Primitive,
        chunk: Chunk<u32>,
        builder: &mut Builder,
    ) -> Read<usize> {
        let (RestPose { skin, joints, weights }, topology) = (self.rest, primitive.topology);
        let is_flat = topology == Topology::Triangles && !primitive.has_normals();
        let room = most_unpacked(builder.packed).min(MAX_BUFFER_BYTES as u64);
        let mut writer = DeformationWriter::new(&mut builder.deformations, is_flat);
        let (mut influences, mut bound) = (Vec::new(), Vec::with_capacity(chunk.vertices.len()));
        for (&vertex, &source) in chunk.vertices.iter().zip(&chunk.sources) {
            self.read_influences(source as usize, &mut influences)?;
            let morphs = self.morphs.get(source as usize).map_or(&[][..], |it| it);
            bound.push(writer.add(vertex, &influences, morphs));
            // Vertices that are split take more than was reserved.
            if writer.bytes() as u64 > room {
                return Err(format!(
                    "its joint weights and morph targets unpack to over the limit of {} MiB",
                    room >> 20
                )
                .into());
            }
        }
        let deformation = Arc::new(writer.finish(joints));

        let deformer = Deformer { records: &builder.deformations, joints, weights };
        let mut indices = chunk.indices;
        // A skin that mirrors a triangle would also turn its front to the back.
        if topology == Topology::Triangles && joints.iter().any(Transform::is_mirror) {
            for triangle in indices.as_chunks_mut::<3>().0 {
                let skins = triangle.iter().map(|&it| deformer.skin(bound[it as usize].record));
                if skins.filter(|it| it.determinant() < 0.0).count() >= 2 {
                    triangle.swap(1, 2);
                }
            }
        }
        let at_rest = deformer.vertices(&bound, &indices);
        let mesh = MeshData::with_topology(topology, bound, &indices)?.bounds([-1.0; 3], [1.0; 3]);
        let (at_rest, skin) =
            (builder.mesh(topology, at_rest, indices)?, skin.filter(|_| self.is_skinned()));
        builder.posed_mesh(PosedMeshData { at_rest, mesh, skin, deformation });
        Ok(at_rest)
    }

    /// Those with no weight may name any joint.
    fn read_influences(&self, vertex: usize, all: &mut Vec<(u32, f32)>) -> Read<()> {
        all.clear();
        for [joints, weights] in &self.influences {
            for (joint, weight) in
                joints.floats::<4>(vertex).into_iter().zip(weights.floats::<4>(vertex))
            {
                let count = self.rest.joints.len();
                if !weight.is_finite() {
                    return Err(format!("a joint's weight of vertex {vertex} is {weight}").into());
                } else if weight > 0.0 && !(0.0..count as f32).contains(&joint) {
                    return Err(format!("vertex {vertex} has joint {joint}, which is out of range: its skin has {count}").into());
                }
                all.extend((weight > 0.0).then_some((joint as u32, weight)));
            }
        }
        Ok(())
    }
}

/// The targets come in order.
fn change_of(morphs: &mut Vec<Morph>, target: u32) -> &mut [Vec3; 3] {
    if morphs.last().is_none_or(|it| it.0 != target) {
        morphs.push((target, [Vec3::ZERO; 3]));
    }
    let last = morphs.len() - 1;
    &mut morphs[last].1
}
