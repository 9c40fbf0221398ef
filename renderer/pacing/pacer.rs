//! The pacer says when to read input, so that a frame is ready just before the refresh that shows
//! it and waits in no queue. It is told the time and never reads it.
//!
//! ```text
//!  start                                       ready             shown
//!    | application | render thread |    GPU    | margin | offset |
//!    |<------------------------- lead -------------------------->|
//! ```
//!
//! Without present-wait, all that can be seen of the display is when it lets a blocked render
//! thread go. The same rules then aim at that moment, and the swapchain's queue stays full.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// The refresh periods that are believed: 500 to 20 Hz.
const PERIODS: RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(50);
/// The period is measured over this many intervals between frames.
const INTERVALS: usize = 32;
/// How many of those may be irregular.
const OUTLIERS: usize = 4;
/// The work of a frame is predicted from this many before it.
const WORK_HISTORY: usize = 128;
/// The lead falls by a refresh in this many frames, so that animation does not judder.
const SLEW_FRAMES: u32 = 32;
/// In refreshes. No pipeline is deeper, so a longer lead would change nothing.
const MAX_LEAD: u32 = 8;
/// Frames from one probe for a faster display to the next.
const PROBE_EVERY: u32 = 1024;
/// A probe gets three quarters of a refresh early, which is past the half that it has to be.
const PROBE_FRAMES: u32 = SLEW_FRAMES * 3 / 4;
/// The bounds on how many frames pass before a lower offset is tried.
const MIN_BACK_OFF: u32 = 128;
const MAX_BACK_OFF: u32 = 1 << 15;

/// What became of one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Presented {
    /// Counts every submitted frame, so the number of one that was not shown is skipped.
    pub frame: u64,
    /// The frame's own stages up to `ready`, without any waiting: the lateness of the wake-up,
    /// the application, the render thread and, if `is_exact`, the GPU.
    pub work: Duration,
    /// When the GPU finished. If not `is_exact`, `shown` less `blocked`.
    pub ready: Instant,
    /// When `vkWaitForPresentKHR` returned. If not `is_exact`, when `vkQueuePresentKHR` did.
    pub shown: Instant,
    /// How long the render thread was blocked in fence waits, acquire and present.
    pub blocked: Duration,
    /// Whether the driver has present-wait.
    pub is_exact: bool,
    /// The application idled on purpose before this frame, so a gap is no miss.
    pub follows_pause: bool,
}

#[derive(Default)]
pub(crate) struct Pacer {
    last: Option<Last>,
    refresh: Option<Duration>,
    /// Zero for an interval that says nothing about the display.
    intervals: History<INTERVALS>,
    work: History<WORK_HISTORY>,
    /// A bit for each recent frame: whether the display held it back.
    held_back: u32,
    /// `None` while the loop runs free.
    lock: Option<Lock>,
    /// How many locks in a row were soon lost. Each doubles the wait for the next.
    failed_locks: u32,
    frames_to_wait: u32,
}

#[derive(Clone, Copy)]
struct Last {
    frame: u64,
    shown: Instant,
    /// The time of its refresh: `shown` without the jitter.
    vblank: Instant,
}

impl Pacer {
    /// Takes frames in order, and returns how many refreshes were missed before this one.
    pub fn observe(&mut self, frame: Presented) -> u32 {
        let last = self.last.filter(|_| !frame.follows_pause);
        let previous = last.filter(|last| last.frame + 1 == frame.frame);
        let interval = previous.map_or(Duration::ZERO, |previous| frame.shown - previous.shown);
        let was_held_back = frame.blocked.min(frame.shown - frame.ready) > interval / 32;
        self.intervals.push(interval);
        self.held_back = self.held_back << 1 | u32::from(was_held_back);
        self.work.push(frame.work);

        // Without present-wait, a paced frame that did not block says nothing about the display.
        // The queue may have covered for it, and if not, the next frame to block will tell.
        let is_blind = self.lock.is_some() && !frame.is_exact && !was_held_back;
        let (vblank, missed) = match (last, self.refresh) {
            (Some(last), Some(period)) if is_blind && previous.is_some() => {
                (frame.shown.min(last.vblank + period), 0)
            }
            (Some(last), Some(period)) => track_vblank(last, &frame, period),
            _ => (frame.shown, 0),
        };
        self.last = Some(Last { frame: frame.frame, shown: frame.shown, vblank });

        let measured = regular_period(&self.intervals);
        let can_lock = measured.is_some_and(|period| self.is_set_by_display(period));
        match (&mut self.lock, measured) {
            (Some(lock), Some(period)) if period.abs_diff(lock.period) < lock.period / 100 => {
                lock.adapt(&frame, missed, budget(&self.work, lock.period));
            }
            (Some(_), _) => self.unlock(),
            (None, _) if self.frames_to_wait > 0 => self.frames_to_wait -= 1,
            (None, Some(period)) if can_lock => {
                self.refresh = Some(period);
                self.lock = Some(Lock::new(period, budget(&self.work, period)));
            }
            (None, _) => {}
        }
        missed
    }

    /// When to read input for a frame, or `None` to do it at once.
    pub fn start_of(&self, frame: u64) -> Option<Instant> {
        let (lock, last) = (self.lock.as_ref()?, self.last?);
        let ahead = frame.checked_sub(last.frame).filter(|&ahead| ahead <= MAX_LEAD.into())?;
        (last.vblank + lock.period * ahead as u32).checked_sub(lock.lead)
    }

    /// The last refresh period that was learned.
    pub fn refresh(&self) -> Option<Duration> {
        self.refresh
    }

    /// Forgets everything, for a new swapchain or mode.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Frames that are not held back show only the application's rate. And if some come sooner
    /// than the rest, the display is faster than it seems.
    fn is_set_by_display(&self, period: Duration) -> bool {
        let mean = self.intervals.values.iter().sum::<Duration>() / INTERVALS as u32;
        self.held_back.count_ones() >= u32::BITS * 3 / 4 && mean > period - period / 100
    }

    /// Lets the loop run free until the intervals are all new, so that the pacer never learns a
    /// period from its own pacing.
    fn unlock(&mut self) {
        let has_failed = self.lock.take().is_some_and(|lock| lock.age < 8 * SLEW_FRAMES);
        self.failed_locks = if has_failed { (self.failed_locks + 1).min(5) } else { 0 };
        self.frames_to_wait = (INTERVALS as u32) << self.failed_locks;
    }
}

/// The time of the refresh that showed a frame, and how many were missed since the last.
fn track_vblank(last: Last, frame: &Presented, period: Duration) -> (Instant, u32) {
    let frames = frame.frame.saturating_sub(last.frame);
    let expected = period.saturating_mul(frames.try_into().unwrap_or(u32::MAX));
    let late = (frame.shown - last.vblank).saturating_sub(expected);
    let missed = (late.div_duration_f64(period) + 0.25) as u32;
    // A thread can wake late but never early, so an early time is believed at once and a late
    // one only slowly.
    let jitter = late.saturating_sub(period * missed);
    (frame.shown - jitter * 7 / 8, missed)
}

/// The mean interval, if nearly all are close to the median.
fn regular_period(intervals: &History<INTERVALS>) -> Option<Duration> {
    let median = intervals.nth_highest(INTERVALS / 2);
    let regular = intervals.values.iter().filter(|value| value.abs_diff(median) <= median / 8);
    let count = regular.clone().count();
    let mean = regular.sum::<Duration>() / count as u32;
    (count >= INTERVALS - OUTLIERS && PERIODS.contains(&mean)).then_some(mean)
}

/// The time to allow for the next frame's work.
fn budget(work: &History<WORK_HISTORY>, period: Duration) -> Duration {
    // The second highest, so that one hitch does not add lag to the frames after it.
    let high = work.nth_highest(1);
    // Past two refreshes the stages are so busy that a slow frame holds up the next, by more the
    // more that the work varies.
    let spread = high - work.nth_highest(WORK_HISTORY / 2);
    high + (high.saturating_sub(period * 2) * 4).min(spread * 3)
}

/// The pacer's state while it follows a display.
struct Lock {
    period: Duration,
    lead: Duration,
    /// What a frame needs beyond its own work: a compositor's time, say. Only present-wait can
    /// show it.
    offset: Duration,
    /// In frames, as are the two below.
    age: u32,
    offset_age: u32,
    back_off: u32,
}

impl Lock {
    fn new(period: Duration, budget: Duration) -> Self {
        // About the lag of a free loop, from which the lead comes down gently.
        let lead = (budget + period * 3).min(period * MAX_LEAD);
        Self { period, lead, offset: Duration::ZERO, age: 0, offset_age: 0, back_off: MIN_BACK_OFF }
    }

    fn adapt(&mut self, frame: &Presented, missed: u32, budget: Duration) {
        let (step, slew) = (self.period / 4, self.period / SLEW_FRAMES);
        let margin = self.period / 32 + Duration::from_micros(200);
        self.age = self.age.wrapping_add(1);
        self.offset_age += 1;

        if frame.is_exact && missed > 0 && frame.work < budget {
            // The work does not explain the miss, so what the frame had beyond it was too little.
            let spare = self.lead.saturating_sub(budget + margin);
            self.offset = (spare + step).min(frame.shown - frame.ready).max(self.offset);
            self.back_off = (self.back_off * 4).min(MAX_BACK_OFF);
            self.offset_age = 0;
        } else if self.offset_age >= self.back_off {
            // Only trying shows whether less will do. A try that fails doubles the wait overall.
            self.offset = self.offset.saturating_sub(step);
            self.back_off = (self.back_off / 2).max(MIN_BACK_OFF);
            self.offset_age = 0;
        }

        // A display that goes from 60 to 120 Hz still shows every frame when it was predicted
        // to. Only a frame that comes early finds the refreshes between.
        let probe = slew * (self.age % PROBE_EVERY).saturating_sub(PROBE_EVERY - PROBE_FRAMES);
        let needed = budget + margin + self.offset + probe;
        self.lead = needed.max(self.lead.saturating_sub(slew)).min(self.period * MAX_LEAD);
    }
}

/// The last `N` values, which start as zero.
struct History<const N: usize> {
    values: [Duration; N],
    next: usize,
}

impl<const N: usize> Default for History<N> {
    fn default() -> Self {
        Self { values: [Duration::ZERO; N], next: 0 }
    }
}

impl<const N: usize> History<N> {
    fn push(&mut self, value: Duration) {
        self.values[self.next] = value;
        self.next = (self.next + 1) % N;
    }

    /// Counts from 0.
    fn nth_highest(&self, n: usize) -> Duration {
        let mut values = self.values;
        *values.select_nth_unstable(N - 1 - n).1
    }
}
