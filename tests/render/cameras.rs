//! Each draw is seen by the camera that was set before it.

use twinframe::prelude::*;

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

/// It shows what is at the origin this far to the left, in half views.
fn shifted(x: f32) -> Camera {
    Camera::default().placed(Transform::at(x, 0.0, 0.0))
}

#[test]
fn a_world_keeps_its_camera_and_a_hud_covers_it() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        // So near that it is nearer in the depth buffer than the HUD.
        frame.set_camera(Camera::orthographic(2.0, 0.0, 9.0).placed(Transform::at(0.5, 0.0, 1.0)));
        frame.draw(square, plain, HERE.tinted(Color::RED));
        frame.set_camera(Camera::default());
        frame.draw(square, plain, HERE.scaled(0.5).tinted(Color::GREEN));
        frame.set_background(Color::BLUE);
    });
    assert_picture(&picture, |x, y| match () {
        () if inside([24, 24, 40, 40], x, y) => GREEN,
        () if inside([0, 16, 32, 48], x, y) => RED,
        () => BLUE,
    });
}

#[test]
fn sprites_keep_their_camera_and_a_huds_cover_them_whatever_the_layers() {
    let mut stage = Stage::new();
    let mut queue = DrawQueue::new();
    queue.draw_sprite(SpriteDraw::rect([100.0, 100.0, 8.0, 8.0]).tinted(Color::RED).layer(5));
    let map = queue.freeze(&stage.resources).unwrap();
    for is_frozen in [false, true] {
        let picture = stage.picture(|frame, _, _| {
            frame.begin_view(View::new().camera_2d(Camera2d::new().look_at([100.0; 2]).zoom(2.0)));
            match is_frozen {
                true => frame.draw_frozen(&map),
                false => frame.draw_sprite(
                    SpriteDraw::rect([100.0, 100.0, 8.0, 8.0]).tinted(Color::RED).layer(5),
                ),
            }
            frame.set_camera_2d(Camera2d::new());
            frame.fill_rect([0.0, 0.0, 40.0, 40.0], Color::GREEN);
        });
        assert_picture(&picture, |x, y| match inside([0, 0, 40, 40], x, y) {
            true => GREEN,
            false => patch([32, 32, 48, 48], RED)(x, y),
        });
    }
}

#[test]
fn one_camera_set_after_the_draws_still_serves_them() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, HERE.tinted(Color::RED));
        frame.fill_rect([24.0, 0.0, 8.0, 4.0], Color::GREEN);
        frame.set_camera(shifted(0.5));
        frame.set_camera_2d(Camera2d::new().zoom(2.0));
        assert_eq!(frame.snapshot().views().len(), 1);
    });
    assert_picture(&picture, |x, y| match inside([48, 0, 64, 8], x, y) {
        true => GREEN,
        false => patch([0, 16, 32, 48], RED)(x, y),
    });
}

#[test]
fn the_same_camera_again_or_one_that_saw_nothing_starts_nothing() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.set_camera(shifted(9.0));
        for (z, color) in [(1.0, Color::RED), (0.0, Color::GREEN)] {
            frame.set_camera(shifted(0.5));
            frame.draw(square, plain, Transform::at(0.0, 0.0, z).tinted(color));
        }
        assert_eq!(frame.snapshot().views().len(), 1);
    });
    assert_picture(&picture, patch([0, 16, 32, 48], RED));
}

#[test]
fn lights_the_viewport_and_the_other_camera_serve_the_whole_view() {
    let mut stage = Stage::new();
    let (mesh, lit) =
        (stage.mesh(MeshData::lit_rectangle(1.0, 1.0)), stage.effect(Material::lit()));
    let picture = stage.picture(|frame, _, _| {
        frame.begin_view(View::new().viewport([0, 0, 32, 32]));
        frame.fill_rect([0.0, 0.0, 2.0, 2.0], Color::WHITE);
        for x in [0.5, -0.5] {
            frame.set_camera(shifted(x));
            frame.draw(&mesh, &lit, HERE);
        }
        frame.add_light(Light::ambient(Color::GREEN, 1.0));
        frame.set_camera_2d(Camera2d::new().zoom(2.0));
    });
    assert_picture(&picture, |x, y| match inside([0, 0, 4, 4], x, y) {
        true => WHITE,
        false => patch([0, 8, 32, 24], GREEN)(x, y),
    });
}

#[test]
fn a_change_of_the_sprites_camera_keeps_the_meshes_depth() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        for (z, color) in [(1.0, Color::RED), (0.0, Color::GREEN)] {
            frame.set_camera_2d(Camera2d::new().zoom(1.0 + z));
            frame.fill_rect([0.0, 0.0, 1.0, 1.0], Color::BLACK);
            frame.draw(square, plain, Transform::at(0.0, 0.0, z).tinted(color));
        }
    });
    assert_picture(&picture, patch([16, 16, 48, 48], RED));
}

#[test]
fn a_depth_target_keeps_what_each_camera_saw() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([2, 1], TextureFormat::Depth));
    let depths = stage.read(&target, |frame, square, plain| {
        frame.begin_view(View::new().depth_target(&target));
        for x in [1.0, -1.0] {
            frame.set_camera(shifted(x));
            frame.draw(square, plain, HERE);
        }
    });
    assert_eq!(twinframe::bytemuck::pod_read_unaligned::<[f32; 2]>(depths.bytes()), [0.5; 2]);
}
