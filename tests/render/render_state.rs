//! Stencil, reversed depth, blending, masks, culling and wireframe.

use twinframe::BlendEquation::*;
use twinframe::BlendFactor::*;
use twinframe::glam::Mat4;
use twinframe::glam::camera::rh::proj::vulkan::perspective_infinite_reverse;
use twinframe::prelude::*;
use twinframe::{ColorMask, Compare, Cull, Stencil, StencilOp};

use crate::support::*;

fn marking(stencil: Stencil) -> EffectData {
    EffectData::vertex_color().stencil(stencil).color_mask(ColorMask::NONE).depth_test(false)
}

#[test]
fn stencil_draws_keep_their_order_in_the_window_and_in_targets_with_any_samples() {
    for samples in [1, 4] {
        let mut stage = Stage::with(config().samples(samples));
        let add = stage.effect(marking(Stencil::default().on_pass(StencilOp::Increment)));
        let at = |count| {
            stage.effect(EffectData::vertex_color().stencil(Stencil::test(Compare::Equal, count)))
        };
        let (once, twice) = (at(1), at(2));
        let build = |frame: &mut Frame, square: &Mesh| {
            let all = Transform::IDENTITY.scaled(2.0);
            frame.draw(square, &add, Transform::IDENTITY);
            frame.draw(square, &once, all.tinted(Color::RED));
            frame.draw(square, &add, Transform::at(0.5, 0.0, 0.0));
            frame.draw(square, &twice, all.tinted(Color::GREEN));
        };
        let expected = |x, y| match x < 32 {
            true => patch([16, 16, 48, 48], RED)(x, y),
            false => patch([16, 16, 48, 48], GREEN)(x, y),
        };
        assert_picture(&stage.picture(|frame, square, _| build(frame, square)), expected);

        let target =
            |format| stage.texture(TextureData::target([SIDE; 2], format).samples(samples));
        let (color, depth) = (target(TextureFormat::Srgba8), target(TextureFormat::DepthStencil));
        let show = stage.effect(showing(&color));
        let picture = stage.picture(|frame, square, _| {
            frame.draw_fullscreen(&show);
            frame.begin_view(View::new().target(&color).depth_target(&depth));
            build(frame, square);
        });
        assert_picture(&picture, expected);
        let kept = stage.read(&depth, |_, _, _| ());
        let (depths, stencil) = kept.bytes().split_at(4 * 64 * 64);
        assert_computed([0, 20, 40, 60].map(|x| stencil[32 * 64 + x]), [0, 1, 2, 1]);
        assert_computed(&depths[..4], 1_f32.to_ne_bytes());
    }
}

#[test]
fn a_later_view_keeps_or_clears_the_stencil_and_sprites_can_be_masked() {
    let mut stage = Stage::new();
    let mark = stage.effect(marking(Stencil::write(0b110).write_mask(0b011)));
    let body = "#define TF_SPRITE\n#include \"twinframe.glsl\"\nlayout(location = 0) out vec4 pixel; void main() { pixel = tf_sprite_tint(); }";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.frag"), format!("#version 450\n{body}")).unwrap();
    let masked = EffectData::sprite(compiled(&folder.path().join("a.frag")));
    let masked =
        stage.effect(masked.stencil(Stencil::test(Compare::Equal, 0b1010).read_mask(0b111)));
    for (clear, edges) in [(None, [16, 16, 48, 48]), (Some(0), [0; 4]), (Some(2), [0, 0, 64, 64])] {
        let picture = stage.picture(|frame, square, _| {
            frame.draw(square, &mark, Transform::IDENTITY);
            frame.begin_view(View::new().clear_stencil(clear));
            frame.draw_sprite(SpriteDraw::rect([0.0, 0.0, 64.0, 64.0]).effect(&masked));
        });
        assert_picture(&picture, patch(edges, WHITE));
    }
}

#[test]
fn two_sided_stencil_finds_what_is_inside_a_volume() {
    let mut stage = Stage::new();
    let cube = stage.mesh(MeshData::cube(1.0, Color::WHITE));
    let count = |op| Stencil::default().on_depth_fail(op);
    let volume =
        EffectData::vertex_color().color_mask(ColorMask::NONE).depth_write(false).two_sided(true);
    let volume = stage.effect(
        volume.stencil_by_side(count(StencilOp::DecrementWrap), count(StencilOp::IncrementWrap)),
    );
    let light = stage.effect(
        EffectData::vertex_color().depth_test(false).stencil(Stencil::test(Compare::Equal, 1)),
    );
    for (wall, color) in [(0.0, WHITE), (2.0, BLACK), (-2.0, BLACK)] {
        let picture = stage.picture(|frame, square, plain| {
            frame.draw(&cube, &volume, Transform::IDENTITY);
            frame.draw(square, &light, Transform::IDENTITY.scaled(2.0));
            frame.draw(
                square,
                plain,
                Transform::at(0.0, 0.0, wall).scaled(2.0).tinted(Color::BLACK),
            );
        });
        assert_picture(&picture, patch([16, 16, 48, 48], color));
    }
}

#[test]
fn with_reversed_depth_materials_skies_and_decals_look_the_same() {
    let mut stage = Stage::new();
    let quad = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]| ModelVertex::new([x, y, 0.0], [0.0, 0.0, 1.0], [0.0; 2]));
    let quad = stage.mesh(MeshData::new(quad, [0, 1, 2, 0, 2, 3]).unwrap());
    let [red, green] =
        [Color::RED, Color::GREEN].map(|it| Material::lit().color(Color::BLACK).emissive(it, 1.0));
    let (red, decal) =
        (stage.effect(red), stage.effect(EffectData::from(green).depth_bias(-4.0, 0.0)));
    let sky = stage.effect(
        fullscreen("void main() { pixel = vec4(0, 0, 1, 1); }").depth_test(true).depth_write(false),
    );
    let angle = 90_f32.to_radians();
    let usual =
        [Camera::perspective(angle, 0.1, 100.0), Camera::perspective(angle, 0.1, f32::INFINITY)];
    let own = Camera::from_matrices(Mat4::IDENTITY, perspective_infinite_reverse(angle, 1.0, 0.1));
    for camera in usual.into_iter().chain(usual.map(Camera::reversed_depth)).chain([own]) {
        let picture = stage.picture(|frame, _, _| {
            frame.draw_fullscreen(&sky);
            frame.draw(&quad, &decal, Transform::at(0.0, 0.0, -2.0).scaled(0.5));
            // So many hide each other that there is a depth pass.
            (2..9).for_each(|z| {
                frame.draw(&quad, &red, Transform::at(0.0, 0.0, -z as f32).scaled(0.75 * z as f32))
            });
            frame.draw(&quad, &decal, Transform::at(0.0, 0.0, -3.0).scaled(2.0));
            frame.add_light(Light::ambient(Color::BLACK, 0.0));
            frame.set_camera(camera);
        });
        assert_picture(&picture, |x, y| {
            match [[24, 24, 40, 40], [8, 8, 56, 56]].map(|it| inside(it, x, y)) {
                [true, _] => GREEN,
                [_, true] => RED,
                _ => BLUE,
            }
        });
    }
}

#[test]
fn reversed_depth_tells_far_surfaces_apart_and_a_named_comparison_is_kept() {
    let mut stage = Stage::new();
    let less = stage.effect(EffectData::vertex_color().depth_compare(Compare::LessOrEqual));
    let camera = Camera::perspective(1.0, 0.01, f32::INFINITY).reversed_depth();
    let at = |z: f32| Transform::at(0.0, 0.0, -z).scaled(z);
    let picture = stage.picture(|frame, square, plain| {
        frame.set_camera(camera);
        frame.draw(square, plain, at(1_000_000.0).tinted(Color::GREEN));
        frame.draw(square, plain, at(1_000_100.0).tinted(Color::RED));
        frame.draw(square, &less, at(1.0));
    });
    assert_near(middle(&picture), GREEN);
}

#[test]
fn every_equation_and_factor_gives_its_arithmetic() {
    let mut stage = Stage::new();
    let (source, below, constant) =
        ([0.5_f32, 0.25, 1.0, 0.75], [0.25_f32, 0.5, 0.125, 0.5], [1.0, 0.0, 1.0, 0.25]);
    let less = |it: [f32; 4]| it.map(|it| 1.0 - it);
    let factors = [
        (Zero, [0.0; 4]),
        (One, [1.0; 4]),
        (SourceColor, source),
        (OneMinusSourceColor, less(source)),
        (DestinationColor, below),
        (OneMinusDestinationColor, less(below)),
        (SourceAlpha, [0.75; 4]),
        (OneMinusSourceAlpha, [0.25; 4]),
        (DestinationAlpha, [0.5; 4]),
        (OneMinusDestinationAlpha, [0.5; 4]),
        (ConstantColor, constant),
        (OneMinusConstantColor, less(constant)),
        (ConstantAlpha, [0.25; 4]),
        (OneMinusConstantAlpha, [0.75; 4]),
        (SourceAlphaSaturated, [0.5, 0.5, 0.5, 1.0]),
    ];
    let each = |f: &dyn Fn(usize) -> f32| [0, 1, 2, 3].map(f);
    let mut cases =
        vec![(Min, each(&|n| source[n].min(below[n]))), (Max, each(&|n| source[n].max(below[n])))];
    for (number, &(a, by_a)) in factors.iter().enumerate() {
        let (b, by_b) = factors[(number + 4) % factors.len()];
        let (equation, signs) = [
            (Add(a, b), [1.0, 1.0]),
            (Subtract(a, b), [1.0, -1.0]),
            (ReverseSubtract(a, b), [-1.0, 1.0]),
        ][number % 3];
        cases.push((
            equation,
            each(&|n| signs[0] * by_a[n] * source[n] + signs[1] * by_b[n] * below[n]),
        ));
    }
    let target = stage.texture(TextureData::target([1, 1], TextureFormat::Rgba32Float));
    let data =
        fullscreen("void main() { pixel = vec4(0.5, 0.25, 1, 0.75); }").blend_constant(constant);
    for (equation, expected) in cases {
        let effect =
            stage.effect(data.clone().blend(Blend::Custom { color: equation, alpha: equation }));
        let texel = stage.read(&target, |frame, _, _| {
            frame.begin_view(View::new().target(&target).clear_target(0, below.map(f64::from)));
            frame.draw_fullscreen(&effect);
        });
        assert_computed((equation, as_numbers::<f32>(&texel)), (equation, expected.to_vec()));
    }
}

#[test]
fn masks_culling_and_wireframe_leave_out_what_they_say() {
    let mut stage = Stage::new();
    let mut draw = |data: EffectData, turn: f32| {
        let effect = stage.effect(data);
        stage.picture(|frame, square, _| {
            frame.draw(square, &effect, Transform::IDENTITY.rotated([0.0, 1.0, 0.0], turn))
        })
    };
    let (plain, square, half_turn) =
        (EffectData::vertex_color, [16, 16, 48, 48], std::f32::consts::PI);
    assert_picture(
        &draw(plain().color_mask(ColorMask::R | ColorMask::B), 0.0),
        patch(square, [255, 0, 255]),
    );
    assert_picture(&draw(plain().cull(Cull::Front), 0.0), |_, _| BLACK);
    assert_picture(&draw(plain().cull(Cull::Front), half_turn), patch(square, WHITE));
    // Four edges and a diagonal, of 32 pixels each.
    let lit = draw(plain().wireframe(true), 0.0).bytes().chunks(4).filter(|it| it[0] > 0).count();
    assert!((150..=192).contains(&lit) || is_pretended_card(), "{lit}");
}

#[test]
fn alpha_to_coverage_covers_its_share_of_the_samples() {
    let mut stage = Stage::with(config().samples(4));
    let effect = stage.effect(EffectData::vertex_color().alpha_to_coverage(true));
    for alpha in [0.0, 0.5, 1.0] {
        let picture = stage.picture(|frame, square, _| {
            frame.draw(
                square,
                &effect,
                Transform::IDENTITY.scaled(2.0).tinted(Color::WHITE.with_alpha(alpha)),
            );
        });
        // A driver may dither, and round to a whole sample.
        let light = picture
            .bytes()
            .chunks(4)
            .map(|it| Color::from_bytes([it[0]; 4]).to_linear()[0])
            .sum::<f32>()
            / 4096.0;
        assert!(
            (light - alpha).abs() <= 1.04 * alpha * (1.0 - alpha) || is_pretended_card(),
            "{light} for {alpha}"
        );
    }
}
