//! A camera that flies.

use twinframe::glam::{Quat, Vec3};
use twinframe::prelude::*;

pub struct Flyer {
    pub place: Vec3,
    /// Where it was a step ago.
    before: Vec3,
    yaw: f32,
    pitch: f32,
}

impl Flyer {
    pub fn new(place: Vec3) -> Self {
        Self { place, before: place, yaw: 0.6, pitch: -0.35 }
    }

    pub fn forward(&self) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch) * Vec3::NEG_Z
    }

    pub fn update(&mut self, ctx: &Context, follows_mouse: bool) {
        let (input, step) = (ctx.input(), ctx.clock().step_seconds());
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let [right, down] = if follows_mouse { input.mouse_motion() } else { [0.0; 2] };
        self.yaw -= 0.003 * right + 1.5 * step * axis(Key::Left, Key::Right);
        self.pitch -= 0.003 * down + 1.5 * step * axis(Key::Up, Key::Down);
        self.pitch = self.pitch.clamp(-1.55, 1.55);

        let wish =
            Vec3::new(axis(Key::A, Key::D), axis(Key::Shift, Key::Space), axis(Key::W, Key::S));
        let speed = if input.is_down(Key::Control) { 160.0 } else { 30.0 };
        self.before = self.place;
        self.place += Quat::from_rotation_y(self.yaw) * wish.normalize_or_zero() * speed * step;
    }

    pub fn camera(&self, ctx: &Context, reach: f32) -> Camera {
        let eye = self.before.lerp(self.place, ctx.clock().step_fraction());
        Camera::perspective(1.1, 0.2, reach).look_at(eye, eye + 100.0 * self.forward())
    }
}
