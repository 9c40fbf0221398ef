//! The calls that put sprites in a frame or in a queue.

use super::sprite_list::Look;
use super::{DrawQueue, Frame, Snapshot, SpriteDraw, Targets};
use crate::renderer::data::{DrawError, Label, Rect};
use crate::renderer::resources::Resources;

pub(super) fn check_look(
    look: &Look,
    resources: &Resources,
    targets: &Targets,
) -> Result<(), DrawError> {
    let (texture, effect) = (look.textures[0].as_ref(), look.effect.as_ref());
    if texture.is_some_and(|texture| !texture.block().owner.is(resources)) {
        Err(DrawError::ForeignHandle("sprite"))
    } else if effect.is_some_and(|effect| !effect.block().owner.is(resources)) {
        Err(DrawError::ForeignHandle("effect"))
    } else if targets.iter().any(|it| texture == Some(it) || effect.is_some_and(|e| e.samples(it)))
    {
        Err(DrawError::SamplesOwnTarget)
    } else {
        Ok(())
    }
}

/// What [`Canvas`](crate::Canvas) is built on. Only this crate can name it.
pub trait SpriteSink {
    #[doc(hidden)]
    fn take_sprite(&mut self, draw: &SpriteDraw) -> Result<(), DrawError>;
    #[doc(hidden)]
    #[track_caller]
    fn note_line(&mut self);
    #[doc(hidden)]
    fn density(&self) -> f32 {
        1.0
    }
    #[doc(hidden)]
    fn take_clip(&mut self, clip: Option<Rect>);
    #[doc(hidden)]
    #[track_caller]
    fn take_error(&mut self, cause: DrawError, subjects: [Label; 2]);
}

impl SpriteSink for Frame {
    #[inline(always)]
    fn take_sprite(&mut self, draw: &SpriteDraw) -> Result<(), DrawError> {
        let Snapshot { sprites, views, .. } = &mut self.snapshot;
        sprites
            .push(draw, |look| check_look(look, &self.resources, &views[views.len() - 1].targets))
    }

    #[inline(always)]
    fn note_line(&mut self) {
        if !self.is_up_to_date() {
            self.catch_up();
            if self.notes_lines {
                self.snapshot.sprites.lines.note(self.snapshot.sprites.records.len());
            }
        }
    }

    fn density(&self) -> f32 {
        self.view().camera_2d.density(self.view().constants.viewport())
    }

    fn take_clip(&mut self, clip: Option<Rect>) {
        self.snapshot.sprites.set_clip(clip);
    }

    fn take_error(&mut self, cause: DrawError, subjects: [Label; 2]) {
        self.refuse_about(cause, subjects);
    }
}

impl SpriteSink for DrawQueue {
    #[inline(always)]
    fn take_sprite(&mut self, draw: &SpriteDraw) -> Result<(), DrawError> {
        self.sprites.push(draw, |_| Ok(()))
    }

    #[inline(always)]
    fn note_line(&mut self) {
        self.sprites.lines.note(self.sprites.records.len());
    }

    fn take_clip(&mut self, clip: Option<Rect>) {
        self.sprites.set_clip(clip);
    }

    fn take_error(&mut self, cause: DrawError, subjects: [Label; 2]) {
        self.refuse_about(cause, subjects);
    }
}
