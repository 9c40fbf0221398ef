//! The `twinframe` program, on models.

use std::path::PathBuf;

use libtest_mimic::Trial;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        info_describes_a_model_with_no_driver,
        view_frames_a_model_of_any_size_and_turns_round_it,
        the_tool_names_a_bad_file_and_wrong_usage,
        include_prints_the_file_that_shaders_include,
    ]
}

/// A square of this side, far from the origin, whose material is missing.
fn square(folder: &tempfile::TempDir, side: f32) -> PathBuf {
    let corners = [[5, 5], [6, 5], [6, 6], [5, 6]].map(|it| it.map(|n| n as f32 * side));
    let corners = corners.map(|[x, y]| format!("v {x} {y} 0\n")).concat();
    let path = folder.path().join("a square, é.obj");
    std::fs::write(&path, corners + "usemtl \"gold\\\u{7}\nf 1 2 3 4").unwrap();
    path
}

fn info_describes_a_model_with_no_driver() {
    let folder = tempfile::tempdir().unwrap();
    let path = square(&folder, 1.0);
    let ended = run(tool("info").arg(&path).arg("--json").env("VK_ICD_FILENAMES", "none"));
    assert!(ended.errors.starts_with("warning: "));
    let info = ended.json();
    assert_eq!((&info["triangles"], &info["bounds"][1][0]), (&2.into(), &6.0.into()));
    assert!(info["warnings"][0].as_str().unwrap().contains("\"gold\\\u{7}"));
    assert!(run(tool("info").arg(&path)).succeeded().contains("triangles  2\n"));
}

fn view_frames_a_model_of_any_size_and_turns_round_it() {
    let folder = tempfile::tempdir().unwrap();
    for (side, flags, least, most) in [
        (1e-4, "--size 100x100", 64, 72),
        (1e6, "--size 100x300", 64, 72),
        (1.0, "--size 100x100 --frames 40 --hold right", 30, 45),
    ] {
        let mut view = tool(&format!("view --headless --yaw 0 --pitch 0 {flags}"));
        let picture = screenshot(view.arg(square(&folder, side)));
        let width =
            (0..100).filter(|&x| rgb(&picture, x, picture.size().height / 2)[0] > 128).count();
        assert!((least..most).contains(&width), "{flags}: {width}");
    }
}

fn the_tool_names_a_bad_file_and_wrong_usage() {
    for command in ["info", "view --headless"] {
        run(&mut tool(&format!("{command} nowhere.glb"))).failed(1, "error: nowhere.glb: ");
        run(&mut tool(command)).failed(2, "<FILE>");
    }
    run(&mut tool("")).failed(2, "Usage");
    run(&mut tool("view a.obj --samples 3")).failed(2, "1, 2, 4 or 8");
    assert!(run(&mut tool("view --help")).succeeded().contains("--screenshot"));
    assert!(run(&mut tool("view --sizeof")).succeeded().contains("FrameConstants"));
}

fn include_prints_the_file_that_shaders_include() {
    assert!(
        run(&mut tool("include")).succeeded().lines().eq(twinframe::Shader::INCLUDE_SOURCE.lines())
    );
}
