//! Keeps the targets and effects of each view that is drawn, from frame to frame.

use super::scene_passes::ScenePasses;
use crate::Size;

/// Those of a view that is drawn only now and then are kept for so many frames.
const IDLE_FRAMES: u64 = 120;
/// With so many to spare, one is resized. So a window that is being dragged leaves no more behind.
const MOST_SPARE: usize = 3;

/// Each view of a frame needs its own, since the window's views run only after all of those have been drawn.
#[derive(Debug, Default)]
pub(super) struct ViewPool {
    entries: Vec<Entry>,
    /// The number of the latest frame, and how many there have been.
    frame: u64,
    frames: u64,
}

#[derive(Debug, Default)]
struct Entry {
    size_and_samples: (Size, u32),
    last_used: u64,
    passes: ScenePasses,
}

impl ViewPool {
    /// One that no other view of this frame has.
    pub fn take(&mut self, frame: u64, size_and_samples: (Size, u32)) -> &mut ScenePasses {
        self.frames += u64::from(std::mem::replace(&mut self.frame, frame) != frame);
        let Self { entries, frames: now, .. } = self;
        entries.retain(|it| *now - it.last_used <= IDLE_FRAMES);
        let spare = (0..entries.len()).filter(|&it| entries[it].last_used != *now);
        let fitting = spare.clone().find(|&it| entries[it].size_and_samples == size_and_samples);
        let oldest = spare.clone().min_by_key(|&it| entries[it].last_used);
        let number = fitting.or(oldest.filter(|_| spare.count() >= MOST_SPARE));
        let number = number.unwrap_or_else(|| {
            entries.push(Entry::default());
            entries.len() - 1
        });
        let entry = &mut entries[number];
        (entry.size_and_samples, entry.last_used) = (size_and_samples, *now);
        &mut entry.passes
    }
}
