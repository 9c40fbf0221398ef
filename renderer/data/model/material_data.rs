//! The numbers of a material, as the built-in shaders read them.

use bytemuck::{Pod, Zeroable};

/// A material's textures, each in the slot of its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Map {
    Color,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl Map {
    pub const ALL: [Self; MAPS] =
        [Self::Color, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];
}

pub(crate) const MAPS: usize = 5;

/// The start of `Material` in `material_stage.glsl`. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MaterialConstants {
    pub color: [f32; 4],
    pub emissive: [f32; 3],
    /// Pixels of a lower alpha are cut out.
    pub alpha_cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub maps: [UvTransform; MAPS],
    /// 1 if only its own colour and the draw's tint show.
    pub flat: f32,
    pub padding: [f32; 3],
}

/// How one of the textures is mapped onto a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct UvTransform {
    /// Two columns, which scale and turn the vertices' coordinates.
    pub matrix: [f32; 4],
    pub offset: [f32; 2],
    /// 1 to start from `second_uv`, and 0 from `uv`.
    pub second_uv: f32,
    /// 1 if there is such a texture.
    pub present: f32,
}

impl UvTransform {
    pub const IDENTITY: Self =
        Self { matrix: [1.0, 0.0, 0.0, 1.0], offset: [0.0; 2], second_uv: 0.0, present: 1.0 };
}

/// White, and somewhat rough.
impl Default for MaterialConstants {
    fn default() -> Self {
        let (normal_scale, occlusion_strength) = (1.0, 1.0);
        Self { color: [1.0; 4], roughness: 0.6, normal_scale, occlusion_strength, ..Self::zeroed() }
    }
}
