//! A model in main memory.

use std::sync::Arc;

use glam::DVec3;

use super::{ALL_MAPS, Deformation, Layers, MaterialConstants, NodeTree, shifted};
use crate::renderer::data::{MeshData, TextureData, TriangleMesh};
use crate::renderer::error::{Label, Result};
use crate::renderer::math::{Sampler, Topology, Transform};
use crate::renderer::util::debug_as;

/// What a [`Model`](crate::Model) is made from: meshes, materials, textures, nodes and
/// animations. `ModelData::load` reads one, with no GPU.
#[derive(Clone, Default)]
pub struct ModelData {
    /// At rest.
    pub(crate) meshes: Vec<MeshData>,
    /// Those of them that are skinned or morphed, in order.
    pub(crate) posed_meshes: Vec<PosedMeshData>,
    /// The records of all their vertices.
    pub(crate) deformations: Arc<Vec<u8>>,
    pub(crate) tree: NodeTree,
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
    pub layers: Layers,
    /// For each map, its index among the model's textures, and its sampler.
    pub textures: [Option<(usize, Sampler)>; ALL_MAPS],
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
    pub node: usize,
    /// Its transform within that node, if it is one of many instances.
    pub instance: Option<Box<Transform>>,
    /// Variants, each with the material that it has in them.
    pub variants: Option<Arc<[(usize, usize)]>>,
}

#[derive(Clone)]
pub(crate) struct PosedMeshData {
    /// The number of the mesh that is this one at rest.
    pub at_rest: usize,
    pub mesh: MeshData,
    pub skin: Option<usize>,
    pub deformation: Arc<Deformation>,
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

    /// Its nodes, animations, lights and cameras.
    pub fn tree(&self) -> &NodeTree {
        &self.tree
    }

    /// The mesh of each of a node's parts, with its transform within the model, at rest. It panics at a number that is no node's.
    pub fn meshes_of(&self, node: usize) -> impl Iterator<Item = (&MeshData, Transform)> {
        let parts = &self.parts[self.tree.nodes()[node].parts.clone()];
        parts.iter().map(|it| (&self.meshes[it.mesh], it.transform))
    }

    /// All its triangles at rest, as for a physics crate.
    pub fn triangles(&self) -> Result<TriangleMesh> {
        let mut all = TriangleMesh::default();
        self.parts.iter().try_for_each(|it| all.add(&self.meshes[it.mesh], it.transform))?;
        Ok(all)
    }

    /// [Generates levels of detail](MeshData::generate_levels_of_detail) for its meshes, which a [`Scene`](crate::Scene) draws.
    #[cfg(feature = "meshopt")]
    pub fn generate_levels_of_detail(self) -> Result<Self> {
        let meshes = self.meshes.into_iter().map(MeshData::generate_levels_of_detail);
        Ok(Self { meshes: meshes.collect::<Result<_>>()?, ..self })
    }

    /// The textures that it uses.
    pub fn textures(&self) -> &[TextureData] {
        &self.textures
    }

    /// The lowest and the highest corner of a box that holds it at rest.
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
        self.parts.iter_mut().for_each(|it| it.transform = shifted(it.transform, -center));
        self.tree.shift(-center);
        Self { bounds: self.bounds.map(|corner| corner - center), ..self }
    }

    /// What was missing or was left out, such as a texture. Loading logs these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

debug_as!(ModelData, |it| "ModelData({} parts, {} textures)", it.parts.len(), it.textures.len());
