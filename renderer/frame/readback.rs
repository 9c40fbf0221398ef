//! Pixels that are on their way back from the GPU.

use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use crate::renderer::error::{Error, Result};

/// A picture, a texture, a buffer's contents or some figures, which arrives once its frame has been drawn. It can go to any thread.
#[derive(Debug)]
#[must_use = "the picture is lost unless it is taken"]
pub struct Readback<T> {
    /// The render thread sends once, after the frame's fence. It closes unsent if there will be
    /// no picture.
    picture: Receiver<T>,
    /// Alive while that thread is still building the frame.
    builder: Weak<ThreadId>,
}

/// The render thread's end of a [`Readback`].
pub(crate) type Request<T> = Sender<T>;

impl<T> Readback<T> {
    pub(super) fn new(builder: &Arc<ThreadId>) -> (Self, Request<T>) {
        let (request, picture) = crossbeam_channel::bounded(1);
        (Self { picture, builder: Arc::downgrade(builder) }, request)
    }

    /// The picture if it has arrived, without waiting. It can be taken once.
    pub fn try_take(&mut self) -> Result<Option<T>> {
        match self.picture.try_recv() {
            Ok(image) => Ok(Some(image)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Error::NoPicture),
        }
    }

    /// Waits for the picture. Submit its frame first.
    ///
    /// On a window's event loop use [`try_take`](Self::try_take): on some systems the render
    /// thread cannot finish a frame while that loop stands still.
    pub fn wait(self) -> Result<T> {
        if self.builder.upgrade().is_some_and(|builder| *builder == thread::current().id()) {
            return Err(Error::NoPicture);
        }
        self.picture.recv().map_err(|_| Error::NoPicture)
    }
}
