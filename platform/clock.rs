//! The game's time: a simulation that moves in fixed steps, and the pacing of frames.
//!
//! It is told the time and never reads it, so it can be tested to the nanosecond.

use std::time::{Duration, Instant};

/// A longer gap is a dragged window, a debugger or a sleeping laptop, and is never made up for.
const MAX_ELAPSED: Duration = Duration::from_millis(500);

/// While fast-forwarding, the real time that is spent on steps between two looks at the window.
const FAST_FORWARD_SLICE: Duration = Duration::from_millis(4);

/// The frame limit while nobody can see the window.
const HIDDEN_FRAME_LIMIT: f64 = 20.0;

/// A setting of the [`Clock`] that is out of range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the {setting} must be from {min} to {max}, and not {value}")]
pub struct ClockError {
    setting: &'static str,
    value: f64,
    min: f64,
    max: f64,
}

fn check(setting: &'static str, value: f64, min: f64, max: f64) -> Result<f64, ClockError> {
    (min..=max).contains(&value).then_some(value).ok_or(ClockError { setting, value, min, max })
}

/// Tells the time, and sets the pace. Every setting may change while the game runs.
///
/// The simulation moves in steps of equal length, so that a game behaves the same at any frame
/// rate. A frame runs as many steps as are due, which may be none.
#[derive(Clone, Debug)]
pub struct Clock {
    step_rate: f64,
    simulation_rate: f64,
    max_catch_up: Duration,
    frame_limit: Option<f64>,
    fast_forward: bool,

    frames: u64,
    steps: u64,
    system_seconds: f64,
    simulation_seconds: f64,
    /// The steps that are due, and the fraction of one more.
    accumulator: f64,
    /// Whether each frame is taken to last exactly one step, or else one period of that rate.
    is_virtual: bool,
    virtual_frame_rate: Option<f64>,
    /// When the current run of steps began.
    last_tick: Option<Instant>,
    /// When the last frame was due, by the frame limit.
    last_frame_due: Option<Instant>,
}

impl Clock {
    pub(crate) fn new(is_virtual: bool) -> Self {
        Self {
            step_rate: 60.0,
            simulation_rate: 1.0,
            max_catch_up: Duration::from_millis(250),
            frame_limit: None,
            fast_forward: false,
            frames: 0,
            steps: 0,
            system_seconds: 0.0,
            simulation_seconds: 0.0,
            accumulator: 0.0,
            is_virtual,
            virtual_frame_rate: None,
            last_tick: None,
            last_frame_due: None,
        }
    }

    /// The simulated time that one step covers. Multiply speeds by it.
    pub fn step_seconds(&self) -> f32 {
        self.step_rate.recip() as f32
    }

    /// How far time has got towards the next step, from 0 to 1. For smooth motion, draw things
    /// this far from where they were a step ago to where they are.
    pub fn step_fraction(&self) -> f32 {
        self.accumulator.fract() as f32
    }

    /// The simulated time at the end of the current or latest step.
    pub fn simulation_seconds(&self) -> f64 {
        self.simulation_seconds
    }

    /// The real time since the first frame. Headless, each frame counts as one step long, unless `--virtual-fps` says otherwise.
    pub fn system_seconds(&self) -> f64 {
        self.system_seconds
    }

    /// The steps so far, counting one that is running.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The frames submitted so far, which is the number of the one being built.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The steps in a simulated second.
    pub fn step_rate(&self) -> f64 {
        self.step_rate
    }

    /// Sets the steps in a simulated second: 60 at first.
    pub fn set_step_rate(&mut self, steps_per_second: f64) -> Result<(), ClockError> {
        let rate = check("step rate", steps_per_second, 0.001, 1e6)?;
        // What is owed is an amount of time, however it is cut into steps.
        self.accumulator *= rate / self.step_rate;
        self.step_rate = rate;
        Ok(())
    }

    /// The simulated seconds in a real second.
    pub fn simulation_rate(&self) -> f64 {
        self.simulation_rate
    }

    /// Sets the simulated seconds in a real second: 1 at first, 0.5 for slow motion, 0 to pause.
    /// While paused, [`Game::idle`](crate::Game::idle) is called instead of `update`.
    pub fn set_simulation_rate(&mut self, rate: f64) -> Result<(), ClockError> {
        self.simulation_rate = check("simulation rate", rate, 0.0, 1e6)?;
        Ok(())
    }

    /// Sets how much time one frame simulates at most, and may spend doing so: 0.25 s at first,
    /// and from 0.05 to 0.5 s. Past it the game slows down, instead of falling ever further behind.
    pub fn set_max_catch_up(&mut self, time: Duration) -> Result<(), ClockError> {
        check("most catch-up, in seconds,", time.as_secs_f64(), 0.05, MAX_ELAPSED.as_secs_f64())?;
        self.max_catch_up = time;
        Ok(())
    }

    /// The most frames in a second, if there is a limit.
    pub fn frame_limit(&self) -> Option<f64> {
        self.frame_limit
    }

    /// Sets the most frames in a second. At first only vsync limits them.
    pub fn set_frame_limit(&mut self, frames_per_second: Option<f64>) -> Result<(), ClockError> {
        let checked = frames_per_second.map(|limit| check("frame limit", limit, 0.001, 1e6));
        self.frame_limit = checked.transpose()?;
        Ok(())
    }

    /// Whether the simulation is running as fast as it can.
    pub fn fast_forward(&self) -> bool {
        self.fast_forward
    }

    /// Runs steps as fast as the machine can, whatever vsync and the frame limit say, and shows a
    /// frame now and then. A pause still holds. Headless, a frame is still one step.
    pub fn set_fast_forward(&mut self, fast_forward: bool) {
        self.fast_forward = fast_forward;
    }

    pub(crate) fn set_virtual_frame_rate(&mut self, frames_per_second: Option<f64>) {
        self.virtual_frame_rate = frames_per_second;
    }

    /// Makes the next frame due now, whatever the frame limit.
    pub(crate) fn forget_last_frame(&mut self) {
        self.last_frame_due = None;
    }

    /// After a time with no frames, which is not simulated: the next tick has one step.
    pub(crate) fn resume(&mut self, now: Instant) {
        let last = self.last_tick.replace(now).unwrap_or(now);
        self.system_seconds += (now - last).as_secs_f64();
        self.accumulator = 1.0;
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.simulation_rate == 0.0
    }

    /// Whether steps are due no matter how little time has passed.
    pub(crate) fn is_fast_forwarding(&self) -> bool {
        self.fast_forward && !self.is_virtual && !self.is_paused()
    }

    /// This clock for things that take no steps: they are drawn where the last one left them.
    pub(crate) fn at_step_end(&self) -> Self {
        Self { accumulator: 1.0 - f64::EPSILON, ..self.clone() }
    }

    /// The simulated time to show: the step fraction of the way through the latest step. It
    /// moves on with every frame, so use it for animations.
    pub fn smooth_seconds(&self) -> f64 {
        (self.simulation_seconds - (1.0 - self.accumulator.fract()) / self.step_rate).max(0.0)
    }

    /// Lets time pass, before a run of calls to [`Self::take_step`].
    pub(crate) fn tick(&mut self, now: Instant) {
        let elapsed = self.last_tick.replace(now).map_or(Duration::ZERO, |last| now - last);
        if self.is_virtual {
            let frame_rate = self.virtual_frame_rate.unwrap_or(self.step_rate);
            self.system_seconds += frame_rate.recip();
            self.accumulator += self.simulation_rate * (self.step_rate / frame_rate);
            // Six sixths must make a step, whatever their sum is rounded to.
            if (self.accumulator - self.accumulator.round()).abs() < 1e-9 {
                self.accumulator = self.accumulator.round();
            }
            return;
        }
        self.system_seconds += elapsed.as_secs_f64();
        // The gap that a low frame limit asks for is not lost time.
        let allowed = self.frame_limit.map_or(0.0, f64::recip).max(self.max_catch_up.as_secs_f64());
        if !self.is_fast_forwarding() {
            self.accumulator +=
                elapsed.as_secs_f64().min(allowed) * self.simulation_rate * self.step_rate;
        }
    }

    /// Whether to run a step now. If so, it is counted.
    pub(crate) fn take_step(&mut self, now: Instant) -> bool {
        let spent = self.last_tick.map_or(Duration::ZERO, |tick| now - tick);
        let out_of_time = !self.is_virtual && spent > self.max_catch_up;
        if self.is_fast_forwarding() {
            if spent > FAST_FORWARD_SLICE {
                return false;
            }
        } else if self.accumulator < 1.0 || self.is_paused() || out_of_time {
            self.accumulator = self.accumulator.fract();
            return false;
        } else {
            self.accumulator -= 1.0;
        }
        self.steps += 1;
        self.simulation_seconds += self.step_rate.recip();
        true
    }

    /// When the next frame may begin, if that is later than now.
    pub(crate) fn frame_delay(&self, now: Instant, hidden: bool) -> Option<Instant> {
        Some(self.last_frame_due? + self.frame_period(hidden)?).filter(|&due| due > now)
    }

    /// Counts a frame that began at `began`.
    pub(crate) fn end_frame(&mut self, began: Instant, hidden: bool) {
        self.frames += 1;
        // Each deadline follows from the one before, so that waking late does not add up. But a
        // frame that is a whole period late starts the count afresh.
        let on_time = self
            .last_frame_due
            .zip(self.frame_period(hidden))
            .and_then(|(last, period)| Some(last + period).filter(|&due| began < due + period));
        self.last_frame_due = on_time.or(Some(began));
    }

    fn frame_period(&self, hidden: bool) -> Option<Duration> {
        // In virtual time, steps come only as fast as frames do.
        let limit = self.frame_limit.filter(|_| !(self.is_virtual && self.fast_forward));
        let limits = limit.into_iter().chain(hidden.then_some(HIDDEN_FRAME_LIMIT));
        limits.reduce(f64::min).map(|limit| Duration::from_secs_f64(limit.recip()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    struct Run {
        clock: Clock,
        now: Instant,
    }

    impl Run {
        fn new(is_virtual: bool) -> Self {
            let (mut clock, now) = (Clock::new(is_virtual), Instant::now());
            clock.last_tick = Some(now);
            Self { clock, now }
        }

        /// The steps of a frame that comes after `gap`, when each step takes `cost`.
        fn frame(&mut self, gap: Duration, cost: Duration) -> u32 {
            self.now += gap;
            self.clock.tick(self.now);
            let mut steps = 0;
            while self.clock.take_step(self.now) {
                (self.now, steps) = (self.now + cost, steps + 1);
            }
            steps
        }

        fn steps(&mut self, gap_ms: u32) -> u32 {
            self.frame(gap_ms * MS, Duration::ZERO)
        }
    }

    #[test]
    fn a_second_has_the_same_steps_at_any_frame_rate() {
        for (rate, gap_ms) in [(60, 1), (60, 7), (60, 143), (120, 11), (120, 91)] {
            let mut run = Run::new(false);
            run.clock.set_step_rate(rate.into()).unwrap();
            assert_eq!((0..1001 / gap_ms).map(|_| run.steps(gap_ms)).sum::<u32>(), rate);
            assert!(
                (run.clock.smooth_seconds() + run.clock.step_rate.recip() - 1.001).abs() < 1e-9
            );
        }
    }

    #[test]
    fn virtual_frames_take_each_step_on_time_at_any_rate() {
        for frame_rate in [24, 60, 144, 360, 420, 1000] {
            let mut run = Run::new(true);
            run.clock.set_virtual_frame_rate(Some(frame_rate as f64));
            for frame in 1..=5000 {
                run.steps(0);
                assert_eq!(run.clock.steps(), frame * 60 / frame_rate, "{frame} at {frame_rate}");
            }
        }
    }

    #[test]
    fn the_leftover_is_the_fraction_of_a_step() {
        let mut run = Run::new(false);
        assert_eq!((run.steps(25), run.clock.step_fraction()), (1, 0.5));
    }

    #[test]
    fn the_rate_scales_time_and_a_pause_leaves_no_debt() {
        let mut run = Run::new(false);
        run.clock.set_simulation_rate(0.0).unwrap();
        assert_eq!(run.steps(200), 0);
        run.clock.set_simulation_rate(2.0).unwrap();
        assert_eq!(run.steps(101), 12);
        assert!((run.clock.system_seconds() - 0.301).abs() < 1e-9);
    }

    #[test]
    fn catching_up_is_bounded_in_steps_and_in_time() {
        let mut run = Run::new(false);
        assert_eq!((run.steps(60_000), run.steps(1)), (15, 0));
        assert_eq!(run.frame(250 * MS, 100 * MS), 3);
        assert!(run.clock.accumulator < 1.0);
    }

    #[test]
    fn fast_forward_steps_until_its_slice_is_spent_unless_paused() {
        let mut run = Run::new(false);
        run.clock.set_fast_forward(true);
        assert_eq!(run.frame(Duration::ZERO, MS / 100), 401);
        run.clock.set_fast_forward(false);
        assert_eq!(run.steps(1), 0);
        run.clock.set_fast_forward(true);
        run.clock.set_simulation_rate(0.0).unwrap();
        assert_eq!(run.frame(MS, MS), 0);
    }

    #[test]
    fn virtual_time_is_one_step_a_frame_however_long_they_take() {
        let mut run = Run::new(true);
        run.clock.set_fast_forward(true);
        assert!((0..1000).all(|n| run.frame(n * MS, n * MS) == 1));
        assert_eq!(run.clock.system_seconds(), run.clock.simulation_seconds());
        run.clock.set_frame_limit(Some(1.0)).unwrap();
        run.clock.end_frame(run.now, false);
        assert_eq!(run.clock.frame_delay(run.now, false), None);
    }

    #[test]
    fn the_limiter_keeps_absolute_deadlines_and_forgives_a_stall() {
        let Run { mut clock, now: start } = Run::new(false);
        clock.set_frame_limit(Some(100.0)).unwrap();
        clock.end_frame(start, false);
        clock.end_frame(start + 13 * MS, false);
        assert_eq!(clock.frame_delay(start + 14 * MS, false), Some(start + 20 * MS));
        clock.end_frame(start + 500 * MS, false);
        assert_eq!(clock.frame_delay(start + 501 * MS, false), Some(start + 510 * MS));
        clock.set_frame_limit(None).unwrap();
        assert_eq!(clock.frame_delay(start + 501 * MS, false), None);
        assert_eq!(clock.frame_delay(start + 501 * MS, true), Some(start + 550 * MS));
    }

    #[test]
    fn a_low_frame_limit_does_not_slow_the_simulation() {
        let mut run = Run::new(false);
        run.clock.set_frame_limit(Some(1.0)).unwrap();
        assert_eq!(run.steps(1000), 60);
    }

    #[test]
    fn impossible_settings_are_refused() {
        let mut clock = Clock::new(false);
        for bad in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(clock.set_step_rate(bad).is_err() && clock.set_simulation_rate(bad).is_err());
            assert!(clock.set_frame_limit(Some(bad)).is_err());
        }
        assert!(clock.set_step_rate(0.0).is_err());
        assert!([16, 501].iter().all(|&ms| clock.set_max_catch_up(ms * MS).is_err()));
        assert_eq!((clock.step_rate(), clock.simulation_rate()), (60.0, 1.0));
    }
}
