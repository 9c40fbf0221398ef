use twinframe::PassStage;
use twinframe::prelude::*;

fn add_vignette(renderer: &mut Renderer3d, resources: &Resources) -> twinframe::Result<()> {
    let effect = resources.effect(EffectData::fullscreen(Shader::load("vignette.frag")?))?;
    renderer.add_pass(PassStage::AfterToneMap, &effect);
    Ok(())
}
