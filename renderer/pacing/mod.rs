//! When to begin a frame, so that it waits in no queue. `pacer` decides, from what the display has done.

mod alarm;
mod pacer;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub(crate) use self::{alarm::Alarm, pacer::Presented};
use crate::renderer::util::shared_bytes;

/// The application's part in a frame's time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameTiming {
    pub number: u64,
    /// When it asked for the frame, got it, and submitted it. It reads its input when it gets it.
    pub asked: Instant,
    pub began: Instant,
    pub submitted: Instant,
    /// How long after the pacer's time it woke.
    pub overslept: Duration,
    /// Whether it had nothing to draw for a while, so that the gap is no fault.
    pub follows_pause: bool,
}

/// What the display has made of the frames so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DisplayTimes {
    pub input_age: Duration,
    pub is_exact: bool,
    pub refresh: Option<Duration>,
    pub missed_refreshes: u64,
}

/// The pacer, shared by the thread that asks it and those that tell it. Nobody waits while holding its lock.
#[derive(Clone, Default)]
pub(crate) struct Pacing(Arc<Mutex<(pacer::Pacer, DisplayTimes)>>);

impl Pacing {
    pub const BYTES: usize = shared_bytes::<Mutex<(pacer::Pacer, DisplayTimes)>>();

    pub fn start_of(&self, frame: u64) -> Option<Instant> {
        self.0.lock().0.start_of(frame)
    }

    /// For a frame that was shown with vsync.
    pub fn observe(&self, frame: Presented) {
        let (pacer, times) = &mut *self.0.lock();
        times.missed_refreshes += u64::from(pacer.observe(frame));
        times.refresh = pacer.refresh();
    }

    /// For every frame. The mean is of about the last 16.
    pub fn note_input_age(&self, age: Duration, is_exact: bool) {
        let times = &mut self.0.lock().1;
        let is_new = std::mem::replace(&mut times.is_exact, is_exact) != is_exact
            || times.input_age.is_zero();
        times.input_age = if is_new { age } else { (15 * times.input_age + age) / 16 };
    }

    pub fn reset(&self) {
        self.0.lock().0.reset();
    }

    pub fn times(&self) -> DisplayTimes {
        self.0.lock().1
    }
}
