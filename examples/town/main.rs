//! An endless town to fly through, as one `Scene` whose blocks come and go around the camera. A frame moves the cars
//! and draws the scene, and the GPU does the rest: it leaves out what is outside the view or behind a house, and picks
//! each tree's level of detail.

mod assets;
mod block;
mod cars;
mod ground;
mod streamer;

use twinframe::glam::{EulerRot, Quat, Vec3, Vec3Swizzles};
use twinframe::prelude::*;
use twinframe::{SceneCounts, WhenNotReady};

use self::assets::Assets;
use self::streamer::Streamer;

const MAX_BLOCKS: u8 = 64;
const SKY: Color = Color::hex(0xa9c9ec);
const HELP: &str = "W A S D fly   Space and Shift rise and sink   arrows or a drag look   O occlusion culling   Esc quits";

struct Town {
    scene: Scene,
    assets: Assets,
    streamer: Streamer,
    font: Font,
    eye: Vec3,
    yaw: f32,
    pitch: f32,
    has_occlusion_culling: bool,
}

impl Town {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let blocks = ctx.option("blocks").unwrap_or(20);
        if !(1..=MAX_BLOCKS).contains(&blocks) {
            return Err(ctx.wrong_usage(format!("--blocks must be from 1 to {MAX_BLOCKS}")));
        }
        let resources = ctx.resources();
        let (scene, assets) = (resources.scene("town")?, Assets::new(resources)?);
        Ok(Self {
            streamer: Streamer::new(resources, &scene, &assets, blocks.into()),
            scene,
            assets,
            font: Font::built_in(resources),
            eye: Vec3::new(-1.0, 5.0, 3.0),
            yaw: -0.3,
            pitch: 0.08,
            has_occlusion_culling: true,
        })
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn draw_status(&self, ctx: &Context, frame: &mut Frame) {
        let SceneCounts { drawn, outside_view, occluded, .. } = ctx.scene_counts();
        // They are as old as the GPU is behind, which would show in a picture that must repeat.
        let counts = match ctx.resources().is_deterministic() {
            true => String::new(),
            false => {
                format!(": {drawn} drawn, {outside_view} outside the view, {occluded} occluded")
            }
        };
        let status = format!("{} objects{counts}\n{}", self.scene.len(), self.streamer.status());
        frame.fill_rect([0.0, 0.0, frame.size().width as f32, 68.0], Color::BLACK.with_alpha(0.8));
        frame.draw_text(self.font.text(&status, 16.0).at([10.0, 6.0]));
        frame.draw_text(self.font.text(HELP, 12.0).at([10.0, 48.0]));
    }
}

impl Game for Town {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let (input, seconds) = (ctx.input(), ctx.clock().step_seconds());
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let [right, down] =
            if input.is_mouse_down(MouseButton::Left) { input.mouse_motion() } else { [0.0; 2] };
        self.yaw -= 1.5 * seconds * axis(Key::Left, Key::Right) + 0.004 * right;
        self.pitch =
            (self.pitch + seconds * axis(Key::Down, Key::Up) - 0.004 * down).clamp(-1.5, 1.5);
        let ahead = self.rotation() * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
        self.eye += 30.0 * seconds * (ahead + axis(Key::Shift, Key::Space) * Vec3::Y);
        self.eye.y = self.eye.y.max(1.0);

        self.has_occlusion_culling ^= input.was_pressed(Key::O);
        self.scene.set_occlusion_culling(self.has_occlusion_culling);
        if input.by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        self.streamer.update(self.eye.xz())?;
        for block in self.streamer.blocks() {
            block.move_cars(&self.scene, ctx.clock().simulation_seconds())?;
        }

        let camera = Camera::perspective(1.0, 0.2, f32::INFINITY).reversed_depth();
        frame.set_camera(camera.placed(Transform::from(self.rotation()).translated(self.eye)));
        frame.set_background(SKY);
        frame.add_light(Light::directional([0.55, -0.7, -0.45], Color::hex(0xfff1d6), 1.1));
        frame.add_light(Light::ambient(SKY, 0.5));
        frame.draw_scene(&self.scene);

        // Bare land follows the camera, so that no sky shows where a block is missing.
        let land = Transform::at(self.eye.x, -0.6, self.eye.z).stretched([8000.0, 1.0, 8000.0]);
        frame.draw(&self.assets.cube, &self.assets.matte, land.tinted(Color::hex(ground::ASPHALT)));
        self.draw_status(ctx, frame);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("A town to fly through")
        // No frame waits for a pipeline.
        .config(Config::default().when_not_ready(WhenNotReady::StandIn))
        .option::<u8>("blocks", "COUNT", "Blocks along each side, around the camera [default: 20]")
        .run(Town::new)
}
