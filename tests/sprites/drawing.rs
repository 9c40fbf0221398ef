//! Where sprites land, how they blend, and in what order.

use std::f32::consts::FRAC_PI_2;

use super::*;

const YELLOW: [u8; 3] = [255, 255, 0];
const CYAN: [u8; 3] = [0, 255, 255];
/// Three across and two down.
const SIX: [[u8; 3]; 6] = [RED, GREEN, BLUE, WHITE, YELLOW, CYAN];

#[test]
fn origin_scale_turn_and_flips_work_as_in_xna() {
    let mut stage = Stage::new();
    let sprite = stage.sprite(3, &SIX);
    let base = sprite.at([30.0, 20.0]).scaled(4.0);
    let pivoted = base.origin([1.0, 2.0]);
    for (draw, corner, columns, order) in [
        (base, [30, 20], 3, [0, 1, 2, 3, 4, 5]),
        (pivoted, [26, 12], 3, [0, 1, 2, 3, 4, 5]),
        (base.centered(), [24, 16], 3, [0, 1, 2, 3, 4, 5]),
        (pivoted.flip_x(true), [26, 12], 3, [2, 1, 0, 5, 4, 3]),
        (pivoted.flip_y(true), [26, 12], 3, [3, 4, 5, 0, 1, 2]),
        (pivoted.rotated(FRAC_PI_2), [30, 16], 2, [3, 0, 4, 1, 5, 2]),
        (pivoted.rotated(FRAC_PI_2).flip_x(true), [30, 16], 2, [5, 2, 4, 1, 3, 0]),
        (base.stretched([-1.0, 1.0]), [18, 20], 3, [2, 1, 0, 5, 4, 3]),
        (sprite.fit([5.0, 6.0, 12.0, 8.0]), [5, 6], 3, [0, 1, 2, 3, 4, 5]),
    ] {
        assert_picture(
            &stage.crisp(|frame| frame.draw_sprite(draw)),
            cells(corner, 4, columns, &order.map(|n| SIX[n])),
        );
    }
    let part = sprite.part(Region::new(1, 1, 2, 1)).unwrap();
    assert_picture(
        &stage.smooth(|frame| frame.draw_sprite(part.at([7.0, 9.0]))),
        cells([7, 9], 1, 2, &[YELLOW, CYAN]),
    );
    assert!(matches!(refusal(part.part(Region::new(1, 0, 2, 1))).1, SpriteError::Outside { .. }));
}

#[test]
fn tint_alpha_and_adding_are_in_linear_light_and_share_a_batch() {
    let mut stage = Stage::new();
    let film =
        Sprite::upload(&stage.resources, Image::new([1, 1], [255, 255, 0, 102]).unwrap()).unwrap();
    let picture = stage.smooth(|frame| {
        frame.set_background(Color::BLUE);
        frame.draw_sprite(film.at([0.0, 0.0]));
        frame.draw_sprite(film.at([1.0, 0.0]).tinted(Color::from_bytes([188, 0, 255, 51])));
        frame.draw_sprite(film.at([2.0, 0.0]).additive(true));
    });
    for (x, light) in
        [[0.4, 0.4, 0.6], [0.503 * 0.08, 0.0, 0.92], [0.4, 0.4, 1.0]].into_iter().enumerate()
    {
        assert_near(rgb(&picture, x as u32, 0), srgb(light));
    }
    assert_eq!(stage.commands(), 1);
}

#[test]
fn a_smoothed_edge_has_no_dark_fringe() {
    let mut stage = Stage::new();
    let texels = [[0; 4], [255; 4], [0; 4], [0; 4]].concat();
    let dot = Sprite::upload(&stage.resources, Image::new([2, 2], texels).unwrap()).unwrap();
    let draw = dot.at([30.3, 31.7]).centered().scaled(19.0).rotated(0.4);
    let on_white = stage.smooth(|frame| {
        frame.set_background(Color::WHITE);
        frame.draw_sprite(draw);
    });
    assert_picture(&on_white, |_, _| WHITE);
    let on_black = stage.smooth(|frame| frame.draw_sprite(dot.fit([0.0, 0.0, 64.0, 64.0])));
    let share = |along: u32| ((along as f32 + 0.5) / 32.0 - 0.5).clamp(0.0, 1.0);
    assert_picture(&on_black, |x, y| srgb([share(x) * (1.0 - share(y)); 3]));
}

#[test]
fn a_shrunk_sprite_is_averaged() {
    let mut stage = Stage::new();
    let stripes = stage.sprite(
        256,
        &Vec::from_iter((0..256 * 256).map(|n| if n % 4 == 0 { WHITE } else { BLACK })),
    );
    assert_picture(
        &stage.smooth(|frame| frame.draw_sprite(stripes.at([0.0; 2]).scaled(0.25))),
        |_, _| srgb([0.25; 3]),
    );
}

#[test]
fn tiles_show_no_seam_and_no_neighbour_at_any_zoom_or_place() {
    let mut rng = fastrand::Rng::with_seed(33);
    for samples in [1, 4] {
        let mut stage = Stage::with(config().samples(samples));
        let is_middle = |n: u32| (8..16).contains(&(n % 24)) && (8..16).contains(&(n / 24));
        let picture = stage.sprite(
            24,
            &Vec::from_iter((0..24 * 24).map(|n| if is_middle(n) { GREEN } else { RED })),
        );
        let tile = Sheet::new(&picture, [8, 8]).unwrap().tile(4).unwrap().clone();
        for n in 0..40 {
            let camera = Camera2d::new()
                .look_at([999.0 * rng.f32(), -99.0 * rng.f32()])
                .zoom(0.15 * 50_f32.powf(rng.f32()));
            let camera = camera
                .rotated(if n % 4 == 0 { rng.f32() } else { 0.0 })
                .filter([Filter::Linear, Filter::Nearest][n / 20]);
            let seen = camera.visible([SIDE, SIDE]);
            let along = |start: f32, length: f32| {
                (start / 8.0).floor() as i32..=((start + length) / 8.0) as i32
            };
            let picture = stage.smooth(|frame| {
                frame.set_camera_2d(camera);
                for (x, y) in along(seen.x, seen.width)
                    .flat_map(|x| along(seen.y, seen.height).map(move |y| (x, y)))
                {
                    // Half clear, so that an overlap would show too.
                    frame.draw_sprite(
                        tile.at([8.0 * x as f32, 8.0 * y as f32])
                            .tinted(Color::from_bytes([255, 255, 255, 102])),
                    );
                }
            });
            assert_picture(&picture, |_, _| srgb([0.0, 0.4, 0.0]));
        }
    }
}

#[test]
fn order_is_by_layer_and_then_by_submission_whatever_the_textures() {
    let mut stage = Stage::new();
    let mut rng = fastrand::Rng::with_seed(34);
    let colors = Vec::from_iter((1..=12).map(|n| [20 * n, 255 - 20 * n, 7]));
    let sprites = Vec::from_iter(colors.iter().map(|&color| stage.sprite(1, &[color])));
    for (textures, most_commands) in [(8, 1), (12, 400)] {
        let draws = (0..3000).map(|_| {
            (
                rng.usize(..textures),
                rng.u32(..60),
                rng.u32(..60),
                [i32::MIN, -1, 0, i32::MAX][rng.usize(..4)],
            )
        });
        let draws = Vec::from_iter(draws);
        let picture = stage.picture(|frame, square, plain| {
            for &(n, x, y, layer) in &draws {
                frame.draw_sprite(sprites[n].at([x as f32, y as f32]).scaled(4.0).layer(layer));
            }
            // Meshes are under sprites, whenever they are drawn.
            frame.draw(square, plain, Transform::at(0.0, 0.0, 10.0).scaled(9.0));
        });
        assert_picture(&picture, |px, py| {
            let covering =
                draws.iter().filter(|&&(_, x, y, _)| inside([x, y, x + 4, y + 4], px, py));
            covering.max_by_key(|draw| draw.3).map_or(WHITE, |draw| colors[draw.0])
        });
        assert!(stage.commands() - 1 <= most_commands && stage.renderer.stats().sprites == 3000);
    }
}

#[test]
fn rectangles_lines_and_clips_cover_their_pixels() {
    let mut stage = Stage::new();
    let picture = stage.smooth(|frame| {
        frame.fill_rect([2.0, 3.0, 10.0, 5.0], Color::RED);
        frame.draw_line([20.0, 30.0], [20.0, 10.0], 4.0, Color::GREEN);
        frame.draw_line([50.0, 50.0], [50.0, 50.0], 4.0, Color::GREEN);
        frame.set_clip(Some(Rect::new(30.0, -9.0, 5.0, 20.0)));
        frame.draw_sprite(SpriteDraw::rect(frame.size()).tinted(Color::BLUE).layer(-1));
        frame.set_clip(Some(Rect::new(99.0, 0.0, -80.0, 9.0)));
        frame.fill_rect(frame.size(), Color::RED);
        frame.begin_view(
            View::new().viewport(Region::new(40, 40, 20, 20)).camera_2d(Camera2d::new().zoom(2.0)),
        );
        frame.fill_rect([0.0, 8.0, 99.0, 99.0], Color::WHITE);
        frame.set_clip(Some(Rect::new(1.0, 1.0, 2.0, 3.0)));
        frame.fill_rect(frame.size(), Color::YELLOW);
    });
    let shapes = [
        ([2, 3, 12, 8], RED),
        ([18, 10, 22, 30], GREEN),
        ([30, 0, 35, 11], BLUE),
        ([40, 56, 60, 60], WHITE),
        ([42, 42, 46, 48], YELLOW),
    ];
    assert_picture(&picture, |x, y| {
        shapes.iter().find(|it| inside(it.0, x, y)).map_or(BLACK, |it| it.1)
    });
}

#[test]
fn a_logical_screen_is_crisp_cut_at_its_edges_and_maps_the_mouse_back() {
    let mut stage = Stage::new();
    let (sprite, camera) = (stage.sprite(3, &SIX), Camera2d::new().logical_size([12, 7]));
    let picture = stage.smooth(|frame| {
        frame.set_camera_2d(camera);
        frame.draw_sprite(sprite.at([10.0, -1.0]));
    });
    assert_picture(&picture, cells([52, 14], 5, 2, &[WHITE, YELLOW]));
    assert_eq!(camera.to_world([58.0, 15.0], picture.size()).map(f32::floor), [11.0, 0.0]);
}

#[test]
fn a_target_that_sprites_were_drawn_into_is_a_sprite_too() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([8, 8], TextureFormat::Srgba8));
    let sprite = Sprite::new(&target);
    let (submitted, picture) = stage.try_picture(|frame, _, _| {
        frame.set_background(Color::BLUE);
        frame.draw_sprite(sprite.fit(frame.size()));
        frame.begin_view(View::new().target(&target));
        frame.fill_rect(target.size(), Color::RED.with_alpha(0.4));
        frame.draw_sprite(sprite.at([0.0; 2]));
    });
    assert_eq!(skipped(submitted), DrawError::SamplesOwnTarget);
    assert_picture(&picture, |_, _| srgb([0.4, 0.0, 0.6]));
}

#[test]
fn a_custom_effect_has_the_sprite_and_its_own_constants_and_textures() {
    let mut stage = Stage::new();
    let body = "TF_CONSTANTS Shift { float shift; }; TF_TEXTURE(0) sampler2D glaze; layout(location = 0) out vec4 pixel;
        void main() { pixel = tf_sprite_output(tf_sprite_color_at(vec2(shift, 0)).bgra * texture(glaze, tf_sprite_uv())); }";
    let data = EffectData::sprite(
        Shader::from_spirv("a.frag", &spirv("a.frag", body, &["-DTF_SPRITE"])).unwrap(),
    );
    let (sprite, glaze) = (stage.sprite(3, &SIX), stage.sprite(1, &[YELLOW]));
    let data = data.constants(&1.0_f32).texture(0, glaze.texture());
    assert!(stage.resources.effect(data.clone().texture(8, glaze.texture())).is_err());
    let effect = stage.effect(data);
    let picture = stage.smooth(|frame| {
        frame.draw_sprite(sprite.at([0.0, 0.0]).effect(&effect));
        frame.draw_sprite(sprite.at([0.0, 2.0]));
        frame.draw_sprite(glaze.at([0.0, 4.0]).effect(&effect));
    });
    assert_picture(
        &picture,
        cells(
            [0, 0],
            1,
            3,
            &[&[GREEN, RED, RED, GREEN, YELLOW, YELLOW], &SIX[..], &[GREEN]].concat(),
        ),
    );
}

#[test]
fn a_sprites_colour_is_the_same_in_a_branch_that_its_neighbours_do_not_take() {
    const OP_DPDX: u32 = 207;
    const OP_BRANCH_CONDITIONAL: u32 = 250;
    let body = "layout(location = 0) out vec4 pixel;
        void main() {
            if ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 2 == 1) discard;
            pixel = tf_sprite_output(tf_sprite_color());
        }";
    // A driver may give the right answer by luck, so the code is checked too.
    let code = spirv("a.frag", body, &["-DTF_SPRITE", "-O"]);
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&code);
    let starts = std::iter::successors(Some(5), |&at| {
        Some(at + (words[at] >> 16) as usize).filter(|&it| it < words.len())
    });
    let opcodes = Vec::from_iter(starts.map(|at| words[at] & 0xffff));
    let first_branch = opcodes.iter().position(|&it| it == OP_BRANCH_CONDITIONAL).unwrap();
    assert!(opcodes.iter().rposition(|&it| it == OP_DPDX).unwrap() < first_branch);

    let mut stage = Stage::new();
    let effect = stage.effect(EffectData::sprite(Shader::from_spirv("a.frag", &code).unwrap()));
    let stripes = stage.sprite(16, &[WHITE, BLACK].repeat(128));
    let picture =
        stage.smooth(|frame| frame.draw_sprite(stripes.fit([0.0, 0.0, 4.0, 4.0]).effect(&effect)));
    assert_picture(&picture, |x, y| {
        if x < 4 && y < 4 && (x + y) % 2 == 0 { srgb([0.5; 3]) } else { BLACK }
    });
}

#[test]
fn a_wrong_call_is_skipped_and_the_rest_is_drawn() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let (foreign, plain) = (other.sprite(1, &[RED]), stage.plain.clone());
    let depth = Sprite::new(&stage.texture(TextureData::target([9, 9], TextureFormat::Depth)));
    let mut refusal = |wrong: &dyn Fn(&mut Frame)| {
        let (submitted, picture) = stage.try_picture(|frame, _, _| {
            wrong(frame);
            frame.fill_rect([f32::NAN, 0.0, 9.0, 9.0], Color::RED);
            frame.fill_rect([20.0, 20.0, 5.0, 5.0], Color::WHITE);
        });
        assert_picture(&picture, patch([20, 20, 25, 25], WHITE));
        skipped(submitted).to_string()
    };
    assert!(refusal(&|frame| frame.draw_sprite(foreign.at([0.0; 2]))).contains("another renderer"));
    assert!(refusal(&|frame| frame.draw_sprite(depth.at([0.0; 2]))).contains("depths"));
    assert!(
        refusal(&|frame| frame.draw_sprite(SpriteDraw::rect(frame.size()).effect(&plain)))
            .contains("EffectData::sprite")
    );
    assert!(refusal(&|frame| frame.set_camera_2d(Camera2d::new().zoom(0.0))).contains("zoom"));
    assert!(
        refusal(&|frame| frame.set_clip(Some(Rect::new(f32::NAN, 0.0, 1.0, 1.0)))).contains("clip")
    );
}
