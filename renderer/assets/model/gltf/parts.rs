//! The draws of a glTF file: each primitive of each mesh that a node of its scene places.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use gltf::json::{self, Index, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::deformation::{self, Deformations, RestPose};
use super::document::{Document, extras, index, list, name};
use super::materials::Materials;
use super::nodes::{Nodes, instances};
use super::primitive::{self, Primitive};
use crate::renderer::assets::model::builder::{Builder, Read, part_bytes};
use crate::renderer::assets::model::meshes;
use crate::renderer::data::{Map, MaterialData, MaterialMap, PartData};
use crate::renderer::math::{Topology, Transform};

/// A part, before a node places it.
#[derive(Clone)]
struct Draw {
    mesh: usize,
    material: usize,
    variants: Option<Arc<[(usize, usize)]>>,
    is_skinned: bool,
}

struct PartReader<'a> {
    document: &'a Document<'a>,
    nodes: &'a Nodes,
    materials: Materials<'a>,
    /// By the file's numbers, their own in the tree.
    skins: FxHashMap<usize, usize>,
}

pub(super) fn read(document: &Document, nodes: &Nodes, builder: &mut Builder) -> Read<()> {
    let variants = list(&document.json["extensions"]["KHR_materials_variants"]["variants"]);
    builder.tree.variants = variants.iter().map(|it| name(it).into()).collect();
    let mut reader =
        PartReader { document, nodes, materials: Materials::new(document), skins: <_>::default() };
    reader.reserve(builder)?;
    // A mesh that many nodes place is read once.
    let mut shared = FxHashMap::<usize, Vec<Draw>>::default();

    for &old in &nodes.in_scene {
        let (written, node) = (&document.root.nodes[old], nodes.number(old)?);
        let Some(index) = written.mesh else { continue };
        let draws = match shared.get(&index.value()).filter(|_| !is_posed(written)) {
            Some(draws) => draws.clone(),
            None => reader
                .mesh((index, written, node), builder)
                .map_err(|cause| format!("mesh {index}: {cause}"))?,
        };
        let (name, whole) =
            (part_name(written, document.get(index, "mesh")?), builder.tree.nodes[node].transform);
        let mut place = |instance: Option<Transform>| {
            draws.iter().cloned().try_for_each(|Draw { mesh, material, variants, is_skinned }| {
                // The joints alone place a skinned mesh.
                let transform = if is_skinned {
                    Transform::IDENTITY
                } else {
                    instance.map_or(whole, |it| whole * it)
                };
                let (name, instance) = (name.into(), instance.map(Box::new));
                builder.add_part(PartData {
                    name,
                    mesh,
                    material,
                    transform,
                    node,
                    instance,
                    variants,
                })
            })
        };
        match instances(document, old)?.filter(|_| written.skin.is_none()) {
            Some(mut all) => all.try_for_each(|it| place(Some(it)))?,
            None => place(None)?,
        }
        if !is_posed(written) {
            shared.insert(index.value(), draws);
        }
    }
    Ok(())
}

/// Whether the node has its mesh in a shape of its own.
fn is_posed(node: &json::Node) -> bool {
    node.skin.is_some() || node.weights.is_some()
}

fn part_name<'a>(node: &'a json::Node, mesh: &'a json::Mesh) -> &'a str {
    node.name.as_ref().or(mesh.name.as_ref()).map_or("", |name| name)
}

/// Each variant that a primitive has another material in, with that material.
fn mappings(primitive: &Value) -> impl Iterator<Item = (usize, Index<json::Material>)> {
    list(&primitive["extensions"]["KHR_materials_variants"]["mappings"]).iter().flat_map(
        |mapping| {
            let variants = list(&mapping["variants"]).iter().filter_map(index::<()>);
            variants.filter_map(|it| Some((it.value(), index(&mapping["material"])?)))
        },
    )
}

impl PartReader<'_> {
    /// Counts all that the scene draws against the model's limit.
    fn reserve(&mut self, builder: &mut Builder) -> Read<()> {
        let (document, mut shared) = (self.document, FxHashSet::default());
        for &old in &self.nodes.in_scene {
            let node = &document.root.nodes[old];
            let Some(index) = node.mesh else { continue };
            let mesh = document.get(index, "mesh")?;
            let (name, written) =
                (part_name(node, mesh), &document.json["meshes"][index.value()]["primitives"]);
            let variants = list(written).iter().map(|it| mappings(it).count()).sum::<usize>();
            let parts = part_bytes(name, mesh.primitives.len() + variants);
            let count = instances(document, old)?.map_or(1, |it| it.len() as u64);
            builder.reserve_unpacked(
                format_args!("the parts of node {old}"),
                parts.saturating_mul(count),
            )?;
            if !is_posed(node) && !shared.insert(index.value()) {
                continue;
            }
            let (mut bytes, mut posed_bytes) = (0_u64, 0_u64);
            for (source, written) in mesh.primitives.iter().zip(list(written)) {
                let mut all = source.material.into_iter().chain(mappings(written).map(|it| it.1));
                all.try_for_each(|it| self.materials.reserve(it, builder))?;
                let about = |cause| format!("mesh {index}: {cause}");
                let own = primitive::bytes(document, source).map_err(about)?;
                bytes = bytes.saturating_add(own);
                posed_bytes = posed_bytes.saturating_add(
                    deformation::bytes(document, source, node.skin.is_some(), own)
                        .map_err(about)?,
                );
            }
            builder.reserve_unpacked(format_args!("mesh {index} \"{name:.80}\""), bytes)?;
            builder.reserve_unpacked(
                format_args!("the skin and the morph targets of mesh {index}"),
                posed_bytes,
            )?;
        }
        Ok(())
    }

    fn skin(&mut self, skin: Index<json::Skin>, builder: &mut Builder) -> Read<usize> {
        Ok(match self.skins.entry(skin.value()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => {
                builder.tree.skins.push(self.nodes.skin(self.document, skin)?);
                *vacant.insert(builder.tree.skins.len() - 1)
            }
        })
    }

    /// The draws of a mesh, as this node has it.
    fn mesh(
        &mut self,
        (index, written, node): (Index<json::Mesh>, &json::Node, usize),
        builder: &mut Builder,
    ) -> Read<Vec<Draw>> {
        let (document, mut draws) = (self.document, Vec::new());
        let skin = written.skin.map(|it| self.skin(it, builder)).transpose()?;
        let joints = skin.map_or(0, |it| builder.tree.skins[it].joints.len() as u64);
        builder.reserve_unpacked("its joints", joints * size_of::<Transform>() as u64)?;
        let rest = RestPose::new(&builder.tree, node, skin);
        let all = document.get(index, "mesh")?.primitives.iter();
        for (source, written) in
            all.zip(list(&document.json["meshes"][index.value()]["primitives"]))
        {
            let (own, uv_sets) = self.materials.get(source.material, builder)?;
            let Some(primitive) = Primitive::read(document, source, uv_sets)? else {
                builder.warn("a primitive with no positions is left out");
                continue;
            };
            let (topology, mut normal_map) = (primitive.topology, None);
            let mut add = |material: MaterialData,
                           index: Option<Index<json::Material>>,
                           builder: &mut Builder| {
                let unlit =
                    material.unlit || topology != Topology::Triangles && !primitive.has_normals();
                let own = [
                    material.surface.maps[Map::Normal.slot()],
                    material.layers.maps[MaterialMap::ClearcoatNormal as usize],
                ];
                normal_map = normal_map.or(own
                    .into_iter()
                    .find(|it| it.present > 0.0 && topology == Topology::Triangles));
                let written =
                    index.map_or(&Value::Null, |it| &document.json["materials"][it.value()]);
                let alias = index.map_or(String::new(), |it| format!("material {it}"));
                builder.material(
                    MaterialData { topology, unlit, ..material },
                    [name(written), &alias],
                    &extras(written),
                )
            };
            let (material, mut variants) = (add(own, source.material, builder), Vec::new());
            for (variant, index) in mappings(written) {
                let other = self.materials.get_for(index, uv_sets, builder)?;
                variants.push((variant, add(other, Some(index), builder)));
            }
            let variants = (!variants.is_empty()).then(|| Arc::from(variants));

            let deformations = Deformations::find(document, source, &rest)?;
            for mut chunk in meshes::split(topology, &primitive.corners, |n| primitive.vertex(n)) {
                normal_map.into_iter().for_each(|it| chunk.generate_tangents(it));
                let mesh = match &deformations {
                    Some(it) => it.add_meshes(&primitive, chunk, builder)?,
                    None => builder.mesh(topology, chunk.vertices, chunk.indices)?,
                };
                let is_skinned = deformations.as_ref().is_some_and(Deformations::is_skinned);
                draws.push(Draw { mesh, material, variants: variants.clone(), is_skinned });
            }
        }
        Ok(draws)
    }
}
