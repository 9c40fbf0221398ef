//! The draw queue, and the calls that put sprites in it or in a frame.

use std::panic::Location;

use super::sprite_list::{Look, SpriteList};
use super::{Frame, Snapshot, SpriteDraw, Targets};
use crate::renderer::data::{Camera2d, DrawError, Error, Rect};
use crate::renderer::resources::Resources;

/// Sprites that are put aside, to be drawn at a point that you choose. It has the same
/// [`Canvas`](crate::Canvas) calls as a frame, can be filled on any thread, and keeps its storage.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, on_top: &mut DrawQueue, floor: &Sprite, tree: &Sprite) {
/// for x in 0..10 {
///     frame.draw_sprite(floor.at([16.0 * x as f32, 0.0]));
///     on_top.draw_sprite(tree.at([16.0 * x as f32, -8.0]));
/// }
/// frame.draw_queue(on_top);
/// # }
/// ```
#[derive(Debug, Default)]
pub struct DrawQueue {
    sprites: SpriteList,
    first_error: Option<Error>,
}

impl DrawQueue {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sprites in it.
    pub fn len(&self) -> usize {
        self.sprites.records.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Discards what it holds, and its clip.
    pub fn clear(&mut self) {
        self.sprites.clear();
        self.first_error = None;
    }
}

impl Frame<'_> {
    /// Draws what is in the queue, as if each sprite were drawn now, and empties it.
    #[track_caller]
    pub fn draw_queue(&mut self, queue: &mut DrawQueue) {
        if let Some(error) = queue.first_error.take() {
            self.first_error.get_or_insert(error);
        }
        let Snapshot { sprites, views, .. } = &mut self.snapshot;
        let check =
            |look: &Look| check_look(look, &self.resources, &views[views.len() - 1].targets);
        if let Err(cause) = sprites.append(&mut queue.sprites, check) {
            self.refuse(cause);
        }
    }

    /// Sets the camera for all the sprites of the current view, earlier ones too.
    #[track_caller]
    pub fn set_camera_2d(&mut self, camera: Camera2d) {
        match camera.check() {
            Ok(()) => self.view_mut().camera_2d = camera,
            Err(cause) => self.refuse(cause),
        }
    }
}

fn check_look(look: &Look, resources: &Resources, targets: &Targets) -> Result<(), DrawError> {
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
    fn density(&self) -> f32 {
        1.0
    }
    #[doc(hidden)]
    fn take_clip(&mut self, clip: Option<Rect>);
    #[doc(hidden)]
    #[track_caller]
    fn take_error(&mut self, cause: DrawError);
}

impl SpriteSink for Frame<'_> {
    #[inline]
    fn take_sprite(&mut self, draw: &SpriteDraw) -> Result<(), DrawError> {
        let Snapshot { sprites, views, .. } = &mut self.snapshot;
        sprites
            .push(draw, |look| check_look(look, &self.resources, &views[views.len() - 1].targets))
    }

    fn density(&self) -> f32 {
        self.view().camera_2d.density(self.view().constants.viewport())
    }

    fn take_clip(&mut self, clip: Option<Rect>) {
        self.snapshot.sprites.set_clip(clip);
    }

    fn take_error(&mut self, cause: DrawError) {
        self.refuse(cause);
    }
}

impl SpriteSink for DrawQueue {
    #[inline]
    fn take_sprite(&mut self, draw: &SpriteDraw) -> Result<(), DrawError> {
        self.sprites.push(draw, |_| Ok(()))
    }

    fn take_clip(&mut self, clip: Option<Rect>) {
        self.sprites.set_clip(clip);
    }

    fn take_error(&mut self, cause: DrawError) {
        self.first_error.get_or_insert(Error::Draw { cause, at: Location::caller() });
    }
}
