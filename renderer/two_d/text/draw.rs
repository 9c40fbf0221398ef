//! Text to draw or to measure.

use glam::Vec2;

use super::super::sink::Sink;
use super::cache::{Placed, RIM};
use super::color_glyph::Layer;
use super::font::Font;
use super::glyphs::Piece;
use super::style::{Align, Styled, TextSpan};
use crate::{Color, DrawError, Rect};

/// Text to draw with [`Canvas::draw_text`](crate::Canvas::draw_text), or to measure. Start with
/// [`Font::text`].
///
/// It may mix scripts and directions. Each paragraph runs the way that its first letter does.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is drawn until this is passed to `draw_text`"]
pub struct Text<'a> {
    pub(super) font: &'a Font,
    /// Its lengths are not yet in ems.
    styled: Styled<'a>,
    size: f32,
    position: Vec2,
    angle: f32,
    tint: Color,
    rim_color: Color,
    layer: i32,
}

impl Font {
    /// Text to draw or to measure. `size` is the height of the font's em, in the units of sprites.
    pub fn text<'a>(&'a self, text: &'a str, size: f32) -> Text<'a> {
        let (faces, width) = (&self.0.faces[..], f32::INFINITY);
        let styled =
            Styled { text, faces, spans: &[], weight: None, align: Align::Left, width, rim: 0.0 };
        Text {
            font: self,
            styled,
            size,
            position: Vec2::ZERO,
            angle: 0.0,
            tint: Color::WHITE,
            rim_color: Color::BLACK,
            layer: 0,
        }
    }
}

impl<'a> Text<'a> {
    /// Where the top of its first line goes.
    pub fn at(self, position: impl Into<[f32; 2]>) -> Self {
        Self { position: position.into().into(), ..self }
    }

    /// Turns it clockwise about its position.
    pub fn rotated(self, radians: f32) -> Self {
        Self { angle: self.angle + radians, ..self }
    }

    /// Its colour, which starts white. Emoji take only the alpha.
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Its [layer](crate::SpriteDraw::layer).
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Where each line lies from the position.
    pub fn align(mut self, align: Align) -> Self {
        self.styled.align = align;
        self
    }

    /// Breaks lines that are wider than this: where Unicode's rules allow, or else between letters.
    pub fn wrap(mut self, width: f32) -> Self {
        self.styled.width = width;
        self
    }

    /// From 1 to 1000, where 400 is regular and 700 bold. A variable font has any weight in its range. Another that is
    /// lighter is thickened from 600 on.
    pub fn weight(mut self, weight: f32) -> Self {
        self.styled.weight = Some(weight);
        self
    }

    /// Draws an outline that reaches this far round its letters. The text's alpha multiplies its colour.
    pub fn outlined(mut self, width: f32, color: impl Into<Color>) -> Self {
        (self.styled.rim, self.rim_color) = (width, color.into());
        self
    }

    /// Styles for parts of it.
    pub fn spans(mut self, spans: &'a [TextSpan<'a>]) -> Self {
        self.styled.spans = spans;
        self
    }

    /// The width of its longest line, and the height of them all. Even no text has one line. One that cannot be drawn has none.
    pub fn measure(&self) -> [f32; 2] {
        let size = self.in_ems().and_then(|it| Ok(self.font.0.cache.lock().find(&it)?.0.size));
        (size.unwrap_or_default() * self.size).into()
    }

    /// The byte before which a click at this point puts the caret. It is never within a character.
    pub fn index_at(&self, point: impl Into<[f32; 2]>) -> usize {
        let point = Vec2::from_angle(-self.angle).rotate(Vec2::from(point.into()) - self.position)
            / self.size;
        let styled = self.in_ems().ok().filter(|it| it.check().is_ok() && point.is_finite());
        styled.map_or(0, |it| self.font.0.cache.lock().shaper.index_at(&it, point))
    }

    /// Where a caret before this byte goes, as if the text were not turned. It has the line's height, and no width.
    pub fn caret(&self, index: usize) -> Rect {
        let styled = self.in_ems().ok().filter(|it| it.check().is_ok());
        let Rect { x, y, height, .. } =
            styled.map(|it| self.font.0.cache.lock().shaper.caret(&it, index)).unwrap_or_default();
        Rect::from([x, y, 0.0, height].map(|it| it * self.size)).translated(self.position)
    }

    pub(super) fn in_ems(&self) -> Result<Styled<'a>, DrawError> {
        if !(self.size.is_finite() && self.size >= 0.0) {
            return Err(DrawError::Text("its size must be finite, and not below 0".into()));
        }
        // Near widths share their outlines.
        let rim = if self.size > 0.0 {
            (256.0 * self.styled.rim / self.size).ceil() / 256.0
        } else {
            0.0
        };
        Ok(Styled { width: (self.styled.width / self.size).min(f32::INFINITY), rim, ..self.styled })
    }

    /// Where a piece's origin goes, and its X and Y axes.
    pub(super) fn placement(&self) -> glam::Affine2 {
        glam::Affine2::from_scale_angle_translation(
            Vec2::splat(self.size),
            self.angle,
            self.position,
        )
    }

    /// A piece's colour, given its own if it has one.
    #[inline]
    pub(super) fn color(&self, placed: &Placed, own: Option<Color>) -> Color {
        let given = match placed.brush {
            RIM => Some(self.rim_color),
            0 => None,
            span => self.styled.spans[usize::from(span) - 1].tint,
        };
        own.or(given).map_or(self.tint, |it| it.with_alpha(it.a * self.tint.a))
    }

    #[track_caller]
    pub(in super::super) fn draw(self, canvas: &mut (impl Sink + ?Sized)) {
        let mut cache = self.font.0.cache.lock();
        let (text, pieces) = match self.in_ems().and_then(|it| cache.find(&it)) {
            Ok(found) => found,
            Err(cause) => return canvas.refuse(cause),
        };
        let placement = self.placement();
        // Most pieces are plain, and share all of this.
        let plain = crate::SpriteDraw::rect([0.0, 0.0, self.size, self.size])
            .rotated(self.angle)
            .layer(self.layer);
        let tinted = plain.tinted(self.tint);
        for placed in text.pieces.iter().filter(|_| self.size > 0.0) {
            let position = placement.transform_point2(placed.position);
            match &pieces[placed.piece as usize] {
                Piece::Layer(Layer { outline, color: None, .. }) if placed.brush == 0 => {
                    canvas.put(
                        tinted
                            .showing(outline, position)
                            .stretched(placed.scale)
                            .snapped(placed.line_start),
                    );
                }
                Piece::Layer(Layer { outline, color, gradient }) => {
                    let draw = plain.tinted(
                        self.color(placed, gradient.as_ref().and(Some(Color::WHITE)).or(*color)),
                    );
                    let draw = draw
                        .showing(outline, position)
                        .stretched(placed.scale)
                        .snapped(placed.line_start);
                    canvas.put(gradient.as_ref().map_or(draw, |it| draw.gradient(it)));
                }
                Piece::Picture(sprite, Rect { x, y, width, height }) => {
                    let corner =
                        position + placement.transform_vector2(Vec2::new(*x, *y) * placed.scale);
                    let size = Vec2::new(*width, *height) * placed.scale * self.size;
                    let draw = sprite.fit([corner.x, corner.y, size.x, size.y]).rotated(self.angle);
                    canvas
                        .put(draw.tinted(self.color(placed, Some(Color::WHITE))).layer(self.layer));
                }
            }
        }
    }
}
