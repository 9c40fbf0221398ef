//! Uploads within a budget, textures from their small levels up, and memory that is given back.

use twinframe::Preload;
use twinframe::prelude::*;

use crate::support::*;

/// With no render thread, uploads go only in `submit`, so a test can count them.
fn stage(budget: usize) -> Stage {
    let stage = Stage::with(config().deterministic(false).render_thread(false));
    stage.resources.set_upload_budget(budget);
    stage
}

/// Unlike [`Stage::picture`], it does not wait for all uploads.
fn shoot(stage: &mut Stage, build: impl FnOnce(&mut Frame)) -> Image {
    let mut frame = stage.renderer.begin_frame().unwrap();
    build(&mut frame);
    let screenshot = frame.screenshot();
    frame.submit().unwrap();
    screenshot.wait().unwrap()
}

fn filled(side: u32, [r, g, b]: [u8; 3]) -> Vec<u8> {
    [r, g, b, 255].repeat((side * side) as usize)
}

fn flat(side: u32, color: [u8; 3]) -> TextureData {
    TextureData::new([side; 2], TextureFormat::Srgba8, filled(side, color)).unwrap()
}

/// A square of side 1, among 1.6 MB of vertices.
fn heavy_square(color: Color) -> MeshData {
    let corners = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]];
    let vertices = Vec::from_iter((0..100_000).map(|n| ColorVertex::new(corners[n % 4], color)));
    MeshData::new(vertices, [0, 1, 2, 99_996, 99_998, 99_999]).unwrap()
}

#[test]
fn what_no_frame_uses_goes_within_the_budget_and_says_when_it_is_ready() {
    const BUDGET: u64 = 300_000;
    let mut stage = stage(BUDGET as usize);
    let (texture, mesh) =
        (stage.texture(flat(512, GREEN).mipmaps(true)), stage.mesh(heavy_square(Color::RED)));
    let (buffer, effect) = (stage.buffer(&vec![7_u32; 200_000]), stage.effect(showing(&texture)));
    texture.write(Size::new(512, 256), &filled(512, BLUE)[..512 << 10]).unwrap();
    let all = Preload::new().effect(&effect).mesh(&mesh).buffer(&buffer);
    assert!(!effect.is_ready() && !mesh.is_ready() && !buffer.is_ready() && all.progress() == 0.0);

    let (mut uploaded, mut steps) = (0, vec![0.0]);
    while !all.is_ready() {
        shoot(&mut stage, |_| ());
        let now = stage.renderer.stats().streaming;
        assert!(now.uploaded_bytes - uploaded <= BUDGET + 2048 && now.forced_bytes == 0, "{now:?}");
        uploaded = now.uploaded_bytes;
        steps.push(all.progress());
    }
    assert!(steps.is_sorted() && steps.len() > 15 && steps.last() == Some(&1.0), "{steps:?}");
    assert!(texture.is_ready() && effect.is_ready() && mesh.is_ready() && buffer.is_ready());

    let plain = stage.plain.clone();
    let picture = shoot(&mut stage, |frame| {
        frame.draw_fullscreen(&effect);
        frame.begin_view(View::new());
        frame.draw(&mesh, &plain, Transform::IDENTITY);
    });
    let seen = [(2, 2), (2, 60), (20, 20), (44, 44)].map(|(x, y)| rgb(&picture, x, y));
    assert_computed(seen, [BLUE, GREEN, RED, RED]);
    assert_eq!(stage.renderer.stats().streaming.forced_bytes, 0);
    assert_computed(stage.words(&buffer, |_| ()), vec![7; 200_000]);
}

#[test]
fn a_frame_forces_what_it_draws_and_nothing_else_and_a_dropped_handle_cancels() {
    let mut stage = stage(0);
    let [drawn, in_scene, waiting] =
        [Color::RED, Color::GREEN, Color::BLUE].map(|it| stage.mesh(heavy_square(it)));
    let (scene, plain) = (stage.resources.scene("near").unwrap(), stage.plain.clone());
    scene.insert(&in_scene, &plain, Transform::at(0.5, 0.0, 0.0)).unwrap();
    let elsewhere = stage.resources.scene("far").unwrap();
    elsewhere.insert(&waiting, &plain, Transform::IDENTITY).unwrap();
    let texture = stage.texture(flat(1024, WHITE));
    let picture = shoot(&mut stage, |frame| {
        frame.draw(&drawn, &plain, Transform::at(-0.5, 0.0, 0.0));
        frame.draw_scene(&scene);
    });
    assert_computed([rgb(&picture, 16, 32), rgb(&picture, 48, 32)], [RED, GREEN]);
    assert_eq!([&drawn, &in_scene, &waiting].map(Mesh::is_ready), [true, true, false]);
    let before = stage.renderer.stats();
    assert_eq!(before.streaming.forced_bytes, 2 * (1_600_000 + 24));

    drop((waiting, elsewhere, texture));
    stage.renderer.wait_idle().unwrap();
    let after = stage.renderer.stats();
    assert!(after.streaming.uploaded_bytes < before.streaming.uploaded_bytes + 1000);
    assert_eq!(after.streaming.queued_bytes, 0);
    assert!(after.gpu_memory.used_bytes + (4 << 20) <= before.gpu_memory.used_bytes);
}

#[test]
fn neither_what_frames_force_nor_what_keeps_changing_starves_other_uploads() {
    let mut stage = stage(400_000);
    let [drawn, replaced] = [(); 2].map(|()| stage.mesh(heavy_square(Color::RED)));
    let (video, plain) = (stage.texture(flat(256, RED)), stage.plain.clone());
    let (waiting, square) = (stage.texture(flat(512, GREEN)), heavy_square(Color::BLUE));
    for _ in 0..30 {
        [&drawn, &replaced].into_iter().for_each(|it| it.replace(square.clone()).unwrap());
        video.write(video.size(), &filled(256, BLUE)).unwrap();
        shoot(&mut stage, |frame| frame.draw(&drawn, &plain, Transform::IDENTITY));
    }
    assert!(waiting.is_ready());
}

#[test]
fn a_deterministic_renderer_uploads_each_thing_whole() {
    let mut stage = Stage::with(config().render_thread(false));
    stage.resources.set_upload_budget(1000);
    let texture = stage.texture(flat(700, GREEN).mipmaps(true));
    texture.write(texture.size(), &filled(700, BLUE)).unwrap();
    let _mesh = stage.mesh(heavy_square(Color::RED));
    shoot(&mut stage, |_| ());
    assert_eq!(stage.renderer.stats().streaming.queued_bytes, 0);
}

#[test]
fn a_progressive_texture_shows_its_levels_from_the_smallest_up_and_no_frame_waits_for_it() {
    let shade = |level: u32| [255 - 20 * level as u8, 0, 0];
    let add = |data: TextureData, level: u32| {
        data.add_level(&filled(1024 >> level, shade(level))).unwrap()
    };
    let stored = (1..=10).fold(flat(1024, shade(0)), add).progressive(true);
    let body =
        "TF_TEXTURE(0) sampler2D picture; void main() { pixel = textureLod(picture, uv, 0); }";

    let mut stage = stage(200_000);
    let texture = stage.texture(stored.clone());
    let (own, mut seen) = (stage.effect(fullscreen(body).texture(0, &texture)), Vec::new());
    while !texture.is_ready() {
        seen.push(middle(&shoot(&mut stage, |frame| frame.draw_fullscreen(&own))));
        assert!(stage.renderer.stats().streaming.is_provisional());
    }
    seen.push(middle(&shoot(&mut stage, |frame| frame.draw_fullscreen(&own))));
    seen.dedup();
    let stats = stage.renderer.stats().streaming;
    assert!(!stats.is_provisional() && stats.forced_bytes == 4, "{stats:?}");
    assert_computed(seen, [10, 3, 2, 1, 0].map(shade));

    // A material finds it in the texture table, where the device has one.
    let (texture, square) =
        (stage.texture(stored.clone()), stage.mesh(MeshData::lit_rectangle(200.0, 200.0)));
    let material = stage.effect(Material::unlit().color_map(&texture));
    let mut look =
        || middle(&shoot(&mut stage, |frame| frame.draw(&square, &material, Transform::IDENTITY)));
    assert_near(look(), shade(10));
    while !material.is_ready() {
        look();
    }
    (0..3).for_each(|_| assert_near(look(), shade(0)));

    let sprite = Sprite::new(&stage.texture(stored.clone()));
    assert_near(
        middle(&shoot(&mut stage, |frame| frame.draw_sprite(sprite.at([0.0; 2])))),
        shade(0),
    );
    let mut stage = Stage::new();
    let effect = stage.effect(fullscreen(body).texture(0, &stage.texture(stored)));
    assert!(effect.is_ready());
    assert_near(middle(&shoot(&mut stage, |frame| frame.draw_fullscreen(&effect))), shade(0));
}

#[test]
fn a_progressive_texture_with_generated_mipmaps_shows_a_preview_first() {
    let mut stage = stage(500_000);
    let halves =
        [filled(1024, RED)[..2 << 20].to_vec(), filled(1024, BLUE)[..2 << 20].to_vec()].concat();
    let data = TextureData::new([1024; 2], TextureFormat::Srgba8, halves).unwrap();
    let texture = stage.texture(data.mipmaps(true).progressive(true));
    let body = "TF_TEXTURE(0) sampler2D picture;
        void main() { pixel = texture(picture, uv) + vec4(0, textureSize(picture, 0).x == 1024, 0, 0); }";
    let effect = stage.effect(fullscreen(body).texture(0, &texture));
    let mut seen = Vec::new();
    for is_last in std::iter::repeat_with(|| texture.is_ready()) {
        let picture = shoot(&mut stage, |frame| frame.draw_fullscreen(&effect));
        seen.push([rgb(&picture, 9, 9), rgb(&picture, 9, 55)]);
        if is_last {
            break;
        }
    }
    assert!(seen.len() > 15 && stage.renderer.stats().streaming.forced_bytes <= 16 << 10);
    seen.dedup();
    assert_computed(seen, [[RED, BLUE], [[255, 255, 0], [0, 255, 255]]]);
}

#[test]
fn after_any_writes_every_mipmap_is_that_of_a_texture_made_whole() {
    let (mut stage, mut rng) = (stage(90_000), fastrand::Rng::with_seed(20));
    use TextureKind::*;
    for (kind, layers, [width, height]) in [
        (D2, 1, [512, 256]),
        (D2, 1, [1027, 37]),
        (D2, 1, [21, 1555]),
        (D2Array(3), 3, [67, 30]),
        (D3(7), 7, [20, 9]),
    ] {
        let mut texels = Vec::from_iter((0..4 * width * height * layers).map(|_| rng.u8(..)));
        let data = |texels: &[u8]| {
            TextureData::of_kind(kind, [width, height], TextureFormat::Rgba8, texels)
        };
        let written = stage.texture(data(&texels).unwrap().mipmaps(true));
        for turn in 0..12 {
            let (layer, x, y, most) =
                (rng.u32(..layers), rng.u32(..width), rng.u32(..height), [1, 2000][turn % 2]);
            let size = [width - x, height - y].map(|room| rng.u32(1..=room.min(most)));
            let new = Vec::from_iter((0..4 * size[0] * size[1]).map(|_| rng.u8(..)));
            written
                .write_layer(layer, Region::new(x as i32, y as i32, size[0], size[1]), &new)
                .unwrap();
            for (row, y) in new.chunks(4 * size[0] as usize).zip(y..) {
                texels[4 * ((layer * height + y) * width + x) as usize..][..row.len()]
                    .copy_from_slice(row);
            }
            shoot(&mut stage, |_| ());
        }
        let whole = stage.texture(data(&texels).unwrap().mipmaps(true));
        for level in 0..whole.levels() {
            let [seen, expected] =
                [&written, &whole].map(|it| stage.read(&it.level(level).unwrap(), |_, _, _| ()));
            let most = seen.bytes().iter().zip(expected.bytes()).map(|(a, b)| a.abs_diff(*b)).max();
            assert!(most <= Some(1), "{kind:?} {width}x{height}, level {level}: {most:?}");
            assert!(level > 0 || seen.bytes() == texels || is_pretended_card());
        }
    }
}

#[test]
fn a_loaders_writes_keep_their_order_with_the_games_and_do_not_pile_up() {
    let mut stage = stage(0);
    let buffer = stage.buffer(&vec![1_u32; 300_000]);
    let load = |value: u32| {
        std::thread::scope(|it| drop(it.spawn(|| buffer.write(0, &[value; 100_000][..]).unwrap())))
    };
    for value in 2..40 {
        load(value);
        shoot(&mut stage, |_| ());
        assert!(
            stage.renderer.stats().streaming.queued_bytes <= 3 * buffer.size()
                && !buffer.is_ready()
        );
    }
    buffer.write(4, &50_u32).unwrap();
    let words = stage.words(&buffer, |_| ());
    assert_computed([words[0], words[1], words[99_999], words[100_000]], [39, 50, 39, 1]);
}

#[test]
fn uploads_and_pipelines_go_on_with_no_frames() {
    let stage = Stage::with(config().deterministic(false));
    let effect = stage.effect(showing(&stage.texture(flat(1024, RED).mipmaps(true))));
    // Long enough, as a rule, for the render thread to fall asleep with no budget.
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(!effect.is_ready());
    stage.resources.set_upload_budget(100_000);
    let began = std::time::Instant::now();
    while !effect.is_ready() {
        assert!(began.elapsed().as_secs() < 120, "{:?}", stage.renderer.stats().streaming);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert_eq!(stage.renderer.stats().frames, 0);
}

#[test]
fn memory_that_a_spike_took_is_given_back_by_itself_and_on_request() {
    let mut stage = Stage::new();
    let (speck, plain) =
        (stage.mesh(MeshData::rectangle(0.001, 0.001, Color::RED)), stage.plain.clone());
    let mut play = |frames: usize, draws: usize, trims: bool| {
        for _ in 0..frames {
            let mut frame = stage.renderer.begin_frame().unwrap();
            (0..draws).for_each(|_| frame.draw(&speck, &plain, Transform::IDENTITY));
            (0..draws / 8).for_each(|_| frame.fill_rect([0.0, 0.0, 0.01, 0.01], Color::RED));
            frame.draw(&stage.square, &plain, Transform::at(0.0, 0.0, 1.0));
            frame.submit().unwrap();
        }
        if trims {
            stage.renderer.trim_memory();
        }
        stage.renderer.wait_idle().unwrap();
        let stats = stage.renderer.stats();
        stats.cpu_memory.reserved_bytes + stats.gpu_memory.reserved_bytes
    };
    let small = play(4, 8, false) + 200_000;
    assert!(play(2, 100_000, false) > small + (15 << 20));
    assert!(play(100, 8, false) > small + (15 << 20), "the next spike may be near");
    assert!(play(420, 8, false) < small);
    assert!(play(2, 100_000, true) < small);
    assert!(play(2, 100_000, false) > small + (15 << 20));
    stage.renderer.trim_memory();
    assert_near(
        middle(
            &stage.picture(|frame, square, plain| frame.draw(square, plain, Transform::IDENTITY)),
        ),
        WHITE,
    );
}

#[test]
fn the_memory_budget_is_known_from_the_start_and_is_in_the_statistics() {
    let mut stage = Stage::new();
    assert!(stage.resources.memory_budget().budget_bytes > 64 << 20);
    stage.renderer.wait_idle().unwrap();
    let stats = stage.renderer.stats();
    let budget = stats.memory_budget;
    assert!(!budget.is_estimate || budget.used_bytes == stats.gpu_memory.reserved_bytes as u64);
}
