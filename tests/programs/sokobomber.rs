//! SokoBomber's command line.

use libtest_mimic::Trial;
use serde_json::json;

use crate::process::*;
use crate::sokobomber_example::{app, start};
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        a_headless_run_plays_its_moves_and_reports,
        keys_undo_restart_and_go_on_to_the_next_level,
        the_title_and_a_level_look_as_they_should,
        a_file_of_levels_plays_however_it_was_saved,
        mistakes_in_files_and_flags_are_named,
        a_win_is_remembered_and_a_damaged_file_is_put_aside,
        the_box_of_a_loss_leaves_the_player_in_sight,
    ]
}

fn game(flags: &str) -> std::process::Command {
    fixture("sokobomber", &format!("--headless --validate --size 64x44 --json {flags}"))
}

fn a_headless_run_plays_its_moves_and_reports() {
    for (flags, level, turns, outcome) in [
        ("", 1, 0, "playing"),
        ("--moves llLrD", 1, 2, "playing"),
        ("--level 3 --moves RRRLRLUU", 3, 6, "lost"),
        ("--level 12 --solve", 12, 50, "won"),
        ("--solve --frames 1", 1, 1, "playing"),
    ] {
        let expected = json!({"level": level, "levels": 12, "turns": turns, "outcome": outcome});
        assert_eq!(run(&mut game(flags)).json(), expected, "{flags}");
    }
    let both = run(&mut game("--moves R --stats")).json();
    assert!(both["turns"] == 1 && both["sprites"].as_u64() > Some(50), "{both}");
}

fn keys_undo_restart_and_go_on_to_the_next_level() {
    let after = |flags: &str, wait, script: &str| {
        let flags = Vec::from_iter(flags.split_whitespace().chain(["--no-gpu"]));
        let mut test = app().test(&flags, start);
        test.run(wait).play(script).run(60).exit();
        let [level, turns] = ["level", "turns"].map(|key| test.reported::<u32>(key));
        format!("{level} {turns} {}", test.reported::<String>("outcome"))
    };
    let taps = |keys: &str| {
        let tap = |(key, at)| format!("{at} down {key}\n{at} up {key}\n");
        String::from_iter(keys.split(' ').zip(0..).map(tap))
    };
    assert_eq!(after("--level 1", 0, &taps("right d down z")), "1 2 playing");
    let at_once = "0 down z\n0 down down\n0 down up\n1 up down\n1 up up";
    assert_eq!(after("--level 1", 0, at_once), "1 2 playing");
    assert_eq!(after("--level 1", 0, &taps("right right r")), "1 0 playing");
    assert_eq!(after("--level 1", 0, &taps("right right r z")), "1 2 playing");
    assert_eq!(after("--level 3 --moves RRRLRL", 150, &taps("enter")), "3 5 playing");
    assert_eq!(after("--solve", 150, &taps("enter right")), "2 1 playing");
    assert_eq!(after("", 0, &taps("enter down left enter right")), "3 1 playing");
    assert_eq!(after("--level 1 --hold right", 0, ""), "1 2 playing");
}

fn the_title_and_a_level_look_as_they_should() {
    let mut test = app().test(&["--validate"], start);
    test.run(1).picture().assert_matches("tests/golden/sokobomber-title.png");
    test.play("0 down enter\n1 up enter\n2 down enter\n3 up enter\n4 down right\n5 up right")
        .run(30);
    test.picture().assert_matches("tests/golden/sokobomber-level.png");
}

fn with_file(bytes: impl AsRef<[u8]>, flags: &str) -> Ended {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my levels.txt");
    std::fs::write(&path, bytes).unwrap();
    run(game(flags).arg(path))
}

fn a_file_of_levels_plays_however_it_was_saved() {
    let text = "\u{feff}Title: Café \r\nSolution: rr\r\n@.G  \r\n\r\n";
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(
            with_file(bytes, "--solve").json(),
            json!({"level": 1, "levels": 1, "turns": 2, "outcome": "won"})
        );
    }
}

fn mistakes_in_files_and_flags_are_named() {
    with_file("####\n#@?G", "").failed(1, "my levels.txt: line 2, column 3: '?' is no tile");
    with_file("@G", "--solve").failed(1, "no `solution:`");
    run(&mut game("nowhere.txt")).failed(1, "nowhere.txt");
    for flags in ["--level 0", "--level 13"] {
        run(&mut game(flags)).failed(2, "from 1 to 12");
    }
    run(&mut game("--moves LUX")).failed(2, "'X' is not L, U, R or D");
    run(&mut game("--moves L --solve")).failed(2, "not both");
}

fn a_win_is_remembered_and_a_damaged_file_is_put_aside() {
    let folder = crate::support::Folder::new();
    let (levels, saved) =
        (folder.write("levels.txt", "title: a\n@G\ntitle: b\n@.G"), folder.write("best.json", "{"));
    let play = |script: &str| {
        let [levels, saved] = [&levels, &saved].map(|it| it.to_str().unwrap());
        let mut test = app().test(&[levels, "--progress", saved, "--no-gpu"], start);
        test.play(&format!("0 down enter\n1 up enter\n2 down enter\n{script}")).run(20).exit();
        test.reported::<u32>("level")
    };
    assert_eq!([play("4 down right"), play("")], [1, 2]);
    let kept =
        ["best.json", "best.damaged-1"].map(|it| std::fs::read_to_string(folder.path(it)).unwrap());
    assert_eq!(
        (kept[0].parse::<serde_json::Value>().unwrap(), kept[1].as_str()),
        (json!({"@G\n": 1}), "{")
    );
}

fn the_box_of_a_loss_leaves_the_player_in_sight() {
    let folder = crate::support::Folder::new();
    for (map, moves, player) in
        [("G\n.\n.\n..@$0...", "R", 240.0), ("G\n.\n.\n...0$@..", "L", 272.0)]
    {
        let levels = folder.write("levels.txt", map);
        let mut test = app().test(&[levels.to_str().unwrap(), "--moves", moves, "--no-gpu"], start);
        let panel = test
            .run(120)
            .inspect(|frame| frame.sprites(frame.views().len() - 1).nth(1).unwrap().bounds);
        assert!(
            panel.width == 202.0
                && (panel.x > player + 16.0 || panel.x + panel.width < player - 16.0),
            "{panel:?}"
        );
    }
}
