//! What panels and text need of a [`Canvas`](crate::Canvas), which in turn needs them.

use crate::{DrawError, SpriteDraw};

/// A trait and not a closure, so that each sprite has the caller's line.
pub(super) trait Sink {
    #[track_caller]
    fn put(&mut self, draw: SpriteDraw<'_>);

    #[track_caller]
    fn refuse(&mut self, cause: DrawError);
}
