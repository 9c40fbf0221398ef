//! `explain` follows a pixel into targets, names what hides a draw, and says where one is that is out of view.

use twinframe::prelude::*;
use twinframe::{Capture, ExplainedDraw, Filter, FrustumSide::*, HiddenReason::*};

use crate::support::*;
use crate::{captured, cell, cell_middle, cell_rect};

fn target(stage: &Stage, side: u32, label: &str) -> Texture {
    stage.texture(
        TextureData::target([side, side], TextureFormat::Srgba8)
            .filter(Filter::Nearest)
            .label(label),
    )
}

/// Sixteen draws, each in a cell.
fn fill_cells(frame: &mut Frame, target: &Texture, square: &Mesh, plain: &Effect) {
    frame.begin_view(View::new().target(target).background(Color::BLACK));
    (0..16).for_each(|it| {
        frame.draw(square, plain, cell(it).tinted_bytes([16 * it as u8, 0, 0, 255]))
    });
}

/// Everywhere, the draw that it finds in "cells" is the one whose colour the picture has.
#[track_caller]
fn assert_follows((capture, picture): (Capture, Image), pixels: &[[u32; 2]]) {
    for &[x, y] in pixels {
        let found = capture.explain([x, y], &config()).unwrap();
        let cells = found.iter().filter(|it| it.target.as_deref() == Some("cells"));
        let expected = (usize::from(rgb(&picture, x, y)[0]) + 8) / 16;
        assert_eq!(Vec::from_iter(cells.map(|it| it.index)), [expected], "{x},{y}: {found:#?}");
    }
}

#[test]
fn it_follows_a_pixel_through_post_effects_and_a_blit_into_a_small_target() {
    let mut stage = Stage::new();
    let [cells, first, second] =
        [(8, "cells"), (16, "a"), (32, "b")].map(|it| target(&stage, it.0, it.1));
    let body = "TF_VIEW_TEXTURE(0) sampler2D given; void main() { pixel = texture(given, uv); }";
    let (post, last) = (stage.effect(fullscreen(body)), stage.effect(showing(&second)));
    let taken = captured(&mut stage, |frame, square, plain| {
        frame.draw_fullscreen(&last);
        fill_cells(frame, &cells, square, plain);
        frame.begin_view(View::new().target(&first));
        frame.set_view_texture(0, &cells);
        frame.draw_fullscreen(&post);
        frame.blit(&first, Region::new(8, 0, 8, 16), &second, second.size(), Filter::Nearest);
    });
    let found = taken.0.explain([60, 20], &config()).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.pixel.unwrap())),
        [[60, 20], [15, 5], [7, 2]]
    );
    assert_follows(taken, &[[3, 3], [60, 20], [20, 60]]);
}

#[test]
fn it_follows_a_sprite_and_a_mesh_that_show_a_target() {
    let mut stage = Stage::new();
    let cells = target(&stage, SIDE, "cells");
    let (screen, cube) =
        (stage.effect(Material::unlit().color_map(&cells)), stage.mesh(MeshData::lit_cube(1.0)));
    let taken = captured(&mut stage, |frame, square, plain| {
        frame.draw_sprite(Sprite::new(&cells).fit([32.0, 0.0, 32.0, 32.0]).flip_x(true));
        frame.set_camera(Camera::perspective(1.0, 0.1, 10.0).look_at([0.0, 0.0, 2.5], [0.0; 3]));
        frame.draw(
            &cube,
            &screen,
            Transform::IDENTITY.rotated([0.0, 1.0, 0.0], 0.5).translated([-0.4, -0.5, 0.0]),
        );
        fill_cells(frame, &cells, square, plain);
    });
    assert_follows(taken, &[[35, 3], [60, 20], [20, 40], [30, 50], [17, 55]]);
}

fn cover(draw: &ExplainedDraw) -> Option<(usize, usize)> {
    draw.hidden_by.as_ref().map(|it| (it.view, it.index))
}

#[test]
fn a_later_pass_with_another_depth_target_hides_what_it_covers() {
    let mut stage = Stage::new();
    let (picture, depth) = (
        target(&stage, SIDE, "picture"),
        stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Depth)),
    );
    let post = stage.effect(showing(&picture));
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        frame.draw_fullscreen(&post);
        frame.begin_view(View::new().depth_target(&depth));
        frame.draw(square, plain, cell(2).translated([0.0, 0.0, 1.0]));
        frame.begin_view(
            View::new()
                .target(&picture)
                .depth_target(&depth)
                .clear_depth(None)
                .background(Color::BLACK),
        );
        (0..3).for_each(|it| frame.draw(square, plain, cell(it)));
        frame.begin_view(View::new().target(&picture));
        frame.fill_rect(cell_rect(1), Color::RED);
    });
    let at = |cell| {
        let found = capture.explain(cell_middle(cell), &config()).unwrap();
        Vec::from_iter(found[1..].iter().map(|it| (it.view, it.hidden, cover(it))))
    };
    assert_eq!(at(0), [(2, None, None)]);
    assert_eq!(at(1), [(3, None, None), (2, Some(Behind), Some((3, 0)))]);
    assert_eq!(at(2), [(2, Some(Behind), Some((1, 0)))]);
    let hidden = capture.explain_hidden(&config()).unwrap();
    assert_eq!(
        Vec::from_iter(hidden.iter().map(|it| (it.index, cover(it)))),
        [(1, Some((3, 0))), (2, Some((1, 0)))]
    );
}

#[test]
fn it_says_which_way_and_how_far_a_draw_is_outside() {
    let mut stage = Stage::new();
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        for [x, y] in [[-2.0, 0.0], [3.0, 1.6], [0.0, 2.5], [0.0, -1.75]] {
            frame.draw(square, plain, Transform::at(x, y, 0.0));
        }
        frame.fill_rect([70.0, 0.0, 9.0, 9.0], Color::RED);
        for is_reversed in [false, true] {
            let camera = Camera::perspective(1.0, 0.5, 10.0);
            frame.begin_view(View::new().camera(if is_reversed {
                camera.reversed_depth()
            } else {
                camera
            }));
            [2.0, -13.0]
                .into_iter()
                .for_each(|z| frame.draw(square, plain, Transform::at(0.0, 0.0, z)));
        }
    });
    let found =
        capture.explain_hidden(&config()).unwrap().into_iter().map(|it| it.outside.unwrap());
    let found = Vec::from_iter(found.map(|it| (it.side, (it.distance * 100.0).round() / 100.0)));
    // A unit is 32 pixels, and the square reaches half of one from its middle.
    let flat = [(Left, 16.0), (Right, 48.0), (Top, 32.0), (Bottom, 8.0), (Right, 6.0)];
    assert_eq!(found, [&flat[..], &[(Near, 2.5), (Far, 3.0)].repeat(2)].concat());
}

#[test]
fn more_sprites_than_are_probed_at_once_hide_each_other() {
    let mut stage = Stage::new();
    let count = (1 << 15) + 9;
    let (capture, _) = captured(&mut stage, |frame, _, _| {
        frame.fill_rect([9.0, 9.0, 1.0, 1.0], Color::RED);
        (1..count).for_each(|it| frame.fill_rect([(it % 2) as f32, 0.0, 1.0, 1.0], Color::BLUE));
    });
    let hidden = capture.explain_hidden(&config()).unwrap();
    assert_eq!(Vec::from_iter(hidden.iter().map(|it| it.index)), Vec::from_iter(1..count - 2));
    assert_eq!(cover(&hidden[0]), Some((0, count - 2)));
}
