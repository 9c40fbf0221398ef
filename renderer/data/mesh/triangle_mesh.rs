//! Bare triangles, for physics and picking.

use super::MeshData;
use crate::renderer::error::Result;
use crate::renderer::math::{Topology, Transform};

/// Triangles in one space, as a physics crate takes them. Their fronts are counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleMesh {
    /// Vertices at one place are not merged.
    pub positions: Vec<[f32; 3]>,
    /// Indices into those.
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleMesh {
    /// Adds a mesh's finest triangles, as `transform` places them. Lines and points add nothing.
    pub fn add(&mut self, mesh: &MeshData, transform: impl Into<Transform>) -> Result<()> {
        if mesh.topology != Topology::Triangles {
            return Ok(());
        }
        let (transform, first) = (transform.into(), self.positions.len() as u32);
        self.positions
            .extend(mesh.positions()?.into_iter().map(|it| transform.transform_point(it)));
        let (mut indices, is_mirror) = (mesh.indices().map(|it| first + it), transform.is_mirror());
        let all = std::iter::from_fn(|| Some([indices.next()?, indices.next()?, indices.next()?]));
        self.triangles.extend(all.map(|[a, b, c]| if is_mirror { [a, c, b] } else { [a, b, c] }));
        Ok(())
    }
}
