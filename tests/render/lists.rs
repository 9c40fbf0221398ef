//! One submission for many views: lists and layers.

use twinframe::prelude::*;
use twinframe::{DrawError, ListId, limits};

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

fn quarter(number: i32) -> View {
    View::new().viewport(Region::new(32 * (number % 2), 32 * (number / 2), 32, 32))
}

#[test]
fn each_view_of_a_list_has_its_own_camera_and_culling() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.begin_view(quarter(0));
        frame.draw(square, plain, HERE.scaled(2.0).tinted(Color::RED));
        frame.draw(square, plain, Transform::at(9.0, 0.0, 0.0).tinted(Color::GREEN));
        let list = frame.make_list();
        frame.begin_view(quarter(3).camera(Camera::default().placed(Transform::at(9.0, 0.0, 0.0))));
        frame.draw_list(list);
    });
    assert_picture(&picture, |x, y| match inside([0, 0, 32, 32], x, y) {
        true => RED,
        false => patch([40, 40, 56, 56], GREEN)(x, y),
    });
    let stats = stage.renderer.stats();
    assert_eq!((stats.draws, stats.culled), (4, 2));
}

#[test]
fn a_view_draws_only_its_layers_and_each_starts_in_the_first() {
    let mut stage = Stage::new();
    let picture = stage.picture(|frame, square, plain| {
        frame.begin_view(quarter(0).layers(0));
        frame.draw(square, plain, HERE.scaled(2.0).tinted(Color::RED));
        frame.set_layers(0b110);
        frame.fill_rect([0.0, 0.0, 32.0, 32.0], Color::GREEN);
        let list = frame.make_list();
        for (number, layers) in [(1, 0b001), (2, 0b100)] {
            frame.begin_view(quarter(number).layers(layers));
            frame.draw_list(list);
        }
        frame.begin_view(quarter(3).layers(1));
        frame.fill_rect([0.0, 0.0, 32.0, 32.0], Color::BLUE);
    });
    assert_picture(&picture, |x, y| [BLACK, RED, GREEN, BLUE][(x / 32 + y / 32 * 2) as usize]);
}

#[test]
fn a_list_has_only_what_came_before_it_and_is_drawn_once_however_often_it_is_named() {
    let mut stage = Stage::new();
    let glow = stage.effect(EffectData::vertex_color().blend(Blend::Additive));
    let light = |r, g| HERE.scaled(2.0).tinted(Color::from_linear([r, g, 0.0, 1.0]));
    let picture = stage.picture(|frame, square, _| {
        frame.draw(square, &glow, light(0.25, 0.0));
        let early = frame.make_list();
        frame.draw(square, &glow, light(0.0, 0.25));
        let late = frame.make_list();
        frame.draw_list(early);
        frame.begin_view(quarter(1).background(Color::BLACK));
        frame.draw_list(early);
        frame.begin_view(quarter(2).background(Color::BLACK));
        [late, early, late].into_iter().for_each(|list| frame.draw_list(list));
    });
    assert_picture(&picture, |x, y| srgb([0.25, if x >= 32 && y < 32 { 0.0 } else { 0.25 }, 0.0]));
}

#[test]
fn any_lists_and_layers_give_the_picture_of_submitting_their_objects_again() {
    let mut stage = Stage::new();
    let base = EffectData::vertex_color;
    let effects =
        [base(), base().two_sided(true), base().blend(Blend::Alpha), base().depth_test(false)];
    let effects = effects.map(|data| stage.effect(data));
    let sized = "TF_PER_DRAW(0) float size; layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(size * at); color = tf_tint(); }";
    let sized = stage.effect(with_vertex_shader::<ColorVertex>(sized));
    let mut queue = DrawQueue::new();
    queue.draw(&stage.square, &stage.plain, HERE.scaled(0.4).tinted(Color::YELLOW));
    queue.fill_rect([20.0, 20.0, 6.0, 6.0], Color::BLUE);
    let (frozen, square) = (queue.freeze(&stage.resources).unwrap(), stage.square.clone());
    let corners =
        [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|at| ColorVertex::new(at, Color::WHITE));

    let submit = |frame: &mut Frame, seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let color = Color::from_bytes([rng.u8(..), rng.u8(..), rng.u8(..), 150]);
        let [x, y, z] = [3.0 * rng.f32() - 1.5, 2.0 * rng.f32() - 1.0, f32::from(rng.u8(..2))];
        let at = Transform::at(x, y, z).tinted(color);
        match rng.usize(..9) {
            kind @ 0..4 => frame.draw(&square, &effects[kind], at),
            4 => frame.draw_with(&square, &sized, at, rng.f32()),
            5 => frame.draw_transient(&corners, &[0, 1, 2], &effects[0], at),
            6 => frame.draw_frozen(&frozen),
            _ => frame.draw_sprite(
                SpriteDraw::rect([16.0 * x, 16.0 * y, 9.0, 9.0]).tinted(color).layer(z as i32),
            ),
        }
    };
    for seed in 0..40 {
        let mut picture = |shares: bool| {
            stage.picture(|frame, _, _| {
                let mut rng = fastrand::Rng::with_seed(seed);
                // Each view's list, and its objects with their layers.
                let mut earlier = Vec::<(ListId, Vec<(u64, u32)>)>::new();
                for number in 0..4 {
                    let (mask, shift) = (rng.u32(1..4), Transform::at(rng.f32(), 0.0, 5.0));
                    let camera =
                        [Camera::default(), Camera::perspective(0.6, 1.0, 9.0)][rng.usize(..2)];
                    let view = quarter(number).camera(camera.placed(shift));
                    let listed = Vec::from_iter(earlier.iter().filter(|_| rng.bool()));
                    let own =
                        Vec::from_iter((0..rng.usize(..12)).map(|_| (rng.u64(..), rng.u32(..4))));
                    if shares {
                        frame.begin_view(view.layers(mask));
                        for &(object, layers) in &own {
                            frame.set_layers(layers);
                            submit(frame, object);
                        }
                        listed.iter().rev().for_each(|it| frame.draw_list(it.0));
                    } else {
                        frame.begin_view(view);
                        let all = listed.iter().flat_map(|it| &it.1).chain(&own);
                        all.filter(|it| it.1 & mask != 0).for_each(|it| submit(frame, it.0));
                    }
                    earlier.push((frame.make_list(), own));
                }
            })
        };
        assert!(picture(true) == picture(false), "seed {seed}");
    }
}

#[test]
fn an_effect_that_samples_a_shadow_map_can_cast_into_it() {
    let mut stage = Stage::new();
    let map = stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Depth));
    let receiver = "TF_TEXTURE(0) sampler2DShadow map; layout(location = 0) out vec4 pixel;
        void main() { pixel = vec4(vec3(texture(map, vec3(gl_FragCoord.xy / 64, 0.99))), 1); }";
    let receiver = EffectData::vertex_color().fragment_shader(shader("receiver.frag", receiver));
    let receiver = stage.effect(receiver.texture(0, &map));
    let picture = stage.picture(|frame, square, _| {
        frame.draw(square, &receiver, HERE.scaled(2.0));
        frame.set_layers(2);
        frame.draw(square, &receiver, HERE);
        let list = frame.make_list();
        frame.begin_view(View::new().depth_target(&map).layers(2));
        frame.draw_list(list);
    });
    assert_picture(&picture, |x, y| if inside([16, 16, 48, 48], x, y) { BLACK } else { WHITE });
}

#[test]
fn a_list_that_samples_the_views_target_is_refused_unless_layers_leave_that_part_out() {
    let mut stage = Stage::new();
    let mirror = stage.texture(TextureData::target([4, 4], TextureFormat::Srgba8));
    let (shows, sprite) = (stage.effect(showing(&mirror)), Sprite::new(&mirror));
    let mut queue = DrawQueue::new();
    queue.draw_sprite(sprite.fit([0.0, 0.0, 64.0, 64.0]));
    let frozen = queue.freeze(&stage.resources).unwrap();
    let showers: [&dyn Fn(&mut Frame); 3] = [
        &|frame| frame.draw_fullscreen(&shows),
        &|frame| frame.draw_sprite(sprite.fit([0.0, 0.0, 64.0, 64.0])),
        &|frame| frame.draw_frozen(&frozen),
    ];
    for (show, layers) in showers.into_iter().flat_map(|it| [(it, 1), (it, 3)]) {
        let (submitted, picture) = stage.try_picture(|frame, square, plain| {
            frame.draw(square, plain, HERE.scaled(2.0).tinted(Color::RED));
            frame.set_layers(2);
            show(frame);
            let list = frame.make_list();
            frame.begin_view(View::new().target(&mirror).background(Color::BLUE).layers(layers));
            frame.draw_list(list);
        });
        match layers {
            1 => assert_eq!((submitted, middle(&picture)), (Ok(()), RED)),
            _ => assert_eq!(
                (skipped(submitted), middle(&picture)),
                (DrawError::SamplesOwnTarget, BLUE)
            ),
        }
    }
}

#[test]
fn a_list_of_another_frame_is_refused() {
    let (mut stage, mut list) = (Stage::new(), None);
    let mut build = |frame: &mut Frame, square: &Mesh, plain: &Effect| {
        frame.draw(square, plain, HERE);
        let first = *list.get_or_insert(frame.make_list());
        frame.begin_view(View::new().background(Color::BLUE));
        frame.draw_list(first);
    };
    assert_eq!(middle(&stage.picture(&mut build)), WHITE);
    let (submitted, picture) = stage.try_picture(build);
    assert_eq!((skipped(submitted), middle(&picture)), (DrawError::StaleList, BLUE));
}

#[test]
fn lists_past_the_limit_are_refused() {
    const DRAWS: usize = 1 << 16;
    let mut stage = Stage::new();
    for extra in [0, 1] {
        let (submitted, _) = stage.try_picture(|frame, square, plain| {
            frame.set_layers(0);
            (0..DRAWS).for_each(|_| frame.draw(square, plain, HERE));
            let list = frame.make_list();
            (0..limits::MAX_LISTED / DRAWS + extra).for_each(|_| {
                frame.begin_view(View::new());
                frame.draw_list(list);
            });
        });
        assert_eq!(
            submitted.is_err().then(|| skipped(submitted)),
            (extra > 0).then_some(DrawError::TooManyListed)
        );
    }
}

#[test]
fn a_list_is_judged_by_the_textures_that_its_draws_have_and_the_views_other_lists_stay() {
    let mut stage = Stage::new();
    let mirror = stage.texture(TextureData::target([2, 1], TextureFormat::Srgba8));
    let red =
        stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, [255, 0, 0, 255]).unwrap());
    let half = |x| Transform::at(x, 0.0, 0.0).scaled(2.0);
    let (square, material) =
        (stage.mesh(MeshData::lit_rectangle(1.0, 1.0)), stage.effect(Material::unlit()));
    for (listed, later) in [(&red, &mirror), (&mirror, &red)] {
        let mut texels = None;
        let (submitted, _) = stage.try_picture(|frame, plain_square, plain| {
            material.set_texture(0, listed).unwrap();
            frame.draw(&square, &material, half(-1.0));
            let first = frame.make_list();
            frame.begin_view(View::new());
            frame.draw(plain_square, plain, half(1.0).tinted(Color::GREEN));
            let second = frame.make_list();
            material.set_texture(0, later).unwrap();
            frame.draw(&square, &material, HERE);
            frame.begin_view(View::new().target(&mirror).background(Color::BLUE));
            [first, second].into_iter().for_each(|list| frame.draw_list(list));
            frame.begin_view(View::new());
            texels = Some(frame.read_texture(&mirror));
        });
        let texels = texels.unwrap().wait().unwrap();
        let [left, right] = [0, 4].map(|at| &texels.bytes()[at..at + 3]);
        match *listed == mirror {
            true => {
                assert_eq!((skipped(submitted), left), (DrawError::SamplesOwnTarget, &BLUE[..]))
            }
            false => assert_eq!((submitted, left), (Ok(()), &RED[..])),
        }
        assert_eq!(right, GREEN);
    }
}
