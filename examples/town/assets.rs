//! The meshes and materials that all blocks share.

use std::f32::consts::{PI, TAU};

use twinframe::glam::{EulerRot, Quat, Vec3};
use twinframe::prelude::*;

use super::ground;

#[derive(Clone)]
pub struct Assets {
    pub cube: Mesh,
    pub crown: Mesh,
    pub ground: Mesh,
    pub matte: Effect,
    pub glossy: Effect,
}

impl Assets {
    pub fn new(resources: &Resources) -> twinframe::Result<Self> {
        let crown =
            ball(16)?.add_level_of_detail(&ball(6)?, 60.0)?.add_level_of_detail(&ball(3)?, 15.0)?;
        Ok(Self {
            cube: resources.mesh(MeshData::lit_cube(1.0).label("cube"))?,
            crown: resources.mesh(crown.label("crown"))?,
            ground: resources.mesh(ground::mesh()?.label("ground"))?,
            matte: resources.effect(Material::lit().roughness(0.9).label("matte"))?,
            glossy: resources.effect(Material::lit().roughness(0.3).label("glossy"))?,
        })
    }

    pub fn is_ready(&self) -> bool {
        [&self.cube, &self.crown, &self.ground].into_iter().all(Mesh::is_ready)
            && [&self.matte, &self.glossy].into_iter().all(Effect::is_ready)
    }
}

/// A ball of radius 1, with so many rows of triangles.
fn ball(rows: u32) -> twinframe::Result<MeshData> {
    let (columns, grid) =
        (2 * rows, |across, down| (0..down).flat_map(move |y| (0..across).map(move |x| (x, y))));
    let vertices = grid(columns + 1, rows + 1).map(|(x, y)| {
        let turn = Quat::from_euler(
            EulerRot::YXZ,
            TAU * x as f32 / columns as f32,
            PI * y as f32 / rows as f32,
            0.0,
        );
        ModelVertex::new(turn * Vec3::Y, turn * Vec3::Y, [0.0; 2])
    });
    let indices = grid(columns, rows).flat_map(|(x, y)| {
        let [top, bottom] = [y, y + 1].map(|row| row * (columns + 1) + x);
        [bottom, bottom + 1, top + 1, bottom, top + 1, top]
    });
    MeshData::new(Vec::from_iter(vertices), Vec::from_iter(indices))
}
