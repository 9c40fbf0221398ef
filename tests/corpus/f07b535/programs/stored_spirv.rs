use twinframe::prelude::*;

/// Draws with the SPIR-V of each whole shader of the manual.
fn main() -> std::process::ExitCode {
    App::new("Stored SPIR-V").run(|ctx| {
        let resources = ctx.resources();
        let ship = Sprite::load(resources, "ship.png")?;
        let cloth = resources.texture(TextureData::from(Image::load("ship.png")?).mipmaps(false))?;
        let [vertex, fragment, grey] =
            ["flag.vert", "flag.frag", "manual_shaders_3.frag"].map(|name| Shader::load(format!("spirv/{name}.spv")));
        let flag = EffectData::new::<ModelVertex>(vertex?, fragment?).constants(&[0.2_f32, 0.0, 3.0]);
        let flag = resources.effect(flag.texture(0, &cloth).two_sided(true))?;
        let grey = resources.effect(EffectData::sprite(grey?))?;
        let mesh = resources.mesh(MeshData::lit_rectangle(0.7, 0.7))?;
        Ok(move |_: &Context, frame: &mut Frame| {
            frame.set_background(Color::hex(0x305070));
            for n in [-1.0_f32, 0.0, 1.0] {
                frame.draw_with(&mesh, &flag, Transform::at(0.85 * n, 0.5, 0.0), 2.0 * n);
            }
            frame.draw_sprite(ship.at([50.0, 130.0]).scaled(2.0));
            frame.draw_sprite(ship.at([170.0, 130.0]).scaled(2.0).effect(&grey));
            Ok(())
        })
    })
}
