//! Draws whose edges the shader works out: they sort and batch as any sprite does.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;

use super::SpriteDraw;
use crate::renderer::data::{Gradient, Outline};
use crate::renderer::math::Rect;
use crate::renderer::records::{Shading, Shape, ShapeKind};

/// As [`ShapeKind::Ellipse`] counts it.
const TURN: u32 = 32_764;

impl<'a> SpriteDraw<'a> {
    /// A disc, white until it is tinted. [Stretched](Self::stretched), it is an ellipse.
    #[inline]
    pub fn circle(center: impl Into<[f32; 2]>, radius: f32) -> Self {
        Self::round(center, radius).shaped(ShapeKind::Ellipse, TURN << 17)
    }

    /// A slice of a disc, between two angles in radians, clockwise from the X axis. [Outlined](Self::outlined), it is an arc.
    #[inline]
    pub fn arc(center: impl Into<[f32; 2]>, radius: f32, angles: Range<f32>) -> Self {
        let (start, sweep) =
            (angles.start.min(angles.end) / TAU, (angles.end - angles.start).abs() / TAU);
        let [start_bits, sweep_bits] =
            [start.rem_euclid(1.0) * 16_384.0, sweep.min(1.0) * TURN as f32]
                .map(|it| it.round() as u32);
        let slice = Self::round(center, radius).scaled(f32::from(sweep_bits > 0));
        slice
            .shaped(ShapeKind::Ellipse, sweep_bits << 17 | (start_bits % 16_384) << 3)
            .require(sweep.is_finite())
    }

    /// A regular polygon, with a corner `radius` above its centre.
    #[inline]
    pub fn regular_polygon(center: impl Into<[f32; 2]>, radius: f32, sides: u16) -> Self {
        Self::round(center, radius)
            .shaped(ShapeKind::Polygon, f32::from(sides).to_bits())
            .require(sides >= 3)
    }

    /// A line with round ends, which reach half its width past the two points.
    #[inline]
    pub fn capsule(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>, width: f32) -> Self {
        let (from, to) = (Vec2::from(from.into()), Vec2::from(to.into()));
        let cap = (to - from).normalize_or(Vec2::X) * width / 2.0;
        Self::line(from - cap, to + cap, width).rounded(width / 2.0)
    }

    /// Gives a [rectangle](Self::rect) or a [line](Self::line) smooth edges, and corners of this radius, which may be 0.
    /// Scaling the draw does not change the radius.
    #[inline]
    pub fn rounded(self, radius: f32) -> Self {
        let is_box = self.shape.kind == ShapeKind::Box;
        self.shaped(ShapeKind::Box, radius.min(f32::MAX).to_bits()).require(is_box && radius >= 0.0)
    }

    /// Draws only so much of a shape as lies within `width` of its edge. Scaling the draw does not change the width. For an
    /// [`Outline`], stroke its path instead.
    #[inline]
    pub fn outlined(mut self, width: f32) -> Self {
        self.shape.width = width;
        self.flag(Shading::SHAPE, true).require(width >= 0.0 && self.outline.is_none())
    }

    /// Multiplies its colour by a gradient, as well as by its tint.
    #[inline]
    pub fn gradient(self, gradient: &'a Gradient) -> Self {
        Self { gradient: Some(gradient), ..self }
    }

    /// The same draw, but of an outline at a position. Many outlines can so share a tint, a turn and a scale that were worked
    /// out once, as the glyphs of a text do.
    #[inline]
    pub fn showing(self, outline: &'a Outline, position: impl Into<[f32; 2]>) -> Self {
        let (Rect { x, y, .. }, position) = (outline.bounds(), position.into().into());
        Self { sprite: None, outline: Some(outline), position, offset: Vec2::new(x, y), ..self }
            .shaped(ShapeKind::Outline, 0)
    }

    /// For an [`Outline`] that is a glyph: while it is upright, moves it by up to half a pixel, so that the point `x` along its
    /// own baseline lies on the corner of a pixel. That point is where its line starts, so the line moves as one.
    #[inline]
    pub fn snapped(mut self, x: f32) -> Self {
        (self.shape.kind, self.shape.width) = (ShapeKind::SnappedOutline, x);
        self.require(self.outline.is_some())
    }

    #[inline]
    fn round(center: impl Into<[f32; 2]>, radius: f32) -> Self {
        Self::new(None, center.into().into())
            .origin([0.5; 2])
            .scaled(2.0 * radius)
            .require(radius >= 0.0)
    }

    #[inline]
    fn shaped(self, kind: ShapeKind, parameter: u32) -> Self {
        Self { shape: Shape { kind, parameter, ..self.shape }, ..self }.flag(Shading::SHAPE, true)
    }

    #[inline]
    fn require(self, holds: bool) -> Self {
        Self { flags: self.flags | if holds { 0 } else { Shading::BAD_SHAPE }, ..self }
    }
}

impl Outline {
    /// A draw of it with its own 0, 0 at this position, white until it is tinted. The draw's origin is in the outline's units.
    #[inline]
    pub fn at(&self, position: impl Into<[f32; 2]>) -> SpriteDraw<'_> {
        SpriteDraw::new(None, Vec2::ZERO).showing(self, position)
    }
}
