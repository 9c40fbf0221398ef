//! [`Model`], and its parts.

use std::sync::Arc;

use crate::renderer::data::{Deformation, Deformer, MeshData, NodeTree};
use crate::renderer::error::Result;
use crate::renderer::math::Transform;
use crate::renderer::resources::{Buffer, Effect, MemoryAccount, Mesh, Resources};
use crate::renderer::util::debug_as;

/// Meshes with their effects and transforms, drawn together by
/// [`Frame::draw_model`](crate::Frame::draw_model). Cloning it is cheap.
///
/// It never moves. A [`PosedModel`](crate::PosedModel) is one in a pose, and any number of those share it.
#[derive(Clone)]
pub struct Model {
    pub(super) parts: Arc<[ModelPart]>,
    /// Each part that has variants, by its number: as the file has it, and then in each of those.
    pub(super) variants: Arc<[(usize, Option<usize>, ModelPart)]>,
    pub(super) shared: Arc<SharedByStyles>,
}

/// What stays the same when a model is given other effects.
pub(super) struct SharedByStyles {
    pub tree: NodeTree,
    pub bounds: [[f32; 3]; 2],
    pub deformations: Option<Buffer>,
    pub owner: Resources,
    pub _memory: MemoryAccount,
}

/// One draw of a [`Model`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelPart {
    /// The name of its node or object in the file, which may be empty.
    pub name: String,
    /// Its geometry at rest, of [`ModelVertex`](crate::ModelVertex).
    pub mesh: Mesh,
    /// Its material.
    pub effect: Effect,
    /// Its transform within the model, at rest.
    pub transform: Transform,
    /// The lowest and the highest corner of a box that holds its mesh, before that transform.
    pub bounds: [[f32; 3]; 2],
    /// Its node's number.
    pub node: usize,
    /// Its material's number among the [tree's](NodeTree::materials).
    pub material: usize,
    /// Whether its own effect has a shader with `TF_POSED`, whose per-draw values end with a pose. At rest, that is 0.
    pub takes_pose: bool,
    /// What draws it in another pose, if it is skinned or morphed.
    pub posed: Option<Arc<PosedPart>>,
    pub(super) instance: Option<Box<Transform>>,
}

/// The draw of a [`ModelPart`] that the GPU skins and morphs, as `TF_POSED` in `twinframe.glsl` describes.
#[derive(Clone)]
#[non_exhaustive]
pub struct PosedPart {
    /// Its bounds are the cube from -1 to 1, which each draw's transform fits to the pose.
    pub mesh: Mesh,
    /// The part's material, with a vertex shader that poses it.
    pub effect: Effect,
    /// Its skin's number among the [tree's](NodeTree::skins).
    pub skin: Option<usize>,
    pub(super) deformation: Arc<Deformation>,
    pub(super) records: Arc<Vec<u8>>,
}

debug_as!(PosedPart, |it| "PosedPart({:?}, {:?})", it.mesh, it.effect);
debug_as!(Model, |it| "Model({} parts)", it.parts.len());

impl Model {
    /// Its draws, for drawing some of them, or drawing them with effects of your own.
    pub fn parts(&self) -> &[ModelPart] {
        &self.parts
    }

    /// Its nodes, animations, lights and cameras.
    pub fn tree(&self) -> &NodeTree {
        &self.shared.tree
    }

    /// The lowest and the highest corner of a box that holds it at rest.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.shared.bounds
    }

    /// Whether the two come from one call of [`Resources::model`], whatever [effects](Self::map_effects) they have been given since.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// All that draws it, at rest or posed.
    pub(crate) fn draws(&self) -> impl Iterator<Item = (&Mesh, &Effect)> {
        self.parts.iter().flat_map(ModelPart::draws)
    }
}

impl ModelPart {
    /// Its transform within the model, where its node has this one. A skinned part follows its joints instead.
    #[inline]
    pub fn transform_under(&self, node: Transform) -> Transform {
        match (&self.instance, &self.posed) {
            (_, Some(posed)) if posed.skin.is_some() => Transform::IDENTITY,
            (Some(own), _) => node * **own,
            (None, _) => node,
        }
    }

    pub(super) fn draws(&self) -> impl Iterator<Item = (&Mesh, &Effect)> {
        let posed = self.posed.as_ref().map(|it| (&it.mesh, &it.effect));
        [(&self.mesh, &self.effect)].into_iter().chain(posed)
    }
}

impl PosedPart {
    /// The corners of a box that holds it, with these morph weights and these joints. Each of those takes the mesh, as it
    /// was bound, to where the joint is.
    #[inline]
    pub fn bounds(&self, joints: &[Transform], weights: &[f32]) -> [[f32; 3]; 2] {
        self.deformation.bounds(joints, weights).map(Into::into)
    }

    /// Whether those joints turn its triangles round, so that its draw must mirror too.
    #[inline]
    pub fn is_mirrored(&self, joints: &[Transform]) -> bool {
        self.deformation.is_mirrored(joints)
    }

    /// Its mesh in such a pose, worked out on this thread.
    pub fn baked(&self, joints: &[Transform], weights: &[f32]) -> Result<MeshData> {
        Deformer { records: &self.records, joints, weights }
            .mesh(&*self.mesh.data()?, self.is_mirrored(joints))
    }
}
