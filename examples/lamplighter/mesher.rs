//! Builds flat-shaded meshes from a few solids.

use std::f32::consts::TAU;

use twinframe::glam::{Quat, Vec3};
use twinframe::prelude::*;

#[derive(Default)]
pub struct Mesher(Vec<ModelVertex>);

impl Mesher {
    /// Counter-clockwise from its front. One with no area is left out.
    pub fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: impl Fn(Vec3) -> Color) {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
        let vertex = |at| ModelVertex {
            color: color(at).to_bytes(),
            ..ModelVertex::new(at, normal, [0.0; 2])
        };
        self.0.extend([a, b, c].map(vertex));
    }

    /// A solid round the Y axis, from the bottom up. Each ring is a radius and a height.
    pub fn lathe(mut self, place: Transform, sides: u8, rings: &[[f32; 2]], color: u32) -> Self {
        let point = |[radius, y]: [f32; 2], side: u8| {
            let turn = Quat::from_rotation_y(TAU * (f32::from(side) + 0.5) / f32::from(sides));
            Vec3::from(place.transform_point(turn * Vec3::new(radius, y, 0.0)))
        };
        let (bottom, top) = ([0.0, rings[0][1]], [0.0, rings[rings.len() - 1][1]]);
        for pair in [&[bottom], rings, &[top]].concat().windows(2) {
            for side in 0..sides {
                let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                    .map(|(ring, next)| point(pair[ring], side + next));
                self.triangle([a, b, c], |_| Color::hex(color));
                self.triangle([a, c, d], |_| Color::hex(color));
            }
        }
        self
    }

    /// It stands on `foot`.
    pub fn block(self, foot: [f32; 3], size: [f32; 3], color: u32) -> Self {
        let radius = 0.5_f32.sqrt();
        self.lathe(
            Transform::IDENTITY.stretched(size).translated(foot),
            4,
            &[[radius, 0.0], [radius, 1.0]],
            color,
        )
    }

    /// A ridge along X.
    pub fn roof(self, foot: [f32; 3], [length, height, depth]: [f32; 3], color: u32) -> Self {
        // A prism of three sides, laid down with an edge at the top.
        let lying = Transform::from_rows([
            [0.0, length, 0.0, -length / 2.0],
            [-height / 1.5, 0.0, 0.0, height / 3.0],
            [0.0, 0.0, depth / 3.0_f32.sqrt(), 0.0],
        ]);
        self.lathe(lying.translated(foot), 3, &[[1.0, 0.0], [1.0, 1.0]], color)
    }

    pub fn data(self, label: &str) -> twinframe::Result<MeshData> {
        Ok(MeshData::new(&self.0, Vec::from_iter(0..self.0.len() as u32))?.label(label))
    }
}
