//! Meshes and effects: made anywhere, of any size, and dropped at any time.

use twinframe::Error;
use twinframe::prelude::*;

use crate::support::*;

/// A square whose corners come after many unused vertices.
fn padded_square(unused: u32, color: Color) -> MeshData {
    let mut vertices = vec![ColorVertex::new([0.0; 3], Color::BLACK); unused as usize];
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    vertices.extend(corners.map(|[x, y]| ColorVertex::new([x, y, 0.0], color)));
    MeshData::new(vertices, [0, 1, 2, 0, 2, 3].map(|corner| unused + corner)).unwrap()
}

#[test]
fn what_other_threads_make_can_be_drawn_at_once() {
    let mut stage = Stage::new();
    let (made, received) = std::sync::mpsc::sync_channel(0);
    std::thread::scope(|scope| {
        for thread in 0..3 {
            let (resources, made) = (stage.resources.clone(), made.clone());
            scope.spawn(move || {
                for n in 0..10 {
                    let color = Color::from_bytes([80 * thread, 20 * n, 0, 255]);
                    let mesh = resources.mesh(padded_square(n.into(), color)).unwrap();
                    let effect = resources.effect(EffectData::default().two_sided(n % 2 == 0));
                    made.send((mesh, effect.unwrap(), [80 * thread, 20 * n, 0])).unwrap();
                }
            });
        }
        drop(made);
        for (mesh, effect, color) in received {
            let picture = stage.picture(move |frame, _, _| frame.draw_pairs(&[mesh], &[effect]));
            assert_near(middle(&picture), color);
        }
    });
    let stats = stage.renderer.stats();
    assert_eq!((stats.frames, stats.meshes, stats.effects), (30, 1, 1));
}

#[test]
fn a_mesh_larger_than_the_staging_ring_is_drawn_and_its_memory_comes_back() {
    let mut stage = Stage::new();
    stage.picture(|frame, square, plain| frame.draw(square, plain, Transform::IDENTITY));
    let before = stage.renderer.stats().gpu_memory.used_bytes;

    let large = stage.mesh(padded_square(600_000, Color::GREEN));
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(&large, plain, Transform::at(-0.5, 0.0, 0.0));
        frame.draw(square, plain, Transform::at(0.5, 0.0, 0.0));
    });
    assert_eq!([rgb(&picture, 16, 32), rgb(&picture, 48, 32)], [GREEN, WHITE]);

    drop(large);
    stage.renderer.wait_idle().unwrap();
    let memory = stage.renderer.stats().gpu_memory;
    assert_eq!(memory.used_bytes, before);
    assert!(memory.peak_bytes >= before + 600_000 * 16);
}

#[test]
fn uploads_need_no_frame_and_freed_ranges_are_used_again() {
    for threads in [true, false] {
        let mut stage = Stage::with(config().render_thread(threads));
        let mut used = Vec::new();
        for _ in 0..20 {
            let _mesh = stage.mesh(padded_square(10_000, Color::RED));
            stage.renderer.wait_idle().unwrap();
            used.push(stage.renderer.stats().gpu_memory.used_bytes);
        }
        assert!(used.iter().all(|&bytes| bytes <= used[0] + (2 << 20)), "{used:?}");
    }
}

#[test]
fn empty_meshes_and_transforms_that_are_not_numbers_draw_nothing() {
    let mut stage = Stage::new();
    let empty = stage.mesh(MeshData::new::<ColorVertex, u16>([], []).unwrap());
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let picture = stage.picture(|frame, square, plain| {
        for effect in [plain, &glass] {
            frame.draw(&empty, effect, Transform::IDENTITY);
            frame.draw(square, effect, Transform::IDENTITY.scaled(f32::NAN));
            frame.draw(square, effect, Transform::IDENTITY.scaled(0.0));
        }
    });
    assert_picture(&picture, |_, _| BLACK);
}

#[test]
fn handles_outlive_their_renderer() {
    let stage = Stage::new();
    let (resources, square) = (stage.resources.clone(), stage.square.clone());
    drop(stage);
    assert_eq!(resources.effect(EffectData::default()), Err(Error::ShutDown));
    std::thread::spawn(move || drop(square)).join().unwrap();
}
