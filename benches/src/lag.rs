//! The shipped pacer, against a virtual clock, GPU and display.

#[path = "../../renderer/pacing/pacer.rs"]
#[expect(dead_code, reason = "the simulation has no swapchain to reset it for")]
mod pacer;
#[path = "../../renderer/pacing/simulation.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod simulation;

use self::simulation::{Outcome, Setup};
use crate::report::Figures;

const FRAMES: usize = 10_000;

/// Each figure is the worst of 60 and 144 Hz, and of ten seeds.
pub fn run() -> Figures {
    let worst = |setups: &[Setup], figure: fn(&Outcome) -> f64| {
        let runs = [60.0, 144.0].into_iter().flat_map(|hz| (1..=10).map(move |seed| (hz, seed)));
        let all =
            runs.flat_map(|(hz, seed)| setups.iter().map(move |&it| Setup { hz, seed, ..it }));
        all.map(|it| figure(&simulation::run(&it, FRAMES))).fold(0.0, f64::max)
    };
    let mut figures = Figures::new();
    for (suffix, has_present_wait, is_paced) in
        [("", true, true), ("_estimated", false, true), ("_unpaced", true, false)]
    {
        let half = Setup {
            stages: [0.5; 3],
            variation: 0.2,
            has_present_wait,
            is_paced,
            ..Setup::default()
        };
        let quarter = Setup { stages: [0.25; 3], low_latency: true, ..half };
        let busy = Setup { stages: [0.9, 0.9, 0.5], ..half };
        let own = [
            ("lag_refreshes", worst(&[half], |it| it.mean_lag)),
            ("lag_refreshes_p99", worst(&[half], |it| it.p99_lag)),
            ("lag_refreshes_low_latency", worst(&[quarter], |it| it.mean_lag)),
            ("lag_refreshes_low_latency_p99", worst(&[quarter], |it| it.p99_lag)),
            ("missed_refreshes", worst(&[half, quarter], |it| it.missed_share)),
            ("missed_refreshes_at_90_percent", worst(&[busy], |it| it.missed_share)),
        ];
        figures.extend(own.map(|(name, figure)| (format!("{name}{suffix}"), figure)));
    }
    figures
}
