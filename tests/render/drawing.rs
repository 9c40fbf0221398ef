//! Colour, space, render state and the order of draws.

use twinframe::glam::Mat4;
use twinframe::prelude::*;

use crate::support::*;

const CENTRE: [u32; 4] = [16, 16, 48, 48];

fn at_z(z: f32) -> Transform {
    Transform::at(0.0, 0.0, z)
}

#[test]
fn colours_read_back_as_typed() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, _, _| frame.set_background([0.5, 0.0, 1.0]));
    assert!(matches!(middle(&picture), [127 | 128, 0, 255]));

    stage.renderer.resize([256, 2]).unwrap();
    let grey = |x| Color::from_bytes([x, 255 - x, x / 2, 255]);
    let strips = (0..=255).map(|x| stage.mesh(MeshData::rectangle(1.0, 1.0, grey(x))));
    let strips = Vec::from_iter(strips);
    let picture = stage.picture(|frame, square, plain| {
        for (x, strip) in (0..=255).zip(&strips) {
            let place = |y| Transform::at(f32::from(x) - 127.5, y, 0.0);
            frame.draw(strip, plain, place(0.5));
            frame.draw(square, plain, place(-0.5).tinted(grey(x)));
        }
    });
    assert_picture(&picture, |x, _| [x as u8, 255 - x as u8, x as u8 / 2]);
}

#[test]
fn y_is_up_and_a_square_stays_square_through_resizes() {
    let mut stage = Stage::new();
    for (size, edges) in [([128, 64], [64, 0, 96, 32]), ([32, 96], [16, 32, 32, 48])] {
        stage.renderer.resize(size).unwrap();
        let corner = Transform::at(0.5, 0.5, 0.0);
        let picture = stage.picture(|frame, square, plain| frame.draw(square, plain, corner));
        assert_eq!(picture.size(), size.into());
        assert_picture(&picture, patch(edges, WHITE));
    }
}

#[test]
fn cameras_project_as_arithmetic_says() {
    let mut stage = Stage::new();
    let right_angle = Camera::perspective(std::f32::consts::FRAC_PI_2, 0.1, 10.0);
    let y_down = Mat4::from_scale([1.0, -0.5, 0.0].into());
    for (camera, edges) in [
        (right_angle.look_at([0.0, 0.0, 1.0], [0.0; 3]), CENTRE),
        (right_angle.placed(Transform::at(0.5, 0.0, 2.0)), [16, 24, 32, 40]),
        (Camera::orthographic(8.0, -1.0, 1.0), [28, 28, 36, 36]),
        (Camera::from_matrices(Mat4::IDENTITY, y_down), [16, 24, 48, 40]),
    ] {
        let picture = stage.picture(|frame, square, plain| {
            frame.draw(square, plain, Transform::IDENTITY);
            frame.set_camera(camera);
        });
        assert_picture(&picture, patch(edges, WHITE));
    }
}

#[test]
fn backs_show_only_when_two_sided_and_a_mirror_keeps_the_front() {
    let mut stage = Stage::new();
    let two_sided = stage.effect(EffectData::vertex_color().two_sided(true));
    let turned = Transform::IDENTITY.rotated([0.0, 1.0, 0.0], std::f32::consts::PI);
    let mirrored = Transform::IDENTITY.stretched([-1.0, 1.0, 1.0]);

    assert_eq!(middle(&stage.picture(|f, square, plain| f.draw(square, plain, turned))), BLACK);
    assert_eq!(middle(&stage.picture(|f, square, _| f.draw(square, &two_sided, turned))), WHITE);
    assert_eq!(middle(&stage.picture(|f, square, plain| f.draw(square, plain, mirrored))), WHITE);
    let in_a_mirror = stage.picture(|frame, square, plain| {
        frame.set_camera(Camera::default().placed(mirrored));
        frame.draw(square, plain, Transform::IDENTITY);
    });
    assert_eq!(middle(&in_a_mirror), WHITE);
}

#[test]
fn depth_decides_unless_the_effect_says_not() {
    let mut stage = Stage::new();
    let base = EffectData::vertex_color;
    let ghost = base().depth_write(false);
    // Green is nearer, and is submitted first.
    for (near, far, expected) in [
        (base(), base(), GREEN),
        (base(), base().depth_test(false), RED),
        (base().depth_test(false), base().depth_test(false), RED),
        (base(), ghost.clone(), GREEN),
        (ghost.clone(), ghost, GREEN),
    ] {
        let (near, far) = (stage.effect(near), stage.effect(far));
        let picture = stage.picture(|frame, square, _| {
            frame.draw(square, &near, at_z(1.0).tinted(Color::GREEN));
            frame.draw(square, &far, at_z(0.0).tinted(Color::RED));
        });
        assert_eq!(middle(&picture), expected);
    }
}

#[test]
fn depth_write_lets_a_blended_draw_hide_what_follows() {
    let mut stage = Stage::new();
    let glass = EffectData::vertex_color().blend(Blend::Alpha);
    let late = stage.effect(glass.clone());
    // The tilted square's centre is the nearer, so it comes second, but its left half is behind.
    let tilted = Transform::IDENTITY.rotated([0.0, 1.0, 0.0], -0.7).translated([0.0, 0.0, 0.01]);
    for (writes, expected) in [(false, RED), (true, GREEN)] {
        let early = stage.effect(glass.clone().depth_write(writes));
        let picture = stage.picture(|frame, square, _| {
            frame.draw(square, &late, tilted.tinted(Color::RED));
            frame.draw(square, &early, at_z(0.0).tinted(Color::GREEN));
        });
        assert_eq!([rgb(&picture, 24, 32), rgb(&picture, 40, 32)], [expected, RED]);
    }
}

#[test]
fn of_two_flat_shapes_the_later_shows() {
    let picture = Stage::new().picture(|frame, square, plain| {
        frame.draw(square, plain, at_z(0.0).tinted(Color::RED));
        frame.draw(square, plain, at_z(0.0).tinted(Color::BLUE));
    });
    assert_picture(&picture, patch(CENTRE, BLUE));
}

#[test]
fn blending_is_in_linear_light() {
    let mut stage = Stage::new();
    for (blend, light) in [
        (Blend::Opaque, [1.0, 0.0, 0.0]),
        (Blend::Alpha, [0.4, 0.0, 0.6]),
        (Blend::Premultiplied, [1.0, 0.0, 0.6]),
        (Blend::Additive, [0.4, 0.0, 1.0]),
    ] {
        let effect = stage.effect(EffectData::vertex_color().blend(blend));
        let picture = stage.picture(|frame, square, _| {
            frame.set_background(Color::BLUE);
            frame.draw(square, &effect, at_z(0.0).tinted(Color::RED.with_alpha(0.4)));
        });
        assert_near(middle(&picture), srgb(light));
    }
}

#[test]
fn glass_is_layered_back_to_front_whatever_the_order_of_submission() {
    let mut stage = Stage::new();
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let picture = stage.picture(|frame, square, plain| {
            for layer in order {
                match layer {
                    0 => frame.draw(square, plain, at_z(0.0).tinted(Color::BLUE)),
                    1 => frame.draw(square, &glass, at_z(1.0).tinted([0.0, 1.0, 0.0, 0.4])),
                    _ => frame.draw(square, &glass, at_z(2.0).tinted([1.0, 0.0, 0.0, 0.4])),
                }
            }
        });
        assert_near(middle(&picture), srgb([0.4, 0.4 * 0.6, 0.6 * 0.6]));
    }
}

#[test]
fn a_later_view_has_its_own_camera_and_covers_the_earlier() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, at_z(50.0).tinted(Color::RED));
        // Enough views that their constants outgrow the first buffer.
        (0..40).for_each(|_| frame.begin_view(View::new()));
        frame.begin_view(View::new().camera(Camera::orthographic(8.0, -9.0, 9.0)));
        frame.draw(square, plain, at_z(-8.0));
    });
    let small = [28, 28, 36, 36];
    assert_picture(
        &picture,
        |x, y| if inside(small, x, y) { WHITE } else { patch(CENTRE, RED)(x, y) },
    );

    let cleared = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, Transform::IDENTITY);
        frame.begin_view(View::new().background(Color::GREEN));
    });
    assert_picture(&cleared, |_, _| GREEN);
}

#[test]
fn sixty_four_thousand_draws_in_random_order_take_a_command_for_each_pipeline() {
    let mut stage = Stage::new();
    stage.renderer.resize([256, 250]).unwrap();
    let shade = |mesh: usize| [4 * mesh as u8, 0, 255];
    let meshes = (0..64).map(|n| Color::from_bytes([shade(n)[0], 0, 255, 255]));
    let meshes = Vec::from_iter(meshes.map(|color| stage.mesh(MeshData::cube(1.0, color))));
    let effects = [false, true].map(|sides| stage.effect(EffectData::default().two_sided(sides)));

    let mut rng = fastrand::Rng::with_seed(11);
    let picks = Vec::from_iter((0..64_000).map(|_| rng.usize(..64)));
    let picture = stage.picture(|frame, _, _| {
        frame.set_camera(Camera::orthographic(250.0, -1.0, 1.0));
        for (pixel, &mesh) in picks.iter().enumerate() {
            let place =
                Transform::at((pixel % 256) as f32 - 127.5, 124.5 - (pixel / 256) as f32, 0.0);
            frame.draw(&meshes[mesh], &effects[rng.usize(..2)], place);
        }
        frame.draw(&meshes[0], &effects[0], Transform::at(500.0, 0.0, 0.0));
    });
    assert_picture(&picture, |x, y| shade(picks[(256 * y + x) as usize]));
    let stats = stage.renderer.stats();
    assert_eq!((stats.draws, stats.culled, stats.vulkan_draw_commands), (64_001, 1, 2));
}
