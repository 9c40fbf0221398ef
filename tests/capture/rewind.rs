//! Each frame of a rewind's capture replays with the pixels that it had, whatever changed on the way.

use std::time::Duration;

use twinframe::prelude::*;
use twinframe::{Capture, HiddenReason, Replay, limits};

use crate::support::*;
use crate::{cell, cell_middle, cell_rect};

/// The frames of these tests are a quarter of a second apart.
fn keeping(frames: u32) -> Config {
    config().rewind(Duration::from_millis(250) * frames)
}

fn play(
    stage: &mut Stage,
    frames: u32,
    mut build: impl FnMut(u32, &mut Frame, &Mesh, &Effect),
) -> Vec<Image> {
    let picture = |number| {
        stage.picture(|frame, square, plain| {
            frame.set_time(number as f32 / 4.0, 0.0);
            build(number, frame, square, plain);
        })
    };
    (0..frames).map(picture).collect()
}

fn saved(stage: &Stage) -> Capture {
    let folder = Folder::new();
    stage.renderer.rewind().capture().unwrap().save(folder.path("a.tfcap")).unwrap();
    Capture::load(folder.path("a.tfcap")).unwrap()
}

/// Forwards, each frame twice, and then out of order.
#[track_caller]
fn assert_replays(capture: &Capture, pictures: &[Image]) {
    assert_eq!((capture.frame_count(), capture.info().frames), (pictures.len(), pictures.len()));
    let (mut stage, last) = (Stage::new(), pictures.len() - 1);
    let mut replay = Replay::new(&stage.resources, capture).unwrap();
    for number in
        [last].into_iter().chain((0..=last).flat_map(|it| [it; 2])).chain([1, last, 0, last / 2])
    {
        replay.seek(number).unwrap();
        assert!(
            stage.picture(|frame, _, _| replay.draw(frame)) == pictures[number],
            "frame {number}"
        );
    }
}

#[test]
fn it_keeps_the_last_seconds_and_names_the_line_of_a_draw_that_showed_once() {
    for config in [keeping(6), keeping(6).render_thread(false)] {
        let mut stage = Stage::with(config);
        let line = line!() + 3;
        let pictures = play(&mut stage, 23, |number, frame, square, plain| {
            frame.draw(square, plain, cell(number % 8));
            (number == 19).then(|| frame.draw(square, plain, cell(12).tinted(Color::RED)));
        });
        stage.renderer.shutdown().unwrap();
        let capture = saved(&stage);
        assert_replays(&capture, &pictures[17..]);
        assert_eq!(
            (capture.frame_number(), capture.frame_seconds(0), capture.frame_seconds(6)),
            (5, Some(4.25), None)
        );

        let [before, glitch] = [1, 2].map(|it| capture.frame(it).unwrap());
        assert_eq!(before.explain(cell_middle(12), &crate::config()).unwrap(), []);
        assert_eq!(glitch.explain(cell_middle(12), &crate::config()).unwrap()[0].line, Some(line));
        let found = before.diff(&glitch);
        assert!(
            found.iter().any(|it| it.contains(&format!(":{line}): only in the second"))),
            "{found:#?}"
        );
        assert!(capture.frame(6).unwrap_err().to_string().contains("frames 0 to 5"));
    }
}

#[test]
fn every_kind_of_change_is_followed() {
    for (config, frames) in [(keeping(9).keep_sources(false), 27), (keeping(99), 12)] {
        let (mut stage, mut random) =
            (Stage::with(config), fastrand::Rng::with_seed(frames.into()));
        let resources = stage.resources.clone();
        let texture =
            stage.texture(TextureData::new([2, 1], TextureFormat::Srgba8, [200; 8]).unwrap());
        let (sprite, buffer) = (Sprite::new(&texture), stage.buffer(&[0.5_f32; 4]));
        let body =
            "TF_CONSTANTS Own { float green; }; TF_BUFFER(0) readonly buffer B { vec4 given; };
            void main() { if (uv.y < 0.9) discard; pixel = vec4(given.z, green, 0, 1); }";
        let strip = stage.effect(fullscreen(body).constants(&0.0_f32).buffer(0, &buffer));
        let (shape, scene) = (
            stage.mesh(MeshData::rectangle(1.0, 1.0, Color::RED)),
            resources.scene("heap").unwrap(),
        );
        let (paint, cube) = (stage.effect(Material::unlit()), stage.mesh(MeshData::lit_cube(1.0)));
        let (mut objects, mut frozen) = (Vec::new(), None);
        let pictures = play(&mut stage, frames, |number, frame, square, plain| {
            let mut color = || Color::rgb(random.f32(), random.f32(), random.f32());
            texture.write(Region::new(number as i32 % 2, 0, 1, 1), &color().to_bytes()).unwrap();
            buffer.write(8, &[color().r]).unwrap();
            if number % 3 == 0 {
                shape.replace(MeshData::rectangle(1.0, 1.0, color())).unwrap();
                paint.update_material(|it| it.color(color())).unwrap();
                let mut queue = DrawQueue::new();
                queue.fill_rect(cell_rect(3), color());
                queue.draw_sprite(sprite.fit(cell_rect(7)));
                frozen = Some(queue.freeze(&resources).unwrap());
            }
            // They all lie at one depth, so their order shows.
            let place = |random: &mut fastrand::Rng| {
                cell(8).translated([random.f32(), 0.0, 0.0]).tinted_bytes([
                    random.u8(..),
                    random.u8(..),
                    255,
                    255,
                ])
            };
            for _ in 0..if number % 3 == 1 { 0 } else { 3 } {
                let (mesh, effect) =
                    [(square, plain), (&shape, plain), (&cube, &paint)][random.usize(..3)];
                objects.push(scene.insert(mesh, effect, place(&mut random)).unwrap());
            }
            if number % 3 != 1 {
                scene.remove(objects.swap_remove(random.usize(..objects.len()))).unwrap();
            }
            let (first, was) = (objects[0], scene.instance(objects[0]).unwrap());
            scene
                .set_instance(first, was.transform().translated([0.0, 0.1, 0.0]).tinted(was.tint()))
                .unwrap();
            scene.set_instance(objects[random.usize(..objects.len())], place(&mut random)).unwrap();

            let passing =
                resources.mesh(MeshData::rectangle(1.0, random.f32(), Color::GREEN)).unwrap();
            frame.draw(&passing, plain, cell(0));
            frame.draw(&shape, plain, cell(1));
            frame.draw_sprite(sprite.fit(cell_rect(2)));
            frozen.iter().for_each(|it| frame.draw_frozen(it));
            (number % 5 != 4).then(|| frame.draw_scene(&scene));
            frame.draw_fullscreen(&strip);
            strip.set_constants(&random.f32()).unwrap();
        });
        assert_replays(
            &saved(&stage),
            &pictures[pictures.len() - if frames == 12 { 12 } else { 9 }..],
        );
    }
}

#[test]
fn what_the_gpu_carries_from_frame_to_frame_is_as_each_frame_found_it() {
    for (kept, frames) in [(5, 14), (9, 4)] {
        let mut stage = Stage::with(keeping(kept));
        let passes = Passes::new(&stage.resources).unwrap();
        let pictures = play(&mut stage, frames, |_, frame, _, _| passes.draw(frame));
        assert_eq!(Passes::frames_shown(&pictures[2]), 3);
        assert_replays(&saved(&stage), &pictures[frames.saturating_sub(kept) as usize..]);

        // One is baked once, one is added to, and two take turns to be read and then cleared.
        let mut stage = Stage::with(keeping(kept));
        let targets = [(); 4]
            .map(|()| stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Srgba8)));
        let [baked, trail, ..] = &targets;
        let pictures = play(&mut stage, frames, |number, frame, square, plain| {
            let [new, old] = [number, number + 1].map(|it| &targets[2 + it as usize % 2]);
            for (target, place) in [baked, trail, old].into_iter().zip(0..) {
                frame.draw_sprite(Sprite::new(target).fit([21.0 * place as f32, 0.0, 21.0, 64.0]));
            }
            let views = [(baked, number == 0), (trail, true), (new, true)];
            for (target, _) in views.into_iter().filter(|it| it.1) {
                let view = View::new().target(target);
                frame.begin_view(if target == trail { view } else { view.background(Color::BLUE) });
                frame.draw(square, plain, cell(number));
            }
        });
        let capture = saved(&stage);
        assert_replays(&capture, &pictures[frames.saturating_sub(kept) as usize..]);
        assert_eq!(capture.explain([26, 8], &config()).unwrap()[0].hidden, None::<HiddenReason>);
    }
}

#[test]
fn its_memory_stays_within_the_limit_and_it_keeps_no_resource_alive() {
    let mut stage = Stage::with(keeping(1000));
    let (resources, before) =
        (stage.resources.clone(), stage.renderer.stats().cpu_memory.used_bytes);
    let side = 2048;
    for number in 0..24 {
        let data =
            TextureData::new([side, side], TextureFormat::Rgba8, vec![number; 4 * 2048 * 2048]);
        let _unused = resources.texture(data.unwrap()).unwrap();
        stage.renderer.begin_frame().unwrap().submit().unwrap();
    }
    stage.renderer.wait_idle().unwrap();
    let stats = stage.renderer.stats();
    let grown = stats.cpu_memory.reserved_bytes - before;
    assert!(
        (limits::MAX_REWIND_BYTES / 2..limits::MAX_REWIND_BYTES + (8 << 20)).contains(&grown),
        "{grown}"
    );
    assert_eq!(stats.textures, 0);
    assert!((8..=17).contains(&stage.renderer.rewind().capture().unwrap().frame_count()));
}

#[test]
fn with_nothing_kept_it_says_why() {
    let cause = |stage: &Stage| stage.renderer.rewind().capture().unwrap_err().to_string();
    assert!(cause(&Stage::new()).contains("--rewind"));
    let mut stage = Stage::with(keeping(2));
    assert!(cause(&stage).contains("no frame"));
    let large = stage.texture(TextureData::target([4096, 3000], TextureFormat::Rgba16Float));
    play(&mut stage, 6, |number, frame, _, _| {
        (number == 0).then(|| frame.begin_view(View::new().target(&large).background(Color::RED)));
    });
    assert!(cause(&stage).contains("MAX_REWIND_BYTES"));
    drop(large);
    play(&mut stage, 2, |_, _, _, _| {});
    assert!(stage.renderer.rewind().capture().is_ok());
}

#[test]
fn a_slot_that_is_used_again_a_stall_and_a_frozen_material_that_begins_to_blend() {
    let mut stage = Stage::with(keeping(4));
    let (resources, cube, paint) = (
        stage.resources.clone(),
        stage.mesh(MeshData::lit_cube(1.0)),
        stage.effect(Material::unlit()),
    );
    let mut queue = DrawQueue::new();
    queue.draw(&cube, &paint, cell(0));
    let (frozen, mut buffer) =
        (queue.freeze(&resources).unwrap(), Some(stage.buffer(&[0_u32; 99])));
    let pictures = play(&mut stage, 11, |number, frame, _, _| {
        // Whichever has the keyframe, it writes past the end of the buffer that takes its slot.
        let old = buffer.take().unwrap();
        old.write(old.size() - 4, &1_u32).unwrap();
        drop(old);
        buffer = Some(resources.buffer(BufferData::zeroed(4 * (98 - number as usize))).unwrap());
        paint
            .update_material(|it| it.color(Color::RED.with_alpha([1.0, 0.5][number as usize % 2])))
            .unwrap();
        frame.draw_frozen(&frozen);
        frame.set_time(if number < 10 { number as f32 / 4.0 } else { 999.0 }, 0.0);
    });
    assert_replays(&saved(&stage), &pictures[7..]);
}
