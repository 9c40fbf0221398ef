//! Captures and read-backs: the Vulkan work that they take, and drivers that do not do theirs.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use ash::vk::{self, Result as Code};
use twinframe::prelude::*;
use twinframe::{Capture, Error, HiddenReason, Result};

use super::scene::Scene;
use super::seam::{self, Call};
use crate::support::*;

fn capture(stage: &mut Stage, build: impl FnOnce(&mut Frame)) -> Result<Capture> {
    let mut capture = None;
    stage.picture(|frame, _, _| {
        capture = Some(frame.capture());
        build(frame);
    });
    capture.unwrap().wait()
}

pub fn ten_times_the_targets_take_ten_times_the_work_to_explain() {
    seam::play(Call::run);
    let mut stage = Stage::new();
    let texture = stage.texture(TextureData::new([1, 1], TextureFormat::Rgba8, [255; 4]).unwrap());
    let effects = vec![showing(&texture); 30].into_iter().map(|data| stage.effect(data));
    let effects = Vec::from_iter(effects);
    let [few, many] = [3, 30].map(|count| {
        let target = || stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Rgba8));
        let targets = Vec::from_iter(std::iter::repeat_with(target).take(count));
        let capture = capture(&mut stage, |frame| {
            for (target, effect) in targets.iter().zip(&effects) {
                frame.begin_view(View::new().target(target));
                frame.draw_fullscreen(effect);
                frame.draw_fullscreen(effect);
            }
        });
        let capture = capture.unwrap();
        seam::play(Call::run);
        let hidden = capture.explain_hidden(&config()).unwrap();
        let hidden = Vec::from_iter(hidden.iter().map(|it| it.hidden));
        assert_eq!(hidden, vec![Some(HiddenReason::Behind); count]);
        assert_eq!(capture.explain([0, 0], &config()).unwrap().len(), 2 * count);
        ["vkCmdBeginRendering", "vkUpdateDescriptorSets"].map(seam::count)
    });
    for (few, many) in few.into_iter().zip(many) {
        assert!(few < many && many <= 10 * few, "{few} calls became {many}");
    }
}

/// One white sprite, with no copy in main memory.
fn unkept_queue(stage: &Stage) -> FrozenQueue {
    let mut queue = DrawQueue::new().keep_source(false);
    queue.fill_rect([0.0, 0.0, 64.0, 64.0], Color::WHITE);
    queue.freeze(&stage.resources).unwrap()
}

/// As the null driver does.
pub fn what_a_driver_does_not_copy_back_is_zeros() {
    static DROPS_COPIES: AtomicBool = AtomicBool::new(false);
    seam::play(|call| match call.name {
        "vkCmdCopyBuffer" | "vkCmdCopyImageToBuffer" if DROPS_COPIES.load(SeqCst) => Code::SUCCESS,
        _ => call.run(),
    });
    let mut stage = Stage::new();
    let queue = unkept_queue(&stage);
    let white = TextureData::new([SIDE, SIDE], TextureFormat::Rgba8, vec![255; 4 * 64 * 64]);
    let white = stage.texture(white.unwrap());
    // Each read-back takes memory that this one has filled.
    assert!(stage.read(&white, |frame, _, _| frame.draw_frozen(&queue)).bytes() == [255; 16384]);

    DROPS_COPIES.store(true, SeqCst);
    let capture = capture(&mut stage, |frame| frame.draw_frozen(&queue)).unwrap();
    assert_eq!(capture.info().sprites, 1);
    assert!(stage.read(&white, |_, _, _| {}).bytes() == [0; 16384]);
    assert_picture(&stage.picture(|frame, _, _| frame.draw_frozen(&queue)), |_, _| BLACK);
}

pub fn a_frozen_queue_that_comes_back_corrupt_is_an_error() {
    static MISREADS: AtomicBool = AtomicBool::new(false);
    seam::play(|call| match call.name {
        // The sprite's white tint lands where its texture slots belong.
        "vkCmdCopyBuffer" if MISREADS.load(SeqCst) => {
            let size = call.read::<vk::BufferCopy>(4).size;
            call.run_with(4, &vk::BufferCopy { src_offset: 0, dst_offset: 4, size: size - 4 })
        }
        _ => call.run(),
    });
    let mut stage = Stage::new();
    let queue = unkept_queue(&stage);
    stage.renderer.wait_idle().unwrap();
    MISREADS.store(true, SeqCst);
    let mut frame = stage.renderer.begin_frame().unwrap();
    let capture = frame.capture();
    frame.draw_frozen(&queue);
    let error = frame.submit().and_then(|()| stage.renderer.wait_idle()).unwrap_err();
    assert!(matches!(&error, Error::Capture { cause, .. } if cause.contains("corrupt")), "{error}");
    assert!(capture.wait().is_err());
    assert_picture(&stage.picture(|frame, _, _| frame.draw_frozen(&queue)), |_, _| WHITE);
}

pub fn a_buffer_is_whole_though_the_driver_asks_for_less_memory() {
    seam::play(|call| {
        let code = call.run();
        if call.name == "vkGetBufferMemoryRequirements" {
            call.edit(2, |it: &mut vk::MemoryRequirements| it.size = it.size.min(4096));
        }
        code
    });
    let mut stage = Stage::new();
    let scene = Scene::new(&stage.resources).unwrap();
    assert_eq!(Scene::colors(&stage.picture(|frame, _, _| scene.draw(frame))), Scene::WHOLE);
}

pub fn rewind_has_the_frames_on_both_sides_of_a_lost_device() {
    seam::play(Call::run);
    let mut stage = Stage::with(config().rewind(std::time::Duration::MAX));
    let trail = stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Srgba8));
    let post = stage.effect(showing(&trail));
    let pictures = Vec::from_iter((0..5).map(|number| {
        if number == 3 {
            seam::lose_device();
        }
        stage.picture(|frame, _, _| {
            frame.draw_fullscreen(&post);
            frame.begin_view(View::new().target(&trail));
            frame.fill_rect([number as f32, 0.0, 1.0, 1.0], Color::RED);
        })
    }));
    assert_eq!(
        [rgb(&pictures[2], 0, 0), rgb(&pictures[4], 0, 0), rgb(&pictures[4], 3, 0)],
        [RED, BLACK, RED]
    );
    let mut replay =
        twinframe::Replay::new(&stage.resources, &stage.renderer.rewind().capture().unwrap())
            .unwrap();
    for (number, picture) in pictures.iter().enumerate() {
        replay.seek(number).unwrap();
        let replayed = stage.picture(|frame, _, _| replay.draw(frame));
        match number {
            // As the lost device was given it, with the trail that the new one lacked.
            3 => assert_picture(&replayed, |x, y| if x <= 3 && y == 0 { RED } else { BLACK }),
            _ => assert!(replayed == *picture, "frame {number}"),
        }
    }
}
