//! Shapes text, and breaks it into lines.

use std::ops::Range;

use glam::Vec2;
use swash::shape::ShapeContext;
use swash::shape::cluster::GlyphCluster;
use swash::text::{Codepoint, Script};
use swash::{FontRef, GlyphId};

/// A tab goes on to the next multiple of this many ems.
const TAB: f32 = 2.0;

/// Where the letters of a text go, in ems. Its storage is used again for each text.
#[derive(Default)]
pub(super) struct Layout {
    pub glyphs: Vec<PlacedGlyph>,
    pub lines: Vec<Line>,
    pub ascent: f32,
    pub line_height: f32,
}

pub(super) struct PlacedGlyph {
    pub glyph: GlyphId,
    /// From the start of its paragraph's baseline, as if that were never broken.
    pub position: Vec2,
}

pub(super) struct Line {
    pub glyphs: Range<usize>,
    /// How far along its paragraph it starts.
    pub left: f32,
    pub width: f32,
}

/// A place along a paragraph: the letters before it, and its distance.
type Stop = (usize, f32);

impl Layout {
    pub fn set(&mut self, font: FontRef, shaper: &mut ShapeContext, text: &str, width: f32) {
        let metrics = font.metrics(&[]).scale(1.0);
        self.ascent = metrics.ascent;
        self.line_height = metrics.ascent + metrics.descent + metrics.leading;
        self.glyphs.clear();
        self.lines.clear();
        let lines = text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
        for paragraph in lines.flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}'])) {
            // So that a text wrapped at its own measured width is not broken by rounding.
            self.add_paragraph(font, shaper, paragraph, width * (1.0 + 1e-5));
        }
    }

    fn add_paragraph(&mut self, font: FontRef, shaper: &mut ShapeContext, text: &str, width: f32) {
        let Self { glyphs, lines, .. } = self;
        let (mut start, mut pen): (Stop, f32) = ((glyphs.len(), 0.0), 0.0);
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
            if is_in_gap && glyphs.len() > start.0 {
                gap = Some((inked, (glyphs.len(), pen)));
            }
            while pen + advance - start.1 > width && glyphs.len() > start.0 {
                let (end, next) = gap.take().unwrap_or((pen, (glyphs.len(), pen)));
                lines.push(Line { glyphs: start.0..next.0, left: start.1, width: end - start.1 });
                start = next;
            }
            for glyph in cluster.glyphs {
                glyphs.push(PlacedGlyph {
                    glyph: glyph.id,
                    position: Vec2::new(pen + glyph.x, -glyph.y),
                });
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
            glyphs: start.0..glyphs.len(),
            left: start.1,
            width: pen.min(start.1 + width).max(inked) - start.1,
        });
    }
}

/// A font's kerning and ligatures are kept by script. Spaces and digits go with the letters before.
fn script_runs(mut text: &str) -> impl Iterator<Item = (Script, &str)> {
    std::iter::from_fn(move || {
        let scripts = text.char_indices().map(|(at, placed)| (at, placed.script()));
        let mut scripts = scripts
            .filter(|(_, it)| !matches!(it, Script::Common | Script::Inherited | Script::Unknown));
        let script = scripts.next().map_or(Script::Latin, |(_, first)| first);
        let end = scripts.find(|(_, other)| *other != script).map_or(text.len(), |(at, _)| at);
        let run;
        (run, text) = text.split_at(end);
        (!run.is_empty()).then_some((script, run))
    })
}
