//! The numbered log of changes to resources.
//!
//! A frame is stamped with the latest number when it is submitted. The render thread may read
//! the log at any time, but never past the stamp of a frame that it has yet to draw:
//!
//! ```text
//! changes    1   2   3 | 4   5 | 6
//!                      ^ frame A, stamp 3
//!                              ^ frame B, stamp 5
//! ```

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_channel::Sender;

use crate::renderer::data::{
    Label, MeshData, PipelineData, Region, TextureData, TextureShape, TextureUse,
};

/// A change holds slots and never handles, so that it can be dropped under the store's lock.
pub(crate) enum Change {
    CreateMesh {
        slot: u32,
        data: Arc<MeshData>,
    },
    ReplaceMeshes(Box<[(u32, Arc<MeshData>)]>),
    DropMesh {
        slot: u32,
    },
    /// Creates it, or replaces it.
    SetEffect {
        slot: u32,
        setup: Box<EffectSetup>,
    },
    /// The constants themselves are its payload.
    SetConstants {
        slot: u32,
        bytes: usize,
    },
    PrepareEffect {
        slot: u32,
        target: TextureShape,
    },
    DropEffect {
        slot: u32,
    },
    CreateTexture {
        slot: u32,
        data: TextureData,
    },
    WriteTexture {
        slot: u32,
        layer: u32,
        region: Region,
        texels: Box<[u8]>,
    },
    DropTexture {
        slot: u32,
    },
    CreateFrozen {
        slot: u32,
        data: FrozenData,
    },
    DropFrozen {
        slot: u32,
    },
    /// The reader drops the sender once the GPU has finished all that came before.
    Checkpoint(#[expect(dead_code, reason = "it is only dropped")] Sender<()>),
}

/// An effect, as the render thread needs it.
#[derive(Clone)]
pub(crate) struct EffectSetup {
    pub label: Label,
    pub pipeline: PipelineData,
    pub frustum_culling: bool,
    pub constants: Box<[u8]>,
    /// Each texture that the shaders sample, and its slot in the store. `None` is plain white.
    pub textures: Box<[(TextureUse, Option<u32>)]>,
}

/// What a frozen queue's buffer holds.
#[derive(Clone, Default)]
pub(crate) struct FrozenData {
    pub bytes: Arc<Vec<u8>>,
    pub keep_source: Option<bool>,
    pub label: Label,
}

impl Change {
    /// That of the resource that it makes, or of the first of them.
    pub fn label(&self) -> Label {
        match self {
            Self::CreateMesh { data, .. } => data.label.clone(),
            Self::ReplaceMeshes(all) => all.iter().find_map(|(_, data)| data.label.clone()),
            Self::SetEffect { setup, .. } => setup.label.clone(),
            Self::CreateTexture { data, .. } => data.label.clone(),
            Self::CreateFrozen { data, .. } => data.label.clone(),
            _ => None,
        }
    }

    /// What it adds to the backlog.
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::CreateMesh { data, .. } => size_of::<MeshData>() + data.bytes(),
                Self::ReplaceMeshes(all) => {
                    all.iter().map(|(_, data)| size_of::<MeshData>() + data.bytes()).sum()
                }
                Self::SetEffect { setup, .. } => size_of::<EffectSetup>() + setup.constants.len(),
                Self::SetConstants { bytes, .. } => *bytes,
                Self::CreateTexture { data, .. } => data.bytes().len(),
                Self::WriteTexture { texels, .. } => texels.len(),
                Self::CreateFrozen { data, .. } => data.bytes.len(),
                _ => 0,
            }
    }
}

pub(super) struct ChangeLog {
    unread: VecDeque<Change>,
    /// The bytes of every unread `SetConstants`, in order. Kept here, they need no allocation.
    payloads: VecDeque<u8>,
    /// The number of the last change that was read. Numbers start at 1.
    last_read: u64,
    /// The stamps of frames that are submitted and not yet drawn, oldest first.
    stamps: VecDeque<u64>,
    backlog_bytes: usize,
    /// How far the backlog may pass its limit, for the sake of changes that were admitted as a
    /// whole. Reading uses it up.
    pub allowance: usize,
}

impl ChangeLog {
    /// With room for a few changes in each frame, however the two threads' timing falls.
    pub fn new() -> Self {
        Self {
            unread: VecDeque::with_capacity(16),
            payloads: VecDeque::with_capacity(1024),
            last_read: 0,
            stamps: VecDeque::with_capacity(2),
            backlog_bytes: 0,
            allowance: 0,
        }
    }

    pub fn push(&mut self, change: Change, payload: &[u8]) {
        self.backlog_bytes += change.bytes();
        self.unread.push_back(change);
        self.payloads.extend(payload);
    }

    pub fn backlog_bytes(&self) -> usize {
        self.backlog_bytes
    }

    /// Holds later changes back until [`Self::release`], and returns the latest number.
    pub fn stamp(&mut self) -> u64 {
        let latest = self.last_read + self.unread.len() as u64;
        self.stamps.push_back(latest);
        latest
    }

    /// The frame with this stamp has been drawn.
    pub fn release(&mut self, stamp: u64) {
        let oldest = self.stamps.pop_front();
        debug_assert_eq!(oldest, Some(stamp), "frames are drawn in the order they were stamped");
    }

    /// The next change. If it has a payload, that replaces `payload`.
    pub fn read(&mut self, payload: &mut Vec<u8>) -> Option<Change> {
        if self.stamps.front() == Some(&self.last_read) {
            return None;
        }
        let change = self.unread.pop_front()?;
        if let Change::SetConstants { bytes, .. } = change {
            payload.clear();
            payload.extend(self.payloads.drain(..bytes));
        }
        self.last_read += 1;
        self.backlog_bytes -= change.bytes();
        self.allowance = self.allowance.saturating_sub(change.bytes());
        Some(change)
    }
}
