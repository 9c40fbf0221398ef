//! Many frames in a row: none is lost, reordered or disturbed by the next.

use std::sync::mpsc;

use twinframe::prelude::*;
use twinframe::{Error, Image};

use crate::support::*;

/// A run in which everything changes all the time, with no waiting between frames.
fn busy_run(config: Config) -> Vec<Image> {
    let mut stage = Stage::with(config);
    let mut rng = fastrand::Rng::with_seed(12);
    let mut random = move || rng.f32();
    let blends = [Blend::Opaque, Blend::Alpha, Blend::Additive];
    let effects = blends.map(|blend| stage.effect(EffectData::vertex_color().blend(blend)));
    let mut meshes = vec![stage.square.clone(); 5];
    let screenshots = (0..30).map(|n| {
        meshes[n % 5] = stage.mesh(MeshData::cube(random(), [random(), random(), random()]));
        stage.renderer.resize([SIDE + n as u32 / 10, SIDE]).unwrap();
        let mut frame = stage.renderer.begin_frame().unwrap();
        for draw in 0..20 * n {
            let turned = Transform::IDENTITY.rotated([random(), 1.0, random()], 6.0 * random());
            let place = turned.translated([random() - 0.5, random() - 0.5, random()]);
            let tint = [random(), random(), random(), random()];
            frame.draw(&meshes[draw % 5], &effects[draw % 3], place.tinted(tint));
        }
        let screenshot = frame.screenshot();
        frame.submit().unwrap();
        screenshot
    });
    Vec::from_iter(screenshots).into_iter().map(|screenshot| screenshot.wait().unwrap()).collect()
}

#[test]
fn threads_no_threads_and_low_latency_give_identical_bytes() {
    let threaded = busy_run(config());
    assert!(threaded.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(threaded == busy_run(config().render_thread(false)));
    assert!(threaded == busy_run(config().low_latency(true)));
}

/// Validation cannot see the CPU overwrite what the GPU is still reading, so the GPU is kept far
/// behind, and the pixels are checked.
#[test]
fn a_slow_gpu_still_draws_each_frame_as_it_was_submitted() {
    let mut stage = Stage::new();
    let overlay = stage.effect(EffectData::vertex_color().depth_test(false));
    let screenshots = Vec::from_iter((0..24).map(|n| {
        // The mesh is dropped while its frame is in flight, and its memory is soon wanted again.
        let mesh =
            stage.mesh(MeshData::rectangle(1.0, 1.0, Color::from_bytes([10 * n, 0, 9, 255])));
        let mut frame = stage.renderer.begin_frame().unwrap();
        for _ in 0..300 {
            frame.draw(
                &stage.square,
                &overlay,
                Transform::IDENTITY.scaled(2.0).tinted(Color::BLACK),
            );
        }
        frame.set_camera(Camera::default().placed(Transform::at(0.0, f32::from(n % 2) / 2.0, 0.0)));
        frame.draw(&mesh, &overlay, Transform::at(f32::from(n) / 32.0 - 0.5, 0.0, 0.0));
        let screenshot = frame.screenshot();
        frame.submit().unwrap();
        screenshot
    }));
    for (screenshot, n) in screenshots.into_iter().zip(0..) {
        let top = 16 + 16 * (n % 2);
        let expected = patch([n, top, n + 32, top + 32], [10 * n as u8, 0, 9]);
        assert_picture(&screenshot.wait().unwrap(), expected);
    }
}

#[test]
fn a_screenshot_arrives_with_no_further_call_on_the_renderer() {
    let mut stage = Stage::new();
    let mut frame = stage.renderer.begin_frame().unwrap();
    frame.set_background(Color::GREEN);
    let (first, second) = (frame.screenshot(), frame.screenshot());
    frame.submit().unwrap();
    let elsewhere = std::thread::spawn(|| first.wait()).join().unwrap().unwrap();
    assert_eq!((middle(&elsewhere), middle(&second.wait().unwrap())), (GREEN, GREEN));
}

#[test]
fn a_dropped_frame_is_not_drawn_and_gives_its_snapshot_back() {
    let mut stage = Stage::new();
    for _ in 0..5 {
        let mut frame = stage.renderer.try_begin_frame().unwrap().unwrap();
        frame.draw(&stage.square, &stage.plain, Transform::IDENTITY);
    }
    assert_eq!(middle(&stage.picture(|_, _, _| ())), BLACK);
    assert_eq!(stage.renderer.stats().frames, 1);
}

#[test]
fn on_ready_drives_a_loop_that_never_waits_for_the_renderer() {
    for threads in [true, false] {
        let (wake, woken) = mpsc::channel();
        let mut stage =
            Stage::with(config().render_thread(threads).on_ready(move || _ = wake.send(())));
        let mut submitted = 0;
        while submitted < 50 {
            match stage.renderer.try_begin_frame().unwrap() {
                Some(frame) => submitted += frame.submit().map(|()| 1).unwrap(),
                None => woken.recv().unwrap(),
            }
        }
        while !stage.renderer.poll_shutdown().unwrap() {
            woken.recv().unwrap();
        }
        assert_eq!(stage.renderer.stats().frames, 50);
        assert_eq!(stage.renderer.begin_frame().unwrap_err(), Error::ShutDown);
    }
}

#[test]
fn a_frame_leaves_its_renderer_free_and_there_is_one_at_a_time() {
    for threads in [true, false] {
        let mut renderer = Renderer::headless([4, 4], config().render_thread(threads)).unwrap();
        let mut frame = renderer.begin_frame().unwrap();
        assert_eq!(renderer.try_begin_frame().unwrap_err(), twinframe::Error::FrameInProgress);
        renderer.resize([8, 8]).unwrap();
        renderer.wait_idle().unwrap();
        let square = MeshData::rectangle(2.0, 2.0, Color::RED);
        let square = renderer.resources().mesh(square).unwrap();
        let effect = renderer.resources().effect(EffectData::vertex_color()).unwrap();
        frame.draw(&square, &effect, Transform::IDENTITY);
        let picture = frame.screenshot();
        frame.submit().unwrap();
        assert_eq!(picture.wait(), Image::new([4, 4], [255, 0, 0, 255].repeat(16)));

        drop(renderer.begin_frame().unwrap());
        assert_eq!(renderer.begin_frame().unwrap().size(), Size::new(8, 8));
        renderer.shutdown().unwrap();
    }
}

#[test]
fn a_frame_that_outlives_its_renderer_is_refused() {
    for is_dropped in [true, false] {
        let mut renderer = Renderer::headless([4, 4], config()).unwrap();
        let mut frame = renderer.begin_frame().unwrap();
        let picture = frame.screenshot();
        renderer.shutdown().unwrap();
        let _kept = (!is_dropped).then_some(renderer);
        assert_eq!(frame.submit(), Err(twinframe::Error::ShutDown));
        assert_eq!(picture.wait(), Err(twinframe::Error::NoPicture));
    }
}
