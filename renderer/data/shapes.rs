//! Ready-made meshes of one colour, centred on the origin, for the vertex-colour effect.

use super::{Color, ColorVertex, MeshData};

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
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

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
