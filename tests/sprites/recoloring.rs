//! Masks, palettes, remaps, offsets and sprite sets.

use twinframe::{SpriteSet, SpriteSetData};

use super::reference::*;
use super::*;

const COLORS: [[u8; 3]; 4] = [WHITE, RED, GREEN, BLUE];
const GREY: [u8; 4] = [99, 99, 99, 255];

fn masked(stage: &Stage, width: u32, pixels: &[[u8; 4]], mask: &[u8], palette: &Palette) -> Sprite {
    let image = Image::new([width, pixels.len() as u32 / width], pixels.concat()).unwrap();
    Sprite::upload(&stage.resources, SpriteData::from(image).with_mask(mask, palette).unwrap())
        .unwrap()
}

#[test]
fn any_pixel_is_recoloured_as_the_rules_say_in_both_modes() {
    let mut stage = Stage::new();
    let mut rng = fastrand::Rng::with_seed(35);
    let mut byte = || if rng.u8(..8) == 0 { 0 } else { rng.u8(..) };
    let colors = Vec::from_iter((0..256).map(|_| [byte(), byte(), byte()]));
    let pixels = Vec::from_iter((0..4096).map(|_| [byte(), byte(), byte(), 255 - byte() / 2]));
    let (mask, remap) = (Vec::from_iter((0..4096).map(|_| byte())), [(); 256].map(|()| byte()));
    let sprite = masked(&stage, 64, &pixels, &mask, &Palette::new([Color::RED; 256]));
    let palette = Palette::new(colors.iter().copied().map(color));
    for keep in [false, true] {
        let picture = stage.smooth(|frame| {
            frame.set_background(Color::BLUE);
            frame.draw_sprite(
                sprite.at([0.0; 2]).palette(&palette).remap(&remap.into()).keep_brightness(keep),
            );
        });
        assert_picture(&picture, |x, y| {
            let (pixel, index) = (pixels[(64 * y + x) as usize], mask[(64 * y + x) as usize]);
            match (index, remap[usize::from(index)]) {
                (0, _) => over(pixel, BLUE),
                (_, 0) => BLUE,
                (_, new) => over(recolored(pixel, colors[usize::from(new)], keep), BLUE),
            }
        });
    }
}

#[test]
fn sixteen_companies_share_one_texture_and_one_batch() {
    let mut stage = Stage::new();
    let own = Palette::new((0..=255).map(|n| color([n, 0, 0])));
    let bus = masked(&stage, 1, &[GREY], &[0xc6], &own);
    let picture = stage.smooth(|frame| {
        for n in 0..16 {
            let (mut remap, mut palette) = (Remap::new(), own.clone());
            remap.replace(0xc6..=0xcd, 10 * n + 1..);
            palette.replace(0xc6..=0xcd, [color([0, 10 * n, 0])]);
            frame.draw_sprite(bus.at([n.into(), 0.0]).remap(&remap));
            frame.draw_sprite(bus.at([n.into(), 1.0]).palette(&palette));
        }
    });
    let expected = (0..16).map(|n| [10 * n + 1, 0, 0]).chain((0..16).map(|n| [0, 10 * n, 0]));
    assert_picture(&picture, cells([0, 0], 1, 16, &Vec::from_iter(expected)));
    assert_eq!((stage.commands(), stage.renderer.stats().textures), (1, 2));
}

#[test]
fn a_smoothed_mask_blends_colours_and_never_indices() {
    let mut stage = Stage::new();
    let sprite = masked(&stage, 2, &[GREY; 2], &[1, 3], &Palette::new(COLORS.map(color)));
    let share = |x: u32| ((x as f32 + 0.5) / 32.0 - 0.5).clamp(0.0, 1.0);
    assert_picture(&stage.smooth(|frame| frame.draw_sprite(sprite.fit(frame.size()))), |x, _| {
        srgb([1.0 - share(x), 0.0, share(x)])
    });
}

#[test]
fn a_palette_can_change_every_frame_without_waiting() {
    let mut stage = Stage::new();
    let mut palette = Palette::new(COLORS.map(color));
    let sprite = masked(&stage, 3, &[GREY; 3], &[1, 2, 3], &palette);
    let screenshots = Vec::from_iter((0..9).map(|_| {
        let mut frame = stage.renderer.begin_frame().unwrap();
        (0..20)
            .for_each(|_| frame.draw_sprite(sprite.fit([0.0, 0.0, 63.0, 64.0]).palette(&palette)));
        palette.cycle(1..=3, -1);
        let screenshot = frame.screenshot();
        frame.submit().map(|()| screenshot).unwrap()
    }));
    for (n, screenshot) in screenshots.into_iter().enumerate() {
        assert_eq!(rgb(&screenshot.wait().unwrap(), 0, 0), COLORS[1 + n % 3]);
    }
}

#[test]
fn only_the_last_offsets_before_the_pixels_count() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    // "-7", packed by zlib with no compression.
    let packed = b"x_offs\0\0\x78\x01\x01\x02\x00\xfd\xff-7\x00\x93\x00\x65";
    let before: &[(_, &[u8])] = &[
        (b"tEXt", b"x_offs\x001"),
        (b"zTXt", packed),
        (b"tEXt", b"y_offs\x002"),
        (b"iTXt", b"y_offs\0\0\0en\0\0+010"),
    ];
    let path =
        folder.write("a.png", png_file(1, &[255; 4], &[], [before, &[(b"tEXt", b"x_offs\x0099")]]));
    let sprite = Sprite::load(&stage.resources, &path).unwrap();
    assert_eq!(sprite.offset(), [-7, 8]);
    assert_picture(
        &stage.smooth(|frame| frame.draw_sprite(sprite.at([20.0, 20.0]))),
        patch([13, 28, 14, 29], WHITE),
    );
    assert_picture(
        &stage.crisp(|frame| frame.draw_sprite(sprite.at([20.0, 20.0]).scaled(2.0))),
        patch([6, 36, 8, 38], WHITE),
    );
}

#[test]
fn a_mask_of_another_size_or_type_is_a_warning() {
    let folder = Folder::new();
    let path = folder.write("a.png", png_file(2, &[9; 8], &[], [&[]; 2]));
    for (mask, cause) in [
        (png_file(1, &[1], &COLORS, [&[]; 2]), "it is 1x1"),
        (png_file(2, &[1; 8], &[], [&[]; 2]), "not an indexed"),
        (vec![], "not a PNG"),
    ] {
        folder.write("am.png", mask);
        let sprite = SpriteData::load(&path).unwrap();
        assert!(
            sprite.mask().is_none()
                && matches!(sprite.warnings(), [it] if it.contains("am.png") && it.contains(cause))
        );
    }
}

#[test]
fn a_set_takes_each_override_that_can_be_read_and_is_one_batch() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for id in 0..30 {
        folder.write(
            &format!("TRG1R.GRF/{id}.png"),
            png_file(2, &[1, 0], &COLORS, [&[(b"tEXt", b"y_offs\x001")], &[]]),
        );
    }
    folder.write("sprites/trg1r/1.png", png_file(2, &[GREY; 2].concat(), &[], [&[]; 2]));
    folder.write("sprites/trg1r/1m.png", png_file(2, &[0, 1], &[WHITE, BLUE], [&[]; 2]));
    folder.write("sprites/trg1r/2.PNG", png_file(1, &[255; 8], &[], [&[]; 2]));
    folder.write("sprites/trg1r/3.png", "half a download");
    let mut data = SpriteSetData::load(folder.path("TRG1R.GRF")).unwrap();
    data.insert(4, SpriteData::indexed([2, 1], [2, 1], &Palette::new(COLORS.map(color))).unwrap());
    let data = data.with_overrides(folder.path("sprites"));
    assert!(
        matches!(data.warnings(), [a, b] if a.contains("2.PNG: it is 1x2") && b.contains("3.png")),
        "{:?}",
        data.warnings()
    );

    let set = SpriteSet::new(&stage.resources, data).unwrap();
    let picture = stage.smooth(|frame| {
        (0..5).for_each(|id| frame.draw_sprite(set.sprite(id).unwrap().at([2.0 * id as f32, 0.0])));
        frame.draw_sprite(
            set.sprite(29).unwrap().at([0.0, 1.0]).keep_brightness(true).remap(&[2; 256].into()),
        );
    });
    let rows = [
        [BLACK, BLACK, [99; 3], BLUE, WHITE, BLACK, BLACK, BLACK, GREEN, RED],
        [RED, BLACK, BLACK, BLACK, WHITE, BLACK, RED, BLACK, BLACK, BLACK],
    ];
    assert_picture(&picture, cells([0, 0], 1, 10, &[rows.as_flattened(), &[GREEN]].concat()));
    assert_eq!((stage.commands(), stage.renderer.stats().textures), (1, 2));
    assert!(refusal(set.sprite(30)).0.ends_with("TRG1R.GRF"));
    assert!(
        SpriteSetData::load(folder.path("sprites/trg1r"))
            .unwrap_err()
            .to_string()
            .contains("1.png: it is not an indexed")
    );
}

#[test]
fn a_set_larger_than_a_page_keeps_every_sprite() {
    let mut stage = Stage::new();
    let (mut data, palette) =
        (SpriteSetData::new("large"), Palette::new((0..=255).map(|n| color([n; 3]))));
    for (id, [width, height]) in
        (1..).zip([[1500, 700], [2100, 2], [1500, 700], [900, 700], [3, 3]])
    {
        data.insert(
            id,
            SpriteData::indexed(
                [width, height],
                vec![40 * id as u8; (width * height) as usize],
                &palette,
            )
            .unwrap(),
        );
    }
    let set = SpriteSet::new(&stage.resources, data).unwrap();
    let picture = stage.crisp(|frame| {
        (1..=5).for_each(|id| {
            frame.draw_sprite(set.sprite(id).unwrap().fit([8.0 * id as f32, 0.0, 8.0, 8.0]))
        })
    });
    assert_picture(&picture, cells([8, 0], 8, 5, &[40, 80, 120, 160, 200].map(|it| [it; 3])));
}

#[test]
fn palettes_are_read_from_png_and_gimp_files() {
    let folder = Folder::new();
    let gimp = "\u{feff}GIMP Palette\r\nName: Café: 2\r\nChannels: RGBA\r\n#\r\n255 255 255\tWhite\r\n\r\n255   0   0 255 Red: dark\r\n0 255 0\r\n0 0 255";
    for (name, bytes) in [("a.gpl", gimp.into()), ("a.png", png_file(1, &[0], &COLORS, [&[]; 2]))] {
        assert!(
            Palette::load(folder.write(name, bytes)) == Ok(Palette::new(COLORS.map(color))),
            "{name}"
        );
    }
    let long = format!("GIMP Palette\n{}", "1 2 3\n".repeat(257));
    for (text, cause) in [
        ("GIMP Palette\n1 2 3\n1 256 3", "line 3"),
        (&long, "257 colours"),
        ("JASC-PAL", "not an indexed PNG"),
    ] {
        assert!(
            Palette::load(folder.write("b.gpl", text)).unwrap_err().to_string().contains(cause)
        );
    }
}

#[test]
fn a_picture_whose_name_only_looks_like_a_masks_is_not_one() {
    let folder = Folder::new();
    let load = |name: &str, chunks: &[(&[u8; 4], &[u8])], replaced: usize| {
        let indices = Vec::from_iter((0..100).map(|n| u8::from(n < replaced)));
        folder.write(&format!("{name}m.png"), png_file(10, &indices, &COLORS, [&[]; 2]));
        let red = png_file(10, &[255, 0, 0, 255].repeat(100), &[], [chunks, &[]]);
        SpriteData::load(folder.write(&format!("{name}.png"), red)).unwrap()
    };
    let far = load("far", &[], 97);
    assert!(far.mask().is_none() && far.warnings()[0].contains("farm.png: it would replace"));
    for masked in [
        load("bus", &[], 60),
        load("12", &[], 100),
        load("flag", &[(b"tEXt", b"x_offs\x000")], 100),
    ] {
        assert!(masked.mask().is_some() && masked.warnings().is_empty());
    }
}

#[test]
fn equal_palettes_of_a_set_are_one_and_others_are_kept() {
    let (stage, mut data) = (Stage::new(), SpriteSetData::new("set"));
    for (id, shade) in (0..).zip([RED, GREEN, RED]) {
        data.insert(
            id,
            SpriteData::indexed([1, 1], [1], &Palette::new([color(shade); 2])).unwrap(),
        );
    }
    let set = SpriteSet::new(&stage.resources, data).unwrap();
    let [first, second, third] = [0, 1, 2].map(|id| set.sprite(id).unwrap().palette().unwrap());
    assert!(std::ptr::eq(first, third));
    assert_eq!([first.get(1), second.get(1)], [RED, GREEN].map(color));
}

#[test]
fn a_gimp_palette_in_another_encoding_is_read_or_its_encoding_named() {
    let folder = Folder::new();
    let latin_1 = folder.write("a.gpl", b"GIMP Palette\nName: Caf\xe9\n0 255 0 Gr\xfcn\n");
    assert_eq!(Palette::load(latin_1).unwrap().get(0), color(GREEN));
    let unmarked = Vec::from_iter("GIMP Palette\n0 0 0".encode_utf16().flat_map(u16::to_le_bytes));
    let error = Palette::load(folder.write("b.gpl", unmarked)).unwrap_err();
    assert!(error.to_string().contains("encoding is not UTF-8"), "{error}");
}
