//! The built-in effects for textured meshes: lit, and unlit.

use super::Texture;
use crate::renderer::data::{
    ALL_MAPS, Layers, Map, MaterialConstants, MaterialMap, UvTransform, placement,
};
use crate::renderer::error::Label;
use crate::renderer::math::Color;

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
    pub(super) layers: Layers,
    pub(super) textures: [Option<Texture>; ALL_MAPS],
    pub(super) flags: MaterialFlags,
    pub(super) label: Label,
    pub(super) has_bad_color: bool,
}

impl Material {
    /// One that is shaded by the view's [lights](crate::Frame::add_light). It starts white, not
    /// metal, and with a roughness of 0.6.
    pub fn lit() -> Self {
        let (surface, layers, textures, flags, label, has_bad_color) = Default::default();
        Self { surface, layers, textures, flags, label, has_bad_color }
    }

    /// One that shows its colour as it is.
    pub fn unlit() -> Self {
        Self { flags: MaterialFlags { unlit: true, ..<_>::default() }, ..Self::lit() }
    }

    /// One that shows a single colour: its own, times the draw's tint. Its colour map and the vertices give only alpha.
    /// It suits outlines and ID buffers.
    pub fn flat() -> Self {
        Self::unlit().flattened()
    }

    /// A flat one with the same alpha.
    pub(super) fn flattened(mut self) -> Self {
        self.textures[1..].fill(None);
        self.layers = Layers::default();
        self.surface.maps[1..].fill(bytemuck::Zeroable::zeroed());
        (self.surface.flat, self.flags.unlit) = (1.0, true);
        self
    }

    /// Its own colour. With an alpha below 1 it blends, unless it has an
    /// [alpha mask](Self::alpha_mask) or its effect names another [`Blend`](crate::Blend).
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

    /// A layer of varnish over it, of a strength and a roughness from 0 to 1.
    pub fn clearcoat(mut self, strength: f32, roughness: f32) -> Self {
        (self.layers.clearcoat, self.layers.clearcoat_roughness) = (strength, roughness);
        self
    }

    /// The glow of cloth's fibres at a glance. The rougher they are, from 0 to 1, the wider it spreads.
    pub fn sheen(mut self, color: impl Into<Color>, roughness: f32) -> Self {
        let [r, g, b, _] = self.checked(color.into());
        (self.layers.sheen_color, self.layers.sheen_roughness) = ([r, g, b], roughness);
        self
    }

    /// The strength, from 0 to 1, and the colour of what it mirrors where it is not metal. They start as 1 and white.
    pub fn specular(mut self, strength: f32, color: impl Into<Color>) -> Self {
        let [r, g, b, _] = self.checked(color.into());
        (self.layers.specular, self.layers.specular_color) = (strength, [r, g, b]);
        self
    }

    /// Its index of refraction, which says how much it mirrors, and how far it bends light. It starts as 1.5, for glass and plastic.
    pub fn ior(mut self, ior: f32) -> Self {
        self.layers.ior = ior;
        self
    }

    /// The share of light, from 0 to 1, that goes through it as through glass of its colour. It then blends. To tint,
    /// bend and blur what is behind it, it needs a `Renderer3d` with refraction.
    pub fn transmission(mut self, transmission: f32) -> Self {
        self.layers.transmission = transmission;
        self
    }

    /// Makes glass solid, and so thick in the mesh's units. White light turns to `color` over `distance` in it, in the world's.
    pub fn volume(mut self, thickness: f32, color: impl Into<Color>, distance: f32) -> Self {
        let [r, g, b, _] = self.checked(color.into());
        self.layers.thickness = thickness;
        self.layers.set_attenuation([r, g, b], distance);
        self
    }

    /// A texture for one of those layers.
    pub fn layer_map(self, map: MaterialMap, texture: &Texture) -> Self {
        self.map(Map::Layer(map), texture)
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

    #[cfg(feature = "capture")]
    pub(crate) fn with_numbers(self, (surface, layers): (MaterialConstants, Layers)) -> Self {
        Self { surface, layers, ..self }
    }

    /// In linear light.
    fn checked(&mut self, color: Color) -> [f32; 4] {
        self.has_bad_color |= color.is_byte_scaled();
        color.to_linear()
    }

    pub(super) fn map(mut self, map: Map, texture: &Texture) -> Self {
        if self.textures[map.slot()].replace(texture.clone()).is_none() {
            *placement(&mut self.surface, &mut self.layers, map) = UvTransform::IDENTITY;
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
    /// Whether its effect's own constants are its layers.
    pub is_layered: bool,
}
