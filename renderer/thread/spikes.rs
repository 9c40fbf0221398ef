//! Notices when frames have long been much smaller than the largest, whose memory is then given back.

use crate::renderer::frame::Snapshot;

const SPAN_FRAMES: u32 = 256;
/// What the plan and the GPU's streams take for an object in a view, roughly.
const BYTES_PER_OBJECT: usize = 128;

#[derive(Default)]
pub(super) struct Spikes {
    /// The most that a frame has needed since memory was last given back, and in this span.
    peak: usize,
    recent: usize,
    frames: u32,
}

impl Spikes {
    /// Returns whether it is time.
    pub fn add(&mut self, snapshot: &Snapshot) -> bool {
        let (draws, sprites) = snapshot.counts();
        let objects = draws.saturating_add(sprites).saturating_mul(BYTES_PER_OBJECT);
        self.recent = self.recent.max(objects.saturating_add(snapshot.footprint().used));
        self.frames += 1;
        if self.frames < SPAN_FRAMES {
            return false;
        }
        let is_over = self.peak / 3 > self.recent.saturating_add(1 << 20);
        let peak = if is_over { self.recent } else { self.peak.max(self.recent) };
        *self = Self { peak, ..Self::default() };
        is_over
    }
}
