//! 64,000 cubes, a `draw` call each. Add `--stats` to see them leave as one Vulkan command.

use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("64,000 cubes").run(|ctx| {
        let cube = ctx.resources().mesh(MeshData::cube(0.012, Color::WHITE))?;
        let effect = ctx.resources().effect(EffectData::vertex_color())?;
        Ok(move |ctx: &Context, frame: &mut Frame| {
            let angle = 0.6 + 0.3 * ctx.clock().simulation_seconds() as f32;
            let spin = Transform::IDENTITY.rotated([0.6, 1.0, 0.0], angle);
            for i in 0..64_000 {
                let [x, y, z] = [i % 40, i / 40 % 40, i / 1600].map(|n| n as f32 / 39.0);
                let place = spin * Transform::at(x - 0.5, y - 0.5, z - 0.5);
                frame.draw(&cube, &effect, place.tinted([x, y, z]));
            }
            Ok(())
        })
    })
}
