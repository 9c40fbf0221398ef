//! A model on the GPU: no more than a list of draws.

use std::sync::Arc;

use super::{Effect, EffectData, Material, Mesh, Resources};
use crate::renderer::data::{Blend, Instance, MaterialData, ModelData, Result, Transform};

/// Meshes with their effects and places, drawn together by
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
    /// Its place within the model.
    pub transform: Transform,
}

impl ModelPart {
    /// Its draw, when the model's is this.
    pub(crate) fn within(&self, whole: Instance) -> Instance {
        whole.with_transform(whole.transform * self.transform)
    }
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
    pub fn model(&self, data: ModelData) -> Result<Model> {
        let textures = data.textures.into_iter().map(|texture| self.texture(texture));
        let textures: Vec<_> = textures.collect::<Result<_>>()?;
        let effects = data.materials.into_iter().map(|material| {
            let MaterialData { surface, topology, unlit, blended, two_sided, .. } = material;
            let textures = material.textures.map(|index| Some(textures[index?].clone()));
            let blend = if blended { Blend::Alpha } else { Blend::Opaque };
            let effect = EffectData::from(Material { surface, textures, unlit, ..Material::lit() });
            self.effect(effect.topology(topology).blend(blend).two_sided(two_sided))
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
        Ok(Model { parts: parts.collect(), bounds: data.bounds })
    }
}
