//! The device is lost.

use ash::vk;
use twinframe::prelude::*;
use twinframe::{Error, limits};

use super::scene::{Scene, square};
use super::seam::{self, Call, LOST};
use crate::support::*;

fn start(config: Config) -> (Renderer, Scene) {
    seam::play(Call::run);
    let mut renderer = Renderer::headless([SIDE, SIDE], config).unwrap();
    let scene = Scene::new(renderer.resources()).unwrap();
    assert_eq!(look(&mut renderer, &scene), Scene::WHOLE);
    (renderer, scene)
}

fn look(renderer: &mut Renderer, scene: &Scene) -> [[u8; 3]; 3] {
    let screenshot = scene.shoot(renderer).unwrap();
    renderer.wait_idle().unwrap();
    Scene::colors(&screenshot.wait().unwrap())
}

fn end(mut renderer: Renderer) {
    renderer.shutdown().unwrap();
    seam::assert_clean("at the end");
}

pub fn the_next_frame_has_the_same_pixels_until_losses_come_too_often() {
    for threads in [true, false] {
        let (mut renderer, scene) = start(config().render_thread(threads));
        let font = Font::built_in(renderer.resources());
        let model = renderer.resources().model(walker()).unwrap();
        let (mut runner, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
        pose.sample(model.tree().clip("Run").unwrap(), 0.2)
            .and_then(|()| runner.set_pose(&pose))
            .unwrap();
        let mut map =
            TileMap::load(renderer.resources(), "examples/platformer/assets/level.tmx").unwrap();
        let mut picture = |renderer: &mut Renderer| {
            let mut frame = renderer.begin_frame()?;
            frame.set_camera_2d(Camera2d::new().zoom(0.3).blend_in_srgb(true));
            map.draw(&mut frame, 0.0)?;
            frame.draw_text(font.text("Still here", 40.0));
            scene.draw(&mut frame);
            runner.draw(&mut frame, Transform::at(-0.5, -1.0, 5.0));
            let screenshot = frame.screenshot();
            frame.submit().and_then(|()| renderer.wait_idle()).and_then(|()| screenshot.wait())
        };
        let before = picture(&mut renderer).unwrap();
        for _ in 0..limits::MAX_RECOVERIES_PER_MINUTE {
            assert_eq!(renderer.take_recovery(), None);
            seam::lose_device();
            assert!(picture(&mut renderer).unwrap() == before);
            assert_eq!(renderer.take_recovery().map(|it| it.needing_data), Some(0));
        }
        assert!(renderer.stats().recoveries == 3 && renderer.stats().source_bytes > 1 << 18);

        seam::lose_device();
        assert!(matches!(picture(&mut renderer), Err(Error::DeviceLost { .. })));
        assert!(matches!(renderer.shutdown(), Err(Error::DeviceLost { .. })));
        seam::assert_clean("after giving up");
    }
}

pub fn a_new_device_gets_a_new_instance_once_the_old_one_has_gone() {
    let (mut renderer, scene) = start(config());
    seam::play(|call| match call.name {
        "vkCreateInstance" if seam::count("vkDestroyInstance") == 0 => seam::HOST_MEMORY,
        _ => call.run(),
    });
    seam::lose_device();
    assert_eq!(look(&mut renderer, &scene), Scene::WHOLE);
    assert_eq!(["vkDestroyInstance", "vkCreateInstance"].map(seam::count), [1, 1]);
    end(renderer);
}

pub fn a_frame_that_is_drawn_again_sees_no_later_change() {
    let (mut renderer, scene) = start(config());
    let (go, gate) = crossbeam_channel::bounded(1);
    seam::play(move |call| match (call.name, call.number) {
        ("vkQueueSubmit2", 0) => gate.recv().map(|()| call.fail(LOST)).unwrap(),
        _ => call.run(),
    });
    let first = scene.shoot(&mut renderer).unwrap();
    scene.square.replace(square(Color::RED)).unwrap();
    scene.texture.write(scene.texture.size(), &[255; 16]).unwrap();
    go.send(()).unwrap();
    assert_eq!(Scene::colors(&first.wait().unwrap()), Scene::WHOLE);
    assert_eq!(look(&mut renderer, &scene), [RED, BLACK, WHITE]);
    assert_eq!(renderer.stats().recoveries, 1);
    end(renderer);
}

pub fn without_sources_the_game_is_told_what_to_supply_again() {
    let (mut renderer, mut scene) = start(config().keep_sources(false));
    assert_eq!(renderer.stats().source_bytes, 0);
    let needs =
        |it: &Scene| [it.square.needs_data(), it.frozen.needs_data(), it.texture.needs_data()];
    assert_eq!(needs(&scene), [false; 3]);
    seam::lose_device();
    assert_eq!(look(&mut renderer, &scene), [BLACK; 3]);
    assert_eq!((renderer.take_recovery().unwrap().needing_data, needs(&scene)), (3, [true; 3]));

    // Two of them are kept this time.
    scene.square.replace(square(Color::WHITE).keep_source(true)).unwrap();
    let queue = DrawQueue::new().keep_source(true);
    scene.frozen = Scene::freeze(queue, renderer.resources(), &scene.square, &scene.plain).unwrap();
    scene.texture.write(scene.texture.size(), &[0, 0, 255, 255].repeat(4)).unwrap();
    assert_eq!((look(&mut renderer, &scene), needs(&scene)), (Scene::WHOLE, [false; 3]));
    seam::lose_device();
    assert_eq!(look(&mut renderer, &scene), [WHITE, GREEN, BLACK]);
    assert_eq!(
        (renderer.take_recovery().unwrap().needing_data, needs(&scene)),
        (1, [false, false, true])
    );
    end(renderer);
}

pub fn one_resource_can_go_without_its_source() {
    let (mut renderer, scene) = start(config());
    scene.square.replace(square(Color::WHITE).keep_source(false)).unwrap();
    renderer.wait_idle().unwrap();
    seam::lose_device();
    assert_eq!(look(&mut renderer, &scene), [BLACK, BLACK, BLUE]);
    assert!(scene.square.needs_data() && !scene.texture.needs_data());
    end(renderer);
}

pub fn a_gpu_that_is_slow_to_come_back_is_waited_for_and_one_that_never_does_is_an_error() {
    for refusals in [2, usize::MAX] {
        let (mut renderer, scene) = start(config());
        seam::play(move |call| match call.name {
            "vkCreateDevice" if call.number < refusals => {
                ash::vk::Result::ERROR_INITIALIZATION_FAILED
            }
            _ => call.run(),
        });
        seam::lose_device();
        let picture = scene.shoot(&mut renderer).and_then(|it| it.wait());
        assert_eq!(
            picture.ok().as_ref().map(Scene::colors),
            (refusals == 2).then_some(Scene::WHOLE)
        );
        assert_eq!(renderer.shutdown().is_err_and(|error| error.is_fatal()), refusals > 2);
        seam::assert_clean("at the end");
    }
}

pub fn what_was_refused_before_a_loss_stays_out_after_it() {
    let (mut renderer, scene) = start(config().pool_limit(1 << 20));
    let resources = renderer.resources().clone();
    seam::play(|call| match call.name {
        "vkCreateImage" | "vkCreateGraphicsPipelines" => call.fail(seam::MEMORY),
        _ => call.run(),
    });
    let vertices = vec![ColorVertex::new([0.0; 3], Color::RED); 100_000];
    let mesh = resources.mesh(MeshData::new(vertices, [0, 1, 2]).unwrap()).unwrap();
    let texture = TextureData::new([1, 1], TextureFormat::R8, [0]).unwrap().keep_source(false);
    let texture = resources.texture(texture).unwrap();
    let _effect = resources.effect(EffectData::vertex_color().blend(Blend::Additive)).unwrap();
    assert!(matches!(renderer.wait_idle(), Err(Error::OutOfMemory { .. })));

    // That effect's pipeline alone is additive.
    seam::play(|call| {
        let is_additive = || {
            let info = call.read::<vk::GraphicsPipelineCreateInfo>(3);
            // SAFETY: a blend state has so many attachments.
            let blend = unsafe {
                info.p_color_blend_state
                    .as_ref()
                    .filter(|it| it.attachment_count > 0)
                    .map(|it| *it.p_attachments)
            };
            blend.is_some_and(|it| it.dst_color_blend_factor == vk::BlendFactor::ONE)
        };
        match call.name == "vkCreateGraphicsPipelines" && is_additive() {
            true => call.fail(seam::MEMORY),
            false => call.run(),
        }
    });
    seam::lose_device();
    texture.write(texture.size(), &[1]).unwrap();
    // It is tried again, and its failure stops nothing.
    let failure = scene.shoot(&mut renderer).err().or(renderer.wait_idle().err());
    assert!(matches!(failure, Some(Error::OutOfMemory { .. })));
    assert_eq!(look(&mut renderer, &scene), Scene::WHOLE);
    assert!(mesh.needs_data() && texture.needs_data());
    assert_eq!(renderer.take_recovery().unwrap().needing_data, 2);
    drop((mesh, texture));
    assert!(!resources.mesh(square(Color::RED)).unwrap().needs_data());
    end(renderer);
}

pub fn a_map_of_data_and_a_changed_effect_come_back_as_they_were() {
    let (mut renderer, _scene) = start(config());
    let resources = renderer.resources().clone();
    let [dim, white] =
        [128, 255].map(|it| resources.texture(Image::new([1, 1], [it; 4]).unwrap()).unwrap());
    let mesh = resources.mesh(MeshData::lit_rectangle(1.0, 2.0)).unwrap();
    let material = resources.effect(Material::lit()).unwrap();
    for number in 0..4 {
        if number == 2 {
            seam::lose_device();
        }
        let mut frame = renderer.begin_frame().unwrap();
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        for (occlusion, x) in [(&dim, -0.5), (&white, 0.5)] {
            material.set_texture(3, occlusion).unwrap();
            frame.draw(&mesh, &material, Transform::at(x, 0.0, 0.0));
        }
        let screenshot = frame.screenshot();
        frame.submit().and_then(|()| renderer.wait_idle()).unwrap();
        assert_picture(&screenshot.wait().unwrap(), |x, _| if x < 32 { [188; 3] } else { WHITE });
    }
    assert_eq!(renderer.stats().recoveries, 1);
    end(renderer);
}

pub fn buffers_and_parts_of_textures_come_back_and_what_only_the_gpu_wrote_is_named() {
    for keeps_sources in [true, false] {
        seam::play(Call::run);
        let mut stage = Stage::with(config().keep_sources(keeps_sources));
        let passes = Passes::new(&stage.resources).unwrap();
        let look = |stage: &mut Stage| {
            let picture = stage.picture(|frame, _, _| passes.draw(frame));
            (Passes::colors(&picture), Passes::frames_shown(&picture))
        };
        passes.frames.write(0, &2_u32).unwrap();
        assert_eq!([(); 2].map(|()| look(&mut stage)), [3, 4].map(|it| (Passes::WHOLE, it)));
        stage.renderer.wait_idle().unwrap();
        seam::lose_device();
        let (colors, frames) = look(&mut stage);
        assert!(stage.renderer.take_recovery().unwrap().needing_data > 0);
        assert_eq!(
            [&passes.frames, &passes.vertices].map(Buffer::needs_data),
            [true, !keeps_sources]
        );
        if keeps_sources {
            assert_eq!((colors, frames), (Passes::WHOLE, 3));
        } else {
            // Zeros ask for no workgroups.
            assert_eq!((colors[7], frames), (BLACK, 0));
        }
        passes.frames.write(0, &5_u32).unwrap();
        assert_eq!(look(&mut stage).1, 5 + u8::from(keeps_sources));
        assert!(!passes.frames.needs_data());
        drop(stage);
        seam::assert_clean("at the end");
    }
}

pub fn a_scene_comes_back_whole_with_the_edits_that_the_loss_interrupted() {
    for config in [config(), config().render_thread(false)] {
        seam::play(Call::run);
        let mut stage = Stage::with(config);
        let (scene, at) = (stage.resources.scene("").unwrap(), |x| Transform::at(x, 0.0, 0.0));
        let mesh = stage.mesh(MeshData::lit_rectangle(1.0, 2.0));
        let [red, green] =
            [Color::RED, Color::GREEN].map(|it| stage.effect(Material::unlit().color(it)));
        let [left, right] = [(&red, -0.5), (&green, 0.5)]
            .map(|(effect, x)| scene.insert(&mesh, effect, at(x)).unwrap());
        for colors in [[RED, GREEN], [GREEN, RED], [RED, GREEN]] {
            let picture = stage.picture(|frame, _, _| frame.draw_scene(&scene));
            assert_picture(&picture, |x, _| colors[x as usize / 32]);
            stage.renderer.wait_idle().unwrap();
            if stage.renderer.stats().recoveries < 2 {
                seam::lose_device();
            }
            let [a, b] = [left, right].map(|it| scene.instance(it).unwrap());
            scene.set_instance(left, b).and(scene.set_instance(right, a)).unwrap();
        }
        assert_eq!(stage.renderer.take_recovery().unwrap().needing_data, 0);
        drop(stage);
        seam::assert_clean("at the end");
    }
}

pub fn a_sky_is_filtered_again_and_the_lit_picture_comes_back() {
    seam::play(Call::run);
    let mut stage = Stage::new();
    let mut showroom = Showroom::new(&stage.resources).unwrap();
    let mut picture = || stage.picture(|frame, _, _| showroom.draw(frame).unwrap());
    let before = picture();
    seam::lose_device();
    // The frame that meets the loss has no light from the sky.
    picture();
    assert_picture(&picture(), |x, y| rgb(&before, x, y));
    assert_eq!(stage.renderer.stats().recoveries, 1);
}

pub fn a_gpu_that_is_stuck_for_good_keeps_nobody_waiting() {
    let waited = std::time::Duration::from_millis(50);
    let (mut renderer, scene) = start(config().shutdown_timeout(waited));
    seam::play(|call| match call.name {
        "vkWaitForFences" => ash::vk::Result::TIMEOUT,
        "vkDeviceWaitIdle" => loop {
            std::thread::park();
        },
        _ => call.run(),
    });
    let screenshot = scene.shoot(&mut renderer).unwrap();
    assert!(matches!(renderer.wait_idle(), Err(Error::GpuTimeout { .. })));
    assert_eq!(screenshot.wait(), Err(Error::NoPicture));
    let ended = renderer.shutdown();
    assert!(matches!(ended, Err(Error::ShutdownTimeout { waited: it, .. }) if it == waited));
}
