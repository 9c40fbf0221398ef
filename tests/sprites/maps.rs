//! Tiled maps: where their tiles land, what they cost, and what is read from them.

use twinframe::glam::{Vec2, vec2};
use twinframe::{MapContent, MapProperty, MapShape};

use super::*;

/// Tiles 1 to 3 are red, green and blue, and tile 4 has those and white in its quarters. Tile 5 is red and then green, and tile
/// 6 is two blue cells high. All are 8 wide.
const TILE_SETS: &str = r#"
    <tileset firstgid="1" name="colors" tilewidth="8" tileheight="8" tilecount="5" columns="5" margin="1" spacing="2">
      <image source="tiles.png" width="50" height="10"/>
      <tile id="0" type="lava"><properties><property name="heat" type="int" value="9"/></properties></tile>
      <tile id="4"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="300"/></animation></tile>
    </tileset>
    <tileset firstgid="6" name="tall" tilewidth="8" tileheight="16" tilecount="1" columns="0">
      <tile id="0"><image source="art\tall.png" width="8" height="16"/></tile>
    </tileset>"#;
const QUARTERS: [[u8; 3]; 4] = [RED, GREEN, BLUE, WHITE];

fn read(attributes: &str, layers: &str) -> twinframe::Result<MapData> {
    let texel = |n: u32| match ((n % 50).wrapping_sub(1), (n / 50).wrapping_sub(1)) {
        (x @ ..30, ..8) if x % 10 < 8 => QUARTERS[x as usize / 10],
        (x @ 30..38, y @ ..8) => QUARTERS[((x - 30) / 4 + y / 4 * 2) as usize],
        _ => [255, 0, 255],
    };
    let tiles = png_file(
        50,
        &Vec::from_iter((0..500).map(texel).flat_map(|[r, g, b]| [r, g, b, 255])),
        &[],
        [&[]; 2],
    );
    let tall = png_file(8, &[0, 0, 255, 255].repeat(8 * 16), &[], [&[]; 2]);
    let defaults = [
        ("orientation", "orthogonal"),
        ("width", "2"),
        ("height", "2"),
        ("tilewidth", "8"),
        ("tileheight", "8"),
    ];
    let defaults =
        defaults.iter().filter(|it| !format!(" {attributes}").contains(&format!(" {}=", it.0)));
    let defaults = String::from_iter(defaults.map(|(name, value)| format!(" {name}=\"{value}\"")));
    let map = format!("<map version=\"1.10\"{defaults} {attributes}>{TILE_SETS}{layers}</map>");
    MapData::decode(&[
        ("maps/a.tmx", map.as_bytes()),
        ("maps/tiles.png", &tiles),
        ("maps/art/tall.png", &tall),
    ])
}

fn layer(attributes: &str, width: usize, tiles: &[u32]) -> String {
    let (height, csv) =
        (tiles.len() / width, Vec::from_iter(tiles.iter().map(u32::to_string)).join(","));
    format!(
        r#"<layer name="a" width="{width}" height="{height}" {attributes}><data encoding="csv">{csv}</data></layer>"#
    )
}

impl Stage {
    fn map(&self, attributes: &str, layers: &str) -> TileMap {
        TileMap::upload(&self.resources, read(attributes, layers).unwrap()).unwrap()
    }

    fn map_picture(&mut self, map: &mut TileMap, seconds: f64) -> Image {
        self.crisp(|frame| map.draw(frame, seconds).unwrap())
    }
}

#[test]
fn each_flip_mirrors_a_tile_as_tiled_does() {
    let mut stage = Stage::new();
    let mut map = stage
        .map("width=\"8\"", &layer("", 8, &Vec::from_iter((0..8).map(|flips| 4 | flips << 29))));
    assert_picture(&stage.map_picture(&mut map, 0.0), |x, y| {
        let (flips, [column, row]) = (x / 8, [x / 4 % 2, y / 4]);
        let [column, row] = [column ^ flips >> 2, row ^ flips >> 1 & 1];
        let [column, row] = if flips & 1 == 1 { [row, column] } else { [column, row] };
        if y < 8 { QUARTERS[(column + 2 * row) as usize] } else { BLACK }
    });
}

#[test]
fn each_orientation_puts_its_cells_where_tiled_does_and_finds_them_again() {
    let mut stage = Stage::new();
    let wide = "tilewidth=\"16\" orientation";
    for (attributes, corners, size) in [
        (format!("{wide}=\"orthogonal\""), [[0, 0], [16, 0], [0, 8], [16, 8]], [32, 16]),
        (format!("{wide}=\"isometric\""), [[8, 0], [16, 4], [0, 4], [8, 8]], [32, 16]),
        (
            format!("{wide}=\"staggered\" staggeraxis=\"y\" staggerindex=\"odd\""),
            [[0, 0], [16, 0], [8, 4], [24, 4]],
            [40, 12],
        ),
        (
            format!("{wide}=\"staggered\" staggeraxis=\"x\" staggerindex=\"even\""),
            [[0, 4], [8, 0], [0, 12], [8, 8]],
            [24, 20],
        ),
        (
            format!(
                "{wide}=\"hexagonal\" staggeraxis=\"x\" staggerindex=\"odd\" hexsidelength=\"8\""
            ),
            [[0, 0], [12, 4], [0, 8], [12, 12]],
            [28, 20],
        ),
        (format!("{wide}=\"oblique\" skewx=\"4\""), [[4, 0], [20, 0], [8, 8], [24, 8]], [36, 16]),
    ] {
        let mut map = stage.map(&attributes, &layer("", 2, &[1, 2, 3, 1]));
        let tiles = corners.into_iter().zip([RED, GREEN, BLUE, RED]);
        assert_picture(&stage.map_picture(&mut map, 0.0), |x, y| {
            tiles
                .clone()
                .find(|([left, top], _)| inside([*left, *top, left + 8, top + 8], x, y))
                .map_or(BLACK, |it| it.1)
        });
        let (grid, Rect { width, height, .. }) = (map.data().grid, map.data().bounds());
        assert_eq!([width as u32, height as u32], size, "{attributes}");
        for cell in (0..49).map(|n| [n % 7 - 3, n / 7 - 3]) {
            for away in
                [vec2(5.0, 0.0), vec2(-5.0, 0.0), vec2(0.0, 3.5), vec2(0.0, -3.5), vec2(3.0, -2.0)]
            {
                assert_eq!(
                    grid.cell_at(Vec2::from(grid.cell_rect(cell).center()) + away),
                    cell,
                    "{attributes}"
                );
            }
        }
    }
}

#[test]
fn tiles_animate_and_those_that_overlap_keep_their_order_across_chunks() {
    let mut stage = Stage::new();
    // The tall tile is in the first row of one block, and the animated one above it in the last of another.
    let tiles = r#"<layer name="a" width="2" height="2"><data encoding="csv">
        <chunk x="0" y="-1" width="2" height="3">5,5,6,5,0,6</chunk></data></layer>"#;
    for (order, above, seconds, water) in [
        ("right-down", BLUE, 0.05, RED),
        ("right-down", BLUE, 0.15, GREEN),
        ("right-up", RED, 0.45, RED),
    ] {
        let mut map = stage.map(&format!("infinite=\"1\" renderorder=\"{order}\""), tiles);
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().look_at([32.0, 24.0]));
            map.draw(frame, seconds).unwrap();
        });
        assert_picture(&picture, cells([0, 0], 8, 2, &[above, water, BLUE, above, BLACK, BLUE]));
    }
}

#[test]
fn on_an_isometric_map_the_lower_of_two_large_tiles_covers_the_other_in_any_block() {
    let mut stage = Stage::new();
    let mut tiles = vec![0; 40 * 40];
    for ([x, y], tile) in
        [([32, 5], 1), ([31, 7], 2), ([5, 32], 1), ([7, 31], 2), ([15, 16], 1), ([16, 16], 2)]
    {
        tiles[40 * y + x] = tile;
    }
    let attributes =
        r#"orientation="isometric" width="40" height="40" tilewidth="2" tileheight="2""#;
    let mut map = stage.map(attributes, &layer("", 40, &tiles));
    for front in [[31, 7], [7, 31], [16, 16]] {
        let Rect { x, y, .. } = map.data().grid.cell_rect(front);
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().look_at([x, y + 2.0]));
            map.draw(frame, 0.0).unwrap();
        });
        assert!((32..40).all(|x| rgb(&picture, x, 28) == GREEN), "{front:?}");
    }
}

#[test]
fn a_template_in_another_folder_shares_the_maps_tile_set() {
    let map = br#"<map version="1" orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
        <tileset firstgid="5" source="a.tsx"/><objectgroup><object id="1" template="things/coin.tx"/></objectgroup></map>"#;
    let set = br#"<tileset name="a" tilewidth="1" tileheight="1" tilecount="2" columns="2"><image source="a.png" width="2" height="1"/></tileset>"#;
    let coin =
        br#"<template><tileset firstgid="1" source="../a.tsx"/><object gid="2"/></template>"#;
    let picture = png_file(2, &[255; 8], &[], [&[]; 2]);
    let map = MapData::decode(&[
        ("a.tmx", map),
        ("a.tsx", set),
        ("things/coin.tx", coin),
        ("a.png", &picture),
    ])
    .unwrap();
    assert_eq!(
        (&map.objects().next().unwrap().shape, map.pictures.len()),
        (&MapShape::Tile(MapTile::new(6).unwrap()), 1)
    );
}

#[test]
fn a_layer_blends_by_its_mode_and_its_cells_are_counted() {
    let mut stage = Stage::new();
    for (mode, expected) in [
        ("add", [192, 64, 64]),
        ("multiply", [64, 32, 32]),
        ("screen", [160, 64, 64]),
        ("exclusion", [128, 64, 64]),
    ] {
        let mut map = stage.map("", &layer(&format!("mode=\"{mode}\" opacity=\"0.5\""), 1, &[1]));
        let mut capture = None;
        let picture = stage.smooth(|frame| {
            capture = Some(frame.capture());
            frame.set_background(Color::hex(0x404040));
            frame.set_camera_2d(Camera2d::new().blend_in_srgb(true));
            map.draw(frame, 0.0).unwrap();
        });
        assert_picture(&picture, |x, y| if x.max(y) < 8 { expected } else { [64; 3] });
        assert!(map.data().warnings.is_empty() && stage.replayed(capture) == picture);
    }
    let held = |stage: &mut Stage| {
        stage.smooth(|_| ());
        stage.renderer.stats().cpu_memory.used_bytes
    };
    let map = stage.map("width=\"256\" height=\"256\"", &layer("", 256, &[1; 1 << 16]));
    let with_map = held(&mut stage);
    drop(map);
    assert!(with_map - held(&mut stage) >= 4 << 16);
}

#[test]
fn groups_pass_on_their_offsets_tints_and_parallax_and_images_repeat() {
    let mut stage = Stage::new();
    let layers = format!(
        r##"<imagelayer name="sky" offsety="48" repeatx="1"><image source="art/tall.png" width="8" height="16"/></imagelayer>
        <group name="far" offsetx="8" parallaxx="0.5" tintcolor="#00ff00">{}{}</group>
        <group name="unseen" visible="0">{}</group>"##,
        layer("offsety=\"8\" parallaxx=\"0.5\"", 1, &[4]),
        layer("offsety=\"24\" opacity=\"0.5\"", 1, &[2]),
        layer("", 1, &[1]),
    );
    let mut map = stage.map("parallaxoriginx=\"32\"", &layers);
    let picture = stage.smooth(|frame| {
        frame.set_camera_2d(Camera2d::new().look_at([16.0, 32.0]).blend_in_srgb(true));
        map.draw(frame, 0.0).unwrap();
    });
    assert_picture(&picture, |x, y| match y {
        48.. => BLUE,
        _ if inside([16, 8, 20, 16], x, y) => GREEN,
        _ if inside([16, 24, 24, 32], x, y) => [0, 128, 0],
        _ => BLACK,
    });
}

#[test]
fn objects_have_their_properties_and_tile_objects_are_drawn() {
    let mut stage = Stage::new();
    let objects = r#"<objectgroup name="things">
        <object id="7" name="pit" gid="1" x="8" y="24" width="16" height="16"><properties><property name="deep" type="bool" value="true"/></properties></object>
        <object id="8" gid="2147483652" x="32" y="0" rotation="90"/>
        <object id="9" class="path" x="1" y="2"><polyline points="0,0 3,4.5"/></object></objectgroup>"#;
    let mut map = stage.map("", objects);
    let find = |id| map.data().objects().find(|it| it.id == id).unwrap();
    assert_eq!(
        (&*find(7).class, &find(7).properties["heat"], &find(7).properties["deep"]),
        ("lava", &MapProperty::Int(9), &MapProperty::Bool(true))
    );
    assert_eq!(
        (find(9).position, &find(9).shape),
        ([1.0, 2.0], &MapShape::Polyline(vec![[0.0, 0.0], [3.0, 4.5]]))
    );
    let turned = cells([32, 0], 4, 2, &[WHITE, GREEN, BLUE, RED]);
    assert_picture(&stage.map_picture(&mut map, 0.0), |x, y| {
        if inside([8, 8, 24, 24], x, y) { RED } else { turned(x, y) }
    });
    map.objects_mut().filter(|it| it.name == "pit").for_each(|it| it.is_visible = false);
    assert_picture(&stage.map_picture(&mut map, 0.0), turned);
}

#[test]
fn a_map_of_a_million_tiles_costs_only_what_changed() {
    let mut stage = Stage::new();
    let mut map =
        stage.map("width=\"1000\" height=\"1000\"", &layer("", 1000, &vec![1; 1_000_000]));
    let draw = |stage: &mut Stage, map: &mut TileMap| {
        let (before, mut submitted) = (stage.renderer.stats().streaming.uploaded_bytes, 0);
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().look_at([4096.0; 2]));
            map.draw(frame, 0.0).unwrap();
            submitted = frame.snapshot().sprite_count(0);
        });
        assert_eq!((submitted, stage.commands()), (0, 4));
        (picture, stage.renderer.stats().streaming.uploaded_bytes - before)
    };
    draw(&mut stage, &mut map);
    assert_eq!(draw(&mut stage, &mut map).1, 0);
    map.set_tile(0, [512, 511], MapTile::new(3)).unwrap();
    map.set_tile(0, [513, 511], None).unwrap();
    map.set_tile(0, [9, 9], None).unwrap();
    let (picture, uploaded) = draw(&mut stage, &mut map);
    assert!((1..64 << 10).contains(&uploaded), "{uploaded}");
    assert_picture(&picture, |x, y| match (x / 8, y / 8) {
        (4, 3) => BLUE,
        (5, 3) => BLACK,
        _ => RED,
    });
    assert!(matches!(refusal(map.set_tile(0, [1000, 0], None)).1, SpriteError::NoSuchCell { .. }));
    assert!(matches!(
        refusal(map.set_tile(0, [0, 0], MapTile::new(99))).1,
        SpriteError::NoSuchMapTile(99)
    ));
}

#[test]
fn a_wrong_map_is_refused_with_its_cause() {
    let data = |attributes: &str, text: &str| {
        format!(r#"<layer name="a" width="2" height="1"><data {attributes}>{text}</data></layer>"#)
    };
    let set = |attributes| {
        format!(
            r#"<tileset firstgid="50" name="b" tilewidth="8" tileheight="8" columns="1" {attributes}><image source="tiles.png" width="50" height="10"/></tileset>"#
        )
    };
    for (attributes, layers, cause) in [
        ("", r#"<tileset firstgid="50" source="gone.tsx"/>"#.into(), "gone.tsx is not among"),
        ("", layer("", 2, &[1, 77]), "the cell 1,0 has the tile number 77"),
        ("", r#"<objectgroup><object id="3" gid="77"/></objectgroup>"#.into(), "the object 3 has the tile"),
        ("width=\"4000000000\"", String::new(), "within the limit"),
        ("", r#"<layer name="a" width="900000" height="900000"><data encoding="csv">1</data></layer>"#.into(), "past the limit"),
        ("tilewidth=\"0\"", String::new(), "must have a size"),
        ("", data("encoding=\"csv\"", "1"), "2 by 1 tiles, and has 1"),
        ("", data("encoding=\"csv\"", "1,1,1"), "has more"),
        ("", data("encoding=\"csv\"", "1,x"), "x is not a tile's number"),
        ("", data("encoding=\"base64\" compression=\"zlib\"", "AAAA"), "damaged"),
        ("", set("tilecount=\"4000000000\""), "within the limit"),
        ("", set("tilecount=\"1\" margin=\"99\""), "margin"),
        ("", "<group>".repeat(100_000), "nest"),
        ("", layer("offsetx=\"nan\"", 1, &[1]), "finite"),
    ] {
        let error = read(attributes, &layers).unwrap_err().to_string();
        assert!(error.starts_with("maps/a.tmx: ") && error.contains(cause), "{error}");
    }
    let ring = br#"<template><object id="1" template="./b.tx"/></template>"#;
    let map = br#"<map version="1" orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
        <objectgroup><object id="1" template="b.tx"/></objectgroup></map>"#;
    let error = MapData::decode(&[("a", map), ("b.tx", ring)]).unwrap_err().to_string();
    assert!(error.contains("lead back"), "{error}");
    for (text, cause) in [
        ("{\"layers\": []}", "save maps as TMX"),
        ("<tileset/>", "not a Tiled map"),
        ("", "root"),
        ("<!DOCTYPE map [<!ENTITY a \"b\">]><map/>", "entities"),
    ] {
        let error = MapData::decode(&[("a", text.as_bytes())]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_public_map_is_drawn_and_every_encoding_gives_the_same_tiles() {
    let Some(folder) = test_data("tiled") else { return };
    let tiles = |name: &str| {
        let map = MapData::load(folder.join(format!("tiled_{name}.tmx"))).unwrap();
        let MapContent::Tiles(cells) = &map.layers[0].content else { panic!() };
        Vec::from_iter(cells.tiles())
    };
    assert_eq!(tiles("xml")[9], ([9, 0], MapTile::new(30).unwrap()));
    assert_eq!(tiles("csv")[0], ([0, 0], MapTile::new(35).unwrap()));
    for name in ["base64", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"] {
        assert!(tiles(name) == tiles("csv"), "{name}");
    }
    let (mut stage, mut drawn) = (Stage::new(), 0);
    for path in files(&folder, &["tmx"]) {
        let mut map = TileMap::load(&stage.resources, &path).unwrap();
        stage.map_picture(&mut map, 0.0);
        drawn += 1;
    }
    assert!(drawn >= 25, "{drawn}");
}
