use twinframe::prelude::*;

fn blocky(bricks: &Texture) -> EffectData {
    let sampler = Sampler::default().filter(Filter::Nearest);
    EffectData::from(Material::lit().color_map(bricks)).sampler(0, sampler)
}
