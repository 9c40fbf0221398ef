//! Lines of any width.

use twinframe::prelude::*;
use twinframe::{DebugLines, DrawError};

use crate::support::*;

#[test]
fn a_line_is_as_wide_at_any_distance_and_ends_at_the_near_plane() {
    let mut stage = Stage::new();
    let mut lines = DebugLines::new(&stage.resources).unwrap();
    let camera = Camera::perspective(90_f32.to_radians(), 0.1, 100.0);
    for camera in [camera, camera.reversed_depth()] {
        let picture = stage.picture(|frame, _, _| {
            frame.set_camera(camera);
            lines.width(6.0).color(Color::RED).line([-0.5, 0.5, -1.0], [25.0, 25.0, -50.0]);
            // It passes under the eye.
            lines.width(4.0).color(Color::GREEN).line([0.0, -1.0, -2.0], [0.0, -1.0, 5.0]);
            lines.draw(frame);
        });
        assert_picture(&picture, |x, y| match inside([30, 46, 34, 64], x, y) {
            true => GREEN,
            false => patch([13, 13, 51, 19], RED)(x, y),
        });
    }
}

#[test]
fn a_box_is_hidden_unless_it_is_on_top_and_a_wrong_width_is_reported() {
    let mut stage = Stage::new();
    let mut lines = DebugLines::new(&stage.resources).unwrap();
    for on_top in [true, false] {
        let picture = stage.picture(|frame, square, plain| {
            lines
                .on_top(on_top)
                .width(2.0)
                .transform(Transform::at(0.0, 0.0, -2.0))
                .cuboid([-0.5; 3], [0.5; 3])
                .draw(frame);
            frame.draw(square, plain, Transform::at(1.0, 0.0, 0.0).scaled(2.0).tinted(Color::BLUE));
        });
        assert_picture(&picture, |x, y| {
            match inside([15, 15, 49, 49], x, y) && !inside([17, 17, 47, 47], x, y) {
                true if on_top || x < 32 => WHITE,
                _ => patch([32, 0, 64, 64], BLUE)(x, y),
            }
        });
    }
    let (submitted, _) = stage.try_picture(|frame, _, _| lines.width(f32::NAN).draw(frame));
    assert!(matches!(skipped(submitted), DrawError::Call(_)));
}

#[test]
fn round_shapes_and_a_frustum_lie_where_their_numbers_say() {
    let mut stage = Stage::new();
    let mut lines = DebugLines::new(&stage.resources).unwrap();
    let picture = stage.picture(|frame, _, _| {
        lines.width(2.0).circle([0.0; 3], [0.0, 0.0, 1.0], 0.75).draw(frame)
    });
    for (x, y) in (0..SIDE * SIDE).map(|it| (it % SIDE, it / SIDE)) {
        let off = ((x as f32 - 31.5).hypot(y as f32 - 31.5) - 24.0).abs();
        if !(0.8..1.3).contains(&off) {
            assert_near(rgb(&picture, x, y), if off < 1.0 { WHITE } else { BLACK });
        }
    }
    let seen = stage.picture(|frame, _, _| {
        lines.width(2.0).frustum(Camera::orthographic(1.0, 1.0, 2.0), [1, 1]).draw(frame)
    });
    let grid = stage.picture(|frame, _, _| {
        frame.set_camera(Camera::default().look_at([0.0, 1.0, 0.0], [0.0; 3]));
        lines.width(2.0).grid(1, 1.0).draw(frame);
    });
    for picture in [seen, grid] {
        assert_picture(&picture, |x, y| {
            if inside([17, 17, 47, 47], x, y) {
                BLACK
            } else {
                patch([15, 15, 49, 49], WHITE)(x, y)
            }
        });
    }
}
