//! The `twinframe` program, on models that move.

use std::path::PathBuf;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
    let mut tests = trials![
        info_lists_nodes_lights_cameras_and_animations,
        view_takes_a_camera_in_the_models_units_and_plays_or_holds_a_clip,
        each_reference_pose_has_its_outline,
    ];
    #[cfg(target_os = "linux")]
    tests.extend(trials![in_a_window_a_clip_is_chosen_from_the_list_and_scrubbed]);
    tests
}

/// A square of side 0.5, which its second clip takes from 100, 0 to 101, 0 in 2 seconds.
fn slider(folder: &Folder) -> PathBuf {
    let mut file = Gltf::square();
    file.clip((0, "scale", "STEP"), &[0.5], &[[1.0; 3]])
        .clip((0, "translation", "LINEAR"), &[0.0, 2.0], &[[100.0, 0.0, 0.0], [101.0, 0.0, 0.0]])
        .set("nodes/0/translation", json!([100, 0, 0]));
    folder.write("data.bin", &file.buffer);
    folder.write("a.gltf", file.text())
}

/// It sees from 99.5 to 101.5 along X.
const CAMERA: &str = "--eye=100.5,0,1 --look-at=100.5,0,0 --fov 90 --background 000000";

fn info_lists_nodes_lights_cameras_and_animations() {
    let folder = Folder::new();
    let info = run(tool("info --json").arg(slider(&folder))).json();
    assert_eq!([&info["nodes"], &info["lights"], &info["cameras"]], [1, 0, 0]);
    assert_eq!(
        info["animations"],
        json!([{"name": "scale", "seconds": 0.5}, {"name": "translation", "seconds": 2.0}])
    );
    assert!(
        run(tool("info").arg(slider(&folder)))
            .succeeded()
            .ends_with("animation  1: \"translation\", 2 s")
    );
}

fn view_takes_a_camera_in_the_models_units_and_plays_or_holds_a_clip() {
    let folder = Folder::new();
    let view = |flags: &str| {
        let mut command =
            tool(&format!("view --headless --validate --size 64x64 {CAMERA} {flags}"));
        command.arg(slider(&folder));
        command
    };
    for (flags, left) in [
        ("", 16),
        ("--animation 1 --time 0.5 --frames 9", 24),
        ("--animation translation --time 7", 48),
        ("--animation 1 --frames 60", 32),
    ] {
        assert_picture(&screenshot(&mut view(flags)), patch([left, 16, left + 16, 32], WHITE));
    }
    run(&mut view("--animation run"))
        .failed(1, r#"no animation "run"; it has "scale", "translation""#);
    run(&mut view("--animation 2")).failed(1, "it has 2, counted from 0");
    run(&mut view("--yaw 3")).failed(2, "not both");
    for (flags, cause) in [
        ("--eye=1,2", "three numbers"),
        ("--fov 180", "degrees"),
        ("--eye=1,1,1 --look-at=1,1,1", "apart"),
    ] {
        run(tool(&format!("view --headless {flags}")).arg(slider(&folder))).failed(2, cause);
    }
}

fn each_reference_pose_has_its_outline() {
    let Some(folder) = test_data("looks") else { return };
    let cases: Value =
        serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let poses = cases["poses"].as_array().unwrap();
    assert!(!poses.is_empty());
    for case in poses {
        let [name, model] = ["name", "model"].map(|it| case[it].as_str().unwrap());
        let [eye, target] =
            ["eye", "look_at"].map(|it| case[it].to_string().replace(['[', ']'], ""));
        let flags = format!(
            "--eye={eye} --look-at={target} --fov 45 --animation {} --time {}",
            case["animation"], case["time"]
        );
        let mut view = tool(&format!(
            "view --headless --size 256x256 --samples 1 --background ff00ff {flags}"
        ));
        let ours = screenshot(view.arg(folder.join(format!("{model}.glb"))));
        let outline = read_png(&folder.join(format!("{name}.png")));
        let pixels = || {
            (0..1 << 16)
                .map(|it| (it % 256, it / 256))
                .map(|(x, y)| [rgb(&ours, x, y) != [255, 0, 255], rgb(&outline, x, y)[0] > 127])
        };
        let [both, either] = [
            pixels().filter(|it| it[0] && it[1]).count(),
            pixels().filter(|it| it[0] || it[1]).count(),
        ];
        println!("{name}: {both} of {either}");
        assert!(either > 1000 && 100 * both >= 95 * either, "{name}: {both} of {either}");
    }
}

#[cfg(target_os = "linux")]
fn in_a_window_a_clip_is_chosen_from_the_list_and_scrubbed() {
    let (folder, display) = (Folder::new(), crate::xvfb::Display::new());
    let (_viewer, window) = display
        .open(tool(&format!("view --validate --size 320x320 {CAMERA}")).arg(slider(&folder)));
    let square_starts_at = |left| {
        eventually("the square to move", || {
            let picture = display.picture(window)?;
            ((0..picture.size().width).position(|x| rgb(&picture, x, 120) == WHITE) == Some(left))
                .then_some(())
        })
    };
    square_starts_at(80);
    // The third row is the second clip.
    display.xdotool(&format!("mousemove --window {window} 30 55 click 1"));
    eventually("its bar", || (rgb(&display.picture(window)?, 1, 318) != BLACK).then_some(()));
    display.xdotool(&format!("mousemove --window {window} 240 310 click 1"));
    square_starts_at(200);
    display.xdotool("key Tab");
    square_starts_at(80);
}
