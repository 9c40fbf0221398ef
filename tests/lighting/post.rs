//! From the scene's light to the picture.

use twinframe::{DrawError, PassStage};

use super::*;

fn glowing(studio: &Studio, light: [f32; 3]) -> Effect {
    let most = light.into_iter().fold(1e-9, f32::max);
    let color = Color::from_linear((Vec3::from(light) / most).extend(1.0).into());
    studio.stage.effect(Material::unlit().color(Color::BLACK).emissive(color, most))
}

fn shown(studio: &mut Studio, light: [f32; 3]) -> Vec3 {
    let effect = glowing(studio, light);
    studio.shoot(head_on(), &[], |frame, it| frame.draw(&it.panel, &effect, HERE)).middle()
}

#[test]
fn each_tone_map_rises_from_black_to_white_and_the_neutral_one_is_khronoss() {
    let mut studio = Studio::new();
    studio.renderer.set_exposure(2.0);
    assert_light(shown(&mut studio, [1.0, 0.5, 0.0]), [4.0, 2.0, 0.0], 0.01);
    studio.renderer.set_exposure(0.0).set_tone_map(ToneMap::Neutral);
    // What a matt surface of that colour sends, under even light, is shown as the colour.
    assert_light(shown(&mut studio, [0.54, 0.24, 0.14]), [0.5, 0.2, 0.1], 0.002);
    assert_light(shown(&mut studio, [2.04, 1.04, 0.54]), [0.9611, 0.5454, 0.3375], 0.003);
    for tone_map in [ToneMap::Neutral, ToneMap::Aces, ToneMap::Agx] {
        studio.renderer.set_tone_map(tone_map);
        let greys = [0.0, 0.02, 0.18, 1.0, 4.0, 6e4].map(|it| shown(&mut studio, [it; 3]));
        check(
            greys.is_sorted_by(|a, b| a.x < b.x)
                && greys.iter().all(|it| it.max_element() - it.min_element() < 0.01),
            greys,
        );
        check(
            greys[0].x < 1e-3
                && (0.12..0.25).contains(&greys[2].x)
                && (0.98..=1.0).contains(&greys[5].x),
            greys,
        );
    }
}

#[test]
fn the_background_sprites_and_overlays_keep_their_colours_whenever_they_are_drawn() {
    let mut studio = Studio::new();
    studio.renderer.set_tone_map(ToneMap::Aces).set_exposure(-3.0).set_render_scale(0.5);
    let (white, overlay) = (
        glowing(&studio, [1e4; 3]),
        studio.stage.effect(EffectData::vertex_color().depth_test(false)),
    );
    let colors = [[200, 100, 50], [9, 99, 199], [70, 80, 90], [30, 200, 30]];
    let [early, late, behind, mesh] = colors.map(|[r, g, b]| Color::from_bytes([r, g, b, 255]));
    let picture = studio.stage.picture(|frame, square, _| {
        frame.set_background(behind);
        frame.fill_rect([0.0, 0.0, 9.0, 9.0], early);
        frame.draw(square, &overlay, HERE.scaled(0.5).tinted(mesh));
        frame.draw(&studio.panel, &white, Transform::at(-1.0, 0.0, 0.0));
        studio.renderer.render(frame, &[]).unwrap();
        frame.fill_rect([9.0, 0.0, 9.0, 9.0], late);
    });
    for (at, expected) in [(8, 8), (9, 8), (60, 8), (30, 32), (8, 9)]
        .into_iter()
        .zip(colors.into_iter().chain([WHITE]))
    {
        assert_near(rgb(&picture, at.0, at.1), expected);
    }
}

#[test]
fn bloom_spreads_light_and_keeps_its_sum() {
    let mut studio = Studio::new();
    let spark = glowing(&studio, [40.0; 3]);
    let [sharp, soft] = [0.0, 0.5].map(|bloom| {
        studio.renderer.set_bloom(bloom);
        studio.shoot(head_on(), &[], |frame, it| {
            frame.draw(&it.panel, &spark, HERE.scaled(1.0 / 16.0))
        })
    });
    let sums = [&sharp, &soft].map(|it| it.0.iter().sum::<Vec3>() / 640.0);
    sums.into_iter().for_each(|it| assert_light(it, Vec3::ONE, 0.02));
    check(sharp.at(40, 32).x == 0.0 && soft.at(40, 32).x > 0.05, soft.at(40, 32));
}

#[test]
fn fog_hides_by_distance_and_thins_with_height() {
    let mut studio = Studio::new();
    let red = glowing(&studio, [1.0, 0.0, 0.0]);
    let camera = Camera::perspective(1.0, 0.1, 99.0).look_at([0.0, 0.0, 10.0], [0.0; 3]);
    for falloff in [0.0, 0.4] {
        studio.renderer.set_fog(Fog::new(Color::GREEN, 0.1).height(1.0, falloff));
        let picture =
            studio.shoot(camera, &[], |frame, it| frame.draw(&it.panel, &red, HERE.scaled(9.0)));
        for (seen, [_, way]) in picture.with_rays(camera).step_by(37) {
            let step = -10.0 / way.z / 200.0;
            let depth: f32 = (0..200_u8)
                .map(|n| 0.1 * step * (falloff * (1.0 - way.y * step * (f32::from(n) + 0.5))).exp())
                .sum();
            assert_light(seen, Vec3::Y.lerp(Vec3::X, (-depth).exp()), 0.005);
        }
    }
    assert_light(studio.shoot(camera, &[], |_, _| ()).middle(), Vec3::Y, 0.0);
}

#[test]
fn msaa_fxaa_and_a_larger_scale_each_bring_an_edge_nearer_to_its_true_cover() {
    let mut studio = Studio::new();
    let white = glowing(&studio, [1.0; 3]);
    let mut error = |samples, has_fxaa, scale| {
        studio.renderer.set_samples(samples).set_fxaa(has_fxaa).set_render_scale(scale);
        let tilt = 0.15_f32;
        let picture = studio.shoot(head_on(), &[], |frame, it| {
            frame.draw(
                &it.panel,
                &white,
                HERE.rotated(Vec3::Z, tilt) * Transform::at(0.0, -3.0, 0.0).scaled(3.0),
            )
        });
        let each = picture.with_rays(head_on()).map(|(seen, [at, _])| {
            (seen.x - (0.5 + 32.0 * (at.x * tilt.tan() - at.y)).clamp(0.0, 1.0)).abs()
        });
        each.sum::<f32>()
    };
    let errors =
        [error(1, false, 1.0), error(4, false, 1.0), error(1, true, 1.0), error(1, false, 2.0)];
    check(errors[1..].iter().all(|&it| it < 0.6 * errors[0]), errors);
}

#[test]
fn passes_of_your_own_run_in_order_on_each_side_of_the_tone_map_with_the_depth() {
    let mut studio = Studio::new();
    let pass = |code: &str| {
        let inputs = "TF_VIEW_TEXTURE(0) sampler2D picture; TF_VIEW_TEXTURE(1) sampler2D depth;";
        studio.stage.effect(fullscreen(&format!(
            "{inputs} void main() {{ pixel = texture(picture, uv); {code}; }}"
        )))
    };
    let [add, double, swap, depth] =
        ["pixel.r += 0.5", "pixel.r *= 2", "pixel.rg = pixel.gr", "pixel.b = texture(depth, uv).r"]
            .map(pass);
    studio
        .renderer
        .set_exposure(-2.0)
        .set_samples(4)
        .add_pass(PassStage::AfterToneMap, &swap)
        .add_pass(PassStage::BeforeBloom, &add);
    studio
        .renderer
        .add_pass(PassStage::BeforeBloom, &double)
        .add_pass(PassStage::AfterToneMap, &depth);
    assert_light(shown(&mut studio, [1.0, 0.0, 0.0]), [0.0, 0.75, 0.5], 0.01);
    studio.renderer.clear_passes();
    assert_light(shown(&mut studio, [1.0, 0.0, 0.0]), [0.25, 0.0, 0.0], 0.01);
}

#[test]
fn a_wrong_setting_is_reported_with_the_line_and_the_rest_is_drawn() {
    let mut studio = Studio::new();
    let (green, sky) = (glowing(&studio, [0.0, 1.0, 0.0]), studio.sky(|_| Vec3::ONE));
    type Change<'a> = &'a dyn Fn(&mut Renderer3d) -> &mut Renderer3d;
    let changes: [(Change, _); 8] = [
        (&|it| it.set_exposure(f32::NAN), "exposure"),
        (&|it| it.set_bloom(2.0), "bloom"),
        (&|it| it.set_render_scale(0.0), "scale"),
        (&|it| it.set_shadows(Shadows::default().cascades(5)), "cascades"),
        (&|it| it.set_shadows(Shadows::default().lamp_size(0)), "side"),
        (&|it| it.set_ambient_occlusion(AmbientOcclusion::default().radius(0.0)), "radius"),
        (&|it| it.set_fog(Fog::new(Color::WHITE, -1.0)), "fog"),
        (&|it| it.set_sky(sky.clone().intensity(f32::INFINITY)), "sky"),
    ];
    for (change, word) in changes {
        let mut renderer = Renderer3d::new(&studio.stage.resources);
        change(renderer.set_tone_map(ToneMap::None));
        let (submitted, picture) = studio.stage.try_picture(|frame, _, _| {
            frame.draw(&studio.panel, &green, HERE);
            renderer.render(frame, &[]).unwrap();
        });
        assert!(
            matches!(skipped(submitted), DrawError::Lighting(cause) if cause.contains(word)),
            "{word}"
        );
        assert_near(middle(&picture), GREEN);
    }
}

#[test]
fn fog_dims_a_glow_and_adds_nothing_to_it() {
    let mut studio = Studio::new();
    studio.renderer.set_fog(Fog::new(Color::BLUE, 0.1).height(0.0, 0.0));
    let glow = EffectData::from(Material::unlit().color(Color::RED)).blend(Blend::Additive);
    let glow = studio.stage.effect(glow);
    let lit = studio.shoot(head_on(), &[], |frame, it| frame.draw(&it.panel, &glow, HERE));
    assert_light(lit.middle(), [(-1.0_f32).exp(), 0.0, 1.0], 0.01);
}

#[test]
fn an_inset_with_no_background_stays_see_through_after_a_pass_of_the_users_own() {
    let mut studio = Studio::new();
    let swap = "TF_VIEW_TEXTURE(0) sampler2D picture; layout(location = 0) in vec2 uv; layout(location = 0) out vec4 pixel;
        void main() { pixel = texture(picture, uv).grba; }";
    let swap = studio.stage.effect(EffectData::fullscreen(shader("swap.frag", swap)));
    studio.renderer.add_pass(twinframe::PassStage::AfterToneMap, &swap);
    let picture = studio.stage.picture(|frame, square, plain| {
        frame.set_background(Color::BLUE);
        frame.begin_view(View::new());
        frame.draw(square, plain, Transform::at(-0.5, 0.5, 0.0).tinted(Color::RED));
        studio.renderer.render(frame, &[]).unwrap();
    });
    assert_picture(&picture, |x, y| if x.max(y) < 32 { GREEN } else { BLUE });
}
