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

use crate::renderer::data::{EffectData, MeshData};

pub(crate) enum Change {
    CreateMesh {
        slot: u32,
        data: Arc<MeshData>,
    },
    DropMesh {
        slot: u32,
        vertex_count: u32,
    },
    CreateEffect {
        slot: u32,
        data: Arc<EffectData>,
    },
    DropEffect {
        slot: u32,
    },
    /// The reader drops the sender once the GPU has finished all that came before.
    Checkpoint(Sender<()>),
}

impl Change {
    /// What it adds to the backlog.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::CreateMesh { data, .. } => size_of::<MeshData>() + data.bytes(),
            Self::CreateEffect { .. } => size_of::<EffectData>(),
            _ => 0,
        }
    }
}

#[derive(Default)]
pub(super) struct ChangeLog {
    unread: VecDeque<Change>,
    /// The number of the last change that was read. Numbers start at 1.
    last_read: u64,
    /// The stamps of frames that are submitted and not yet drawn, oldest first.
    stamps: VecDeque<u64>,
    backlog_bytes: usize,
}

impl ChangeLog {
    pub fn push(&mut self, change: Change) {
        self.backlog_bytes += change.bytes();
        self.unread.push_back(change);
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

    pub fn read(&mut self) -> Option<Change> {
        if self.stamps.front() == Some(&self.last_read) {
            return None;
        }
        let change = self.unread.pop_front()?;
        self.last_read += 1;
        self.backlog_bytes -= change.bytes();
        Some(change)
    }
}
