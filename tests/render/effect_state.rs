//! Samplers apart from their textures, materials that change, and the state that needs no pipeline.

use twinframe::prelude::*;
use twinframe::{Compare, EffectError, Error};

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

#[test]
fn one_texture_is_sampled_in_each_effects_own_way() {
    let mut stage = Stage::new();
    let texture = stage.texture(TextureData::new([2, 1], TextureFormat::R8, [0, 255]).unwrap());
    let red_at = |stage: &mut Stage, u: f32, sampler: Option<Sampler>| {
        let body = format!(
            "TF_TEXTURE(0) sampler2D t; layout(location = 0) out vec4 c; void main() {{ c = texture(t, vec2({u:?}, 0.5)); }}"
        );
        let data = EffectData::fullscreen(shader("a.frag", &body)).texture(0, &texture);
        let effect =
            stage.effect(sampler.into_iter().fold(data, |it, sampler| it.sampler(0, sampler)));
        middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect)))
    };
    let blocky = Sampler::default().filter(Filter::Nearest);
    assert_near(red_at(&mut stage, 0.625, None), srgb([0.75, 0.0, 0.0]));
    assert_eq!(red_at(&mut stage, 0.625, Some(blocky)), [255, 0, 0]);
    assert_eq!(red_at(&mut stage, 1.25, Some(blocky)), [0, 0, 0]);
    assert_eq!(red_at(&mut stage, 1.25, Some(blocky.wrap(Wrap::Clamp))), [255, 0, 0]);
    assert_eq!(stage.renderer.stats().textures, 1);

    let refused = stage.renderer.resources().effect(EffectData::default().sampler(16, blocky));
    assert!(matches!(refused, Err(Error::Effect { cause: EffectError::NoSuchSlot(16), .. })));
}

#[test]
fn a_live_material_changes_by_name_and_each_draw_sees_it_as_it_was() {
    let mut stage = Stage::new();
    let (strip, effect) = (
        stage.mesh(MeshData::lit_rectangle(0.5, 2.0)),
        stage.effect(Material::unlit().color(Color::RED)),
    );
    let green =
        stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, [0, 255, 0, 255]).unwrap());
    let updates: [&dyn Fn(Material) -> Material; 4] = [
        &|_| Material::unlit().color(Color::RED),
        &|it| it.color(Color::WHITE.with_alpha(0.5)),
        &|it| it.color(Color::WHITE),
        &|it| it.color_map(&green),
    ];
    let expected = [[255, 0, 0], srgb([0.5, 0.5, 1.0]), [255; 3], [0, 255, 0]];
    // The later frames use the first ones' copies again.
    for _ in 0..4 {
        let picture = stage.picture(|frame, _, _| {
            frame.set_background(Color::rgb(0.0, 0.0, 1.0));
            for (update, x) in updates.iter().zip([-0.75, -0.25, 0.25, 0.75]) {
                effect.update_material(update).unwrap();
                frame.draw(&strip, &effect, Transform::at(x, 0.0, 0.0));
            }
        });
        (0..)
            .zip(expected)
            .for_each(|(n, color)| assert_near(rgb(&picture, 8 + 16 * n, 32), color));
    }

    let refused = stage.effect(EffectData::default()).update_material(|it| it);
    assert!(matches!(refused, Err(Error::Effect { cause: EffectError::NotMaterial, .. })));
    assert!(effect.update_material(|it| it.color(Color::rgb(255.0, 0.0, 0.0))).is_err());
}

#[test]
fn culling_depth_and_bias_take_no_pipeline_of_their_own() {
    let mut stage = Stage::new();
    let plain = EffectData::vertex_color;
    stage.picture(|frame, square, effect| frame.draw(square, effect, HERE));
    let before = stage.renderer.stats().pipelines;
    let [two_sided, never, biased] = [
        plain().two_sided(true),
        plain().depth_compare(Compare::Never),
        plain().depth_bias(1000.0, 0.0),
    ]
    .map(|it| stage.effect(it));
    let back = HERE.rotated([0.0, 1.0, 0.0], std::f32::consts::PI);
    let picture = stage.picture(|frame, square, effect| {
        frame.draw(square, &two_sided, back.tinted(Color::rgb(0.0, 1.0, 0.0)));
        frame.draw(square, effect, back.tinted(Color::RED));
        frame.draw(square, &never, HERE.tinted(Color::RED));
        frame.draw(square, &biased, HERE.tinted(Color::RED));
    });
    assert_eq!((middle(&picture), stage.renderer.stats().pipelines), ([0, 255, 0], before));
}

#[test]
fn targets_of_one_size_share_one_depth_image_and_have_none_unless_it_is_tested() {
    const TARGET: usize = 4 * 512 * 512;
    let mut stage = Stage::new();
    let overlay = stage.effect(EffectData::vertex_color().depth_test(false));
    let used = |stage: &mut Stage, targets: &[Texture], tests_depth: bool| {
        stage.picture(|frame, square, plain| {
            for target in targets {
                frame.begin_view(View::new().target(target));
                frame.draw(square, if tests_depth { plain } else { &overlay }, HERE);
            }
        });
        stage.renderer.wait_idle().unwrap();
        stage.renderer.stats().gpu_memory.used_bytes
    };
    let before = used(&mut stage, &[], false);
    let targets =
        [(); 8].map(|()| stage.texture(TextureData::target([512; 2], TextureFormat::Rgba8)));
    let images = [false, true, false]
        .map(|tests| (used(&mut stage, &targets, tests) - before + TARGET / 2) / TARGET);
    assert_eq!(images, [8, 9, 8]);
}
