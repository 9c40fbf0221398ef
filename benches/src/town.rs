//! `town`: the work that Twinframe and Bevy both draw.

use twinframe::glam::{Quat, Vec3};

pub const OBJECTS: usize = 100_000;
pub const MESHES: usize = 64;
pub const MATERIALS: usize = 1000;

pub const EYE: Vec3 = Vec3::new(0.0, 20.0, 0.0);
pub const FIELD_OF_VIEW: f32 = 1.0;
pub const NEAR: f32 = 0.1;
pub const FAR: f32 = 2000.0;

/// The direction in which the sun's light travels.
pub const SUN: Vec3 = Vec3::new(-0.48, -0.8, -0.36);
/// Where each of Bevy's shadow cascades ends, as by default. Twinframe's end at 9.7, 24, 60 and 150.
pub const CASCADE_ENDS: [f32; 4] = [10.0, 24.66, 60.82, 150.0];
pub const CASCADE_SIDE: u32 = 2048;

/// The width and height of a material's texture.
pub const TEXTURE_SIDE: u32 = 16;

/// A unit cube.
#[derive(Clone, Copy)]
pub struct Building {
    pub mesh: usize,
    pub material: usize,
    pub home: Vec3,
    pub moves: bool,
}

impl Building {
    #[inline]
    pub fn position(&self, frame: u32) -> Vec3 {
        match self.moves {
            true => self.home.with_y(1.0 + (self.home.x + 0.1 * frame as f32).sin()),
            false => self.home,
        }
    }
}

/// A square grid, 2 apart, of which one in twenty moves. They take the meshes and the materials in turn,
/// which makes 8,000 distinct pairs.
pub fn buildings() -> Vec<Building> {
    buildings_of(OBJECTS)
}

/// The same with another number of them, of which as many move.
pub fn buildings_of(objects: usize) -> Vec<Building> {
    let side = objects.isqrt() + 1;
    let along = |steps: usize| 2.0 * steps as f32 - side as f32;
    let building = |number: usize| Building {
        mesh: number % MESHES,
        material: number % MATERIALS,
        home: Vec3::new(along(number % side), 0.0, along(number / side)),
        moves: number.is_multiple_of(20 * objects / OBJECTS),
    };
    (0..objects).map(building).collect()
}

/// Those of `lamps`, which cover 200 by 200. With 4,096 lamps of this range, about three reach each point of them.
pub const LIT_OBJECTS: usize = 10_000;
pub const LAMP_RANGE: f32 = 3.5;

/// A square grid of them over that.
pub fn lamps(count: usize) -> impl Iterator<Item = Vec3> {
    let side = count.isqrt();
    let along = move |steps: usize| 200.0 * (steps as f32 + 0.5) / side as f32 - 100.0;
    (0..count).map(move |it| Vec3::new(along(it % side), 1.5, along(it / side)))
}

/// In `streets`, the camera stands here, at a crossing.
pub const STREET_EYE: Vec3 = Vec3::new(0.0, 1.7, 0.0);

/// The centres and the sizes of the walls of `streets`: four round each block of 20 by 20, with streets 4 wide between.
pub fn walls() -> impl Iterator<Item = [Vec3; 2]> {
    let blocks = (-13..13).flat_map(|x| {
        (-13..13).map(move |z| Vec3::new(24.0 * x as f32 + 12.0, 4.5, 24.0 * z as f32 + 12.0))
    });
    blocks.flat_map(|center| {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|side| [center + 9.75 * side, Vec3::new(20.0, 10.0, 20.0) - 19.5 * side.abs()])
    })
}

pub fn camera_rotation(frame: u32) -> Quat {
    Quat::from_rotation_y(0.01 * frame as f32)
}

/// sRGB and alpha. Each material is clearly red, green or blue, so that pictures can be compared under any lighting.
pub fn texels(material: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(material as u64);
    let channel = |number: u32| match number as usize % 4 {
        3 => 255,
        channel if channel == material % 3 => rng.u8(192..),
        _ => rng.u8(..96),
    };
    (0..4 * TEXTURE_SIDE * TEXTURE_SIDE).map(channel).collect()
}

pub fn roughness(material: usize) -> f32 {
    0.4 + 0.6 * (0.618 * material as f32).fract()
}
