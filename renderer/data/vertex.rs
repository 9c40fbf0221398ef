//! What a vertex is made of.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::reflect::Scalar;
use super::{Color, Error, Result, limits, measured};

/// A type that a mesh's vertices can have. Location 0 is its position.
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

/// How an [`Attribute`] is stored. Every Vulkan device reads all of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexFormat {
    /// `f32`, read as `float`.
    Float32,
    /// `[f32; 2]`, read as `vec2`.
    Float32x2,
    /// `[f32; 3]`, read as `vec3`.
    Float32x3,
    /// `[f32; 4]`, read as `vec4`.
    Float32x4,
    /// `[u8; 4]`, read as a `vec4` from 0 to 1.
    Unorm8x4,
}

impl VertexFormat {
    /// What a shader reads it as, the bytes in one component, and the number of components.
    const fn shape(self) -> (Scalar, usize, usize) {
        match self {
            Self::Float32 => (Scalar::Float, 4, 1),
            Self::Float32x2 => (Scalar::Float, 4, 2),
            Self::Float32x3 => (Scalar::Float, 4, 3),
            Self::Float32x4 => (Scalar::Float, 4, 4),
            Self::Unorm8x4 => (Scalar::Float, 1, 4),
        }
    }

    pub(super) const fn scalar(self) -> Scalar {
        self.shape().0
    }
}

/// A [`Vertex`] type as a value, checked.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct VertexLayout {
    /// For messages only. Two types with the same fields are the same layout.
    pub name: &'static str,
    pub stride: usize,
    pub attributes: &'static [Attribute],
}

impl VertexLayout {
    pub fn of<V: Vertex>() -> Self {
        let name = std::any::type_name::<V>();
        Self { name, stride: size_of::<V>(), attributes: V::ATTRIBUTES }
    }

    pub fn attribute(&self, location: u32) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.location == location)
    }

    pub fn check(self) -> Result<Self> {
        let refuse = |cause| Err(Error::InvalidVertex { vertex: self.name, cause });
        let Self { stride, attributes, .. } = self;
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

impl PartialEq for VertexLayout {
    fn eq(&self, other: &Self) -> bool {
        (self.stride, self.attributes) == (other.stride, other.attributes)
    }
}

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
measured!(ColorVertex { position, color });

impl ColorVertex {
    /// A vertex at `position`.
    pub fn new(position: impl Into<[f32; 3]>, color: impl Into<Color>) -> Self {
        Self { position: position.into(), color: color.into().to_bytes() }
    }
}

impl Vertex for ColorVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x3, offset_of!(Self, position)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, color)),
    ];
}

#[cfg(test)]
mod tests {
    use super::VertexFormat::*;
    use super::*;

    fn refusal(stride: usize, attributes: &[(u32, VertexFormat, usize)]) -> String {
        let attributes = attributes.iter().map(|&(l, f, o)| Attribute::new(l, f, o));
        let attributes = Vec::from_iter(attributes).leak();
        VertexLayout { name: "Test", stride, attributes }.check().unwrap_err().to_string()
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
