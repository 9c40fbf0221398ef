//! The built-in effects for textured meshes: lit, and unlit.

use super::Texture;
use crate::renderer::data::{Blend, MAPS, Map, MaterialConstants, UvTransform};
use crate::renderer::error::Label;
use crate::renderer::math::Color;
use crate::renderer::shader::{Shader, built_in_shader};

/// A built-in effect for meshes of [`ModelVertex`](crate::ModelVertex), after glTF's metallic-roughness model. Its colour
/// is its own, times its colour map's, the vertices' and the draw's tint.
///
/// Pass it to [`Resources::effect`](crate::Resources::effect), or turn it into
/// [`EffectData`](crate::EffectData) to change its render state.
/// [`Effect::update_material`](crate::Effect::update_material) changes a live one. For [`Effect::set_texture`](crate::Effect::set_texture), its maps are in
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
    pub(super) surface: MaterialConstants,
    pub(super) textures: [Option<Texture>; MAPS],
    pub(super) flags: MaterialFlags,
    pub(super) label: Label,
    pub(super) has_bad_color: bool,
}

impl Material {
    /// One that is shaded by the view's [lights](crate::Frame::add_light). It starts white, not
    /// metal, and with a roughness of 0.6.
    pub fn lit() -> Self {
        let (surface, textures, flags, label, has_bad_color) = Default::default();
        Self { surface, textures, flags, label, has_bad_color }
    }

    /// One that shows its colour as it is.
    pub fn unlit() -> Self {
        Self { flags: MaterialFlags { unlit: true, has_emissive: false }, ..Self::lit() }
    }

    /// One that shows a single colour: its own, times the draw's tint. Its colour map and the vertices give only alpha.
    /// It suits outlines and ID buffers.
    pub fn flat() -> Self {
        Self::unlit().flattened()
    }

    /// A flat one with the same alpha.
    pub(super) fn flattened(mut self) -> Self {
        self.textures[1..].fill(None);
        self.surface.maps[1..].fill(bytemuck::Zeroable::zeroed());
        (self.surface.flat, self.flags.unlit) = (1.0, true);
        self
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
        self.flags.has_emissive = true;
        self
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
    pub fn emissive_map(self, texture: &Texture) -> Self {
        self.map(Map::Emissive, texture)
    }

    /// The effect's [label](crate::EffectData::label).
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// In linear light.
    fn checked(&mut self, color: Color) -> [f32; 4] {
        self.has_bad_color |= color.is_byte_scaled();
        color.to_linear()
    }

    pub(super) fn map(mut self, map: Map, texture: &Texture) -> Self {
        if self.textures[map as usize].replace(texture.clone()).is_none() {
            self.surface.maps[map as usize] = UvTransform::IDENTITY;
        }
        if map == Map::Emissive && !self.flags.has_emissive {
            self.surface.emissive = [1.0; 3];
        }
        self
    }
}

/// What a material has besides its constants and its textures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MaterialFlags {
    pub unlit: bool,
    /// Whether its emissive light has been given, even as none.
    pub has_emissive: bool,
}

impl MaterialFlags {
    /// The fragment shader for these constants, and the blending unless the effect names its own.
    pub fn pipeline(self, surface: &MaterialConstants) -> (Shader, Blend) {
        let is_masked = surface.alpha_cutoff > 0.0;
        let fragment = match (self.unlit, is_masked) {
            (false, false) => built_in_shader!("lit.frag"),
            (false, true) => built_in_shader!("lit_masked.frag"),
            (true, false) => built_in_shader!("unlit.frag"),
            (true, true) => built_in_shader!("unlit_masked.frag"),
        };
        (fragment, if surface.color[3] < 1.0 && !is_masked { Blend::Alpha } else { Blend::Opaque })
    }
}
