//! How a layer's sprites are coloured and blended.

use crate::{Color, Effect, EffectData, MapLayer, Resources, Result, Shader, SpriteDraw};

#[derive(Debug)]
pub(super) struct LayerStyle {
    pub tint: Color,
    /// The built-in one with another blend, if the layer has a blend mode.
    effect: Option<Effect>,
}

impl LayerStyle {
    pub fn new(resources: &Resources, layer: &MapLayer) -> Result<Self> {
        let effect = layer.blend.map(|blend| {
            let code = include_bytes!(concat!(env!("OUT_DIR"), "/sprite.frag.spv"));
            let data = EffectData::sprite(Shader::from_spirv("sprite.frag", code)?);
            resources.effect(data.blend(blend).label(&layer.name))
        });
        Ok(Self { tint: layer.tint, effect: effect.transpose()? })
    }

    pub fn apply<'a>(&'a self, draw: SpriteDraw<'a>) -> SpriteDraw<'a> {
        self.effect.iter().fold(draw.tinted(self.tint), SpriteDraw::effect)
    }
}
