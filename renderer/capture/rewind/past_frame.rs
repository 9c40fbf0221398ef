//! What is kept of one frame.

use crate::renderer::capture::take::FrameRecord;
use crate::renderer::records::EffectRecord;
use crate::renderer::resources::ChangeLog;
use crate::renderer::util::Collection;

/// A frame, and the changes that came before it.
#[derive(Default)]
pub(super) struct PastFrame {
    pub changes: ChangeLog,
    /// What the back end made of each effect that those set.
    pub effects: Vec<EffectRecord>,
    pub record: FrameRecord,
    /// Among those submitted, from 1.
    pub number: u64,
    /// On a clock that never goes back.
    pub seconds: f64,
}

impl PastFrame {
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + (self.changes.footprint() + self.effects.footprint()).reserved
            + self.record.bytes()
    }
}
