//! Generates a block from its coordinates, so that it is the same whenever the camera comes back.

use std::f32::consts::PI;

use fastrand::Rng;
use twinframe::Instance;
use twinframe::glam::{IVec2, Quat, Vec3};
use twinframe::prelude::*;

use super::assets::Assets;
use super::cars;
use super::ground::{self, KERB_HEIGHT, PAVEMENT, PITCH};

const STOREY: f32 = 3.0;

/// A block that is not in the scene yet. Dropping it cancels its upload.
pub struct Blueprint {
    /// Counted in blocks, along X and Z.
    pub coordinates: IVec2,
    assets: Assets,
    ground: Effect,
    /// Cubes of each material, and the crowns of trees.
    matte: Vec<Instance>,
    glossy: Vec<Instance>,
    crowns: Vec<Instance>,
    random: Rng,
}

/// A block in the scene, which keeps its ground's material and texture alive.
pub struct Block {
    pub coordinates: IVec2,
    fixed: Vec<ObjectId>,
    car_parts: Vec<ObjectId>,
}

pub fn seed(coordinates: IVec2) -> u64 {
    Rng::with_seed(bytemuck::cast(coordinates)).u64(..)
}

fn center(coordinates: IVec2) -> Vec3 {
    let center = (coordinates.as_vec2() + 0.5) * PITCH;
    Vec3::new(center.x, 0.0, center.y)
}

impl Blueprint {
    /// This is the slow part, for the loader thread. The texture starts on its way to the GPU here.
    pub fn generate(
        resources: &Resources,
        assets: &Assets,
        coordinates: IVec2,
    ) -> twinframe::Result<Self> {
        let mut random = Rng::with_seed(seed(coordinates));
        let texture = resources.texture(ground::texture(&mut random)?)?;
        let material = Material::lit().color_map(&texture).roughness(0.9).label("ground");
        let mut blueprint = Self {
            coordinates,
            assets: assets.clone(),
            ground: resources.effect(material)?,
            matte: Vec::new(),
            glossy: Vec::new(),
            crowns: Vec::new(),
            random,
        };
        let center = center(coordinates);
        blueprint.add_box(center, [PAVEMENT, 2.0 * KERB_HEIGHT, PAVEMENT], 0xa8a59e);
        for quarter in 0..4 {
            let turn = Quat::from_rotation_y(quarter as f32 * PI / 2.0);
            blueprint.add_house(center + turn * Vec3::new(6.5, 0.0, 6.5));
            for x in [-9.0, 0.0, 9.0] {
                blueprint.add_tree(center + turn * Vec3::new(x, 0.0, PAVEMENT / 2.0 - 0.7));
            }
        }
        Ok(blueprint)
    }

    /// An effect is ready only when its textures are too.
    pub fn is_ready(&self) -> bool {
        self.assets.is_ready() && self.ground.is_ready()
    }

    pub fn insert(self, scene: &Scene) -> twinframe::Result<Block> {
        let Assets { cube, crown, ground, matte, glossy } = &self.assets;
        let at = Transform::IDENTITY.translated(center(self.coordinates));
        let mut fixed = vec![scene.insert(ground, &self.ground, at)?];
        for (mesh, effect, instances) in
            [(cube, matte, self.matte), (cube, glossy, self.glossy), (crown, matte, self.crowns)]
        {
            for instance in instances {
                fixed.push(scene.insert(mesh, effect, instance)?);
            }
        }
        let car_parts = cars::parts(self.coordinates, 0.0)
            .map(|part| scene.insert(cube, glossy, part))
            .collect::<twinframe::Result<_>>()?;
        Ok(Block { coordinates: self.coordinates, fixed, car_parts })
    }

    fn pick(&mut self, colors: &[u32]) -> u32 {
        colors[self.random.u32(..colors.len() as u32) as usize]
    }

    fn add_box(&mut self, center: Vec3, size: [f32; 3], color: u32) {
        let at = Transform::IDENTITY.stretched(size).translated(center);
        self.matte.push(at.tinted(Color::hex(color)));
    }

    fn add_house(&mut self, foot: Vec3) {
        let storeys = 3 + self.random.u32(..3) * self.random.u32(1..4);
        let height = STOREY * storeys as f32;
        let color = self.pick(&[0xe3cfae, 0xc98f70, 0xd9d4c7, 0xa9b7a0, 0xb9675a, 0xe8d58f]);
        self.add_box(foot.with_y(height / 2.0), [12.0, height, 12.0], color);
        self.add_box(foot.with_y(height + 0.2), [12.6, 0.4, 12.6], 0x5b5552);
        for n in 0..12 * storeys {
            let (wall, column, storey) = (n % 4, n / 4 % 3, n / 12);
            let window =
                Transform::at(3.6 * (column as f32 - 1.0), STOREY * (storey as f32 + 0.55), 6.0);
            let at = Transform::IDENTITY.rotated(Vec3::Y, wall as f32 * PI / 2.0)
                * window.stretched([1.7, 1.6, 0.2]);
            let pane = Color::hex(self.pick(&[0x2c3f55, 0x35506b, 0x24303f, 0x4a6b88]));
            self.glossy.push((Transform::IDENTITY.translated(foot) * at).tinted(pane));
        }
    }

    fn add_tree(&mut self, foot: Vec3) {
        self.add_box(foot.with_y(1.2), [0.3, 2.4, 0.3], 0x5a4030);
        let at =
            Transform::IDENTITY.scaled(1.1 + 0.5 * self.random.f32()).translated(foot.with_y(3.2));
        let green = Color::hex(self.pick(&[0x4f8a3c, 0x6a9c42, 0x3f7540]));
        self.crowns.push(at.tinted(green));
    }
}

impl Block {
    pub fn move_cars(&self, scene: &Scene, seconds: f64) -> twinframe::Result<()> {
        let mut parts = self.car_parts.iter().zip(cars::parts(self.coordinates, seconds));
        parts.try_for_each(|(&object, part)| scene.set_instance(object, part))
    }

    pub fn remove(self, scene: &Scene) -> twinframe::Result<()> {
        self.fixed.into_iter().chain(self.car_parts).try_for_each(|object| scene.remove(object))
    }
}
