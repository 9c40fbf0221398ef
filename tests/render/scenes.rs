//! Scenes: the same pixels as draws, with less drawn.

use fastrand::Rng;
use twinframe::prelude::*;
use twinframe::{Compare, DrawError, Error, Instance, SceneCounts};

use crate::support::*;

const WITH_VALUES: &str =
    "TF_PER_DRAW(0) vec3 own; layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
    void main() { gl_Position = tf_local_to_clip(at); color = vec4(own, 1); }";

/// Drawn, outside the view, and occluded.
fn counts(stage: &mut Stage) -> [usize; 3] {
    stage.renderer.wait_idle().unwrap();
    let SceneCounts { drawn, outside_view, occluded, .. } = stage.renderer.stats().scene_counts;
    [drawn, outside_view, occluded]
}

struct Object {
    id: ObjectId,
    mesh: usize,
    effect: usize,
    instance: Instance,
    values: [f32; 3],
    is_visible: bool,
}

/// A scene, and the same objects in the order that they were inserted.
struct World {
    scene: Scene,
    objects: Vec<Object>,
    meshes: Vec<Mesh>,
    /// The first takes values, and the second is a material that may change.
    effects: Vec<Effect>,
    random: Rng,
    /// With MSAA and an orthographic camera, even plain draws depend on their order on SwiftShader.
    has_orthographic_cameras: bool,
}

impl World {
    fn new(stage: &Stage, seed: u64) -> Self {
        let texture = |texel: [u8; 4]| stage.texture(Image::new([1, 1], texel).unwrap().into());
        let effects = vec![
            stage.effect(with_vertex_shader::<ModelVertex>(WITH_VALUES).frustum_culling(true)),
            stage.effect(Material::unlit()),
            stage.effect(Material::lit()),
            stage.effect(Material::lit().color_map(&texture([255, 99, 0, 255]))),
            stage.effect(Material::unlit().color_map(&texture([0, 99, 255, 255]))),
            stage.effect(Material::unlit().color(Color::WHITE.with_alpha(0.5))),
            stage.effect(EffectData::from(Material::lit()).two_sided(true).frustum_culling(false)),
        ];
        let meshes = (0..6).map(|it| stage.mesh(Self::shape(it))).collect();
        let scene = stage.resources.scene("world").unwrap();
        Self {
            scene,
            objects: Vec::new(),
            meshes,
            effects,
            random: Rng::with_seed(seed),
            has_orthographic_cameras: true,
        }
    }

    fn shape(number: u32) -> MeshData {
        match number % 3 {
            0 => MeshData::lit_cube(1.0 + 0.1 * number as f32),
            1 => MeshData::lit_rectangle(1.0, 2.0),
            _ => MeshData::lit_cube(0.5),
        }
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.u32(..count as u32) as usize
    }

    fn point(&mut self, reach: f32) -> [f32; 3] {
        [(); 3].map(|()| reach * (2.0 * self.random.f32() - 1.0))
    }

    /// A few are large, and some are mirrors.
    fn instance(&mut self) -> Instance {
        let size = if self.below(12) == 0 { 9.0 } else { 1.5 };
        let turned = Transform::IDENTITY
            .stretched(self.point(size))
            .rotated(self.point(1.0), self.random.f32());
        turned.translated(self.point(10.0)).tinted(self.point(1.0).map(f32::abs))
    }

    fn insert(&mut self) {
        let (mesh, effect) = (self.below(self.meshes.len()), self.below(self.effects.len()));
        let (instance, values) = (self.instance(), self.point(1.0));
        let id = match effect {
            0 => self.scene.insert_with(&self.meshes[mesh], &self.effects[0], instance, values),
            _ => self.scene.insert(&self.meshes[mesh], &self.effects[effect], instance),
        };
        self.objects.push(Object {
            id: id.unwrap(),
            mesh,
            effect,
            instance,
            values,
            is_visible: true,
        });
    }

    fn edit(&mut self) {
        if self.objects.is_empty() {
            return self.insert();
        }
        let (number, instance, values, choice) =
            (self.below(self.objects.len()), self.instance(), self.point(1.0), self.below(100));
        let (scene, object) = (&self.scene, &mut self.objects[number]);
        match choice {
            0..20 => return self.insert(),
            20..40 => scene.remove(self.objects.remove(number).id),
            40..55 => {
                object.is_visible ^= true;
                scene.set_visible(object.id, object.is_visible)
            }
            55..70 if object.effect == 0 => {
                object.values = values;
                scene.set_values(object.id, values)
            }
            97 => self.meshes[object.mesh].replace(Self::shape(number as u32)),
            98 => self.effects[1]
                .update_material(|it| it.color(Color::WHITE.with_alpha([1.0, 0.4][number % 2]))),
            _ => {
                object.instance = instance;
                scene.set_instance(object.id, instance)
            }
        }
        .unwrap();
    }

    fn camera(&mut self) -> Camera {
        let camera = match self.below(4) {
            0 if self.has_orthographic_cameras => Camera::orthographic(14.0, 0.0, 40.0),
            1 => Camera::perspective(1.0, 0.5, f32::INFINITY).reversed_depth(),
            _ => Camera::perspective(1.2, 0.5, 30.0),
        };
        camera.look_at(self.point(14.0), self.point(3.0))
    }

    fn draw_one_by_one(&self, frame: &mut Frame) {
        for it in self.objects.iter().filter(|it| it.is_visible) {
            let (mesh, effect) = (&self.meshes[it.mesh], &self.effects[it.effect]);
            match it.effect {
                0 => frame.draw_with(mesh, effect, it.instance, it.values),
                _ => frame.draw(mesh, effect, it.instance),
            }
        }
    }
}

#[test]
fn over_random_edits_and_camera_cuts_its_pixels_are_those_of_draws() {
    for (seed, config) in
        [(1, config()), (2, config().samples(4)), (3, config().render_thread(false))]
    {
        let mut stage = Stage::with(config);
        let (mut world, mut occluded) = (World::new(&stage, seed), 0);
        world.has_orthographic_cameras = seed != 2;
        let map = stage.texture(TextureData::target([32, 32], TextureFormat::Depth));
        let mut cameras = [(); 3].map(|()| world.camera());
        for step in 0..24 {
            match step {
                0 | 15 => (0..400).for_each(|_| world.insert()),
                9 => world.objects.drain(30..).for_each(|it| world.scene.remove(it.id).unwrap()),
                _ => (0..[0, 3, 60][world.below(3)]).for_each(|_| world.edit()),
            }
            cameras[world.below(3)] = world.camera();
            let [of_scene, unoccluded, of_draws] = [0, 1, 2].map(|way| {
                world.scene.set_occlusion_culling(way == 0);
                let mut depths = None;
                let picture = stage.picture(|frame, _, _| {
                    let light = Light::directional([1.0, -2.0, 0.5], Color::WHITE, 1.0);
                    frame.set_camera(cameras[0]);
                    frame.add_light(light);
                    frame.draw(
                        &world.meshes[0],
                        &world.effects[5],
                        Transform::IDENTITY.scaled(4.0),
                    );
                    if way < 2 {
                        frame.draw_scene(&world.scene)
                    } else {
                        world.draw_one_by_one(frame)
                    }
                    let list = frame.make_list();
                    let corner = View::new().viewport([37, 29, 31, 26]).scissor([41, 0, 64, 50]);
                    for view in [
                        corner.background(Color::BLUE).camera(cameras[1]),
                        View::new().depth_target(&map).camera(cameras[2]),
                    ] {
                        frame.begin_view(view);
                        frame.add_light(light);
                        frame.draw_list(list);
                    }
                    depths = Some(frame.read_texture(&map));
                });
                occluded += counts(&mut stage)[2];
                (picture, depths.unwrap().wait().unwrap().bytes().to_vec())
            });
            // Where two surfaces cross, a sample can have exactly the depth of both.
            let pairs = of_scene.0.bytes().chunks(4).zip(of_draws.0.bytes().chunks(4));
            let is_alike = pairs.filter(|it| it.0 != it.1).count() <= 1 && of_scene.1 == of_draws.1;
            assert!(
                is_alike && of_scene == unoccluded || is_pretended_card(),
                "seed {seed}, step {step}"
            );
            assert_eq!(world.scene.len(), world.objects.len());
        }
        assert!(occluded > 200 || is_pretended_card(), "{occluded}");
    }
}

/// A wall before the camera with 50 small squares behind it, 7 beside it, and 20 out of sight.
fn walled(stage: &Stage, wall: &Effect) -> (Scene, ObjectId) {
    let scene = stage.resources.scene("walled").unwrap();
    let small = |x: f32, y: f32| Transform::at(x, y, -5.0).scaled(0.1).tinted(Color::RED);
    let places = (0..50)
        .map(|n| small(0.01 * n as f32 - 0.25, 0.0))
        .chain((0..7).map(|n| small(0.8, 0.1 * n as f32)));
    for instance in places.chain((0..20).map(|n| small(2.0 + n as f32, 0.0))) {
        scene.insert(&stage.square, &stage.plain, instance).unwrap();
    }
    let wall = scene.insert(&stage.square, wall, Transform::IDENTITY).unwrap();
    (scene, wall)
}

#[test]
fn what_is_hidden_is_culled_and_shows_in_the_frame_that_uncovers_it() {
    let mut stage = Stage::new();
    let (scene, wall) = walled(&stage, &stage.plain);
    let mut look =
        || (middle(&stage.picture(|frame, _, _| frame.draw_scene(&scene))), counts(&mut stage));
    (0..2).for_each(|_| assert_computed(look(), (WHITE, [8, 20, 50])));
    scene.set_instance(wall, Transform::at(0.0, 0.0, -9.0)).unwrap();
    assert_computed(look(), (RED, [58, 20, 0]));
    scene.set_instance(wall, Transform::IDENTITY).unwrap();
    assert_computed(look(), (WHITE, [8, 20, 50]));
    scene.set_occlusion_culling(false);
    assert_computed(look(), (WHITE, [58, 20, 0]));
    scene.set_occlusion_culling(true);
    scene.set_visible(wall, false).unwrap();
    assert_computed(look(), (RED, [57, 20, 0]));
    assert_eq!(stage.renderer.stats().draws, 77);
}

#[test]
fn a_cut_out_hides_nothing_and_nor_does_a_view_whose_depth_tests_disagree() {
    let mut stage = Stage::new();
    let holes = "layout(location = 0) out vec4 pixel; void main() { if (gl_FragCoord.x > 30) discard; pixel = vec4(1); }";
    let cut_out = stage.effect(EffectData::vertex_color().fragment_shader(shader("a.frag", holes)));
    let (scene, _) = walled(&stage, &cut_out);
    assert_near(middle(&stage.picture(|frame, _, _| frame.draw_scene(&scene))), RED);

    let always = stage.effect(EffectData::vertex_color().depth_compare(Compare::Greater));
    let (scene, _) = walled(&stage, &stage.plain);
    stage.picture(|frame, square, _| {
        frame.draw_scene(&scene);
        frame.draw(square, &always, Transform::at(0.0, 0.0, -20.0));
    });
    assert_computed(counts(&mut stage), [58, 20, 0]);
}

#[test]
fn one_scene_hides_the_objects_of_another_and_a_gap_of_one_sample_hides_nothing() {
    let mut stage = Stage::with(config().samples(4));
    let [walls, things] = ["walls", "things"].map(|it| stage.resources.scene(it).unwrap());
    let halves = [-1.0, 1.0].map(|x| {
        walls.insert(&stage.square, &stage.plain, Transform::at(x, 0.0, 0.0).scaled(2.0)).unwrap()
    });
    things
        .insert(&stage.square, &stage.plain, Transform::at(0.0, 0.0, -1.0).tinted(Color::RED))
        .unwrap();
    for (gap, expected) in [(0.0, [2, 0, 1]), (0.25 / 32.0, [3, 0, 0])] {
        walls.set_instance(halves[1], Transform::at(1.0 + gap, 0.0, 0.0).scaled(2.0)).unwrap();
        let picture = stage.picture(|frame, _, _| {
            [&things, &walls].into_iter().for_each(|it| frame.draw_scene(it))
        });
        assert_computed((counts(&mut stage), middle(&picture) == WHITE), (expected, gap == 0.0));
    }
}

#[test]
fn each_view_picks_a_level_of_detail_by_the_size_on_screen() {
    let mut stage = Stage::new();
    let square = |color| MeshData::rectangle(1.0, 1.0, color);
    let levels = [
        (square(Color::GREEN), 30.0),
        (square(Color::BLUE), 15.0),
        (MeshData::empty::<ColorVertex>().unwrap(), 8.0),
    ];
    let data = levels
        .iter()
        .try_fold(square(Color::RED), |all, it| all.add_level_of_detail(&it.0, it.1))
        .unwrap();
    assert_eq!((data.index_count(), data.vertex_count()), (6, 12));
    let (mesh, scene) = (stage.mesh(data), stage.resources.scene("").unwrap());
    let id = scene.insert(&mesh, &stage.plain, Transform::IDENTITY).unwrap();
    // At a distance of 1, and under the default camera, its bounding sphere is 45.25 pixels across.
    for (distance, color) in
        [(1.5, RED), (1.52, GREEN), (3.0, GREEN), (3.1, BLUE), (5.6, BLUE), (5.7, BLACK)]
    {
        scene.set_instance(id, Transform::IDENTITY).unwrap();
        let camera = Camera::perspective(std::f32::consts::FRAC_PI_2, 0.1, 9.0)
            .placed(Transform::at(0.0, 0.0, distance));
        let far = stage.picture(|frame, _, _| {
            frame.set_camera(camera);
            frame.draw_scene(&scene);
        });
        scene.set_instance(id, Transform::IDENTITY.scaled(1.0 / distance)).unwrap();
        let small = stage.picture(|frame, _, _| frame.draw_scene(&scene));
        assert_computed([middle(&far), middle(&small)], [color; 2]);
    }
    assert_near(
        middle(
            &stage.picture(|frame, _, plain| {
                frame.draw(&mesh, plain, Transform::IDENTITY.scaled(0.1))
            }),
        ),
        RED,
    );
    mesh.replace(square(Color::WHITE)).unwrap();
    assert_near(middle(&stage.picture(|frame, _, _| frame.draw_scene(&scene))), WHITE);
}

#[test]
fn a_wrong_level_of_detail_is_named() {
    let square = || MeshData::rectangle(1.0, 1.0, Color::RED);
    let one = square().add_level_of_detail(&square(), 9.0).unwrap();
    assert_eq!(one.vertex_count(), 4);
    let eight = (1..8)
        .rev()
        .try_fold(square(), |all, it| all.add_level_of_detail(&square(), it as f32))
        .unwrap();
    for (refused, words) in [
        (one.clone().add_level_of_detail(&square(), 9.0), "below that of the level before"),
        (square().add_level_of_detail(&square(), f32::NAN), "above 0"),
        (square().add_level_of_detail(&one, 20.0), "levels of its own"),
        (square().add_level_of_detail(&MeshData::lit_cube(1.0), 1.0), "vertex type"),
        (MeshData::empty::<ColorVertex>().unwrap().add_level_of_detail(&square(), 1.0), "empty"),
        (eight.add_level_of_detail(&square(), 0.5), "at most 8"),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_removed_or_foreign_object_is_an_error_that_changes_nothing() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let [scene, second] = ["level", "second"].map(|it| stage.resources.scene(it).unwrap());
    let insert =
        |into: &Scene| into.insert(&stage.square, &stage.plain, Transform::IDENTITY).unwrap();
    let (removed, foreign) = (insert(&scene), insert(&second));
    scene.remove(removed).unwrap();
    // It takes the place of the one that was removed.
    let live = insert(&scene);
    let cause = |error: Error| match error {
        Error::Draw { cause, at, .. } if at.file() == file!() => cause,
        other => panic!("{other}"),
    };
    for (id, expected) in [(removed, DrawError::RemovedObject), (foreign, DrawError::ForeignObject)]
    {
        let moved = scene.set_instance(id, Transform::at(9.0, 0.0, 0.0));
        assert!(moved.clone().unwrap_err().to_string().contains("level"));
        for result in
            [moved, scene.set_visible(id, false), scene.set_values(id, 1), scene.remove(id)]
        {
            assert_eq!(cause(result.unwrap_err()), expected);
        }
        assert_eq!(scene.instance(id), None);
    }
    let (lit, whole) = (stage.mesh(MeshData::lit_cube(1.0)), Transform::IDENTITY);
    assert!(matches!(
        cause(scene.insert(&lit, &stage.plain, whole).unwrap_err()),
        DrawError::VertexMismatch { .. }
    ));
    assert_eq!(
        cause(scene.insert(&other.square, &stage.plain, whole).unwrap_err()),
        DrawError::ForeignHandle("mesh")
    );
    assert_eq!(
        cause(scene.insert(&stage.square, &other.plain, whole).unwrap_err()),
        DrawError::ForeignHandle("effect")
    );
    assert!(matches!(cause(scene.set_values(live, 1).unwrap_err()), DrawError::ValueSize { .. }));
    assert_eq!(
        cause(scene.set_instance(live, whole.tinted([255.0; 3])).unwrap_err()),
        DrawError::Color
    );
    assert_eq!((scene.len(), scene.instance(live)), (1, Some(whole.into())));

    let theirs = other.resources.scene("theirs").unwrap();
    let (submitted, picture) = stage.try_picture(|frame, _, _| {
        [&theirs, &scene].into_iter().for_each(|it| frame.draw_scene(it))
    });
    assert_eq!(skipped(submitted), DrawError::ForeignHandle("scene"));
    assert_picture(&picture, patch([16, 16, 48, 48], WHITE));
}

#[test]
fn threads_fill_it_while_it_is_drawn_and_it_holds_their_resources_as_long_as_it_needs_them() {
    let mut stage = Stage::new();
    let (scene, resources) = (stage.resources.scene("").unwrap(), stage.resources.clone());
    let fill = |row: u32| {
        let effect = resources.effect(EffectData::vertex_color()).unwrap();
        Vec::from_iter((0..64).map(|column| {
            let mesh = resources.mesh(MeshData::rectangle(1.0 / 32.0, 0.5, Color::GREEN)).unwrap();
            let at =
                Transform::at((column as f32 + 0.5) / 32.0 - 1.0, 0.75 - 0.5 * row as f32, 0.0);
            scene.remove(scene.insert(&mesh, &effect, Transform::IDENTITY).unwrap()).unwrap();
            scene.insert(&mesh, &effect, at).unwrap()
        }))
    };
    let ids = std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|row| scope.spawn(move || fill(row)));
        (0..4).for_each(|_| _ = stage.picture(|frame, _, _| frame.draw_scene(&scene)));
        threads.map(|it| it.join().unwrap())
    });
    assert_picture(&stage.picture(|frame, _, _| frame.draw_scene(&scene)), |_, _| GREEN);
    assert_eq!(
        (stage.renderer.stats().meshes, stage.renderer.stats().vulkan_draw_commands),
        (257, 2)
    );

    ids[1..].iter().flatten().for_each(|&it| scene.remove(it).unwrap());
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_scene(&scene)),
        patch([0, 0, 64, 16], GREEN),
    );
    assert_eq!(stage.renderer.stats().meshes, 65);
    let row = stage.resources.memory_by_label().into_iter().find(|it| it.kind == "scene").unwrap();
    assert_eq!(row.bytes, 64 * 60);
}

#[test]
fn frozen_glass_is_sorted_among_the_views_own() {
    let mut stage = Stage::new();
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let panes = [(3.0, Color::RED), (1.0, Color::GREEN), (2.0, Color::BLUE)]
        .map(|(z, color)| Transform::at(0.0, 0.0, z).tinted(color.with_alpha(0.6)));
    let mut queue = DrawQueue::new();
    panes[..2].iter().for_each(|&it| queue.draw(&stage.square, &glass, it));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let picture = stage.picture(|frame, square, _| {
        frame.draw(square, &glass, panes[2]);
        frame.draw_frozen(&frozen);
    });
    assert_near(middle(&picture), srgb([0.6, 0.6 * 0.4 * 0.4, 0.6 * 0.4]));
}

#[test]
fn a_large_frozen_queue_is_culled_object_by_object() {
    let (mut stage, mut queue) = (Stage::new(), DrawQueue::new());
    (0..2000).for_each(|n| {
        queue.draw(&stage.square, &stage.plain, Transform::at(2.0 * n as f32, 0.0, 0.0))
    });
    let frozen = queue.freeze(&stage.resources).unwrap();
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_frozen(&frozen)),
        patch([16, 16, 48, 48], WHITE),
    );
    assert_computed(counts(&mut stage), [1, 1999, 0]);
}

#[test]
fn a_shader_may_turn_its_mesh_within_the_bounding_sphere() {
    let mut stage = Stage::new();
    let turns = "layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(vec3(0, at.y, at.x)); color = vec4(1); }";
    let effect = stage
        .effect(with_vertex_shader::<ColorVertex>(turns).two_sided(true).frustum_culling(true));
    let scene = stage.resources.scene("").unwrap();
    // Its box is seen edge on, and is outside the view.
    let at = Transform::at(1.25, 0.0, 0.0).rotated([0.0, 1.0, 0.0], std::f32::consts::FRAC_PI_2);
    scene.insert(&stage.square, &effect, at).unwrap();
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_scene(&scene)),
        patch([56, 16, 64, 48], WHITE),
    );
}

#[test]
fn a_frame_has_one_state_of_it_and_its_memory_goes_back() {
    let mut stage = Stage::new();
    stage.picture(|frame, square, plain| frame.draw(square, plain, Transform::IDENTITY));
    let before = stage.renderer.stats().gpu_memory.used_bytes;
    let scene = stage.resources.scene("").unwrap();
    let ids = Vec::from_iter((0..9000).map(|n| {
        scene.insert(&stage.square, &stage.plain, Transform::at(9.0 * n as f32, 0.0, 0.0)).unwrap()
    }));
    let picture = stage.picture(|frame, _, _| {
        frame.draw_scene(&scene);
        scene.set_visible(ids[0], false).unwrap();
        frame.begin_view(View::new().background(Color::BLACK));
        frame.draw_scene(&scene);
    });
    assert_near(middle(&picture), WHITE);
    assert_near(middle(&stage.picture(|frame, _, _| frame.draw_scene(&scene))), BLACK);
    drop(scene);
    (0..125).for_each(|_| stage.renderer.begin_frame().unwrap().submit().unwrap());
    stage.renderer.wait_idle().unwrap();
    assert!(stage.renderer.stats().gpu_memory.used_bytes <= before);
}

#[test]
fn thousands_that_only_move_go_where_they_are_put_among_others_that_turn() {
    let mut stage = Stage::new();
    let scene = stage.resources.scene("dots").unwrap();
    let dot = Transform::IDENTITY.scaled(1.0 / 32.0);
    let ids = Vec::from_iter(
        (0..3 * SIDE * SIDE)
            .map(|_| scene.insert(&stage.square, &stage.plain, dot.translated([9.0; 3])).unwrap()),
    );
    stage.picture(|frame, _, _| frame.draw_scene(&scene));
    // Only the last third come into view, each to a pixel of its own.
    for (number, id) in (0..).zip(ids) {
        let [x, y] = [number % SIDE, number / SIDE].map(|it| (it as f32 + 0.5) / 32.0 - 1.0);
        let turn = if number % 5000 == 0 { std::f32::consts::PI } else { 0.0 };
        scene
            .set_instance(id, dot.rotated([0.0, 0.0, 1.0], turn).translated([x, y - 4.0, 0.0]))
            .unwrap();
    }
    assert_picture(&stage.picture(|frame, _, _| frame.draw_scene(&scene)), |_, _| WHITE);
}
