//! Models that load on another thread.

use std::time::{Duration, Instant};

use twinframe::prelude::*;
use twinframe::{Error, ModelLoad};

use crate::support::*;

/// A green square, and then so many triangles that do not show.
fn square(folder: &Folder, triangles: usize) -> std::path::PathBuf {
    folder.png("green.png", &[GREEN]);
    folder.write("square.mtl", "newmtl a\nKd 1 1 1\nmap_Kd green.png\n");
    let start = "mtllib square.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n";
    let rest = (0..triangles).map(|n| format!("v {n} 9 0\nv {n} 9 1\nv {n} 10 0\nf -1 -2 -3\n"));
    folder.write("square.obj", start.to_owned() + &String::from_iter(rest))
}

/// Draws frames until it ends, and returns its progress in each.
fn finish(stage: &mut Stage, load: &mut ModelLoad) -> Vec<f32> {
    let (began, mut steps) = (Instant::now(), Vec::new());
    while matches!(load.poll(), Ok(None)) {
        assert!(began.elapsed() < Duration::from_secs(120));
        steps.push(load.progress());
        stage.renderer.begin_frame().unwrap().submit().unwrap();
    }
    steps
}

fn look(stage: &mut Stage, model: &Model) -> [u8; 3] {
    middle(&stage.picture(|frame, _, _| {
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw_model(model, Transform::IDENTITY);
    }))
}

#[test]
fn a_model_arrives_with_progress_and_no_frame_waits_for_it() {
    let (folder, mut stage) = (Folder::new(), Stage::with(config().deterministic(false)));
    let (path, resources) = (square(&folder, 20_000), stage.resources.clone());
    resources.set_upload_budget(100_000);
    let mut load = resources.start_model_load(&path);
    let steps = finish(&mut stage, &mut load);
    assert!(steps.is_sorted() && steps.iter().all(|&it| it < 1.0) && load.progress() == 1.0);
    assert!(steps.iter().any(|&it| it > 0.7) && steps.len() > 10, "{steps:?}");
    let model = load.poll().unwrap().unwrap().clone();
    assert!(model.is_ready() && stage.renderer.stats().streaming.forced_bytes == 0);
    let expected = resources.model(ModelData::load(path).unwrap()).unwrap();
    assert_eq!(look(&mut stage, &model), look(&mut stage, &expected));
    assert!(look(&mut stage, &model)[1] > 200);
}

#[test]
fn a_deterministic_renderer_gets_its_model_at_the_first_poll() {
    let (folder, mut stage) = (Folder::new(), Stage::with(config().render_thread(false)));
    let mut load = stage.resources.start_model_load_within(square(&folder, 5000), folder.path(""));
    assert_eq!(load.progress(), 0.0);
    assert!(look(&mut stage, load.poll().unwrap().unwrap())[1] > 200);
}

#[test]
fn loads_that_fail_or_are_cancelled_at_any_point_leave_the_others_and_nothing_else() {
    let (folder, mut stage) = (Folder::new(), Stage::with(config().deterministic(false)));
    let (path, broken) = (square(&folder, 5000), folder.write("broken.obj", "v 0 0 0\nf 1 2 3\n"));
    let resources = stage.resources.clone();
    resources.set_upload_budget(20_000);
    let counts = |stage: &mut Stage| {
        stage.renderer.wait_idle().unwrap();
        let stats = stage.renderer.stats();
        (stats.meshes, stats.effects, stats.textures, stats.source_bytes)
    };
    let before = counts(&mut stage);
    let mut kept = resources.start_model_load(&path);
    for share in [0.0, 0.1, 0.5, 0.75] {
        let mut cancelled = resources.start_model_load(&path);
        while cancelled.progress() < share && cancelled.poll().unwrap().is_none() {
            stage.renderer.begin_frame().unwrap().submit().unwrap();
        }
    }
    for path in [broken, folder.path("missing.glb")] {
        let mut failed = resources.start_model_load(&path);
        finish(&mut stage, &mut failed);
        assert_eq!(failed.poll().unwrap_err(), ModelData::load(&path).unwrap_err());
        assert!(matches!(failed.poll(), Err(Error::File { .. })) && failed.progress() == 1.0);
    }
    finish(&mut stage, &mut kept);
    assert!(look(&mut stage, kept.poll().unwrap().unwrap())[1] > 200);
    drop(kept);
    // A cancelled loader drops what it has made when it notices.
    let began = Instant::now();
    while counts(&mut stage) != before {
        assert!(began.elapsed() < Duration::from_secs(120), "{:?}", counts(&mut stage));
    }
}
