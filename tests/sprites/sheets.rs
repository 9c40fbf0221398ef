//! Sheets, animations and atlases.

use super::*;

/// Each texel's colour gives its place.
fn numbered(width: u8, height: u8) -> Vec<u8> {
    let texels = (0..height).flat_map(|y| (0..width).flat_map(move |x| [10 * x, 10 * y, 255, 255]));
    png_file(width.into(), &Vec::from_iter(texels), &[], [&[]; 2])
}

fn texel(x: u32, y: u32) -> [u8; 3] {
    [10 * x as u8, 10 * y as u8, 255]
}

/// Which column of `numbered` a sprite starts at.
fn column(stage: &mut Stage, sprite: &Sprite) -> u8 {
    rgb(&stage.smooth(|frame| frame.draw_sprite(sprite.at([0.0; 2]))), 0, 0)[0] / 10
}

#[test]
fn tiles_follow_their_margin_and_spacing_and_a_partial_one_is_left_out() {
    enum Tile {
        Door = 4,
    }
    impl From<Tile> for usize {
        fn from(tile: Tile) -> Self {
            tile as Self
        }
    }
    let (mut stage, path) = (Stage::new(), Folder::new());
    let file = path.write("tiles.png", numbered(18, 10));
    let sheet =
        Sheet::load(&stage.resources, &file, Grid::new([4, 3]).margin(2).spacing(1)).unwrap();
    assert_eq!((sheet.columns(), sheet.tiles().len(), stage.renderer.stats().textures), (3, 6, 1));
    let picture =
        stage.smooth(|frame| frame.draw_sprite(sheet.tile(Tile::Door).unwrap().at([0.0; 2])));
    assert_picture(&picture, |x, y| if x < 4 && y < 3 { texel(7 + x, 6 + y) } else { BLACK });

    let name = file.display().to_string();
    let (past, negative) = (refusal(sheet.tile(6_u8)), refusal(sheet.tile(-1)));
    assert_eq!(past.0, name);
    assert!(matches!(past.1, SpriteError::NoSuchTile { index: Some(6), tiles: 6, .. }));
    assert!(matches!(negative.1, SpriteError::NoSuchTile { index: None, tiles: 6, .. }));
    for grid in [
        Grid::new([0, 3]),
        Grid::new([19, 1]),
        Grid::new([1, 1]).margin(u32::MAX),
        Grid::new([u32::MAX; 2]),
    ] {
        assert!(
            matches!(refusal(Sheet::load(&stage.resources, &file, grid)), (it, SpriteError::TileSize { .. }) if it == name)
        );
    }
    assert_eq!(
        Sheet::load(&stage.resources, &file, Grid::new([2, 2]).spacing(u32::MAX))
            .unwrap()
            .tiles()
            .len(),
        1
    );
}

#[test]
fn an_animation_loops_or_stops_and_each_tile_has_its_phase() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let sheet =
        Sheet::load(&stage.resources, folder.write("a.png", numbered(9, 1)), [1, 1]).unwrap();
    let water = sheet.animation([5, 2, 7], 0.1).unwrap();
    assert_eq!(
        [0.0, 0.099, 0.1, 0.2, 0.3, 3000.1, -0.05].map(|it| column(&mut stage, water.frame(it))),
        [5, 5, 2, 7, 5, 2, 7]
    );
    assert_eq!(
        [0, 1, 2, 301].map(|it| column(&mut stage, water.frame_with_phase(0.15, it))),
        [2, 7, 5, 7]
    );
    let once = water.once();
    assert_eq!([-1.0, 0.15, 99.0].map(|it| column(&mut stage, once.frame(it))), [5, 2, 7]);
    for refused in
        [sheet.animation(0..0, 1.0), sheet.animation(0..2, 0.0), sheet.animation(0..2, f32::NAN)]
    {
        assert_eq!(refusal(refused).1, SpriteError::Animation);
    }
}

#[test]
fn a_trimmed_and_turned_frame_is_drawn_as_it_was_in_every_format() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    folder.write("art/sheet é.png", numbered(9, 9));
    folder.write("art/renamed.png", numbered(9, 9));
    let frame = r#""frame": {"x": 1, "y": 2, "w": 3, "h": 2}, "rotated": true, "trimmed": true,
        "spriteSourceSize": {"x": 1, "y": 3, "w": 3, "h": 2}, "sourceSize": {"w": 8, "h": 6}"#;
    let listed = format!(r#"[{{"filename": "ship.png", {frame}}}]"#);
    let xml = r#"<?xml version="1.0"?><!DOCTYPE TextureAtlas><TextureAtlas imagePath="gone.png"><!-- ships -->
        <SubTexture name="ship.png" x="1" y="2" width="2" height="3" rotated="true"
            frameX="-1" frameY="-3" frameWidth="8" frameHeight="6"/></TextureAtlas>"#;
    for (name, text) in [
        (
            "art/a.json",
            format!(
                r#"{{"frames": {{"ship.png": {{{frame}}}}}, "meta": {{"image": "sheet é.png"}}}}"#
            ),
        ),
        (
            "art/b.json",
            format!(r#"{{"frames": {listed}, "meta": {{"image": "C:\\Art\\sheet é.png"}}}}"#),
        ),
        (
            "c.txt",
            format!(
                "\u{feff}{{\"textures\": [{{\"image\": \"art/sheet é.png\", \"frames\": {listed}}}]}}\r\n"
            ),
        ),
        ("art/renamed.xml", xml.into()),
    ] {
        let atlas = Atlas::load(&stage.resources, folder.write(name, text)).unwrap();
        let ship = atlas.sprite("ship").unwrap();
        assert_eq!(atlas.sprite("ship.png").unwrap().size(), Size::new(8, 6));
        // Turned clockwise, its top row became the right-hand column.
        let upright = |x: u32, y: u32| {
            if inside([1, 3, 4, 5], x, y) { texel(2 - (y - 3), 2 + (x - 1)) } else { BLACK }
        };
        assert_picture(&stage.smooth(|frame| frame.draw_sprite(ship.at([0.0; 2]))), upright);
        let flipped =
            stage.smooth(|frame| frame.draw_sprite(ship.at([0.0; 2]).flip_x(true).flip_y(true)));
        assert_picture(&flipped, |x, y| upright(7_u32.wrapping_sub(x), 5_u32.wrapping_sub(y)));
        let sheet = Sheet::new(ship, [2, 2]).unwrap();
        let pieced = stage.smooth(|frame| {
            for (tile, n) in sheet.tiles().iter().zip(0_u8..) {
                frame.draw_sprite(tile.at([n % 4, n / 4].map(|it| f32::from(2 * it))));
            }
        });
        assert_picture(&pieced, upright);
        assert!(refusal(atlas.sprite("boat")).0.ends_with(name));
    }
}

#[test]
fn animations_come_from_tags_or_from_names() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    folder.write("a.png", numbered(9, 1));
    let frames = [
        ("walk10@2x", ""),
        ("walk2@2x", ""),
        ("walk_idle1", r#", "duration": 2000"#),
        ("walk1@2x.png", ""),
    ];
    let frames = frames.iter().zip(0..).map(|((name, more), x)| {
        format!(r#""{name}": {{"frame": {{"x": {x}, "y": 0, "w": 1, "h": 1}}{more}}}"#)
    });
    let tags = ["forward", "reverse", "pingpong", "pingpong_reverse"]
        .map(|it| format!(r#"{{"name": "{it}", "from": 1, "to": 3, "direction": "{it}"}}"#));
    let text = format!(
        r#"{{"frames": {{{}}}, "meta": {{"frameTags": [{}]}}}}"#,
        Vec::from_iter(frames).join(","),
        tags.join(",")
    );
    let atlas = Atlas::load(&stage.resources, folder.write("a.json", text)).unwrap();
    for (name, expected) in [
        ("walk", &[3, 1, 0][..]),
        ("walk_i", &[2, 2]),
        ("forward", &[1, 2, 2, 3]),
        ("reverse", &[3, 2, 2, 1]),
        ("pingpong", &[1, 2, 2, 3, 2, 2]),
        ("pingpong_reverse", &[3, 2, 2, 1, 2, 2]),
    ] {
        let animation = atlas.animation(name, 1.0).unwrap();
        let shown = (0..animation.seconds() as u32)
            .map(|second| column(&mut stage, animation.frame(second.into())));
        assert_eq!(Vec::from_iter(shown), expected, "{name}");
    }
    assert_eq!(refusal(atlas.animation("fly", 1.0)).1, SpriteError::NoSuchName("fly".into()));
}

#[test]
fn a_bad_atlas_is_refused_with_its_file_and_cause() {
    let (stage, folder) = (Stage::new(), Folder::new());
    folder.write("a.png", numbered(4, 4));
    let one =
        |x| format!(r#"{{"frames": {{"far": {{"frame": {{"x": {x}, "y": 0, "w": 2, "h": 2}}}}}}"#);
    for (name, text, cause) in [
        ("a.json", one("3") + "}", "\"far\": 2x2 at (3, 0) is not within"),
        ("a.json", one("-1e30") + "}", "is not within"),
        ("a.json", one("0"), "EOF"),
        (
            "a.json",
            one("0") + r#", "meta": {"frameTags": [{"name": "t", "from": 1, "to": 0}]}}"#,
            "from frame 1 back to 0",
        ),
        ("b.json", one("0") + "}", "b.png"),
        ("a.json", "{}".into(), "no frames"),
        (
            "a.xml",
            "<TextureAtlas>\n<SubTexture name='a' x='0' y='0' width='1'/></TextureAtlas>".into(),
            "line 2: `height` is missing",
        ),
        ("a.xml", "<svg/>".into(), "<TextureAtlas>"),
        ("a.txt", "".into(), "JSON or XML"),
    ] {
        let error =
            Atlas::load(&stage.resources, folder.write(name, text)).unwrap_err().to_string();
        assert!(
            error.starts_with(folder.path(name).to_str().unwrap()) && error.contains(cause),
            "{error}"
        );
    }
}
