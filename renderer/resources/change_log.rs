//! Changes to resources, on their way to the render thread.

use std::ops::Range;
use std::sync::Arc;

use crossbeam_channel::Sender;

use super::{ResourceId, ResourceKind, Source};
use crate::renderer::data::{MeshData, TextureShape};
use crate::renderer::error::Label;
use crate::renderer::math::Region;
use crate::renderer::util::{debug_as, footprint, shared_bytes};

/// A write of up to this many bytes is not worth putting off.
pub(crate) const SMALL_WRITE_BYTES: usize = 64 << 10;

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
        /// The level and the layer.
        image: [u32; 2],
        region: Region,
        texels: Box<[u8]>,
    },
    /// The bytes are a part of [`ChangeLog::constants`].
    WriteBuffer {
        slot: u32,
        offset: usize,
        bytes: Range<usize>,
    },
    /// The same for a loader's large one, which can wait its turn.
    LoadBuffer {
        slot: u32,
        offset: usize,
        bytes: Box<[u8]>,
    },
    /// The bytes are [edits](crate::renderer::records::SceneEdit), in [`ChangeLog::constants`].
    EditScene {
        slot: u32,
        bytes: Range<usize>,
    },
    Drop(ResourceId),
    /// Gives back the memory that large frames took. It brings a snapshot's old storage, for a worker to free.
    Trim {
        snapshot: u8,
        storage: Box<dyn Send + Sync>,
    },
    /// The reader drops the sender once the GPU has finished all that came before.
    Checkpoint(Sender<()>),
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

    /// The sources that it brings for the GPU to be filled from, each with its slot.
    pub fn contents(&self) -> impl Iterator<Item = (u32, Source)> {
        let (one, meshes) = match self {
            Self::Set { source: Source::Effect(_), .. } => (None, &[][..]),
            Self::Set { slot, source } => (Some((*slot, source.clone())), &[][..]),
            Self::ReplaceMeshes(all) => (None, &all[..]),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(meshes.iter().map(|(slot, data)| (*slot, Source::Mesh(data.clone()))))
    }

    /// If it is a write that holds its own bytes: what it writes to, and how many.
    pub fn own_write(&self) -> Option<(ResourceId, usize)> {
        match self {
            Self::WriteTexture { slot, texels, .. } => {
                Some(((ResourceKind::Texture, *slot), texels.len()))
            }
            Self::LoadBuffer { slot, bytes, .. } => {
                Some(((ResourceKind::Buffer, *slot), bytes.len()))
            }
            _ => None,
        }
    }

    /// Whether it is of the kind that a loader makes.
    pub(super) fn is_bulk(&self) -> bool {
        match self {
            Self::Set { source, .. } => source.kind() != ResourceKind::Effect,
            Self::ReplaceMeshes(_) => true,
            other => other.own_write().is_some_and(|it| it.1 > SMALL_WRITE_BYTES),
        }
    }

    /// What it adds to the backlog.
    pub(super) fn bytes(&self) -> usize {
        let mesh = |(_, data): &(u32, Arc<MeshData>)| shared_bytes::<MeshData>() + data.bytes();
        size_of::<Self>()
            + match self {
                Self::Set { source, .. } => {
                    source.info().header_bytes + source.info().content_bytes
                }
                Self::ReplaceMeshes(all) => all.iter().map(mesh).sum(),
                Self::SetConstants { bytes, .. }
                | Self::WriteBuffer { bytes, .. }
                | Self::EditScene { bytes, .. } => bytes.len(),
                Self::WriteTexture { texels: bytes, .. } | Self::LoadBuffer { bytes, .. } => {
                    bytes.len()
                }
                _ => 0,
            }
    }
}

/// Changes, in the order that they were made.
#[derive(Default)]
pub(crate) struct ChangeLog {
    pub changes: Vec<Change>,
    /// Kept together, new constants, what is written to buffers and scenes' edits need no allocation.
    pub constants: Vec<u8>,
    /// Counts the logs that have been taken from the store.
    pub number: u32,
}
footprint!(ChangeLog: changes, constants);

const LEAST_CHANGES: usize = 16;
const LEAST_CONSTANT_BYTES: usize = 1024;
const MOST_IDLE_BYTES: usize = 8 << 20;

impl ChangeLog {
    pub const LEAST_BYTES: usize = LEAST_CHANGES * size_of::<Change>() + LEAST_CONSTANT_BYTES;

    /// Gives each change to `apply`, with the constants. Room that a burst of new resources took is given
    /// back. That for new constants is kept up to a point, since a steady frame may have thousands.
    pub fn drain(&mut self, mut apply: impl FnMut(Change, &[u8])) {
        let is_steady = |it: &&Change| {
            matches!(
                it,
                Change::SetConstants { .. } | Change::WriteBuffer { .. } | Change::EditScene { .. }
            )
        };
        let (all, steady) = (self.changes.len(), self.changes.iter().filter(is_steady).count());
        self.changes.drain(..).for_each(|change| apply(change, &self.constants));
        if all > steady + LEAST_CHANGES / 2 {
            self.changes.shrink_to(steady.max(LEAST_CHANGES));
        }
        if self.constants.capacity() > MOST_IDLE_BYTES {
            self.constants = Vec::new();
        }
    }

    /// Trades this log, which has been applied, for `other`. The storage goes round, with room for
    /// a few changes in each frame however the two threads' timing falls.
    pub(super) fn take_from(&mut self, other: &mut Self) {
        debug_assert!(self.changes.is_empty());
        self.constants.clear();
        std::mem::swap(self, other);
        other.number = self.number.wrapping_add(1);
        for log in [self, other] {
            log.changes.reserve(LEAST_CHANGES.saturating_sub(log.changes.len()));
            log.constants.reserve(LEAST_CONSTANT_BYTES.saturating_sub(log.constants.len()));
        }
    }
}

#[cfg(feature = "capture")]
impl ChangeLog {
    /// Adds a copy of another log's change, unless that alters no resource. Returns the bytes that the copy points to.
    pub fn add_copy(&mut self, change: &Change, constants: &[u8]) -> usize {
        use Change::*;
        let mut copied = |bytes: &Range<usize>| {
            self.constants.extend_from_slice(&constants[bytes.clone()]);
            self.constants.len() - bytes.len()..self.constants.len()
        };
        self.changes.push(match *change {
            Set { slot, ref source } => Set { slot, source: source.clone() },
            ReplaceMeshes(ref all) => ReplaceMeshes(all.clone()),
            SetConstants { slot, ref bytes } => SetConstants { slot, bytes: copied(bytes) },
            WriteTexture { slot, image, region, ref texels } => {
                WriteTexture { slot, image, region, texels: texels.clone() }
            }
            WriteBuffer { slot, offset, ref bytes } => {
                WriteBuffer { slot, offset, bytes: copied(bytes) }
            }
            LoadBuffer { slot, offset, ref bytes } => {
                LoadBuffer { slot, offset, bytes: bytes.clone() }
            }
            EditScene { slot, ref bytes } => EditScene { slot, bytes: copied(bytes) },
            Drop(id) => Drop(id),
            PrepareEffect { .. } | Trim { .. } | Checkpoint(_) => return 0,
        });
        change.own_write().map_or(0, |it| it.1)
    }
}

debug_as!(ChangeLog, |it| "ChangeLog({} changes)", it.changes.len());
