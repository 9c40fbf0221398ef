//! Text: shaped, broken into lines, and turned into sprites.

use std::ops::Range;

use glam::Vec2;
use swash::shape::ShapeContext;
use swash::shape::cluster::GlyphCluster;
use swash::text::{Codepoint, Script};
use swash::{FontRef, GlyphId};

use super::font::{Font, Work};
use super::glyphs::{Key, SHIFTS};
use crate::renderer::data::{Color, DrawError};
use crate::renderer::frame::SpriteDraw;

/// Larger letters are drawn at this size and enlarged.
const MAX_PIXELS: f32 = 256.0;

/// A tab goes on to the next multiple of this many ems.
const TAB: f32 = 2.0;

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

impl<'a> Text<'a> {
    pub(super) fn new(font: &'a Font, text: &'a str, size: f32) -> Self {
        let (position, tint, align) = (Vec2::ZERO, Color::WHITE, Align::Left);
        Self {
            font,
            text,
            size,
            position,
            tint,
            layer: 0,
            align,
            width: f32::INFINITY,
            density: None,
        }
    }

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
        let Work { shaper, layout, .. } = &mut *self.font.0.work.lock();
        layout.set(self.font.0.font(), shaper, self.text, self.width / self.size);
        let width = layout.lines.iter().map(|line| line.width).fold(0.0, f32::max);
        [width, layout.line_height * layout.lines.len() as f32]
            .map(|ems| (ems * self.size).max(0.0))
    }

    pub(super) fn draw(
        &self,
        default_density: f32,
        mut draw: impl FnMut(SpriteDraw) -> Result<(), DrawError>,
    ) -> Result<(), DrawError> {
        let density = self.density.unwrap_or(default_density);
        if ![self.size, density].iter().all(|it| it.is_finite() && *it >= 0.0) {
            return Err(DrawError::Text(
                "its size and density must be finite, and not below 0".into(),
            ));
        }
        let (font, Work { shaper, layout, glyphs }) =
            (self.font.0.font(), &mut *self.font.0.work.lock());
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
            for letter in &layout.letters[line.letters.clone()] {
                let from_start = (letter.place - Vec2::X * line.left) * self.size / unit;
                let x = ((baseline.x + from_start.x) * SHIFTS).round() / SHIFTS;
                let key = Key {
                    glyph: letter.glyph,
                    size: pixels.to_bits(),
                    shift: ((x - x.floor()) * SHIFTS) as u8,
                };
                let sprite =
                    glyphs.get(font, key).map_err(|error| DrawError::Text(error.to_string()))?;
                let place = Vec2::new(x.floor(), baseline.y.round() + from_start.y.round()) * unit;
                sprite.map_or(Ok(()), |it| {
                    draw(it.at(place).scaled(unit).tinted(self.tint).layer(self.layer))
                })?;
            }
        }
        Ok(())
    }
}

/// Where the letters of a text go, in ems. Its storage is used again for each text.
#[derive(Default)]
pub(super) struct Layout {
    letters: Vec<Letter>,
    lines: Vec<Line>,
    ascent: f32,
    line_height: f32,
}

struct Letter {
    glyph: GlyphId,
    /// From the start of its paragraph's baseline, as if that were never broken.
    place: Vec2,
}

struct Line {
    letters: Range<usize>,
    /// How far along its paragraph it starts.
    left: f32,
    width: f32,
}

/// A place along a paragraph: the letters before it, and its distance.
type Stop = (usize, f32);

impl Layout {
    fn set(&mut self, font: FontRef, shaper: &mut ShapeContext, text: &str, width: f32) {
        let metrics = font.metrics(&[]).scale(1.0);
        self.ascent = metrics.ascent;
        self.line_height = metrics.ascent + metrics.descent + metrics.leading;
        self.letters.clear();
        self.lines.clear();
        let lines = text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
        for paragraph in lines.flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}'])) {
            // So that a text wrapped at its own measured width is not broken by rounding.
            self.add_paragraph(font, shaper, paragraph, width * (1.0 + 1e-5));
        }
    }

    fn add_paragraph(&mut self, font: FontRef, shaper: &mut ShapeContext, text: &str, width: f32) {
        let Self { letters, lines, .. } = self;
        let (mut start, mut pen): (Stop, f32) = ((letters.len(), 0.0), 0.0);
        // Where the ink last ended. And the last gap between words: that, and where the ink went on.
        let (mut inked, mut gap, mut is_in_gap) = (0.0, None::<(f32, Stop)>, false);
        let mut add = |text: &str, cluster: &GlyphCluster| {
            let first =
                text.get(cluster.source.to_range()).and_then(|it| it.chars().next()).unwrap_or(' ');
            let advance = cluster.advance();
            if first == '\t' || first.is_control() {
                pen += if first == '\t' { TAB - (pen - start.1) % TAB } else { 0.0 };
                is_in_gap |= first == '\t';
                return;
            }
            if first.is_whitespace() && !matches!(first, '\u{a0}' | '\u{2007}' | '\u{202f}') {
                (pen, is_in_gap) = (pen + advance, true);
                return;
            }
            if is_in_gap && letters.len() > start.0 {
                gap = Some((inked, (letters.len(), pen)));
            }
            while pen + advance - start.1 > width && letters.len() > start.0 {
                let (end, next) = gap.take().unwrap_or((pen, (letters.len(), pen)));
                lines.push(Line { letters: start.0..next.0, left: start.1, width: end - start.1 });
                start = next;
            }
            for glyph in cluster.glyphs {
                letters.push(Letter { glyph: glyph.id, place: Vec2::new(pen + glyph.x, -glyph.y) });
                pen += glyph.advance;
            }
            (inked, is_in_gap) = (pen, first == '-');
        };
        for (script, run) in script_runs(text) {
            let mut shaper = shaper.builder(font).script(script).size(1.0).build();
            shaper.add_str(run);
            shaper.shape_with(|cluster| add(run, cluster));
        }
        lines.push(Line {
            letters: start.0..letters.len(),
            left: start.1,
            width: pen.min(start.1 + width).max(inked) - start.1,
        });
    }
}

/// A font's kerning and ligatures are kept by script. Spaces and digits go with the letters before.
fn script_runs(mut text: &str) -> impl Iterator<Item = (Script, &str)> {
    std::iter::from_fn(move || {
        let scripts = text.char_indices().map(|(at, letter)| (at, letter.script()));
        let mut scripts = scripts
            .filter(|(_, it)| !matches!(it, Script::Common | Script::Inherited | Script::Unknown));
        let script = scripts.next().map_or(Script::Latin, |(_, first)| first);
        let end = scripts.find(|(_, other)| *other != script).map_or(text.len(), |(at, _)| at);
        let run;
        (run, text) = text.split_at(end);
        (!run.is_empty()).then_some((script, run))
    })
}
