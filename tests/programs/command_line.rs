//! `mygame` with no window: its picture, its reports, and its messages.

use std::fs;

use libtest_mimic::Trial;
use serde_json::Value;
use twinframe::{Image, Size};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        the_four_key_states_give_their_pictures,
        the_square_changes_colour_with_time_and_the_same_with_no_threads,
        a_script_plays_however_it_was_saved,
        the_sizeof_report_needs_no_driver_and_adds_up,
        a_baseline_catches_growth,
        each_entry_of_a_baseline_is_compared_or_reported_gone,
        stats_count_the_last_frame,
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

fn without_a_driver(flags: &str) -> std::process::Command {
    let mut command = mygame(flags);
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "nothing.json")));
    command
}

fn the_sizeof_report_needs_no_driver_and_adds_up() {
    let report = run(&mut without_a_driver("--sizeof --json")).json();
    let number = |value: &Value| value.as_u64().unwrap();
    let total =
        |list: &Value, key| list.as_array().unwrap().iter().map(|i| number(&i[key])).sum::<u64>();
    let types = report["types"].as_array().unwrap();
    let size = |name| number(&types.iter().find(|layout| layout["name"] == name).unwrap()["size"]);

    let pointer = number(&report["pointer_width"]) / 8;
    assert_eq!([size("Mesh"), size("Effect"), size("FrameConstants")], [pointer, pointer, 144]);
    assert_eq!(size("Snapshot"), size_of::<twinframe::Snapshot>() as u64);
    assert!(size("MeshRecord") <= 32 && size("EffectRecord") <= 32);
    assert!(number(&report["per_item"]["draw"]) <= 64);
    for layout in types {
        assert_eq!(total(&layout["fields"], "size") + number(&layout["padding"]), layout["size"]);
    }
    let budget = &report["budget"];
    assert_eq!(total(&budget["items"], "fixed_bytes"), budget["fixed_bytes"]);

    let text = run(&mut without_a_driver("--sizeof")).succeeded();
    for key in [&report["target"], &budget["formula"]] {
        assert!(text.contains(key.as_str().unwrap()));
    }
}

fn a_baseline_catches_growth() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let compare = |draw: u64| {
        let mut saved = run(&mut mygame("--sizeof --json")).json();
        saved["per_item"]["draw"] = draw.into();
        fs::write(&file, format!("\u{feff}{saved:#}").replace('\n', "\r\n")).unwrap();
        run(mygame("--sizeof --baseline").arg(file.path()))
    };
    let now = serde_json::to_value(twinframe::sizeof_report()).unwrap()["per_item"]["draw"]
        .as_u64()
        .unwrap();
    assert_eq!(compare(now).succeeded(), "Nothing changed.");
    assert!(compare(now + 1).succeeded().ends_with("shrank"));
    let grown = compare(now - 1);
    assert!(grown.output.contains("per_item.draw") && grown.output.ends_with("grew"));
    grown.failed(1, "has grown");
}

fn each_entry_of_a_baseline_is_compared_or_reported_gone() {
    let report = twinframe::sizeof_report();
    let mut saved = serde_json::to_value(&report).unwrap();
    let twice = serde_json::json!({"name": "Mesh", "size": 1});
    saved["types"].as_array_mut().unwrap().push(twice);
    saved["types"][0]["fields"][0]["name"] = "old".into();
    saved["per_item"]["voxel"] = 2.into();
    saved["budget"]["items"][0]["per_draw_bytes"] = 3.into();
    let old = serde_json::json!({"name": "old", "fixed_bytes": 4});
    saved["budget"]["items"].as_array_mut().unwrap().push(old);

    let comparison = report.compare(&saved.to_string()).unwrap();
    let (now, compared) = (serde_json::json!(report), serde_json::json!(comparison));
    let changes = compared["changes"].as_array().unwrap().iter();
    let changes = changes.filter_map(|it| {
        Some((it["name"].as_str()?, it["before"].as_u64()?, it["after"].as_u64()))
    });
    let expected = [
        ("Mesh (2)", 1, None),
        ("Mesh.old", size_of::<usize>() as u64, None),
        ("budget.old.fixed_bytes", 4, None),
        (
            "budget.snapshots.per_draw_bytes",
            3,
            now["budget"]["items"][0]["per_draw_bytes"].as_u64(),
        ),
        ("per_item.voxel", 2, None),
    ];
    assert_eq!((Vec::from_iter(changes), comparison.grew), (expected.into(), true));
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
    run(mygame("--sizeof --baseline").arg(file.path())).failed(1, &format!("{path}: this is not"));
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
