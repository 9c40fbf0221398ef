//! `mygame` with no window: its picture, its reports, and its messages.

use std::fs;

use libtest_mimic::Trial;
use twinframe::{Image, Size};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        the_four_key_states_give_their_pictures,
        the_square_changes_colour_with_time_and_the_same_with_no_threads,
        a_script_plays_however_it_was_saved,
        stats_count_the_last_frame,
        with_no_gpu_a_run_needs_no_driver,
        wrong_usage_exits_with_2,
        a_bad_file_is_named,
        what_is_missing_is_named_with_its_mend,
        one_core_means_no_render_thread,
    ]
}

/// Whether this is MyGame at a multiple of 200x100, with these shapes and nothing else.
pub fn shows(picture: &Image, square: bool, rectangle: bool) -> bool {
    let Size { width, height } = picture.size();
    let scale = width / 200;
    let (background, square_color) = ([26, 51, 77], rgb(picture, 75 * scale, 50 * scale));
    let expected = |x, y| match () {
        () if square && inside([55, 30, 95, 70], x / scale, y / scale) => square_color,
        () if rectangle && inside([110, 20, 140, 80], x / scale, y / scale) => [0xf2, 0xc1, 0x4e],
        () => background,
    };
    is_near(square_color, background) != square
        && (0..width).all(|x| (0..height).all(|y| is_near(rgb(picture, x, y), expected(x, y))))
}

fn headless(flags: &str) -> std::process::Command {
    mygame(&format!("--headless --size 200x100 {flags}"))
}

fn the_four_key_states_give_their_pictures() {
    assert!(shows(&screenshot(&mut headless("")), true, false));
    assert!(shows(&screenshot(&mut headless("--hold shift")), false, false));
    assert!(shows(&screenshot(&mut headless("--hold space")), true, true));
    assert!(shows(&screenshot(&mut headless("--hold RightShift,space")), false, true));
}

fn the_square_changes_colour_with_time_and_the_same_with_no_threads() {
    let at = |flags| screenshot(&mut headless(flags));
    let later = at("--frames 40 --threads");
    assert!(at("--frames 1") != later);
    assert!(at("--frames 40 --no-threads") == later && at("--frames 40 --low-latency") == later);
}

fn a_script_plays_however_it_was_saved() {
    let text = "# a comment\r\n1 down space\r\n2 down shift\r\n3 up space\r\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let file = tempfile::NamedTempFile::new().unwrap();
    for (bytes, frames, square, rectangle) in [
        (text.into(), 1, true, false),
        (format!("\u{feff}{text}").into(), 2, true, true),
        (utf16, 3, false, true),
        (text.replace('\r', "").into(), 4, false, false),
    ] {
        fs::write(&file, bytes).unwrap();
        let picture = screenshot(headless(&format!("--frames {frames} --input")).arg(file.path()));
        assert!(shows(&picture, square, rectangle), "after {frames} frames");
    }
}

pub fn without_a_driver(flags: &str) -> std::process::Command {
    let mut command = mygame(flags);
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "nothing.json")));
    command
}

fn with_no_gpu_a_run_needs_no_driver() {
    let flags = "--headless --no-gpu --frames 3 --hold space";
    let stats = run(&mut without_a_driver(&format!("{flags} --stats --json"))).json();
    assert!(stats["frames"] == 3 && stats["draws"] == 2, "{stats}");
    run(&mut mygame(&format!("{flags} --screenshot never.png"))).failed(2, "--no-gpu");
}

fn stats_count_the_last_frame() {
    let stats = run(&mut headless("--validate --frames 7 --hold space --stats --json")).json();
    let counts =
        ["frames", "draws", "sprites", "culled", "vulkan_draw_commands"].map(|k| &stats[k]);
    assert_eq!(counts, [7, 2, 0, 0, 2]);
    assert_eq!(["meshes", "effects", "pipelines"].map(|key| &stats[key]), [2, 2, 2]);
    for memory in [&stats["cpu_memory"], &stats["gpu_memory"]] {
        let bytes = ["used_bytes", "reserved_bytes", "peak_bytes"].map(|key| memory[key].as_u64());
        assert!(bytes[0] > Some(0) && bytes.is_sorted());
    }
    assert!(stats["render_thread"]["work_seconds"].as_f64() > Some(0.0));
}

fn wrong_usage_exits_with_2() {
    for (flags, cause) in [
        ("--size 0x10", "from 1 to 16384"),
        ("--size 99999x10", "from 1 to 16384"),
        ("--size big", "such as 1280x720"),
        ("--hold shfit", "no key is called \"shfit\""),
        ("--fps 0", "frame limit"),
        ("--frames many", "--frames"),
        ("--baseline old.json", "--sizeof"),
        ("--frames 0 --screenshot a.png", "needs a frame"),
        ("--colour", "--colour"),
    ] {
        run(&mut mygame(flags)).failed(2, cause);
    }
}

fn a_bad_file_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "0 down a\n1 sideways a\n").unwrap();
    let path = file.path().display();
    run(headless("--input").arg(file.path())).failed(1, &format!("{path}:2: expected"));
    run(mygame("--sizeof --baseline").arg(file.path())).failed(2, &format!("{path}: this is not"));
    run(&mut headless("--input nothing.txt")).failed(1, "nothing.txt");
    run(&mut headless("--screenshot no/such/folder.png")).failed(1, "folder does not exist");
    run(&mut headless("--screenshot .")).failed(1, "it is a folder");
}

fn what_is_missing_is_named_with_its_mend() {
    run(&mut without_a_driver("--headless")).failed(1, "). Install ");
    let no_layers = tempfile::tempdir().unwrap();
    run(headless("--validate").env("VK_LAYER_PATH", no_layers.path()))
        .failed(1, "layer is missing");
    if cfg!(target_os = "linux") {
        run(&mut mygame("")).failed(1, "--headless --screenshot");
    }
}

fn one_core_means_no_render_thread() {
    let threads = |command: &mut _| run(command).json()["has_render_thread"].as_bool().unwrap();
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(threads(&mut headless("--stats --json")), cores > 1);
    if cfg!(target_os = "linux") {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let allowed = status.split_once("Cpus_allowed_list:").unwrap().1.trim_start();
        let core = allowed.split(|c: char| !c.is_ascii_digit()).next().unwrap();
        let mut pinned = std::process::Command::new("taskset");
        pinned.args(["-c", core, env!("CARGO_BIN_EXE_mygame"), "--headless", "--stats", "--json"]);
        assert!(!threads(&mut pinned) && threads(pinned.arg("--threads")));
    }
}
