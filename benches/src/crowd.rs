//! `crowd`: the work that Twinframe and Bevy both draw.

use std::path::PathBuf;

use twinframe::glam::Vec3;

pub const FOXES: usize = 1000;
/// Run.
pub const CLIP: usize = 2;
pub const STEP_SECONDS: f32 = 1.0 / 60.0;

/// A fox is 155 long.
pub const SCALE: f32 = 0.01;
pub const EYE: Vec3 = Vec3::new(0.0, 70.0, 45.0);
pub const FIELD_OF_VIEW: f32 = 1.0;
pub const NEAR: f32 = 1.0;
pub const FAR: f32 = 500.0;

/// Khronos's sample Fox.glb, among the test data.
pub fn model() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("TWINFRAME_TEST_DATA")?).join("looks/Fox.glb");
    path.canonicalize().ok()
}

/// Each one's place on a grid, and how many seconds it is ahead in the clip.
pub fn foxes() -> impl Iterator<Item = (Vec3, f32)> {
    let side = FOXES.isqrt() + 1;
    let along = move |steps: usize| 2.0 * steps as f32 - side as f32;
    (0..FOXES).map(move |it| {
        (Vec3::new(along(it % side), 0.0, along(it / side)), (0.618 * it as f32).fract())
    })
}
