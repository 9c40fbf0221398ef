//! One scene, seen from several windows. N opens another, and in each the arrows steer its own camera.

use std::process::ExitCode;

use twinframe::Input;
use twinframe::prelude::*;

/// A camera that goes round the middle of the scene.
struct Orbit {
    angle: f32,
    height: f32,
}

impl Orbit {
    fn steer(&mut self, input: &Input) {
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        self.angle += 0.03 * axis(Key::Left, Key::Right);
        self.height = (self.height + 0.1 * axis(Key::Down, Key::Up)).clamp(0.5, 12.0);
    }

    fn camera(&self) -> Camera {
        let eye = [6.0 * self.angle.sin(), self.height, 6.0 * self.angle.cos()];
        Camera::perspective(0.8, 0.1, 50.0).look_at(eye, [0.0; 3])
    }
}

struct Gallery {
    cube: Mesh,
    effect: Effect,
    /// The first window's.
    orbit: Orbit,
    others: Vec<(GameWindow, Orbit)>,
    opened: u16,
}

impl Gallery {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let cube = ctx.resources().mesh(MeshData::lit_cube(1.0))?;
        let effect = ctx.resources().effect(Material::lit())?;
        let orbit = Orbit { angle: 0.3, height: 2.5 };
        let mut gallery = Self { cube, effect, orbit, others: Vec::new(), opened: 0 };
        gallery.open_another(ctx)?;
        Ok(gallery)
    }

    fn open_another(&mut self, ctx: &mut Context) -> GameResult {
        self.opened += 1;
        let window = ctx.open_window(&format!("Camera {}", self.opened), [400, 300])?;
        self.others.push((window, Orbit { angle: 2.0 * f32::from(self.opened), height: 6.0 }));
        Ok(())
    }
}

impl Game for Gallery {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        // Dropping a window closes it.
        self.others.retain(|(window, _)| !window.should_close());

        self.orbit.steer(ctx.input());
        let mut wants_another = ctx.input().was_pressed(Key::N);
        for (window, orbit) in &mut self.others {
            let input = ctx.input_of(window);
            orbit.steer(input);
            wants_another |= input.was_pressed(Key::N);
        }
        if wants_another { self.open_another(ctx) } else { Ok(()) }
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        // The scene is submitted once, in the first window's view.
        frame.set_camera(self.orbit.camera());
        light(frame);
        let floor = Transform::at(0.0, -0.6, 0.0).stretched([5.0, 0.2, 5.0]);
        frame.draw(&self.cube, &self.effect, floor.tinted(Color::hex(0x8a93a6)));
        let turn = ctx.clock().smooth_seconds() as f32;
        for (x, z, color) in [(-1.4, 1.0, 0xd03030), (1.4, 1.0, 0x58b947), (0.0, -1.4, 0x3070e0)] {
            let transform = Transform::at(x, 0.0, z).rotated([0.0, 1.0, 0.0], turn);
            frame.draw(&self.cube, &self.effect, transform.tinted(Color::hex(color)));
        }
        let scene = frame.make_list();

        for (window, orbit) in &self.others {
            frame.begin_view(window.view().camera(orbit.camera()));
            light(frame);
            frame.draw_list(scene);
        }
        Ok(())
    }
}

/// Each view has its own background and lights.
fn light(frame: &mut Frame) {
    frame.set_background(Color::hex(0x2b303b));
    frame.add_light(Light::ambient(Color::WHITE, 0.25));
    frame.add_light(Light::directional([1.0, -2.0, -1.5], Color::WHITE, 0.9));
}

pub(crate) fn main() -> ExitCode {
    App::new("Windows: N opens another, and the arrows steer").run(Gallery::new)
}
