//! Runs the pacer against a virtual clock, two threads, a GPU and a FIFO display. Each stage of a
//! frame waits only for earlier frames, so the frames are worked out one after another.
//!
//! ```text
//! application  snapshot free, sleep | input, build |
//! render                                           | fence, plan, acquire, record | present |
//! GPU                                                                             | draw |
//! display                                                           compositor, refresh  | shown
//! ```
//!
//! Times are in seconds. Lag and misses are counted by the display, not by the pacer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::pacer::{Pacer, Presented};

/// The frames that [`run`] leaves out, in which the pacer learns the display.
pub(crate) const WARM_UP_FRAMES: usize = 240;
/// The share of the render thread's work that comes before it acquires an image.
const PLANNING: f64 = 0.7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub hz: f64,
    /// The work of the application, the render thread and the GPU, in refreshes.
    pub stages: [f64; 3],
    /// Each stage of each frame differs, uniformly, by up to this share either way.
    pub variation: f64,
    pub low_latency: bool,
    pub has_present_wait: bool,
    pub is_paced: bool,
    /// The most by which a sleep overshoots, or a time is observed late.
    pub jitter: f64,
    /// How long before a refresh the compositor needs the frame.
    pub compositor: f64,
    /// Present blocks until the compositor has taken the previous frame, as on Wayland.
    pub blocks_in_present: bool,
    /// The display shows a frame when it comes, with `hz` as its top rate.
    pub has_variable_refresh: bool,
    /// Present always takes this long and the display never throttles, as under Xvfb.
    pub software_present: Option<f64>,
    /// In frames a second.
    pub frame_limit: Option<f64>,
    pub seed: u64,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            hz: 60.0,
            stages: [0.5; 3],
            variation: 0.2,
            low_latency: false,
            has_present_wait: true,
            is_paced: true,
            jitter: 0.0001,
            compositor: 0.0,
            blocks_in_present: false,
            has_variable_refresh: false,
            software_present: None,
            frame_limit: None,
            seed: 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    /// From reading input to the refresh that shows it, in refreshes.
    pub mean_lag: f64,
    pub p99_lag: f64,
    /// How many refreshes showed no new frame.
    pub missed: u32,
    /// The same, as a share of all refreshes.
    pub missed_share: f64,
    /// The pacer's own count of `missed`.
    pub reported_missed: u32,
    pub frames_per_second: f64,
    /// The most by which the time between two inputs differed from a refresh, in refreshes.
    pub judder: f64,
}

/// Measures `frames` frames that follow [`WARM_UP_FRAMES`].
pub(crate) fn run(setup: &Setup, frames: usize) -> Outcome {
    Simulation::warmed_up(setup).run(frames)
}

/// When a frame passed each point.
#[derive(Clone, Copy, Default)]
struct Timeline {
    input: f64,
    submitted: f64,
    presented: f64,
    drawn: f64,
    shown: f64,
}

pub(crate) struct Simulation {
    /// May be changed between runs.
    pub setup: Setup,
    pub pacer: Pacer,
    epoch: Instant,
    random: u64,
    frame: u64,
    previous: Timeline,
    before_previous: Timeline,
    /// What the pacer will be told, once the clock gets there.
    unobserved: VecDeque<Presented>,
    reported_missed: u32,
    /// When the frame limit lets the next frame start.
    next_allowed: f64,
}

impl Simulation {
    pub fn warmed_up(setup: &Setup) -> Self {
        let mut simulation = Self {
            setup: *setup,
            pacer: Pacer::default(),
            // An `Instant` can only be made from another. No result depends on this one.
            epoch: Instant::now() + Duration::from_secs(1),
            random: setup.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1,
            frame: 0,
            previous: Timeline::default(),
            before_previous: Timeline::default(),
            unobserved: VecDeque::new(),
            reported_missed: 0,
            next_allowed: 0.0,
        };
        simulation.run(WARM_UP_FRAMES);
        simulation
    }

    /// Goes on for at least one more frame, and measures only those.
    pub fn run(&mut self, frames: usize) -> Outcome {
        let (hz, began) = (self.setup.hz, self.previous.shown);
        let mut lags = Vec::with_capacity(frames);
        let mut judder = 0.0_f64;
        self.reported_missed = 0;
        for _ in 0..frames {
            let frame = self.next_frame();
            lags.push((frame.shown - frame.input) * hz);
            judder = judder.max(((frame.input - self.previous.input) * hz - 1.0).abs());
            self.before_previous = std::mem::replace(&mut self.previous, frame);
            self.frame += 1;
        }
        lags.sort_by(f64::total_cmp);
        let elapsed = self.previous.shown - began;
        let missed = (elapsed * hz - frames as f64).round() as u32;
        Outcome {
            mean_lag: lags.iter().sum::<f64>() / frames as f64,
            p99_lag: lags[frames * 99 / 100],
            missed,
            missed_share: f64::from(missed) / (elapsed * hz),
            reported_missed: self.reported_missed,
            frames_per_second: frames as f64 / elapsed,
            judder,
        }
    }

    fn next_frame(&mut self) -> Timeline {
        let (setup, previous, before_previous) = (self.setup, self.previous, self.before_previous);
        let [application, render, gpu] = setup
            .stages
            .map(|stage| stage / setup.hz * (1.0 + setup.variation * (2.0 * self.random() - 1.0)));

        let snapshot_free = if setup.low_latency { previous } else { before_previous }.presented;
        let free = previous.submitted.max(snapshot_free);
        let allowed = free.max(self.next_allowed);
        self.next_allowed = setup.frame_limit.map_or(0.0, |limit| allowed + 1.0 / limit);
        let (input, overshoot) = self.sleep_until_start(allowed);
        let submitted = input + application;

        // An image is free once its successor is shown.
        let image_free = before_previous.shown;
        let began = submitted.max(previous.presented);
        let planned = began.max(before_previous.drawn) + render * PLANNING;
        let recorded = planned.max(image_free) + render * (1.0 - PLANNING);
        let drawn = recorded.max(previous.drawn) + gpu;
        let presented = match setup.software_present {
            Some(cost) => recorded + cost,
            None if setup.blocks_in_present => recorded.max(previous.shown - setup.compositor),
            None => recorded,
        };
        let shown = self.refresh_for(drawn.max(presented));

        let blocked = (presented - began - render).max(0.0);
        let (work, ready, seen) = if setup.has_present_wait {
            (application + render + gpu, drawn + self.jitter(), shown + self.jitter())
        } else {
            let seen = presented + self.jitter();
            (application + render, seen - blocked, seen)
        };
        self.unobserved.push_back(Presented {
            frame: self.frame,
            work: Duration::from_secs_f64(overshoot + work),
            ready: self.instant(ready),
            shown: self.instant(seen),
            blocked: Duration::from_secs_f64(blocked),
            is_exact: setup.has_present_wait,
            follows_pause: allowed > free,
        });
        Timeline { input, submitted, presented, drawn, shown }
    }

    /// Asks, sleeps and asks again. Returns when input is read, and how late the wake-up was.
    fn sleep_until_start(&mut self, mut now: f64) -> (f64, f64) {
        let mut overshoot = 0.0;
        loop {
            let instant = self.instant(now);
            while let Some(&frame) = self.unobserved.front().filter(|next| next.shown <= instant) {
                if self.setup.is_paced {
                    self.reported_missed += self.pacer.observe(frame);
                }
                self.unobserved.pop_front();
            }
            match self.pacer.start_of(self.frame) {
                Some(start) if self.setup.is_paced && start > instant => {
                    overshoot = self.jitter();
                    now = (start - self.epoch).as_secs_f64() + overshoot;
                }
                _ => return (now, overshoot),
            }
        }
    }

    /// When the display shows a frame that is finished at the given time.
    fn refresh_for(&self, finished: f64) -> f64 {
        if self.setup.software_present.is_some() {
            return finished;
        }
        let last = self.previous.shown;
        let refreshes = ((finished + self.setup.compositor - last) * self.setup.hz).max(1.0);
        let refreshes = if self.setup.has_variable_refresh { refreshes } else { refreshes.ceil() };
        last + refreshes / self.setup.hz
    }

    fn instant(&self, time: f64) -> Instant {
        self.epoch + Duration::from_secs_f64(time)
    }

    fn jitter(&mut self) -> f64 {
        self.setup.jitter * self.random()
    }

    /// Xorshift, uniform from 0 to 1.
    fn random(&mut self) -> f64 {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        (self.random >> 11) as f64 / (1_u64 << 53) as f64
    }
}
