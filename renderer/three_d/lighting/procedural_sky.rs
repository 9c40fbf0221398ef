//! A plain clear sky, painted for any height of the sun.

use glam::{Vec2, Vec3};

use super::sky_texels::{Sun, half_floats, panorama_direction};
use crate::{Result, Size, TextureData, TextureKind};

const SIZE: Size = Size::new(256, 128);
const ZENITH: Vec3 = Vec3::new(0.09, 0.20, 0.50);
const HORIZON: Vec3 = Vec3::new(0.48, 0.60, 0.76);
const GROUND: Vec3 = Vec3::new(0.20, 0.19, 0.17);
/// What the air takes from light that comes straight down through it.
const EXTINCTION: Vec3 = Vec3::new(0.05, 0.11, 0.24);
const SUN_INTENSITY: f32 = 1.5;
/// The share of the day's light that is left at night.
const NIGHT: f32 = 0.02;

/// `to_sun` has length 1.
pub(super) fn paint_sky(to_sun: Vec3) -> Result<(TextureData, Option<Sun>)> {
    let ramp = |from: f32, to: f32, at: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
    let sunlight = (-EXTINCTION / (to_sun.y.max(0.0) + 0.06)).exp();
    let (day, twilight) =
        (NIGHT + (1.0 - NIGHT) * ramp(-0.2, 0.4, to_sun.y), ramp(-0.2, 0.0, to_sun.y));
    let sun = SUN_INTENSITY * sunlight * ramp(-0.02, 0.04, to_sun.y);

    let texels = (0..SIZE.width * SIZE.height).map(|number| {
        let texel = Vec2::new((number % SIZE.width) as f32, (number / SIZE.width) as f32);
        let way = panorama_direction(
            (2.0 * texel + 1.0) / Vec2::new(SIZE.width as f32, SIZE.height as f32) - 1.0,
        );
        let (haze, nearness) = ((1.0 - way.y.abs()).powi(5), 0.5 + 0.5 * way.dot(to_sun));
        let glow = twilight
            * sunlight
            * (0.5 * nearness.powi(64) + haze * nearness.powi(4) * (1.0 - to_sun.y.abs()).powi(2));
        let ground = GROUND * (day * ZENITH.lerp(HORIZON, 0.3) + sun * to_sun.y.max(0.0));
        (day * ZENITH.lerp(HORIZON, haze) + glow).lerp(ground, ramp(0.0, -0.1, way.y))
    });
    let sun = (sun != Vec3::ZERO).then_some(Sun {
        direction: to_sun,
        light: sun,
        angle: 0.0,
        ceiling: f32::MAX,
    });
    Ok((half_floats(TextureKind::D2, SIZE, texels)?, sun))
}
