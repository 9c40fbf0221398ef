//! Spans, outlines, colour glyphs, carets and labels.
//!
//! `fonts/blocks.ttf` is a pixel font with 8 pixels to the em. Its A is a chequer of 4 by 4, in an advance of 5. 😀 is a COLR
//! glyph of version 0: blue and red halves of 4 by 6, with a dot of the text's colour. 🌈 is of version 1, from red to blue.

use twinframe::{Text3d, TextPlacement};

use super::text::ink;
use super::*;

/// A pixel, without the few levels that a driver's rounding of vertices can add to an edge.
fn rounded(picture: &Image, x: u32, y: u32) -> [u8; 3] {
    rgb(picture, x, y).map(|it| match it {
        ..24 => 0,
        232.. => 255,
        other => other,
    })
}

fn blocks(stage: &Stage) -> Font {
    Font::from_bytes(&stage.resources, "blocks", &include_bytes!("fonts/blocks.ttf")[..]).unwrap()
}

#[test]
fn a_pixel_font_at_its_own_size_is_sharp_wherever_it_is_put() {
    let mut stage = Stage::new();
    let font = blocks(&stage);
    for (position, align, zoom) in [
        ([9.0, 3.0], Align::Left, 1),
        ([20.3, 3.25], Align::Center, 1),
        ([17.2, 3.6], Align::Right, 3),
    ] {
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().zoom(zoom as f32));
            frame.draw_text(font.text("A A", 8.0).at(position).align(align));
        });
        let [left, top, ..] = ink(&picture);
        assert_picture(&picture, |x, y| {
            match [x.wrapping_sub(left) / zoom, y.wrapping_sub(top) / zoom] {
                [x @ (0..4 | 10..14), y @ 0..4] if (x + y) % 2 == 1 => WHITE,
                _ => BLACK,
            }
        });
    }
}

#[test]
fn a_colr_emoji_has_its_layers_and_gradients_even_where_an_earlier_font_has_it_plain() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources).with_fallback(&blocks(&stage));
    let mut picture =
        |text| stage.smooth(|frame| frame.draw_text(font.text(text, 64.0).tinted(Color::GREEN)));
    let (face, rainbow) = (picture("😀"), picture("🌈"));
    assert_eq!([8, 40, 52].map(|x| rgb(&face, x, 39)), [BLUE, RED, GREEN]);
    for x in [0, 20, 63] {
        let share = (x as f32 + 0.5) / 64.0;
        assert_near(
            rgb(&rainbow, x, 39),
            [1.0 - share, 0.0, share].map(|it| (255.0 * it).round() as u8),
        );
    }
}

#[test]
fn spans_style_their_own_bytes() {
    let mut stage = Stage::new();
    let (font, other) = (Font::built_in(&stage.resources), blocks(&stage));
    let second = || TextSpan::new(1..2);
    let mut glyphs = |span| stage.glyphs(font.text("HA", 2048.0).spans(&[span]));
    let size = |it: [f32; 4]| [it[2] - it[0], it[3] - it[1]].map(f32::round);
    let plain = glyphs(second());
    assert_eq!(
        [size(glyphs(second().scaled(2.0))[1]), size(glyphs(second().font(&other))[1])],
        [[2736.0, 2986.0], [1024.0; 2]]
    );
    assert_eq!(
        glyphs(TextSpan::new(1..99).weight(700.0))
            .into_iter()
            .map(|it| size(it)[1])
            .collect::<Vec<_>>(),
        [1493.0, 1566.0]
    );
    assert!(size(glyphs(TextSpan::new(0..1).italic())[0])[0] > size(plain[0])[0] + 300.0);
    let (under, through) = (glyphs(second().underlined())[2], glyphs(second().struck_through())[2]);
    assert!(
        under[1] > plain[1][3]
            && (plain[1][1]..plain[1][3]).contains(&through[1])
            && size(under)[0] == 1401.0
    );

    let spans = [TextSpan::new(0..99).tinted(Color::BLUE), TextSpan::new(3..6).tinted(Color::RED)];
    let picture = stage.smooth(|frame| frame.draw_text(font.text("██\n█", 24.0).spans(&spans)));
    assert_eq!(
        [rgb(&picture, 9, 14), rgb(&picture, 27, 14), rgb(&picture, 9, 42)],
        [BLUE, RED, BLUE]
    );
}

#[test]
fn an_outline_reaches_its_width_round_the_letters_and_covers_none() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let text = font.text("HH", 32.0).at([6.0, 6.0]).tinted(Color::GREEN);
    let [plain, outlined] =
        [text, text.outlined(8.0, Color::RED)].map(|it| stage.smooth(|frame| frame.draw_text(it)));
    let ([left, top, right, bottom], wider) = (ink(&plain), ink(&outlined));
    let expected = [left - 8, top - 8, right + 8, bottom + 8];
    assert!(wider.iter().zip(expected).all(|(seen, it)| seen.abs_diff(it) <= 1), "{wider:?}");
    for (x, y) in (left..right).flat_map(|x| (top + 3..bottom - 3).map(move |y| (x, y))) {
        let expected = match rgb(&plain, x, y) {
            BLACK => RED,
            GREEN => GREEN,
            _ => continue,
        };
        assert_eq!(rounded(&outlined, x, y), expected, "{x},{y}");
    }
}

#[test]
fn a_wide_outline_has_no_hole_round_a_dot_or_in_a_counter() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    for letter in [".", "°", "•", "e"] {
        let picture = stage.smooth(|frame| {
            frame.draw_text(font.text(letter, 24.0).at([24.0, 18.0]).outlined(14.0, Color::WHITE))
        });
        let [left, top, right, bottom] = ink(&picture);
        let mut within =
            (left + 7..right - 7).flat_map(|x| (top + 7..bottom - 7).map(move |y| (x, y)));
        assert!(within.all(|(x, y)| rgb(&picture, x, y) == WHITE), "{letter}");
    }
}

#[test]
fn a_caret_and_a_click_agree_in_either_direction() {
    let stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    for (words, align) in [
        ("one two\r\n\nthree\tné", Align::Left),
        ("שלום עולם\nabc", Align::Right),
        ("wide words wrap", Align::Center),
    ] {
        let text = font.text(words, 20.0).at([100.0, 50.0]).align(align).wrap(120.0);
        let places = words.char_indices().map(|it| it.0).filter(|&at| !words[..at].ends_with('\r'));
        for index in places.chain([words.len()]) {
            assert_eq!(text.index_at(text.caret(index).center()), index, "{words}");
        }
        assert_eq!(text.index_at([1e6, 1e6]), words.len());
    }
    let (mixed, width) =
        (font.text("ab אב cd\nאב ab.", 20.0), |text| font.text(text, 20.0).measure()[0]);
    let is_at = |index, x: f32| (mixed.caret(index).x - x).abs() < 0.01;
    assert!(is_at(1, width("a")) && is_at(5, width("ab ") + width("ב")));
    // The second paragraph runs from the right, so its full stop is at the left.
    assert!(is_at(11, width("אב ab.")) && is_at(17, width(".") + width("a")));
    assert_eq!(mixed.caret(0).height, font.text("", 20.0).measure()[1]);
}

#[test]
fn a_label_stands_in_the_world_and_nearer_things_hide_it() {
    let mut stage = Stage::new();
    let (font, mut labels) = (blocks(&stage), Text3d::new(&stage.resources).unwrap());
    let flat = stage
        .smooth(|frame| frame.draw_text(font.text("A", 32.0).at([32.0; 2]).tinted(Color::GREEN)));
    // The view is 2 units high at the origin, so a unit is 32 pixels there.
    let camera =
        Camera::perspective(2.0 * 0.2_f32.atan(), 0.1, 99.0).look_at([0.0, 0.0, 5.0], [0.0; 3]);
    let turned = Transform::from(twinframe::glam::Quat::from_rotation_y(1.0));
    for (size, transform, placement) in [
        (32.0, Transform::at(0.0, 0.0, -9.0), TextPlacement::Screen),
        (1.0, turned, TextPlacement::Billboard),
        (1.0, Transform::IDENTITY, TextPlacement::Flat),
    ] {
        for (is_covered, is_on_top) in [(false, false), (true, false), (true, true)] {
            let mut capture = None;
            let picture = stage.picture(|frame, square, plain| {
                capture = Some(frame.capture());
                frame.set_camera(camera);
                labels.on_top(is_on_top).draw(
                    frame,
                    font.text("A", size).tinted(Color::GREEN),
                    transform,
                    placement,
                );
                labels.draw(frame, font.text("A", size), Transform::at(0.0, 0.0, 9.0), placement);
                frame.draw(
                    square,
                    plain,
                    Transform::at(0.0, 0.0, if is_covered { 4.0 } else { -50.0 })
                        .tinted(Color::BLACK),
                );
            });
            for (x, y) in (0..SIDE * SIDE).map(|n| (n % SIDE, n / SIDE)) {
                let expected = if is_covered && !is_on_top { BLACK } else { rgb(&flat, x, y) };
                assert_near(rounded(&picture, x, y), expected);
            }
            assert!(stage.replayed(capture) == picture);
        }
    }
}
