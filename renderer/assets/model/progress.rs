//! How far a reader is, for another thread, which may also tell it to stop.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct LoadProgress {
    /// The bits of a share from 0 to 1, which are in the same order.
    share: AtomicU32,
    is_cancelled: AtomicBool,
}

impl LoadProgress {
    pub fn share(&self) -> f32 {
        f32::from_bits(self.share.load(Relaxed))
    }

    /// It never goes back.
    pub(super) fn advance_to(&self, share: f32) {
        self.share.fetch_max(share.clamp(0.0, 1.0).to_bits(), Relaxed);
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.is_cancelled() { Err("the load was cancelled") } else { Ok(()) }
    }
}
