//! The built-in effects for textured meshes: lit, and unlit.

use super::{EffectData, Texture};
use crate::renderer::data::{
    Blend, Color, Label, MAPS, Map, ModelVertex, Placement, Surface, built_in_shader,
};

/// A material's textures are in the slots below this.
pub(super) const SLOTS: usize = MAPS;

/// A bit for each slot whose map holds data and not colour.
pub(super) const DATA_SLOTS: u16 =
    1 << Map::MetallicRoughness as u16 | 1 << Map::Normal as u16 | 1 << Map::Occlusion as u16;

/// A built-in look for meshes of [`ModelVertex`], after glTF's metallic-roughness model. Its colour
/// is its own, times its colour map's, the vertices' and the draw's tint.
///
/// Pass it to [`Resources::effect`](crate::Resources::effect), or turn it into [`EffectData`] to
/// change its render state. For [`Effect::set_texture`](crate::Effect::set_texture), its maps are in
/// slots 0 to 4: colour, metallic-roughness, normal, occlusion and emissive.
///
/// ```
/// # use twinframe::prelude::*;
/// let gold = Material::lit().color(Color::hex(0xffd770)).metallic(1.0).roughness(0.3);
/// let glass = Material::lit().color(Color::BLUE.with_alpha(0.3));
/// let glass = EffectData::from(glass).two_sided(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Material {
    pub(super) surface: Surface,
    pub(super) textures: [Option<Texture>; MAPS],
    pub(super) unlit: bool,
    pub(super) label: Label,
    /// Whether its emissive light has been given, even as none.
    pub(super) has_emissive: bool,
    pub(super) has_bad_color: bool,
}

impl Material {
    /// One that is shaded by the view's [lights](crate::Frame::add_light). It starts white, not
    /// metal, and with a roughness of 0.6.
    pub fn lit() -> Self {
        Self {
            surface: Surface::default(),
            textures: Default::default(),
            unlit: false,
            label: None,
            has_emissive: false,
            has_bad_color: false,
        }
    }

    /// One that shows its colour as it is.
    pub fn unlit() -> Self {
        Self { unlit: true, ..Self::lit() }
    }

    /// Its own colour. With an alpha below 1 it blends, unless it has an
    /// [alpha mask](Self::alpha_mask) or its effect names another [`Blend`].
    pub fn color(mut self, color: impl Into<Color>) -> Self {
        self.surface.color = self.checked(color.into());
        self
    }

    /// From 0, for plastic, wood or stone, to 1 for bare metal.
    pub fn metallic(mut self, metallic: f32) -> Self {
        self.surface.metallic = metallic;
        self
    }

    /// From 0, for polished, to 1 for matt.
    pub fn roughness(mut self, roughness: f32) -> Self {
        self.surface.roughness = roughness;
        self
    }

    /// The light that it gives off, which lights nothing else.
    pub fn emissive(mut self, color: impl Into<Color>, intensity: f32) -> Self {
        let [r, g, b, _] = self.checked(color.into());
        self.surface.emissive = [r, g, b].map(|channel| channel * intensity);
        Self { has_emissive: true, ..self }
    }

    /// Cuts out what has an alpha below `cutoff`, as for leaves.
    pub fn alpha_mask(mut self, cutoff: f32) -> Self {
        self.surface.alpha_cutoff = cutoff;
        self
    }

    /// An sRGB texture that multiplies its colour and alpha.
    pub fn color_map(self, texture: &Texture) -> Self {
        self.map(Map::Color, texture)
    }

    /// A texture of data whose green multiplies the roughness, and
    /// whose blue multiplies the metallic value.
    pub fn metallic_roughness_map(self, texture: &Texture) -> Self {
        self.map(Map::MetallicRoughness, texture)
    }

    /// A texture of normals, with red to the right, green up the picture, and blue outwards.
    pub fn normal_map(self, texture: &Texture) -> Self {
        self.map(Map::Normal, texture)
    }

    /// A texture of data whose red multiplies the ambient light.
    pub fn occlusion_map(self, texture: &Texture) -> Self {
        self.map(Map::Occlusion, texture)
    }

    /// An sRGB texture that multiplies the [emissive](Self::emissive) light, which is white unless it is given.
    pub fn emissive_map(mut self, texture: &Texture) -> Self {
        if !self.has_emissive {
            self.surface.emissive = [1.0; 3];
        }
        self.map(Map::Emissive, texture)
    }

    /// The effect's [label](EffectData::label).
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// In linear light.
    fn checked(&mut self, color: Color) -> [f32; 4] {
        self.has_bad_color |= color.is_mistyped();
        color.to_linear()
    }

    fn map(mut self, map: Map, texture: &Texture) -> Self {
        self.surface.maps[map as usize] = Placement::PLAIN;
        self.textures[map as usize] = Some(texture.clone());
        self
    }
}

/// Tells the shader, through its constants, that a slot has a texture.
pub(super) fn use_map(constants: &mut [u8], slot: u32) {
    if let Ok(mut surface) = bytemuck::try_pod_read_unaligned::<Surface>(constants)
        && let Some(map) = surface.maps.get_mut(slot as usize).filter(|map| map.present == 0.0)
    {
        *map = Placement::PLAIN;
        if slot == Map::Emissive as u32 && surface.emissive == [0.0; 3] {
            surface.emissive = [1.0; 3];
        }
        constants.copy_from_slice(bytemuck::bytes_of(&surface));
    }
}

impl From<Material> for EffectData {
    fn from(Material { surface, textures, unlit, label, has_bad_color, .. }: Material) -> Self {
        let fragment = match (unlit, surface.alpha_cutoff > 0.0) {
            (false, false) => built_in_shader!("lit.frag"),
            (false, true) => built_in_shader!("lit_masked.frag"),
            (true, false) => built_in_shader!("unlit.frag"),
            (true, true) => built_in_shader!("unlit_masked.frag"),
        };
        let mut data = Self::new::<ModelVertex>(built_in_shader!("material.vert"), fragment);
        (data.textures, data.is_material, data.label) = (textures.into(), true, label);
        (data.data_slots, data.has_bad_color) = (DATA_SLOTS, has_bad_color);
        let blends = surface.color[3] < 1.0 && surface.alpha_cutoff <= 0.0;
        data.blend(if blends { Blend::Alpha } else { Blend::Opaque })
            .constants(&surface)
            .frustum_culling(true)
    }
}
