//! Poses, and the arithmetic on them.

use glam::{FloatExt, Quat, Vec3};

use super::{Between, Clip, NodePose, NodeTree, Property, slerp};
use crate::renderer::error::Result;
use crate::renderer::math::Transform;

/// Where each node of a model is within its parent, and the weight of each morph target. It is plain data: any thread can work on
/// one, with no GPU, and nothing but `new` and `clone` allocates. A [`PosedModel`](crate::PosedModel) draws it.
///
/// A clip, a pose or a mask of a model with other nodes is an [error](crate::Error::NodeTreeMismatch), and changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    nodes: Vec<NodePose>,
    weights: Vec<f32>,
    tree: NodeTree,
}

/// How much each node takes part in a blend, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct PoseMask {
    shares: Vec<f32>,
    tree: NodeTree,
}

impl PoseMask {
    /// One in which no node does.
    pub fn new(tree: &NodeTree) -> Self {
        Self { shares: vec![0.0; tree.nodes().len()], tree: tree.clone() }
    }

    /// Gives this share to the node of this name, and to all below it.
    pub fn with(mut self, node: &str, share: f32) -> Result<Self> {
        self.shares[self.tree.nodes()[self.tree.find_node(node)?].subtree.clone()].fill(share);
        Ok(self)
    }
}

impl Pose {
    /// A model at rest.
    pub fn new(tree: &NodeTree) -> Self {
        let nodes = tree.nodes().iter().map(|it| it.rest).collect();
        Self { nodes, weights: tree.0.weights.clone(), tree: tree.clone() }
    }

    /// Puts it back at rest.
    pub fn reset(&mut self) {
        self.nodes.iter_mut().zip(self.tree.nodes()).for_each(|(it, node)| *it = node.rest);
        self.weights.copy_from_slice(&self.tree.0.weights);
    }

    /// By their [numbers](NodeTree::find_node).
    pub fn nodes(&self) -> &[NodePose] {
        &self.nodes
    }

    /// The same, to change.
    pub fn nodes_mut(&mut self) -> &mut [NodePose] {
        &mut self.nodes
    }

    /// The weights of the morph targets of a node's mesh. Like a slice, it panics at a number that is no node's.
    pub fn weights(&self, node: usize) -> &[f32] {
        &self.weights[self.tree.nodes()[node].weights.clone()]
    }

    /// The same, to change.
    pub fn weights_mut(&mut self, node: usize) -> &mut [f32] {
        &mut self.weights[self.tree.nodes()[node].weights.clone()]
    }

    /// Becomes the clip's pose at this time. What the clip does not move is at rest. Before its first key and
    /// after its last, it holds still.
    pub fn sample(&mut self, clip: &Clip, seconds: f32) -> Result<()> {
        self.tree.check(clip.0.fingerprint)?;
        self.reset();
        self.apply(clip, seconds)
    }

    /// The same, but what the clip does not move stays as it is. So several clips that move different nodes can play at once.
    pub fn apply(&mut self, clip: &Clip, seconds: f32) -> Result<()> {
        self.tree.check(clip.0.fingerprint)?;
        // Most channels have the times of the one before.
        let mut last = None;
        for channel in &clip.0.channels {
            let known = last.filter(|&(times, _)| times == channel.times.as_ptr());
            let (_, at) = *last.insert(known.unwrap_or_else(|| {
                (channel.times.as_ptr(), Between::new(&channel.times, seconds))
            }));
            let node = &mut self.nodes[channel.node];
            match channel.property {
                Property::Translation => node.translation = channel.vector(at),
                Property::Rotation => node.rotation = channel.rotation(at),
                Property::Scale => node.scale = channel.vector(at),
                Property::Weights => channel.weights(at, self.weights_mut(channel.node)),
            }
        }
        Ok(())
    }

    /// Goes this share of the way to another pose: 0 changes nothing, and 1 becomes that one. With a mask, each
    /// node's share is multiplied by its own there.
    pub fn blend(&mut self, to: &Self, share: f32, mask: Option<&PoseMask>) -> Result<()> {
        self.combine(
            [to, to],
            (share, mask),
            |own, [to, _], share| NodePose {
                translation: own.translation.lerp(to.translation, share),
                rotation: slerp(own.rotation, to.rotation, share).normalize(),
                scale: own.scale.lerp(to.scale, share),
            },
            |own, [to, _], share| own.lerp(to, share),
        )
    }

    /// Adds this share of how `pose` differs from `reference`, as to breathe or to recoil on top of any other motion.
    pub fn add(
        &mut self,
        pose: &Self,
        reference: &Self,
        share: f32,
        mask: Option<&PoseMask>,
    ) -> Result<()> {
        self.combine(
            [pose, reference],
            (share, mask),
            |own, [to, from], share| {
                let turn = slerp(Quat::IDENTITY, from.rotation.conjugate() * to.rotation, share);
                let growth =
                    Vec3::select(from.scale.cmpeq(Vec3::ZERO), Vec3::ONE, to.scale / from.scale);
                NodePose {
                    translation: own.translation + share * (to.translation - from.translation),
                    rotation: (own.rotation * turn).normalize(),
                    scale: own.scale * Vec3::ONE.lerp(growth, share),
                }
            },
            |own, [to, from], share| own + share * (to - from),
        )
    }

    fn combine(
        &mut self,
        others: [&Self; 2],
        (share, mask): (f32, Option<&PoseMask>),
        of_nodes: impl Fn(NodePose, [NodePose; 2], f32) -> NodePose,
        of_weights: impl Fn(f32, [f32; 2], f32) -> f32,
    ) -> Result<()> {
        let mut trees = others.iter().map(|it| &it.tree).chain(mask.map(|it| &it.tree));
        trees.try_for_each(|it| self.tree.check(it.0.fingerprint))?;
        for (number, (own, node)) in self.nodes.iter_mut().zip(self.tree.nodes()).enumerate() {
            let share = share * mask.map_or(1.0, |it| it.shares[number]);
            if share != 0.0 {
                *own = of_nodes(*own, others.map(|it| it.nodes[number]), share);
                for n in node.weights.clone() {
                    self.weights[n] =
                        of_weights(self.weights[n], others.map(|it| it.weights[n]), share);
                }
            }
        }
        Ok(())
    }

    /// Fills `transforms` with each node's within the whole of a model that has these nodes.
    pub fn node_transforms(&self, tree: &NodeTree, transforms: &mut Vec<Transform>) -> Result<()> {
        tree.check(self.tree.0.fingerprint)?;
        transforms.clear();
        for (pose, node) in self.nodes.iter().zip(tree.nodes()) {
            let local = if *pose == node.rest { node.local } else { (*pose).into() };
            transforms.push(node.parent.map_or(local, |it| transforms[it] * local));
        }
        Ok(())
    }
}
