use twinframe::glam::{Quat, Vec3};
use twinframe::prelude::*;

#[derive(Clone, Copy, Default)]
struct Car {
    position: Vec3,
    heading: Quat,
}

struct Drive {
    cube: Mesh,
    paint: Effect,
    car: Car,
}

impl Game for Drive {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let step = ctx.clock().step_seconds();
        let way = |key| f32::from(ctx.input().is_down(key));
        self.car.heading *= Quat::from_rotation_y(2.0 * step * (way(Key::Left) - way(Key::Right)));
        // Y is up, and ahead is -Z.
        self.car.position += self.car.heading * Vec3::Z * 8.0 * step * (way(Key::Down) - way(Key::Up));
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        let Car { position, heading } = self.car;
        let eye = position + heading * Vec3::new(0.0, 3.0, 7.0);
        frame.set_camera(Camera::perspective(1.0, 0.1, 200.0).look_at(eye, position));
        frame.set_background(Color::hex(0x8fb8e0));

        frame.draw(&self.cube, &self.paint, Transform::from(heading).translated(position).tinted(Color::RED));
        let ground = Transform::at(0.0, -1.0, 0.0).stretched([200.0, 1.0, 200.0]);
        frame.draw(&self.cube, &self.paint, ground.tinted(Color::hex(0x5a8a48)));
        for number in 0..400 {
            let [x, z] = [number % 20, number / 20].map(|it| 8.0 * it as f32 - 76.0);
            frame.draw(&self.cube, &self.paint, Transform::at(x, 1.0, z).stretched([1.0, 3.0, 1.0]));
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Drive").run(|ctx| {
        let cube = ctx.resources().mesh(MeshData::lit_cube(1.0))?;
        Ok(Drive { cube, paint: ctx.resources().effect(Material::lit())?, car: Car::default() })
    })
}
