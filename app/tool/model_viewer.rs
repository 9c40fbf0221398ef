//! `twinframe view` of a model: lit and framed, with an orbit camera.

use std::path::Path;

use twinframe::glam::{EulerRot, Quat, Vec2, Vec3};
use twinframe::prelude::*;

use crate::background::background;
use crate::common::title;

const CONTROLS: &str = "drag or arrows turn, right-drag moves, wheel zooms, R resets, Esc quits";
/// The angle across the window's shorter side.
const FIELD_OF_VIEW: f32 = 0.6;

pub struct Viewer {
    model: Model,
    /// Puts the model in a ball of radius 1 at the origin, whatever its own units.
    framing: Transform,
    start: Orbit,
    orbit: Orbit,
    mouse: Vec2,
}

#[derive(Clone, Copy)]
struct Orbit {
    /// Yaw and pitch, in radians.
    angles: Vec2,
    target: Vec3,
    /// The distance, as a share of that from which the whole model shows.
    zoom: f32,
}

impl Viewer {
    pub fn new(ctx: &mut Context, path: &Path, data: ModelData) -> GameResult<Self> {
        let model = ctx.resources().model(data.centered())?;
        ctx.set_title(&title(path, CONTROLS));

        let [min, max] = model.bounds().map(|corner| Vec3::from(corner).as_dvec3());
        let radius = min.distance(max) / 2.0;
        let scale = if radius > 0.0 { radius.recip() as f32 } else { 1.0 };
        let framing = Transform::IDENTITY.scaled(scale);
        let angles = ["yaw", "pitch"].map(|name| ctx.option(name).unwrap_or(20_f32).to_radians());
        let start = Orbit { angles: angles.into(), target: Vec3::ZERO, zoom: 1.0 };
        Ok(Self { model, framing, start, orbit: start, mouse: Vec2::ZERO })
    }
}

impl Orbit {
    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.angles.x, -self.angles.y, 0.0)
    }
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let (input, orbit) = (ctx.input(), &mut self.orbit);
        let mouse = Vec2::from(input.mouse_position());
        let side = ctx.size().width.min(ctx.size().height) as f32;
        let moved =
            (mouse - std::mem::replace(&mut self.mouse, mouse)) / side * Vec2::new(-1.0, 1.0);
        let drag = |button| match input.is_mouse_down(button) && !input.was_mouse_pressed(button) {
            true => moved,
            false => Vec2::ZERO,
        };
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let keys = Vec2::new(axis(Key::Left, Key::Right), axis(Key::Down, Key::Up));

        orbit.angles += 4.0 * drag(MouseButton::Left) + 1.5 * ctx.clock().step_seconds() * keys;
        orbit.angles.y = orbit.angles.y.clamp(-90_f32.to_radians(), 90_f32.to_radians());
        orbit.target += orbit.rotation() * drag(MouseButton::Right).extend(0.0) * 2.0 * orbit.zoom;
        orbit.zoom = (orbit.zoom * 0.85_f32.powf(input.wheel()[1])).clamp(0.001, 100.0);
        if input.was_pressed(Key::R) {
            *orbit = self.start;
        }
        if input.by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let Size { width, height } = frame.size();
        let tallness = (height as f32 / width as f32).max(1.0);
        let fov_y = 2.0 * (tallness * (FIELD_OF_VIEW / 2.0).tan()).atan();
        let distance = self.orbit.zoom / (FIELD_OF_VIEW / 2.0).sin();
        let rotation = self.orbit.rotation();
        let transform = (Transform::from(rotation) * Transform::at(0.0, 0.0, distance))
            .translated(self.orbit.target);
        let far = distance + self.orbit.target.length() + 2.0;

        frame.set_background(background(ctx));
        frame.set_camera(Camera::perspective(fov_y, distance / 20.0, far).placed(transform));
        // The lights turn with the camera, so that no side is dark.
        frame.add_light(Light::ambient(Color::WHITE, 0.3));
        frame.add_light(Light::directional(
            rotation * Vec3::new(0.5, -0.6, -0.7),
            Color::WHITE,
            0.7,
        ));
        frame.add_light(Light::directional(
            rotation * Vec3::new(-0.8, 0.2, -0.3),
            Color::WHITE,
            0.15,
        ));
        frame.draw_model(&self.model, self.framing);
        Ok(())
    }
}
