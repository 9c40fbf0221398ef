//! The traffic. Each block shows one car in each lane of the street at its west. As a car drives on, the next block
//! takes it over, so where it is follows from the time alone and no block needs its neighbours.

use std::f32::consts::PI;

use fastrand::Rng;
use twinframe::Instance;
use twinframe::glam::{IVec2, Vec3};
use twinframe::prelude::*;

use super::ground::PITCH;

const SPEED: f64 = 9.0;
const COLORS: [u32; 4] = [0xc0392b, 0xf1f1ec, 0x2e6fb0, 0xe6b422];

/// A body and a cabin for each lane.
pub fn parts(block: IVec2, seconds: f64) -> impl Iterator<Item = Instance> {
    let blocks_driven = SPEED * seconds / f64::from(PITCH);
    [(-1, 0.0), (1, PI)].into_iter().flat_map(move |(direction, turn)| {
        // The block that it started in stays the same as it drives, and so picks its looks.
        let home = block - IVec2::Y * direction * blocks_driven as i32;
        let mut random = Rng::with_seed(super::block::seed(home) ^ (direction + 2) as u64);
        let ahead = PITCH * blocks_driven.fract() as f32 + 30.0 * random.f32() - 35.0;
        let (corner, direction) = (block.as_vec2() * PITCH, direction as f32);
        let z = corner.y + PITCH / 2.0 + direction * ahead;
        let at = Transform::at(corner.x - 2.0 * direction, 0.0, z).rotated(Vec3::Y, turn);
        let body = Transform::at(0.0, 0.6, 0.0).stretched([1.8, 0.8, 4.2]);
        let cabin = Transform::at(0.0, 1.25, 0.3).stretched([1.6, 0.5, 2.1]);
        let paint = Color::hex(COLORS[random.u32(..4) as usize]);
        [(at * body).tinted(paint), (at * cabin).tinted(Color::hex(0x24303f))]
    })
}
