//! Taking a view over, and drawing it in phases.

use twinframe::{ColorMask, DrawCall, DrawError, Phases};

use super::*;

#[test]
fn a_taken_view_draws_nothing_and_later_ones_draw_its_phases_with_its_inputs() {
    let mut stage = Stage::new();
    let tinted = "TF_VIEW_CONSTANTS Own { vec4 own; }; layout(location = 0) out vec4 pixel; void main() { pixel = own; }";
    let opaque =
        stage.effect(EffectData::vertex_color().fragment_shader(shader("own.frag", tinted)));
    let blended = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let scene = stage.resources.scene("").unwrap();
    scene.insert(&stage.square, &stage.plain, Transform::at(-0.5, -0.5, 0.0)).unwrap();
    for (phases, expected) in [
        (Phases::NONE, [BLACK; 4]),
        (Phases::OPAQUE, [RED, BLACK, WHITE, BLACK]),
        (Phases::BLENDED | Phases::OVERLAY, [BLACK, GREEN, BLACK, BLUE]),
        (Phases::ALL, [RED, GREEN, WHITE, BLUE]),
    ] {
        let picture = stage.picture(|frame, square, _| {
            frame.set_view_constants(&[1.0_f32, 0.0, 0.0, 1.0]);
            frame.draw(square, &opaque, Transform::at(-0.5, 0.5, 0.0));
            frame.draw(square, &blended, Transform::at(0.5, 0.5, 0.0).tinted(Color::GREEN));
            frame.draw_scene(&scene);
            frame.fill_rect([32.0, 32.0, 32.0, 32.0], Color::BLUE);
            let taken = frame.take_view();
            frame.begin_view(taken.resumed.clone().phases(phases));
            frame.draw_taken(&taken);
        });
        assert_picture(&picture, |x, y| expected[(y / 32 * 2 + x / 32) as usize]);
    }
}

#[test]
fn a_view_of_several_cameras_another_frames_view_and_a_wrong_texture_are_refused() {
    let mut stage = Stage::new();
    let (flat, mut old) = (stage.texture(TextureData::target([1, 1], TextureFormat::Rgba8)), None);
    let (submitted, _) = stage.try_picture(|frame, square, plain| {
        frame.set_camera(head_on());
        frame.draw(square, plain, HERE);
        frame.set_camera(Camera::default());
        old = Some(frame.take_view());
    });
    assert!(skipped(submitted).to_string().contains("several cameras"));
    assert_eq!(
        skipped(stage.try_picture(|frame, _, _| frame.draw_taken(&old.unwrap())).0),
        DrawError::StaleList
    );
    let (submitted, _) = stage.try_picture(|frame, _, _| {
        frame.set_view_lighting(2, &(), [Some(&flat), None, None, None])
    });
    assert!(skipped(submitted).to_string().contains("wrong kind"));
}

#[test]
fn each_half_of_a_split_screen_has_its_own_camera_lights_and_layers() {
    let mut studio = Studio::new();
    let picture = studio.stage.picture(|frame, _, _| {
        frame.begin_view(View::new().layers(0));
        frame.set_layers(4);
        frame.draw(&studio.panel, &studio.chalk, Transform::at(0.0, 1.0, 0.0));
        let world = frame.make_list();
        for (x, height, color) in [(0, 0.0, Color::RED), (32, 2.0, Color::GREEN)] {
            let camera =
                Camera::orthographic(2.0, 0.0, 9.0).look_at([0.0, height, 1.0], [0.0, height, 0.0]);
            frame.begin_view(
                View::new()
                    .viewport([x, 0, 32, 64])
                    .camera(camera)
                    .layers(4)
                    .background(Color::BLUE),
            );
            frame.add_light(Light::ambient(color, 1.0));
            frame.draw_list(world);
            studio.renderer.render(frame, &[]).unwrap();
        }
    });
    assert_picture(&picture, |x, y| [RED, BLUE, BLUE, GREEN][(y / 32 * 2 + x / 32) as usize]);
}

#[test]
fn what_is_turned_off_gives_its_memory_back() {
    let mut studio = Studio::new();
    let labels = |studio: &mut Studio| {
        for _ in 0..3 {
            studio
                .try_picture(&[], |frame, _| {
                    frame.add_light(Light::directional(Vec3::NEG_Y, Color::WHITE, 1.0))
                })
                .0
                .unwrap();
        }
        let all =
            studio.stage.resources.memory_by_label().into_iter().filter(|it| it.kind == "texture");
        std::collections::BTreeSet::from_iter(all.map(|it| it.label))
    };
    let plain = labels(&mut studio);
    studio
        .renderer
        .set_shadows(Shadows::default().size(64))
        .set_bloom(0.1)
        .set_refraction(true)
        .set_fxaa(true);
    studio.renderer.set_ambient_occlusion(AmbientOcclusion::default());
    let all = labels(&mut studio);
    assert!(
        ["shadow maps", "bloom", "backdrop", "ambient occlusion"]
            .iter()
            .all(|it| all.contains(*it)),
        "{all:?}"
    );
    studio
        .renderer
        .set_shadows(None)
        .set_bloom(0.0)
        .set_refraction(false)
        .set_fxaa(false)
        .set_ambient_occlusion(None);
    assert_eq!(labels(&mut studio), plain);
}

#[test]
fn a_hud_shows_under_its_own_cameras_whichever_way_the_worlds_depth_runs() {
    let mut studio = Studio::new();
    let picture = studio.stage.picture(|frame, square, plain| {
        frame.set_camera_2d(Camera2d::new());
        frame.set_camera(Camera::default());
        frame.fill_rect([0.0, 0.0, 32.0, 32.0], Color::RED);
        frame.set_camera_2d(Camera2d::new().zoom(2.0));
        frame.fill_rect([16.0, 0.0, 16.0, 16.0], Color::GREEN);
        frame.set_camera(Camera::perspective(1.0, 0.1, f32::INFINITY).reversed_depth());
        studio.renderer.render(frame, &[]).unwrap();
        frame.set_camera(Camera::default());
        frame.draw(square, plain, Transform::at(-0.5, -0.5, 0.0));
    });
    assert_picture(&picture, |x, y| [RED, GREEN, WHITE, BLACK][(y / 32 * 2 + x / 32) as usize]);
}

#[test]
fn a_query_counts_only_what_the_camera_sees() {
    let mut studio = Studio::new();
    studio
        .renderer
        .set_shadows(Shadows::default().size(64))
        .set_ambient_occlusion(AmbientOcclusion::default());
    let mut counts = None;
    studio.shoot(head_on(), &[], |frame, it| {
        frame.add_light(Light::directional([0.0, 0.0, 1.0], Color::WHITE, 1.0));
        let probe =
            EffectData::from(Material::unlit()).color_mask(ColorMask::NONE).depth_write(false);
        let probe = it.stage.effect(probe);
        frame.draw(&it.panel, &it.chalk, HERE);
        for (number, z) in [(0, -2.0), (1, 2.0)] {
            frame.draw_call(
                DrawCall::mesh(&it.cube, &probe).at(Transform::at(0.0, 0.0, z)).query(number),
            );
        }
        counts = Some(frame.read_queries());
    });
    let counts = counts.unwrap().wait().unwrap();
    check(counts[0] == 0 && counts[1] > 0 && counts[1] <= 32 * 32, counts);
}

#[test]
fn views_that_take_turns_keep_their_targets_until_they_are_long_unused() {
    let mut studio = Studio::new();
    let mut targets_after = |side: u32| {
        let mut frame = studio.stage.renderer.begin_frame().unwrap();
        frame.begin_view(View::new().viewport(Region::new(0, 0, side, side)));
        studio.renderer.render(&mut frame, &[]).unwrap();
        frame.submit().and_then(|()| studio.stage.renderer.wait_idle()).unwrap();
        let rows = studio.stage.resources.memory_by_label();
        rows.iter().find(|it| it.label == "scene").unwrap().count
    };
    assert_eq!([8, 16, 8, 16].map(&mut targets_after), [1, 2, 2, 2]);
    assert!((20..30).map(&mut targets_after).all(|it| it <= 5));
    assert_eq!((0..125).map(|_| targets_after(8)).last(), Some(1));
}

#[test]
fn a_letterbox_and_blending_in_srgb_are_for_the_sprites_over_a_lit_view() {
    let mut stage = Stage::new();
    let mut renderer = Renderer3d::new(&stage.resources);
    renderer.set_tone_map(ToneMap::None);
    let picture = stage.picture(|frame, square, plain| {
        frame.set_camera_2d(Camera2d::new().logical_size([20, 10]).blend_in_srgb(true));
        frame.draw(square, plain, Transform::IDENTITY.scaled(9.0));
        frame.fill_rect([-9.0, -9.0, 99.0, 99.0], Color::BLACK.with_alpha(0.5));
        renderer.render(frame, &[]).unwrap();
    });
    assert_picture(&picture, |x, y| if inside([2, 17, 62, 47], x, y) { [128; 3] } else { WHITE });
}
