//! One primitive's geometry, as it was bound and with no morph.

use glam::{Vec3, Vec4};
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
}

struct Attributes<'a> {
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    tangents: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    uvs: [Option<Accessor<'a>>; 2],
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
    ) -> Read<Option<Self>> {
        let Some(attributes) = Attributes::find(document, source, uv_sets)? else {
            return Ok(None);
        };
        let count = attributes.positions.count;
        let corners = match source.indices.map(|it| document.accessor(it, 0)).transpose()? {
            Some(indices) => Vec::from_iter((0..indices.count).map(|n| indices.index(n))),
            None => Vec::from_iter(0..u32::try_from(count)?),
        };
        let Checked::Valid(mode) = source.mode else { return Err("its mode is unknown".into()) };
        let (topology, corners) = as_list(mode, corners);
        topology.check(count, &corners)?;
        Ok(Some(Self { topology, corners, attributes }))
    }

    pub fn has_normals(&self) -> bool {
        self.attributes.normals.is_some()
    }

    pub fn vertex(&self, number: u32) -> ModelVertex {
        self.attributes.vertex(number as usize)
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
    ) -> Read<Option<Self>> {
        let index = |semantic| source.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = index(Semantic::Positions) else { return Ok(None) };
        let positions = document.accessor(positions, 0)?;
        let open =
            |index: Option<_>| index.map(|it| document.accessor(it, positions.count)).transpose();
        let get = |semantic| open(index(semantic));

        Ok(Some(Self {
            normals: get(Semantic::Normals)?,
            tangents: get(Semantic::Tangents)?,
            colors: get(Semantic::Colors(0))?,
            uvs: [get(Semantic::TexCoords(first_uv))?, get(Semantic::TexCoords(second_uv))?],
            positions,
        }))
    }

    fn vertex(&self, n: usize) -> ModelVertex {
        let vector =
            |it: &Option<Accessor>| it.as_ref().map_or(Vec3::ZERO, |it| it.floats(n).into());
        let (position, normal) = (Vec3::from(self.positions.floats(n)), vector(&self.normals));
        let tangent: Vec4 = self.tangents.as_ref().map_or(Vec4::ZERO, |it| it.floats(n).into());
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
