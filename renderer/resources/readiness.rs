//! What the render side tells other threads of the uploads and pipelines that are on their way.

use rustc_hash::FxHashMap;

use super::ResourceId;
use crate::renderer::util::footprint;

#[derive(Default)]
pub(crate) struct Readiness {
    /// The number of the last change log that it has applied.
    pub applied: u32,
    /// The bytes that each has yet to upload. An effect that awaits a pipeline has 0.
    pub(super) remaining: FxHashMap<ResourceId, usize>,
}
footprint!(Readiness: remaining);

impl Readiness {
    pub fn set(&mut self, id: ResourceId, remaining: Option<usize>) {
        match remaining {
            Some(bytes) => _ = self.remaining.insert(id, bytes),
            None if self.remaining.remove(&id).is_some() && self.remaining.is_empty() => {
                self.remaining = FxHashMap::default()
            }
            None => {}
        }
    }
}
