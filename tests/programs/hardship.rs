//! Real windows, badly treated.

use std::process::Command;

use libtest_mimic::Trial;
use twinframe::Size;

use crate::fixtures::EXITS;
use crate::process::*;
use crate::support::*;
use crate::trials;
use crate::weston::Weston;
use crate::window::assert_fills;
use crate::xvfb::Display;

pub fn tests() -> Vec<Trial> {
    trials![
        the_picture_follows_a_storm_of_resizes,
        a_minimised_game_slows_down_and_comes_back,
        a_game_can_end_at_its_first_frames,
        wayland_takes_a_storm_of_resizes_and_fullscreen_at_twice_the_density,
        an_interrupt_ends_the_game_in_good_order,
        a_game_ends_when_its_display_goes,
    ]
}

fn the_picture_follows_a_storm_of_resizes() {
    let display = Display::managed();
    let (game, window) = display.open(&mut fixture("probe", "--threads"));
    let mut rng = fastrand::Rng::with_seed(13);
    let storm = (0..1000).map(|_| {
        format!("windowsize {window} {} {} sleep 0.003", rng.u32(1..300), rng.u32(1..200))
    });
    display.xdotool(&Vec::from_iter(storm).join(" "));
    display.xdotool(&format!("windowsize {window} 301 203"));
    game.expect("size 301x203 scale 1");
    assert_fills(&display, window, Size::new(301, 203));
    display.xdotool("key alt+F4");
    game.end().succeeded();
}

fn a_minimised_game_slows_down_and_comes_back() {
    let display = Display::managed();
    let (game, window) = display.open(&mut fixture("probe", "--threads --no-vsync --times"));
    display.xdotool(&format!("windowminimize {window}"));
    // Each frame prints its step. Minimised, a frame takes three steps, and before it took none or one.
    let mut steps = game.lines().filter_map(|line| line.split(' ').next()?.parse::<u64>().ok());
    let mut last = 0;
    eventually("slow frames", || {
        steps
            .by_ref()
            .take(2000)
            .scan(0, |run, step| {
                *run = if step >= std::mem::replace(&mut last, step) + 2 { *run + 1 } else { 0 };
                Some(*run)
            })
            .find(|&run| run == 15)
    });
    drop(steps);
    display.xdotool(&format!("windowactivate --sync {window} windowsize {window} 220 110"));
    assert_fills(&display, window, Size::new(220, 110));
    display.xdotool("key alt+F4");
    game.end().succeeded();
}

fn a_game_can_end_at_its_first_frames() {
    let (display, weston) = (Display::managed(), Weston::new(1));
    for frames in 0..3 {
        for mode in ["--threads", "--no-threads"] {
            let game = || {
                mygame(&format!("--size 99x99 --validate --stats --json --frames {frames} {mode}"))
            };
            assert_eq!(run(game().env("DISPLAY", display.name())).json()["frames"], frames);
            assert_eq!(run(weston.serve(&mut game())).json()["frames"], frames);
        }
    }
}

fn wayland_takes_a_storm_of_resizes_and_fullscreen_at_twice_the_density() {
    let (weston, folder) = (Weston::new(2), Folder::new());
    assert_eq!(run(weston.serve(&mut fixture("restless", ""))).succeeded(), "1000 frames");

    let script = folder.write("keys", "10 down f2\n11 up f2\n30 down f2\n");
    let mut game = fixture("probe", "--validate --frames 50 --input");
    let said = run(weston.serve(game.arg(script))).succeeded();
    assert!(said.contains("size 1280x960 scale 2") && !said.ends_with("960 scale 2"), "{said}");
}

/// The tests may have been started with signals ignored, as by `nohup`. This restores them all, and
/// then gives `env` these flags.
pub fn with_signals(game: &Command, flags: &[&str]) -> Command {
    let mut command = Command::new("env");
    command.arg("--default-signal").args(flags).arg(game.get_program()).args(game.get_args());
    for (name, value) in game.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

fn an_interrupt_ends_the_game_in_good_order() {
    let (display, weston) = (Display::new(), Weston::new(1));
    // At this pace the next frame is far off, so the loop has to be woken.
    let slow = || fixture("states", "--validate --fps 0.001");
    for (game, signal) in [
        (slow().env("DISPLAY", display.name()), "INT"),
        (weston.serve(&mut slow()), "TERM"),
        (slow().args(["--headless", "--frames", "9"]), "INT"),
    ] {
        let game = Running::start(&mut with_signals(game, &[]));
        let status = || std::fs::read_to_string(format!("/proc/{}/status", game.id())).unwrap();
        let catches = |line: &str| {
            Some(u64::from_str_radix(line.strip_prefix("SigCgt:")?.trim(), 16).unwrap())
        };
        eventually("the handler", || {
            status().lines().find_map(catches).filter(|signals| signals >> 14 & 1 == 1)
        });
        run(Command::new("sh").args(["-c", &format!("sleep 1; kill -s {signal} {}", game.id())]))
            .succeeded();
        let ended = game.end();
        assert!(ended.code == Some(130) && ended.output.ends_with(EXITS), "{ended:?}");
    }
}

fn a_game_ends_when_its_display_goes() {
    for mode in ["--threads", "--no-threads"] {
        let (display, weston) = (Display::new(), Weston::new(1));
        let game = || fixture("probe", &format!("--times {mode}"));
        let games = [
            Running::start(game().env("DISPLAY", display.name())),
            Running::start(weston.serve(&mut game())),
        ];
        games.iter().for_each(|game| assert!(game.lines().nth(10).is_some()));
        drop((display, weston));
        for ended in games.map(Running::end) {
            assert!(
                ended.code == Some(1) && !ended.errors.contains("panicked"),
                "{mode}: {:?} {}",
                ended.code,
                ended.errors
            );
        }
    }
}
