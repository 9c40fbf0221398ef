//! The same model with other effects. It shares the first one's meshes, textures and nodes.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, PosedPart};
use crate::renderer::data::{Blend, BlendEquation, BlendFactor, BufferData, ModelMaterial, find};
use crate::renderer::error::{EffectError, Result};
use crate::renderer::math::Color;
use crate::renderer::resources::{Effect, EffectData, Material};
use crate::renderer::shader::DEFORMATION_BUFFER;

impl Model {
    /// A copy in which `change` has made new effects. It is given each of the model's materials with a copy of its effect's data,
    /// and returns `None` to keep that one. Make such a copy once, and not in each frame.
    ///
    /// The new data is for [`ModelVertex`](crate::ModelVertex), and gets each part's topology. If the model has skins or morph
    /// targets, a vertex shader of your own defines `TF_POSED`.
    #[track_caller]
    pub fn map_effects(
        &self,
        mut change: impl FnMut(&ModelMaterial, EffectData) -> Option<EffectData>,
    ) -> Result<Self> {
        let (mut made, mut parts) = (FxHashMap::default(), self.parts.to_vec());
        let mut variants = self.variants.to_vec();
        for part in parts.iter_mut().chain(variants.iter_mut().map(|it| &mut it.2)) {
            let new = match made.entry(part.material) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(vacant) => {
                    let old = part.effect.block().data.lock().clone();
                    let topology = old.pipeline.topology;
                    let new = change(&self.tree().materials()[part.material], old);
                    let new = new.map(|it| it.topology(topology));
                    vacant.insert(match new {
                        Some(data) => Some((self.still_effect(data.clone())?, data, None)),
                        None => None,
                    })
                }
            };
            let Some((still, data, posed_effect)) = new else { continue };
            (part.effect, part.takes_pose) =
                (still.clone(), data.pipeline.vertex.interface().is_posed());
            if let Some(posed) = &mut part.posed {
                let effect = match posed_effect.take() {
                    Some(known) => known,
                    None => {
                        self.shared.owner.posed_effect(data.clone(), &self.shared.deformations)?
                    }
                };
                *posed_effect = Some(Effect::clone(&effect));
                *posed = Arc::new(PosedPart { effect, ..PosedPart::clone(posed) });
            }
        }
        Ok(Self { parts: parts.into(), variants: variants.into(), shared: self.shared.clone() })
    }

    /// A shader with `TF_POSED` must have a buffer, even where it reads none.
    #[track_caller]
    fn still_effect(&self, mut data: EffectData) -> Result<Effect> {
        let owner = &self.shared.owner;
        if data.pipeline.vertex.interface().is_posed() {
            let own = self.shared.deformations.clone();
            let records = own.map_or_else(|| owner.buffer(BufferData::zeroed(4)), Ok)?;
            data = data.buffer(DEFORMATION_BUFFER, &records);
        }
        owner.effect(data)
    }

    /// A copy in which the material of this name is another. A [`Material`]'s maps are placed as the old one's were.
    #[track_caller]
    pub fn with_material(&self, name: &str, material: impl Into<EffectData>) -> Result<Self> {
        let material = material.into();
        self.tree().material(name)?;
        self.map_effects(|it, old| {
            let mut new = (it.name == name).then(|| material.clone())?;
            if let Some((mut own, old)) = new.material().zip(old.material()) {
                // A file may have the scale of its texture coordinates nowhere else.
                let all = old.surface.maps.into_iter().chain(old.layers.maps);
                let maps = own.surface.maps.iter_mut().chain(&mut own.layers.maps);
                for (map, old) in maps.zip(all.clone()).filter(|it| it.0.present > 0.0) {
                    *map = [old]
                        .into_iter()
                        .chain(all.clone())
                        .find(|it| it.present > 0.0)
                        .unwrap_or(*map);
                }
                new.set_material(own);
            }
            Some(new)
        })
    }

    /// A copy that is all [one colour](Material::flat), times each draw's tint. Cut-outs keep their shape, and the rest is as
    /// opaque as that colour.
    #[track_caller]
    pub fn flat(&self, color: impl Into<Color>) -> Result<Self> {
        let color = color.into();
        self.map_effects(|_, old| {
            let cut_out = old.material().filter(|it| it.surface.alpha_cutoff > 0.0);
            let (alpha, cutoff) = cut_out
                .as_ref()
                .map_or((1.0, 0.0), |it| (it.surface.color[3], it.surface.alpha_cutoff));
            let mut material =
                cut_out.map_or_else(Material::flat, Material::flattened).color(color);
            material.surface.alpha_cutoff = cutoff * color.a / alpha;
            let mut new = EffectData::from(material).cull(old.pipeline.state.cull);
            new.slots[0].sampler = old.slots.first().and_then(|it| it.sampler);
            Some(if color.a < 1.0 { new.blend(Blend::Alpha) } else { new })
        })
    }

    /// A copy that is blended, with each material's alpha multiplied by `opacity`, from 0 to 1. With shaders of your own, their alpha is ignored.
    #[track_caller]
    pub fn see_through(&self, opacity: f32) -> Result<Self> {
        if !(0.0..=1.0).contains(&opacity) {
            return Err(EffectError::Opacity.into());
        }
        self.map_effects(|_, mut data| {
            let Some(mut material) = data.material() else {
                let color = BlendEquation::Add(
                    BlendFactor::ConstantAlpha,
                    BlendFactor::OneMinusConstantAlpha,
                );
                return Some(
                    data.blend(Blend::Custom { color, alpha: color })
                        .blend_constant(Color::WHITE.with_alpha(opacity)),
                );
            };
            // An opaque material's alpha means nothing.
            let counts = data.pipeline.blends() || material.surface.alpha_cutoff > 0.0;
            material.surface.color[3] =
                opacity * if counts { material.surface.color[3] } else { 1.0 };
            material.surface.alpha_cutoff *= opacity;
            data.set_material(material);
            Some(data.blend(Blend::Alpha))
        })
    }

    /// A copy with the materials of one of its [variants](crate::NodeTree::variants). That makes no resource.
    pub fn variant(&self, name: &str) -> Result<Self> {
        let wanted = find("variant", name, self.tree().variants().iter().map(|it| &**it))?;
        let mut parts = self.parts.to_vec();
        for (number, variant, part) in self.variants.iter() {
            if variant.is_none_or(|it| it == wanted) {
                parts[*number] = part.clone();
            }
        }
        Ok(Self { parts: parts.into(), ..self.clone() })
    }

    /// [Changes](Effect::update_material) the material of this name, at rest and posed, in every clone and copy that has it.
    #[track_caller]
    pub fn update_material(&self, name: &str, update: impl Fn(Material) -> Material) -> Result<()> {
        self.tree().material(name)?;
        let (materials, mut done) = (self.tree().materials(), FxHashSet::default());
        let parts = self
            .parts
            .iter()
            .chain(self.variants.iter().map(|it| &it.2))
            .filter(|it| materials[it.material].name == name);
        for (_, effect) in parts.flat_map(|it| it.draws()).filter(|it| done.insert(it.1.address()))
        {
            effect.update_material(&update)?;
        }
        Ok(())
    }
}
