//! glTF's nodes, with their skins, morph weights and instances. They are numbered again, with parents first.

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

use super::document::{Document, extras, index, list, name};
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::data::{ModelMesh, ModelNode, NodePose, Skin};
use crate::renderer::error::limits::MAX_JOINTS;
use crate::renderer::math::Transform;

pub(super) struct Nodes {
    /// By the file's numbers.
    numbers: Vec<usize>,
    /// The file's numbers of those that are drawn.
    pub in_scene: Vec<usize>,
}

impl Nodes {
    /// Adds the file's nodes, meshes and skins to the model's tree.
    pub fn read(document: &Document, builder: &mut Builder) -> Read<Self> {
        let (all, parents) = (&document.root.nodes, parents(document)?);
        let roots = Vec::from_iter((0..all.len()).filter(|&number| parents[number].is_none()));
        let (order, mut numbers) = (walk(all, &roots), vec![usize::MAX; all.len()]);
        order.iter().enumerate().for_each(|(number, &old)| numbers[old] = number);
        if let Some(lost) = numbers.iter().position(|&it| it == usize::MAX) {
            return Err(format!(
                "some nodes are their own ancestors: node {lost} has no root above it"
            )
            .into());
        }

        builder.tree.meshes =
            Vec::from_iter((0..document.root.meshes.len()).map(|it| mesh(document, it)));
        for (number, &old) in order.iter().enumerate() {
            let (node, written) = (&all[old], &document.json["nodes"][old]);
            let (parent, (rest, local)) = (parents[old].map(|it| numbers[it]), placement(node));
            let mesh = node.mesh.and_then(|it| Some((it.value(), document.root.get(it)?)));
            let targets = mesh.map_or(0, |it| builder.tree.meshes[it.0].morph_targets.len());
            builder.reserve_unpacked(
                format_args!("the morph weights of node {old}"),
                4 * targets as u64,
            )?;

            let tree = &mut builder.tree;
            let given = node.weights.as_ref().or(mesh.and_then(|it| it.1.weights.as_ref()));
            tree.weights.extend(
                given.into_iter().flatten().copied().chain(std::iter::repeat(0.0)).take(targets),
            );
            mesh.iter().for_each(|it| tree.meshes[it.0].nodes.push(number));
            tree.nodes.push(ModelNode {
                name: name(written).into(),
                parent,
                subtree: number..number + 1,
                rest,
                local,
                transform: parent.map_or(local, |it| tree.nodes[it].transform * local),
                mesh: mesh.map(|it| it.0),
                parts: 0..0,
                weights: tree.weights.len() - targets..tree.weights.len(),
                extras: extras(written),
            });
        }
        let nodes = &mut builder.tree.nodes;
        for number in (0..nodes.len()).rev() {
            if let ModelNode {
                parent: Some(parent), subtree: std::ops::Range { end, .. }, ..
            } = nodes[number]
            {
                nodes[parent].subtree.end = nodes[parent].subtree.end.max(end);
            }
        }

        let scene = document.root.scene.map_or(0, |it| it.value());
        builder.tree.extras =
            extras(&document.json["scenes"][scene]).or_else(|| extras(&document.json));
        Ok(Self { numbers, in_scene: walk(all, &scene_roots(document, roots)?) })
    }

    /// The model's number for one of the file's.
    pub fn number(&self, node: usize) -> Read<usize> {
        self.numbers.get(node).copied().ok_or_else(|| format!("there is no node {node}").into())
    }

    pub fn skin(&self, document: &Document, skin: Index<json::Skin>) -> Read<Skin> {
        let json::Skin { joints, inverse_bind_matrices, .. } = document.get(skin, "skin")?;
        if joints.len() > MAX_JOINTS {
            return Err(format!("skin {skin} has over {MAX_JOINTS} joints").into());
        }
        let matrices =
            inverse_bind_matrices.map(|it| document.accessor(it, joints.len())).transpose()?;
        let joints = joints.iter().enumerate().map(|(n, joint)| {
            let matrix =
                matrices.as_ref().map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array(&it.floats(n)));
            Ok((self.number(joint.value())?, matrix.into()))
        });
        Ok(Skin { joints: joints.collect::<Read<_>>()? })
    }
}

fn parents(document: &Document) -> Read<Vec<Option<usize>>> {
    let mut parents = vec![None; document.root.nodes.len()];
    for (number, node) in document.root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            document.get(child, "node")?;
            if parents[child.value()].replace(number).is_some() {
                return Err(format!("node {child} has two parents").into());
            }
        }
    }
    Ok(parents)
}

/// With no default scene they are those of the first, and with no scene at all, every root.
fn scene_roots(document: &Document, all: Vec<usize>) -> Read<Vec<usize>> {
    let chosen = document.root.scene.map(|scene| document.get(scene, "scene")).transpose()?;
    let Some(scene) = chosen.or(document.root.scenes.first()) else { return Ok(all) };
    scene.nodes.iter().map(|&node| document.get(node, "node").map(|_| node.value())).collect()
}

/// These nodes and all below them, each once, depth first.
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

fn mesh(document: &Document, number: usize) -> ModelMesh {
    let (primitives, written) =
        (&document.root.meshes[number].primitives, &document.json["meshes"][number]);
    let targets = primitives.iter().flat_map(|it| &it.targets).map(Vec::len).max().unwrap_or(0);
    // glTF has no place for their names, so exporters agree on this one.
    let names = list(&written["extras"]["targetNames"]).iter().map(|it| it.as_str().unwrap_or(""));
    let morph_targets =
        names.chain(std::iter::repeat("")).take(targets).map(String::from).collect();
    ModelMesh {
        name: name(written).into(),
        nodes: Vec::new(),
        morph_targets,
        extras: extras(written),
    }
}

fn unit(rotation: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}

fn placement(node: &json::Node) -> (NodePose, Transform) {
    if let Some(matrix) = node.matrix.as_ref().map(Mat4::from_cols_array) {
        let (mut scale, side) = (
            Vec3::from([0, 1, 2].map(|it| matrix.col(it).truncate().length())),
            matrix.determinant(),
        );
        scale.x = scale.x.copysign(side + 0.0);
        let [x, y, z] = [0, 1, 2].map(|it| matrix.col(it).truncate() / scale[it]);
        let rotation = unit(Quat::from_mat3(&glam::Mat3::from_cols(x, y, z)).into());
        return (
            NodePose { translation: matrix.w_axis.truncate(), rotation, scale },
            matrix.into(),
        );
    }
    let rest = NodePose {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |it| unit(it.0)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    };
    (rest, rest.into())
}

/// The transforms within a node of the copies of its mesh, if it has `EXT_mesh_gpu_instancing`.
pub(super) fn instances<'a>(
    document: &'a Document,
    node: usize,
) -> Read<Option<impl ExactSizeIterator<Item = Transform> + 'a>> {
    let attributes =
        &document.json["nodes"][node]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let all = attributes.as_object().into_iter().flatten().filter_map(|it| index(it.1));
    let counts = all.map(|it| Ok(document.accessor(it, 0)?.count)).collect::<Read<Vec<_>>>()?;
    let Some(count) = counts.into_iter().max() else { return Ok(None) };
    let open =
        |key: &str| index(&attributes[key]).map(|it| document.accessor(it, count)).transpose();
    let (translations, rotations, scales) =
        (open("TRANSLATION")?, open("ROTATION")?, open("SCALE")?);
    Ok(Some((0..count).map(move |n| {
        Transform::from(NodePose {
            translation: translations.as_ref().map_or(Vec3::ZERO, |it| it.floats(n).into()),
            rotation: rotations.as_ref().map_or(Quat::IDENTITY, |it| unit(it.floats(n))),
            scale: scales.as_ref().map_or(Vec3::ONE, |it| it.floats(n).into()),
        })
    })))
}
