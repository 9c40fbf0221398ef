//! A COLR glyph as layers, each an outline with a colour or a gradient.
//!
//! That is all of version 0, and most of version 1. Of nested clips only the innermost counts, shading that has a blend mode is
//! left out, a gradient does not repeat, and a sweep is its first colour.

use glam::{Affine2, Mat2, Vec2};
use kurbo::{Affine, BezPath, Shape};
use skrifa::color::{Brush, ColorPainter, ColorStop, CompositeMode, Transform};
use skrifa::instance::LocationRef;
use skrifa::raw::types::BoundingBox;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::super::path::outline;
use super::glyph_path::{ACCURACY, glyph_path};
use crate::{Color, FillRule, Gradient, Outline, limits};

/// The busiest emoji have a few hundred.
const MAX_LAYERS: usize = 4096;

pub(super) struct Layer {
    pub outline: Outline,
    /// `None` is the text's. With a gradient it is that one's first, for where no gradient can be drawn.
    pub color: Option<Color>,
    pub gradient: Option<Gradient>,
}

/// `None` if it is not in colour.
pub(super) fn layers(
    font: &FontRef,
    location: LocationRef,
    glyph: GlyphId,
    to_ems: Affine,
) -> Option<Result<Vec<Layer>, String>> {
    let mut painter = Painter {
        font,
        location,
        transforms: vec![to_ems],
        clips: Vec::new(),
        groups: Vec::new(),
        layers: Ok(Vec::new()),
    };
    let painted = font.color_glyphs().get(glyph)?.paint(location, &mut painter);
    Some(
        painted
            .map_err(|error| {
                format!("the font's colour glyph {} is damaged: {error}", glyph.to_u32())
            })
            .and(painter.layers),
    )
}

struct Painter<'a> {
    font: &'a FontRef<'a>,
    location: LocationRef<'a>,
    transforms: Vec<Affine>,
    clips: Vec<Result<BezPath, String>>,
    /// For each open group, whether it only shades what is under it.
    groups: Vec<bool>,
    layers: Result<Vec<Layer>, String>,
}

impl Painter<'_> {
    fn transform(&self) -> Affine {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn color(&self, index: u16, alpha: f32) -> Option<Color> {
        let it = *self.font.color_palettes().get(0)?.colors().get(usize::from(index))?;
        let color = Color::from_bytes([it.red, it.green, it.blue, it.alpha]);
        Some(color.with_alpha(color.a * alpha.clamp(0.0, 1.0)))
    }

    fn layer(&self, clip: &BezPath, brush: Brush) -> Result<Layer, String> {
        let outline = outline(clip, FillRule::NonZero, ACCURACY).map_err(|it| it.to_string())?;
        let point = |it: skrifa::raw::types::Point<f32>| Vec2::new(it.x, it.y);
        // Its own X axis, whether it is radial, and where along that its first stop lies.
        let (origin, axis, is_radial, first, stops) = match brush {
            Brush::Solid { palette_index, alpha } => {
                return Ok(Layer {
                    outline,
                    color: self.color(palette_index, alpha),
                    gradient: None,
                });
            }
            Brush::LinearGradient { p0, p1, color_stops, .. } => {
                (point(p0), point(p1) - point(p0), false, 0.0, color_stops)
            }
            Brush::RadialGradient { r0, c1, r1, color_stops, .. } => {
                (point(c1), Vec2::X * r1, true, r0 / r1, color_stops)
            }
            Brush::SweepGradient { color_stops, .. } => {
                (Vec2::ZERO, Vec2::ZERO, false, 0.0, color_stops)
            }
        };
        let color = |it: &ColorStop| self.color(it.palette_index, it.alpha).unwrap_or(Color::BLACK);
        let bounds = outline.bounds();
        let to_ems = Affine2::from_cols_array(&self.transform().as_coeffs().map(|it| it as f32));
        let to_shares = Affine2::from_scale(Vec2::new(bounds.width, bounds.height).recip())
            * Affine2::from_translation(-Vec2::new(bounds.x, bounds.y));
        let own = Affine2::from_mat2_translation(Mat2::from_cols(axis, axis.perp()), origin);
        let placed = stops
            .iter()
            .take(limits::MAX_GRADIENT_STOPS)
            .map(|it| ((first + (1.0 - first) * it.offset).clamp(0.0, 1.0), color(it)));
        let gradient = Gradient::new(to_shares * to_ems * own, is_radial, placed).ok();
        Ok(Layer { outline, color: stops.first().map(color), gradient })
    }
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, Transform { xx, yx, xy, yy, dx, dy }: Transform) {
        self.transforms
            .push(self.transform() * Affine::new([xx, yx, xy, yy, dx, dy].map(f64::from)));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let path = if self.layers.is_ok() {
            glyph_path(self.font, self.location, glyph)
        } else {
            Ok(BezPath::new())
        };
        self.clips.push(path.map(|it| self.transform() * it));
    }

    fn push_clip_box(&mut self, BoundingBox { x_min, y_min, x_max, y_max }: BoundingBox<f32>) {
        self.clips.push(Ok(self.transform()
            * kurbo::Rect::from_points((x_min, y_min), (x_max, y_max)).to_path(1.0)));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        let Some(clip) =
            self.clips.last().filter(|_| self.layers.is_ok() && !self.groups.contains(&true))
        else {
            return;
        };
        match (
            clip.as_ref().map_err(String::clone).and_then(|it| self.layer(it, brush)),
            &mut self.layers,
        ) {
            (Ok(layer), Ok(layers)) if layers.len() < MAX_LAYERS => layers.push(layer),
            (Ok(_), layers) => {
                *layers = Err(format!("a colour glyph has more than {MAX_LAYERS} layers"))
            }
            (Err(cause), layers) => *layers = Err(cause),
        }
    }

    fn push_layer(&mut self, mode: CompositeMode) {
        self.groups.push(mode as u8 > CompositeMode::Plus as u8);
    }

    fn pop_layer(&mut self) {
        self.groups.pop();
    }
}
