//! Wavefront OBJ, through tobj.

mod materials;
mod statements;

use glam::Vec3;
use rustc_hash::FxHashMap;

use self::materials::Library;
use self::statements::Tidied;
use super::{Builder, Read, polygon};
use crate::renderer::data::{Color, MaterialData, ModelVertex, Topology, Transform};

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Read<()> {
    let Tidied { text, groups, libraries } = statements::tidy(&super::text(bytes))?;
    if groups.is_empty() {
        return Err("it has no faces, lines or `p` points: it is cut off, or is not a model".into());
    }
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let (runs, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;

    // A group comes in a run for each time that the file returns to it.
    let mut geometry = vec![(Vec::new(), Vec::new()); groups.len()];
    for run in runs.iter().filter(|run| !run.mesh.indices.is_empty()) {
        let number: usize = run.name.parse()?;
        let (vertices, indices) = &mut geometry[number];
        let first = vertices.len() as u32;
        vertices.extend((0..run.mesh.positions.len() / 3).map(|n| vertex(&run.mesh, n)));
        let corners = Vec::from_iter(run.mesh.indices.iter().map(|index| first + index));
        if groups[number].topology != Topology::Triangles || run.mesh.face_arities.is_empty() {
            indices.extend(corners);
            continue;
        }
        let mut rest = &corners[..];
        for &count in &run.mesh.face_arities {
            let face = rest.split_off(..count as usize).ok_or("a face is incomplete")?;
            polygon::triangulate(face, |n| vertices[n as usize].position, indices);
        }
    }

    let mut library = Library::load(&libraries, builder);
    for (group, (mut vertices, indices)) in groups.into_iter().zip(geometry) {
        if group.smoothing != 0 {
            smooth(&mut vertices, &indices);
        }
        let topology = group.topology;
        let material = library.get(group.material.as_deref(), builder)?;
        let unlit = material.unlit || topology != Topology::Triangles;
        let material = builder.material(MaterialData { topology, unlit, ..material });
        let meshes = builder.mesh(topology, &vertices, &indices)?;
        builder.place(&group.name, meshes, material, Transform::IDENTITY)?;
    }
    Ok(())
}

fn vertex(mesh: &tobj::Mesh, n: usize) -> ModelVertex {
    let triple = |numbers: &[f32]| numbers.as_chunks::<3>().0.get(n).copied();
    let [u, v] = mesh.texcoords.as_chunks().0.get(n).copied().unwrap_or_default();
    let [position, normal] =
        [&mesh.positions, &mesh.normals].map(|it| triple(it).unwrap_or_default());
    let color = triple(&mesh.vertex_color).map_or(Color::WHITE, Color::from).to_bytes();
    // OBJ counts from the bottom of a picture.
    ModelVertex { color, ..ModelVertex::new(position, normal, [u, 1.0 - v]) }
}

/// Gives each vertex the normal of the triangles that meet at its place, by their angles there.
fn smooth(vertices: &mut [ModelVertex], indices: &[u32]) {
    let key = |position: [f32; 3]| position.map(|number| (number + 0.0).to_bits());
    let mut sums = FxHashMap::<_, Vec3>::default();
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|n| Vec3::from(vertices[n as usize].position));
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
            let angle = (next - corner).angle_between(last - corner);
            *sums.entry(key(corner.into())).or_default() += normal * angle;
        }
    }
    for vertex in vertices {
        let sum = sums.get(&key(vertex.position)).copied().unwrap_or_default();
        vertex.normal = sum.normalize_or_zero().into();
    }
}
