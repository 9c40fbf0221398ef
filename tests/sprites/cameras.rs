//! What the 2D camera decides: how sprites blend, are clipped and are shrunk, and where a post effect goes.

use super::*;

const HALF_BLACK: Color = Color::BLACK.with_alpha(0.5);

#[test]
fn a_camera_can_blend_in_srgb_between_meshes_and_sprites_that_do_not() {
    let in_srgb = Camera2d::new().blend_in_srgb(true);
    for samples in [1, 4] {
        let mut stage = Stage::with(config().samples(samples));
        let target =
            stage.texture(TextureData::target([SIDE; 2], TextureFormat::Srgba8).samples(samples));
        let picture = stage.sprite(1, &[[200, 100, 0]]);
        for (view, is_window) in [(View::new(), true), (View::new().target(&target), false)] {
            let mut capture = None;
            let seen = stage.picture(|frame, square, plain| {
                capture = Some(frame.capture());
                frame.begin_view(view.camera_2d(in_srgb).background(Color::WHITE));
                frame.draw(
                    square,
                    plain,
                    Transform::at(-0.5, -0.5, 0.0).tinted(Color::hex(0x808080)),
                );
                frame.fill_rect([0.0, 0.0, 16.0, 64.0], HALF_BLACK);
                frame.draw_sprite(
                    picture.fit([48.0, 0.0, 16.0, 32.0]).tinted(Color::WHITE.with_alpha(0.5)),
                );
                frame.set_camera_2d(Camera2d::new());
                frame.fill_rect([16.0, 0.0, 16.0, 32.0], HALF_BLACK);
                frame.set_camera_2d(in_srgb);
                frame.fill_rect([32.0, 0.0, 16.0, 32.0], HALF_BLACK);
                frame.begin_view(View::new());
                if !is_window {
                    frame.draw_sprite(Sprite::new(&target).at([0.0; 2]));
                }
            });
            let colors =
                [[128; 3], [187; 3], [128; 3], [227, 177, 127], [64; 3], [128; 3], WHITE, WHITE];
            assert_picture(&seen, |x, y| colors[(y / 32 * 4 + x / 16) as usize]);
            assert!(stage.replayed(capture) == seen);
        }
    }
    let mut stage = Stage::new();
    let floats = stage.texture(TextureData::target([SIDE; 2], TextureFormat::Rgba16Float));
    let (wrong, _) = stage.try_picture(|frame, _, _| {
        frame.begin_view(View::new().target(&floats).camera_2d(in_srgb))
    });
    assert!(matches!(skipped(wrong), DrawError::Camera(_)));
}

#[test]
fn blending_sprites_in_srgb_leaves_the_edges_of_meshes_as_they_were() {
    let mut stage = Stage::with(config().samples(4));
    let [plain, in_srgb] = [false, true].map(|in_srgb| {
        stage.picture(|frame, square, plain| {
            frame.set_camera_2d(Camera2d::new().blend_in_srgb(in_srgb));
            frame.draw(square, plain, Transform::at(1.0 / 64.0, 0.0, 0.0));
            frame.fill_rect([0.0, 0.0, 2.0, 2.0], Color::RED);
        })
    });
    assert_near(rgb(&plain, 16, 32), [188; 3]);
    assert!(plain == in_srgb);
}

#[test]
fn a_clip_turns_with_the_camera_and_moves_with_a_frozen_queue() {
    let mut stage = Stage::new();
    let (camera, clip) =
        (Camera2d::new().look_at([32.0; 2]).rotated(0.5), Rect::new(12.3, 22.3, 40.0, 20.0));
    let mut queue = DrawQueue::new();
    queue.set_clip(Some(clip.translated([-500.0, 7.0])));
    queue.fill_rect([-999.0, -99.0, 999.0, 999.0], Color::RED);
    let frozen = queue.freeze(&stage.resources).unwrap();
    for is_frozen in [false, true] {
        let mut capture = None;
        let picture = stage.smooth(|frame| {
            capture = Some(frame.capture());
            frame.set_camera_2d(camera);
            if is_frozen {
                frame.draw_frozen_at(&frozen, [500.0, -7.0]);
            } else {
                frame.set_clip(Some(clip));
                frame.fill_rect([-99.0, -99.0, 999.0, 999.0], Color::RED);
            }
        });
        // A driver may round a vertex to a sixteenth of a pixel.
        let grown = |by: f32| {
            Rect::new(clip.x - by, clip.y - by, clip.width + 2.0 * by, clip.height + 2.0 * by)
        };
        assert_picture(&picture, |x, y| {
            match camera.to_world([x as f32 + 0.5, y as f32 + 0.5], [SIDE; 2]) {
                point if grown(-0.07).contains(point) => RED,
                point if grown(0.07).contains(point) => rgb(&picture, x, y),
                _ => BLACK,
            }
        });
        assert!(stage.replayed(capture) == picture);
    }
}

#[test]
fn a_sprite_that_is_shrunk_far_is_steady_and_no_neighbour_bleeds_in() {
    let mut stage = Stage::new();
    let patterns: [fn(u32, u32) -> bool; 3] =
        [|x, y| (x + y) % 2 == 0, |x, _| x % 2 == 0, |_, y| y % 16 < 8];
    for is_white in patterns {
        let texel = |n: u32| match (n % 1024, n / 1024) {
            (512.., _) => RED,
            (x, y) => {
                if is_white(x, y) {
                    WHITE
                } else {
                    BLACK
                }
            }
        };
        let page = stage.sprite(1024, &Vec::from_iter((0..1024 * 512).map(texel)));
        let left = page.part(Region::new(0, 0, 512, 512)).unwrap();
        for (shrunk, shift) in
            [16.0, 32.0, 64.0].into_iter().flat_map(|it| [(it, 0.0), (it, 0.13), (it, 0.37)])
        {
            let picture =
                stage.smooth(|frame| frame.draw_sprite(left.at([shift; 2]).scaled(1.0 / shrunk)));
            let side = (512.0 / shrunk) as u32;
            for (x, y) in (0..side * side).map(|n| (n % side, n / side)) {
                let ([red, green, _], is_edge) = (rgb(&picture, x, y), x == 0 || y == 0);
                assert!(
                    red == green && (is_edge || red.abs_diff(188) <= 9),
                    "{shrunk} times, at {x},{y}: {red} {green}"
                );
            }
        }
    }
}

#[test]
fn a_post_effect_follows_the_letterbox() {
    let mut stage = Stage::new();
    let effect = stage.effect(fullscreen("void main() { pixel = vec4(step(0.5, uv), 1, 1); }"));
    let picture = stage.smooth(|frame| {
        frame.set_camera_2d(Camera2d::new().logical_size([28, 20]));
        frame.draw_fullscreen(&effect);
    });
    let full = |is_on: bool| 255 * u8::from(is_on);
    assert_picture(&picture, |x, y| {
        if inside([4, 12, 60, 52], x, y) { [full(x >= 32), full(y >= 32), 255] } else { BLACK }
    });
}
