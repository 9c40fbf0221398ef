//! `--capture`, `--record`, `--trace`, the debug keys, and the tool's commands for captures.

use libtest_mimic::Trial;
use serde_json::Value;
use twinframe::Capture;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        explain_names_the_line_of_mygame_that_drew_its_square,
        games_replay_in_a_new_process_with_the_same_pixels,
        the_tool_refuses_bad_captures_and_wrong_usage,
        f12_captures_and_f3_shows_the_overlay_unless_the_game_says_not,
        a_recording_has_each_frame_and_a_trace_each_step,
        a_run_that_ends_early_says_what_it_left_undone,
        a_recording_of_sixty_frames_lasts_a_second,
    ]
}

fn capture(folder: &Folder, name: &str, flags: &str) -> std::path::PathBuf {
    run(mygame(&format!("--headless --size 80x60 {flags} --capture")).arg(folder.path(name)))
        .succeeded();
    folder.path(name)
}

fn explain_names_the_line_of_mygame_that_drew_its_square() {
    let folder = Folder::new();
    let (square, both) = (capture(&folder, "a frame", ""), capture(&folder, "b", "--hold space"));
    let source = include_str!("../../app/mygame/main.rs");
    let line = 1 + source.lines().position(|it| it.contains("frame.draw(&self.square")).unwrap();
    let found =
        &run(tool("explain --json --validate").arg(&square).arg("25,30")).json()["draws"][0];
    assert_eq!((&found["file"], &found["line"]), (&"app/mygame/main.rs".into(), &line.into()));
    assert_eq!((&found["mesh"], &found["effect"]), (&"square".into(), &"rainbow".into()));
    assert!(run(tool("explain").arg(&square).arg("0,0")).succeeded().contains("background"));
    assert_eq!(
        run(tool("explain --hidden --json").arg(&both)).json()["draws"],
        Value::Array(Vec::new())
    );

    let no_driver = |words| {
        let mut command = tool(words);
        command.env("VK_ICD_FILENAMES", "none");
        command
    };
    let info = run(no_driver("info --json").arg(&both)).json();
    assert_eq!(
        (&info["kind"], &info["draws"], &info["sprites"]),
        (&"capture".into(), &2.into(), &0.into())
    );
    run(no_driver("diff").arg(&square).arg(capture(&folder, "again", "--no-threads"))).succeeded();
    let different = run(no_driver("diff").arg(&square).arg(&both));
    assert!(different.code == Some(1) && different.output.contains("mesh \"rectangle\""));
    let stats = run(tool("replay --headless --frames 5 --stats --json").arg(&both)).json();
    assert_eq!((&stats["frames"], &stats["draws"]), (&5.into(), &2.into()));
    assert!(stats["labels"].as_array().unwrap().iter().any(|it| it["label"] == "square"));
}

/// `scripts/test` does the same for each example.
fn games_replay_in_a_new_process_with_the_same_pixels() {
    let folder = Folder::new();
    let mut game =
        mygame("--headless --frames 9 --size 333x200 --samples 4 --hold space --overlay --capture");
    let original = screenshot(game.arg(folder.path("a.tfcap")));
    assert!(screenshot(tool("replay --headless").arg(folder.path("a.tfcap"))) == original);
}

fn the_tool_refuses_bad_captures_and_wrong_usage() {
    let folder = Folder::new();
    let good = capture(&folder, "good.tfcap", "");
    let cut = folder.write("cut", &std::fs::read(&good).unwrap()[..100]);
    run(tool("info").arg(&cut)).failed(1, "cut off");
    run(tool("replay --headless").arg(&cut)).failed(1, "cut off");
    run(tool("explain --hidden").arg(&cut)).failed(1, "cut off");
    run(tool("diff").arg(&good).arg(&cut)).failed(2, "cut off");
    for (words, cause) in [
        (&["80,0"][..], "outside the picture of 80x60"),
        (&["1.5,2"], "whole numbers"),
        (&["--hiden"], "--hidden"),
        (&[], "X,Y"),
    ] {
        run(tool("explain").arg(&good).args(words)).failed(2, cause);
    }
    run(tool("view").arg(&good)).failed(2, "twinframe replay");
    for flag in ["screenshot", "capture", "record", "trace"] {
        let mut replay = tool(&format!("replay --headless --{flag} ./good.tfcap"));
        run(replay.current_dir(folder.path("")).arg(&good)).failed(2, "would overwrite");
    }
    for flag in ["capture", "record", "trace"] {
        run(&mut mygame(&format!("--headless --{flag} nowhere/file")))
            .failed(1, "folder does not exist");
    }
    run(&mut mygame("--headless --frames 0 --capture a")).failed(2, "--capture needs a frame");
}

fn f12_captures_and_f3_shows_the_overlay_unless_the_game_says_not() {
    let folder = Folder::new();
    let keys = "1 down f12\n2 up f12\n3 down space\n3 down f12\n4 down f3\n5 up f3\n8 down f3";
    let play = |mut command: std::process::Command| {
        screenshot(
            command.current_dir(folder.path("")).arg("--input").arg(folder.write("keys", keys)),
        )
    };
    folder.write("mygame-1.tfcap", "somebody's");
    let with_overlay = play(mygame("--headless --frames 8 --size 400x300"));
    let draws = ["mygame-2.tfcap", "mygame-3.tfcap"]
        .map(|it| Capture::load(folder.path(it)).unwrap().info().draws);
    assert_eq!((draws, std::fs::read(folder.path("mygame-1.tfcap")).unwrap().len()), ([1, 2], 10));
    let without = play(mygame("--headless --frames 9 --size 400x300"));
    assert!(
        rgb(&with_overlay, 2, 2) != rgb(&without, 2, 2)
            && rgb(&with_overlay, 399, 299) == rgb(&without, 2, 2)
    );

    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    assert_picture(
        &play(fixture("no_debug_keys", "--headless --frames 8 --size 64x64")),
        |_, _| BLACK,
    );
    assert_eq!(files(), before);
}

fn a_recording_has_each_frame_and_a_trace_each_step() {
    let folder = Folder::new();
    let mut game =
        mygame("--headless --frames 4 --size 80x60 --record a.gif --trace a.json --input keys");
    folder.write("keys", "1 down space\n2 down shift\n3 up space");
    screenshot(game.current_dir(folder.path("")));

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut file = options.read_info(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
    let (mut canvas, mut states) = ([[0_u8; 4]; 80 * 60], Vec::new());
    while let Some(frame) = file.read_next_frame().unwrap() {
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (number, &pixel) in frame.buffer.as_chunks().0.iter().enumerate() {
            canvas[80 * (top + number / width) + left + number % width] = pixel;
        }
        states.push(
            [25, 55].map(|x| {
                canvas[80 * 30 + x].iter().zip(canvas[0]).any(|(a, b)| a.abs_diff(b) > 30)
            }),
        );
        assert_eq!(frame.delay, 2);
    }
    assert_eq!(states, [[true, false], [true, true], [false, true], [false, false]]);

    let trace: Value =
        serde_json::from_slice(&std::fs::read(folder.path("a.json")).unwrap()).unwrap();
    for name in ["update", "submit", "draw a frame", "view 0"] {
        assert_eq!(
            trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == name).count(),
            4,
            "{name}"
        );
    }
}

fn a_run_that_ends_early_says_what_it_left_undone() {
    let folder = Folder::new();
    folder.write("keys", "2 down f3");
    let mut game = fixture("probe", "--headless --input keys --screenshot a.png --trace a.json");
    run(game.current_dir(folder.path(""))).failed(1, "a.png was not written");
    assert!(folder.path("a.json").exists());
}

fn a_recording_of_sixty_frames_lasts_a_second() {
    let folder = Folder::new();
    run(mygame("--headless --frames 60 --size 8x8 --record").arg(folder.path("a.gif"))).succeeded();
    let file = gif::Decoder::new(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(file.into_iter().map(|frame| frame.unwrap().delay)), [2; 50]);
}
