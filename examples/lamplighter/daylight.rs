//! The sun goes down as the hero goes on: the sky, the fog, and the light of the sun and then of the moon.

use twinframe::glam::Vec3;
use twinframe::prelude::*;

use super::land::ramp;

/// The sky is painted again when the sun has sunk by so many radians.
const SKY_STEP: f32 = 0.006;

pub struct Daylight {
    resources: Resources,
    renderer: Renderer3d,
    /// The sun's height in the sky that the renderer has, in steps.
    painted: Option<i32>,
}

/// `progress` is from 0 at the start to 1 at the last beacon.
fn sun_height(progress: f32) -> f32 {
    0.4 - 0.6 * progress.clamp(0.0, 1.0)
}

fn to_sun(height: f32) -> Vec3 {
    Vec3::new(-0.28 * height.cos(), height.sin(), -0.96 * height.cos())
}

/// How brightly lamps and windows shine, from 0 to 1.
pub fn glow(progress: f32) -> f32 {
    ramp(0.32, 0.12, sun_height(progress))
}

impl Daylight {
    pub fn new(resources: &Resources, is_simple: bool) -> Self {
        let (mut renderer, shadows) =
            (Renderer3d::new(resources), Shadows::default().distance(70.0));
        renderer.set_bloom(0.08).set_tone_map(ToneMap::Aces);
        match is_simple {
            true => renderer.set_shadows(shadows.cascades(2).size(512).lamp_size(128)),
            false => renderer
                .set_shadows(shadows.cascades(3))
                .set_samples(4)
                .set_ambient_occlusion(AmbientOcclusion::default()),
        };
        Self { resources: resources.clone(), renderer, painted: None }
    }

    /// Draws all that the view has been given.
    pub fn render(&mut self, frame: &mut Frame, progress: f32, lamps: &[Lamp]) -> GameResult {
        let height = sun_height(progress);
        let step = (height / SKY_STEP).round() as i32;
        if self.painted.replace(step) != Some(step) {
            self.renderer
                .set_sky(Sky::procedural(&self.resources, -to_sun(step as f32 * SKY_STEP))?);
        }
        let (sun, moon) = (ramp(0.0, 0.1, height), ramp(0.0, -0.08, height));
        frame.add_light(match height > 0.0 {
            true => Light::directional(
                -to_sun(height),
                Color::rgb(1.0, 0.55 + height, 0.3 + 1.1 * height),
                2.2 * sun,
            ),
            false => Light::directional([-0.5, -0.75, 0.4], Color::hex(0x90b0ff), 0.12 * moon),
        });
        let day = ramp(-0.2, 0.25, height);
        frame.add_light(Light::ambient(Color::hex(0x8c9cd8), 0.06 + 0.16 * day));
        let haze = Vec3::new(0.07, 0.09, 0.16).lerp(Vec3::new(0.72, 0.62, 0.58), day);
        self.renderer
            .set_fog(Fog::new(haze.to_array(), 0.007).height(0.0, 25.0))
            .set_exposure(0.8 - 1.2 * day);
        Ok(self.renderer.render(frame, lamps)?)
    }
}
