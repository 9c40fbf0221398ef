//! The segments that are kept, and how long and how large they may grow.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::keyframe::Keyframe;
use super::past_frame::PastFrame;
use crate::renderer::capture::errors::error;
use crate::renderer::error::Result;
use crate::renderer::error::limits::MAX_REWIND_BYTES;

pub(super) struct Segment {
    pub keyframe: Arc<Keyframe>,
    pub frames: Vec<Arc<PastFrame>>,
    /// Those of its frames, and of the old sources that their changes have left to it.
    pub bytes: usize,
    /// Those of the sources that were written to, and so are no longer shared. A new keyframe would only copy them again.
    pub copied_bytes: usize,
    /// Whether it is the first since a device was lost, with all that only that had.
    pub has_new_device: bool,
}

#[derive(Default)]
pub(super) struct History {
    pub segments: VecDeque<Segment>,
    pub device: String,
    /// The frames that the render side has come to, kept or not.
    pub frames_seen: u64,
    pub has_ended: bool,
    /// Why there are no segments.
    pub gap: Option<&'static str>,
}

pub(crate) struct Shared {
    pub(super) history: Mutex<History>,
    /// Rung by the render side for each frame, and as it ends.
    pub(super) advanced: Condvar,
    pub(super) seconds: f64,
}

/// Some frames in a row, and the resources before them.
pub(super) struct Excerpt {
    pub device: String,
    /// By the numbers of their frames, whose changes they already have: the first's, and any on a new device.
    pub keyframes: FxHashMap<u64, Arc<Keyframe>>,
    pub frames: Vec<Arc<PastFrame>>,
    /// So many of the first are older than was asked for.
    pub lead_in: usize,
}

impl History {
    pub fn bytes(&self) -> usize {
        self.segments.iter().map(|it| it.keyframe.bytes + it.bytes + it.copied_bytes).sum()
    }

    /// Takes out the oldest segment, if the others have all of the last `seconds` or it does not fit beside `other_bytes`.
    pub fn pop_old(&mut self, seconds: f64, other_bytes: usize) -> Option<Segment> {
        let now = self.segments.back()?.frames.last().map(|it| it.seconds);
        let next = self.segments.get(1).and_then(|it| it.frames.first()).map(|it| it.seconds);
        let is_old = now.zip(next).is_some_and(|(now, next)| now - next >= seconds);
        let is_full = self.bytes().saturating_add(other_bytes) > MAX_REWIND_BYTES;
        (is_old || is_full).then(|| self.segments.pop_front())?
    }
}

impl Shared {
    pub fn new(past: Duration) -> Self {
        Self { history: Mutex::default(), advanced: Condvar::new(), seconds: past.as_secs_f64() }
    }

    /// Those of the last seconds up to this frame, for which it waits.
    pub(super) fn frames_until(&self, last: u64, patience: Duration) -> Result<Excerpt> {
        let mut history = self.history.lock();
        self.advanced.wait_while_for(
            &mut history,
            |it| it.frames_seen < last && !it.has_ended,
            patience,
        );
        let kept =
            || history.segments.iter().flat_map(|it| &it.frames).filter(|it| it.number <= last);
        let nothing = || error(history.gap.unwrap_or("there is no frame to capture"));
        let now = kept().next_back().ok_or_else(nothing)?.seconds;
        // The clock's numbers are floats, so a frame that is just that old counts as too old.
        let is_old = |it: &PastFrame| it.seconds < now && now - it.seconds > self.seconds - 1e-4;
        let first = kept().find(|it| !is_old(it)).ok_or_else(nothing)?.number;
        let from = history
            .segments
            .iter()
            .rfind(|it| it.frames.first().is_some_and(|it| it.number <= first));
        let from = from.ok_or_else(nothing)?;
        let frames =
            Vec::from_iter(kept().filter(|it| it.number >= from.frames[0].number).cloned());
        Ok(Excerpt {
            device: history.device.clone(),
            keyframes: (history.segments.iter().filter(|it| it.has_new_device).chain([from]))
                .map(|it| (it.frames[0].number, it.keyframe.clone()))
                .collect(),
            lead_in: frames.partition_point(|it| it.number < first),
            frames,
        })
    }
}
