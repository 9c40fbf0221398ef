//! Bad input is a typed error, and the renderer goes on.

use twinframe::prelude::*;
use twinframe::{DrawError, Error, ShaderError};

use crate::support::*;

#[test]
fn a_wrong_call_is_skipped_and_the_rest_of_the_frame_is_drawn() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let mut refusal = |wrong: &dyn Fn(&mut Frame, &Mesh, &Effect)| {
        let (submitted, picture) = stage.try_picture(|frame, square, plain| {
            wrong(frame, square, plain);
            frame.draw(square, plain, Transform::IDENTITY);
        });
        assert_picture(&picture, patch([16, 16, 48, 48], WHITE));
        let Err(Error::Draw { cause, at, .. }) = submitted else { panic!("{submitted:?}") };
        assert_eq!(at.file(), file!());
        cause
    };
    let large = Transform::IDENTITY.scaled(2.0);

    let foreign = refusal(&|frame, _, plain| frame.draw(&other.square, plain, large));
    assert_eq!(foreign, DrawError::ForeignHandle("mesh"));
    let unequal = refusal(&|frame, square, _| frame.draw_pairs(std::slice::from_ref(square), &[]));
    assert!(matches!(unequal, DrawError::UnequalLengths { meshes: 1, effects: 0, .. }));
    for bad in [1.5, f32::NAN] {
        let background = refusal(&|frame, _, _| frame.set_background([bad, 0.0, 0.0]));
        assert!(matches!(background, DrawError::Background(_)));
    }
    let in_degrees = refusal(&|frame, _, _| frame.set_camera(Camera::perspective(60.0, 0.1, 9.0)));
    assert!(in_degrees.to_string().contains("radians"));
}

#[test]
fn a_zero_or_oversized_target_is_refused_and_the_old_size_holds() {
    let mut stage = Stage::new();
    for size in [[0, 10], [10, 0], [16_385, 1], [u32::MAX, u32::MAX]] {
        assert!(matches!(Renderer::headless(size, config()), Err(Error::InvalidSize { .. })));
        assert!(matches!(stage.renderer.resize(size), Err(Error::InvalidSize { .. })));
    }
    assert_eq!(stage.picture(|_, _, _| ()).size(), Size::new(SIDE, SIDE));
}

#[test]
fn a_shader_file_that_is_missing_or_not_spirv_is_named() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/README.md");
    let refusal = Shader::load(source).unwrap_err();
    assert!(
        matches!(refusal, Error::Shader { name, cause: ShaderError::NotSpirv, .. } if name == source)
    );
    let missing = Shader::load("nowhere.spv").unwrap_err();
    assert!(matches!(&missing, Error::File { path, .. } if path.ends_with("nowhere.spv")));
}

#[test]
fn an_unknown_gpu_lists_the_real_ones() {
    let name = Stage::new().renderer.stats().device;
    let error = Renderer::headless([1, 1], config().gpu("abacus")).unwrap_err();
    assert!(matches!(&error, Error::NoSuchGpu { found, .. } if found.contains(&name)));
}

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

#[test]
fn a_clip_that_is_not_finite_is_refused_in_a_frame_and_in_a_frozen_queue() {
    let mut stage = Stage::new();
    for (bad, place) in NOT_FINITE.into_iter().flat_map(|bad| (0..4).map(move |it| (bad, it))) {
        let mut clip = [0.0, 0.0, 8.0, 8.0];
        clip[place] = bad;
        let draw = |canvas: &mut DrawQueue| {
            canvas.set_clip(Some(clip.into()));
            canvas.fill_rect([0.0, 0.0, 16.0, 16.0], Color::WHITE);
        };
        let mut queue = DrawQueue::new();
        draw(&mut queue);
        assert!(skipped(queue.freeze(&stage.resources).map(drop)).to_string().contains("clip"));
        let (submitted, picture) = stage.try_picture(|frame, _, _| {
            frame.set_clip(Some(clip.into()));
            frame.fill_rect([0.0, 0.0, 16.0, 16.0], Color::WHITE);
        });
        assert!(skipped(submitted).to_string().contains("clip"));
        assert_picture(&picture, patch([0, 0, 16, 16], WHITE));
    }
}

/// Each call is refused or draws what it will. The frame ends, and its last view is whole.
#[test]
fn no_float_hangs_a_frame() {
    let mut stage = Stage::new();
    let resources = stage.resources.clone();
    let sprite = Sprite::upload(&resources, Image::new([2, 2], [255; 16]).unwrap()).unwrap();
    let sheet = Sheet::new(&sprite, Grid::new([1, 1])).unwrap();
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    #[cfg(feature = "text")]
    let font = Font::built_in(&resources);
    for bad in NOT_FINITE.into_iter().chain([f32::MAX, f32::MIN, f32::MIN_POSITIVE]) {
        let (two, three, color) = ([bad; 2], [bad; 3], Color::rgba(bad, bad, bad, bad));
        let (_, picture) = stage.try_picture(|frame, square, plain| {
            let mut queue = DrawQueue::new();
            let material = Material::lit().roughness(bad).metallic(bad).alpha_mask(bad);
            let material = resources.effect(material.emissive(Color::RED, bad)).unwrap();
            let here = Transform::IDENTITY;
            for place in [here, here.translated(three), here.scaled(bad), here.rotated(three, bad)]
            {
                for data in [
                    MeshData::rectangle(bad, 1.0, Color::RED),
                    MeshData::cube(1.0, Color::RED).bounds(three, three),
                ] {
                    let mesh = resources.mesh(data).unwrap();
                    [plain, &glass].iter().for_each(|it| frame.draw(&mesh, it, place));
                    queue.draw(&mesh, plain, place);
                }
                frame.draw(square, plain, place.tinted(color));
                frame.draw(&resources.mesh(MeshData::lit_sphere(bad)).unwrap(), &material, place);
            }
            for draw in [
                sprite.at(two).origin(two),
                sprite.at([1.0; 2]).rotated(bad).scaled(bad),
                sprite.fit([bad; 4]),
                SpriteDraw::line(two, [1.0; 2], bad),
            ] {
                frame.draw_sprite(draw);
                queue.draw_sprite(draw);
            }
            frame.draw_sprite(SpriteDraw::arc(two, 9.0, 0.0..bad).outlined(bad));
            frame.draw_sprite(SpriteDraw::regular_polygon([9.0; 2], bad, 5));
            frame.draw_sprite(SpriteDraw::capsule(two, [1.0; 2], bad));
            for animation in [bad, 0.1].into_iter().flat_map(|it| sheet.animation(0..4, it)) {
                frame.draw_sprite(animation.frame_with_phase(bad.into(), 3).at([0.0; 2]));
            }
            #[cfg(feature = "text")]
            for text in [
                font.text("a b\tc", 9.0).at(two).wrap(bad),
                font.text("a", bad),
                font.text("a", 9.0).weight(bad).outlined(bad, Color::RED).rotated(bad),
            ] {
                let _ = (text.measure(), text.caret(text.index_at(two)));
                frame.draw_text(text);
            }
            frame.set_clip(Some([f32::MAX, 0.0, 0.0, bad].into()));
            frame.draw_frozen(&queue.freeze(&resources).unwrap());
            queue.set_clip(Some([f32::MIN, 0.0, 0.0, 1.0].into()));
            queue.draw_sprite(sprite.at([0.0; 2]));
            frame.draw_queue(&mut queue);
            frame.set_time(bad, bad);
            frame.add_light(Light::point(three, color, bad));
            frame.set_camera(Camera::orthographic(bad, -bad, bad));
            frame.set_camera_2d(Camera2d::new().look_at(two).zoom(bad).rotated(bad));
            frame.begin_view(View::new().clear_depth(Some(bad)).background(color));
            frame.begin_view(View::new().background(Color::GREEN));
        });
        assert_picture(&picture, |_, _| GREEN);
    }
}
