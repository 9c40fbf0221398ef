//! Which resources lack, on the GPU, the contents that they were last given.

use std::collections::BTreeSet;
use std::ops::Range;

use super::ResourceId;

pub(super) const ALL_LAYERS: Range<u32> = 0..u32::MAX;

/// Each with a layer, counted on through a texture's levels, which is 0 for all else. The render thread writes it.
#[derive(Default)]
pub(super) struct MissingData(BTreeSet<(ResourceId, u32)>);

impl MissingData {
    pub fn add(&mut self, id: ResourceId, layers: Range<u32>) {
        self.0.extend(layers.map(|layer| (id, layer)));
    }

    pub fn remove(&mut self, id: ResourceId, layers: Range<u32>) {
        while let Some(&found) = self.0.range((id, layers.start)..(id, layers.end)).next() {
            self.0.remove(&found);
        }
    }

    pub fn has(&self, id: ResourceId) -> bool {
        self.0.range((id, 0)..(id, u32::MAX)).next().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        Vec::from_iter(self.0.iter().map(|&(id, _)| id)).chunk_by(|a, b| a == b).count()
    }
}
