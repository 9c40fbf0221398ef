//! Changes to resources, on their way to the render thread.

use std::ops::Range;
use std::sync::Arc;

use crossbeam_channel::Sender;

use super::{ResourceId, Source};
use crate::renderer::data::{MeshData, TextureShape};
use crate::renderer::error::Label;
use crate::renderer::math::Region;
use crate::renderer::util::debug_as;

/// A change holds slots and never handles, so that it can be dropped under the store's lock.
pub(crate) enum Change {
    /// Creates a resource, or replaces an effect.
    Set {
        slot: u32,
        source: Source,
    },
    /// Replaces all of them, or none.
    ReplaceMeshes(Box<[(u32, Arc<MeshData>)]>),
    /// The bytes are a part of [`ChangeLog::constants`].
    SetConstants {
        slot: u32,
        bytes: Range<usize>,
    },
    PrepareEffect {
        slot: u32,
        target: TextureShape,
    },
    WriteTexture {
        slot: u32,
        layer: u32,
        region: Region,
        texels: Box<[u8]>,
    },
    Drop(ResourceId),
    /// The reader drops the sender once the GPU has finished all that came before.
    Checkpoint(#[expect(dead_code, reason = "it is only dropped")] Sender<()>),
}

impl Change {
    /// That of the resource that it makes, or of the first of them.
    pub fn label(&self) -> Label {
        match self {
            Self::Set { source, .. } => source.info().label.clone(),
            Self::ReplaceMeshes(all) => all.iter().find_map(|(_, data)| data.label.clone()),
            _ => None,
        }
    }

    /// What it adds to the backlog.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Set { source, .. } => {
                    source.info().header_bytes + source.info().content_bytes
                }
                Self::ReplaceMeshes(all) => {
                    all.iter().map(|(_, data)| size_of::<MeshData>() + data.bytes()).sum()
                }
                Self::SetConstants { bytes, .. } => bytes.len(),
                Self::WriteTexture { texels, .. } => texels.len(),
                _ => 0,
            }
    }
}

/// Changes, in the order that they were made.
#[derive(Default)]
pub(crate) struct ChangeLog {
    pub changes: Vec<Change>,
    /// Kept together, new constants need no allocation.
    pub constants: Vec<u8>,
}

impl ChangeLog {
    /// Trades this log, which has been applied, for `other`. The storage goes round, with room for
    /// a few changes in each frame however the two threads' timing falls.
    pub(super) fn take_from(&mut self, other: &mut Self) {
        debug_assert!(self.changes.is_empty());
        self.constants.clear();
        std::mem::swap(self, other);
        for log in [self, other] {
            log.changes.reserve(16_usize.saturating_sub(log.changes.len()));
            log.constants.reserve(1024_usize.saturating_sub(log.constants.len()));
        }
    }
}

debug_as!(ChangeLog, |it| "ChangeLog({} changes)", it.changes.len());
