//! Lets effects that differ only in their constants, textures and labels hold one [`PipelineData`].

use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::renderer::data::PipelineData;
use crate::renderer::util::{Collection, Footprint, shared_bytes};

/// The latest with each hash.
#[derive(Default)]
pub(super) struct SharedPipelines(FxHashMap<u64, Weak<PipelineData>>);

impl SharedPipelines {
    pub fn share(&mut self, own: &mut Arc<PipelineData>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, it| it.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        let entry = self.0.entry(FxBuildHasher.hash_one(&**own)).or_default();
        // Errors and reloading need an effect's own names and files, which `==` overlooks.
        let is_alike = |it: &Arc<PipelineData>| {
            it == own
                && it.vertex.is(&own.vertex)
                && it.fragment.is(&own.fragment)
                && it
                    .surface
                    .iter()
                    .zip(&own.surface)
                    .all(|(a, b)| a.fragment(false).is(b.fragment(false)))
                && it.layout.name() == own.layout.name()
        };
        match entry.upgrade().filter(is_alike) {
            Some(known) => *own = known,
            None => *entry = Arc::downgrade(own),
        }
    }

    pub fn footprint(&self) -> Footprint {
        self.0.footprint() + Footprint::exactly(self.0.len() * shared_bytes::<PipelineData>())
    }
}
