//! What outlives a lost device: the instance and the window's surface.

use std::path::PathBuf;
use std::sync::Arc;

use super::instance::{Instance, Window};
use super::surface::Surface;
use super::validation::Findings;
use crate::renderer::data::{Error, Result};
use crate::renderer::plan::PoolSettings;
use crate::renderer::timeline::Timeline;

/// What the back end needs of a [`Config`](crate::Config).
pub(crate) struct Settings {
    pub gpu: Option<String>,
    pub validation: bool,
    pub samples: u32,
    pub pipeline_cache: Option<PathBuf>,
    pub pool: PoolSettings,
    pub timeline: Timeline,
}

pub(crate) struct Host {
    pub(super) surface: Option<Arc<Surface>>,
    pub(super) instance: Arc<Instance>,
    pub(super) findings: Arc<Findings>,
    pub(super) settings: Settings,
}

impl Host {
    /// Runs on the window's thread. The caller keeps `window` alive until this has been dropped.
    pub fn new(window: Option<&dyn Window>, settings: Settings) -> Result<Self> {
        let findings = Arc::new(Findings::default());
        let instance =
            Arc::new(Instance::new(window, settings.validation.then(|| findings.clone()))?);
        let surface = window.map(|window| Surface::new(&instance, window)).transpose()?;
        Ok(Self { surface: surface.map(Arc::new), instance, findings, settings })
    }

    pub fn timeline(&self) -> &Timeline {
        &self.settings.timeline
    }

    /// The validation layer's first error since the last call.
    pub fn take_finding(&self) -> Option<Error> {
        self.findings.take()
    }

    /// The validation layer, if it is on, checks that no object was left.
    pub fn close(self) -> Result<()> {
        let findings = self.findings.clone();
        drop(self);
        findings.take().map_or(Ok(()), Err)
    }
}
