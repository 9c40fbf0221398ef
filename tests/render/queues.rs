//! Draws of meshes in queues, and frozen.

use twinframe::prelude::*;
use twinframe::{DrawError, Error, Image, Instance};

use crate::support::*;

/// A mesh, an effect, where, and a value of its own.
type Call = (usize, usize, Instance, f32);

struct Kit {
    meshes: Vec<Mesh>,
    /// Two that are solid, two that are solid and take values, a blended one, and an overlay.
    effects: Vec<Effect>,
}

/// A frame and a queue have the same calls.
macro_rules! play {
    ($onto:expr, $kit:expr, $calls:expr) => {
        for &(mesh, effect, instance, value) in $calls {
            let (mesh, used) = (&$kit.meshes[mesh], &$kit.effects[effect]);
            match effect {
                2 => $onto.draw_with(mesh, used, instance, value),
                3 if value < 0.9 => $onto.draw_with(mesh, used, instance, [value, 1.0 - value]),
                _ => $onto.draw(mesh, used, instance),
            }
        }
    };
}

impl Kit {
    fn new(stage: &Stage) -> Self {
        let with_values = |kind: &str, color: &str| {
            let body = format!(
                "TF_PER_DRAW(0) {kind} own; layout(location = 0) in vec3 at;
                layout(location = 0) out vec4 color;
                void main() {{ gl_Position = tf_local_to_clip(at); color = vec4({color}, 1); }}"
            );
            with_vertex_shader::<ColorVertex>(&body).frustum_culling(true)
        };
        let base = EffectData::vertex_color;
        let effects = [
            base(),
            base().two_sided(true),
            with_values("float", "own, 1, 0"),
            with_values("vec2", "own, 1"),
            base().blend(Blend::Alpha),
            base().blend(Blend::Alpha).depth_test(false),
        ];
        let mesh = |n: f32| stage.mesh(MeshData::rectangle(0.1 + n, 0.3 - n, [1.0, 4.0 * n, 1.0]));
        Self {
            meshes: [0.0, 0.1, 0.2].map(mesh).into(),
            effects: effects.map(|it| stage.effect(it)).into(),
        }
    }

    /// Some are mirrored and some out of sight. Each is nearer than the one before.
    fn calls(count: usize) -> Vec<Call> {
        let mut rng = fastrand::Rng::with_seed(4);
        let call = |n| {
            let mirror =
                Transform::IDENTITY.stretched([if rng.bool() { 1.0 } else { -1.0 }, 1.0, 1.0]);
            let place = [3.0 * rng.f32() - 1.5, 3.0 * rng.f32() - 1.5, n as f32 / 10.0];
            let tint = [rng.f32(), rng.f32(), rng.f32(), 0.3];
            // `rng.usize` would give another scene on 32 bits.
            (
                rng.u64(..3) as usize,
                rng.u64(..6) as usize,
                mirror.translated(place).tinted(tint),
                rng.f32(),
            )
        };
        (0..count).map(call).collect()
    }

    fn queue(&self, calls: &[Call]) -> DrawQueue {
        let mut queue = DrawQueue::new();
        play!(queue, self, calls);
        queue
    }

    fn direct(&self, stage: &mut Stage, camera: Camera, calls: &[Call]) -> Image {
        stage.picture(|frame, _, _| {
            frame.set_camera(camera);
            play!(frame, self, calls);
        })
    }
}

#[test]
fn queues_filled_on_several_threads_give_the_pixels_of_one_thread() {
    let mut stage = Stage::new();
    let (kit, mut calls) = (Kit::new(&stage), Kit::calls(600));
    // All at one depth, so that any change of order shows.
    for (_, _, instance, _) in &mut calls {
        *instance = (Transform::IDENTITY.stretched([1.0, 1.0, 1e-30]) * instance.transform())
            .tinted(instance.tint());
    }
    let mut queues = std::thread::scope(|scope| {
        let threads =
            Vec::from_iter(calls[100..500].chunks(100).map(|it| scope.spawn(|| kit.queue(it))));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    let queued = stage.picture(|frame, _, _| {
        play!(frame, kit, &calls[..100]);
        queues.iter_mut().for_each(|queue| frame.draw_queue(queue));
        play!(frame, kit, &calls[500..]);
    });
    assert!(queued == kit.direct(&mut stage, Camera::default(), &calls));
    assert!(queues.iter().all(DrawQueue::is_empty) && middle(&queued) != BLACK);
}

#[test]
fn a_frozen_queue_gives_the_pixels_of_its_draws_under_any_camera_and_among_others() {
    let mut stage = Stage::new();
    let (kit, calls) = (Kit::new(&stage), Kit::calls(600));
    let frozen =
        [100..300, 300..500].map(|it| kit.queue(&calls[it]).freeze(&stage.resources).unwrap());
    for placement in
        [Transform::IDENTITY, Transform::at(-1.4, 0.5, 0.0).stretched([-1.0, 1.0, 1.0])]
    {
        let camera = Camera::default().placed(placement);
        let picture = stage.picture(|frame, _, _| {
            frame.set_camera(camera);
            play!(frame, kit, &calls[..100]);
            frozen.iter().for_each(|frozen| frame.draw_frozen(frozen));
            play!(frame, kit, &calls[500..]);
        });
        assert_eq!(stage.renderer.stats().draws, 600);
        assert!(picture == kit.direct(&mut stage, camera, &calls));
    }
}

#[test]
fn solid_frozen_draws_take_their_place_by_first_appearance() {
    let mut stage = Stage::new();
    let two_sided = stage.effect(EffectData::vertex_color().two_sided(true));
    let strip = |from: f32, color: Color| {
        Transform::IDENTITY.scaled(4.0).translated([2.0 + from, 0.0, 0.0]).tinted(color)
    };
    let mut queue = DrawQueue::new();
    let cube = stage.mesh(MeshData::cube(1.0, Color::WHITE));
    queue.draw(&cube, &stage.plain, strip(-0.5, Color::GREEN));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let picture = stage.picture(|frame, _, plain| {
        frame.draw(&cube, plain, strip(-1.0, Color::RED));
        frame.draw_frozen(&frozen);
        frame.draw(&cube, &two_sided, strip(0.0, Color::BLUE));
        // This joins the first, and so is under the others.
        frame.draw(&cube, plain, strip(0.5, Color::WHITE));
    });
    assert_picture(&picture, |x, _| [RED, GREEN, BLUE, BLUE][x as usize / 16]);
}

#[test]
fn a_frozen_queue_follows_its_mesh_when_that_is_replaced_and_moved() {
    let mut stage = Stage::new();
    let ballast = MeshData::new(vec![ColorVertex::new([0.0; 3], Color::RED); 60_000], [0, 1, 2]);
    let (ballast, mesh) =
        (stage.mesh(ballast.unwrap()), stage.mesh(MeshData::rectangle(1.0, 1.0, Color::RED)));
    let mut queue = DrawQueue::new();
    queue.draw(&mesh, &stage.effect(EffectData::vertex_color()), Transform::at(3.0, 0.0, 0.0));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let mut show = || {
        let picture = stage.picture(|frame, _, _| frame.draw_frozen(&frozen));
        (picture, stage.renderer.stats())
    };

    let (_, stats) = show();
    assert_eq!((stats.culled, stats.vulkan_draw_commands), (1, 0));
    mesh.replace(MeshData::rectangle(6.0, 1.0, Color::GREEN)).unwrap();
    drop((mesh, ballast));
    for _ in 0..40 {
        assert_picture(&show().0, patch([32, 16, SIDE, 48], GREEN));
    }
    assert!(show().1.pool.compacted_bytes > 0);
    drop(frozen);
    stage.renderer.wait_idle().unwrap();
    assert_eq!((stage.renderer.stats().meshes, stage.renderer.stats().effects), (1, 1));
}

#[test]
fn a_hundred_thousand_frozen_draws_take_one_command_and_a_slot_is_used_again() {
    let mut stage = Stage::new();
    for (color, seen) in [(Color::RED, RED), (Color::BLUE, BLUE)] {
        let mut queue = DrawQueue::new();
        for n in 0..if seen == RED { 100_000 } else { 2 } {
            queue.draw(
                &stage.square,
                &stage.plain,
                Transform::at(9.0 * n as f32, 0.0, 0.0).tinted(color),
            );
        }
        let [frozen, empty] = [(); 2].map(|()| queue.freeze(&stage.resources).unwrap());
        let picture = stage.picture(move |frame, _, _| {
            [frozen, empty].iter().for_each(|it| frame.draw_frozen(it))
        });
        assert_picture(&picture, patch([16, 16, 48, 48], seen));
        assert_eq!(stage.renderer.stats().vulkan_draw_commands, 1);
    }
}

#[test]
fn a_wrong_draw_in_a_queue_is_named_by_its_own_line_and_the_rest_are_drawn() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let mut queue = DrawQueue::new();
    queue.draw(&stage.square, &stage.plain, Transform::IDENTITY);
    let line = line!() + 1;
    queue.draw(&other.square, &stage.plain, Transform::IDENTITY.scaled(2.0));
    let is_that = |error| matches!(error, Error::Draw { at, .. } if at.line() == line);
    assert!(is_that(queue.freeze(&stage.resources).unwrap_err()) && queue.len() == 2);
    let (submitted, picture) = stage.try_picture(|frame, _, _| frame.draw_queue(&mut queue));
    assert!(is_that(submitted.unwrap_err()));
    assert_picture(&picture, patch([16, 16, 48, 48], WHITE));

    let foreign = queue.freeze(&other.resources).unwrap();
    let (submitted, _) = stage.try_picture(|frame, _, _| frame.draw_frozen(&foreign));
    assert_eq!(skipped(submitted), DrawError::ForeignHandle("frozen queue"));

    let target = stage.texture(TextureData::target([4, 4], TextureFormat::Srgba8));
    queue.draw_sprite(Sprite::new(&target).at([0.0; 2]));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let (submitted, _) = stage.try_picture(|frame, _, _| {
        frame.begin_view(View::new().target(&target));
        frame.draw_frozen(&frozen);
    });
    assert_eq!(skipped(submitted), DrawError::SamplesOwnTarget);
}
