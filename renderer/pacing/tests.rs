//! The pacer against the simulated display. Every run is seeded.

use std::time::{Duration, Instant};

use super::{pacer::*, simulation::*};

/// At 60 and 144 Hz: the stages at half a refresh each, and at a quarter with `low_latency`.
fn setups(has_present_wait: bool) -> impl Iterator<Item = Setup> {
    [60.0, 144.0].into_iter().flat_map(move |hz| {
        let setup = Setup { hz, has_present_wait, ..Setup::default() };
        [setup, Setup { low_latency: true, stages: [0.25; 3], ..setup }]
    })
}

fn all_setups() -> impl Iterator<Item = Setup> {
    setups(true).chain(setups(false))
}

fn displays(setup: Setup) -> [Setup; 6] {
    [
        setup,
        Setup { compositor: 0.007, ..setup },
        Setup { compositor: 1.2 / setup.hz, ..setup },
        Setup { compositor: 0.003, blocks_in_present: true, ..setup },
        Setup { has_variable_refresh: true, ..setup },
        Setup { software_present: Some(0.003), ..setup },
    ]
}

/// In refreshes. Without present-wait the swapchain's queue stays full.
fn lag_limit(setup: &Setup) -> f64 {
    match (setup.has_present_wait, setup.low_latency) {
        (true, false) => 2.0,
        (true, true) => 1.0,
        (false, false) => 3.2,
        (false, true) => 2.65,
    }
}

#[track_caller]
fn assert_is_paced(simulation: &mut Simulation) {
    let (setup, outcome) = (simulation.setup, simulation.run(1024));
    assert!(outcome.mean_lag <= lag_limit(&setup), "{setup:?} {outcome:?}");
    // The slowest frames are those of a probe, which is three quarters of a refresh early.
    assert!(outcome.p99_lag <= lag_limit(&setup) + 0.75, "{setup:?} {outcome:?}");
    assert!(outcome.missed_share <= 0.01, "{setup:?} {outcome:?}");
    let period = simulation.pacer.refresh().unwrap().as_secs_f64();
    assert!((period * setup.hz - 1.0).abs() < 0.01, "{setup:?} {period}");
}

#[test]
fn lag_is_at_most_two_refreshes_or_one_with_low_latency_and_few_are_missed() {
    for setup in setups(true) {
        for seed in 1..=5 {
            assert_is_paced(&mut Simulation::warmed_up(&Setup { seed, ..setup }));
        }
    }
}

#[test]
fn without_present_wait_the_estimate_cuts_lag_and_misses_nothing() {
    for setup in setups(false) {
        assert_is_paced(&mut Simulation::warmed_up(&setup));
        assert_eq!(run(&setup, 2048).missed, 0, "{setup:?}");
    }
}

#[test]
fn an_unpaced_loop_fills_every_queue() {
    // Frame N starts when N-2 is presented, which is 30% of the render thread's work after N-4
    // is shown.
    let outcome = run(&Setup { is_paced: false, ..Setup::default() }, 500);
    assert!((outcome.mean_lag - (4.0 - 0.3 * 0.5)).abs() < 0.01, "{outcome:?}");
}

#[test]
fn two_threads_that_each_need_most_of_a_refresh_show_every_one() {
    for setup in all_setups().filter(|setup| !setup.low_latency) {
        for (gpu, variation) in [(0.1, 0.0), (0.9, 0.0), (0.1, 0.2), (0.5, 0.2)] {
            let setup = Setup { stages: [0.9, 0.9, gpu], variation, ..setup };
            assert_eq!(run(&setup, 2048).missed, 0, "{setup:?}");
        }
    }
}

#[test]
fn a_late_frame_costs_one_refresh_and_leaves_no_queue() {
    for setup in all_setups() {
        for stage in 0..3 {
            let setup = Setup { variation: 0.0, ..setup };
            let mut simulation = Simulation::warmed_up(&setup);
            simulation.setup.stages[stage] += 0.9;
            let late = simulation.run(1);
            simulation.setup = setup;
            let (next, rest) = (simulation.run(4), simulation.run(100));
            let missed = late.missed + next.missed + rest.missed;
            assert!(missed <= 1, "{setup:?} {stage} {missed}");
            assert!(rest.mean_lag <= lag_limit(&setup), "{setup:?} {stage} {rest:?}");
            if setup.has_present_wait {
                assert_eq!(late.reported_missed + next.reported_missed + rest.reported_missed, 1);
            }
        }
    }
}

#[test]
fn it_adapts_to_a_load_that_rises_and_falls() {
    for setup in all_setups() {
        let light = Setup { stages: [0.05; 3], ..setup };
        let mut simulation = Simulation::warmed_up(&light);
        let before = simulation.run(100);
        simulation.setup = setup;
        let rising = simulation.run(200);
        assert!(rising.missed <= 4, "{setup:?} {rising:?}");
        assert_is_paced(&mut simulation);
        simulation.setup = light;
        assert_eq!(simulation.run(200).missed, 0, "{setup:?}");
        assert!(simulation.run(100).mean_lag < before.mean_lag + 0.1, "{setup:?}");
    }
}

#[test]
fn it_adapts_to_a_new_refresh_rate() {
    for setup in all_setups() {
        for hz in [50.0, 75.0, 165.0, setup.hz / 2.0, setup.hz * 0.97] {
            let mut simulation = Simulation::warmed_up(&setup);
            simulation.run(100);
            simulation.setup.hz = hz;
            // The stages are in refreshes, so the pacer has the old work to forget as well.
            simulation.run(400);
            assert_is_paced(&mut simulation);
        }
    }
}

#[test]
fn a_probe_finds_a_refresh_rate_that_has_doubled() {
    for setup in all_setups() {
        let setup = Setup { stages: [0.05; 3], ..setup };
        let mut simulation = Simulation::warmed_up(&setup);
        simulation.setup.hz *= 2.0;
        simulation.run(1024);
        assert_eq!(simulation.run(200).missed, 0, "{setup:?}");
    }
}

#[test]
fn probing_does_not_make_animation_judder() {
    for setup in all_setups() {
        let setup = Setup { variation: 0.0, jitter: 0.0, ..setup };
        let outcome = run(&setup, 1024);
        // The lead moves by 1/32 with each frame observed, and two can come between inputs.
        assert!(outcome.judder < 2.01 / 32.0 && outcome.missed == 0, "{setup:?} {outcome:?}");
    }
}

#[test]
fn it_learns_what_a_compositor_needs_and_seldom_tries_less() {
    for setup in setups(true) {
        for compositor in [0.007, 1.2 / setup.hz] {
            let setup = Setup { compositor, ..setup };
            let outcome = run(&setup, 4096);
            let limit = lag_limit(&setup) + compositor * setup.hz + 0.15;
            assert!(outcome.mean_lag <= limit, "{setup:?} {outcome:?}");
            assert!(outcome.missed_share <= 0.005, "{setup:?} {outcome:?}");
        }
    }
}

#[test]
fn variable_refresh_reaches_its_top_rate_as_the_load_eases() {
    for setup in all_setups() {
        let stages = [0.1, 0.1, 1.5];
        let setup = Setup { has_variable_refresh: true, variation: 0.02, stages, ..setup };
        let mut simulation = Simulation::warmed_up(&setup);
        for _ in 0..500 {
            simulation.setup.stages[2] -= 0.002;
            simulation.run(1);
        }
        assert!(simulation.run(500).frames_per_second > 0.99 * setup.hz, "{setup:?}");
    }
}

#[test]
fn pacing_never_lowers_the_frame_rate_under_a_load_or_after_it() {
    let loads = [[0.5; 3], [1.3, 0.3, 0.3], [0.3, 1.3, 0.3], [0.3, 0.3, 1.3], [0.3, 0.3, 1.9]];
    // Each load is in refreshes, so one rate is enough.
    for setup in all_setups().filter(|setup| setup.hz == 60.0).flat_map(displays) {
        for (stages, variation) in loads.into_iter().flat_map(|load| [(load, 0.0), (load, 0.2)]) {
            let setup = Setup { stages, variation, ..setup };
            let [paced, unpaced] = [true, false].map(|is_paced| {
                let mut simulation = Simulation::warmed_up(&Setup { is_paced, ..setup });
                let loaded = simulation.run(300).frames_per_second;
                simulation.setup.stages = [0.15; 3];
                simulation.run(40);
                (loaded, simulation.run(150).frames_per_second)
            });
            let ratio = (paced.0 / unpaced.0).min(paced.1 / unpaced.1);
            assert!(ratio > 0.98, "{setup:?} {paced:?} {unpaced:?}");
        }
    }
}

#[test]
fn a_frame_limit_or_a_slow_loading_screen_is_not_taken_for_the_display() {
    for setup in all_setups() {
        let limited = Setup { frame_limit: Some(setup.hz / 2.0), ..setup };
        let loading = Setup { stages: [2.0, 0.0, 0.0], variation: 0.0, ..setup };
        for slow in [limited, loading] {
            let mut simulation = Simulation::warmed_up(&slow);
            assert_eq!(simulation.pacer.refresh(), None, "{slow:?}");
            simulation.setup = setup;
            assert!(simulation.run(WARM_UP_FRAMES).missed <= 2, "{slow:?}");
            assert_is_paced(&mut simulation);
        }
    }
}

#[test]
fn a_frame_limit_is_kept_and_its_gaps_are_not_misses() {
    for setup in all_setups() {
        let mut simulation = Simulation::warmed_up(&setup);
        simulation.setup.frame_limit = Some(25.0);
        simulation.run(10);
        let outcome = simulation.run(200);
        assert!((outcome.frames_per_second - 25.0).abs() < 0.2, "{setup:?} {outcome:?}");
        assert_eq!(outcome.reported_missed, 0, "{setup:?}");
    }
}

#[test]
fn gaps_count_as_misses_only_while_the_period_is_known() {
    let (epoch, period) = (Instant::now(), Duration::from_millis(10));
    let shown_at = |frame, refresh: u32| Presented {
        frame,
        work: period / 2,
        ready: epoch + period * refresh,
        shown: epoch + period * (refresh + 1),
        blocked: period / 2,
        is_exact: true,
        follows_pause: false,
    };
    let mut pacer = Pacer::default();
    for frame in 0..40 {
        assert_eq!(pacer.observe(shown_at(frame.into(), frame)), 0);
    }
    assert_eq!(pacer.refresh(), Some(period));
    assert_eq!(pacer.observe(shown_at(40, 42)), 2);
    // Frame 41 was never shown, and its refresh is not the pacer's to count.
    assert_eq!(pacer.observe(shown_at(42, 44)), 0);
    assert_eq!(pacer.start_of(44).unwrap() - pacer.start_of(43).unwrap(), period);
    assert_eq!(pacer.start_of(1000), None);

    pacer.reset();
    assert_eq!((pacer.refresh(), pacer.start_of(43)), (None, None));
    assert_eq!(pacer.observe(shown_at(43, 50)) + pacer.observe(shown_at(44, 60)), 0);
}
