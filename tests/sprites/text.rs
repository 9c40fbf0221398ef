//! Text. The built-in font's figures are those of its tables, in 2048ths of an em.

use super::*;

const EM: f32 = 2048.0;

/// The left, top, right and bottom edges of what is lit.
pub fn ink(picture: &Image) -> [u32; 4] {
    let Size { width, height } = picture.size();
    let lit = (0..width * height)
        .map(|n| (n % width, n / width))
        .filter(|&(x, y)| rgb(picture, x, y).iter().any(|&it| it > 150));
    lit.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

#[test]
fn measuring_follows_the_fonts_advances_kerning_and_line_height() {
    let stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let measure = |text| font.text(text, EM).measure().map(f32::round);
    assert_eq!(
        [measure(""), measure("A"), measure("V")],
        [[0.0, 2384.0], [1401.0, 2384.0], [1401.0, 2384.0]]
    );
    assert_eq!(measure("AV")[0], 2.0 * 1401.0 - 131.0);
    assert_eq!(measure("Ж AV")[0], measure("Ж ")[0] + measure("AV")[0]);
    assert_eq!(measure("A\r\nAV\n\rA"), [measure("AV")[0], 4.0 * 2384.0]);
    assert_eq!((measure("e\u{301}"), measure("A\tA")[0]), (measure("é"), 2.0 * EM + 1401.0));
}

#[test]
fn lines_break_between_words_or_else_between_letters() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    for (text, fits, broken) in [
        ("one two  six", "one two", "one two\nsix"),
        ("up-down", "down", "up-\ndown"),
        ("a HHHHH", "HH", "a\nHH\nHH\nH"),
        ("日本語。です", "日本語", "日本\n語。で\nす"),
        ("ab", "", "a\nb"),
        ("1 2\u{a0}3", "1 2", "1\n2\u{a0}3"),
    ] {
        let wrapped = font.text(text, 11.0).wrap(font.text(fits, 11.0).measure()[0] + 0.01);
        let (seen, expected) = (wrapped.measure(), font.text(broken, 11.0).measure());
        assert!(
            (seen[0] - expected[0]).abs() < 0.3 && seen[1] == expected[1],
            "{text}: {seen:?} {expected:?}"
        );
        let [seen, expected] = [wrapped, font.text(broken, 11.0)]
            .map(|text| ink(&stage.smooth(|frame| frame.draw_text(text))));
        assert_eq!(seen, expected, "{text}");
    }
}

#[test]
fn a_letter_lands_where_its_outline_says_at_any_size_and_alignment() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    // An H is 1540 wide, has ink from 201 to 1339 and 1493 high, and stands 1901 below the line's top.
    for (size, zoom, align, share) in [
        (40.0, 1.0, Align::Left, 0.0),
        (23.3, 1.0, Align::Center, 0.5),
        (10.0, 4.0, Align::Right, 1.0),
        (400.0, 0.1, Align::Left, 0.0),
    ] {
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().zoom(zoom));
            frame.draw_text(
                font.text("H", size)
                    .at([32.0 / zoom, 4.0 / zoom])
                    .align(align)
                    .tinted(Color::GREEN),
            );
        });
        let (unit, left) = (size * zoom / EM, -1540.0 * share);
        let expected = [
            32.0 + (left + 201.0) * unit,
            4.0 + 408.0 * unit,
            32.0 + (left + 1339.0) * unit,
            4.0 + 1901.0 * unit,
        ];
        assert!(
            ink(&picture).iter().zip(expected).all(|(&seen, it)| (seen as f32 - it).abs() < 1.3),
            "{:?} {expected:?}",
            ink(&picture)
        );
        assert!(picture.bytes().chunks(4).any(|pixel| pixel[..3] == GREEN));
    }
}

#[test]
fn text_is_as_sharp_under_a_camera_as_at_that_size_however_it_gets_there() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let direct = stage.smooth(|frame| frame.draw_text(font.text("Sag", 32.0)));
    let (small, zoomed, mut queue) =
        (font.text("Sag", 8.0), Camera2d::new().zoom(4.0), DrawQueue::new());
    queue.draw_text(small);
    let frozen = queue.freeze(&stage.resources).unwrap();
    queue.draw_text(small);
    for way in 0..4 {
        let picture = stage.smooth(|frame| {
            match way {
                0 | 1 => frame.draw_text(small),
                2 => frame.draw_queue(&mut queue),
                _ => frame.draw_frozen(&frozen),
            }
            frame.set_camera_2d(if way == 0 {
                Camera2d::new().logical_size([16, 16])
            } else {
                zoomed
            });
        });
        assert_picture(&picture, |x, y| rgb(&direct, x, y));
    }
}

#[test]
fn dark_text_on_white_is_as_heavy_as_light_text_on_black() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    for camera in [Camera2d::new(), Camera2d::new().blend_in_srgb(true)] {
        let [light, dark] =
            [[Color::WHITE, Color::BLACK], [Color::BLACK, Color::WHITE]].map(|[ink, paper]| {
                stage.smooth(|frame| {
                    frame.set_background(paper);
                    frame.set_camera_2d(camera);
                    frame.draw_text(font.text("H o l e\nH", 11.0).tinted(ink));
                })
            });
        assert_picture(&dark, |x, y| rgb(&light, x, y).map(|it| 255 - it));
        // An H is two stems of 202 by 1493, and a bar of 734 by 170.
        let ink: f32 = (13 * SIDE..26 * SIDE)
            .map(|n| f32::from(rgb(&light, n % SIDE, n / SIDE)[0]) / 255.0)
            .sum();
        assert!((ink / (727_952.0 * (11.0 / EM).powi(2)) - 1.0).abs() < 0.02, "{ink}");
    }
}

#[test]
fn any_text_is_sprites_in_one_batch() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    stage.smooth(|frame| frame.draw_text(font.text("Aß Ωж\0€\t語\u{10ffff}", 9.0)));
    assert_eq!((stage.renderer.stats().sprites, stage.commands()), (7, 1));
    let (long, cut) = ("a".repeat(1 << 20), [TextSpan::new(0..1)]);
    let text = font.text("é", 9.0);
    for wrong in [
        font.text("a", f32::NAN),
        font.text(&long, 9.0),
        text.spans(&cut),
        text.weight(0.0),
        text.outlined(-1.0, Color::RED),
    ] {
        assert!(matches!(
            skipped(stage.try_picture(|frame, _, _| frame.draw_text(wrong)).0),
            DrawError::Text(_)
        ));
    }
}

#[test]
fn a_font_forgets_the_texts_that_frames_no_longer_draw() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let mut held_after = |frames: std::ops::Range<u32>, labels: u32| {
        for number in frames {
            stage.smooth(|frame| {
                frame.set_clip(Some(Rect::default()));
                (0..labels).for_each(|it| {
                    frame.draw_text(font.text(&format!("{number:020}{it:020}"), 9.0))
                });
            });
        }
        stage.renderer.stats().cpu_memory.used_bytes
    };
    let (busy, later, calm) =
        (held_after(0..20, 100), held_after(20..60, 100), held_after(60..80, 1));
    assert!(later <= busy + busy / 10 && calm < busy / 2, "{busy} {later} {calm}");
}

#[test]
fn a_file_that_is_not_a_whole_font_is_refused_by_name() {
    let (stage, folder) = (Stage::new(), Folder::new());
    let whole = dejavu::serif::regular();
    let serif = Font::load(&stage.resources, folder.write("a font.ttf", whole)).unwrap();
    assert_ne!(
        serif.text("A", 9.0).measure(),
        Font::built_in(&stage.resources).text("A", 9.0).measure()
    );
    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "cut off"),
        (&whole[..30], "cut off"),
        (b"", "not a TrueType"),
        (b"wOF2....", "WOFF"),
    ] {
        let error =
            Font::load(&stage.resources, folder.write("bad.ttf", bytes)).unwrap_err().to_string();
        assert!(error.contains("bad.ttf: ") && error.contains(cause), "{error}");
    }
}
