//! Ready-made meshes, centred on the origin: coloured ones for the vertex-colour effect, and
//! `lit_` ones, with normals and texture coordinates, for materials.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::{ColorVertex, MeshData, ModelVertex};
use crate::renderer::math::Color;

impl MeshData {
    /// A rectangle in the XY plane. It faces +Z, where the default camera is.
    pub fn rectangle(width: f32, height: f32, color: impl Into<Color>) -> Self {
        let (x, y, color) = (width / 2.0, height / 2.0, color.into());
        let corners = [[-x, -y, 0.0], [x, -y, 0.0], [x, y, 0.0], [-x, y, 0.0]];
        Self::from_checked(&corners.map(|at| ColorVertex::new(at, color)), &[0, 1, 2, 0, 2, 3])
    }

    /// A cube whose edges are `side` long.
    pub fn cube(side: f32, color: impl Into<Color>) -> Self {
        let color = color.into();
        // Bits 0, 1 and 2 of a corner's number say on which side of X, Y and Z it lies.
        let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner| {
            let along = |bit| if corner & bit == 0 { -side / 2.0 } else { side / 2.0 };
            ColorVertex::new([along(1), along(2), along(4)], color)
        });
        let faces =
            [[4, 5, 7, 6], [1, 0, 2, 3], [5, 1, 3, 7], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4]];
        Self::from_checked(&corners, faces.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened())
    }

    /// A rectangle in the XY plane that faces +Z, for a [`Material`](crate::Material).
    pub fn lit_rectangle(width: f32, height: f32) -> Self {
        let corners = face(Vec3::ZERO, Vec3::X * width, Vec3::Y * height);
        Self::from_checked(&corners, &[0, 1, 2, 0, 2, 3])
    }

    /// A cube with a whole texture on each face, for a [`Material`](crate::Material).
    pub fn lit_cube(side: f32) -> Self {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        let faces = [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)]
            .map(|(right, up)| face(right.cross(up) * side / 2.0, right * side, up * side));
        let indices = [0, 4, 8, 12, 16, 20].map(|first| [0, 1, 2, 0, 2, 3].map(|n| first + n));
        Self::from_checked(faces.as_flattened(), indices.as_flattened())
    }

    /// A ball with a texture wrapped round it as on a globe, for a [`Material`](crate::Material).
    pub fn lit_sphere(radius: f32) -> Self {
        const COLUMNS: u32 = 48;
        const ROWS: u32 = 24;
        let grid = |columns, rows| (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)));
        let vertices = grid(COLUMNS + 1, ROWS + 1).map(|(x, y)| {
            let [u, v] = [x as f32 / COLUMNS as f32, y as f32 / ROWS as f32];
            let (across, height) = (PI * v).sin_cos();
            let normal = Vec3::new(-across * (TAU * u).sin(), height, -across * (TAU * u).cos());
            ModelVertex::new(normal * radius, normal, [u, v])
        });
        let indices = grid(COLUMNS, ROWS).flat_map(|(x, y)| {
            let [top, bottom] = [y, y + 1].map(|row| row * (COLUMNS + 1) + x);
            [bottom, bottom + 1, top + 1, bottom, top + 1, top]
        });
        Self::from_checked(&Vec::from_iter(vertices), &Vec::from_iter(indices))
    }
}

/// A rectangle's corners, counter-clockwise from its bottom left.
fn face(center: Vec3, right: Vec3, up: Vec3) -> [ModelVertex; 4] {
    let normal = right.cross(up).normalize_or_zero();
    [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]
        .map(|[u, v]| ModelVertex::new(center + right * (u - 0.5) + up * (0.5 - v), normal, [u, v]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lit_shapes_face_the_way_of_their_normals() {
        for shape in [MeshData::lit_cube(2.0), MeshData::lit_sphere(1.0)] {
            let corners: Vec<ModelVertex> = bytemuck::pod_collect_to_vec(&shape.vertices);
            for triangle in bytemuck::pod_collect_to_vec::<_, [u16; 3]>(&shape.indices) {
                let [a, b, c] = triangle.map(|i| Vec3::from(corners[usize::from(i)].position));
                let normal = Vec3::from(corners[usize::from(triangle[0])].normal);
                assert!((b - a).cross(c - a).dot(normal) > -1e-7);
                assert!((a.dot(normal) - 1.0).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn every_triangle_of_the_cube_faces_outwards() {
        let cube = MeshData::cube(2.0, Color::WHITE);
        let corners: Vec<ColorVertex> = bytemuck::pod_collect_to_vec(&cube.vertices);
        let triangles: Vec<[u16; 3]> = bytemuck::pod_collect_to_vec(&cube.indices);
        assert_eq!(triangles.len(), 12);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|i| Vec3::from(corners[usize::from(i)].position));
            assert_eq!((b - a).cross(c - a).dot(a), 4.0);
        }
    }
}
