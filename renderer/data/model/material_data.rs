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
    Layer(MaterialMap),
}

impl Map {
    pub fn in_slot(slot: usize) -> Option<Self> {
        let basic =
            [Self::Color, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];
        basic.into_iter().chain(MaterialMap::ALL.map(Self::Layer)).nth(slot)
    }

    pub fn slot(self) -> usize {
        match self {
            Self::Color => 0,
            Self::MetallicRoughness => 1,
            Self::Normal => 2,
            Self::Occlusion => 3,
            Self::Emissive => 4,
            Self::Layer(it) => MAPS + it as usize,
        }
    }

    /// If not, it holds data.
    pub fn is_color(self) -> bool {
        matches!(
            self,
            Self::Color
                | Self::Emissive
                | Self::Layer(MaterialMap::SheenColor | MaterialMap::SpecularColor)
        )
    }
}

/// Those that every material can have, and those with its layers' too.
pub(crate) const MAPS: usize = 5;
pub(crate) const ALL_MAPS: usize = MAPS + MaterialMap::ALL.len();

/// A texture that multiplies one number of a [`Material`](crate::Material)'s layers, with its channels as in glTF.
/// They are in slots 5 to 13, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaterialMap {
    /// Red.
    Clearcoat,
    /// Green.
    ClearcoatRoughness,
    /// Normals for the coat, which is otherwise smooth.
    ClearcoatNormal,
    /// An sRGB colour.
    SheenColor,
    /// Alpha.
    SheenRoughness,
    /// Alpha.
    Specular,
    /// An sRGB colour.
    SpecularColor,
    /// Red.
    Transmission,
    /// Green.
    Thickness,
}

impl MaterialMap {
    const ALL: [Self; 9] = [
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
        Self::Specular,
        Self::SpecularColor,
        Self::Transmission,
        Self::Thickness,
    ];
}

/// `Layers` in `material_layers.glsl`. Only a material that has any stores them, after its [`MaterialConstants`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Layers {
    pub specular_color: [f32; 3],
    pub specular: f32,
    pub sheen_color: [f32; 3],
    pub sheen_roughness: f32,
    /// For each unit of the world.
    pub absorption: [f32; 3],
    /// In the mesh's units.
    pub thickness: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub ior: f32,
    pub transmission: f32,
    pub padding: [f32; 3],
    pub maps: [UvTransform; ALL_MAPS - MAPS],
}

impl Layers {
    /// `FEATURES` in `material_layers.glsl`.
    pub fn features(&self) -> u32 {
        let maps = self.maps.map(|it| it.present > 0.0);
        let has_specular_map =
            maps[MaterialMap::Specular as usize] || maps[MaterialMap::SpecularColor as usize];
        let layers = [
            self.clearcoat > 0.0,
            self.sheen_color != [0.0; 3],
            has_specular_map
                || (self.specular, self.specular_color, self.ior) != (1.0, [1.0; 3], 1.5),
            self.transmission > 0.0,
        ];
        maps.into_iter().chain(layers).rfold(0, |bits, it| bits << 1 | u32::from(it))
    }

    /// White light becomes this linear colour over this distance.
    pub fn set_attenuation(&mut self, color: [f32; 3], distance: f32) {
        self.absorption =
            color.map(|it| (-it.clamp(1e-6, 1.0).ln() / distance).clamp(0.0, 1e30) + 0.0);
    }
}

/// None.
impl Default for Layers {
    fn default() -> Self {
        Self {
            specular_color: [1.0; 3],
            specular: 1.0,
            clearcoat_normal_scale: 1.0,
            ior: 1.5,
            ..Self::zeroed()
        }
    }
}

/// Where one of a material's maps lies.
pub(crate) fn placement<'a>(
    surface: &'a mut MaterialConstants,
    layers: &'a mut Layers,
    map: Map,
) -> &'a mut UvTransform {
    match map {
        Map::Layer(it) => &mut layers.maps[it as usize],
        _ => &mut surface.maps[map.slot()],
    }
}

/// The start of `MaterialRow` in `material_stage.glsl`. Colours are linear.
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
    /// 1 if it is not lit. Only a surface shader has to be told.
    pub unlit: f32,
    pub padding: [f32; 2],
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
