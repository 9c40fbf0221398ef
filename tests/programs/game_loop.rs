//! The loop round a game, in virtual time.

use libtest_mimic::Trial;

use crate::fixtures::EXITS;
use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        steps_follow_the_step_rate_and_the_simulation_rate,
        with_no_frame_count_a_script_plays_to_its_end,
        a_pause_holds_time_and_still_hears_keys,
        a_tap_is_seen_once_whether_a_frame_runs_no_step_or_several,
        an_error_or_a_panic_on_either_thread_ends_the_game_with_its_cause,
        a_game_has_flags_of_its_own_and_may_refuse_the_standard_ones,
        states_exit_top_first_however_the_game_ends,
        an_overlay_covers_every_layer_below,
    ]
}

fn play(flags: &str, script: &str) -> Ended {
    play_fixture("probe", flags, script)
}

pub fn play_fixture(name: &str, flags: &str, script: &str) -> Ended {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    run(fixture(name, &format!("--headless --validate {flags} --input")).arg(file.path()))
}

fn steps_follow_the_step_rate_and_the_simulation_rate() {
    let times = |flags| play(&format!("--times --frames 2 {flags}"), "").succeeded();
    assert_eq!(times(""), "1 0.00 0.0167\n2 0.00 0.0333");
    assert_eq!(times("--step-rate 120"), "1 0.00 0.0083\n2 0.00 0.0167");
    assert_eq!(times("--rate 0.75"), "0 0.75 0.0000\n1 0.50 0.0167");
    assert_eq!(times("--rate 3"), "3 0.00 0.0500\n6 0.00 0.1000");
}

fn with_no_frame_count_a_script_plays_to_its_end() {
    let script = "2 down a\n6 up a";
    let frames = |flags, script| {
        play(&format!("--times {flags}"), script).succeeded().matches(" 0.00 ").count()
    };
    assert_eq!([frames("", script), frames("--frames 3", script), frames("", "")], [7, 3, 1]);
    assert!(play("", script).succeeded().ends_with("pressed A\nreleased A"));
}

fn a_pause_holds_time_and_still_hears_keys() {
    let output = play("--times --frames 6", "1 down p\n2 up p\n4 down p").succeeded();
    assert_eq!(String::from_iter(output.lines().map(|line| &line[..1])), "122223");
}

fn a_tap_is_seen_once_whether_a_frame_runs_no_step_or_several() {
    for rate in [0.2, 1.0, 4.0] {
        let script = "1 down a\n1 up a\n2 down a\n2 up a\n2 down a\n2 up a";
        let output = play(&format!("--frames 30 --rate {rate}"), script).succeeded();
        assert_eq!(["pressed A", "released A"].map(|line| output.matches(line).count()), [3, 3]);
    }
}

fn an_error_or_a_panic_on_either_thread_ends_the_game_with_its_cause() {
    let endless = "--frames 1000000000 --threads";
    play(endless, "5 down f3").failed(1, "error: out of cheese");
    play(endless, "5 down f4").failed(1, "out of crackers");
    play(endless, "5 down f5").failed(1, "error: the render thread failed: it panicked: sabotage");
    play("--frames 1000000000 --no-threads", "5 down f5").failed(1, "sabotage");
    play(endless, "5 down esc").succeeded();
    run(&mut fixture("stillborn", "--headless")).failed(1, "error: no level to play");
}

fn a_game_has_flags_of_its_own_and_may_refuse_the_standard_ones() {
    let help = run(&mut fixture("probe", "--help")).succeeded();
    assert!(help.contains("--step-rate <HZ>") && help.contains("--headless"));
    run(&mut fixture("probe", "--rate fast")).failed(2, "--rate");
    run(&mut fixture("shipped", "--headless")).failed(2, "--headless");
    let own = run(&mut fixture("own-size", "--headless --size huge --twinframe-size 3x4"));
    assert_eq!(own.succeeded(), "Some(\"huge\") at 3x4");
}

fn states_exit_top_first_however_the_game_ends() {
    let endless = "--frames 1000000000 --threads";
    for (flags, script, code) in [
        ("--frames 0", "", 0),
        ("--frames 2", "", 0),
        (endless, &"1 down esc\n1 up esc\n".repeat(3), 0),
        (endless, "1 down p\n3 down q", 0),
        (endless, "1 down f3", 1),
        (endless, "1 down f4", 1),
        (endless, "1 down f5", 1),
    ] {
        let ended = play_fixture("states", flags, script);
        assert_eq!((ended.code, ended.output), (Some(code), format!("ready\n{EXITS}")), "{script}");
    }
}

fn an_overlay_covers_every_layer_below() {
    let picture = screenshot(&mut fixture("states", "--headless --size 30x2"));
    assert_picture(&picture, |x, _| [RED, GREEN, BLUE][x as usize / 10]);
}
