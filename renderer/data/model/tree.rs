//! All of a model but its geometry and textures, found by name.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Channel, Clip, ClipData, Interpolation, ModelCamera, ModelLight, ModelMaterial, ModelMesh,
    ModelNode, Property, Skin,
};
use crate::renderer::error::{Error, Result, printable};
use crate::renderer::math::Transform;
use crate::renderer::util::debug_as;

/// An error names this many of the things that there are.
const MOST_NAMES: usize = 20;

/// A model's nodes, and what its file says of them: meshes, materials, skins, clips, lights and cameras. Cloning it is cheap.
///
/// Each kind is a list, in which the first of a name can be looked up. A name that is not there is an error that lists
/// those that are.
#[derive(Clone, Default)]
pub struct NodeTree(pub(crate) Arc<TreeData>);

#[derive(Clone, Default)]
pub(crate) struct TreeData {
    pub nodes: Vec<ModelNode>,
    /// The morph weights of all nodes, at rest.
    pub weights: Vec<f32>,
    pub meshes: Vec<ModelMesh>,
    pub materials: Vec<ModelMaterial>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub lights: Vec<ModelLight>,
    pub cameras: Vec<ModelCamera>,
    pub variants: Vec<String>,
    pub extras: Option<String>,
    /// Trees with the same one can share clips and poses.
    pub fingerprint: u64,
}

impl NodeTree {
    /// A node's number is its place here. Parents come before their children.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.0.nodes
    }

    /// The number of the node with this name.
    pub fn find_node(&self, name: &str) -> Result<usize> {
        find("node", name, self.nodes().iter().map(|it| &*it.name))
    }

    /// Its meshes.
    pub fn meshes(&self) -> &[ModelMesh] {
        &self.0.meshes
    }

    /// The mesh with this name.
    pub fn mesh(&self, name: &str) -> Result<&ModelMesh> {
        named("mesh", name, self.meshes(), |it| &it.name)
    }

    /// The materials that its parts and its variants use.
    pub fn materials(&self) -> &[ModelMaterial] {
        &self.0.materials
    }

    /// The material with this name.
    pub fn material(&self, name: &str) -> Result<&ModelMaterial> {
        named("material", name, self.materials(), |it| &it.name)
    }

    /// Its skins.
    pub fn skins(&self) -> &[Skin] {
        &self.0.skins
    }

    /// Its animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The animation with this name.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        named("animation", name, self.clips(), Clip::name)
    }

    /// The lights that its nodes carry.
    pub fn lights(&self) -> &[ModelLight] {
        &self.0.lights
    }

    /// The light with this name.
    pub fn light(&self, name: &str) -> Result<&ModelLight> {
        named("light", name, self.lights(), |it| &it.name)
    }

    /// The cameras that its nodes carry.
    pub fn cameras(&self) -> &[ModelCamera] {
        &self.0.cameras
    }

    /// The camera with this name.
    pub fn camera(&self, name: &str) -> Result<&ModelCamera> {
        named("camera", name, self.cameras(), |it| &it.name)
    }

    /// The names of its [material variants](crate::Model::variant).
    pub fn variants(&self) -> &[String] {
        &self.0.variants
    }

    /// The custom properties of its scene, or else of the whole file, as JSON.
    pub fn extras(&self) -> Option<&str> {
        self.0.extras.as_deref()
    }

    pub(crate) fn check(&self, fingerprint: u64) -> Result<()> {
        (fingerprint == self.0.fingerprint).then_some(()).ok_or(Error::NodeTreeMismatch)
    }

    /// Moves all of it, in every clip too.
    pub(super) fn shift(&mut self, by: DVec3) {
        let TreeData { nodes, clips, cameras, .. } = Arc::make_mut(&mut self.0);
        let moved = |it: [f32; 3]| (glam::Vec3::from(it).as_dvec3() + by).as_vec3().to_array();
        for node in nodes.iter_mut() {
            node.transform = shifted(node.transform, by);
            if node.parent.is_none() {
                node.local = node.transform;
                node.rest.translation = moved(node.rest.translation.into()).into();
            }
        }
        let moves_root = |it: &&mut Channel| {
            it.property == Property::Translation && nodes[it.node].parent.is_none()
        };
        let channels = clips.iter_mut().flat_map(|it| &mut Arc::make_mut(&mut it.0).channels);
        // Channels that shared their keys still do. The old ones are held, so that no address comes twice.
        let mut done = FxHashMap::default();
        for channel in channels.filter(moves_root) {
            let key =
                (channel.values.as_ptr(), channel.interpolation == Interpolation::CubicSpline);
            let (_, new) =
                done.entry(key).or_insert_with(|| (channel.values.clone(), channel.shifted(moved)));
            channel.values = new.clone();
        }
        cameras.iter_mut().for_each(|it| it.place(nodes[it.node].transform));
    }

    /// About what it takes in main memory.
    pub(crate) fn bytes(&self) -> usize {
        let TreeData { nodes, meshes, materials, skins, clips, .. } = &*self.0;
        let text = |name: &str, extras: &Option<String>| {
            name.len() + extras.as_ref().map_or(0, String::len)
        };
        let channels = || clips.iter().flat_map(|it| &it.0.channels);
        let keys = channels().flat_map(|it| [&it.times, &it.values]);
        let keys = FxHashMap::from_iter(keys.map(|it| (it.as_ptr(), size_of_val(&**it))));
        (nodes.iter().map(|it| size_of_val(it) + text(&it.name, &it.extras)))
            .chain(meshes.iter().map(|it| size_of_val(it) + text(&it.name, &it.extras)))
            .chain(materials.iter().map(|it| size_of_val(it) + text(&it.name, &it.extras)))
            .chain(skins.iter().map(|it| size_of_val(&*it.joints)))
            .chain(channels().map(size_of_val).chain(keys.into_values()))
            .sum::<usize>()
            + size_of::<TreeData>()
    }
}

debug_as!(NodeTree, |it| "NodeTree({} nodes, {} clips)", it.nodes().len(), it.clips().len());

/// Only clones are equal.
impl PartialEq for NodeTree {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl TreeData {
    /// Takes its fingerprint, now that all its nodes are there.
    #[cfg_attr(not(feature = "models"), expect(dead_code))]
    pub fn finish(mut self) -> NodeTree {
        let mut hasher = FxBuildHasher.build_hasher();
        self.nodes.iter().for_each(|it| (&it.name, it.parent, &it.weights).hash(&mut hasher));
        self.fingerprint = std::hash::Hasher::finish(&hasher);
        self.clips
            .iter_mut()
            .for_each(|it| Arc::make_mut(&mut it.0).fingerprint = self.fingerprint);
        NodeTree(Arc::new(self))
    }
}

impl ModelCamera {
    /// A camera takes no scale from its node.
    pub(crate) fn place(&mut self, node: Transform) {
        let matrix = glam::Mat4::from(node);
        let lengths = [0, 1, 2].map(|axis| matrix.col(axis).length_recip());
        self.camera = self.camera.placed(node.stretched(lengths));
    }
}

impl Clip {
    /// The clip of the model `from`, for the nodes with the same names in `to`. Use it where a character's animations are
    /// files of their own. What moves a node that `to` lacks is left out, and it is an error if nothing is left.
    pub fn retargeted(&self, from: &NodeTree, to: &NodeTree) -> Result<Self> {
        from.check(self.0.fingerprint)?;
        let named = to.nodes().iter().enumerate().rev().filter(|it| !it.1.name.is_empty());
        let numbers = FxHashMap::from_iter(named.map(|(number, it)| (&it.name, number)));
        let channels = Vec::from_iter(self.0.channels.iter().filter_map(|channel| {
            let old = &from.nodes()[channel.node];
            let node = *numbers.get(&old.name)?;
            let fits = channel.property != Property::Weights
                || old.weights.len() == to.nodes()[node].weights.len();
            fits.then(|| Channel { node, ..channel.clone() })
        }));
        if let Some(first) = self.0.channels.first().filter(|_| channels.is_empty()) {
            to.find_node(&from.nodes()[first.node].name).and(Err(Error::NodeTreeMismatch))?;
        }
        let (name, fingerprint) = (self.name().into(), to.0.fingerprint);
        Ok(Self(Arc::new(ClipData { name, seconds: self.seconds(), channels, fingerprint })))
    }
}

/// In 64 bits, so that a far transform that is brought to the origin is exact.
pub(super) fn shifted(transform: Transform, by: DVec3) -> Transform {
    let mut rows = transform.to_rows();
    for (row, by) in rows.iter_mut().zip(by.to_array()) {
        row[3] = (f64::from(row[3]) + by) as f32;
    }
    Transform::from_rows(rows)
}

fn named<'a, T>(kind: &'static str, name: &str, all: &'a [T], of: fn(&T) -> &str) -> Result<&'a T> {
    Ok(&all[find(kind, name, all.iter().map(of))?])
}

/// The place of a name among those of its kind.
pub(crate) fn find<'a>(
    kind: &'static str,
    name: &str,
    all: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    all.clone().position(|it| it == name).ok_or_else(|| {
        let names = all.filter(|it| !it.is_empty());
        let shown = names
            .clone()
            .take(MOST_NAMES)
            .map(|it| format!("\"{:.80}\"", printable(it).to_string()));
        let known = match (Vec::from_iter(shown).join(", "), names.count()) {
            (_, 0) => "none with a name".into(),
            (shown, ..=MOST_NAMES) => shown,
            (shown, count) => format!("{shown} and {} more", count - MOST_NAMES),
        };
        Error::NotInModel { kind, name: name.into(), known }
    })
}
