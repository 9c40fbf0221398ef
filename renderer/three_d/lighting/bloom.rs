//! Bloom: the picture is halved again and again, and each level is then blended into the one before.

use super::passes::{draw_pass, fullscreen, halved, kit_shader};
use crate::{
    Blend, Color, Effect, Frame, Resources, Result, Size, Texture, TextureData, TextureFormat, View,
};

/// The smallest level is at least this high, so the glow reaches as far over the picture at any size.
const SMALLEST: u32 = 6;
/// The share of each level that comes from the smaller ones.
const SCATTER: f32 = 0.7;
/// After exposure, no pixel counts as brighter than this. A glint would otherwise flash over the whole picture.
const CEILING: f32 = 64.0;

#[derive(Debug)]
pub(super) struct Bloom {
    step: Effect,
    levels: Vec<Texture>,
}

impl Bloom {
    pub fn new(resources: &Resources) -> Result<Self> {
        let step =
            resources.effect(fullscreen(kit_shader!("bloom.frag"), "bloom").blend(Blend::Alpha))?;
        Ok(Self { step, levels: Vec::new() })
    }

    /// Returns the blurred picture.
    #[track_caller]
    pub fn draw(
        &mut self,
        (frame, resources): (&mut Frame, &Resources),
        picture: &Texture,
        exposure: f32,
    ) -> Result<&Texture> {
        let size = halved(picture.size());
        if self.levels.first().is_none_or(|it| it.size() != size) {
            self.levels = new_levels(resources, size)?;
        }
        let ceiling = (CEILING / exposure).min(half::f16::MAX.to_f32());
        for (from, to) in [picture].into_iter().chain(&self.levels).zip(&self.levels) {
            draw_pass(
                frame,
                View::new().target(to).background(Color::BLACK),
                &self.step,
                &[from],
                &[ceiling, 1.0],
            );
        }
        for pair in self.levels.windows(2).rev() {
            draw_pass(
                frame,
                View::new().target(&pair[0]),
                &self.step,
                &[&pair[1]],
                &[ceiling, SCATTER],
            );
        }
        Ok(&self.levels[0])
    }
}

fn new_levels(resources: &Resources, size: Size) -> Result<Vec<Texture>> {
    let count = 1 + (size.width.min(size.height) / SMALLEST).max(1).ilog2();
    let whole = resources.texture(
        TextureData::target(size, TextureFormat::Rgba16Float).target_levels(count).label("bloom"),
    )?;
    (0..count).map(|it| whole.level(it)).collect()
}
