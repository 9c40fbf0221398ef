//! `twinframe view` of a model: lit and framed, with an orbit camera.

use std::path::Path;
use std::str::FromStr;

use twinframe::Clip;
use twinframe::glam::{DVec3, EulerRot, Quat, Vec2, Vec3};
use twinframe::prelude::*;

use crate::background::background;
use crate::clip_panel::ClipPanel;
use crate::common::title;
use crate::model_lighting::ModelLighting;

const CONTROLS: &str = "drag or arrows turn, right-drag moves, wheel zooms, R resets, Esc quits";
/// The angle across the window's shorter side, unless `--fov` gives that from its bottom to its top.
const FIELD_OF_VIEW: f32 = 0.6;
/// A clip is looked at so many times, to find how far it takes the model.
const MOMENTS: u16 = 16;

#[derive(Clone, Copy)]
pub struct Point(DVec3);

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            Option::<Vec<f64>>::from_iter(text.split(',').map(|it| it.trim().parse().ok()));
        let point = numbers.and_then(|it| <[f64; 3]>::try_from(it).ok()).map(DVec3::from);
        point
            .filter(|it| it.as_vec3().is_finite())
            .map(Self)
            .ok_or("give three numbers, such as 0,1.5,-4")
    }
}

/// In radians.
#[derive(Clone, Copy)]
pub struct FieldOfView(f32);

impl FromStr for FieldOfView {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let degrees = text.trim().parse::<f32>().ok().filter(|it| (0.01..=179.0).contains(it));
        degrees.map(|it| Self(it.to_radians())).ok_or("give degrees from 0.01 to 179")
    }
}

pub struct Viewer {
    model: PosedModel,
    pose: Pose,
    panel: ClipPanel,
    lighting: ModelLighting,
    /// Puts the model at rest in a ball of radius 1 at the origin, whatever its own units.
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

/// The distance from which a ball of radius 1 fills the view.
fn framing_distance(ctx: &Context) -> f32 {
    1.0 / (ctx.option("fov").map_or(FIELD_OF_VIEW, |FieldOfView(it)| it) / 2.0).sin()
}

impl Viewer {
    pub fn new(ctx: &mut Context, path: &Path, data: ModelData) -> GameResult<Self> {
        let origin = |it: &ModelData| {
            let first = it.tree().nodes().first();
            first.map_or(DVec3::ZERO, |it| {
                Vec3::from(it.transform.transform_point([0.0; 3])).as_dvec3()
            })
        };
        let (before, data) = (origin(&data), data.centered());
        let (center, at_rest) = (before - origin(&data), ctx.resources().model(data)?);
        ctx.set_title(&title(path, CONTROLS));

        let [min, max] = at_rest.bounds().map(|corner| Vec3::from(corner).as_dvec3());
        let radius = min.distance(max) / 2.0;
        let scale = if radius > 0.0 { radius.recip() as f32 } else { 1.0 };
        let angles = ["yaw", "pitch"].map(|name| ctx.option(name).unwrap_or(20_f32).to_radians());
        let mut start = Orbit { angles: angles.into(), target: Vec3::ZERO, zoom: 1.0 };
        let (panel, mut model) = (ClipPanel::new(ctx, at_rest.tree())?, PosedModel::new(&at_rest));
        if let Some(clip) = panel.clip() {
            let [min, max] = bounds_of(clip, &mut model)?.map(|it| it * scale);
            let zoom = Some(min.distance(max) / 2.0).filter(|it| it.is_normal());
            start = zoom.map_or(start, |zoom| Orbit { target: min.midpoint(max), zoom, ..start });
        }

        let point =
            |name| ctx.option(name).map(|Point(it)| ((it - center) * f64::from(scale)).as_vec3());
        start.target = point("look-at").unwrap_or(start.target);
        if let Some(offset) = point("eye").map(|it| it - start.target) {
            let way = offset.try_normalize().ok_or_else(|| {
                ctx.wrong_usage("--eye must be apart from the point that it looks at")
            })?;
            start.angles = Vec2::new(way.x.atan2(way.z), way.y.atan2(way.x.hypot(way.z)));
            start.zoom = offset.length() / framing_distance(ctx);
        }
        let (pose, framing) = (Pose::new(at_rest.tree()), Transform::IDENTITY.scaled(scale));
        let lighting = ModelLighting::new(ctx, &at_rest)?;
        Ok(Self { model, pose, panel, lighting, framing, start, orbit: start, mouse: Vec2::ZERO })
    }
}

/// The corners of a box that holds the model all through a clip.
fn bounds_of(clip: &Clip, model: &mut PosedModel) -> GameResult<[Vec3; 2]> {
    let (mut pose, mut all) =
        (Pose::new(model.model().tree()), [Vec3::INFINITY, Vec3::NEG_INFINITY]);
    for moment in 0..=MOMENTS {
        pose.sample(clip, clip.seconds() * f32::from(moment) / f32::from(MOMENTS))?;
        model.set_pose(&pose)?;
        let [min, max] = model.bounds().map(Vec3::from);
        all = [all[0].min(min), all[1].max(max)];
    }
    Ok(all)
}

impl Orbit {
    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.angles.x, -self.angles.y, 0.0)
    }
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        self.panel.update(ctx);
        let (input, orbit, is_free) = (ctx.input(), &mut self.orbit, !self.panel.has_mouse());
        let mouse = Vec2::from(input.mouse_position());
        let side = ctx.size().width.min(ctx.size().height) as f32;
        let moved =
            (mouse - std::mem::replace(&mut self.mouse, mouse)) / side * Vec2::new(-1.0, 1.0);
        let drag = |button| match is_free
            && input.is_mouse_down(button)
            && !input.was_mouse_pressed(button)
        {
            true => moved,
            false => Vec2::ZERO,
        };
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let keys = Vec2::new(axis(Key::Left, Key::Right), axis(Key::Down, Key::Up));

        orbit.angles += 4.0 * drag(MouseButton::Left) + 1.5 * ctx.clock().step_seconds() * keys;
        orbit.angles.y = orbit.angles.y.clamp(-90_f32.to_radians(), 90_f32.to_radians());
        orbit.target += orbit.rotation() * drag(MouseButton::Right).extend(0.0) * 2.0 * orbit.zoom;
        let zoom = orbit.zoom * 0.85_f32.powf(input.wheel()[1]);
        orbit.zoom = zoom.clamp(self.start.zoom.min(0.001), self.start.zoom.max(100.0));
        if input.was_pressed(Key::R) {
            *orbit = self.start;
        }
        if input.by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let mut reach = 1.0_f32;
        if let Some(clip) = self.panel.clip() {
            self.pose.sample(clip, self.panel.seconds(ctx))?;
            self.model.set_pose(&self.pose)?;
            // An animation may take the model out of its ball.
            let [min, max] =
                self.model.bounds().map(|it| Vec3::from(self.framing.transform_point(it)).abs());
            reach = reach.max(min.max(max).length()).min(1e6);
        }

        let Size { width, height } = frame.size();
        let tallness = (height as f32 / width as f32).max(1.0);
        let fov_y = 2.0 * (tallness * (FIELD_OF_VIEW / 2.0).tan()).atan();
        let fov_y = ctx.option("fov").map_or(fov_y, |FieldOfView(it)| it);
        let distance = self.orbit.zoom * framing_distance(ctx);
        let rotation = self.orbit.rotation();
        let transform = (Transform::from(rotation) * Transform::at(0.0, 0.0, distance))
            .translated(self.orbit.target);
        let far = distance + self.orbit.target.length() + 2.0 * reach;
        // An eye that was placed may be among the model's parts, and far from what it looks at.
        let clearance = Vec3::from(transform.transform_point([0.0; 3])).length() - reach;
        let near = (distance / 20.0)
            .min(ctx.option::<Point>("eye").map_or(f32::MAX, |_| (clearance / 2.0).max(0.002)));

        frame.set_background(background(ctx));
        frame.set_camera(Camera::perspective(fov_y, near, far).placed(transform));
        match self.panel.clip() {
            Some(_) => self.model.draw(frame, self.framing),
            None => frame.draw_model(self.model.model(), self.framing),
        }
        self.lighting.render(frame, (self.model.model(), self.framing), rotation)?;
        self.panel.draw(ctx, frame);
        Ok(())
    }
}
