//! Posed models on the GPU.

use serde_json::json;
use twinframe::glam::{Quat, Vec3};
use twinframe::{Capture, DrawError, EffectError, Error, HiddenReason, Replay, SceneModel};

use super::*;

fn posed(model: &Model, change: impl FnOnce(&mut Pose)) -> PosedModel {
    let (mut posed, mut pose) = (PosedModel::new(model), Pose::new(model.tree()));
    change(&mut pose);
    posed.set_pose(&pose).unwrap();
    posed
}

/// The rigged square, moved 0.5 to the left by its root, with its top raised by 0.25 and its morph in full.
fn stretched(model: &Model) -> PosedModel {
    posed(model, |pose| {
        pose.nodes_mut()[model.tree().find_node("root").unwrap()].translation.x = -0.5;
        pose.nodes_mut()[model.tree().find_node("tip").unwrap()].translation.y = 0.75;
        pose.weights_mut(0)[0] = 1.0;
    })
}

const STRETCHED: [u32; 4] = [16, 8, 40, 32];

fn model(stage: &Stage, file: &Gltf) -> Model {
    stage.resources.model(file.load()).unwrap()
}

fn drawn(stage: &mut Stage, posed: &PosedModel) -> Image {
    stage.picture(|frame, _, _| posed.draw(frame, Transform::IDENTITY))
}

#[test]
fn joints_and_morphs_move_vertices_and_the_model_itself_stays_at_rest() {
    let mut stage = Stage::new();
    let model = model(&stage, &Gltf::rigged());
    let moved = stretched(&model);
    assert_picture(&drawn(&mut stage, &moved), patch(STRETCHED, WHITE));
    // The frame's data follows its palettes.
    let palette = Palette::new([Color::RED; 2]);
    let sprite = Sprite::upload(
        &stage.resources,
        twinframe::SpriteData::indexed([1, 1], [1], &palette).unwrap(),
    )
    .unwrap();
    let picture = stage.picture(|frame, _, _| {
        frame.add_data(&[7_u8; 21]);
        moved.draw(frame, Transform::IDENTITY);
        frame.draw_sprite(sprite.at([0.0, 0.0]));
    });
    assert_picture(&picture, |x, y| if x + y == 0 { RED } else { patch(STRETCHED, WHITE)(x, y) });
    let picture = stage.picture(|frame, _, _| frame.draw_model(&model, Transform::IDENTITY));
    assert_picture(&picture, patch([32, 16, 48, 32], WHITE));
}

#[test]
fn a_vertex_may_follow_more_than_four_joints() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    file.joints([[1; 4]; 4]).attribute("WEIGHTS_1", &[[0.25, 0.0, 0.0, 0.0]; 4]);
    file.set(
        "meshes/0/primitives/0/attributes/JOINTS_1",
        file.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"].clone(),
    );
    file.joints([[0; 4]; 4]).attribute("WEIGHTS_0", &[[0.1875; 4]; 4]);
    let model = model(&stage, &file);
    let moved = posed(&model, |it| {
        it.nodes_mut()[model.tree().find_node("tip").unwrap()].translation.x = 1.0
    });
    assert_picture(&drawn(&mut stage, &moved), patch([40, 16, 56, 32], WHITE));
}

#[test]
fn a_pose_that_mirrors_a_skin_leaves_its_front_in_front() {
    let mut stage = Stage::new();
    for at_rest in [1.0, -1.0] {
        let model = model(&stage, Gltf::rigged().set("nodes/2/scale", json!([at_rest, 1, 1])));
        for (scale, edges) in [(1.0, [32, 16, 48, 32]), (-1.0, [16, 16, 32, 32])] {
            let moved = posed(&model, |it| {
                it.nodes_mut()[model.tree().find_node("root").unwrap()].scale.x = scale
            });
            assert_picture(&drawn(&mut stage, &moved), patch(edges, WHITE));
            let hit = moved.pick(twinframe::Ray::new([0.2 * scale, 0.1, 1.0], Vec3::NEG_Z));
            assert!(hit.unwrap().unwrap().is_front);
        }
    }
}

#[test]
fn culling_follows_the_pose() {
    let mut stage = Stage::new();
    let model = model(&stage, &Gltf::rigged());
    let away = posed(&model, |it| {
        it.nodes_mut()[model.tree().find_node("root").unwrap()].translation.x = 64.0
    });
    let back = stage.picture(|frame, _, _| away.draw(frame, Transform::at(-64.0, 0.0, 0.0)));
    assert_picture(&back, patch([32, 16, 48, 32], WHITE));
    drawn(&mut stage, &away);
    assert_eq!(stage.renderer.stats().vulkan_draw_commands, 0);
}

#[test]
fn any_pose_is_drawn_as_its_baked_mesh_is_and_within_its_bounds() {
    let (mut stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(3));
    let model = stage.resources.model(walker()).unwrap();
    let (part, tree) = (&model.parts()[0], model.tree());
    for _ in 0..12 {
        let mut vector = || Vec3::from([(); 3].map(|()| random.f32() - 0.5));
        let weight = 8.0 * vector().x;
        let moved = posed(&model, |pose| {
            pose.weights_mut(part.node)[0] = weight;
            for node in pose.nodes_mut() {
                (node.rotation, node.scale) =
                    (Quat::from_scaled_axis(2.0 * vector()), 1.0 + 0.5 * vector());
            }
        });
        let ([min, max], triangles) = (moved.bounds().map(Vec3::from), moved.triangles().unwrap());
        assert!(
            triangles
                .positions
                .iter()
                .all(|&it| Vec3::from(it).clamp(min - 1e-5, max + 1e-5) == it.into())
        );

        let joints = Vec::from_iter(
            tree.skins()[0].joints.iter().map(|it| moved.node_transform(it.0) * it.1),
        );
        let baked = stage.mesh(part.posed.as_ref().unwrap().baked(&joints, &[weight]).unwrap());
        let place = Transform::at(0.0, -1.0, 0.0).stretched([-1.0, 1.0, 1.0]);
        let ours = stage.picture(|frame, _, _| moved.draw(frame, place));
        let plain = stage.picture(|frame, _, _| frame.draw(&baked, &part.effect, place));
        let pixels = || {
            (0..SIDE * SIDE).map(|it| [&ours, &plain].map(|image| rgb(image, it % SIDE, it / SIDE)))
        };
        // Rounding may give a pixel on an edge to the other triangle.
        assert!(pixels().filter(|[a, b]| !is_near(*a, *b)).count() <= 3);
        assert!(pixels().filter(|it| it[0] != BLACK).count() > 100);
    }
}

#[test]
fn a_mesh_with_no_normals_has_those_of_its_posed_triangles() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    let lean = file.floats(&[[0.0; 3], [0.0; 3], [0.0, 0.0, -0.25], [0.0, 0.0, -0.25]]);
    file.set("meshes/0/primitives/0/targets", json!([{"POSITION": lean}]))
        .set("meshes/0/weights", json!([1]))
        .set("nodes/1/translation/2", -0.25)
        .set(
            "materials/0",
            json!({"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}}),
        );
    let model = model(&stage, &file);
    // The morph and the joint lean it back by 45 degrees, with no turn of a joint. Upright, this light would not touch it.
    for (side, light) in [(1.0, -1.0), (-1.0, 1.0)] {
        for is_posed in [true, false] {
            let picture = stage.picture(|frame, _, _| {
                frame.set_camera(Camera::default().look_at([0.0; 3], [0.0, 0.0, -side]));
                frame.add_light(Light::directional([0.0, light, 0.0], Color::WHITE, 1.0));
                match is_posed {
                    true => PosedModel::new(&model).draw(frame, Transform::at(-0.25, 0.0, 0.0)),
                    false => frame.draw_model(&model, Transform::at(-0.25, 0.0, 0.0)),
                }
            });
            assert!(
                rgb(&picture, 32, 24)[0].abs_diff(srgb([0.7; 3])[0]) < 6,
                "{:?}",
                rgb(&picture, 32, 24)
            );
        }
    }
}

#[test]
fn a_thousand_poses_are_one_command_in_each_view() {
    let mut stage = Stage::new();
    let model = model(&stage, &Gltf::rigged());
    let depth = stage.texture(TextureData::target([SIDE; 2], TextureFormat::Depth));
    let root = model.tree().find_node("root").unwrap();
    let seen = stage.read(&depth, |frame, _, _| {
        for number in 0..1000 {
            let x = if number == 999 { -1.0 } else { 1e-6 * number as f32 };
            posed(&model, |it| it.nodes_mut()[root].translation.x = x)
                .draw(frame, Transform::IDENTITY);
        }
        let crowd = frame.make_list();
        frame.begin_view(View::new().depth_target(&depth));
        frame.draw_list(crowd);
    });
    // They overlap so much that the window's view has a depth pass too.
    assert_eq!(stage.renderer.stats().vulkan_draw_commands, 3);
    let row = &as_numbers::<f32>(&seen)[24 * SIDE as usize..];
    assert_computed(&[8, 24, 40].map(|it| row[it]), &[0.5, 1.0, 0.5]);
}

#[test]
fn nodes_move_and_hide_in_a_frame_and_in_a_scene() {
    let (mut stage, mut file) = (Stage::new(), Gltf::square());
    file.set("nodes/0/children", json!([1]))
        .set("nodes/1", json!({"name": "door", "mesh": 0, "translation": [-1, 0, 0]}));
    let (model, scene) = (model(&stage, &file), stage.resources.scene("").unwrap());
    let mut placed = SceneModel::new(&scene, &model, Transform::at(9.0, 0.0, 0.0)).unwrap();
    placed.set_instance(Transform::IDENTITY).unwrap();
    let mut moved = posed(&model, |it| it.nodes_mut()[1].translation.y = -0.5);
    assert_eq!(moved.node_transform(1), Transform::at(-1.0, -0.5, 0.0));
    for (node, is_visible, shown) in [
        (1, true, [true, true]),
        (1, false, [true, false]),
        (0, false, [false; 2]),
        (1, true, [false; 2]),
        (0, true, [true; 2]),
    ] {
        moved.set_visible(node, is_visible);
        placed.follow(&moved).unwrap();
        let is_lit = |x, y| {
            shown[0] && inside([32, 16, 48, 32], x, y) || shown[1] && inside([0, 32, 16, 48], x, y)
        };
        for picture in
            [drawn(&mut stage, &moved), stage.picture(|frame, _, _| frame.draw_scene(&scene))]
        {
            assert_picture(&picture, |x, y| if is_lit(x, y) { WHITE } else { BLACK });
        }
    }
    placed.remove().unwrap();
    assert!(scene.is_empty());
}

#[test]
fn a_copy_may_be_flat_see_through_or_of_another_material() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    file.attribute("COLOR_0", &[[0.0, 1.0, 1.0]; 4]);
    let model = model(&stage, &file);
    let moved = stretched(&model);
    let mut check = |copy: &Model, tint: [u8; 4], color| {
        let place = Transform::IDENTITY.tinted_bytes(tint);
        assert_picture(
            &stage.picture(|frame, _, _| moved.draw_as(frame, copy, place)),
            patch(STRETCHED, color),
        );
        assert_picture(
            &stage.picture(|frame, _, _| frame.draw_model(copy, place)),
            patch([32, 16, 48, 32], color),
        );
    };
    check(&model.flat(Color::WHITE).unwrap(), [201, 17, 96, 255], [201, 17, 96]);
    check(&model.flat(Color::RED.with_alpha(0.5)).unwrap(), [255; 4], srgb([0.5, 0.0, 0.0]));
    check(&model.see_through(0.25).unwrap(), [255; 4], srgb([0.0, 0.25, 0.25]));
    let blue = model.with_material("white", Material::unlit().color(Color::BLUE)).unwrap();
    model.update_material("white", |it| it.color(Color::GREEN)).unwrap();
    check(&blue, [255; 4], BLUE);
    check(&model, [255; 4], GREEN);

    assert!(matches!(model.with_material("black", Material::lit()), Err(Error::NotInModel { .. })));
    let other = stage.resources.model(file.load()).unwrap();
    let (submitted, _) =
        stage.try_picture(|frame, _, _| moved.draw_as(frame, &other, Transform::IDENTITY));
    assert_eq!(skipped(submitted), DrawError::ModelMismatch);
}

#[test]
fn a_flat_copy_keeps_the_shape_of_a_cut_out() {
    let (mut stage, mut file) = (Stage::new(), Gltf::square());
    file.files.insert("a.png".into(), png_file(2, &[9, 9, 9, 255, 9, 9, 9, 0], &[], [&[]; 2]));
    file.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
        .set("materials/0", json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
        .set("textures", json!([{"source": 0, "sampler": 0}]))
        .set("samplers", json!([{"magFilter": 9728}]))
        .set("images", json!([{"uri": "a.png"}]));
    let model = model(&stage, &file);
    for (color, seen) in [(Color::RED, RED), (Color::RED.with_alpha(0.25), srgb([0.25, 0.0, 0.0]))]
    {
        let flat = model.flat(color).unwrap();
        let picture = stage.picture(|frame, _, _| frame.draw_model(&flat, Transform::IDENTITY));
        assert_picture(&picture, patch([32, 16, 40, 32], seen));
    }
}

fn passing_color() -> Shader {
    let body = "layout(location = 0) in vec4 color; layout(location = 0) out vec4 pixel; void main() { pixel = color; }";
    shader("a.frag", body)
}

const OWN_SHADER: &str = "layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
    void main() { gl_Position = tf_local_to_clip(at); color = vec4(1, 0, 0, 1); }";

#[test]
fn one_define_poses_a_shader_of_your_own_which_draws_still_parts_too() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    let still = json!({"primitives": [{"mode": 5, "material": 0, "attributes": {"POSITION": 0}}]});
    file.set("meshes/1", still).set("nodes/3", json!({"mesh": 1, "translation": [0.5, -1, 0]}));
    let fragment = passing_color();
    let own = |flags| {
        let vertex = Shader::from_spirv("a.vert", &spirv("a.vert", OWN_SHADER, flags)).unwrap();
        EffectData::new::<ModelVertex>(vertex, fragment.clone())
    };
    let (model, plain) = (model(&stage, &file), model(&stage, &Gltf::square()));
    let refusal = model.with_material("white", own(&[])).unwrap_err();
    assert!(matches!(refusal, Error::Effect { cause: EffectError::NotPosed, .. }));

    let shaded = model.map_effects(|_, data| Some(data.fragment_shader(fragment.clone()))).unwrap();
    let red = [&["-DTF_POSED"][..], &["-DTF_POSED", "-O"]]
        .map(|it| (model.with_material("white", own(it)).unwrap(), RED));
    for (copy, color) in red.into_iter().chain([(shaded, WHITE)]) {
        let is_lit = |x, y| inside(STRETCHED, x, y) || inside([48, 48, 64, 64], x, y);
        assert_picture(&drawn(&mut stage, &stretched(&copy)), |x, y| {
            if is_lit(x, y) { color } else { BLACK }
        });
    }
    let plain = plain.with_material("white", own(&["-DTF_POSED"])).unwrap();
    assert_picture(&drawn(&mut stage, &PosedModel::new(&plain)), patch([32, 16, 48, 32], RED));
}

#[test]
fn a_posed_shader_takes_values_of_its_own_and_can_be_made_see_through() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    let still = json!({"primitives": [{"mode": 5, "material": 0, "attributes": {"POSITION": 0}}]});
    file.set("meshes/1", still).set("nodes/3", json!({"mesh": 1, "translation": [0.5, -1, 0]}));
    let body = format!("TF_PER_DRAW(0) vec3 own; {}", OWN_SHADER.replace("1, 0, 0", "own"));
    let vertex = Shader::from_spirv("a.vert", &spirv("a.vert", &body, &["-DTF_POSED"])).unwrap();
    let own = model(&stage, &file)
        .with_material("white", EffectData::new::<ModelVertex>(vertex, passing_color()))
        .unwrap();
    for (copy, color) in
        [(own.see_through(0.25).unwrap(), srgb([0.0, 0.25, 0.0])), (own.clone(), GREEN)]
    {
        let picture = stage.picture(|frame, _, _| {
            stretched(&own).draw_with(frame, &copy, Transform::IDENTITY, [0.0_f32, 1.0, 0.0])
        });
        let is_lit = |x, y| inside(STRETCHED, x, y) || inside([48, 48, 64, 64], x, y);
        assert_picture(&picture, |x, y| if is_lit(x, y) { color } else { BLACK });
    }
    assert!(matches!(
        own.see_through(50.0),
        Err(Error::Effect { cause: EffectError::Opacity, .. })
    ));
}

#[test]
fn a_pose_past_the_limit_of_a_frames_data_is_reported_and_left_out() {
    let mut stage = Stage::new();
    let moved = stretched(&model(&stage, &Gltf::rigged()));
    let (submitted, picture) = stage.try_picture(|frame, _, _| {
        frame.add_data(&vec![0_u8; twinframe::limits::MAX_FRAME_DATA_BYTES - 16][..]);
        moved.draw(frame, Transform::IDENTITY);
    });
    assert_eq!(skipped(submitted), DrawError::TooMuchData);
    assert_picture(&picture, |_, _| BLACK);
}

#[test]
fn a_posed_model_is_captured_compared_and_explained() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let model = model(&stage, &Gltf::rigged());
    let (flat, line) = (model.flat(Color::GREEN).unwrap(), line!() + 5);
    let mut capture = |moved: &PosedModel| {
        let mut readback = None;
        stage.picture(|frame, _, _| {
            readback = Some(frame.capture());
            moved.draw_as(frame, &flat, Transform::IDENTITY);
            moved.draw(frame, Transform::at(9.0, 0.0, 0.0));
        });
        readback.unwrap().wait().unwrap().save(folder.path("a.tfcap")).unwrap();
        Capture::load(folder.path("a.tfcap")).unwrap()
    };
    let (first, second) = (capture(&stretched(&model)), capture(&PosedModel::new(&model)));
    assert!(
        first
            .diff(&second)
            .contains(&"the frame: the poses, the lamps or what `add_data` was given".into())
    );

    let mut other = Stage::new();
    let mut replay = Replay::new(&other.resources, &first).unwrap();
    assert_picture(&other.picture(|frame, _, _| replay.draw(frame)), patch(STRETCHED, GREEN));
    let explained = |found: Vec<twinframe::ExplainedDraw>| {
        Vec::from_iter(found.iter().map(|it| (it.line.unwrap() - line, it.hidden)))
    };
    assert_eq!(explained(first.explain([20, 10], &config()).unwrap()), [(0, None)]);
    assert_eq!(explained(first.explain([44, 24], &config()).unwrap()), []);
    assert_eq!(
        explained(first.explain_hidden(&config()).unwrap()),
        [(1, Some(HiddenReason::OutsideView))]
    );
}
