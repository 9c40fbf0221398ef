//! The 2D calls that a frame and a queue both have.

use super::panel::PanelDraw;
use super::sink::Sink;
use crate::{Color, DrawError, DrawQueue, Frame, Rect, SpriteDraw};

/// Something to draw in 2D on: a [`Frame`], or a [`DrawQueue`].
pub trait Canvas {
    /// As [`Frame::draw_sprite`].
    #[track_caller]
    fn draw_sprite(&mut self, draw: SpriteDraw<'_>);

    /// As [`Frame::set_clip`].
    #[track_caller]
    fn set_clip(&mut self, clip: Option<Rect>);

    /// As [`Frame::report_error`].
    #[track_caller]
    fn report_error(&mut self, cause: DrawError);

    /// Fills a rectangle on layer 0. [`SpriteDraw::rect`] has more choices.
    #[inline]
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

    /// Fills a circle on layer 0. [`SpriteDraw::circle`] has more choices.
    #[inline]
    #[track_caller]
    fn fill_circle(&mut self, center: impl Into<[f32; 2]>, radius: f32, color: impl Into<Color>) {
        self.draw_sprite(SpriteDraw::circle(center, radius).tinted(color));
    }

    /// Draws a [`Panel`](crate::Panel), as a sprite for each of its parts.
    #[track_caller]
    fn draw_panel(&mut self, panel: PanelDraw<'_>) {
        panel.draw(self);
    }

    /// Draws text, as a sprite for each glyph.
    #[cfg(feature = "text")]
    #[track_caller]
    fn draw_text(&mut self, text: super::Text<'_>) {
        text.draw(self);
    }
}

impl<T: Canvas + ?Sized> Sink for T {
    #[inline(always)]
    fn put(&mut self, draw: SpriteDraw<'_>) {
        self.draw_sprite(draw);
    }

    fn refuse(&mut self, cause: DrawError) {
        self.report_error(cause);
    }
}

macro_rules! canvas {
    ($type:ident) => {
        impl Canvas for $type {
            #[inline(always)]
            fn draw_sprite(&mut self, draw: SpriteDraw<'_>) {
                $type::draw_sprite(self, draw);
            }

            fn set_clip(&mut self, clip: Option<Rect>) {
                $type::set_clip(self, clip);
            }

            fn report_error(&mut self, cause: DrawError) {
                $type::report_error(self, cause);
            }
        }
    };
}
canvas!(Frame);
canvas!(DrawQueue);
