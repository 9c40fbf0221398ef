//! Geometry in main memory, checked and ready to upload.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::{BoundingSphere, BoxExtents, IndexType, MeshIndex, Vertex, VertexLayout, widen};
use crate::renderer::error::{Error, Label, Result, limits};
use crate::renderer::math::Topology;
use crate::renderer::util::{debug_as, measured};

/// One that is coarser than the mesh itself.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LevelOfDetail {
    pub indices: Range<u32>,
    pub below_pixels: f32,
}

pub(crate) type LevelsOfDetail = Arc<Vec<LevelOfDetail>>;

/// The vertices and indices that a [`Mesh`](crate::Mesh) is made from.
///
/// Each three indices make a triangle, whose front is the side from which they run
/// counter-clockwise.
///
/// ```
/// # use twinframe::{Color, ColorVertex, MeshData};
/// let corners = [
///     ColorVertex::new([-1.0, -1.0, 0.0], Color::RED),
///     ColorVertex::new([1.0, -1.0, 0.0], Color::GREEN),
///     ColorVertex::new([0.0, 1.0, 0.0], Color::BLUE),
/// ];
/// let triangle = MeshData::new(corners, [0, 1, 2])?;
/// # Ok::<(), twinframe::Error>(())
/// ```
#[derive(Clone)]
pub struct MeshData {
    pub(crate) layout: VertexLayout,
    pub(crate) vertices: Box<[u8]>,
    pub(crate) indices: Box<[u8]>,
    pub(crate) bounds: BoundingSphere,
    pub(crate) extents: BoxExtents,
    pub(crate) topology: Topology,
    pub(crate) keep_source: Option<bool>,
    pub(crate) label: Label,
    pub(crate) levels: Option<LevelsOfDetail>,
}
measured!(MeshData: layout, vertices, indices, bounds, extents, topology, keep_source, label, levels);

impl MeshData {
    /// Checks and copies triangles. Indices are kept in 16 bits where they fit, and else in 32.
    /// A mesh may be empty, and then draws nothing.
    pub fn new<V: Vertex, I: MeshIndex>(
        vertices: impl AsRef<[V]>,
        indices: impl AsRef<[I]>,
    ) -> Result<Self> {
        Self::with_topology(Topology::Triangles, vertices, indices)
    }

    /// The same for lines or points. Draw it with an effect of the same
    /// [topology](crate::EffectData::topology).
    pub fn with_topology<V: Vertex, I: MeshIndex>(
        topology: Topology,
        vertices: impl AsRef<[V]>,
        indices: impl AsRef<[I]>,
    ) -> Result<Self> {
        let layout = VertexLayout::of::<V>().check_stored()?;
        Self::with_layout(layout, topology, bytemuck::cast_slice(vertices.as_ref()), indices)
    }

    /// The same for vertices whose layout is known only at run time.
    pub fn with_layout<I: MeshIndex>(
        layout: VertexLayout,
        topology: Topology,
        vertices: &[u8],
        indices: impl AsRef<[I]>,
    ) -> Result<Self> {
        let (indices, stride) = (indices.as_ref(), layout.check_stored()?.stride());
        if !vertices.len().is_multiple_of(stride) {
            let cause = format!("{} bytes are not whole vertices of {stride}", vertices.len());
            return Err(Error::InvalidVertex { vertex: layout.name(), cause });
        }
        let count = vertices.len() / layout.stride();
        let bytes = vertices.len() + indices.len() * IndexType::for_vertices(count).bytes();
        if bytes > limits::MAX_MESH_BYTES {
            return Err(Error::MeshTooLarge { bytes });
        }
        topology.check(count, indices)?;
        Ok(Self { topology, ..Self::assemble(layout, vertices, indices) })
    }

    /// No triangles, for a mesh whose contents [come later](crate::Mesh::replace).
    pub fn empty<V: Vertex>() -> Result<Self> {
        Self::new::<V, u16>([], [])
    }

    pub(super) fn from_checked<V: Vertex, I: MeshIndex>(vertices: &[V], indices: &[I]) -> Self {
        Self::assemble(VertexLayout::of::<V>(), bytemuck::cast_slice(vertices), indices)
    }

    fn assemble<I: MeshIndex>(layout: VertexLayout, vertices: &[u8], indices: &[I]) -> Self {
        let wide = widen(indices);
        let indices = match IndexType::for_vertices(vertices.len() / layout.stride()) {
            IndexType::U16 => {
                Vec::from_iter(wide.map(|i| (i as u16).to_ne_bytes())).into_flattened()
            }
            IndexType::U32 => Vec::from_iter(wide.map(u32::to_ne_bytes)).into_flattened(),
        };
        let (bounds, extents) = layout.bounds(vertices);
        Self {
            layout,
            vertices: vertices.into(),
            indices: indices.into(),
            bounds,
            extents,
            topology: Topology::Triangles,
            keep_source: None,
            label: None,
            levels: None,
        }
    }

    /// What errors, captures and the [memory report](crate::Resources::memory_by_label) call the
    /// mesh that is made from this. A mesh keeps its label when it is replaced.
    #[must_use]
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Says that all of the mesh lies in the box between two corners, for culling and sorting.
    ///
    /// Without it, the bounds are those of the floats at location 0. Give them for packed
    /// positions, which only your shader can read, and for vertices that your shader moves. A
    /// packed mesh without bounds is never culled, and is sorted by its origin.
    #[must_use]
    pub fn bounds(self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        let corners = [min.into(), max.into()].map(Vec3::from);
        let is_known = corners.iter().all(|corner| corner.is_finite());
        match is_known {
            true => self.within(BoundingSphere::around(corners.into_iter())),
            false => self.within((BoundingSphere::INFINITE, BoxExtents::UNKNOWN)),
        }
    }

    /// Bounds that are not the vertices' own mean that a shader moves them, so the mesh is not flat.
    pub(crate) fn within(
        self,
        (bounds, BoxExtents(extents)): (BoundingSphere, BoxExtents),
    ) -> Self {
        if bounds == self.bounds {
            return self;
        }
        Self { bounds, extents: BoxExtents(extents.map(|it| it.max(1))), ..self }
    }

    /// Overrides [`Config::keep_sources`](crate::Config::keep_sources) for these contents.
    #[must_use]
    pub fn keep_source(self, keep: bool) -> Self {
        Self { keep_source: Some(keep), ..self }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len() / self.layout.stride()
    }

    /// The number of indices, at the finest level of detail.
    pub fn index_count(&self) -> usize {
        let all = self.indices.len() / self.index_type().bytes();
        self.levels.as_ref().map_or(all, |it| it[0].indices.start as usize)
    }

    /// The bytes of the vertices, as for a [buffer](crate::DrawCall::vertices).
    pub fn vertex_bytes(&self) -> &[u8] {
        &self.vertices
    }

    /// The lowest and the highest corner of a box that holds it. They are not finite if its [bounds](Self::bounds) are unknown.
    pub fn bounding_box(&self) -> [[f32; 3]; 2] {
        let (center, half_size) =
            (Vec3::from(self.bounds.center), self.extents.half_size(self.bounds.radius));
        [center - half_size, center + half_size].map(Into::into)
    }

    /// Those indices.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.all_indices().take(self.index_count())
    }

    /// Its vertices, which are of this type.
    pub(crate) fn typed<V: Vertex>(&self) -> impl Iterator<Item = V> {
        self.vertices.chunks_exact(size_of::<V>()).map(bytemuck::pod_read_unaligned)
    }

    /// An error if only a shader can read them.
    pub(super) fn positions(&self) -> Result<Vec<[f32; 3]>> {
        let all = self.vertices.chunks_exact(self.layout.stride());
        let all = Option::from_iter(all.map(|it| Some(self.layout.position(it)?.to_array())));
        let cause = "its positions are not 32-bit floats";
        all.ok_or_else(|| Error::NoTriangles { cause, label: self.label.clone() })
    }

    pub(super) fn all_indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.indices.chunks_exact(self.index_type().bytes()).map(|bytes| match *bytes {
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            _ => bytemuck::pod_read_unaligned(bytes),
        })
    }

    pub(crate) fn index_type(&self) -> IndexType {
        IndexType::for_vertices(self.vertex_count())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.vertices.len() + self.indices.len()
    }
}

debug_as!(
    MeshData,
    |it| "MeshData({} {}, {} indices)",
    it.vertex_count(),
    it.layout.name(),
    it.index_count()
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Color, ColorVertex};

    fn vertices(count: usize) -> Vec<ColorVertex> {
        (0..count).map(|x| ColorVertex::new([x as f32, 1.0, 2.0], Color::WHITE)).collect()
    }

    #[test]
    fn an_index_out_of_range_is_named() {
        let error = MeshData::new(vertices(3), [0, 1, 2, 0, 3, 1]).unwrap_err();
        assert_eq!(error, Error::IndexOutOfRange { position: 4, index: 3, vertices: 3 });
    }

    #[test]
    fn indices_make_whole_shapes() {
        let error = MeshData::new(vertices(3), [0, 1, 2, 0]).unwrap_err();
        assert_eq!(error, Error::IndexCount { indices: 4, topology: Topology::Triangles });
        assert!(MeshData::with_topology(Topology::Lines, vertices(3), [0_u16, 1, 2, 0]).is_ok());
        assert!(MeshData::with_topology(Topology::Lines, vertices(3), [0, 1, 2]).is_err());
        assert!(MeshData::with_topology(Topology::Points, vertices(3), [-1]).is_err());
    }

    #[test]
    fn indices_widen_only_when_they_must() {
        let narrow = MeshData::new(vertices(65_535), [0, 1, 65_534]).unwrap();
        assert_eq!(*narrow.indices, *bytemuck::cast_slice::<u16, u8>(&[0, 1, 65_534]));
        let wide = MeshData::new(vertices(65_536), [0, 1, 65_535]).unwrap();
        assert_eq!((wide.index_type(), wide.index_count()), (IndexType::U32, 3));
    }

    #[test]
    fn bounds_hold_every_vertex() {
        let bounds = MeshData::new(vertices(5), [0; 0]).unwrap().bounds;
        assert_eq!((bounds.center, bounds.radius), ([2.0, 1.0, 2.0], 2.0));
    }
}
