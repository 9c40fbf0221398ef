//! Which line drew a pixel, and why a draw does not show.

use twinframe::prelude::*;
use twinframe::{Capture, ExplainedDraw, HiddenReason, HiddenReason::*};

use crate::support::*;
use crate::{captured, cell, cell_middle, cell_rect};

/// Each one's line, counted from `first`, and why it is hidden.
fn lines(found: Vec<ExplainedDraw>, first: u32) -> Vec<(u32, Option<HiddenReason>)> {
    assert!(found.iter().all(|it| it.file.as_deref() == Some(file!())), "{found:#?}");
    found.iter().map(|it| (it.line.unwrap() - first, it.hidden)).collect()
}

fn at(capture: &Capture, pixel: [u32; 2]) -> Vec<ExplainedDraw> {
    capture.explain(pixel, &config()).unwrap()
}

fn hidden(capture: &Capture) -> Vec<ExplainedDraw> {
    capture.explain_hidden(&config()).unwrap()
}

#[test]
fn the_visible_one_comes_first_whatever_the_order_of_the_calls() {
    let mut stage = Stage::with(config().samples(4));
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha).label("glass"));
    let [near, far] = [1.0, -1.0].map(|z| Transform::at(0.0, 0.0, z));
    let first = line!();
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        frame.draw(square, &glass, (near * near).tinted(Color::RED.with_alpha(0.1)));
        frame.draw(square, plain, near);
        frame.draw(square, plain, far);
        frame.draw(square, plain, cell(0));
        frame.fill_rect([0.0, 0.0, 64.0, 64.0], Color::TRANSPARENT);
    });
    let found = at(&capture, [32, 32]);
    assert_eq!(found[0].effect.as_deref(), Some("glass"));
    assert_eq!(lines(found, first), [(2, None), (3, None), (4, Some(Behind))]);
    assert_eq!(at(&capture, [60, 60]), []);
    assert!(capture.explain([64, 0], &config()).is_err());
}

#[test]
fn it_follows_a_shader_that_moves_by_instance_and_discards_by_place() {
    let mut stage = Stage::new();
    let vertex = "layout(location = 0) in vec3 at; TF_PER_DRAW(0) float down;
        void main() { gl_Position = tf_local_to_clip(at + vec3(gl_InstanceIndex, -down, 0)); }";
    let fragment = "layout(location = 0) out vec4 pixel;
        void main() { if (int(gl_FragCoord.x) % 2 == 1) discard; pixel = vec4(1); }";
    for flags in [&[][..], &["-O", "--target-env=vulkan1.3"]] {
        let [vertex, fragment] = [("a.vert", vertex), ("a.frag", fragment)]
            .map(|(name, body)| Shader::from_spirv(name, &spirv(name, body, flags)).unwrap());
        let effect = stage.effect(EffectData::new::<ColorVertex>(vertex, fragment));
        let (capture, picture) = captured(&mut stage, |frame, square, _| {
            (0..6).for_each(|n| frame.draw_with(square, &effect, cell(0), n as f32));
        });
        for (pixel, expected) in [([40, 40], vec![2]), ([41, 40], vec![]), ([8, 40], vec![])] {
            assert_eq!(rgb(&picture, pixel[0], pixel[1]) == WHITE, !expected.is_empty());
            assert_eq!(Vec::from_iter(at(&capture, pixel).iter().map(|it| it.index)), expected);
        }
        let outside = hidden(&capture).into_iter().map(|it| (it.index, it.hidden.unwrap()));
        assert_eq!(Vec::from_iter(outside), [(4, OutsideView), (5, OutsideView)]);
    }
}

#[test]
fn every_kind_of_call_keeps_its_line_and_only_a_frames_own_need_the_capture_first() {
    let mut stage = Stage::new();
    let (square, plain, foreign) =
        (stage.square.clone(), stage.plain.clone(), Stage::new().square.clone());
    let (mut queue, mut scenery) = (DrawQueue::new(), DrawQueue::new());
    let first = line!();
    scenery.draw_sprite(SpriteDraw::rect(cell_rect(1)).layer(1));
    scenery.fill_rect(cell_rect(2), Color::RED);
    scenery.draw(&square, &plain, cell(3) * Transform::IDENTITY.stretched([-1.0, 1.0, 1.0]));
    scenery.draw(&square, &plain, cell(4));
    queue.draw(&square, &plain, cell(5));
    queue.fill_rect(cell_rect(6), Color::RED);
    queue.draw(&foreign, &plain, cell(0));
    queue.draw(&square, &plain, cell(8));
    let (scenery, mut capture) = (scenery.freeze(&stage.resources).unwrap(), None);
    let (skipped, _) = stage.try_picture(|frame, _, _| {
        frame.draw(&square, &plain, cell(0));
        capture = Some(frame.capture());
        frame.draw(&square, &plain, cell(13));
        frame.draw_line([32.0, 56.0], [48.0, 56.0], 4.0, Color::RED);
        frame.draw_queue(&mut queue);
        frame.draw_frozen(&scenery);
    });
    assert!(skipped.is_err());
    let capture = capture.unwrap().wait().unwrap();
    for number in [1, 2, 3, 4, 5, 6, 8, 13, 14] {
        assert_eq!(lines(at(&capture, cell_middle(number)), first), [(number, None)]);
    }
    assert_eq!(at(&capture, cell_middle(0))[0].line, None);
}

#[test]
fn each_way_to_be_hidden_is_named() {
    let mut stage = Stage::new();
    let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
    let never = stage.effect(fullscreen("void main() { if (uv.x < 2) discard; pixel = vec4(1); }"));
    let empty = stage.mesh(MeshData::empty::<ColorVertex>().unwrap());
    let (whole, clear) = (Transform::IDENTITY, Color::TRANSPARENT);
    let first = line!();
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        frame.draw(square, plain, Transform::at(5.0, 0.0, 0.0));
        frame.draw(square, plain, Transform::at(0.0, 0.0, 100.5));
        frame.draw(square, plain, whole.rotated([0.0, 1.0, 0.0], 3.0));
        frame.draw(square, plain, cell(0));
        frame.draw(square, &glass, cell(1).tinted(clear));
        frame.draw_fullscreen(&never);
        frame.draw(square, plain, whole.scaled(0.0));
        frame.draw(square, plain, whole.stretched([1.0, 0.0, 1.0]));
        frame.draw(&empty, plain, whole);
        frame.draw(square, plain, whole.scaled(0.001));
        frame.draw(square, plain, Transform::at(f32::NAN, 0.0, 0.0));
        frame.draw(square, plain, cell(2));
        frame.draw(square, plain, cell(3));
        frame.fill_rect(cell_rect(4), Color::RED.with_alpha(0.5));
        frame.fill_rect([-50.0, 0.0, 9.0, 9.0], Color::RED);
        frame.fill_rect(cell_rect(5), clear);
        frame.fill_rect([9.0, 9.0, 0.0, 9.0], Color::RED);
        frame.fill_rect([40.1, 40.1, 0.1, 0.1], Color::RED);
        frame.fill_rect([f32::INFINITY, 0.0, 9.0, 9.0], Color::RED);
        // These show.
        frame.draw(square, plain, cell(0).tinted(clear));
        frame.fill_rect(cell_rect(2), Color::RED);
        frame.fill_rect(cell_rect(4), Color::RED);
        frame.fill_rect(cell_rect(4), Color::BLUE.with_alpha(0.01));
        frame.draw_sprite(SpriteDraw::rect(cell_rect(4)).additive(true));
        frame.begin_view(View::new().scissor(Region::new(48, 0, 16, 16)).background(Color::RED));
    });
    let expected = [
        OutsideView,
        OutsideView,
        FacingAway,
        Behind,
        Transparent,
        Transparent,
        ZeroSize,
        ZeroSize,
        ZeroSize,
        TooSmall,
        NotANumber,
        Behind,
        Behind,
        Behind,
        OutsideView,
        Transparent,
        ZeroSize,
        TooSmall,
        NotANumber,
    ];
    assert_eq!(lines(hidden(&capture), first), Vec::from_iter((2..).zip(expected.map(Some))));
}

#[test]
fn what_is_transparent_still_hides_if_it_writes_depth() {
    let mut stage = Stage::new();
    let overlay = EffectData::vertex_color().blend(Blend::Alpha);
    let (writer, glass) = (stage.effect(overlay.clone().depth_write(true)), stage.effect(overlay));
    let first = line!();
    let (capture, picture) = captured(&mut stage, |frame, square, _| {
        frame.draw(square, &writer, Transform::at(0.0, 0.0, 1.0).tinted(Color::TRANSPARENT));
        frame.begin_view(View::new().clear_depth(None));
        frame.draw(square, &glass, Transform::IDENTITY.tinted(Color::RED.with_alpha(0.5)));
    });
    assert_eq!(middle(&picture), BLACK);
    assert_eq!(lines(hidden(&capture), first), [(2, Some(Transparent)), (4, Some(Behind))]);
}

#[test]
fn it_looks_through_a_post_effect_and_into_a_shadow_map() {
    let mut stage = Stage::new();
    let picture = stage
        .texture(TextureData::target([SIDE, SIDE], TextureFormat::Rgba16Float).label("picture"));
    let depth = stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Depth));
    let (post, equal) = (
        stage.effect(showing(&picture)),
        EffectData::vertex_color().depth_compare(twinframe::Compare::Equal),
    );
    let (equal, far) = (stage.effect(equal), Transform::at(0.0, 0.0, -1.0));
    let first = line!();
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        frame.draw_fullscreen(&post);
        frame.begin_view(View::new().depth_target(&depth));
        frame.draw(square, plain, Transform::IDENTITY);
        frame.draw(square, plain, far);
        frame.begin_view(View::new().target(&picture).depth_target(&depth).clear_depth(None));
        frame.draw(square, &equal, Transform::IDENTITY);
        frame.draw(square, &equal, far);
    });
    let found = at(&capture, [32, 32]);
    assert_eq!(found[1].target.as_deref(), Some("picture"));
    assert_eq!(lines(found, first), [(2, None), (7, None), (8, Some(Behind))]);
    assert_eq!(lines(hidden(&capture), first), [(5, Some(Behind)), (8, Some(Behind))]);
}

#[test]
fn a_depth_target_that_is_drawn_twice_is_asked_about_as_each_pass_found_it() {
    let mut stage = Stage::new();
    let [depth, other] = [TextureFormat::Depth, TextureFormat::Rgba8]
        .map(|format| stage.texture(TextureData::target([SIDE, SIDE], format)));
    let nearer = stage.effect(EffectData::vertex_color().depth_compare(twinframe::Compare::Less));
    let adding = || View::new().depth_target(&depth).clear_depth(None);
    let lifted = |number, z| cell(number).translated([0.0, 0.0, z]);
    stage.picture(|frame, square, plain| {
        frame.begin_view(adding());
        frame.draw(square, plain, lifted(0, 1.0));
    });
    let first = line!();
    let (capture, _) = captured(&mut stage, |frame, square, _| {
        frame.begin_view(View::new().target(&other));
        frame.begin_view(adding());
        frame.draw(square, &nearer, lifted(0, 0.0));
        frame.draw(square, &nearer, lifted(1, 0.0));
        frame.draw(square, &nearer, lifted(2, 0.0));
        frame.begin_view(View::new().target(&other));
        frame.begin_view(adding());
        frame.draw(square, &nearer, lifted(1, -1.0));
        frame.draw(square, &nearer, lifted(2, 1.0));
    });
    assert_eq!(lines(hidden(&capture), first), [(4, Some(Behind)), (9, Some(Behind))]);
}

#[test]
fn a_target_that_accumulates_is_sampled_with_each_of_its_passes_drawn_once() {
    let mut stage = Stage::new();
    let [sum, other] =
        [(); 2].map(|()| stage.texture(TextureData::target([SIDE, SIDE], TextureFormat::Rgba8)));
    let adds = stage
        .effect(fullscreen("void main() { pixel = vec4(0.2, 0, 0, 1); }").blend(Blend::Additive));
    let when_it_holds = [1, 2, 3, 4].map(|fifths| {
        let body = format!(
            "TF_TEXTURE(0) sampler2D sum;
            void main() {{ if (round(5 * texture(sum, uv).r) != {fifths}) discard; pixel = vec4(1); }}"
        );
        stage.effect(fullscreen(&body).texture(0, &sum))
    });
    let add = |frame: &mut Frame| {
        frame.begin_view(View::new().target(&sum));
        frame.draw_fullscreen(&adds);
        frame.begin_view(View::new().target(&other));
    };
    stage.picture(|frame, _, _| add(frame));
    let (capture, _) = captured(&mut stage, |frame, _, _| {
        for _ in 0..2 {
            add(frame);
            when_it_holds.iter().for_each(|effect| frame.draw_fullscreen(effect));
        }
    });
    // It holds two fifths for view 2, and three for view 4.
    let hidden = hidden(&capture);
    let discarded = hidden.iter().filter(|it| it.hidden == Some(Transparent));
    let discarded = Vec::from_iter(discarded.map(|it| (it.view, it.index)));
    assert_eq!(discarded, [(2, 0), (2, 2), (2, 3), (4, 0), (4, 1), (4, 3)]);
    assert_eq!(hidden[1].hidden, Some(Behind));
    let seen = Vec::from_iter(at(&capture, [9, 9]).iter().map(|it| (it.view, it.index)));
    assert_eq!(seen, [(4, 2), (2, 1), (3, 0), (1, 0)]);
}

/// A draw shows if, and only if, its colour is in the picture.
#[test]
fn in_a_random_heap_it_agrees_with_the_picture() {
    let (mut stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(5));
    let effects = [false, true].map(|it| stage.effect(EffectData::vertex_color().two_sided(it)));
    let (capture, picture) =
        captured(&mut stage, |frame, square, _| {
            for number in 0..200 {
                let [x, y] = [(); 2].map(|()| 3.0 * random.f32() - 1.5);
                let place = Transform::IDENTITY
                    .rotated([0.0, 0.0, 1.0], random.f32())
                    .translated([x, y, random.u8(..3).into()]);
                frame.draw(
                    square,
                    &effects[random.usize(..2)],
                    place.tinted_bytes([number, 255, 0, 255]),
                );
            }
        });
    let is_seen = |number| picture.bytes().chunks(4).any(|it| it[..2] == [number as u8, 255]);
    let unseen = Vec::from_iter((0..200).filter(|&it| !is_seen(it)));
    assert!((20..190).contains(&unseen.len()));
    assert_eq!(Vec::from_iter(hidden(&capture).iter().map(|it| it.index)), unseen);
    for [x, y] in [[0, 0], [63, 63], [20, 41]] {
        assert_eq!(at(&capture, [x, y])[0].index, usize::from(rgb(&picture, x, y)[0]));
    }
}
