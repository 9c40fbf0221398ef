//! What the renderer really allocates, counted by the allocator. Nothing else may run meanwhile,
//! so the tests take turns on the main thread.

mod support;

use std::alloc::System;

use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use support::*;
use twinframe::prelude::*;
use twinframe::sizeof_report;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Names the scene that this process is to count, in place of running the tests.
const SCENE: &str = "TWINFRAME_TEST_SCENE";

fn main() {
    if let Ok(scene) = std::env::var(SCENE) {
        return count_scene(&scene);
    }
    #[cfg_attr(not(feature = "capture"), expect(unused_mut))]
    let mut tests = trials![
        a_steady_frame_allocates_nothing,
        nothing_is_left_at_exit,
        one_more_mesh_or_effect_costs_what_the_report_says,
        one_more_object_costs_what_the_report_says,
        the_budget_predicts_the_memory_of_a_frame,
        an_event_costs_what_the_report_says,
        the_statistics_agree_with_the_allocator,
    ];
    #[cfg(feature = "capture")]
    tests.extend(trials![a_capture_past_its_limit_is_refused_before_anything_is_copied]);
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, tests)
        .exit();
}

fn live_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn draw_many(frame: &mut Frame, mesh: &Mesh, effects: &[Effect], number: usize, draws: usize) {
    for draw in number..number + draws {
        let place = Transform::at(0.0, 0.0, 0.01 * (draw % 97) as f32).scaled(0.01);
        // The budget is for draws that share no basis.
        let place = place.rotated([0.0, 0.0, 1.0], (draw % 2) as f32);
        frame.draw(mesh, &effects[draw % effects.len()], place);
    }
}

fn run_frames(stage: &mut Stage, effects: &[Effect], frames: usize, draws: usize) {
    for n in 0..frames {
        let mut frame = stage.renderer.begin_frame().unwrap();
        draw_many(&mut frame, &stage.square, effects, n, draws);
        frame.submit().unwrap();
    }
}

fn a_steady_frame_allocates_nothing() {
    for threads in [true, false] {
        let mut stage = Stage::with(config().render_thread(threads));
        let base = EffectData::vertex_color;
        let effects = [base(), base().blend(Blend::Alpha), base().depth_test(false)];
        let effects = effects.map(|data| stage.effect(data));
        let target = stage.texture(TextureData::target([8, 8], TextureFormat::Srgba8));
        let body = "TF_CONSTANTS Fade { float fade; }; TF_TEXTURE(0) sampler2D picture;
            void main() { pixel = fade * texture(picture, uv); }";
        let post = stage.effect(fullscreen(body).constants(&0.0_f32).texture(0, &target));
        let vertex = "TF_PER_DRAW(0) float size; layout(location = 0) in vec3 at;
            layout(location = 0) out vec4 color;
            void main() { gl_Position = tf_local_to_clip(size * at); color = vec4(1); }";
        let sized = stage.effect(with_vertex_shader::<ColorVertex>(vertex));

        let (mut queue, mut palette) = (DrawQueue::new(), Palette::new([Color::RED; 9]));
        let sprite = twinframe::SpriteData::indexed([1, 1], [1], &palette).unwrap();
        let sprite = Sprite::upload(&stage.resources, sprite).unwrap();
        #[cfg(feature = "text")]
        let font = Font::built_in(&stage.resources);

        let passes = Passes::new(&stage.resources).unwrap();
        let scene = stage.resources.scene("").unwrap();
        let small = Transform::IDENTITY.scaled(0.01);
        let objects = effects.each_ref().map(|it| scene.insert(&stage.square, it, small).unwrap());
        #[cfg(feature = "models")]
        let mut crowd = {
            let model = stage.resources.model(walker()).unwrap();
            vec![(AnimationPlayer::new(model.tree()), PosedModel::new(&model)); 20]
        };

        #[cfg(feature = "lighting")]
        let mut showroom = Showroom::new(&stage.resources).unwrap();

        let mut run = |stage: &mut Stage, frames| {
            for n in 0..frames {
                post.set_constants(&(n as f32)).unwrap();
                passes.vertices.write(0, &Passes::squares()).unwrap();
                let mut frame = stage.renderer.begin_frame().unwrap();
                #[cfg(feature = "lighting")]
                showroom.draw(&mut frame).unwrap();
                passes.draw(&mut frame);
                objects.iter().for_each(|&it| scene.set_instance(it, small).unwrap());
                frame.draw_scene(&scene);
                frame.begin_view(View::new());
                draw_many(&mut frame, &stage.square, &effects, n, 3000);
                #[cfg(feature = "models")]
                for (player, body) in &mut crowd {
                    player.play(&body.model().tree().clips()[n % 3], 0.1);
                    player.advance(0.04);
                    body.set_pose(player.pose(0.5).unwrap()).unwrap();
                    body.draw(&mut frame, small);
                }
                frame.draw_fullscreen(&post);
                post.set_constants(&0.5_f32).unwrap();
                frame.draw_fullscreen(&post);
                palette.cycle(1..=8, 1);
                (0..100).for_each(|it| {
                    queue.draw_sprite(sprite.at([0.0; 2]).palette(&palette).layer(it % 3))
                });
                frame.draw_queue(&mut queue);
                #[cfg(feature = "text")]
                frame.draw_text(font.text("Steady text", 12.0).wrap(40.0));
                frame.fill_circle([9.0; 2], 3.0, Color::RED);
                frame.begin_view(View::new().target(&target));
                frame.add_light(Light::ambient(Color::RED, 1.0));
                frame.draw_with(&stage.square, &sized, Transform::IDENTITY, 0.5_f32);
                frame.submit().unwrap();
            }
        };
        // A channel makes its list of waiters the first time that a thread has to wait on it. With
        // low latency, each thread has to wait for the other.
        for low_latency in [true, false] {
            stage.renderer.set_low_latency(low_latency);
            run(&mut stage, 15);
        }
        let region = Region::new(HEAP);
        run(&mut stage, 50);
        let change = region.change();
        assert_eq!((change.allocations, change.reallocations), (0, 0), "threads: {threads}");
    }
}

/// `Stage` checks the GPU's side: its allocator's report, and the validation layer's.
fn nothing_is_left_at_exit() {
    let run = |threads| {
        let mut stage = Stage::with(config().render_thread(threads));
        let effects = [stage.effect(EffectData::default().two_sided(true))];
        run_frames(&mut stage, &effects, 3, 100);
        stage.picture(|_, _, _| ());
        stage.mesh(MeshData::cube(1.0, Color::RED));
    };
    // The built-in shaders, and the tables of the crates that park threads, are made once.
    run(true);
    let before = live_bytes();
    [true, false, true].into_iter().for_each(run);
    assert_eq!(live_bytes(), before);
}

#[track_caller]
fn assert_within_5_percent(what: &str, reported: usize, counted: usize) {
    println!("{what}: {reported} reported, {counted} counted");
    assert!(20 * reported.abs_diff(counted) <= counted, "{what}: {reported}, and not {counted}");
}

fn one_more_mesh_or_effect_costs_what_the_report_says() {
    fn check<T>(item: &str, contents: usize, make: impl Fn(&Stage) -> T) {
        // Arrays have more or less room to spare, as the count falls.
        for count in [1000, 1030, 4100, 9000] {
            let mut stage = Stage::with(config().render_thread(false));
            let _first = make(&stage);
            stage.renderer.wait_idle().unwrap();
            let before = live_bytes();
            let _handles = Vec::from_iter((0..count).map(|_| make(&stage)));
            stage.renderer.wait_idle().unwrap();
            let counted = (live_bytes() - before) / count - contents;
            assert_within_5_percent(
                item,
                number(&json!(sizeof_report())["per_item"][item]),
                counted,
            );
            assert!(counted <= 280, "{counted}");
        }
    }
    let geometry = 8 * size_of::<ColorVertex>() + 36 * size_of::<u16>();
    check("mesh", geometry, |stage| stage.mesh(MeshData::cube(1.0, Color::RED)));
    check("effect", 0, |stage| stage.effect(EffectData::default()));
}

fn one_more_object_costs_what_the_report_says() {
    let mut stage = Stage::with(config().render_thread(false));
    let count = 1 << 17;
    let [_, large] = [1, count].map(|count| {
        let (before, scene) = (live_bytes(), stage.resources.scene("").unwrap());
        (0..count).for_each(|_| {
            _ = scene.insert(&stage.square, &stage.plain, Transform::at(9.0, 0.0, 0.0))
        });
        (0..3).for_each(|_| _ = stage.picture(|frame, _, _| frame.draw_scene(&scene)));
        (live_bytes() - before, scene)
    });
    assert_within_5_percent(
        "object",
        number(&json!(sizeof_report())["per_item"]["object"]),
        large.0 / count,
    );
}

/// Each in a new process, since some of what is counted is made only once.
fn the_statistics_agree_with_the_allocator() {
    let scenes = "empty meshes effects materials labels textures draws sprites frozen text model \
        dropped buffers passes scene";
    for scene in scenes.split(' ') {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        assert!(again.env(SCENE, scene).status().unwrap().success(), "{scene}");
    }
}

fn count_scene(scene: &str) {
    let before = live_bytes();
    let mut renderer = Renderer::headless([64, 64], config().render_thread(true)).unwrap();
    let mut draw = build_scene(scene, renderer.resources());
    for _ in 0..6 {
        let mut frame = renderer.begin_frame().unwrap();
        draw(&mut frame);
        frame.submit().unwrap();
    }
    // The second counts what the first let go of.
    (0..2).for_each(|_| renderer.wait_idle().unwrap());
    let (counted, stats) = (live_bytes() - before, renderer.stats());
    assert_within_5_percent(scene, stats.cpu_memory.reserved_bytes, counted);
    if scene == "empty" {
        let fixed =
            |memory| budget("memory", memory).iter().map(|it| number(&it["fixed_bytes"])).sum();
        assert_within_5_percent("the fixed budget", fixed("cpu"), counted);
        let target = 4 * 64 * 64;
        assert_within_5_percent(
            "that of the GPU",
            fixed("gpu"),
            stats.gpu_memory.used_bytes - target,
        );
    }
}

fn build_scene(scene: &str, resources: &Resources) -> Box<dyn FnMut(&mut Frame)> {
    fn keep<T: 'static>(count: usize, make: impl FnMut(usize) -> T) -> Box<dyn FnMut(&mut Frame)> {
        // The handles are the program's own memory, and few of them could be told from the renderer's.
        (0..count).map(make).for_each(std::mem::forget);
        Box::new(|_| ())
    }
    let cube = || MeshData::lit_cube(1.0);
    let texture = |side| {
        resources
            .texture(Image::new([side; 2], vec![9; 4 * (side * side) as usize]).unwrap())
            .unwrap()
    };
    let pair = || (resources.mesh(cube()).unwrap(), resources.effect(Material::lit()).unwrap());
    let at = |n: usize| Transform::at(0.0, 0.0, 0.0).scaled(1e-3 + 1e-7 * n as f32);
    match scene {
        "empty" => keep(0, drop),
        "meshes" => keep(3000, |_| resources.mesh(MeshData::rectangle(1.0, 1.0, Color::RED))),
        "effects" => keep(3000, |_| resources.effect(EffectData::default())),
        "materials" => keep(500, |_| resources.effect(Material::lit().color_map(&texture(1)))),
        "labels" => {
            keep(3000, |n| resources.effect(EffectData::default().label(&format!("effect {n}"))))
        }
        "textures" => keep(50, |_| texture(64)),
        "buffers" => keep(500, |_| resources.buffer(BufferData::new(&[7_u8; 256]))),
        "scene" => {
            let ((mesh, effect), scene) = (pair(), resources.scene("").unwrap());
            let objects =
                Vec::from_iter((0..20_000).map(|n| scene.insert(&mesh, &effect, at(n)).unwrap()));
            let moving = objects[..500].to_vec();
            Box::new(move |frame| {
                moving.iter().for_each(|&it| scene.set_instance(it, at(0)).unwrap());
                frame.draw_scene(&scene);
            })
        }
        "passes" => {
            let all = Vec::from_iter((0..100).map(|_| Passes::new(resources).unwrap()));
            Box::new(move |frame| {
                for passes in &all {
                    frame.begin_view(View::new());
                    passes.draw(frame);
                }
            })
        }
        "dropped" => keep(1, |_| drop(Vec::from_iter((0..3000).map(|_| pair())))),
        "draws" => {
            let (mesh, effect) = pair();
            Box::new(move |frame| (0..20_000).for_each(|n| frame.draw(&mesh, &effect, at(n))))
        }
        "sprites" => {
            let sprite = Sprite::new(&texture(1));
            Box::new(move |frame| (0..5000).for_each(|_| frame.draw_sprite(sprite.at([0.0; 2]))))
        }
        "frozen" => {
            let ((mesh, effect), mut queue) = (pair(), DrawQueue::new());
            (0..2000).for_each(|n| queue.draw(&mesh, &effect, at(n)));
            let frozen = queue.freeze(resources).unwrap();
            Box::new(move |frame| frame.draw_frozen(&frozen))
        }
        #[cfg(feature = "text")]
        "text" => {
            let (font, text) = (Font::built_in(resources), String::from_iter('!'..'~'));
            Box::new(move |frame| {
                [12.0, 40.0].into_iter().for_each(|size| frame.draw_text(font.text(&text, size)))
            })
        }
        #[cfg(feature = "models")]
        "model" => keep(20, |_| {
            resources
                .model(ModelData::load("tests/corpus/template/house.glb").unwrap())
                .unwrap()
                .parts()
                .iter()
                .map(|it| (it.mesh.clone(), it.effect.clone()))
                .collect::<Vec<_>>()
        }),
        // Its feature is off.
        _ => keep(0, drop),
    }
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The budget's items that have this value.
fn budget(key: &str, value: &str) -> Vec<Value> {
    let report = json!(sizeof_report());
    report["budget"]["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it[key] == value)
        .cloned()
        .collect()
}

fn the_budget_predicts_the_memory_of_a_frame() {
    let mut stage = Stage::new();
    // The fixed part of the budget is all in use by the smaller number.
    let (effects, few, many) = ([stage.plain.clone()], 1 << 13, 1 << 16);
    let mut measure = |draws| {
        // Two frames at a time, so that both snapshots are used.
        while stage.renderer.stats().cpu_memory.used_bytes < 2 * 64 * draws + 1 {
            run_frames(&mut stage, &effects, 4, draws);
            stage.renderer.wait_idle().unwrap();
        }
        (live_bytes(), stage.renderer.stats())
    };
    let ((heap_before, before), (heap_after, after)) = (measure(few), measure(many));

    let draws = many - few;
    let predicted = |memory| -> usize {
        budget("memory", memory).iter().map(|it| draws * number(&it["per_draw_bytes"])).sum()
    };
    let reported = after.cpu_memory.reserved_bytes - before.cpu_memory.reserved_bytes;
    assert_within_5_percent("a draw in main memory", predicted("cpu"), heap_after - heap_before);
    if cfg!(target_pointer_width = "64") {
        assert!((heap_after - heap_before).abs_diff(predicted("cpu")) < 4096);
    }
    assert!((heap_after - heap_before).abs_diff(reported) < 4096);
    let gpu = after.gpu_memory.used_bytes - before.gpu_memory.used_bytes;
    assert_within_5_percent("a draw on the GPU", predicted("gpu"), gpu);
}

fn an_event_costs_what_the_report_says() {
    let region = Region::new(HEAP);
    let _event = crossbeam_channel::bounded::<twinframe::Snapshot>(2);
    let allocated = region.change().bytes_allocated;
    let events = &budget("name", "events")[0];
    let [reported, counted] =
        [number(&events["fixed_bytes"]), number(&events["count"]) * allocated];
    assert_within_5_percent("events", reported, counted);
    if cfg!(target_pointer_width = "64") {
        assert_eq!(reported, counted);
    }
}

#[cfg(feature = "capture")]
fn a_capture_past_its_limit_is_refused_before_anything_is_copied() {
    let mut stage = Stage::with(config().keep_sources(false));
    // The same texels each time, and a mesh that would be copied before them.
    let data = TextureData::new([8192, 8192], TextureFormat::R8, vec![0; 1 << 26]).unwrap();
    let sprites = [(); 16].map(|()| {
        stage.renderer.wait_idle().unwrap();
        Sprite::new(&stage.texture(data.clone()))
    });
    let corner = ColorVertex::new([0.0; 3], Color::RED);
    let mesh = stage.mesh(MeshData::new(vec![corner; 1 << 20], [0, 1, 2]).unwrap());
    stage.renderer.wait_idle().unwrap();

    let region = Region::new(HEAP);
    let mut frame = stage.renderer.begin_frame().unwrap();
    let capture = frame.capture();
    frame.draw(&mesh, &stage.plain, Transform::IDENTITY);
    sprites.iter().for_each(|sprite| frame.draw_sprite(sprite.at([99.0; 2])));
    let refusal = frame.submit().and_then(|()| stage.renderer.wait_idle()).unwrap_err();
    assert!(refusal.to_string().contains("limit of 1024 MiB: it has 1040 MiB"), "{refusal}");
    assert!(capture.wait().is_err() && region.change().bytes_allocated < 1 << 20);
}
