use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("A model and a ball").run(|ctx| {
        let model = ctx.resources().model(ModelData::load("house.glb")?)?;
        let ball = ctx.resources().mesh(MeshData::lit_sphere(0.5))?;
        let plastic = ctx.resources().effect(Material::lit().color(Color::RED).roughness(0.3))?;
        Ok(move |_: &Context, frame: &mut Frame| {
            frame.set_camera(Camera::perspective(0.9, 0.1, 100.0).look_at([3.0, 3.0, 6.0], [0.0; 3]));
            frame.add_light(Light::ambient(Color::WHITE, 0.2));
            frame.add_light(Light::directional([1.0, -2.0, -1.0], Color::WHITE, 1.0));
            frame.draw_model(&model, Transform::IDENTITY);
            frame.draw(&ball, &plastic, Transform::at(2.0, 0.5, 0.0));
            Ok(())
        })
    })
}
