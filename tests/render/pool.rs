//! Meshes whose contents change.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use twinframe::prelude::*;
use twinframe::{Error, Image};

use crate::support::*;

/// Fills one of the picture's 8 columns. It takes `padding` more vertices than it needs.
fn stripe(column: usize, [r, g, b]: [u8; 3], padding: u32) -> MeshData {
    let (left, color) = (column as f32 / 4.0 - 1.0, Color::from_bytes([r, g, b, 255]));
    let corners = [[left, -1.0], [left + 0.25, -1.0], [left + 0.25, 1.0], [left, 1.0]];
    let mut vertices = vec![ColorVertex::new([left, 0.0, 0.0], Color::BLACK); padding as usize];
    vertices.extend(corners.map(|[x, y]| ColorVertex::new([x, y, 0.0], color)));
    MeshData::new(vertices, [0, 1, 2, 0, 2, 3].map(|corner| padding + corner)).unwrap()
}

fn empty() -> MeshData {
    MeshData::empty::<ColorVertex>().unwrap()
}

fn show(stage: &mut Stage, meshes: &[Mesh]) -> (twinframe::Result<()>, Image) {
    stage.try_picture(|frame, _, plain| {
        meshes.iter().for_each(|mesh| frame.draw(mesh, plain, Transform::IDENTITY));
    })
}

/// Validation cannot see a range being reused too soon, so the GPU is kept far behind.
#[test]
fn a_slow_gpu_draws_each_frames_own_meshes_while_they_are_replaced_and_compacted() {
    for threads in [true, false] {
        let mut stage = Stage::with(config().render_thread(threads).compaction_budget(48 << 10));
        let body = "void main() {
            float sum = 0;
            for (int n = 0; n < 600; n++) sum += sin(sum + uv.x);
            pixel = vec4(0, 0, 0, sum);
        }";
        let slow = stage.effect(fullscreen(body));
        let meshes = [(); 8].map(|()| stage.mesh(empty()));
        let (mut colors, mut random) = ([BLACK; 8], fastrand::Rng::with_seed(3));

        let frames = (0..160).map(|n| {
            // A burst of large meshes makes pages that compaction then has to empty. The first
            // columns seldom change, so it is compaction that moves them.
            let is_burst = n % 80 < 2;
            for column in if is_burst { 0..8 } else { 4..8 } {
                let most = if is_burst && column >= 4 { 90_000 } else { 9000 };
                let is_gone = column >= 4 && random.u32(..8) == 0;
                colors[column] = if is_gone { BLACK } else { [(); 3].map(|()| random.u8(..)) };
                let new = stripe(column, colors[column], random.u32(most / 2..most));
                meshes[column].replace(if is_gone { empty() } else { new }).unwrap();
            }
            let mut frame = stage.renderer.begin_frame().unwrap();
            frame.draw_fullscreen(&slow);
            frame.begin_view(View::new());
            meshes.iter().for_each(|mesh| frame.draw(mesh, &stage.plain, Transform::IDENTITY));
            let seen = (frame.screenshot(), frame.read_pool(), colors);
            frame.submit().unwrap();
            seen
        });

        let mut moved = Vec::new();
        for (screenshot, map, colors) in Vec::from_iter(frames) {
            assert_picture(&screenshot.wait().unwrap(), |x, _| colors[x as usize / 8]);
            moved.push(map.wait().unwrap().totals.compacted_bytes);
        }
        assert!(moved.is_sorted() && moved.windows(2).all(|pair| pair[1] - pair[0] <= 48 << 10));
        moved.dedup();
        assert!(moved.len() > 10, "compaction ran in {} frames", moved.len());
    }
}

#[test]
fn meshes_that_another_thread_replaces_together_change_in_the_same_frame() {
    let mut stage = Stage::new();
    let meshes = [0, 1].map(|column| stage.mesh(stripe(column, RED, 0)));
    let (resources, is_over) = (stage.resources.clone(), AtomicBool::new(false));
    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            for n in (0..).take_while(|_| !is_over.load(Relaxed)) {
                let new = |column| stripe(column, [255, 5 * (n % 51) as u8, 0], n % 300);
                resources.replace_meshes(meshes.iter().zip([0, 1].map(new))).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(50));
            }
        });
        let seen = Vec::from_iter((0..100).map(|_| show(&mut stage, &meshes)));
        is_over.store(true, Relaxed);
        seen
    });
    for (submitted, picture) in &seen {
        let [left, right] = [4, 12].map(|x| rgb(picture, x, 9));
        assert!(submitted.is_ok() && left == right && left[0] == 255, "{left:?} beside {right:?}");
    }
    assert!(seen.iter().any(|it| it.1 != seen[0].1));
}

#[test]
fn without_room_the_game_is_told_and_the_whole_group_keeps_its_old_contents() {
    let mut stage = Stage::with(config().render_thread(false).pool_limit(1 << 20));
    let meshes = [0, 1].map(|column| stage.mesh(stripe(column, RED, 100)));
    let group = |padding| meshes.iter().zip([stripe(0, GREEN, 0), stripe(1, GREEN, padding)]);

    stage.resources.replace_meshes(group(100_000)).unwrap();
    let (submitted, picture) = show(&mut stage, &meshes);
    assert!(matches!(submitted, Err(Error::OutOfMemory { .. })), "{submitted:?}");
    assert_picture(&picture, patch([0, 0, 16, SIDE], RED));
    assert!(meshes.iter().all(Mesh::needs_data) && !stage.square.needs_data());

    stage.resources.replace_meshes(group(30_000)).unwrap();
    let (submitted, picture) = show(&mut stage, &meshes);
    assert!(submitted.is_ok() && !meshes.iter().any(Mesh::needs_data));
    assert_picture(&picture, patch([0, 0, 16, SIDE], GREEN));
}

#[test]
fn contents_of_another_kind_or_for_another_renderer_change_nothing() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let meshes = [stage.mesh(stripe(0, RED, 0))];
    let wrong = [
        (&meshes[0], MeshData::empty::<ModelVertex>().unwrap(), "ModelVertex"),
        (&other.square, empty(), "another renderer"),
    ];
    for (mesh, data, cause) in wrong {
        let error = stage.resources.replace_meshes([(&meshes[0], empty()), (mesh, data)]);
        assert!(
            matches!(&error, Err(it @ Error::Replace { .. }) if it.to_string().contains(cause))
        );
    }
    assert_picture(&show(&mut stage, &meshes).1, patch([0, 0, 8, SIDE], RED));
}
