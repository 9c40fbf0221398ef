//! The order and the number of batches, with no device.

use std::num::NonZeroU32;

use glam::{Mat4, Vec3};

use super::*;
use crate::renderer::data::*;
use crate::renderer::frame::tests::Fixture;
use crate::renderer::frame::{Frame, View};
use crate::renderer::math::*;
use crate::renderer::records::*;
use crate::renderer::resources::{Effect, Mesh, Texture};

/// Made-up records: each mesh is a ball of radius 0.1, and each effect has its own pipeline.
struct Scene {
    fixture: Fixture,
    meshes: Vec<Mesh>,
    effects: Vec<Effect>,
    mesh_records: Vec<MeshRecord>,
    extents: Vec<BoxExtents>,
    effect_records: Vec<EffectRecord>,
    planner: Planner,
}

impl Scene {
    fn new(meshes: u32, phases: &[Phase]) -> Self {
        let fixture = Fixture::new();
        let bounds = BoundingSphere { center: [0.0; 3], radius: 0.1 };
        let mesh = |n| MeshRecord { bounds, first_index: 3 * n, index_count: 3, ..<_>::default() };
        let effect = |(&phase, pipeline)| EffectRecord {
            pipeline,
            bindings: None,
            phase: Some(phase),
            frustum_culling: true,
            draws_triangles: true,
            depth: DepthTraits::default(),
        };
        Self {
            meshes: (0..meshes).map(|_| fixture.mesh()).collect(),
            effects: phases.iter().map(|_| fixture.effect()).collect(),
            mesh_records: (0..meshes).map(mesh).collect(),
            extents: vec![BoxExtents::UNKNOWN; meshes as usize],
            effect_records: phases.iter().zip(0..).map(effect).collect(),
            fixture,
            planner: Planner::default(),
        }
    }

    fn plan_with(&mut self, build: impl FnOnce(&mut Frame, &[Mesh], &[Effect])) -> &Plan {
        let mut frame = self.fixture.frame();
        build(&mut frame, &self.meshes, &self.effects);
        frame.submit().unwrap();
        self.plan_again()
    }

    fn plan_again(&mut self) -> &Plan {
        let records = Records {
            meshes: &self.mesh_records,
            extents: &self.extents,
            effects: &self.effect_records,
            sprite_entries: &[],
            levels: &<_>::default(),
        };
        let snapshot = self.fixture.snapshot.borrow();
        self.planner.plan(&snapshot, records)
    }

    fn plan(&mut self, draws: &[(usize, usize, Transform)]) -> &Plan {
        self.plan_with(|frame, meshes, effects| {
            draws.iter().for_each(|&(m, e, at)| frame.draw(&meshes[m], &effects[e], at));
        })
    }
}

const HERE: Transform = Transform::IDENTITY;

/// The frame's own draws, in the order that the GPU draws them.
fn drawn(plan: &Plan) -> Vec<u32> {
    let batches = plan.batches.iter().filter(|batch| batch.state.instances == Instances::Frame);
    let commands = batches.flat_map(|batch| plan.commands_of(batch));
    commands.flat_map(|command| &plan.order[command.instances()]).copied().collect()
}

fn at_z(z: f32) -> Transform {
    Transform::at(0.0, 0.0, z)
}

#[test]
fn random_order_gives_a_batch_for_each_pipeline_and_a_command_for_each_pair() {
    let mut rng = fastrand::Rng::with_seed(5);
    let draws = Vec::from_iter((0..8000).map(|_| (rng.usize(..64), rng.usize(..8), HERE)));
    let mut scene = Scene::new(64, &[Phase::Opaque; 8]);
    let plan = scene.plan(&draws);
    assert_eq!((plan.batches.len(), plan.commands.len(), plan.order.len()), (8, 512, 8000));
}

#[test]
fn solid_draws_group_by_first_appearance_and_not_by_slot() {
    let mut scene = Scene::new(2, &[Phase::Opaque; 2]);
    let plan = scene.plan(&[(1, 1, HERE), (0, 0, HERE), (0, 1, HERE), (1, 1, HERE), (0, 0, HERE)]);
    assert_eq!(drawn(plan), [0, 3, 2, 1, 4]);
}

#[test]
fn solid_then_back_to_front_then_overlays() {
    let mut scene = Scene::new(1, &[Phase::Overlay, Phase::Blended, Phase::Opaque]);
    let draws = [(0, 5.0), (1, 1.0), (1, -2.0), (2, 0.0), (0, -5.0), (1, 1.0), (1, 0.0), (1, -0.0)];
    let plan = scene.plan(&draws.map(|(effect, z)| (0, effect, at_z(z))));
    assert_eq!(drawn(plan), [3, 2, 6, 7, 1, 5, 0, 4]);
    assert_eq!(Vec::from_iter(plan.commands.iter().map(|c| c.instance_count)), [1, 5, 2]);
}

#[test]
fn pages_and_mirrors_split_batches() {
    let mut scene = Scene::new(3, &[Phase::Opaque]);
    scene.mesh_records[1].page = 1;
    let mirror = HERE.stretched([-1.0, 1.0, 1.0]);
    let plan = scene.plan(&[(0, 0, HERE), (1, 0, HERE), (0, 0, mirror), (2, 0, HERE)]);
    let states = Vec::from_iter(plan.batches.iter().map(|b| (b.state.page, b.state.mirrored)));
    assert_eq!(states, [(0, false), (1, false), (0, false), (0, true)]);
}

#[test]
fn effects_that_share_a_pipeline_split_batches_only_for_their_bindings() {
    let mut scene = Scene::new(1, &[Phase::Opaque; 3]);
    scene.effect_records.iter_mut().for_each(|record| record.pipeline = 0);
    scene.effect_records[1].bindings = NonZeroU32::new(1);
    let plan = scene.plan(&[(0, 0, HERE), (0, 1, HERE), (0, 2, HERE)]);
    assert_eq!((plan.batches.len(), &drawn(plan)[..]), (2, &[0, 2, 1][..]));
}

#[test]
fn views_of_textures_run_first_and_neighbours_share_a_pass() {
    let mut scene = Scene::new(1, &[Phase::Opaque]);
    let data = TextureData::target([4, 4], TextureFormat::Srgba8);
    let [a, b] = [(); 2].map(|()| scene.fixture.resources.texture(data.clone()).unwrap());
    scene.plan_with(|frame, _, _| {
        for target in [Some(&a), None, Some(&a), Some(&b), Some(&a)] {
            frame.begin_view(target.map_or(View::new(), |target| View::new().target(target)));
        }
    });
    let records = Records {
        meshes: &[],
        extents: &[],
        effects: &[],
        sprite_entries: &[],
        levels: &<_>::default(),
    };
    let snapshot = &scene.fixture.snapshot.borrow();
    let plan = scene.planner.plan(snapshot, records);
    let passes = Vec::from_iter(plan.passes(snapshot).map(|it| &plan.sequence[it]));
    assert_eq!(passes, [&[1, 3][..], &[4], &[5], &[0, 2]]);
}

#[test]
fn transient_geometry_takes_its_place_in_the_order_and_shares_a_batch() {
    let mut scene = Scene::new(1, &[Phase::Overlay]);
    let corners = [ColorVertex::new([0.0; 3], Color::RED); 3];
    let plan = scene.plan_with(|frame, meshes, effects| {
        frame.draw_transient(&corners, &[0, 1, 2], &effects[0], HERE);
        frame.draw_transient(&corners, &[0, 1, 2], &effects[0], HERE);
        frame.draw_pairs(meshes, effects);
    });
    let pages = Vec::from_iter(plan.batches.iter().map(|it| (it.state.page, it.commands.len())));
    assert_eq!(pages, [(MeshRecord::TRANSIENT_PAGE, 2), (0, 1)]);
}

#[test]
fn views_never_merge() {
    let mut scene = Scene::new(1, &[Phase::Opaque]);
    let plan = scene.plan_with(|frame, meshes, effects| {
        frame.draw_pairs(meshes, effects);
        frame.begin_view(View::new());
        frame.begin_view(View::new());
        frame.draw_pairs(meshes, effects);
    });
    assert_eq!(plan.views, [0..1, 1..1, 1..2]);
    assert_eq!(drawn(plan), [0, 1]);
}

#[test]
fn only_effects_that_allow_it_are_culled() {
    let mut scene = Scene::new(1, &[Phase::Opaque; 2]);
    scene.effect_records[1].frustum_culling = false;
    let (edge, outside) = (Transform::at(1.05, 0.0, 0.0), Transform::at(1.2, 0.0, 0.0));
    let plan = scene.plan(&[(0, 0, edge), (0, 0, outside), (0, 1, outside), (0, 0, at_z(101.0))]);
    assert_eq!((&drawn(plan)[..], plan.culled), (&[0, 2][..], 2));
}

#[test]
fn nothing_that_touches_the_view_is_culled() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut vector = |scale: f32| Vec3::from([(); 3].map(|()| (rng.f32() - 0.5) * scale));
    let camera = Camera::perspective(1.0, 0.5, 6.0).look_at([1.0, 2.0, 3.0], [0.0; 3]);
    let (view, projection) = camera.matrices(Size::new(100, 100)).unwrap();
    let sheared = (0..3000).map(|_| {
        let [x, y, z] = [(); 3].map(|()| vector(8.0).extend(0.0));
        Transform::from(Mat4::from_cols(x, y, z, vector(9.0).extend(1.0)))
    });
    let transforms = Vec::from_iter(sheared);

    let mut scene = Scene::new(1, &[Phase::Opaque]);
    let plan = scene.plan_with(|frame, meshes, effects| {
        frame.set_camera(camera);
        transforms.iter().for_each(|&transform| frame.draw(&meshes[0], &effects[0], transform));
    });
    assert!(plan.culled > 1000);
    for (transform, _) in transforms.iter().zip(0..).filter(|(_, n)| !plan.order.contains(n)) {
        for _ in 0..50 {
            let world = Vec3::from(transform.transform_point(vector(1.0).normalize() * 0.1));
            let clip = projection * view * world.extend(1.0);
            assert!(
                clip.x.abs() > clip.w || clip.y.abs() > clip.w || !(0.0..clip.w).contains(&clip.z)
            );
        }
    }
}

#[test]
fn any_frame_is_planned_as_a_naive_sort_would() {
    let mut rng = fastrand::Rng::with_seed(7);
    let phases = [
        Phase::Opaque,
        Phase::Blended,
        Phase::Overlay,
        Phase::Opaque,
        Phase::Unblended,
        Phase::Stenciled,
    ];
    let mut scene = Scene::new(4, &phases);
    for round in 0..200 {
        // The first is long enough for the radix sort.
        let count = if round == 0 { 8077 } else { rng.usize(..60) };
        let picks = (0..count).map(|_| (rng.usize(..4), rng.usize(..5), rng.i8(-2..4)));
        let picks = Vec::from_iter(picks);
        // Those at 3 are put out of sight.
        let place = |z: i8| at_z(if z == 3 { 999.0 } else { z.into() });
        let mut expected = Vec::from_iter((0..count as u32).filter(|&n| picks[n as usize].2 < 3));
        expected.sort_by_cached_key(|&draw| {
            let (mesh, effect, z) = picks[draw as usize];
            let batch = picks.iter().position(|pick| pick.1 == effect);
            let pair = picks.iter().position(|pick| (pick.0, pick.1) == (mesh, effect));
            match phases[effect] {
                Phase::Opaque => (0, 0, batch, pair),
                Phase::Unblended => (1, z, None, None),
                Phase::Stenciled => (2, 0, None, None),
                Phase::Blended => (3, z, None, None),
                Phase::Overlay => (4, 0, None, None),
            }
        });

        let plan = scene.plan(&Vec::from_iter(picks.iter().map(|&(m, e, z)| (m, e, place(z)))));
        assert_eq!((plan.culled, drawn(plan)), (count - expected.len(), expected));
        for batch in &plan.batches {
            for command in plan.commands_of(batch) {
                let pair = (command.first_index as usize / 3, batch.state.pipeline as usize);
                let mut draws = plan.order[command.instances()].iter().map(|&n| picks[n as usize]);
                assert!(draws.all(|(mesh, effect, _)| (mesh, effect) == pair));
            }
        }
    }
}

#[test]
fn a_mesh_far_from_its_origin_is_culled_by_where_it_is() {
    let mut scene = Scene::new(1, &[Phase::Opaque]);
    scene.mesh_records[0].bounds.center = [5.0, 0.0, 0.0];
    let back = Transform::at(-5.0, 0.0, 0.0);
    let plan = scene.plan(&[HERE, HERE, HERE, HERE, back, back, back, back].map(|it| (0, 0, it)));
    assert_eq!(drawn(plan), [4, 5, 6, 7]);
}

/// Squares of side 0.2, which face the default camera.
fn flat_scene(meshes: u32, phases: &[Phase]) -> Scene {
    let mut scene = Scene::new(meshes, phases);
    scene.extents.iter_mut().for_each(|extents| extents.0[2] = 0);
    scene
}

#[test]
fn of_flat_shapes_that_overlap_at_one_depth_the_later_is_drawn_later() {
    let mut rng = fastrand::Rng::with_seed(8);
    let phases = [Phase::Opaque, Phase::Opaque, Phase::Opaque, Phase::Unblended, Phase::Blended];
    let mut scene = flat_scene(3, &phases);
    for round in 0..60 {
        let effects = if round % 2 == 0 { 3 } else { 5 };
        let mut draw = |_| {
            let [x, y] = [(); 2].map(|()| 2.2 * rng.f32() - 1.1);
            let place = Transform::at(x, y, rng.u8(..2).into()).scaled(0.2 + 2.0 * rng.f32());
            (rng.usize(..3), rng.usize(..effects), place)
        };
        let draws = Vec::from_iter((0..150).map(&mut draw));
        let order = drawn(scene.plan(&draws));
        let square = |draw: u32| {
            let [x, y, z] = draws[draw as usize].2.to_rows();
            (Vec3::new(x[3], y[3], 10.0 * z[3]), 0.1 * x[0])
        };
        for (n, &first) in order.iter().enumerate() {
            for &second in order[n..].iter().filter(|&&it| it < first) {
                let ((a, a_reach), (b, b_reach)) = (square(first), square(second));
                assert!(
                    (a - b).abs().max_element() > 0.999 * (a_reach + b_reach),
                    "{first} is drawn before {second}"
                );
            }
        }
    }
}

#[test]
fn flat_shapes_that_cannot_tie_still_share_commands() {
    let mut scene = flat_scene(2, &[Phase::Opaque; 2]);
    let mut counts = |place: &dyn Fn(f32) -> Transform| {
        let draws = (0..400).map(|n| (n / 2 % 2, n % 2, place(n as f32)));
        let plan = scene.plan(&Vec::from_iter(draws));
        (plan.batches.len(), plan.commands.len(), plan.order.len())
    };
    assert_eq!(counts(&|n| at_z(n / 10.0)), (2, 4, 400));
    assert_eq!(counts(&|_| HERE.rotated([1.0, 0.0, 0.0], 0.5)), (2, 4, 400));
    let tile =
        |n: f32| Transform::at(n % 20.0 / 10.0 - 0.95, (n / 20.0).floor() / 10.0 - 0.95, 0.0);
    assert_eq!(counts(&|n| tile(n).scaled(0.5)), (2, 4, 400));
}

#[test]
fn the_order_of_draws_is_the_same_in_whatever_pages_their_meshes_lie() {
    let mut rng = fastrand::Rng::with_seed(9);
    let draws = Vec::from_iter((0..300).map(|_| (rng.usize(..9), rng.usize(..3), HERE)));
    let mut scene = Scene::new(9, &[Phase::Opaque; 3]);
    let in_one_page = drawn(scene.plan(&draws));
    for _ in 0..20 {
        scene.mesh_records.iter_mut().for_each(|record| record.page = rng.u32(..3));
        assert_eq!(drawn(scene.plan(&draws)), in_one_page);
    }
}

#[test]
fn meshes_in_many_pages_share_commands_but_keep_their_order_where_they_overlap() {
    let mut rng = fastrand::Rng::with_seed(10);
    let mut scene = Scene::new(400, &[Phase::Opaque]);
    scene.mesh_records.iter_mut().for_each(|record| record.page = rng.u32(..4));
    // Cubes of side 0.1 that touch, as chunks do. Some are out of sight.
    let cell = |n: usize| {
        Transform::at((n % 20) as f32 / 10.0 - 0.5, (n / 20) as f32 / 10.0 - 0.95, 0.0).scaled(0.5)
    };
    let plan = scene.plan(&Vec::from_iter((0..400).map(|n| (n, 0, cell(n)))));
    assert!(plan.batches.len() == 4 && plan.culled > 0, "{}", plan.batches.len());

    let cells = Vec::from_iter((0..400).map(|_| rng.usize(..200)));
    let plan = scene.plan(&Vec::from_iter((0..400).map(|n| (n, 0, cell(cells[n])))));
    let mut last_in = [0; 200];
    for draw in drawn(plan) {
        assert!(std::mem::replace(&mut last_in[cells[draw as usize]], draw) <= draw);
    }
    assert!(plan.batches.len() < 30, "{}", plan.batches.len());
}

#[test]
fn a_list_is_stored_once_for_all_the_views_that_draw_it_and_each_culls_for_itself() {
    let mut scene = Scene::new(1, &[Phase::Opaque]);
    let far = Transform::at(10.0, 0.0, 0.0);
    let plan = scene.plan_with(|frame, meshes, effects| {
        [HERE, far].into_iter().for_each(|it| frame.draw(&meshes[0], &effects[0], it));
        let list = frame.make_list();
        frame.begin_view(View::new().camera(Camera::default().placed(far)));
        frame.draw_list(list);
        frame.draw(&meshes[0], &effects[0], far);
    });
    assert_eq!((drawn(plan), plan.culled), (vec![0, 1, 2], 2));
    assert_eq!(plan.batches_of(1).len(), 1);
}

/// Each pass as its barriers and then its attachments' loads and stores, and last the final barriers.
fn scheduled(scene: &Scene, targets: &[&Texture], window: WindowOutput) -> Vec<String> {
    let (snapshot, mut schedule) = (scene.fixture.snapshot.borrow(), Schedule::default());
    let texture = &|slot| {
        targets.iter().find(|it| it.slot() == slot).map(|it| (it.shape(), it.block().place))
    };
    let used = SlotUse { slot: 0, compares: false, writes: false };
    let first =
        SlotBinding { used, resource: Some(0), sampler: Sampler::default(), as_data: false };
    let bindings =
        [(0, Bindings { constants: Box::default(), slots: [first].into() })].into_iter().collect();
    let inputs = PassInputs {
        snapshot: &snapshot,
        plan: scene.planner.latest(),
        bindings: &bindings,
        effects: &scene.effect_records,
        texture,
        is_bound: &|_| true,
        has_storage: true,
    };
    schedule.plan(inputs, Some(window));

    let name = |image| match image {
        PassResource::Transient(it) => {
            format!("{}x{}", if it.depth.is_some() { "Depth" } else { "Color" }, it.samples)
        }
        other => format!("{other:?}"),
    };
    let barrier = |it: &Barrier| format!("{} {:?}>{:?}", name(it.resource), it.from, it.to);
    let attachment = |it: Attachment| {
        let ResourceUse { resource, load, store, .. } = schedule.uses[it.drawn];
        let load = if load == LoadOp::Load { "load" } else { "clear" };
        format!("{} {load}{}", name(resource), if store { " store" } else { "" })
    };
    let passes = schedule.passes().map(|(barriers, pass)| {
        let attachments =
            if let Pass::Render(it) = pass { Some(it.colors().chain(it.depth())) } else { None };
        Vec::from_iter(
            barriers.iter().map(barrier).chain(attachments.into_iter().flatten().map(attachment)),
        )
    });
    let last = Vec::from_iter(schedule.final_barriers().iter().map(barrier));
    passes.chain([last]).map(|words| words.join(", ")).collect()
}

const WINDOW: WindowOutput = WindowOutput {
    size: Size::new(100, 100),
    samples: 1,
    is_offscreen: false,
    swapchain_size: Some(Size::new(100, 100)),
};

#[test]
fn a_target_is_stored_for_the_pass_that_samples_it_and_only_passes_that_test_depth_get_any() {
    let mut scene = Scene::new(1, &[Phase::Opaque, Phase::Overlay]);
    scene.effect_records[1].bindings = NonZeroU32::new(1);
    let target =
        scene.fixture.resources.texture(TextureData::target([8, 8], TextureFormat::Rgba8)).unwrap();
    scene.plan_with(|frame, meshes, effects| {
        frame.draw(&meshes[0], &effects[1], HERE);
        frame.begin_view(View::new().target(&target));
        frame.draw(&meshes[0], &effects[0], HERE);
    });
    let expected = [
        "Texture(0) Sampled>ColorAttachment, Depthx1 Recycled>DepthAttachment, Texture(0) load store, Depthx1 clear",
        "Texture(0) ColorAttachment>Sampled, Swapchain Acquired>ColorAttachment, Swapchain clear store",
        "Swapchain ColorAttachment>Present",
    ];
    assert_eq!(scheduled(&scene, &[&target], WINDOW), expected);
    // One that the GPU had no room for has no pass.
    assert_eq!(scheduled(&scene, &[], WINDOW).len(), 2);
}

#[test]
fn the_windows_samples_are_not_stored_and_a_screenshot_is_copied_from_where_they_resolve() {
    let mut scene = Scene::new(1, &[Phase::Overlay]);
    scene.plan_with(|frame, _, _| drop(frame.screenshot()));
    let expected = [
        "Colorx1 Recycled>ColorAttachment, Colorx4 Recycled>ColorAttachment, Colorx4 clear",
        "Colorx1 ColorAttachment>CopySource",
        "Swapchain Acquired>CopyDestination",
        "Swapchain CopyDestination>Present",
    ];
    assert_eq!(
        scheduled(&scene, &[], WindowOutput { samples: 4, is_offscreen: true, ..WINDOW }),
        expected
    );
}
