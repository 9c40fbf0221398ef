//! The further windows that a renderer has been given. The application adds and closes them, and the render side
//! makes their surfaces.

use std::mem::{Discriminant, discriminant};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use raw_window_handle::RawDisplayHandle;

use super::{NativeWindow, Window};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Size;

/// What a further window's handle and the render side tell each other.
pub(crate) struct WindowState {
    pub number: NonZeroU32,
    /// Empty while it is minimised.
    pub size: Arc<Mutex<Size>>,
    pub is_closed: AtomicBool,
    /// The render side sets this one, when it has given the window up.
    pub is_lost: AtomicBool,
}

impl WindowState {
    pub fn can_show(&self) -> bool {
        !self.is_closed.load(Relaxed) && !self.is_lost.load(Relaxed)
    }
}

/// The render side holds it for as long as it has a surface of the window.
pub(crate) struct WindowLink {
    pub native: Mutex<NativeWindow>,
    pub state: Arc<WindowState>,
}

#[derive(Clone)]
pub(crate) struct WindowLinks {
    all: Arc<Mutex<Vec<Arc<WindowLink>>>>,
    /// That of the first window, for which the instance has its extensions.
    system: Discriminant<RawDisplayHandle>,
}

impl WindowLinks {
    pub fn new(first: &NativeWindow) -> Self {
        Self { all: Arc::default(), system: discriminant(&first.display) }
    }

    /// Runs on the window's thread. The caller keeps `window` alive until [`Self::release`] says that it may go.
    pub fn add(&self, window: &dyn Window, state: Arc<WindowState>) -> Result<()> {
        let native = NativeWindow::new(window)?;
        if discriminant(&native.display) != self.system {
            let cause = "it belongs to another window system than the first".into();
            return Err(Error::UnusableWindow { cause });
        }
        self.all.lock().push(Arc::new(WindowLink { native: Mutex::new(native), state }));
        Ok(())
    }

    /// Forgets a window that is closed and has no surface, and returns whether it has.
    pub fn release(&self, number: NonZeroU32) -> bool {
        let mut all = self.all.lock();
        let is_done = |it: &mut Arc<WindowLink>| {
            it.state.number == number
                && it.state.is_closed.load(Relaxed)
                && Arc::get_mut(it).is_some()
        };
        all.extract_if(.., is_done).count() > 0
    }

    /// Unless it is closed or lost.
    pub fn get(&self, number: NonZeroU32) -> Option<Arc<WindowLink>> {
        let all = self.all.lock();
        all.iter().find(|it| it.state.number == number && it.state.can_show()).cloned()
    }

    pub fn is_empty(&self) -> bool {
        self.all.lock().is_empty()
    }
}
