//! Much at once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use twinframe::Image;
use twinframe::prelude::*;

use crate::support::*;

#[test]
fn four_million_draws_fit_in_one_frame() {
    let mut stage = Stage::new();
    let dots = stage.effect(EffectData::vertex_color().topology(Topology::Points));
    let vertex = [ColorVertex::new([0.0; 3], Color::WHITE)];
    let dot = stage.mesh(MeshData::with_topology(Topology::Points, vertex, [0]).unwrap());
    // They go over the picture nearly 1,000 times, and the last time must be what shows.
    let mut expected = [[BLACK; 64]; 64];
    let picture = stage.picture(|frame, _, _| {
        for n in 0..4_000_000 {
            let (x, y, round) = (n % 64, n / 64 % 64, n / 4096);
            let [r, g, b] = [4 * x as u8, 4 * y as u8, (15 * round % 256) as u8];
            let at = |it| (it as f32 + 0.5) / 32.0 - 1.0;
            frame.draw(&dot, &dots, Transform::at(at(x), -at(y), 0.0).tinted_bytes([r, g, b, 255]));
            expected[y][x] = [r, g, b];
        }
    });
    assert_picture(&picture, |x, y| expected[y as usize][x as usize]);
    let stats = stage.renderer.stats();
    assert_eq!((stats.draws, stats.culled, stats.vulkan_draw_commands), (4_000_000, 0, 1));
}

/// One thread's share of a random game.
struct Player {
    random: Rng,
    meshes: Vec<Mesh>,
    effects: Vec<Effect>,
    sprites: Vec<Sprite>,
    frozen: Vec<FrozenQueue>,
    queue: DrawQueue,
}

fn color(random: &mut Rng) -> Color {
    Color::from_bytes([random.u8(..), random.u8(..), random.u8(..), random.u8(100..)])
}

fn mesh_data(random: &mut Rng) -> MeshData {
    // From none to enough for indices of 32 bits, which are in other pages.
    let count = [0, 3, 30, 300, 3000, 70_000][random.usize(..6).min(random.usize(..8))];
    let corners =
        [(); 3].map(|()| ColorVertex::new([random.f32(), random.f32(), 0.0], color(random)));
    let vertices = Vec::from_iter(corners.into_iter().cycle().take(count));
    MeshData::new(vertices, Vec::from_iter(count.saturating_sub(3) as u32..count as u32)).unwrap()
}

impl Player {
    fn new(seed: u64) -> Self {
        let (meshes, effects, sprites, frozen, queue) = Default::default();
        Self { random: Rng::with_seed(seed), meshes, effects, sprites, frozen, queue }
    }

    fn act(&mut self, resources: &Resources) {
        let Self { random, meshes, effects, sprites, frozen, queue } = self;
        let (mesh, effect) = (random.choice(&*meshes).cloned(), random.choice(&*effects).cloned());
        let sprite = random.choice(&*sprites).cloned();
        match (random.u32(..24), mesh, effect, sprite) {
            (0 | 1, ..) => meshes.push(resources.mesh(mesh_data(random)).unwrap()),
            (2 | 3, Some(mesh), ..) => mesh.replace(mesh_data(random)).unwrap(),
            (4, Some(_), ..) => drop(meshes.swap_remove(random.usize(..meshes.len()))),
            (5, ..) => {
                let blend = [Blend::Opaque, Blend::Alpha][random.usize(..2)];
                let data = EffectData::vertex_color().blend(blend).two_sided(true);
                effects.push(resources.effect(data.depth_test(random.bool())).unwrap());
            }
            (6, _, Some(_), _) => drop(effects.swap_remove(random.usize(..effects.len()))),
            (7, ..) => {
                let image = Image::new([2, 2], color(random).to_bytes().repeat(4)).unwrap();
                sprites.push(Sprite::upload(resources, image).unwrap());
            }
            (8, .., Some(sprite)) => {
                sprite.texture().write(Region::new(1, 0, 1, 1), &color(random).to_bytes()).unwrap();
            }
            (9, .., Some(_)) => drop(sprites.swap_remove(random.usize(..sprites.len()))),
            (10, ..) => frozen.push(queue.freeze(resources).unwrap()),
            (11, ..) if !frozen.is_empty() => {
                drop(frozen.swap_remove(random.usize(..frozen.len())))
            }
            (12..15, .., Some(sprite)) => {
                let place = [random.f32(), random.f32()].map(|it| 60.0 * it);
                queue.draw_sprite(sprite.at(place).scaled(4.0).layer(random.i32(0..3)));
            }
            (15.., Some(mesh), Some(effect), _) => {
                // No two at one depth, where the pool's layout could decide which is seen.
                let place =
                    [2.0 * random.f32() - 1.5, 2.0 * random.f32() - 1.5, 99.0 * random.f32()];
                queue.draw(&mesh, &effect, Transform::IDENTITY.translated(place));
            }
            _ => {}
        }
    }
}

/// Three threads take part in each frame. Another makes and drops resources all the while.
fn random_game(config: Config, seed: u64) -> Vec<Image> {
    let mut stage = Stage::with(config.compaction_budget(100_000));
    let (resources, is_over) = (&stage.resources.clone(), AtomicBool::new(false));
    let (mut players, mut random) =
        ([1, 2, 3].map(|n| Player::new(10 * seed + n)), Rng::with_seed(seed));
    let mut frame = || {
        std::thread::scope(|scope| {
            for player in &mut players {
                scope.spawn(|| (0..12).for_each(|_| player.act(resources)));
            }
        });
        if random.u32(..8) == 0 {
            stage.renderer.resize([random.u32(1..90), random.u32(1..90)])?;
        }
        let mut frame = stage.renderer.begin_frame()?;
        for player in &mut players {
            frame.draw_queue(&mut player.queue);
            player.frozen.iter().for_each(|frozen| frame.draw_frozen(frozen));
        }
        let screenshot = frame.screenshot();
        frame.submit().map(|()| screenshot)
    };
    let screenshots = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut bystander = Player::new(0);
            while !is_over.load(Relaxed) {
                bystander.act(resources);
                bystander.queue.clear();
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let screenshots = Vec::from_iter((0..70).map(|_| frame()));
        is_over.store(true, Relaxed);
        screenshots
    });
    screenshots.into_iter().map(|it| it.unwrap().wait().unwrap()).collect()
}

#[test]
fn a_random_game_on_several_threads_looks_the_same_with_a_render_thread_and_without() {
    for seed in 1..3 {
        let [threaded, plain] =
            [true, false].map(|threads| random_game(config().render_thread(threads), seed));
        assert_eq!(threaded.iter().zip(&plain).position(|(a, b)| a != b), None, "seed {seed}");
        assert!(threaded.windows(2).filter(|pair| pair[0] != pair[1]).count() > 35);
    }
}
