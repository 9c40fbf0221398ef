//! A GPU of a capture's own, for the questions that only drawing can answer. It has no render loop.

use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::resources::{ChangeLog, ChangeReader, Resources};
use crate::renderer::vulkan::{Backend, Host};

pub(super) struct Device {
    pub backend: Backend,
    pub host: Host,
    pub resources: Resources,
    changes: ChangeReader,
}

impl Device {
    /// `config` chooses the GPU.
    pub fn open(config: &Config) -> Result<Self> {
        let host = Host::new(None, &config.clone().samples(1).deterministic(true))?;
        let backend = Backend::new(&host)?;
        let (resources, changes) = Resources::new(backend.gpu().clone(), &host.config);
        Ok(Self { backend, host, resources, changes })
    }

    /// Gives the GPU all that has been done to its resources.
    pub fn apply_changes(&mut self) -> Result<()> {
        let mut log = ChangeLog::default();
        self.changes.take_changes(&mut log, true);
        for change in log.changes.drain(..) {
            self.changes.acknowledge(&change);
            self.backend.apply(&change, &log.constants)?;
            change
                .contents()
                .try_for_each(|(slot, source)| self.backend.fill_at_once(slot, &source))?;
        }
        Ok(())
    }
}
