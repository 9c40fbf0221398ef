//! Geometry in main memory, checked and ready to upload.

use std::fmt;

use glam::Vec3;

use super::{Bounds, Error, Result, Vertex, VertexFormat, VertexLayout, limits, measured};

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
    pub(crate) bounds: Bounds,
}
measured!(MeshData { layout, vertices, indices, bounds });

/// How wide a mesh's indices are on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexType {
    U16,
    U32,
}

impl IndexType {
    fn for_vertices(count: usize) -> Self {
        // 0xFFFF stays unused, because Metal always reads it as "restart".
        if count <= usize::from(u16::MAX) { Self::U16 } else { Self::U32 }
    }

    pub const fn bytes(self) -> usize {
        match self {
            Self::U16 => 2,
            Self::U32 => 4,
        }
    }
}

impl MeshData {
    /// Checks and copies the geometry. Indices are kept in 16 bits where they fit. A mesh may be
    /// empty, and then draws nothing.
    pub fn new<V: Vertex>(vertices: impl AsRef<[V]>, indices: impl AsRef<[u32]>) -> Result<Self> {
        let (vertices, indices) = (vertices.as_ref(), indices.as_ref());
        VertexLayout::of::<V>().check()?;

        let index_bytes = indices.len() * IndexType::for_vertices(vertices.len()).bytes();
        let bytes = size_of_val(vertices) + index_bytes;
        if bytes > limits::MAX_MESH_BYTES {
            return Err(Error::MeshTooLarge { bytes });
        }
        if indices.len() % 3 != 0 {
            return Err(Error::IncompleteTriangle { indices: indices.len() });
        }
        if let Some(position) = indices.iter().position(|&i| i as usize >= vertices.len()) {
            let (index, vertices) = (indices[position], vertices.len());
            return Err(Error::IndexOutOfRange { position, index, vertices });
        }
        Ok(Self::from_checked(vertices, indices))
    }

    pub(super) fn from_checked<V: Vertex>(vertices: &[V], indices: &[u32]) -> Self {
        let layout = VertexLayout::of::<V>();
        let indices = match IndexType::for_vertices(vertices.len()) {
            IndexType::U16 => {
                let narrow = Vec::from_iter(indices.iter().map(|&i| (i as u16).to_ne_bytes()));
                narrow.into_flattened().into()
            }
            IndexType::U32 => bytemuck::cast_slice(indices).into(),
        };
        let vertices: Box<[u8]> = bytemuck::cast_slice(vertices).into();
        Self { bounds: bounds(&layout, &vertices), layout, vertices, indices }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len() / self.layout.stride
    }

    /// The number of indices.
    pub fn index_count(&self) -> usize {
        self.indices.len() / self.index_type().bytes()
    }

    pub(crate) fn index_type(&self) -> IndexType {
        IndexType::for_vertices(self.vertex_count())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.vertices.len() + self.indices.len()
    }
}

/// A sphere round the positions at location 0, if they are plain floats.
fn bounds(layout: &VertexLayout, vertices: &[u8]) -> Bounds {
    let (offset, bytes) = match layout.attribute(0).map(|a| (a.format, a.offset)) {
        Some((VertexFormat::Float32x2, offset)) => (offset, 8),
        Some((VertexFormat::Float32x3 | VertexFormat::Float32x4, offset)) => (offset, 12),
        _ => return Bounds::EVERYWHERE,
    };
    Bounds::around(vertices.chunks_exact(layout.stride).map(|vertex| {
        let mut position = Vec3::ZERO;
        bytemuck::bytes_of_mut(&mut position)[..bytes].copy_from_slice(&vertex[offset..][..bytes]);
        position
    }))
}

impl fmt::Debug for MeshData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshData")
            .field("vertex", &self.layout.name)
            .field("vertices", &self.vertex_count())
            .field("indices", &self.index_count())
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Color, ColorVertex};
    use super::*;

    fn vertices(count: usize) -> Vec<ColorVertex> {
        (0..count).map(|x| ColorVertex::new([x as f32, 1.0, 2.0], Color::WHITE)).collect()
    }

    #[test]
    fn an_index_out_of_range_is_named() {
        let error = MeshData::new(vertices(3), [0, 1, 2, 0, 3, 1]).unwrap_err();
        assert_eq!(error, Error::IndexOutOfRange { position: 4, index: 3, vertices: 3 });
    }

    #[test]
    fn indices_come_in_threes() {
        let error = MeshData::new(vertices(3), [0, 1, 2, 0]).unwrap_err();
        assert_eq!(error, Error::IncompleteTriangle { indices: 4 });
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
        let bounds = MeshData::new(vertices(5), []).unwrap().bounds;
        assert_eq!((bounds.center, bounds.radius), ([2.0, 1.0, 2.0], 2.0));
    }
}
