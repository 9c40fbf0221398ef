//! How the vertices of a mesh follow joints and morph targets. `twinframe.glsl` does the same sums on the GPU.
//!
//! A model has one buffer of *records*, and each posed vertex says where its own starts. In 32-bit words:
//!
//! ```text
//! record     = | morphs << 16, is_flat << 15, influences | influence... | morph... |
//! influence  = | weight << 16, joint |                     weights are divided by their sum
//! morph      = | target | position x 3 | normal x 3 | tangent x 3 |     only targets that change the vertex
//! ```
#![cfg_attr(not(feature = "models"), expect(dead_code, reason = "only a reader makes one"))]

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3, Vec3A, Vec4};

use crate::renderer::data::{MeshData, ModelVertex, PosedVertex, face_normal};
use crate::renderer::error::Result;
use crate::renderer::math::{Topology, Transform};

/// What a target adds to a vertex's position, normal and tangent.
pub(crate) type Morph = (u32, [Vec3; 3]);

pub(crate) const MORPH_WORDS: usize = 10;
pub(crate) const MAX_INFLUENCES: u32 = IS_FLAT - 1;
/// The vertex belongs to one triangle, which was given no normals. So it has that triangle's, in any pose.
const IS_FLAT: u32 = 1 << 15;

/// The lowest and the highest corner.
type Corners = [Vec3; 2];

const NOWHERE: Corners = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// What it takes to bound one mesh in any pose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Deformation {
    /// For each joint, or for none, the centre and the half size of a box round the vertices that follow it. A blend of
    /// joints leaves a vertex between where each would put it, so these boxes, moved, hold the mesh.
    boxes: Vec<(Option<u32>, [Vec3; 2])>,
    /// For each morph target, a box round all its changes of position.
    reaches: Vec<(u32, Corners)>,
    /// The joint that most vertices follow, and whether that mirrors at rest, which its triangles are wound for.
    main_joint: Option<(u32, bool)>,
}

/// Makes the records of one mesh.
pub(crate) struct DeformationWriter<'a> {
    records: &'a mut Vec<u8>,
    is_flat: bool,
    /// Each with the number of its vertices.
    boxes: BTreeMap<Option<u32>, (Corners, usize)>,
    reaches: BTreeMap<u32, Corners>,
}

impl<'a> DeformationWriter<'a> {
    pub fn new(records: &'a mut Vec<u8>, is_flat: bool) -> Self {
        Self { records, is_flat, boxes: BTreeMap::new(), reaches: BTreeMap::new() }
    }

    /// The influences are joints with weights above 0. There are fewer than 65,536 morphs.
    pub fn add(
        &mut self,
        vertex: ModelVertex,
        influences: &[(u32, f32)],
        morphs: &[Morph],
    ) -> PosedVertex {
        let record = (self.records.len() / 4) as u32;
        let mut write = |words: &[u32]| self.records.extend_from_slice(bytemuck::cast_slice(words));
        write(&[
            (morphs.len() << 16 | influences.len()) as u32 | if self.is_flat { IS_FLAT } else { 0 }
        ]);
        let most = influences.iter().map(|it| it.1).fold(0.0, f32::max);
        for (joint, weight) in influences {
            write(&[((weight / most * 65_535.0).round() as u32) << 16 | joint]);
        }
        for (target, changes) in morphs {
            write(&[*target]);
            write(bytemuck::cast_slice(changes));
            grow(self.reaches.entry(*target).or_default(), changes[0]);
        }
        let joints = influences.iter().map(|it| Some(it.0));
        for joint in joints.chain(influences.is_empty().then_some(None)) {
            let (corners, count) = self.boxes.entry(joint).or_insert((NOWHERE, 0));
            grow(corners, vertex.position.into());
            *count += 1;
        }
        PosedVertex { vertex, record }
    }

    /// Of all the model's records so far.
    pub fn bytes(&self) -> usize {
        self.records.len()
    }

    pub fn finish(self, joints_at_rest: &[Transform]) -> Deformation {
        let main_joint = self.boxes.iter().max_by_key(|it| it.1.1).and_then(|it| *it.0);
        let main_joint = main_joint.map(|it| (it, joints_at_rest[it as usize].is_mirror()));
        let boxes = self
            .boxes
            .into_iter()
            .map(|(it, ([min, max], _))| (it, [min.midpoint(max), (max - min) / 2.0]));
        Deformation {
            boxes: boxes.collect(),
            reaches: self.reaches.into_iter().collect(),
            main_joint,
        }
    }
}

fn grow([min, max]: &mut Corners, point: Vec3) {
    (*min, *max) = (min.min(point), max.max(point));
}

impl Deformation {
    /// A box that holds the mesh. A joint or a weight that is not given leaves it as it was bound.
    #[inline]
    pub fn bounds(&self, joints: &[Transform], weights: &[f32]) -> Corners {
        let (mut shift, mut growth) = (Vec3::ZERO, Vec3::ZERO);
        for (target, [min, max]) in &self.reaches {
            let weight = weights.get(*target as usize).unwrap_or(&0.0);
            shift += weight * min.midpoint(*max);
            growth += weight.abs() * (max - min) / 2.0;
        }
        let [mut min, mut max] = NOWHERE.map(Vec3A::from);
        for &(joint, [center, half_size]) in &self.boxes {
            let joint =
                joint.and_then(|it| joints.get(it as usize)).unwrap_or(&Transform::IDENTITY);
            let Mat4 { x_axis, y_axis, z_axis, w_axis } = (*joint).into();
            let (center, half) = (center + shift, half_size + growth);
            let center = x_axis * center.x + y_axis * center.y + z_axis * center.z + w_axis;
            let half = x_axis.abs() * half.x + y_axis.abs() * half.y + z_axis.abs() * half.z;
            let [low, high] = [center - half, center + half].map(Vec3A::from_vec4);
            (min, max) = (min.min(low), max.max(high));
        }
        [min.into(), max.into()]
    }

    /// Whether these joints turn its triangles round.
    #[inline]
    pub fn is_mirrored(&self, joints: &[Transform]) -> bool {
        let differs = |(joint, at_rest)| Some(joints.get(joint as usize)?.is_mirror() != at_rest);
        self.main_joint.and_then(differs) == Some(true)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.boxes) + size_of_val(&*self.reaches)
    }
}

/// A pose, as one mesh sees it.
#[derive(Clone, Copy)]
pub(crate) struct Deformer<'a> {
    /// All of the model's.
    pub records: &'a [u8],
    pub joints: &'a [Transform],
    pub weights: &'a [f32],
}

impl Deformer<'_> {
    /// A mesh of [`PosedVertex`], as one of [`ModelVertex`].
    pub fn mesh(&self, bound: &MeshData, is_mirrored: bool) -> Result<MeshData> {
        let mut indices = Vec::from_iter(bound.indices());
        if is_mirrored && bound.topology == Topology::Triangles {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
        }
        let vertices = self.vertices(&Vec::from_iter(bound.typed()), &indices);
        MeshData::with_topology(bound.topology, vertices, indices)
    }

    pub fn vertices(&self, bound: &[PosedVertex], indices: &[u32]) -> Vec<ModelVertex> {
        let mut all = Vec::from_iter(bound.iter().map(|&it| self.vertex(it)));
        if bound.first().is_some_and(|it| self.counts(it.record) & IS_FLAT != 0) {
            for triangle in indices.as_chunks::<3>().0 {
                let normal = face_normal(triangle.map(|it| all[it as usize]));
                triangle.iter().for_each(|&it| all[it as usize].normal = normal);
            }
        }
        all
    }

    fn vertex(&self, PosedVertex { vertex, record }: PosedVertex) -> ModelVertex {
        let tangent = Vec4::from(vertex.tangent.map(f32::from)) / 127.0;
        let mut vectors = [vertex.position.into(), vertex.normal.into(), tangent.truncate()];
        for morph in self.record(record)[1].chunks_exact(4 * MORPH_WORDS) {
            let target: u32 = bytemuck::pod_read_unaligned(&morph[..4]);
            let changes: [Vec3; 3] = bytemuck::pod_read_unaligned(&morph[4..]);
            let weight = self.weights.get(target as usize).unwrap_or(&0.0);
            vectors = [0, 1, 2].map(|n| vectors[n] + weight * changes[n]);
        }
        let skin = self.skin(record);
        let axes = Mat3::from_mat4(skin);
        let side = if axes.determinant() < 0.0 { -tangent.w } else { tangent.w };
        let tangent = (axes * vectors[2]).try_normalize().map_or(Vec4::ZERO, |it| it.extend(side));
        ModelVertex {
            position: (axes * vectors[0] + skin.w_axis.truncate()).into(),
            normal: (axes.inverse_or_zero().transpose() * vectors[1]).normalize_or_zero().into(),
            tangent: tangent.to_array().map(|it| (it * 127.0).round() as i8),
            ..vertex
        }
    }

    /// The blend of a vertex's joints.
    pub fn skin(&self, record: u32) -> Mat4 {
        let influences =
            self.record(record)[0].as_chunks().0.iter().map(|&it| u32::from_ne_bytes(it));
        let total = influences.clone().map(|it| (it >> 16) as f32).sum::<f32>();
        let each = influences.map(|it| {
            let joint = self.joints.get((it & 0xffff) as usize).unwrap_or(&Transform::IDENTITY);
            Mat4::from(*joint) * ((it >> 16) as f32 / total)
        });
        if total > 0.0 { each.sum() } else { Mat4::IDENTITY }
    }

    fn counts(&self, record: u32) -> u32 {
        bytemuck::pod_read_unaligned(&self.records[4 * record as usize..][..4])
    }

    /// Its influences and its morphs.
    fn record(&self, record: u32) -> [&[u8]; 2] {
        let (counts, rest) = (self.counts(record), &self.records[4 * (record as usize + 1)..]);
        let (influences, rest) = rest.split_at(4 * (counts & MAX_INFLUENCES) as usize);
        [influences, &rest[..4 * MORPH_WORDS * (counts >> 16) as usize]]
    }
}
