//! What a vertex is made of.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{BoundingSphere, BoxExtents, VertexFormat};
use crate::renderer::error::{DrawError, Error, Result, limits};
use crate::renderer::math::{BYTE_SCALED, Color};
use crate::renderer::util::measured;

/// A type that a mesh's vertices can have. Location 0 is its position. Its size must be a
/// multiple of 4 bytes.
///
/// ```
/// use std::mem::offset_of;
/// use twinframe::{Attribute, Vertex, VertexFormat};
///
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Grass {
///     position: [f32; 3],
///     sway: f32,
/// }
///
/// impl Vertex for Grass {
///     const ATTRIBUTES: &[Attribute] = &[
///         Attribute::new(0, VertexFormat::Float32x3, offset_of!(Grass, position)),
///         Attribute::new(1, VertexFormat::Float32, offset_of!(Grass, sway)),
///     ];
/// }
/// ```
pub trait Vertex: Pod {
    /// The fields that shaders may read.
    const ATTRIBUTES: &'static [Attribute];
}

/// One field of a [`Vertex`], as a vertex shader sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub(crate) location: u32,
    pub(crate) format: VertexFormat,
    pub(crate) offset: usize,
}

impl Attribute {
    /// The field `offset` bytes into the vertex goes to `layout(location = ...)`, from 0 to 7.
    pub const fn new(location: u32, format: VertexFormat, offset: usize) -> Self {
        Self { location, format, offset }
    }
}

/// A [`Vertex`] type as a value. It is one pointer, since every mesh has one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexLayout(&'static VertexFields);

#[derive(Debug)]
pub(crate) struct VertexFields {
    name: Name,
    pub stride: usize,
    pub attributes: &'static [Attribute],
}

#[derive(Debug)]
enum Name {
    /// A constant cannot hold a type's name itself.
    OfType(fn() -> &'static str),
    #[cfg(any(test, feature = "capture"))]
    Given(&'static str),
}

impl std::ops::Deref for VertexLayout {
    type Target = VertexFields;

    #[inline]
    fn deref(&self) -> &VertexFields {
        self.0
    }
}

impl VertexLayout {
    pub fn of<V: Vertex>() -> Self {
        Self(
            &const {
                let name = Name::OfType(std::any::type_name::<V>);
                VertexFields { name, stride: size_of::<V>(), attributes: V::ATTRIBUTES }
            },
        )
    }

    /// One that no type has. It is never freed.
    #[cfg(any(test, feature = "capture"))]
    pub fn leak(name: &'static str, stride: usize, attributes: Vec<Attribute>) -> Self {
        let (name, attributes) = (Name::Given(name), attributes.leak());
        Self(Box::leak(Box::new(VertexFields { name, stride, attributes })))
    }

    /// For messages only. Two types with the same fields are the same layout.
    pub fn name(self) -> &'static str {
        match self.name {
            Name::OfType(path) if path().contains('<') => path(),
            Name::OfType(path) => path().rsplit("::").next().unwrap_or_default(),
            #[cfg(any(test, feature = "capture"))]
            Name::Given(name) => name,
        }
    }

    pub fn attribute(&self, location: u32) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.location == location)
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
    #[cfg(feature = "capture")]
    pub fn position(&self, vertices: &[u8]) -> Option<Vec3> {
        self.position_bytes().map(|bytes| point(&vertices[bytes]))
    }

    /// A sphere and a box round the positions.
    pub fn bounds(&self, vertices: &[u8]) -> (BoundingSphere, BoxExtents) {
        let Some(bytes) = self.position_bytes() else {
            return (BoundingSphere::INFINITE, BoxExtents::UNKNOWN);
        };
        BoundingSphere::around(
            vertices.chunks_exact(self.stride).map(|vertex| point(&vertex[bytes.clone()])),
        )
    }

    /// Refuses what [`ColorVertex::new`] could not.
    pub fn check_colors(&self, vertices: &[u8]) -> Result<(), DrawError> {
        let is_refused = |bytes| {
            let ColorVertex { position, color } = bytemuck::pod_read_unaligned(bytes);
            color == BYTE_SCALED && position[0].is_nan()
        };
        match *self == Self::of::<ColorVertex>()
            && vertices.chunks_exact(self.stride).any(is_refused)
        {
            true => Err(DrawError::Color),
            false => Ok(()),
        }
    }

    pub fn check(self) -> Result<Self> {
        let refuse = |cause| Err(Error::InvalidVertex { vertex: self.name(), cause });
        let VertexFields { stride, attributes, .. } = *self.0;
        if !(4..=limits::MAX_VERTEX_BYTES).contains(&stride) || stride % 4 != 0 {
            let most = limits::MAX_VERTEX_BYTES;
            return refuse(format!("its size, {stride}, must be a multiple of 4 up to {most}"));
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
            return refuse(format!("location {location} {fault}"));
        }
        Ok(self)
    }
}

fn point(floats: &[u8]) -> Vec3 {
    let mut at = Vec3::ZERO;
    bytemuck::bytes_of_mut(&mut at)[..floats.len()].copy_from_slice(floats);
    at
}

impl PartialEq for VertexLayout {
    fn eq(&self, other: &Self) -> bool {
        (self.stride, self.attributes) == (other.stride, other.attributes)
    }
}

impl Eq for VertexLayout {}

impl std::hash::Hash for VertexLayout {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.stride, self.attributes).hash(state);
    }
}

/// The vertex of the built-in vertex-colour effect.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ColorVertex {
    /// Location 0.
    pub position: [f32; 3],
    /// Location 1: sRGB, and straight alpha.
    pub color: [u8; 4],
}
measured!(ColorVertex: position, color);

impl ColorVertex {
    /// A vertex at `position`. A mesh is refused if one of its colours has a channel above 16.
    pub fn new(position: impl Into<[f32; 3]>, color: impl Into<Color>) -> Self {
        match color.into() {
            color if color.is_byte_scaled() => Self { position: [f32::NAN; 3], color: BYTE_SCALED },
            color => Self { position: position.into(), color: color.to_bytes() },
        }
    }
}

impl Vertex for ColorVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x3, offset_of!(Self, position)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, color)),
    ];
}

/// The vertex of models, and of the built-in [`Material`](crate::Material)s.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    /// Location 0.
    pub position: [f32; 3],
    /// Location 1: sRGB, and straight alpha.
    pub color: [u8; 4],
    /// Location 2: straight out of the surface.
    pub normal: [f32; 3],
    /// Location 3: the direction in which the texture's X runs, times 127. The last number is -127 where the
    /// texture is mirrored, and else 127. Leave it all 0 to have it worked out for each pixel.
    pub tangent: [i8; 4],
    /// Location 4: texture coordinates, from 0, 0 at its top left to 1, 1.
    pub uv: [f32; 2],
    /// Location 5: a second set, which some models use for some of their textures.
    pub second_uv: [f32; 2],
}
measured!(ModelVertex: position, color, normal, tangent, uv, second_uv);

impl ModelVertex {
    /// A white vertex.
    pub fn new(
        position: impl Into<[f32; 3]>,
        normal: impl Into<[f32; 3]>,
        uv: impl Into<[f32; 2]>,
    ) -> Self {
        let (position, normal, uv) = (position.into(), normal.into(), uv.into());
        Self { position, color: [255; 4], normal, tangent: [0; 4], uv, second_uv: uv }
    }
}

impl Vertex for ModelVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x3, offset_of!(Self, position)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, color)),
        Attribute::new(2, VertexFormat::Float32x3, offset_of!(Self, normal)),
        Attribute::new(3, VertexFormat::Snorm8x4, offset_of!(Self, tangent)),
        Attribute::new(4, VertexFormat::Float32x2, offset_of!(Self, uv)),
        Attribute::new(5, VertexFormat::Float32x2, offset_of!(Self, second_uv)),
    ];
}

#[cfg(test)]
mod tests {
    use super::super::VertexFormat::*;
    use super::*;

    fn refusal(stride: usize, attributes: &[(u32, VertexFormat, usize)]) -> String {
        let attributes = attributes.iter().map(|&(l, f, o)| Attribute::new(l, f, o));
        VertexLayout::leak("Test", stride, attributes.collect()).check().unwrap_err().to_string()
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
