//! Makes a model's resources from its data.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Model, ModelPart, PosedPart, SharedByStyles};
use crate::renderer::data::{Blend, BufferData, MaterialData, MeshData, ModelData, PartData};
use crate::renderer::error::{EffectError, Error, Label, Result};
use crate::renderer::resources::{
    Buffer, Effect, EffectData, Material, MaterialFlags, Resources, Texture,
};
use crate::renderer::shader::DEFORMATION_BUFFER;

impl Resources {
    /// Makes a model's meshes, textures and effects.
    ///
    /// The [backlog](crate::Error::Backlog) takes a model of any size as a whole.
    pub fn model(&self, data: ModelData) -> Result<Model> {
        if self.has_backlog_room() { self.admitted_model(data) } else { Err(Error::Backlog) }
    }

    pub(super) fn admitted_model(&self, data: ModelData) -> Result<Model> {
        let texels = data.textures.iter().map(|texture| texture.bytes().len());
        let meshes = data.meshes.iter().chain(data.posed_meshes.iter().map(|it| &it.mesh));
        let all = texels.chain(meshes.map(MeshData::bytes));
        let bytes = all.fold(data.deformations.len(), usize::saturating_add);
        self.past_backlog(bytes, || self.make_model(data))
    }

    fn make_model(&self, data: ModelData) -> Result<Model> {
        let bounds = data.bounds();
        let ModelData { mut meshes, posed_meshes, deformations: records, tree, parts, .. } = data;
        let textures = data.textures.into_iter().map(|texture| self.texture(texture));
        let textures: Vec<_> = textures.collect::<Result<_>>()?;
        let materials =
            Vec::from_iter(data.materials.into_iter().map(|it| effect_data(it, &textures)));
        let effects = materials.iter().map(|it| self.effect(it.clone()));
        let effects: Vec<_> = effects.collect::<Result<_>>()?;

        // A mesh is labelled as the first part that draws it.
        for part in parts.iter().rev().filter(|part| !part.name.is_empty()) {
            meshes[part.mesh].label = Some(part.name.as_str().into());
        }
        let deformations = posed_meshes.first().map(|first| {
            let (bytes, label) = (records.clone(), first.mesh.label.clone());
            self.buffer(BufferData { bytes, label, ..BufferData::zeroed(records.len()) })
        });
        let deformations = deformations.transpose()?;
        let mut own_bytes = tree.bytes() + size_of::<ModelPart>() * parts.len();
        let mut posed = FxHashMap::default();
        for it in posed_meshes {
            let mesh =
                self.mesh(MeshData { label: meshes[it.at_rest].label.clone(), ..it.mesh })?;
            own_bytes += it.deformation.bytes();
            posed.insert(it.at_rest, (mesh, it.skin, it.deformation));
        }
        let boxes = Vec::from_iter(meshes.iter().map(MeshData::bounding_box));
        let meshes: Vec<_> = meshes.into_iter().map(|it| self.mesh(it)).collect::<Result<_>>()?;

        let mut posed_effects = FxHashMap::default();
        let mut with_material = |part: &PartData, material: usize| -> Result<ModelPart> {
            let posed = posed.get(&part.mesh).cloned().map(|(mesh, skin, deformation)| {
                let effect = match posed_effects.entry(material) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(vacant) => vacant
                        .insert(self.posed_effect(materials[material].clone(), &deformations)?),
                };
                let (effect, records) = (effect.clone(), records.clone());
                Ok::<_, Error>(Arc::new(PosedPart { mesh, effect, skin, deformation, records }))
            });
            Ok(ModelPart {
                name: part.name.clone(),
                mesh: meshes[part.mesh].clone(),
                effect: effects[material].clone(),
                transform: part.transform,
                bounds: boxes[part.mesh],
                node: part.node,
                material,
                takes_pose: false,
                posed: posed.transpose()?,
                instance: part.instance.clone(),
            })
        };
        let mut variants = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            let others = part.variants.iter().flat_map(|it| it.iter().map(|it| (Some(it.0), it.1)));
            let own = part.variants.is_some().then_some((None, part.material));
            for (variant, material) in own.into_iter().chain(others) {
                variants.push((number, variant, with_material(part, material)?));
            }
        }
        let parts = parts.iter().map(|it| with_material(it, it.material)).collect::<Result<_>>()?;

        let (owner, mut _memory) = (self.clone(), self.memory_account());
        _memory.set(own_bytes + size_of_val(&*variants));
        let shared = SharedByStyles { tree, bounds, deformations, owner, _memory };
        Ok(Model { parts, variants: variants.into(), shared: Arc::new(shared) })
    }

    /// An effect like `data`, for a model's skinned and morphed meshes.
    pub(super) fn posed_effect(
        &self,
        data: EffectData,
        records: &Option<Buffer>,
    ) -> Result<Effect> {
        let data = data.posed();
        match records.as_ref().filter(|_| data.pipeline.vertex.interface().is_posed()) {
            Some(records) => self.effect(data.buffer(DEFORMATION_BUFFER, records)),
            None => Err(Error::from(EffectError::NotPosed).about(data.label)),
        }
    }
}

fn effect_data((material, label): (MaterialData, Label), textures: &[Texture]) -> EffectData {
    let MaterialData { mut surface, layers, topology, unlit, blended, two_sided, .. } = material;
    let maps = material.textures.map(|it| Some(textures[it?.0].clone()));
    let flags =
        MaterialFlags { unlit, has_emissive: surface.emissive != [0.0; 3], is_layered: false };
    let is_glass = layers.transmission > 0.0 && !unlit;
    if is_glass && !blended && surface.alpha_cutoff <= 0.0 {
        surface.color[3] = 1.0;
    }
    let mut effect = EffectData::from(Material {
        surface,
        layers,
        textures: maps,
        flags,
        label,
        ..Material::lit()
    });
    // An opaque one is left to blend if its colour is later given an alpha.
    if blended || surface.color[3] < 1.0 && !is_glass {
        effect = effect.blend(if blended { Blend::Alpha } else { Blend::Opaque });
    } else if is_glass && layers.thickness > 0.0 {
        // Solid glass shows the backdrop and not what was drawn before it, so its nearest surface must win.
        effect = effect.depth_write(true);
    }
    for (slot, map) in (0..).zip(material.textures) {
        if let Some((_, sampler)) = map.filter(|it| it.1 != textures[it.0].block().sampler) {
            effect = effect.sampler(slot, sampler);
        }
    }
    effect.topology(topology).two_sided(two_sided)
}
