//! The nodes of a model, and the skins that bind meshes to them.

use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};

use crate::renderer::math::Transform;

/// Where a node is within its parent. It is scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodePose {
    /// Where its origin goes.
    pub translation: Vec3,
    /// Its length is 1.
    pub rotation: Quat,
    /// Along its own axes.
    pub scale: Vec3,
}

impl Default for NodePose {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl From<NodePose> for Transform {
    #[inline]
    fn from(NodePose { translation, rotation, scale }: NodePose) -> Self {
        Affine3A::from_scale_rotation_translation(scale, rotation, translation).into()
    }
}

/// A place in a model, which may carry a mesh, a light or a camera, or be a joint of a skin.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelNode {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// Its parent's number, which is below its own.
    pub parent: Option<usize>,
    /// The numbers of this node and all below it.
    pub subtree: Range<usize>,
    /// Where it is when nothing moves it.
    pub rest: NodePose,
    /// Where it is then within the whole model.
    pub transform: Transform,
    /// Its mesh's number among the [meshes](crate::NodeTree::meshes).
    pub mesh: Option<usize>,
    /// Its own among the model's [parts](crate::Model::parts).
    pub parts: Range<usize>,
    /// The file's custom properties, as JSON.
    pub extras: Option<String>,
    /// `rest` as the file gives it, which may be a matrix that no [`NodePose`] equals.
    pub(crate) local: Transform,
    /// Its own among a pose's morph weights.
    pub(crate) weights: Range<usize>,
}

/// The nodes that a skinned mesh follows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Skin {
    /// Each joint's node, with the transform that takes the mesh, as it was bound, into that node's space.
    pub joints: Vec<(usize, Transform)>,
}
