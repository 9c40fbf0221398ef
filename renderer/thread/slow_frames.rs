//! Finds the worst frames, and what they spent their time on.

use std::time::{Duration, Instant};

use crate::renderer::pacing::FrameTiming;
use crate::renderer::report::{FrameTimes, SlowCause, SlowFrame};

/// The recent worst is that of this span and the one before.
const SPAN_FRAMES: u64 = 120;

/// The render side's part in a frame's time.
#[derive(Clone, Copy)]
pub(super) struct RenderTiming {
    /// When its changes had been applied, and when it had been presented.
    pub applied: Instant,
    pub ended: Instant,
    /// Parts of the time between those.
    pub uploads: Duration,
    pub pipelines: Duration,
    pub blocked: Duration,
    pub has_recovered: bool,
}

#[derive(Default)]
pub(super) struct SlowFrames {
    last_end: Option<Instant>,
    spans: [SlowFrame; 2],
}

impl SlowFrames {
    pub fn add(&mut self, frame: &FrameTiming, render: RenderTiming, times: &mut FrameTimes) {
        if frame.number.is_multiple_of(SPAN_FRAMES) {
            self.spans = [SlowFrame::default(), self.spans[0]];
        }
        let Some(start) = self.last_end.replace(render.ended).filter(|_| !frame.follows_pause)
        else {
            return;
        };
        let span = |from: Instant, to: Instant| to.saturating_duration_since(from.max(start));
        let (paced, drawn) = (span(frame.asked, frame.began), span(render.applied, render.ended));
        let waits = render.uploads + render.pipelines + render.blocked;
        let parts = [
            (span(start, frame.submitted).saturating_sub(paced), SlowCause::Application),
            (drawn.saturating_sub(waits), SlowCause::Rendering),
            (render.blocked + paced, SlowCause::GpuOrDisplay),
            (span(frame.submitted, render.applied) + render.uploads, SlowCause::Uploads),
            (render.pipelines, SlowCause::Pipelines),
            (
                if render.has_recovered { Duration::MAX } else { Duration::ZERO },
                SlowCause::Recovery,
            ),
        ];
        let cause = parts.into_iter().max_by_key(|it| it.0).map(|it| it.1).unwrap_or_default();
        let this =
            SlowFrame { frame: frame.number, seconds: (render.ended - start).as_secs_f64(), cause };
        let worse = |a: SlowFrame, b: SlowFrame| if b.seconds > a.seconds { b } else { a };
        self.spans[0] = worse(self.spans[0], this);
        (times.worst, times.recent_worst) =
            (worse(times.worst, this), worse(self.spans[0], self.spans[1]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_gap_is_blamed_on_its_largest_part_and_a_pause_is_no_gap() {
        let (mut slow, mut times, mut now) =
            (SlowFrames::default(), FrameTimes::default(), Instant::now());
        let mut number = 0;
        // In milliseconds: the pacer's sleep, the application, changes, forced uploads, pipelines, planning, the GPU.
        let mut play = |parts: [u64; 7], follows_pause| {
            let [paced, built, changes, uploads, pipelines, planned, blocked] =
                parts.map(Duration::from_millis);
            let (asked, began, submitted) = (now, now + paced, now + paced + built);
            let applied = submitted + changes;
            now = applied + uploads + pipelines + planned + blocked;
            let frame = FrameTiming {
                number,
                asked,
                began,
                submitted,
                overslept: Duration::ZERO,
                follows_pause,
            };
            let render = RenderTiming {
                applied,
                ended: now,
                uploads,
                pipelines,
                blocked,
                has_recovered: false,
            };
            slow.add(&frame, render, &mut times);
            number += 1;
            times
        };
        assert_eq!(play([900; 7], false).worst.seconds, 0.0, "the first has no gap");
        use SlowCause::*;
        let causes =
            [GpuOrDisplay, Application, Uploads, Uploads, Pipelines, Rendering, GpuOrDisplay];
        for (part, cause) in causes.into_iter().enumerate() {
            let parts = std::array::from_fn(|it| if it == part { 44 + part as u64 } else { 1 });
            let seconds = (50 + part) as f64 / 1000.0;
            assert_eq!(
                play(parts, false).worst,
                SlowFrame { frame: part as u64 + 1, seconds, cause }
            );
        }
        assert_eq!(play([0, 5000, 0, 0, 0, 0, 0], true).worst.frame, 7);
        let times = (0..240).map(|_| play([1; 7], false)).last().unwrap();
        assert_eq!((times.worst.frame, times.recent_worst.seconds), (7, 0.007));
    }
}
