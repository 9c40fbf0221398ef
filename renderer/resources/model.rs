//! A model on the GPU: no more than a list of draws.

use std::sync::Arc;

use super::{Effect, EffectData, Material, Mesh, Resources};
use crate::renderer::data::{
    Blend, Instance, MaterialData, MeshData, ModelData, Result, Transform,
};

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
    ///
    /// The [backlog](crate::Error::Backlog) takes a model of any size as a whole. While it waits for
    /// upload it holds up only other models.
    pub fn model(&self, data: ModelData) -> Result<Model> {
        let texels = data.textures.iter().map(|texture| texture.bytes().len());
        self.admit_whole(texels.chain(data.meshes.iter().map(MeshData::bytes)).sum())?;

        let bounds = data.bounds();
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
        Ok(Model { parts: parts.collect(), bounds })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::data::{Color, Error, TextureData, TextureFormat};

    #[test]
    fn a_model_larger_than_the_backlog_is_taken_whole_and_holds_up_only_models() {
        let (resources, reader) = Resources::new(4096);
        let map = TextureData::new([4096; 2], TextureFormat::Srgba8, vec![0; 64 << 20]).unwrap();
        let data = ModelData { textures: vec![map.clone(); 33], ..ModelData::default() };
        let read_all = || std::iter::from_fn(|| reader.read(&mut Vec::new())).count();

        resources.model(data.clone()).unwrap();
        resources.mesh(MeshData::cube(1.0, Color::WHITE)).unwrap();
        assert_eq!(resources.model(data).unwrap_err(), Error::Backlog);
        assert_eq!(read_all(), 2 * (33 + 1), "each is created and dropped");

        // The room is gone with the model: 16 such maps reach the limit.
        assert_eq!(std::iter::from_fn(|| resources.texture(map.clone()).ok()).count(), 16);
    }
}
