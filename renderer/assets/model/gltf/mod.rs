//! glTF 2.0, as text or GLB, through the gltf crate's types.
//!
//! That crate's own readers panic on some damaged files, and its validation refuses some usable
//! ones. So indices and ranges are checked here, as they are used.

mod accessor;
mod document;
mod glb;
mod materials;
mod primitive;

use std::ops::Range;

use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, Index};
use rustc_hash::{FxHashMap, FxHashSet};

use self::document::Document;
use self::materials::Materials;
use self::primitive::{Pose, Primitive};
use super::builder::{Builder, Read};
use crate::renderer::data::MaterialData;
use crate::renderer::math::Topology;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Read<()> {
    let document = Document::parse(bytes, builder)?;
    let tree = Tree::new(&document)?;
    let nodes = tree.in_default_scene(&document)?;
    let mut materials = Materials::new(&document);
    reserve(&document, &nodes, &mut materials, builder)?;
    // A mesh that many nodes place is read once.
    let mut shared = FxHashMap::<usize, Vec<(Range<usize>, usize)>>::default();

    for number in nodes {
        let node = &document.root.nodes[number];
        let Some(index) = node.mesh else { continue };
        let mesh = document.get(index, "mesh")?;
        let draws = match shared.get(&index.value()).filter(|_| !is_posed(node)) {
            Some(draws) => draws.clone(),
            None => {
                let pose = Pose {
                    weights: node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or(&[]),
                    joints: node.skin.map(|skin| tree.joints(&document, skin)).transpose()?,
                };
                let read = read_mesh(&document, mesh, &pose, &mut materials, builder);
                read.map_err(|cause| format!("mesh {index}: {cause}"))?
            }
        };
        // The joints alone place a skinned mesh.
        let transform = if node.skin.is_some() { Mat4::IDENTITY } else { tree.world[number] };
        for (meshes, material) in &draws {
            builder.add_instance(name(node, mesh), meshes.clone(), *material, transform.into())?;
        }
        if !is_posed(node) {
            shared.insert(index.value(), draws);
        }
    }
    Ok(())
}

/// Whether the node has its mesh in a shape of its own.
fn is_posed(node: &json::Node) -> bool {
    node.skin.is_some() || node.weights.is_some()
}

fn name<'a>(node: &'a json::Node, mesh: &'a json::Mesh) -> &'a str {
    node.name.as_ref().or(mesh.name.as_ref()).map_or("", |name| name)
}

/// Counts all that these nodes draw against the model's limit.
fn reserve(
    document: &Document,
    nodes: &[usize],
    materials: &mut Materials,
    builder: &mut Builder,
) -> Read<()> {
    let mut shared = FxHashSet::default();
    for node in nodes.iter().map(|&number| &document.root.nodes[number]) {
        let Some(index) = node.mesh else { continue };
        let mesh = document.get(index, "mesh")?;
        builder.claim_parts(name(node, mesh), mesh.primitives.len())?;
        if is_posed(node) || shared.insert(index.value()) {
            let mut bytes = 0_u64;
            for source in &mesh.primitives {
                materials.reserve(source.material, builder)?;
                let own = primitive::bytes(document, source);
                bytes =
                    bytes.saturating_add(own.map_err(|cause| format!("mesh {index}: {cause}"))?);
            }
            builder.reserve(format_args!("mesh {index} \"{:.80}\"", name(node, mesh)), bytes)?;
        }
    }
    Ok(())
}

/// The meshes and the material of each primitive.
fn read_mesh(
    document: &Document,
    mesh: &json::Mesh,
    pose: &Pose,
    materials: &mut Materials,
    builder: &mut Builder,
) -> Read<Vec<(Range<usize>, usize)>> {
    let mut draws = Vec::new();
    for source in &mesh.primitives {
        let (material, uv_sets) = materials.get(source.material, builder)?;
        let Some(primitive) = Primitive::read(document, source, uv_sets, pose)? else {
            builder.warn("a primitive with no positions is left out");
            continue;
        };
        let topology = primitive.topology;
        let unlit = material.unlit || topology != Topology::Triangles && !primitive.has_normals();
        let name = source.material.map(|index| {
            let name = document.root.get(index).and_then(|it| it.name.clone());
            name.filter(|it| !it.is_empty()).unwrap_or_else(|| format!("material {index}"))
        });
        let material = builder
            .material(MaterialData { topology, unlit, ..material }, &name.unwrap_or_default());
        let meshes = builder.mesh(topology, &primitive.corners, |n| primitive.vertex(n))?;
        draws.push((meshes, material));
    }
    Ok(draws)
}

/// Where the nodes are.
struct Tree {
    world: Vec<Mat4>,
    /// The nodes that are nobody's child.
    roots: Vec<usize>,
}

impl Tree {
    fn new(document: &Document) -> Read<Self> {
        let nodes = &document.root.nodes;
        let mut parents = vec![None; nodes.len()];
        for (number, node) in nodes.iter().enumerate() {
            for &child in node.children.iter().flatten() {
                document.get(child, "node")?;
                if parents[child.value()].replace(number).is_some() {
                    return Err(format!("node {child} has two parents").into());
                }
            }
        }
        let roots = Vec::from_iter((0..nodes.len()).filter(|&number| parents[number].is_none()));
        let order = walk(nodes, &roots);
        if order.len() < nodes.len() {
            return Err("some nodes are their own ancestors".into());
        }
        let mut world = vec![Mat4::IDENTITY; nodes.len()];
        for number in order {
            let parent = parents[number].map_or(Mat4::IDENTITY, |parent| world[parent]);
            world[number] = parent * local(&nodes[number]);
        }
        Ok(Self { world, roots })
    }

    /// With no default scene it is the first, and with no scene at all, every node.
    fn in_default_scene(&self, document: &Document) -> Read<Vec<usize>> {
        let root = &document.root;
        let chosen = root.scene.map(|scene| document.get(scene, "scene")).transpose()?;
        let Some(scene) = chosen.or(root.scenes.first()) else {
            return Ok(walk(&root.nodes, &self.roots));
        };
        let tops = scene.nodes.iter().map(|&node| document.get(node, "node").map(|_| node.value()));
        Ok(walk(&root.nodes, &tops.collect::<Read<Vec<_>>>()?))
    }

    /// For each joint, what takes the mesh as it was bound to the world.
    fn joints(&self, document: &Document, skin: Index<json::Skin>) -> Read<Vec<Mat4>> {
        let skin = document.get(skin, "skin")?;
        let inverse_bind =
            skin.inverse_bind_matrices.map(|it| document.accessor(it, skin.joints.len()));
        let inverse_bind = inverse_bind.transpose()?;
        let joints = skin.joints.iter().enumerate().map(|(n, &joint)| {
            document.get(joint, "node")?;
            let inverse_bind = inverse_bind
                .as_ref()
                .map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array(&it.floats(n)));
            Ok(self.world[joint.value()] * inverse_bind)
        });
        joints.collect()
    }
}

/// These nodes and all below them, each once, with parents first.
fn walk(nodes: &[json::Node], tops: &[usize]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes.len()]);
    let mut stack = Vec::from_iter(tops.iter().rev().copied());
    while let Some(number) = stack.pop() {
        if !std::mem::replace(&mut seen[number], true) {
            order.push(number);
            stack.extend(nodes[number].children.iter().flatten().rev().map(Index::value));
        }
    }
    order
}

fn local(node: &json::Node) -> Mat4 {
    let rotation = node.rotation.and_then(|it| glam::Vec4::from(it.0).try_normalize());
    node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
        Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        )
    })
}
