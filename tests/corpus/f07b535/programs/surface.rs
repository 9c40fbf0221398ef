use twinframe::SurfaceShader;
use twinframe::prelude::*;

/// Draws with the manual's surface shader, as `twinframe compile` wrote it.
fn main() -> std::process::ExitCode {
    App::new("A stored surface shader").run(|ctx| {
        let resources = ctx.resources();
        let moss = SurfaceShader::load("spirv/moss.tfsurface")?;
        let moss = EffectData::from(Material::lit()).surface_shader(&moss);
        let moss = resources.effect(moss.constants(&[0.05_f32, 0.2, 0.02, 0.1]))?;
        let ball = resources.mesh(MeshData::lit_sphere(1.0))?;
        let mut renderer = Renderer3d::new(resources);
        renderer.set_sky(Sky::procedural(resources, [0.7, -0.6, -0.3])?);
        renderer.set_shadows(Shadows::default().distance(20.0));
        Ok(move |_: &Context, frame: &mut Frame| {
            frame.set_camera(Camera::perspective(0.8, 0.1, 100.0).look_at([0.0, 2.5, 6.0], [0.0, 1.0, 0.0]));
            frame.draw(&ball, &moss, Transform::at(0.0, 1.0, 0.0));
            frame.draw(&ball, &moss, Transform::at(0.0, -5.0, 0.0).scaled(5.0));
            Ok(renderer.render(frame, &[Lamp::point([2.0, 0.5, 1.0], Color::RED, 1.0, 4.0)])?)
        })
    })
}
