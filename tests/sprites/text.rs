//! Text. The built-in font's figures are those of its tables, in 2048ths of an em.

use super::*;

const EM: f32 = 2048.0;

/// The left, top, right and bottom edges of what is lit.
fn ink(picture: &Image) -> [u32; 4] {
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
                    .density(zoom.max(1.0))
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
fn text_is_as_sharp_under_a_camera_as_at_that_size() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let mut picture = |camera, size| {
        stage.smooth(|frame| {
            frame.set_camera_2d(camera);
            frame.draw_text(font.text("Sag", size));
        })
    };
    let direct = picture(Camera2d::new(), 32.0);
    assert!(picture(Camera2d::new().zoom(4.0), 8.0) == direct);
    assert!(picture(Camera2d::new().logical_size([32, 32]), 16.0) == direct);
}

#[test]
fn any_text_is_sprites_in_one_batch_and_the_glyph_pages_are_bounded() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let draw = |stage: &mut Stage| {
        stage.smooth(|frame| frame.draw_text(font.text("Aß Ωж\0€ 語\u{10ffff}", 9.0)))
    };
    let before = draw(&mut stage);
    assert_eq!((stage.renderer.stats().sprites, stage.commands()), (7, 1));
    for size in 130..256 {
        stage.smooth(|frame| frame.draw_text(font.text("MW@█%", size as f32).at([99.0, 0.0])));
    }
    assert!(draw(&mut stage) == before && stage.renderer.stats().textures <= 9);
    let (wrong, _) = stage.try_picture(|frame, _, _| frame.draw_text(font.text("a", f32::NAN)));
    assert!(matches!(skipped(wrong), DrawError::Text(_)));
}

#[test]
fn the_glyph_cache_grows_to_what_frames_draw_and_shrinks_after() {
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources);
    let mut draw = |sizes: std::ops::Range<u32>| {
        stage.smooth(|frame| {
            sizes.for_each(|it| frame.draw_text(font.text("MW@█%", it as f32).at([99.0, 0.0])))
        });
        let stats = stage.renderer.stats();
        (stats.textures, stats.streaming.uploaded_bytes)
    };
    // A page that is nearly empty may be filled again elsewhere, once.
    let settled = (0..20).map(|_| draw(130..256)).last().unwrap();
    assert!(settled.0 > 12 && (0..30).all(|_| draw(130..256) == settled));
    assert!((0..20).map(|_| draw(130..131)).last().unwrap().0 <= 2);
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
