//! A model in main memory.

use glam::DVec3;

use super::{MAPS, MaterialConstants, MeshData, TextureData};
use crate::renderer::error::Label;
use crate::renderer::math::{Sampler, Topology, Transform};
use crate::renderer::util::debug_as;

/// What a [`Model`](crate::Model) is made from: meshes, materials, textures, and each mesh's
/// transform. `ModelData::load` reads one, with no GPU.
#[derive(Clone, Default)]
pub struct ModelData {
    pub(crate) meshes: Vec<MeshData>,
    pub(crate) textures: Vec<TextureData>,
    pub(crate) materials: Vec<(MaterialData, Label)>,
    pub(crate) parts: Vec<PartData>,
    /// In 64 bits, since a model may be small and very far from the origin.
    pub(crate) bounds: [DVec3; 2],
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MaterialData {
    pub surface: MaterialConstants,
    /// For each map, its index among the model's textures, and its sampler.
    pub textures: [Option<(usize, Sampler)>; MAPS],
    pub topology: Topology,
    pub unlit: bool,
    pub blended: bool,
    pub two_sided: bool,
}

/// One draw of a model.
#[derive(Clone, Debug)]
pub(crate) struct PartData {
    pub name: String,
    pub mesh: usize,
    pub material: usize,
    pub transform: Transform,
}

impl ModelData {
    /// How many of these shapes it draws. A mesh that is placed twice counts twice.
    pub fn count(&self, topology: Topology) -> usize {
        let meshes = self.parts.iter().map(|part| &self.meshes[part.mesh]);
        let indices = meshes.filter(|mesh| mesh.topology == topology).map(MeshData::index_count);
        indices.map(|it| it / topology.corners()).fold(0, usize::saturating_add)
    }

    /// How many draws it takes.
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// The textures that it uses.
    pub fn textures(&self) -> &[TextureData] {
        &self.textures
    }

    /// The lowest and the highest corner of a box that holds it.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.bounds.map(|corner| corner.as_vec3().into())
    }

    /// The model, moved so that the middle of its bounds is at the origin.
    ///
    /// Use it for one in a survey's coordinates. Millions of units from the origin, 32-bit
    /// [bounds](Self::bounds), cameras and shaders are all too coarse to show it.
    #[must_use]
    pub fn centered(mut self) -> Self {
        let center = self.bounds[0].midpoint(self.bounds[1]);
        for part in &mut self.parts {
            let mut rows = part.transform.to_rows();
            for (row, center) in rows.iter_mut().zip(center.to_array()) {
                row[3] = (f64::from(row[3]) - center) as f32;
            }
            part.transform = Transform::from_rows(rows);
        }
        Self { bounds: self.bounds.map(|corner| corner - center), ..self }
    }

    /// What was missing or was left out, such as a texture. Loading logs these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

debug_as!(ModelData, |it| "ModelData({} parts, {} textures)", it.parts.len(), it.textures.len());
