//! Geometry that lasts one frame. It is kept in the snapshot, and drawn from mapped memory.

use crate::renderer::data::{BoxExtents, MeshIndex, widen};
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::records::MeshRecord;
use crate::renderer::resources::MeshFormat;
use crate::renderer::util::footprint;

#[derive(Debug, Default)]
pub(crate) struct Transients {
    /// Of any types. Each run starts at a multiple of its own stride, so that one binding serves
    /// them all.
    pub vertices: Vec<u8>,
    pub indices: Vec<u32>,
    pub draws: Vec<Transient>,
}
footprint!(Transients: vertices, indices, draws);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transient {
    pub mesh: MeshRecord,
    pub extents: BoxExtents,
    /// Its place among the snapshot's draws.
    pub draw: u32,
    /// Of its vertices.
    #[cfg_attr(not(feature = "capture"), expect(dead_code, reason = "only a capture reads it"))]
    pub bytes: usize,
}

impl Transients {
    /// Checks and copies the geometry.
    pub fn add<I: MeshIndex>(
        &mut self,
        MeshFormat { layout, topology, .. }: MeshFormat,
        vertices: &[u8],
        indices: &[I],
    ) -> Result<(MeshRecord, BoxExtents)> {
        let start = self.vertices.len().next_multiple_of(layout.stride());
        let bytes = start + size_of_val(vertices) + 4 * (self.indices.len() + indices.len());
        if bytes > limits::MAX_MESH_BYTES {
            return Err(Error::MeshTooLarge { bytes });
        }
        topology.check(vertices.len() / layout.stride(), indices)?;

        let (bounds, extents) = layout.bounds(vertices);
        let mesh = MeshRecord {
            bounds,
            page: MeshRecord::TRANSIENT_PAGE,
            first_vertex: (start / layout.stride()) as u32,
            first_index: self.indices.len() as u32,
            index_count: indices.len() as u32,
        };
        self.vertices.resize(start, 0);
        self.vertices.extend_from_slice(vertices);
        self.indices.extend(widen(indices));
        Ok((mesh, extents))
    }

    pub fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.draws.clear();
    }
}
