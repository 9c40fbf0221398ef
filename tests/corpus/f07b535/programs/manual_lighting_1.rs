use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("A golden ball").run(|ctx| {
        let resources = ctx.resources();
        let (ball, cube) = (resources.mesh(MeshData::lit_sphere(1.0))?, resources.mesh(MeshData::lit_cube(1.0))?);
        let gold = resources.effect(Material::lit().color(Color::hex(0xffd080)).metallic(1.0).roughness(0.2))?;
        let stone = resources.effect(Material::lit().color(Color::hex(0xa0a0a0)))?;

        let mut renderer = Renderer3d::new(resources);
        renderer.set_sky(Sky::procedural(resources, [0.7, -0.6, -0.3])?);
        renderer.set_shadows(Shadows::default().distance(20.0));
        renderer.set_ambient_occlusion(AmbientOcclusion::default());

        Ok(move |_: &Context, frame: &mut Frame| {
            frame.set_camera(Camera::perspective(0.8, 0.1, 100.0).look_at([0.0, 2.5, 6.0], [0.0, 1.0, 0.0]));
            frame.draw(&cube, &stone, Transform::at(0.0, -0.5, 0.0).stretched([10.0, 1.0, 10.0]));
            frame.draw(&ball, &gold, Transform::at(0.0, 1.0, 0.0));
            let lamp = Lamp::point([2.0, 0.5, 1.0], Color::RED, 1.0, 4.0);
            Ok(renderer.render(frame, &[lamp])?)
        })
    })
}
