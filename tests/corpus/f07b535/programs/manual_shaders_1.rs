use twinframe::prelude::*;

fn flag_effect(resources: &Resources, cloth: &Texture) -> twinframe::Result<Effect> {
    let data = EffectData::new::<ModelVertex>(Shader::load("flag.vert")?, Shader::load("flag.frag")?);
    resources.effect(data.constants(&[0.2_f32, 0.0, 3.0]).texture(0, cloth).two_sided(true))
}

fn draw_flags(frame: &mut Frame, mesh: &Mesh, effect: &Effect, gust: f32) -> twinframe::Result<()> {
    effect.set_constants(&[gust, 0.0, 3.0])?;
    for n in 0..100 {
        frame.draw_with(mesh, effect, Transform::at(n as f32, 0.0, 0.0), 0.3 * n as f32);
    }
    Ok(())
}
