//! A surface shader that reloads as you edit it.
//!
//! Run `scripts/run --example surface`, then change `shaders/examples/lava.surface` and save.

use twinframe::SurfaceShader;
use twinframe::prelude::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/examples/lava.surface");

fn main() -> std::process::ExitCode {
    App::new("Edit shaders/examples/lava.surface and save it").run(|ctx| {
        let resources = ctx.resources();
        let rock = EffectData::from(Material::lit().color(Color::hex(0x504844)));
        let lava = resources.effect(
            rock.surface_shader(&SurfaceShader::load(FILE)?).constants(&[6.0_f32, 1.2, 0.1, 0.05]),
        )?;
        let (watcher, plain) =
            (lava.watch()?, resources.effect(Material::lit().color(Color::hex(0xa0a0a0)))?);
        let (ball, cube) =
            (resources.mesh(MeshData::lit_sphere(1.0))?, resources.mesh(MeshData::lit_cube(1.0))?);
        let mut renderer = Renderer3d::new(resources);
        renderer.set_sky(Sky::procedural(resources, [0.7, -0.6, -0.3])?).set_bloom(0.08);
        renderer.set_shadows(Shadows::default().distance(15.0).cascades(1));

        Ok(move |_: &Context, frame: &mut Frame| {
            if let Some(Ok(())) = watcher.poll() {
                println!("Reloaded");
            }
            frame.set_camera(
                Camera::perspective(0.7, 0.1, 100.0).look_at([0.0, 2.5, 5.0], [0.0, 0.9, 0.0]),
            );
            frame.draw(&cube, &plain, Transform::at(0.0, -0.5, 0.0).stretched([8.0, 1.0, 8.0]));
            frame.draw(&ball, &lava, Transform::at(0.0, 1.1, 0.0));
            Ok(renderer.render(frame, &[])?)
        })
    })
}
