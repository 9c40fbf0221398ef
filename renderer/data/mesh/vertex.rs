//! What a vertex is made of.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::VertexFormat;
use crate::renderer::math::{BYTE_SCALED, Color};
use crate::renderer::shader::RECORD_LOCATION;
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

/// For an effect whose vertex shader works from `gl_VertexIndex` alone. No mesh has it.
impl Vertex for () {
    const ATTRIBUTES: &[Attribute] = &[];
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

/// That of a triangle's front.
pub(crate) fn face_normal(corners: [ModelVertex; 3]) -> [f32; 3] {
    let [a, b, c] = corners.map(|it| glam::Vec3::from(it.position).as_dvec3());
    (b - a).cross(c - a).try_normalize().map_or([0.0, 0.0, 1.0], |it| it.as_vec3().into())
}

/// The vertex of a mesh that is skinned or morphed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PosedVertex {
    /// As it was bound to the skin, with no morph.
    pub vertex: ModelVertex,
    /// Where its record starts among the model's [deformations](crate::renderer::data::Deformation).
    pub record: u32,
}

impl Vertex for PosedVertex {
    const ATTRIBUTES: &[Attribute] = &{
        let record =
            Attribute::new(RECORD_LOCATION, VertexFormat::Uint32, offset_of!(Self, record));
        let own = ModelVertex::ATTRIBUTES;
        [own[0], own[1], own[2], own[3], own[4], own[5], record]
    };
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
