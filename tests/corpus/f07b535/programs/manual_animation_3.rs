use twinframe::prelude::*;

fn toon(model: &Model) -> twinframe::Result<Model> {
    let toon = EffectData::new::<ModelVertex>(Shader::load("toon.vert")?, Shader::load("toon.frag")?);
    model.map_effects(|_, _| Some(toon.clone().frustum_culling(true)))
}
