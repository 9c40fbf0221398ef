use twinframe::SurfaceShader;
use twinframe::prelude::*;

fn mossy(resources: &Resources, stone: Material) -> twinframe::Result<Effect> {
    let shader = SurfaceShader::load("moss.surface")?;
    resources.effect(EffectData::from(stone).surface_shader(&shader).constants(&[0.05_f32, 0.2, 0.02, 0.1]))
}
