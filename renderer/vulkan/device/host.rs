//! What outlives a lost device: the window, the settings, and the validation layer's errors.

use std::sync::Arc;

use parking_lot::Mutex;
use raw_window_handle::RawDisplayHandle;

use super::{Instance, NativeWindow, Surface, ValidationErrors, Window, WindowLinks};
use crate::renderer::data::{Config, check_samples};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::Timeline;
use crate::renderer::math::Size;
use crate::renderer::pacing::Pacing;

pub(crate) struct Host {
    window: Option<NativeWindow>,
    /// As the application last gave it, which may be after it began the frame that is being drawn.
    pub window_size: Arc<Mutex<Size>>,
    /// A headless renderer can have none.
    pub further_windows: Option<WindowLinks>,
    pub(crate) validation_errors: Arc<ValidationErrors>,
    pub(crate) config: Config,
    pub timeline: Timeline,
    pub pacing: Pacing,
}

impl Host {
    /// Runs on the window's thread. The caller keeps `window` alive until this has been dropped.
    pub fn new(window: Option<&dyn Window>, config: &Config) -> Result<Self> {
        check_samples(config.samples)?;
        let window = window.map(NativeWindow::new).transpose()?;
        Ok(Self {
            config: config.clone().deterministic(config.deterministic.unwrap_or(window.is_none())),
            further_windows: window.as_ref().map(WindowLinks::new),
            window,
            window_size: Arc::new(Mutex::new(Size::new(1, 1))),
            validation_errors: Arc::default(),
            timeline: Timeline::default(),
            pacing: Pacing::default(),
        })
    }

    /// Each device gets new ones, since only a new instance loads a driver that has been updated.
    pub fn connect(&self) -> Result<(Arc<Instance>, Option<Arc<Surface>>)> {
        let validation_errors = self.config.validation.then(|| self.validation_errors.clone());
        let instance = Arc::new(Instance::new(self.window.as_ref(), validation_errors)?);
        let surface = self.window.as_ref().map(|it| Surface::new(&instance, it)).transpose()?;
        Ok((instance, surface.map(Arc::new)))
    }

    pub fn is_wayland(&self) -> bool {
        self.window.as_ref().is_some_and(|it| matches!(it.display, RawDisplayHandle::Wayland(_)))
    }

    /// The validation layer's first error since the last call.
    pub fn take_validation_error(&self) -> Option<Error> {
        self.validation_errors.take()
    }

    /// Once the back end has gone. The validation layer, if it is on, has checked that no object was left.
    pub fn close(self) -> Result<()> {
        self.take_validation_error().map_or(Ok(()), Err)
    }
}
