//! Public files, drawn on the GPU and held against the CPU's reference.

use std::path::Path;

use serde_json::Value;

use super::reference::*;
use super::*;

const BACKGROUND: [u8; 3] = [40, 90, 160];

/// Draws at 0, 0 on a canvas of `size`, and checks every pixel.
#[track_caller]
fn check(
    stage: &mut Stage,
    size: Size,
    draws: &[SpriteDraw],
    expected: impl Fn(i32, i32) -> [u8; 4],
) {
    stage.renderer.resize(size).unwrap();
    let picture = stage.smooth(|frame| {
        frame.set_background(color(BACKGROUND));
        draws.iter().for_each(|&draw| frame.draw_sprite(draw));
    });
    assert_picture(&picture, |x, y| match expected(x as i32, y as i32) {
        [r, g, b, 255] => [r, g, b],
        [.., 0] => BACKGROUND,
        pixel => over(pixel, BACKGROUND),
    });
}

#[test]
fn every_png_shows_its_pixels_and_its_mask_in_both_modes() {
    let mut stage = Stage::new();
    let folders = ["pngsuite", "openttd-32bpp", "kenney-sprites", "aseprite-atlas"].map(test_data);
    for path in folders.iter().flatten().flat_map(|folder| files(folder, &["png"])) {
        println!("{}", path.display());
        let (sprite, plain) = (Sprite::load(&stage.resources, &path).unwrap(), decode(&path));
        let mask =
            Some(path.with_file_name(format!("{}m.png", path.file_stem().unwrap().display())));
        let mask = mask.filter(|it| it.exists()).map(|it| decode(&it));
        let mask = mask.filter(|mask| (mask.width, mask.height) == (plain.width, plain.height));
        assert_eq!(sprite.palette().is_some(), mask.is_some());

        for keep in [false, true].into_iter().take(1 + usize::from(mask.is_some())) {
            let draw = sprite.at(sprite.offset().map(|it| -it as f32)).keep_brightness(keep);
            check(&mut stage, Size::new(plain.width, plain.height), &[draw], |x, y| {
                let masked = mask
                    .as_ref()
                    .map(|mask| (mask.indices[(y * mask.width as i32 + x) as usize], mask));
                match masked.filter(|&(index, _)| index != 0) {
                    Some((index, mask)) => {
                        recolored(plain.at(x, y), mask.palette[usize::from(index)], keep)
                    }
                    None => plain.at(x, y),
                }
            });
        }
    }
}

#[test]
fn real_offsets_and_palettes_are_read() {
    let Some(folder) = test_data("openttd-32bpp") else { return };
    for (name, offset) in [
        ("base/1073", [-31, -11]),
        ("base/2477_z0", [107, 45]),
        ("base/4092_z0", [-125, 0]),
        ("base/874", [0, 0]),
        ("catenary/1016_z0", [-116, -32]),
    ] {
        assert_eq!(
            SpriteData::load(folder.join(format!("sprites/{name}.png"))).unwrap().offset(),
            offset
        );
    }
    let [gimp, table, dos] =
        ["palettes/openttd.gpl", "palettes/palette.act", "sprites/base/2965_z0m.png"]
            .map(|it| Palette::load(folder.join(it)).unwrap());
    assert!((0..=255).all(|index| gimp.get(index) == table.get(255 - index)));
    assert_eq!((0..=255).filter(|&index| gimp.get(index) != dos.get(index)).count(), 37);
}

#[test]
fn a_spaced_sheet_has_the_tiles_of_its_packed_twin() {
    let Some(folder) = test_data("kenney-sprites") else { return };
    let mut stage = Stage::new();
    let load = |name| {
        Sheet::load(&stage.resources, folder.join(name), Grid::new([16, 16]).spacing(1)).unwrap()
    };
    let [sheet, roguelike] =
        ["rpg-urban/tilemap.png", "roguelike/roguelikeSheet_transparent.png"].map(load);
    assert_eq!([sheet.tiles().len(), roguelike.tiles().len()], [27 * 18, 57 * 31]);
    let draws = sheet
        .tiles()
        .iter()
        .zip(0..)
        .map(|(tile, n)| tile.at([n % 27, n / 27].map(|it| 16.0 * it as f32)));
    let packed = decode(&folder.join("rpg-urban/tilemap_packed.png"));
    check(&mut stage, Size::new(27 * 16, 18 * 16), &Vec::from_iter(draws), |x, y| packed.at(x, y));
}

/// Each frame is its name, its X, Y, width and height in the picture, and its trim.
fn check_atlas(path: &Path, frames: Vec<(String, [i32; 6])>) {
    let mut stage = Stage::new();
    let (atlas, picture) =
        (Atlas::load(&stage.resources, path).unwrap(), decode(&path.with_extension("png")));
    assert!(frames.len() > 1 && atlas.sprites().len() == frames.len());
    for (name, [left, top, width, height, trim_x, trim_y]) in frames {
        check(
            &mut stage,
            Size::new(100, 100),
            &[atlas.sprite(&name).unwrap().at([0.0; 2])],
            |x, y| {
                let (x, y) = (x - trim_x, y - trim_y);
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    picture.at(left + x, top + y)
                } else {
                    [0; 4]
                }
            },
        );
    }
}

#[test]
fn every_frame_of_each_atlas_shows_its_pixels() {
    let Some((kenney, aseprite)) = test_data("kenney-sprites").zip(test_data("aseprite-atlas"))
    else {
        return;
    };
    let frame = |name: &str, it: &Value| {
        let numbers = [
            "frame/x",
            "frame/y",
            "frame/w",
            "frame/h",
            "spriteSourceSize/x",
            "spriteSourceSize/y",
        ];
        (
            name.to_owned(),
            numbers.map(|key| it.pointer(&format!("/{key}")).unwrap().as_i64().unwrap() as i32),
        )
    };

    let path = kenney.join("platformer/p1_walk.json");
    let units = Vec::from_iter(
        std::fs::read(&path).unwrap().as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)),
    );
    let json: Value = serde_json::from_str(&String::from_utf16(&units[1..]).unwrap()).unwrap();
    check_atlas(
        &path,
        json["frames"].as_object().unwrap().iter().map(|(name, it)| frame(name, it)).collect(),
    );

    let path = aseprite.join("boonga.json");
    let json: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    check_atlas(
        &path,
        json["frames"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| frame(it["filename"].as_str().unwrap(), it))
            .collect(),
    );

    let path = kenney.join("sokoban/sokoban_spritesheet.xml");
    let text = std::fs::read_to_string(&path).unwrap();
    let frames = text.lines().filter(|line| line.contains("<SubTexture")).map(|line| {
        let values = Vec::from_iter(line.split('"').skip(1).step_by(2));
        (
            values[0].to_owned(),
            [1, 2, 3, 4, 5, 6].map(|n| values.get(n).map_or(0, |it| it.parse().unwrap())),
        )
    });
    check_atlas(&path, frames.collect());
}
