//! Which resources lack the contents that they were last given.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{FrozenQueue, Id, Mesh, Texture};

/// Each with a layer, which is 0 for all but arrays. The render thread writes it.
#[derive(Default)]
pub(super) struct Needs(BTreeSet<(Id, u32)>);

impl Needs {
    pub fn add(&mut self, id: Id, layers: Range<u32>) {
        self.0.extend(layers.map(|layer| (id, layer)));
    }

    pub fn remove(&mut self, id: Id, layers: Range<u32>) {
        while let Some(&found) = self.0.range((id, layers.start)..(id, layers.end)).next() {
            self.0.remove(&found);
        }
    }

    pub fn has(&self, id: Id) -> bool {
        self.0.range((id, 0)..(id, u32::MAX)).next().is_some()
    }

    pub fn count(&self) -> usize {
        Vec::from_iter(self.0.iter().map(|&(id, _)| id)).chunk_by(|a, b| a == b).count()
    }
}

impl Mesh {
    /// Whether the GPU lacks the last contents that reached it: there was
    /// [no room](crate::Error::OutOfMemory), or they went with a [lost device](crate::Recovery).
    /// Then [replace](Self::replace) them.
    pub fn needs_data(&self) -> bool {
        self.block().owner.needs().has(Id::Mesh(self.block().slot))
    }
}

impl Texture {
    /// Whether its texels went with a [lost device](crate::Recovery), which leaves it transparent.
    /// Then [write](Self::write) each layer whole. It is also true of one that there was no room
    /// for, which must be made anew.
    pub fn needs_data(&self) -> bool {
        self.block().owner.needs().has(Id::Texture(self.block().slot))
    }
}

impl FrozenQueue {
    /// Whether there was no room for it, or it went with a [lost device](crate::Recovery). Then it
    /// draws nothing, and must be frozen anew.
    pub fn needs_data(&self) -> bool {
        self.block().owner.needs().has(Id::Frozen(self.block().slot))
    }
}
