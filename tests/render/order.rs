//! Which draw shows, where depth alone does not decide.

use std::f32::consts::FRAC_PI_2;

use twinframe::prelude::*;

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

#[test]
fn of_flat_shapes_at_one_depth_the_later_call_wins() {
    let mut stage = Stage::new();
    let rectangle = stage.mesh(MeshData::rectangle(1.5, 0.5, Color::WHITE));
    let two_sided = stage.effect(EffectData::vertex_color().two_sided(true));
    let from_above = Camera::orthographic(2.0, 0.0, 10.0).look_at([0.0, 5.0, 0.0], [0.0; 3]);
    let lying = HERE.rotated([1.0, 0.0, 0.0], -FRAC_PI_2);
    for (camera, place) in [(Camera::default(), HERE), (from_above, lying)] {
        for other in [stage.plain.clone(), two_sided.clone()] {
            let picture = stage.picture(|frame, square, plain| {
                frame.set_camera(camera);
                frame.draw(square, plain, place.tinted(Color::RED));
                frame.draw(&rectangle, &other, place.tinted(Color::GREEN));
                frame.draw(square, plain, place.scaled(0.25).tinted(Color::BLUE));
            });
            assert_picture(&picture, |x, y| match () {
                () if inside([28, 28, 36, 36], x, y) => BLUE,
                () if inside([8, 24, 56, 40], x, y) => GREEN,
                () => patch([16, 16, 48, 48], RED)(x, y),
            });
        }
    }
}

#[test]
fn an_opaque_shape_covers_a_blended_one_that_came_before_it() {
    let mut stage = Stage::new();
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, HERE.scaled(2.0));
        frame.draw(square, &glass, HERE.tinted(Color::BLACK.with_alpha(0.6)));
        frame.draw(square, plain, HERE.scaled(0.5).tinted(Color::RED));
    });
    let seen = [32, 20, 4].map(|x| rgb(&picture, x, 32));
    seen.into_iter().zip([RED, srgb([0.4; 3]), WHITE]).for_each(|(it, due)| assert_near(it, due));
}

#[test]
fn a_frozen_queue_takes_its_place_among_flat_shapes() {
    let mut stage = Stage::new();
    let mut queue = DrawQueue::new();
    queue.draw(&stage.square, &stage.plain, HERE.tinted(Color::GREEN));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, HERE.scaled(2.0).tinted(Color::RED));
        frame.draw_frozen(&frozen);
        frame.draw(square, plain, HERE.scaled(0.5).tinted(Color::BLUE));
    });
    assert_eq!([32, 20, 4].map(|x| rgb(&picture, x, 32)), [BLUE, GREEN, RED]);
}

#[test]
fn a_sky_that_writes_no_depth_is_behind_glass_at_any_distance() {
    let mut stage = Stage::new();
    let sky = fullscreen("void main() { pixel = vec4(0, 0, 1, 1); }");
    let sky = stage.effect(sky.depth_test(true).depth_write(false));
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let perspective = Camera::perspective(1.0, 0.1, 50.0).look_at([0.0, 0.0, 5.0], [0.0; 3]);
    for (camera, z) in [(perspective, 2.0), (perspective, -2.0), (Camera::default(), -2.0)] {
        let picture = stage.picture(|frame, square, _| {
            frame.set_camera(camera);
            frame.draw(
                square,
                &glass,
                Transform::at(0.0, 0.0, z).tinted(Color::RED.with_alpha(0.6)),
            );
            frame.draw_fullscreen(&sky);
        });
        assert_near(middle(&picture), srgb([0.6, 0.0, 0.4]));
    }
}
