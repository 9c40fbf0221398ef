//! A vertex's stride and attributes as a value, from a type or given at run time.

use std::sync::LazyLock;

use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Attribute, BoundingSphere, BoxExtents, ColorVertex, Vertex, VertexFormat};
use crate::renderer::error::{DrawError, Error, Result, limits};
use crate::renderer::math::BYTE_SCALED;

/// What a [`Vertex`] type says, as a value. Two with the same stride and attributes are equal.
///
/// ```
/// # use twinframe::{Attribute, VertexFormat, VertexLayout};
/// let position = Attribute::new(0, VertexFormat::Float32x3, 0);
/// let layout = VertexLayout::new("from a file", 12, &[position])?;
/// # Ok::<(), twinframe::Error>(())
/// ```
// It is one pointer, since every mesh has one.
#[derive(Clone, Copy, Debug)]
pub struct VertexLayout(&'static VertexFields);

#[derive(Debug)]
struct VertexFields {
    name: Name,
    stride: usize,
    attributes: &'static [Attribute],
}

#[derive(Debug)]
enum Name {
    /// A constant cannot hold a type's name itself.
    OfType(fn() -> &'static str),
    Given(&'static str),
}

impl VertexLayout {
    /// That of a type.
    pub fn of<V: Vertex>() -> Self {
        Self(
            &const {
                let name = Name::OfType(std::any::type_name::<V>);
                VertexFields { name, stride: size_of::<V>(), attributes: V::ATTRIBUTES }
            },
        )
    }

    /// One whose vertices take `stride` bytes. Errors call it by the first `name` that an equal one was given.
    ///
    /// Each distinct one is kept until the program ends, up to [`limits::MAX_VERTEX_LAYOUTS`].
    pub fn new(name: &str, stride: usize, attributes: &[Attribute]) -> Result<Self> {
        type Kept = FxHashMap<(usize, Vec<Attribute>), VertexLayout>;
        static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
        let refusal = |cause| Error::InvalidVertex { vertex: "given at run time", cause };
        check_fields(stride, attributes).map_err(refusal)?;
        let (mut kept, key) = (KEPT.lock(), (stride, attributes.to_vec()));
        if kept.len() >= limits::MAX_VERTEX_LAYOUTS && !kept.contains_key(&key) {
            return Err(refusal(format!("the program has made {} others", kept.len())));
        }
        Ok(*kept.entry(key).or_insert_with(|| {
            let (name, attributes) =
                (Name::Given(Box::leak(name.into())), attributes.to_vec().leak());
            Self(Box::leak(Box::new(VertexFields { name, stride, attributes })))
        }))
    }

    /// The bytes from one vertex to the next.
    #[inline]
    pub fn stride(self) -> usize {
        self.0.stride
    }

    /// The fields that shaders may read.
    pub fn attributes(self) -> &'static [Attribute] {
        self.0.attributes
    }

    /// For messages only.
    pub(crate) fn name(self) -> &'static str {
        match self.0.name {
            Name::OfType(path) if path().contains('<') => path(),
            Name::OfType(path) => path().rsplit("::").next().unwrap_or_default(),
            Name::Given(name) => name,
        }
    }

    pub(crate) fn attribute(&self, location: u32) -> Option<&Attribute> {
        self.attributes().iter().find(|attribute| attribute.location == location)
    }

    /// Where the position at location 0 lies in a vertex, if it is plain floats.
    fn position_bytes(&self) -> Option<std::ops::Range<usize>> {
        let &Attribute { format, offset, .. } = self.attribute(0)?;
        match format {
            VertexFormat::Float32x2 => Some(offset..offset + 8),
            VertexFormat::Float32x3 | VertexFormat::Float32x4 => Some(offset..offset + 12),
            _ => None,
        }
    }

    /// That of the first of these vertices.
    pub(crate) fn position(&self, vertices: &[u8]) -> Option<Vec3> {
        self.position_bytes().map(|bytes| point(&vertices[bytes]))
    }

    /// A sphere and a box round the positions.
    pub(crate) fn bounds(&self, vertices: &[u8]) -> (BoundingSphere, BoxExtents) {
        let Some(bytes) = self.position_bytes() else {
            return (BoundingSphere::INFINITE, BoxExtents::UNKNOWN);
        };
        BoundingSphere::around(
            vertices.chunks_exact(self.stride()).map(|vertex| point(&vertex[bytes.clone()])),
        )
    }

    /// Refuses what [`ColorVertex::new`] could not.
    pub(crate) fn check_colors(&self, vertices: &[u8]) -> Result<(), DrawError> {
        let is_refused = |bytes| {
            let ColorVertex { position, color } = bytemuck::pod_read_unaligned(bytes);
            color == BYTE_SCALED && position[0].is_nan()
        };
        match *self == Self::of::<ColorVertex>()
            && vertices.chunks_exact(self.stride()).any(is_refused)
        {
            true => Err(DrawError::Color),
            false => Ok(()),
        }
    }

    pub(crate) fn check(self) -> Result<Self> {
        let checked = check_fields(self.stride(), self.attributes());
        checked.map(|()| self).map_err(|cause| Error::InvalidVertex { vertex: self.name(), cause })
    }

    /// The same, for vertices that are stored.
    pub(crate) fn check_stored(self) -> Result<Self> {
        match self.stride() {
            0 => Err(Error::InvalidVertex { vertex: self.name(), cause: wrong_stride(0) }),
            _ => self.check(),
        }
    }
}

fn wrong_stride(stride: usize) -> String {
    format!("its size, {stride}, must be a multiple of 4 up to {}", limits::MAX_VERTEX_BYTES)
}

fn check_fields(stride: usize, attributes: &[Attribute]) -> Result<(), String> {
    if stride > limits::MAX_VERTEX_BYTES || !stride.is_multiple_of(4) {
        return Err(wrong_stride(stride));
    }
    for (index, &Attribute { location, format, offset }) in attributes.iter().enumerate() {
        let (_, component_bytes, components) = format.shape();
        let fault = if location >= limits::MAX_ATTRIBUTES {
            "is past 7, the last one for vertices"
        } else if attributes[..index].iter().any(|earlier| earlier.location == location) {
            "is given twice"
        } else if offset.saturating_add(component_bytes * components) > stride {
            "reaches past the end of the vertex"
        } else if offset % component_bytes != 0 {
            "has an offset that is not a multiple of its component's size"
        } else {
            continue;
        };
        return Err(format!("location {location} {fault}"));
    }
    Ok(())
}

fn point(floats: &[u8]) -> Vec3 {
    let mut at = Vec3::ZERO;
    bytemuck::bytes_of_mut(&mut at)[..floats.len()].copy_from_slice(floats);
    at
}

impl PartialEq for VertexLayout {
    fn eq(&self, other: &Self) -> bool {
        (self.stride(), self.attributes()) == (other.stride(), other.attributes())
    }
}

impl Eq for VertexLayout {}

impl std::hash::Hash for VertexLayout {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.stride(), self.attributes()).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::super::VertexFormat::*;
    use super::*;

    fn refusal(stride: usize, attributes: &[(u32, VertexFormat, usize)]) -> String {
        let attributes = attributes.iter().map(|&(l, f, o)| Attribute::new(l, f, o));
        let made = VertexLayout::new("Test", stride, &Vec::from_iter(attributes));
        made.and_then(VertexLayout::check_stored).unwrap_err().to_string()
    }

    #[test]
    fn each_fault_in_a_layout_is_named() {
        assert!(refusal(0, &[]).contains("multiple of 4"));
        assert!(refusal(6, &[]).contains("multiple of 4"));
        assert!(refusal(4096, &[]).contains("up to 2048"));
        assert!(refusal(16, &[(8, Float32, 0)]).contains("location 8 is past 7"));
        assert!(refusal(16, &[(1, Float32, 0), (1, Float32, 4)]).contains("given twice"));
        assert!(refusal(16, &[(0, Float32x3, 8)]).contains("past the end"));
        assert!(refusal(16, &[(0, Float32, usize::MAX)]).contains("past the end"));
        assert!(refusal(16, &[(0, Float32, 2)]).contains("not a multiple"));
    }
}
