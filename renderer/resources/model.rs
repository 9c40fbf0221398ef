//! A model on the GPU: no more than a list of draws.

use std::sync::Arc;

use super::{Effect, EffectData, Material, MaterialFlags, Mesh, Resources};
use crate::renderer::data::{Blend, MaterialData, MeshData, ModelData};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Transform;

/// Meshes with their effects and transforms, drawn together by
/// [`Frame::draw_model`](crate::Frame::draw_model). Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Arc<[ModelPart]>,
    bounds: [[f32; 3]; 2],
}

/// One draw of a [`Model`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelPart {
    /// The name of its node or object in the file, which may be empty.
    pub name: String,
    /// Its geometry, of [`ModelVertex`](crate::ModelVertex).
    pub mesh: Mesh,
    /// Its material.
    pub effect: Effect,
    /// Its transform within the model.
    pub transform: Transform,
}

impl Model {
    /// Its draws, for drawing some of them, or drawing them with effects of your own.
    pub fn parts(&self) -> &[ModelPart] {
        &self.parts
    }

    /// The lowest and the highest corner of a box that holds it.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.bounds
    }
}

impl Resources {
    /// Makes a model's meshes, textures and effects.
    ///
    /// The [backlog](crate::Error::Backlog) takes a model of any size as a whole.
    pub fn model(&self, data: ModelData) -> Result<Model> {
        if self.has_backlog_room() { self.admitted_model(data) } else { Err(Error::Backlog) }
    }

    pub(super) fn admitted_model(&self, data: ModelData) -> Result<Model> {
        let texels = data.textures.iter().map(|texture| texture.bytes().len());
        let bytes =
            texels.chain(data.meshes.iter().map(MeshData::bytes)).fold(0, usize::saturating_add);
        self.past_backlog(bytes, || self.make_model(data))
    }

    fn make_model(&self, data: ModelData) -> Result<Model> {
        let bounds = data.bounds();
        let textures = data.textures.into_iter().map(|texture| self.texture(texture));
        let textures: Vec<_> = textures.collect::<Result<_>>()?;
        let effects = data.materials.into_iter().map(|(material, label)| {
            let MaterialData { surface, topology, unlit, blended, two_sided, .. } = material;
            let maps = material.textures.map(|it| Some(textures[it?.0].clone()));
            let flags = MaterialFlags { unlit, has_emissive: surface.emissive != [0.0; 3] };
            let mut effect = EffectData::from(Material {
                surface,
                textures: maps,
                flags,
                label,
                ..Material::lit()
            });
            // An opaque one is left to blend if its colour is later given an alpha.
            if blended || surface.color[3] < 1.0 {
                effect = effect.blend(if blended { Blend::Alpha } else { Blend::Opaque });
            }
            for (slot, map) in (0..).zip(material.textures) {
                if let Some((_, sampler)) = map.filter(|it| it.1 != textures[it.0].block().sampler)
                {
                    effect = effect.sampler(slot, sampler);
                }
            }
            self.effect(effect.topology(topology).two_sided(two_sided))
        });
        let effects: Vec<_> = effects.collect::<Result<_>>()?;
        let mut meshes = data.meshes;
        // A mesh is labelled as the first part that draws it.
        for part in data.parts.iter().rev().filter(|part| !part.name.is_empty()) {
            meshes[part.mesh].label = Some(part.name.as_str().into());
        }
        let meshes: Vec<_> = meshes.into_iter().map(|it| self.mesh(it)).collect::<Result<_>>()?;

        let parts = data.parts.into_iter().map(|part| ModelPart {
            name: part.name,
            mesh: meshes[part.mesh].clone(),
            effect: effects[part.material].clone(),
            transform: part.transform,
        });
        Ok(Model { parts: parts.collect(), bounds })
    }
}
