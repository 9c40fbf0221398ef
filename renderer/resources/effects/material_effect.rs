//! How a material lives in an effect. Its numbers are the start of the constants, and go to the material table. What follows
//! them is the effect's own block: its layers, or the constants of the user's shader.

use std::sync::LazyLock;

use bytemuck::{bytes_of, try_pod_read_unaligned};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Bindable, EffectData, EffectSlot, Material, MaterialFlags};
use crate::renderer::data::{
    ALL_MAPS, Blend, Layers, MAPS, Map, MaterialConstants, MaterialShading, ModelVertex,
};
use crate::renderer::shader::{EFFECT_BLOCK, Shader, SurfaceShader, built_in_shader};

pub(crate) const MATERIAL_BYTES: usize = size_of::<MaterialConstants>();

/// All of a material's numbers that decide its pipeline.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MaterialKey {
    is_masked: bool,
    blend: Blend,
    layers: Option<u32>,
}

impl From<Material> for EffectData {
    fn from(material: Material) -> Self {
        let mut data = Self::new::<ModelVertex>(
            vertex_shader(false, false),
            basic_shader(material.flags.unlit, false),
        );
        (data.label, data.has_bad_color) = (material.label.clone(), material.has_bad_color);
        data.set_material(material);
        data.frustum_culling(true)
    }
}

impl EffectData {
    /// Gives a [`Material`] a surface shader, in place of any layers. Its own textures go in slots 5 and up. If it
    /// moves vertices, [frustum culling](Self::frustum_culling) is turned off.
    ///
    /// Any other effect is replaced by a white lit material with that shader.
    pub fn surface_shader(mut self, shader: &SurfaceShader) -> Self {
        if self.material.is_none() {
            return Self::from(Material::lit()).surface_shader(shader);
        }
        let moves = |it: &SurfaceShader| it.vertex(false).is_some();
        if moves(shader) != self.pipeline.surface.as_ref().is_some_and(moves) {
            self.frustum_culling = !moves(shader);
        }
        self.drop_layers();
        let pipeline = self.pipeline_mut();
        (pipeline.material, pipeline.surface) = (Some(MaterialShading::Own), Some(shader.clone()));
        self.follow_material();
        self
    }

    /// Readies a material for a fragment shader of the user's own. If that has the inputs of the built-in one, it stays a
    /// material. Otherwise it gets plainer inputs, and the material's numbers unless it has constants of its own.
    pub(super) fn give_up_material_shader(&mut self, fragment: &Shader) {
        self.drop_layers();
        let (interface, is_posed) =
            (fragment.interface(), self.pipeline.vertex.interface().is_posed());
        let is_copy = interface
            .inputs
            .iter()
            .any(|it| it.location > 5 || (it.location, it.components) == (3, 4));
        let pipeline = self.pipeline_mut();
        (pipeline.material, pipeline.surface) = (is_copy.then_some(MaterialShading::Own), None);
        pipeline.vertex = match (is_copy, is_posed) {
            (true, _) => vertex_shader(true, is_posed),
            (false, true) => built_in_shader!("model_posed.vert"),
            (false, false) => built_in_shader!("model.vert"),
        };
        if !is_copy {
            let (numbers, own) = self.constants.split_at(MATERIAL_BYTES);
            let numbers = &numbers[..std::mem::offset_of!(MaterialConstants, flat)];
            // Only those tell a shader which maps there are.
            let knows_maps = own.is_empty() && interface.block_bytes(EFFECT_BLOCK) == numbers.len();
            (self.material, self.constants) =
                (None, if own.is_empty() { numbers } else { own }.into());
            self.slots.iter_mut().for_each(|slot| slot.is_optional &= knows_maps);
        }
    }

    pub(super) fn drop_layers(&mut self) {
        if let Some(mut material) = self.material().filter(|it| it.flags.is_layered) {
            material.layers = Layers::default();
            self.set_material(material);
        }
    }

    /// Where the constants of its shaders' own block start.
    pub(crate) fn block_start(&self) -> usize {
        if self.material.is_some() { MATERIAL_BYTES } else { 0 }
    }

    /// The map that a slot is for, if it is for one.
    pub(super) fn map_in(&self, slot: usize) -> Option<Map> {
        Map::in_slot(slot).filter(|_| self.material.is_some_and(|it| it.is_layered || slot < MAPS))
    }

    pub(crate) fn material(&self) -> Option<Material> {
        let (flags, (surface, layers)) = (self.material?, self.material_numbers(&self.constants)?);
        let textures = std::array::from_fn(|slot| {
            self.map_in(slot).and(self.texture_in(slot as u32)).cloned()
        });
        let (layers, label) = (layers.unwrap_or_default(), self.label.clone());
        Some(Material { surface, layers, textures, flags, label, has_bad_color: false })
    }

    fn material_numbers(&self, constants: &[u8]) -> Option<(MaterialConstants, Option<Layers>)> {
        let (surface, rest) = constants.split_at_checked(MATERIAL_BYTES)?;
        let layers = self.material?.is_layered.then(|| try_pod_read_unaligned(rest).ok());
        Some((try_pod_read_unaligned(surface).ok()?, layers.flatten()))
    }

    /// Whether it would have a material's layers.
    pub(super) fn takes_layers(&self, material: &Material) -> bool {
        material.layers != Layers::default()
            && !material.flags.unlit
            && self.pipeline.material != Some(MaterialShading::Own)
    }

    pub(crate) fn set_material(&mut self, material: Material) {
        let (was_layered, is_layered) =
            (self.material.is_some_and(|it| it.is_layered), self.takes_layers(&material));
        let Material { mut surface, layers, textures, flags, .. } = material;
        let count = if is_layered || was_layered { ALL_MAPS } else { MAPS };
        self.add_slots(count);
        for ((number, slot), texture) in self.slots.iter_mut().enumerate().zip(textures).take(count)
        {
            *slot = match Map::in_slot(number).filter(|_| is_layered || number < MAPS) {
                Some(map) => EffectSlot {
                    resource: texture.map(Bindable::Texture),
                    is_data: !map.is_color(),
                    is_optional: true,
                    ..*slot
                },
                None => EffectSlot::default(),
            };
        }
        surface.unlit = flags.unlit.into();
        let own = match (is_layered, was_layered) {
            (true, _) => bytes_of(&layers),
            (false, true) => &[],
            (false, false) => &self.constants[self.block_start()..],
        };
        self.constants = [bytes_of(&surface), own].concat().into();
        self.material = Some(MaterialFlags { is_layered, ..flags });
        self.follow_material();
    }

    /// That of its material, if that had these constants.
    pub(super) fn material_key(&self, constants: &[u8]) -> Option<MaterialKey> {
        let (surface, layers) = self.material_numbers(constants)?;
        let is_masked = surface.alpha_cutoff > 0.0;
        let blend = match layers {
            _ if self.names_blend => self.pipeline.blend,
            Some(it) if it.transmission > 0.0 => Blend::Premultiplied,
            _ if surface.color[3] < 1.0 && !is_masked => Blend::Alpha,
            _ => Blend::Opaque,
        };
        Some(MaterialKey { is_masked, blend, layers: layers.map(|it| it.features()) })
    }

    /// Gives it the shaders and the blending for its material's numbers.
    pub(crate) fn follow_material(&mut self) {
        self.choose_material_shaders(self.pipeline.vertex.interface().is_posed());
    }

    pub(super) fn choose_material_shaders(&mut self, is_posed: bool) {
        let Some((flags, key)) = self.material.zip(self.material_key(&self.constants)) else {
            return;
        };
        let pipeline = self.pipeline_mut();
        let (shading, fragment) = match (&pipeline.surface, key.layers) {
            (Some(surface), _) => (MaterialShading::Own, surface.fragment(key.is_masked).clone()),
            _ if pipeline.material == Some(MaterialShading::Own) => {
                (MaterialShading::Own, pipeline.fragment.clone())
            }
            (_, Some(features)) => {
                (MaterialShading::Layered, layered_shader(features, key.is_masked))
            }
            _ => (MaterialShading::Basic, basic_shader(flags.unlit, key.is_masked)),
        };
        if pipeline.vertex.is_built_in() || pipeline.surface.is_some() {
            let own = pipeline.surface.as_ref().and_then(|it| it.vertex(is_posed)).cloned();
            pipeline.vertex =
                own.unwrap_or_else(|| vertex_shader(shading != MaterialShading::Basic, is_posed));
        }
        (pipeline.material, pipeline.fragment, pipeline.blend) =
            (Some(shading), fragment, key.blend);
    }
}

fn vertex_shader(is_extended: bool, is_posed: bool) -> Shader {
    match (is_extended, is_posed) {
        (false, false) => built_in_shader!("material.vert"),
        (false, true) => built_in_shader!("material_posed.vert"),
        (true, false) => built_in_shader!("material_extended.vert"),
        (true, true) => built_in_shader!("material_extended_posed.vert"),
    }
}

fn basic_shader(is_unlit: bool, is_masked: bool) -> Shader {
    match (is_unlit, is_masked) {
        (false, false) => built_in_shader!("lit.frag"),
        (false, true) => built_in_shader!("lit_masked.frag"),
        (true, false) => built_in_shader!("unlit.frag"),
        (true, true) => built_in_shader!("unlit_masked.frag"),
    }
}

/// One with only these layers and maps. Each is made once.
fn layered_shader(features: u32, is_masked: bool) -> Shader {
    /// Its number in `material_layers.glsl`.
    const FEATURES: u32 = 1009;
    static MADE: LazyLock<Mutex<FxHashMap<(u32, bool), Shader>>> = LazyLock::new(Mutex::default);
    let make = || {
        let all = if is_masked {
            built_in_shader!("layered_masked.frag")
        } else {
            built_in_shader!("layered.frag")
        };
        all.specialized((FEATURES, features), |slot| {
            slot.checked_sub(MAPS as u32).is_none_or(|it| features >> it & 1 == 1)
        })
    };
    MADE.lock().entry((features, is_masked)).or_insert_with(make).clone()
}
