//! Tangents for a mesh that has a normal map and none of its own. They are MikkTSpace's, which is what bakers assume.

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{Mat2, Vec2};
use rustc_hash::FxHashMap;

use super::meshes::Chunk;
use crate::renderer::data::{ModelVertex, UvTransform};

struct Corners<'a> {
    vertices: &'a [ModelVertex],
    triangles: &'a [[u32; 3]],
    /// The numbers of those that the crate is given.
    faces: Vec<usize>,
    map: UvTransform,
    tangents: Vec<[i8; 4]>,
}

impl<C: Copy> Chunk<C> {
    /// `map` places the normal map on these triangles. A vertex whose corners get different tangents is split.
    pub fn generate_tangents(&mut self, map: UvTransform) {
        if self.vertices.iter().any(|it| it.tangent != [0; 4]) {
            return;
        }
        let (vertices, sources) =
            (std::mem::take(&mut self.vertices), std::mem::take(&mut self.sources));
        let tangents = vec![[0; 4]; self.indices.len()];
        let triangles = self.indices.as_chunks().0;
        let faces = ordinary_triangles(&vertices, triangles);
        let mut corners = Corners { vertices: &vertices, triangles, faces, map, tangents };
        // It has no way to fail.
        generate_tangents(&mut corners).ok();

        let (tangents, mut numbers) = (corners.tangents, FxHashMap::default());
        for (index, tangent) in self.indices.iter_mut().zip(tangents) {
            let old = *index as usize;
            *index = *numbers.entry((old, tangent)).or_insert_with(|| {
                self.vertices.push(ModelVertex { tangent, ..vertices[old] });
                self.sources.push(sources[old]);
                self.vertices.len() as u32 - 1
            });
        }
    }
}

/// The crate searches the whole mesh for each triangle that has two corners at one place, and recurses once for each
/// triangle round a vertex. So those, and the triangles of a large fan, are left to get their tangents for each pixel.
fn ordinary_triangles(vertices: &[ModelVertex], triangles: &[[u32; 3]]) -> Vec<usize> {
    const LARGEST_FAN: u32 = 256;
    let places = |corners: &[u32; 3]| {
        corners.map(|it| finite(vertices[it as usize].position).map(|it| (it + 0.0).to_bits()))
    };
    let mut fans = FxHashMap::<_, u32>::default();
    triangles.iter().flat_map(places).for_each(|it| *fans.entry(it).or_default() += 1);
    let is_ordinary = |all @ [a, b, c]: [_; 3]| {
        a != b && b != c && c != a && all.iter().all(|it| fans[it] <= LARGEST_FAN)
    };
    (0..triangles.len()).filter(|&it| is_ordinary(places(&triangles[it]))).collect()
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &ModelVertex {
        &self.vertices[self.triangles[self.faces[face]][corner] as usize]
    }
}

/// The crate sorts vertices by their numbers, which must therefore be numbers.
fn finite<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    numbers.map(|it| if it.is_finite() { it } else { 0.0 })
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        finite(self.vertex(face, corner).position)
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        glam::Vec3::from(self.vertex(face, corner).normal).normalize_or_zero().into()
    }

    /// MikkTSpace counts up the picture.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let vertex = self.vertex(face, corner);
        let uv = Vec2::from(if self.map.second_uv > 0.0 { vertex.second_uv } else { vertex.uv });
        let uv = Mat2::from_cols_array(&self.map.matrix) * uv;
        finite([uv.x, -uv.y])
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map_or([0.0; 4], |it| it.tangent_encoded());
        self.tangents[3 * self.faces[face] + corner] = tangent.map(|it| (it * 127.0).round() as i8);
    }
}
