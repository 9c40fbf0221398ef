//! The handle to a frozen queue. `frame/freeze.rs` makes its contents.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::{Effect, FrozenSource, Mesh, Resources, Source, Texture, handle};
use crate::renderer::error::Result;
use crate::renderer::records::FrozenLayout;
use crate::renderer::util::footprint;

/// Draws and sprites that stay on the GPU, for scenery and tile maps. Make one with
/// [`DrawQueue::freeze`](crate::DrawQueue::freeze), and draw it with
/// [`Frame::draw_frozen`](crate::Frame::draw_frozen).
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is. It keeps its meshes, effects and textures alive,
/// and shows their later changes.
#[derive(Clone)]
pub struct FrozenQueue {
    block: Arc<FrozenBlock>,
}
handle!(FrozenQueue, FrozenBlock);

pub(crate) struct FrozenBlock {
    pub owner: Resources,
    pub slot: u32,
    /// Unlike a slot, it is never used again.
    pub serial: u64,
    pub layout: FrozenLayout,
    pub handles: FrozenHandles,
}

/// What a frozen queue's layout names by slot.
pub(crate) struct FrozenHandles {
    /// One for each of its pairs.
    pub meshes: Vec<Mesh>,
    pub effects: FxHashSet<Effect>,
    pub textures: FxHashSet<Texture>,
}
footprint!(FrozenHandles: meshes, effects, textures);

impl FrozenQueue {
    pub(crate) fn new(
        owner: &Resources,
        layout: FrozenLayout,
        mut source: FrozenSource,
        handles: FrozenHandles,
    ) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        source.bytes.shrink_to_fit();
        source.handle_bytes = (layout.footprint() + handles.footprint()).reserved;
        let slot = owner.create::<FrozenBlock>(Source::FrozenQueue(Arc::new(source)))?;
        Ok(Self {
            block: Arc::new(FrozenBlock { owner: owner.clone(), slot, serial, layout, handles }),
        })
    }

    /// Whether there was no room for it, or it went with a [lost device](crate::Recovery). Then it
    /// draws nothing, and must be frozen anew.
    pub fn needs_data(&self) -> bool {
        self.block.owner.0.missing_data.lock().has(self.id())
    }
}
