//! Skies: what they show, and how they light.

use std::f32::consts::{FRAC_PI_2, PI};

use super::*;

#[test]
fn under_an_even_white_sky_a_white_ball_of_any_finish_vanishes() {
    let mut studio = Studio::new();
    studio
        .renderer
        .set_sky(studio.sky(|_| Vec3::ONE))
        .set_ambient_occlusion(AmbientOcclusion::default())
        .set_refraction(true);
    let lit = Material::lit;
    for material in
        [lit(), lit().clearcoat(1.0, 0.3).sheen(Color::WHITE, 0.5).ior(2.0).transmission(0.5)]
    {
        let finishes = (0..15).map(|n| {
            material.clone().metallic((n / 5) as f32 / 2.0).roughness((n % 5) as f32 / 4.0)
        });
        let effects = Vec::from_iter(finishes.map(|it| studio.stage.effect(it)));
        let picture = studio.shoot(head_on(), &[], |frame, studio| {
            for (effect, n) in effects.iter().zip(0_u8..) {
                frame.draw(
                    &studio.ball,
                    effect,
                    Transform::at(
                        f32::from(n % 4) / 2.0 - 0.75,
                        f32::from(n / 4) / 2.0 - 0.75,
                        0.0,
                    )
                    .scaled(0.24),
                );
            }
        });
        picture.0.iter().for_each(|&it| assert_light(it, Vec3::ONE, 0.02));
    }
}

/// A colour that tells the direction.
fn compass(way: Vec3) -> Vec3 {
    0.5 + 0.5 * way
}

fn cube_of(light: fn(Vec3) -> Vec3) -> TextureData {
    let texels = (0..6 * 32 * 32).map(|n| {
        let [s, t] = [n % 32, n / 32 % 32].map(|it| (it as f32 + 0.5) / 16.0 - 1.0);
        let faces = [
            [1.0, -t, -s],
            [-1.0, -t, s],
            [s, 1.0, t],
            [s, -1.0, -t],
            [s, -t, 1.0],
            [-s, -t, -1.0],
        ];
        light(Vec3::from(faces[n / 1024]).normalize()).extend(1.0).to_array()
    });
    TextureData::of_kind(
        TextureKind::Cube,
        [32; 2],
        TextureFormat::Rgba32Float,
        twinframe::bytemuck::cast_slice(&Vec::from_iter(texels)),
    )
    .unwrap()
}

#[test]
fn a_panorama_or_a_cube_shows_behind_in_a_mirror_and_on_chalk_however_it_is_turned() {
    let mut studio = Studio::new();
    let mirror = studio.stage.effect(Material::lit().metallic(1.0).roughness(0.0));
    for (picture, turn, intensity) in
        [(panorama(64, compass), 0.0, 1.0), (cube_of(compass), FRAC_PI_2, 2.0)]
    {
        studio.renderer.set_sky(
            Sky::new(&studio.stage.resources, picture).unwrap().rotation(turn).intensity(intensity),
        );
        let unturned = |way| twinframe::glam::Quat::from_rotation_y(-turn) * way;
        let camera =
            Camera::perspective(1.5, 0.1, 9.0).look_at([2.0, 1.0, 0.5], [0.0; 3]).reversed_depth();
        for (seen, [_, way]) in studio.shoot(camera, &[], |_, _| ()).with_rays(camera) {
            assert_light(seen / intensity, compass(unturned(way)), 0.01);
        }
        for is_mirror in [true, false] {
            let picture = studio.shoot(camera, &[], |frame, studio| {
                studio.draw_tiles(frame, if is_mirror { &mirror } else { &studio.chalk })
            });
            for (seen, [_, way]) in picture.with_rays(camera).filter(|it| it.1[1].y < -0.2) {
                // Over a hemisphere, and weighted by the cosine, the mean direction is two thirds of the normal.
                let from =
                    if is_mirror { way * Vec3::new(1.0, -1.0, 1.0) } else { Vec3::Y * 2.0 / 3.0 };
                assert_light(seen / intensity, compass(unturned(from)), 0.02);
            }
        }
    }
}

#[test]
fn a_skys_sun_becomes_a_light_and_no_energy_is_lost_or_made() {
    let mut studio = Studio::new();
    let to_sun = Vec3::new(0.3, 0.6, 0.7).normalize();
    let light = |way: Vec3| {
        if way.dot(to_sun) > 0.03_f32.cos() { Vec3::new(3e3, 2e3, 1e3) } else { Vec3::splat(0.2) }
    };
    let sum = std::cell::Cell::new(Vec3::ZERO);
    let picture = panorama(256, |way| {
        sum.set(sum.get() + light(way) * way.z.max(0.0) * way.x.hypot(way.z) * PI / 256.0 / 256.0);
        light(way)
    });
    let sky = Sky::new(&studio.stage.resources, picture).unwrap();
    assert!(Vec3::from(sky.sun_direction().unwrap()).distance(-to_sun) < 0.005);
    assert!(
        Vec3::from(sky.clone().rotation(PI).sun_direction().unwrap())
            .distance(to_sun * Vec3::new(1.0, -1.0, 1.0))
            < 0.005
    );
    assert_eq!(studio.sky(compass).sun_direction(), None);

    // The view's own light takes the sun's place.
    let own = [None, sky.sun()];
    studio.renderer.set_sky(sky);
    for own in own {
        let picture = studio.shoot(head_on(), &[], |frame, studio| {
            own.into_iter().for_each(|it| frame.add_light(it));
            frame.draw(&studio.panel, &studio.chalk, HERE);
        });
        assert_light(picture.middle() / sum.get(), Vec3::ONE, 0.02);
    }
}

#[test]
fn texels_that_are_no_numbers_or_blinding_leave_no_black_pixel() {
    let mut studio = Studio::new();
    studio.renderer.set_tone_map(ToneMap::Neutral).set_bloom(0.1).set_samples(4).set_fxaa(true);
    let mirror = studio.stage.effect(Material::lit().metallic(1.0).roughness(0.1));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 6e4, 1e30, f32::MAX] {
        let is_bad = |way: Vec3| (50.0 * way).floor().element_sum() % 9.0 == 0.0 || way.y > 0.999;
        studio.renderer.set_sky(
            studio.sky(|way| Vec3::splat(0.5).with_y(if is_bad(way) { bad } else { 0.5 })),
        );
        let camera = Camera::perspective(1.5, 0.1, 9.0).look_at([0.0, -2.0, 1.0], [0.0; 3]);
        let picture =
            studio.shoot(camera, &[], |frame, studio| frame.draw(&studio.ball, &mirror, HERE));
        picture.0.iter().for_each(|it| {
            check(it.cmpge(Vec3::splat(0.3)).all() && it.max_element() <= 1.0, (bad, it))
        });
    }
}

#[test]
fn a_sky_is_read_from_any_format_of_colours() {
    let mut studio = Studio::new();
    let word = |it: u32| it.to_le_bytes().to_vec();
    for (format, texel, expected) in [
        (TextureFormat::Rgb9e5, word(17 << 27 | 32 << 18 | 128 << 9 | 256), [2.0, 1.0, 0.25]),
        (TextureFormat::Rg11b10Float, word(13 << 27 | 15 << 17 | 16 << 6), [2.0, 1.0, 0.25]),
        (TextureFormat::Rgba16Float, vec![0, 0x40, 0, 0x3c, 0, 0x34, 0, 0], [2.0, 1.0, 0.25]),
        (TextureFormat::Srgba8, vec![255, 188, 0, 255], [1.0, 0.5, 0.0]),
    ] {
        studio.renderer.set_sky(
            Sky::new(&studio.stage.resources, TextureData::new([1, 1], format, texel).unwrap())
                .unwrap(),
        );
        let picture = studio.shoot(head_on(), &[], |frame, studio| {
            frame.draw(&studio.ball, &studio.chalk, HERE.scaled(0.5))
        });
        [picture.middle(), picture.at(0, 0)]
            .into_iter()
            .for_each(|it| assert_light(it, expected, 0.01));
    }
    let resources = &studio.stage.resources;
    for wrong in [
        TextureData::target([2, 1], TextureFormat::Srgba8),
        TextureData::new([1, 1], TextureFormat::R32Float, [0; 4]).unwrap(),
    ] {
        assert!(Sky::new(resources, wrong).unwrap_err().to_string().contains("a sky must"));
    }
    assert!(Sky::procedural(resources, [0.0; 3]).unwrap_err().to_string().contains("direction"));
}

#[test]
fn the_procedural_sky_is_blue_by_day_and_dim_at_night() {
    let mut studio = Studio::new();
    let up = Camera::perspective(0.5, 0.1, 9.0).look_at([0.0; 3], [0.0, 1.0, -1.0]);
    let [day, night] = [-1.0, 1.0].map(|y| {
        let sky = Sky::procedural(&studio.stage.resources, [1.0, y, 0.0]).unwrap();
        assert_eq!(sky.sun_direction().is_some(), y < 0.0);
        studio.renderer.set_sky(sky);
        studio.shoot(up, &[], |_, _| ()).middle()
    });
    check(day.z > 2.0 * day.x && night.z > 0.0 && night.z < day.z / 20.0, (day, night));
}

#[test]
fn a_sky_is_filtered_once_even_if_its_first_frame_is_dropped() {
    let mut studio = Studio::new();
    studio.renderer.set_sky(studio.sky(|_| Vec3::X));
    let mut views = |is_submitted| {
        let mut frame = studio.stage.renderer.begin_frame().unwrap();
        studio.renderer.render(&mut frame, &[]).unwrap();
        let count = frame.snapshot().views().len();
        if is_submitted {
            frame.submit().unwrap();
        }
        count
    };
    let counts = [false, true, true].map(&mut views);
    assert!(counts[0] == counts[1] && counts[2] < 10, "{counts:?}");
    assert_light(
        studio.shoot(head_on(), &[], |frame, it| frame.draw(&it.ball, &it.chalk, HERE)).middle(),
        Vec3::X,
        0.01,
    );
}

#[test]
fn a_corner_gets_the_share_of_the_sky_that_it_sees() {
    let mut studio = Studio::new();
    let dark = studio.stage.effect(
        Material::lit()
            .color(Color::from_linear([0.02, 0.02, 0.02, 1.0]))
            .specular(0.0, Color::WHITE),
    );
    for (unit, quality) in [
        (1.0, twinframe::OcclusionQuality::High),
        (1e-3, twinframe::OcclusionQuality::Medium),
        (1e3, twinframe::OcclusionQuality::Low),
    ] {
        studio
            .renderer
            .set_ambient_occlusion(AmbientOcclusion::default().radius(unit).quality(quality));
        let camera = Camera::perspective(0.8, 0.1 * unit, 50.0 * unit)
            .look_at(Vec3::new(0.0, 3.0, 3.0) * unit, [0.0; 3]);
        let picture = studio.shoot(camera, &[], |frame, studio| {
            frame.add_light(Light::ambient(Color::WHITE, 50.0));
            frame.draw(&studio.panel, &dark, ground().scaled(unit / 50.0));
            frame.draw(&studio.panel, &dark, HERE.scaled(10.0 * unit));
        });
        // An endless wall hides half of the sky from its foot.
        let [foot, open] =
            [33, 60].map(|y| (24..40).map(|x| picture.at(x, y).x).sum::<f32>() / 16.0);
        check((0.45..0.8).contains(&foot) && open > 0.98, (unit, foot, open));
    }
}
