//! The 2D calls that a frame and a queue both have.

use crate::{Color, DrawError, DrawQueue, Frame, Rect, SpriteDraw};

/// Something to draw in 2D on: a [`Frame`], or a [`DrawQueue`].
pub trait Canvas {
    /// As [`Frame::draw_sprite`].
    #[track_caller]
    fn draw_sprite(&mut self, draw: SpriteDraw<'_>);

    /// As [`Frame::set_clip`].
    #[track_caller]
    fn set_clip(&mut self, clip: Option<Rect>);

    /// As [`Frame::report`].
    #[track_caller]
    fn report(&mut self, cause: DrawError);

    /// As [`Frame::density`]. A queue has no camera, and gives 1.
    fn density(&self) -> f32;

    /// Fills a rectangle on layer 0. [`SpriteDraw::rect`] has more choices.
    #[track_caller]
    fn fill_rect(&mut self, rect: impl Into<Rect>, color: impl Into<Color>) {
        self.draw_sprite(SpriteDraw::rect(rect).tinted(color));
    }

    /// Draws a line on layer 0. [`SpriteDraw::line`] has more choices.
    #[track_caller]
    fn draw_line(
        &mut self,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
        width: f32,
        color: impl Into<Color>,
    ) {
        self.draw_sprite(SpriteDraw::line(from, to, width).tinted(color));
    }

    /// Draws text, as a sprite for each glyph.
    #[cfg(feature = "text")]
    #[track_caller]
    fn draw_text(&mut self, text: super::Text<'_>) {
        match text.place_glyphs(self.density()) {
            // A loop and not a closure, so that each sprite has the caller's line.
            Ok(placed) => {
                for draw in placed.draws() {
                    self.draw_sprite(draw);
                }
            }
            Err(cause) => self.report(cause),
        }
    }
}

macro_rules! canvas {
    ($type:ident, $density:expr) => {
        impl Canvas for $type {
            #[inline]
            fn draw_sprite(&mut self, draw: SpriteDraw<'_>) {
                $type::draw_sprite(self, draw);
            }

            fn set_clip(&mut self, clip: Option<Rect>) {
                $type::set_clip(self, clip);
            }

            fn report(&mut self, cause: DrawError) {
                $type::report(self, cause);
            }

            fn density(&self) -> f32 {
                $density(self)
            }
        }
    };
}
canvas!(Frame, Frame::density);
canvas!(DrawQueue, |_| 1.0);
