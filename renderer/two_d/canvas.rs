//! The 2D calls that a frame and a queue both have.

use crate::renderer::data::{Color, DrawError, Rect};
use crate::renderer::frame::{DrawQueue, Frame, SpriteDraw, SpriteSink};

/// Something to draw in 2D on: a [`Frame`], or a [`DrawQueue`].
///
/// A view's sprites cover its meshes. They are drawn by layer, and within a layer in the order of
/// the calls. A wrong call is skipped, and the frame's `submit` reports it.
pub trait Canvas: SpriteSink {
    /// Draws a sprite, a rectangle or a line.
    #[inline]
    #[track_caller]
    fn draw_sprite(&mut self, draw: SpriteDraw<'_>) {
        self.note_line();
        if let Err(cause) = self.take_sprite(&draw) {
            self.take_error(cause, draw.labels());
        }
    }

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

    /// Draws text, as a sprite for each letter.
    #[cfg(feature = "text")]
    #[track_caller]
    fn draw_text(&mut self, text: super::Text<'_>) {
        self.note_line();
        if let Err(cause) = text.draw(self.density(), |draw| self.take_sprite(&draw)) {
            self.take_error(cause, [None, None]);
        }
    }

    /// Shows the sprites that follow only within this rectangle, which is in their own units. It
    /// lasts until the next call, or the next view, or until the queue is emptied.
    #[track_caller]
    fn set_clip(&mut self, clip: Option<Rect>) {
        match clip.is_none_or(|clip| clip.is_finite()) {
            true => self.take_clip(clip),
            false => self.take_error(DrawError::Sprite("its clip must be finite"), [None, None]),
        }
    }
}

impl Canvas for Frame {}
impl Canvas for DrawQueue {}
