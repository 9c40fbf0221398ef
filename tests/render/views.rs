//! Viewports, scissors, render targets and MSAA.

use twinframe::prelude::*;
use twinframe::{Compare, DrawError, EffectError, Error};

use crate::support::*;

const WHOLE: Transform =
    Transform::from_rows([[9.0, 0.0, 0.0, 0.0], [0.0, 9.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

fn target(format: TextureFormat) -> TextureData {
    TextureData::target([SIDE, SIDE], format)
}

#[test]
fn a_viewport_holds_the_whole_picture_and_a_scissor_cuts_it() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.begin_view(View::new().viewport(Region::new(8, 4, 32, 16)).background(Color::BLUE));
        frame.draw(square, plain, Transform::IDENTITY);
        frame
            .begin_view(View::new().scissor(Region::new(-5, 40, 35, 999)).background(Color::GREEN));
        frame.draw(square, plain, Transform::IDENTITY.tinted(Color::RED));
        // Nothing is left of these.
        for region in [Region::default(), Region::new(100, 0, 9, 9), Region::new(-20, 0, 20, 9)] {
            frame.begin_view(View::new().viewport(region).background(Color::RED));
            frame.draw(square, plain, WHOLE);
        }
    });
    let layers = [
        ([20, 8, 28, 16], WHITE),
        ([8, 4, 40, 20], BLUE),
        ([16, 40, 30, 48], RED),
        ([0, 40, 30, 64], GREEN),
    ];
    assert_picture(&picture, |x, y| {
        layers.iter().find(|it| inside(it.0, x, y)).map_or(BLACK, |it| it.1)
    });
}

#[test]
fn a_view_may_keep_the_depth_or_clear_it_for_reversed_depth() {
    let mut stage = Stage::new();
    let greater = stage.effect(EffectData::default().depth_compare(Compare::Greater));
    let plain = stage.plain.clone();
    for (clear, effect, expected) in [
        (None, &plain, WHITE),
        (Some(1.0), &plain, RED),
        (Some(0.0), &greater, RED),
        (Some(1.0), &greater, WHITE),
    ] {
        let picture = stage.picture(|frame, square, plain| {
            frame.draw(square, plain, Transform::IDENTITY);
            frame.begin_view(View::new().clear_depth(clear));
            frame.draw(square, effect, Transform::at(0.0, 0.0, -5.0).tinted(Color::RED));
        });
        assert_eq!(middle(&picture), expected);
    }
}

#[test]
fn later_views_sample_earlier_targets_and_the_window_comes_last() {
    for samples in [1, 4] {
        let mut stage = Stage::new();
        let [a, b] = [TextureFormat::Srgba8, TextureFormat::Rgba16Float]
            .map(|it| stage.texture(target(it).samples(samples)));
        let rotate =
            "TF_TEXTURE(0) sampler2D picture; void main() { pixel = texture(picture, uv).brga; }";
        let [from_a, from_b] = [&a, &b].map(|it| stage.effect(fullscreen(rotate).texture(0, it)));
        let show = stage.effect(showing(&a));
        for _ in 0..3 {
            let picture = stage.picture(|frame, square, plain| {
                frame.draw_fullscreen(&show);
                frame.begin_view(View::new().target(&a).background(Color::BLACK));
                frame.draw(square, plain, Transform::at(-0.5, 0.5, 0.0).tinted(Color::RED));
                frame.begin_view(View::new().target(&b));
                frame.draw_fullscreen(&from_a);
                frame.begin_view(View::new().target(&a));
                frame.draw_fullscreen(&from_b);
            });
            assert_picture(&picture, patch([0, 0, 32, 32], BLUE));
        }
    }
}

#[test]
fn a_target_starts_transparent_and_keeps_its_picture_between_frames() {
    for samples in [1, 4] {
        let mut stage = Stage::new();
        let texture = stage.texture(target(TextureFormat::Rgba8).samples(samples).mipmaps(true));
        let view = || View::new().target(&texture);
        stage.picture(|frame, _, _| {
            frame.begin_view(view().scissor(Region::new(0, 0, 32, 64)).background(Color::RED))
        });
        let read = stage.read(&texture, |frame, square, plain| {
            frame.begin_view(view());
            frame.draw(square, plain, Transform::at(0.5, 0.5, 0.0).tinted(Color::GREEN));
        });
        let read = Image::new(read.size(), read.bytes()).unwrap();
        let corners = [(0, 0), (63, 0), (63, 63)].map(|(x, y)| read.pixel(x, y).unwrap());
        assert_eq!(corners, [[255, 0, 0, 255], [0, 255, 0, 255], [0; 4]]);

        let average =
            "TF_TEXTURE(0) sampler2D picture; void main() { pixel = textureLod(picture, uv, 6); }";
        let average = stage.effect(fullscreen(average).texture(0, &texture));
        assert_near(
            middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&average))),
            srgb([0.5, 0.25, 0.0]),
        );
    }
}

#[test]
fn half_floats_hold_light_that_is_brighter_than_white() {
    let mut stage = Stage::new();
    let add = stage.effect(EffectData::default().blend(Blend::Additive));
    let dim = "TF_TEXTURE(0) sampler2D picture; void main() { pixel = texture(picture, uv) / 10; }";
    for (format, light) in [(TextureFormat::Rgba16Float, 0.5), (TextureFormat::Srgba8, 0.1)] {
        let texture = stage.texture(target(format));
        let dim = stage.effect(fullscreen(dim).texture(0, &texture));
        let picture = stage.picture(|frame, square, _| {
            frame.draw_fullscreen(&dim);
            frame.begin_view(View::new().target(&texture));
            (0..5).for_each(|_| frame.draw(square, &add, Transform::IDENTITY));
        });
        assert_picture(&picture, patch([16, 16, 48, 48], srgb([light; 3])));
    }
}

#[test]
fn depth_is_drawn_alone_or_with_colour_and_is_read_sampled_and_compared() {
    for (samples, with_color) in [(1, false), (1, true), (4, false), (4, true)] {
        let mut stage = Stage::new();
        let [color, depth] = [TextureFormat::R8, TextureFormat::Depth]
            .map(|it| stage.texture(target(it).samples(samples)));
        let view = if with_color { View::new().target(&color) } else { View::new() };
        let read = stage.read(&depth, |frame, square, plain| {
            frame.begin_view(view.depth_target(&depth));
            frame.draw(square, plain, Transform::at(0.0, 0.0, 50.0));
        });
        let depths: Vec<f32> = bytemuck::pod_collect_to_vec(read.bytes());
        assert!(depths[0] == 1.0 && (depths[32 * 64 + 32] - 0.25).abs() < 1e-5);

        let body = "TF_TEXTURE(0) sampler2D depths; TF_TEXTURE(1) sampler2DShadow shadow;
            void main() { pixel = vec4(texture(depths, uv).r, texture(shadow, vec3(uv, 0.3)), texture(shadow, vec3(uv, 0.2)), 1); }";
        let effect = stage.effect(fullscreen(body).texture(0, &depth).texture(1, &depth));
        let picture = stage.picture(|frame, _, _| frame.draw_fullscreen(&effect));
        assert_picture(&picture, |x, y| {
            if inside([16, 16, 48, 48], x, y) { srgb([0.25, 0.0, 1.0]) } else { WHITE }
        });
    }
}

#[test]
fn a_shader_that_discards_cuts_its_shadow_and_one_with_no_output_leaves_colour_alone() {
    let mut stage = Stage::new();
    let cut = shader("cut.frag", "void main() { if (gl_FragCoord.x < 32) discard; }");
    let cut = stage.effect(EffectData::vertex_color().fragment_shader(cut));
    let depth = stage.texture(target(TextureFormat::Depth));
    let read = stage.read(&depth, |frame, square, _| {
        frame.begin_view(View::new().depth_target(&depth));
        frame.draw(square, &cut, WHOLE);
    });
    assert_eq!(bytemuck::pod_collect_to_vec::<_, f32>(read.bytes())[31..33], [1.0, 0.5]);

    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, &cut, WHOLE);
        frame.draw(square, plain, WHOLE.translated([0.0, 0.0, -1.0]));
    });
    assert_picture(&picture, patch([0, 0, 32, 64], WHITE));
}

/// Vulkan's four samples lie 1/8, 3/8, 5/8 and 7/8 of the way across a pixel.
#[test]
fn msaa_lights_an_edge_by_the_samples_that_it_covers() {
    let mut smooth = Stage::with(config().samples(4));
    let mut plain = Stage::new();
    let texture = plain.texture(target(TextureFormat::Srgba8).samples(4));
    let show = plain.effect(showing(&texture));
    for covered in [0.25, 0.75] {
        let place =
            Transform::at(-2.0, 0.0, 0.0).scaled(4.0).translated([covered / 32.0, 0.0, 0.0]);
        let edge = |light: f32| {
            move |x: u32, _| srgb([[1.0, light, 0.0][x.clamp(31, 33) as usize - 31]; 3])
        };
        assert_picture(
            &smooth.picture(|frame, square, effect| frame.draw(square, effect, place)),
            edge(covered),
        );
        assert_picture(
            &plain.picture(|frame, square, effect| frame.draw(square, effect, place)),
            edge(covered.round()),
        );
        let through_target = plain.picture(|frame, square, effect| {
            frame.draw_fullscreen(&show);
            frame.begin_view(View::new().target(&texture).background(Color::BLACK));
            frame.draw(square, effect, place);
        });
        assert_picture(&through_target, edge(covered));
    }
    for samples in [2, 8] {
        let picture = Stage::with(config().samples(samples))
            .picture(|frame, square, effect| frame.draw(square, effect, WHOLE));
        assert_picture(&picture, |_, _| WHITE);
    }
    assert_eq!(Renderer::headless([1, 1], config().samples(3)).unwrap_err(), Error::Samples(3));
}

#[test]
fn a_full_screen_effect_with_the_depth_test_is_a_sky() {
    let mut stage = Stage::new();
    let sky = stage.effect(fullscreen("void main() { pixel = vec4(uv, 0, 1); }").depth_test(true));
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, Transform::at(0.0, 0.0, -99.0));
        frame.draw_fullscreen(&sky);
    });
    let wrong = stage.try_picture(|frame, _, plain| frame.draw_fullscreen(plain)).0;
    assert_eq!(skipped(wrong), DrawError::NotFullscreen);
    let sky = |x, y| srgb([(x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 64.0, 0.0]);
    assert_picture(&picture, |x, y| if inside([16, 16, 48, 48], x, y) { WHITE } else { sky(x, y) });
}

#[test]
fn sampling_the_target_being_drawn_is_an_error_and_the_rest_is_drawn() {
    let mut stage = Stage::new();
    let [a, b] = [(); 2].map(|()| stage.texture(target(TextureFormat::Srgba8)));
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0, 2.0));
    let of_a = stage.effect(Material::unlit().color_map(&a));
    let (submitted, picture) = stage.try_picture(|frame, _, _| {
        frame.draw(&mesh, &of_a, Transform::IDENTITY);
        frame.begin_view(View::new().target(&a).background(Color::GREEN));
        frame.draw(&mesh, &of_a, Transform::IDENTITY.tinted(Color::RED));
    });
    assert_eq!((skipped(submitted), middle(&picture)), (DrawError::SamplesOwnTarget, GREEN));

    // Too late for `draw` to see, so the render thread reports it.
    let mut frame = stage.renderer.begin_frame().unwrap();
    frame.begin_view(View::new().target(&b));
    frame.draw(&mesh, &of_a, Transform::IDENTITY);
    std::thread::scope(|it| drop(it.spawn(|| of_a.set_texture(0, &b).unwrap())));
    let late = frame.submit().and_then(|()| stage.renderer.wait_idle());
    assert_eq!(late, Err(EffectError::SamplesOwnTarget.into()));
}

#[test]
fn a_view_that_cannot_be_used_is_named_and_takes_its_draws_with_it() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let [color, depth] =
        [TextureFormat::Srgba8, TextureFormat::Depth].map(|it| stage.texture(target(it)));
    let smooth = stage.texture(target(TextureFormat::Depth).samples(4));
    let image = stage.texture(TextureData::new([1, 1], TextureFormat::R8, [0]).unwrap());
    for (view, cause) in [
        (View::new().target(&image), "TextureData::target"),
        (View::new().target(&depth), "goes in `depth_target`"),
        (View::new().depth_target(&color), "format `Depth`"),
        (View::new().target(&color).depth_target(&smooth), "same size and samples"),
        (View::new().clear_depth(Some(f32::NAN)), "from 0 to 1"),
        (View::new().viewport(Region::new(i32::MIN, 0, 1, 1)), "viewport"),
        (View::new().target(&other.texture(target(TextureFormat::R8))), "another renderer"),
    ] {
        let (submitted, picture) = stage.try_picture(|frame, square, plain| {
            frame.begin_view(view.background(Color::RED));
            frame.draw(square, plain, WHOLE);
        });
        assert!(skipped(submitted).to_string().contains(cause), "{cause}");
        assert_picture(&picture, |_, _| BLACK);
    }
}
