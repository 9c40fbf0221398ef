//! What outlives a lost device: the instance and the window's surface.

use std::sync::Arc;

use super::{Instance, Surface, ValidationErrors, Window};
use crate::renderer::data::{Config, check_samples};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::Timeline;

pub(crate) struct Host {
    pub(crate) surface: Option<Arc<Surface>>,
    pub(crate) instance: Arc<Instance>,
    pub(crate) validation_errors: Arc<ValidationErrors>,
    pub(crate) config: Config,
    pub timeline: Timeline,
}

impl Host {
    /// Runs on the window's thread. The caller keeps `window` alive until this has been dropped.
    pub fn new(window: Option<&dyn Window>, config: &Config) -> Result<Self> {
        check_samples(config.samples)?;
        let validation_errors = Arc::new(ValidationErrors::default());
        let instance =
            Arc::new(Instance::new(window, config.validation.then(|| validation_errors.clone()))?);
        let surface = window.map(|window| Surface::new(&instance, window)).transpose()?;
        Ok(Self {
            surface: surface.map(Arc::new),
            instance,
            validation_errors,
            config: config.clone(),
            timeline: Timeline::default(),
        })
    }

    /// The validation layer's first error since the last call.
    pub fn take_validation_error(&self) -> Option<Error> {
        self.validation_errors.take()
    }

    /// The validation layer, if it is on, checks that no object was left.
    pub fn close(self) -> Result<()> {
        let validation_errors = self.validation_errors.clone();
        drop(self);
        validation_errors.take().map_or(Ok(()), Err)
    }
}
