//! Each signal that is neither ignored nor the game's own ends it in good order.

use std::process::Command;

use libtest_mimic::Trial;

use crate::fixtures::EXITS;
use crate::hardship::with_signals;
use crate::output_files::names_in;
use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        a_signal_is_handled_though_another_is_ignored,
        a_signal_that_the_game_handles_is_left_alone,
    ]
}

const ENDLESS: &str = "--headless --size 8x8 --fps 100 --frames 1000000000";

fn send(signal: &str, game: &Running) {
    run(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", game.id())])).succeeded();
}

/// As a shell's `&` leaves them, as `nohup` does, and both.
fn a_signal_is_handled_though_another_is_ignored() {
    for (ignored, signal) in [("INT", "TERM"), ("INT", "HUP"), ("HUP", "INT"), ("INT,HUP", "TERM")]
    {
        let folder = Folder::new();
        let game = fixture("ticking", &format!("{ENDLESS} --record a.gif --trace a.json"));
        let mut game = with_signals(&game, &[&format!("--ignore-signal={ignored}")]);
        let game = Running::start(game.current_dir(folder.path("")));
        game.expect("frame 2");
        ignored.split(',').for_each(|it| send(it, &game));
        let status = std::fs::read_to_string(format!("/proc/{}/status", game.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
        let bits = ignored.split(',').map(|name| if name == "HUP" { 1 } else { 2 });
        assert_eq!(u64::from_str_radix(mask.trim(), 16).unwrap() & 3, bits.sum::<u64>());

        send(signal, &game);
        let ended = game.end();
        assert!(ended.code == Some(130) && ended.output.ends_with(EXITS), "{ended:?}");
        assert_eq!(names_in(&folder), ["a.gif", "a.json"]);
    }
}

fn a_signal_that_the_game_handles_is_left_alone() {
    let game = fixture("ticking", &format!("{ENDLESS} --own-handler"));
    let game = Running::start(&mut with_signals(&game, &[]));
    game.expect("frame 2");
    send("INT", &game);
    game.expect("played on for 20 frames after its own signal");
    send("TERM", &game);
    let ended = game.end();
    assert!(ended.code == Some(130) && ended.output.ends_with(EXITS), "{ended:?}");
}
