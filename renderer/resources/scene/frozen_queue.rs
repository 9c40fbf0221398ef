//! The handle to a frozen queue. `frame/freeze.rs` makes its contents.

use std::sync::Arc;

use super::Scene;

/// Draws and sprites that stay on the GPU, for scenery and tile maps. Make one with
/// [`DrawQueue::freeze`](crate::DrawQueue::freeze), and draw it with
/// [`Frame::draw_frozen`](crate::Frame::draw_frozen). It is a [`Scene`] that cannot change, and that has sprites too.
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is. It keeps its meshes, effects and textures alive,
/// and shows their later changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrozenQueue(pub(crate) Scene);

impl FrozenQueue {
    /// The label that it was made with.
    pub fn label(&self) -> Option<Arc<str>> {
        self.0.label()
    }

    /// Whether there was no room for its sprites, or they went with a [lost device](crate::Recovery). Then it
    /// must be frozen anew.
    pub fn needs_data(&self) -> bool {
        self.0.block().owner.0.missing_data.lock().has(self.0.id())
    }
}
