//! The application's side of pacing: it sleeps until a frame is due, and notes when that frame began.

use std::thread;
use std::time::{Duration, Instant};

use crate::renderer::data::{Config, OnReady};
use crate::renderer::pacing::{Alarm, FrameTiming, Pacing};

/// A longer delay is the application's own doing, and no sign of how late it wakes.
const MOST_OVERSLEEP: Duration = Duration::from_millis(2);

pub(super) struct FrameStart {
    pub pacing: Pacing,
    is_on: bool,
    /// Made when a caller first cannot wait.
    alarm: Option<Alarm>,
    on_ready: OnReady,
    /// When the application first asked for the frame that it is waiting for, if it is.
    asked: Option<Instant>,
    /// The time that it was last told to wait for.
    due: Option<Instant>,
    /// Of the frame that it is filling.
    timing: FrameTiming,
}

impl FrameStart {
    pub fn new(pacing: &Pacing, config: &Config) -> Self {
        let (now, overslept) = (Instant::now(), Duration::ZERO);
        Self {
            pacing: pacing.clone(),
            is_on: config.frame_pacing,
            alarm: None,
            on_ready: config.on_ready.clone(),
            asked: None,
            due: None,
            timing: FrameTiming {
                number: 0,
                asked: now,
                began: now,
                submitted: now,
                overslept,
                follows_pause: false,
            },
        }
    }

    pub fn ask(&mut self) {
        self.asked.get_or_insert_with(Instant::now);
    }

    pub fn note_pause(&mut self) {
        self.timing.follows_pause = true;
    }

    /// Sleeps until this frame is due, and returns when it was asked for and when it begins. If the deadline comes
    /// first, the application is woken later.
    pub fn wait(
        &mut self,
        frame: u64,
        has_vsync: bool,
        deadline: Option<Instant>,
    ) -> Option<[Instant; 2]> {
        let mut now = Instant::now();
        // What the display does meanwhile may change the answer.
        while let Some(due) =
            (self.is_on && has_vsync).then(|| self.pacing.start_of(frame)).flatten()
            && due > now
        {
            self.due = Some(due);
            if deadline.is_some_and(|it| it <= now) {
                self.alarm = self.alarm.take().or_else(|| Alarm::new(self.on_ready.clone()).ok());
                match &self.alarm {
                    Some(alarm) => alarm.set(due),
                    None => break,
                }
                return None;
            }
            thread::sleep(deadline.map_or(due, |it| it.min(due)) - now);
            now = Instant::now();
        }
        let overslept = self.due.take().map_or(Duration::ZERO, |it| (now - it).min(MOST_OVERSLEEP));
        let asked = self.asked.take().unwrap_or(now);
        self.timing = FrameTiming { asked, began: now, overslept, ..self.timing };
        Some([asked, now])
    }

    pub fn end(&mut self, number: u64) -> FrameTiming {
        let follows_pause = std::mem::take(&mut self.timing.follows_pause);
        FrameTiming { number, submitted: Instant::now(), follows_pause, ..self.timing }
    }
}
