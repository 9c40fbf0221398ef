//! One primitive's geometry, in its rest pose.

use glam::{Mat3, Mat4, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::document::Document;
use crate::renderer::assets::model::builder::Read;
use crate::renderer::assets::model::meshes;
use crate::renderer::data::ModelVertex;
use crate::renderer::math::{Color, Topology};

pub(super) struct Primitive<'a> {
    pub topology: Topology,
    /// A list of shapes, by the numbers of their vertices.
    pub corners: Vec<u32>,
    attributes: Attributes<'a>,
    pose: &'a Pose<'a>,
}

/// How a mesh stands when nothing animates it.
pub(super) struct Pose<'a> {
    /// Of its morph targets.
    pub weights: &'a [f32],
    pub joints: Option<Vec<Mat4>>,
}

struct Attributes<'a> {
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    tangents: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    uvs: [Option<Accessor<'a>>; 2],
    /// For each morph target in use: its weight, and its changes to positions, normals and
    /// tangents.
    morphs: Vec<(f32, [Option<Accessor<'a>>; 3])>,
    /// Joints and their weights, four at a time.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
}

/// The most memory that a primitive's meshes take, from its counts.
pub(super) fn bytes(document: &Document, source: &mesh::Primitive) -> Read<u64> {
    let attribute = |semantic| source.attributes.get(&Checked::Valid(semantic)).copied();
    let count = |accessor| document.accessor(accessor, 0).map(|it| it.count as u64);
    let Some(listed) = attribute(Semantic::Positions).map(count).transpose()? else { return Ok(0) };
    let corners = source.indices.map(count).transpose()?.unwrap_or(listed);
    let is_flat = attribute(Semantic::Normals).is_none();
    // How many indices a corner becomes, and whether each of them has a vertex to itself.
    let (each, is_unshared) = match source.mode {
        Checked::Valid(Mode::Points) => (1, true),
        Checked::Valid(Mode::Lines) => (1, false),
        Checked::Valid(Mode::LineLoop | Mode::LineStrip) => (2, false),
        Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => (3, is_flat),
        _ => (1, is_flat),
    };
    let indices = corners.saturating_mul(each);
    Ok(meshes::bytes(if is_unshared { indices } else { listed.min(corners) }, indices))
}

impl<'a> Primitive<'a> {
    /// `uv_sets` are the texture coordinates that its material uses. `None` if it has no positions.
    pub fn read(
        document: &'a Document,
        source: &mesh::Primitive,
        uv_sets: [u32; 2],
        pose: &'a Pose,
    ) -> Read<Option<Self>> {
        let Some(attributes) = Attributes::find(document, source, uv_sets, pose)? else {
            return Ok(None);
        };
        let count = attributes.positions.count;
        let corners = match source.indices.map(|it| document.accessor(it, 0)).transpose()? {
            Some(indices) => Vec::from_iter((0..indices.count).map(|n| indices.index(n))),
            None => Vec::from_iter(0..u32::try_from(count)?),
        };
        let Checked::Valid(mode) = source.mode else { return Err("its mode is unknown".into()) };
        let (topology, mut corners) = as_list(mode, corners);
        topology.check(count, &corners)?;

        // A skin that mirrors a triangle would also turn its front to the back.
        let is_mirror = |matrix: &Mat4| matrix.determinant() < 0.0;
        if topology == Topology::Triangles
            && let Some(joints) = pose.joints.as_ref().filter(|it| it.iter().any(is_mirror))
        {
            for triangle in corners.as_chunks_mut::<3>().0 {
                let skins = triangle.iter().filter_map(|&n| attributes.skin(n as usize, joints));
                if skins.filter(is_mirror).count() >= 2 {
                    triangle.swap(1, 2);
                }
            }
        }
        Ok(Some(Self { topology, corners, attributes, pose }))
    }

    pub fn has_normals(&self) -> bool {
        self.attributes.normals.is_some()
    }

    pub fn vertex(&self, number: u32) -> ModelVertex {
        self.attributes.vertex(number as usize, self.pose)
    }
}

/// Unrolls strips, fans and loops. Corners that make no whole shape are left over, as on a GPU.
fn as_list(mode: Mode, mut corners: Vec<u32>) -> (Topology, Vec<u32>) {
    if mode == Mode::LineLoop && corners.len() > 1 {
        corners.push(corners[0]);
    }
    let threes = corners.windows(3);
    let (topology, mut list) = match mode {
        Mode::Points => (Topology::Points, corners),
        Mode::Lines => (Topology::Lines, corners),
        Mode::LineLoop | Mode::LineStrip => {
            (Topology::Lines, corners.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => (Topology::Triangles, corners),
        Mode::TriangleStrip => {
            let turned =
                threes.enumerate().flat_map(|(n, it)| [it[0], it[1 + n % 2], it[2 - n % 2]]);
            (Topology::Triangles, turned.collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, threes.flat_map(|it| [it[1], it[2], corners[0]]).collect())
        }
    };
    list.truncate(list.len() - list.len() % topology.corners());
    (topology, list)
}

impl<'a> Attributes<'a> {
    fn find(
        document: &'a Document,
        source: &mesh::Primitive,
        [first_uv, second_uv]: [u32; 2],
        pose: &Pose,
    ) -> Read<Option<Self>> {
        let index = |semantic| source.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = index(Semantic::Positions) else { return Ok(None) };
        let positions = document.accessor(positions, 0)?;
        let open =
            |index: Option<_>| index.map(|it| document.accessor(it, positions.count)).transpose();
        let get = |semantic| open(index(semantic));

        let targets = pose.weights.iter().zip(source.targets.iter().flatten());
        let morphs = targets.filter(|&(&weight, _)| weight != 0.0).map(|(&weight, target)| {
            Ok((weight, [open(target.positions)?, open(target.normals)?, open(target.tangents)?]))
        });
        let mut influences = Vec::new();
        while let set = influences.len() as u32
            && let Some(both) = get(Semantic::Joints(set))?.zip(get(Semantic::Weights(set))?)
        {
            influences.push(both);
        }
        Ok(Some(Self {
            normals: get(Semantic::Normals)?,
            tangents: get(Semantic::Tangents)?,
            colors: get(Semantic::Colors(0))?,
            uvs: [get(Semantic::TexCoords(first_uv))?, get(Semantic::TexCoords(second_uv))?],
            morphs: morphs.collect::<Read<_>>()?,
            influences,
            positions,
        }))
    }

    fn vertex(&self, n: usize, pose: &Pose) -> ModelVertex {
        let vector =
            |it: &Option<Accessor>| it.as_ref().map_or(Vec3::ZERO, |it| it.floats(n).into());
        let (mut position, mut normal) =
            (Vec3::from(self.positions.floats(n)), vector(&self.normals));
        let mut tangent = self.tangents.as_ref().map_or(Vec4::ZERO, |it| it.floats(n).into());
        for (weight, [positions, normals, tangents]) in &self.morphs {
            position += *weight * vector(positions);
            normal += *weight * vector(normals);
            tangent += *weight * vector(tangents).extend(0.0);
        }
        if let Some(skin) = pose.joints.as_ref().and_then(|joints| self.skin(n, joints)) {
            let axes = Mat3::from_mat4(skin);
            position = axes * position + skin.w_axis.truncate();
            normal = axes.inverse_or_zero().transpose() * normal;
            tangent = (axes * tangent.truncate()).extend(tangent.w * axes.determinant().signum());
        }

        let tangent = tangent.truncate().try_normalize().map(|it| it.extend(tangent.w.signum()));
        let color = self.colors.as_ref().map_or([255; 4], |colors| {
            let [r, g, b, a] = colors.floats(n);
            Color::from_linear([r, g, b, if colors.components < 4 { 1.0 } else { a }]).to_bytes()
        });
        let [uv, second_uv] = self.uvs.each_ref().map(|it| vector(it).truncate().into());
        ModelVertex {
            position: position.into(),
            color,
            normal: normal.normalize_or_zero().into(),
            tangent: tangent.unwrap_or_default().to_array().map(|it| (it * 127.0).round() as i8),
            uv,
            second_uv,
        }
    }

    /// The blend of a vertex's joints, if it has any.
    fn skin(&self, n: usize, joints: &[Mat4]) -> Option<Mat4> {
        let influences = self.influences.iter().flat_map(|(numbers, weights)| {
            numbers.floats::<4>(n).into_iter().zip(weights.floats::<4>(n))
        });
        let sum: Mat4 =
            influences.filter_map(|(it, weight)| Some(*joints.get(it as usize)? * weight)).sum();
        (sum.w_axis.w > 0.0).then(|| sum / sum.w_axis.w)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mode_becomes_a_list() {
        let list = |mode, count| as_list(mode, Vec::from_iter(0..count)).1;
        assert_eq!(list(Mode::LineLoop, 3), [0, 1, 1, 2, 2, 0]);
        assert_eq!(list(Mode::LineStrip, 3), [0, 1, 1, 2]);
        assert_eq!(list(Mode::TriangleStrip, 5), [0, 1, 2, 1, 3, 2, 2, 3, 4]);
        assert_eq!(list(Mode::TriangleFan, 4), [1, 2, 0, 2, 3, 0]);
        assert_eq!(list(Mode::Triangles, 5), [0, 1, 2]);
        for mode in [Mode::Lines, Mode::LineLoop, Mode::TriangleStrip, Mode::TriangleFan] {
            assert!(list(mode, 0).is_empty() && list(mode, 1).is_empty());
        }
    }
}
