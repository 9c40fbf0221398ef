//! Reads a glyph's curves.

use kurbo::BezPath;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

/// As a share of a curve's size. A glyph with few curves is quick to draw.
pub(super) const ACCURACY: f64 = 5e-4;

/// In the font's units, with Y up. It is empty if the font has none for this glyph.
pub(super) fn glyph_path(
    font: &FontRef,
    location: LocationRef,
    glyph: GlyphId,
) -> Result<BezPath, String> {
    let mut pen = Pen(BezPath::new());
    if let Some(outline) = font.outline_glyphs().get(glyph) {
        let drawn = outline.draw(DrawSettings::unhinted(Size::unscaled(), location), &mut pen);
        drawn
            .map_err(|error| format!("the font's glyph {} is damaged: {error}", glyph.to_u32()))?;
    }
    Ok(pen.0)
}

struct Pen(BezPath);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to((cx, cy), (x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.curve_to((cx0, cy0), (cx1, cy1), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
