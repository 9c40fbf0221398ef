//! Text to draw or to measure.

use glam::Vec2;
use parking_lot::MutexGuard;

use super::font::{Font, FontCache};
use super::glyphs::{Key, SUBPIXELS};
use crate::{Color, DrawError, SpriteDraw};

/// Larger letters are drawn at this size and enlarged.
const MAX_PIXELS: f32 = 256.0;

/// Where each line lies from the text's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    /// It starts there.
    #[default]
    Left,
    /// Its middle is there.
    Center,
    /// It ends there.
    Right,
}

/// Text to draw with [`Canvas::draw_text`](crate::Canvas::draw_text), or to measure. Start with
/// [`Font::text`].
///
/// It has the font's kerning, ligatures and accents, and runs from left to right.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is drawn until this is passed to `draw_text`"]
pub struct Text<'a> {
    font: &'a Font,
    text: &'a str,
    size: f32,
    position: Vec2,
    tint: Color,
    layer: i32,
    align: Align,
    width: f32,
    density: Option<f32>,
}

impl Font {
    /// Text to draw or to measure. `size` is the height of the font's em, in the units of sprites.
    pub fn text<'a>(&'a self, text: &'a str, size: f32) -> Text<'a> {
        let (position, tint, align, width) = (Vec2::ZERO, Color::WHITE, Align::Left, f32::INFINITY);
        Text { font: self, text, size, position, tint, layer: 0, align, width, density: None }
    }
}

impl<'a> Text<'a> {
    /// Where the top of its first line goes.
    pub fn at(self, position: impl Into<[f32; 2]>) -> Self {
        Self { position: position.into().into(), ..self }
    }

    /// Its colour, which starts white.
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Its [layer](SpriteDraw::layer).
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Where each line lies from the position.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Breaks lines that are wider than this: between words, or else between letters.
    pub fn wrap(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// The pixels in a unit, with which the letters are made. Unless it is given, it follows the
    /// camera that the frame has at that moment. A queue has no camera, and takes 1.
    pub fn density(self, density: f32) -> Self {
        Self { density: Some(density), ..self }
    }

    /// The width of its longest line, and the height of them all. Even no text has one line.
    pub fn measure(&self) -> [f32; 2] {
        let FontCache { shaper, layout, .. } = &mut *self.font.0.cache.lock();
        layout.set(self.font.0.font(), shaper, self.text, self.width / self.size);
        let width = layout.lines.iter().map(|line| line.width).fold(0.0, f32::max);
        [width, layout.line_height * layout.lines.len() as f32]
            .map(|ems| (ems * self.size).max(0.0))
    }

    pub(super) fn place_glyphs(self, default_density: f32) -> Result<PlacedText<'a>, DrawError> {
        let density = self.density.unwrap_or(default_density);
        if ![self.size, density].iter().all(|it| it.is_finite() && *it >= 0.0) {
            return Err(DrawError::Text(
                "its size and density must be finite, and not below 0".into(),
            ));
        }
        let (font, mut cache) = (self.font.0.font(), self.font.0.cache.lock());
        let FontCache { shaper, layout, glyphs, placed, .. } = &mut *cache;
        placed.clear();
        glyphs.trim();
        layout.set(font, shaper, self.text, self.width / self.size);

        // Near sizes share their letters, which are then scaled a little.
        let pixels = ((4.0 * self.size * density).round() / 4.0).clamp(1.0, MAX_PIXELS);
        let is_exact = (pixels - self.size * density).abs() <= 0.125;
        let unit = if is_exact { density.recip() } else { self.size / pixels };
        let share = match self.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for (line, number) in layout.lines.iter().zip(0..).filter(|_| self.size > 0.0) {
            let start =
                Vec2::new(-share * line.width, layout.ascent + number as f32 * layout.line_height);
            let baseline = (self.position + start * self.size) / unit;
            for shaped in &layout.glyphs[line.glyphs.clone()] {
                let from_start = (shaped.position - Vec2::X * line.left) * self.size / unit;
                let x = ((baseline.x + from_start.x) * SUBPIXELS).round() / SUBPIXELS;
                let key = Key {
                    glyph: shaped.glyph,
                    size: pixels.to_bits(),
                    shift: ((x - x.floor()) * SUBPIXELS) as u8,
                };
                let index =
                    glyphs.find(font, key).map_err(|error| DrawError::Text(error.to_string()))?;
                let position =
                    Vec2::new(x.floor(), baseline.y.round() + from_start.y.round()) * unit;
                placed.extend(index.map(|index| (index, position)));
            }
        }
        cache.count_memory();
        Ok(PlacedText { text: self, unit, cache })
    }
}

pub(super) struct PlacedText<'a> {
    text: Text<'a>,
    /// The size of a glyph's texel.
    unit: f32,
    cache: MutexGuard<'a, FontCache>,
}

impl PlacedText<'_> {
    pub fn draws(&self) -> impl Iterator<Item = SpriteDraw<'_>> {
        let (FontCache { glyphs, placed, .. }, Text { tint, layer, .. }) =
            (&*self.cache, self.text);
        placed.iter().map(move |&(index, at)| {
            glyphs.sprites[index].at(at).scaled(self.unit).tinted(tint).layer(layer)
        })
    }
}
