//! What atlas files say of their frames, and the files that they name.

use serde_json::{Value, json};
use twinframe::AtlasData;

use super::*;

/// A folder with `s.png`, a row of 12 cells of 8x8.
pub fn with_cells() -> Folder {
    let folder = Folder::new();
    folder.write("s.png", cells_png());
    folder
}

fn cells_png() -> Vec<u8> {
    let texels = (0..8).flat_map(|y| (0..96).map(move |x| texel(x, y)));
    png_file(96, &Vec::from_iter(texels.flat_map(|[r, g, b]| [r, g, b, 255])), &[], [&[]; 2])
}

/// Its red gives its cell, and its green and blue its place there.
fn texel(x: u32, y: u32) -> [u8; 3] {
    [20 * (x / 8), 30 * (x % 8), 30 * y + 40].map(|it| it as u8)
}

/// Frames with these names, on the cells from `first`.
pub fn frames(first: usize, names: &[&str]) -> Value {
    let frame = |(name, cell): (_, usize)| json!({"filename": name, "frame": {"x": 8 * cell, "y": 0, "w": 8, "h": 8}});
    names.iter().zip(first..).map(frame).collect()
}

/// The cells that an animation plays.
#[track_caller]
pub fn played(atlas: &AtlasData, name: &str) -> Vec<i32> {
    let animation = atlas.animation(name).unwrap();
    animation.frames.iter().map(|&n| atlas.frames()[n].region.x / 8).collect()
}

fn xml(attributes: &[impl AsRef<str>]) -> String {
    let frames = attributes.iter().map(|it| format!("<SubTexture {}/>\n", it.as_ref()));
    format!("<TextureAtlas imagePath='s.png'>\n{}</TextureAtlas>", String::from_iter(frames))
}

fn read(text: impl AsRef<[u8]>) -> twinframe::Result<AtlasData> {
    AtlasData::load(with_cells().write("a.txt", text))
}

#[track_caller]
fn assert_refused(result: twinframe::Result<AtlasData>, cause: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_pivot_is_the_origin_unless_the_draw_gives_one() {
    let (mut stage, folder) = (Stage::new(), with_cells());
    let mut frames = frames(0, &["pivot", "anchor"]);
    frames[0]["pivot"] = json!({"x": 0.5, "y": 1});
    frames[1]["anchor"] = json!({"x": 0.5, "y": 1});
    let path = folder.write("s.json", json!({"frames": frames}).to_string());
    let atlas = Atlas::load(&stage.resources, path).unwrap();
    for (name, left) in [("pivot", 0), ("anchor", 8)] {
        let sprite = atlas.sprite(name).unwrap();
        assert_eq!(sprite.pivot(), [4.0, 8.0]);
        let whole = sprite.part(sprite.size()).unwrap();
        for (draw, [x0, y0]) in [
            (sprite.at([32.0; 2]), [28, 24]),
            (sprite.at([32.0; 2]).origin([1.0, 0.0]), [31, 32]),
            (sprite.at([32.0; 2]).centered(), [28, 28]),
            (sprite.fit([32.0, 32.0, 8.0, 8.0]), [32, 32]),
            (whole.at([32.0; 2]), [32, 32]),
        ] {
            assert_picture(&stage.smooth(|frame| frame.draw_sprite(draw)), |x, y| {
                match inside([x0, y0, x0 + 8, y0 + 8], x, y) {
                    true => texel(left + x - x0, y - y0),
                    false => BLACK,
                }
            });
        }
    }
}

#[test]
fn pivots_that_are_all_at_the_centre_are_none() {
    let pivots = |second: f32| {
        let mut frames = frames(0, &["a", "b"]);
        frames[0]["pivot"] = json!({"x": 0.5, "y": 0.5});
        frames[1]["pivot"] = json!({"x": 0.5, "y": second});
        let atlas = read(json!({"frames": frames, "meta": {"image": "s.png"}}).to_string());
        Vec::from_iter(atlas.unwrap().frames().iter().map(|it| it.pivot))
    };
    assert_eq!(pivots(0.5), [None; 2]);
    assert_eq!(pivots(0.0), [Some([4.0, 4.0]), Some([4.0, 0.0])]);
}

#[test]
fn a_pivot_holds_under_every_flip_trim_and_rotation() {
    let (mut stage, folder) = (Stage::new(), with_cells());
    let cases = [0, 1, 2, 3, 4, 5, 6, 7].map(|n| [n & 1 != 0, n & 2 != 0, n & 4 != 0]);
    let frames = cases.map(|[rotated, flip_x, flip_y]| {
        let (width, height) = if rotated { (3, 5) } else { (5, 3) };
        format!(
            "name='a' x='9' y='1' width='{width}' height='{height}' rotated='{rotated}' \
             flipX='{flip_x}' flipY='{flip_y}' frameX='-1' frameY='-4' frameWidth='10' \
             frameHeight='8' pivotX='2' pivotY='7'"
        )
    });
    let atlas = Atlas::load(&stage.resources, folder.write("a.xml", xml(&frames))).unwrap();
    for ((_, sprite), [rotated, flip_x, flip_y]) in atlas.sprites().zip(cases) {
        // The texel at a place in the untrimmed frame, as the file has it drawn.
        let upright = |x: i32, y: i32| {
            let (x, y) = (if flip_x { 9 - x } else { x } - 1, if flip_y { 7 - y } else { y } - 4);
            match ((0..5).contains(&x) && (0..3).contains(&y), x as u32, y as u32) {
                (false, ..) => BLACK,
                (_, x, y) if rotated => texel(9 + 2 - y, 1 + x),
                (_, x, y) => texel(9 + x, 1 + y),
            }
        };
        let mut check = |draws: &[SpriteDraw], expected: &dyn Fn(i32, i32) -> [u8; 3]| {
            let picture = stage.crisp(|frame| draws.iter().for_each(|&it| frame.draw_sprite(it)));
            assert_picture(&picture, |x, y| expected(x as i32 - 32, y as i32 - 32));
        };
        let draw = sprite.at([32.0; 2]);
        check(&[draw], &|x, y| upright(x + 2, y + 7));
        check(&[draw.flip_x(true).flip_y(false)], &|x, y| upright(9 - (x + 2), y + 7));
        check(&[draw.rotated(std::f32::consts::FRAC_PI_2)], &|x, y| upright(y + 2, 6 - x));
        let sheet = Sheet::new(sprite, [2, 2]).unwrap();
        let tiles = sheet.tiles().iter().zip(0_u8..);
        let tiles = tiles.map(|(it, n)| it.at([n % 5, n / 5].map(|it| f32::from(32 + 2 * it))));
        check(&Vec::from_iter(tiles), &upright);
    }
}

#[test]
fn the_frames_of_an_xml_animation_inherit_its_pivot() {
    let frames = [
        ("run0000", "pivotX='1.5' pivotY='8'"),
        ("run0001", ""),
        ("idle0000", ""),
        ("run0002", "pivotX='0' pivotY='0'"),
        ("run0003", ""),
    ];
    let frames = frames.map(|(name, more)| format!("name='{name}' x='0' y='0' w='8' h='8' {more}"));
    let pivots = Vec::from_iter(read(xml(&frames)).unwrap().frames().iter().map(|it| it.pivot));
    assert_eq!(pivots, [Some([1.5, 8.0]), Some([1.5, 8.0]), None, Some([0.0; 2]), Some([0.0; 2])]);
}

#[test]
fn other_spellings_are_read_and_an_unknown_value_is_named() {
    let frame = |more: &str| xml(&[format!("name='a' x='8.0' y='0' w='8' h='4' {more}")]);
    let turned = read(frame("rotated='True'").replace("s.png", "S.PNG")).unwrap();
    let only = &turned.frames()[0];
    assert_eq!((only.region, only.size), (Region::new(8, 0, 8, 4), Size::new(4, 8)));
    assert!(only.rotated && turned.warnings().is_empty());
    // Starling takes a frame of no size for no frame.
    let whole = read(frame("frameX='-2' frameY='0' frameWidth='0' frameHeight='0'")).unwrap();
    assert_eq!((whole.frames()[0].size, whole.frames()[0].trim), (Size::new(8, 4), [0, 0]));
    assert_refused(read(frame("rotated='left'")), "line 2: `rotated`: \"left\" is neither");
    assert_refused(read(frame("width='-8'")), "`width`: -8 is below 0");

    let frames = json!({"a": {"frame": {"x": "8", "y": 0.0, "w": 4, "h": 8}, "rotated": "TRUE"}});
    let meta = json!({"image": "s.png", "scale": "0.5", "frameTags": null});
    let quoted = read(json!({"frames": frames, "meta": meta}).to_string()).unwrap();
    assert_eq!((quoted.frames(), quoted.scale()), (turned.frames(), 0.5));
}

#[test]
fn another_encoding_is_named_unless_it_is_only_in_a_comment() {
    let latin_1 = |text: String| Vec::from_iter(text.chars().map(|it| it as u8));
    let named = |name: &str| {
        let frames = xml(&[format!("name='{name}' x='0' y='0' w='8' h='8'")]);
        format!("<?xml version='1.0' encoding='ISO-8859-1'?><!-- Café -->{frames}")
    };
    let commented = read(latin_1(named("door"))).unwrap();
    assert!(commented.find_frame("door").is_ok() && commented.warnings().is_empty());
    assert_refused(read(latin_1(named("tür"))), "encoding is not UTF-8");
    assert_refused(read(latin_1(named("door").replace("s.png", "é.png"))), "encoding is not UTF-8");
    let unmarked = Vec::from_iter(named("door").encode_utf16().flat_map(u16::to_le_bytes));
    assert_refused(read(unmarked), "encoding is not UTF-8");
}

#[test]
fn a_numbered_animation_leaves_out_one_with_a_longer_name() {
    let frames = frames(0, &["hit_0", "hit_1", "hit2_0", "hit2_1", "run_10_left", "run_9_left"]);
    let atlas = read(json!({"frames": frames, "meta": {"image": "s.png"}}).to_string()).unwrap();
    let cells = ["hit", "hit_", "hit2", "run"].map(|name| played(&atlas, name));
    assert_eq!(cells, [[0, 1], [0, 1], [2, 3], [5, 4]]);
    assert_eq!(Vec::from_iter(atlas.animations().iter().map(|it| &it.name)), ["hit", "hit2"]);
}

#[test]
fn a_multipack_is_one_atlas_with_the_animations_that_it_lists() {
    let folder = with_cells();
    folder.write("t.png", cells_png());
    let write = |name, frames, animations, image, other| {
        let meta = json!({"image": image, "related_multi_packs": [other]});
        folder.write(
            name,
            json!({"frames": frames, "animations": animations, "meta": meta}).to_string(),
        )
    };
    let animations = json!({
        "walk": ["walk_0", "walk_1", "walk_2", "walk_3"],
        "bounce": ["walk_1", "walk_0", "gone", "walk_0"],
        "run": ["run_1"],
    });
    let paths = [
        write(
            "a-0.json",
            frames(0, &["walk_0", "walk_1", "run_1"]),
            animations,
            "s.png",
            "a-1.json",
        ),
        write(
            "a-1.json",
            frames(3, &["walk_2", "walk_3", "run_0"]),
            json!({"run": ["run_0"]}),
            "t.png",
            "a-0.json",
        ),
    ];
    for path in paths {
        let atlas = AtlasData::load(path).unwrap();
        assert_eq!(played(&atlas, "walk"), [0, 1, 3, 4]);
        assert_eq!(played(&atlas, "bounce"), [1, 0, 0]);
        assert_eq!(played(&atlas, "run"), [5, 2]);
        assert_eq!((atlas.frames().len(), atlas.warnings().len()), (6, 1));
        assert!(atlas.warnings()[0].contains("\"gone\""));
        assert!(
            atlas.pictures()[atlas.frames()[atlas.find_frame("walk_3").unwrap()].picture]
                .ends_with("t.png")
        );
    }
}

#[test]
fn the_files_that_an_atlas_names_stay_within_its_parent_folder_or_the_root() {
    let (stage, folder) = (Stage::new(), with_cells());
    folder.write("game/art/near.png", cells_png());
    folder.write("s.json", json!({"frames": frames(1, &["b"])}).to_string());
    let atlas = |meta: Value| {
        let text = json!({"frames": frames(0, &["a"]), "meta": meta}).to_string();
        folder.write("game/atlases/a.json", text)
    };
    let near = "../art/near.png";
    assert_eq!(AtlasData::load(atlas(json!({"image": near}))).unwrap().warnings(), [""; 0]);
    for (meta, sprites) in [
        (json!({"image": "../../s.png"}), 1),
        (json!({"image": folder.path("s.png")}), 1),
        (json!({"image": near, "related_multi_packs": ["../../s.json"]}), 2),
    ] {
        let path = atlas(meta);
        assert_refused(AtlasData::load(&path), "name a wider root");
        let within = Atlas::upload(
            &stage.resources,
            twinframe::AtlasData::load_within(&path, folder.path("")).unwrap(),
        )
        .unwrap();
        assert_eq!(within.sprites().len(), sprites);
    }

    // Nor does a link lead out, as the picture of its own name or as a mask.
    #[cfg(unix)]
    {
        let link = |from, to| std::os::unix::fs::symlink(to, folder.path(from)).unwrap();
        link("game/atlases/a.png", folder.path("s.png"));
        assert_refused(AtlasData::load(atlas(json!({}))), "name a wider root");
        let mask = folder.write("mask.png", png_file(96, &[0; 96 * 8], &[RED], [&[]; 2]));
        link("game/art/nearm.png", mask);
        let unmasked = AtlasData::load(atlas(json!({"image": near}))).unwrap();
        assert!(unmasked.warnings()[0].contains("name a wider root"));
    }
}

#[test]
fn a_picture_that_is_guessed_at_or_of_another_size_is_a_warning() {
    let folder = with_cells();
    let load = |name, meta: Value| {
        let text = json!({"frames": frames(0, &["a"]), "meta": meta}).to_string();
        AtlasData::load(folder.write(name, text))
    };
    for (name, meta, warning) in [
        ("a.json", json!({"image": "C:\\Art\\s.png"}), "is an absolute path"),
        ("s.json", json!({"image": "old.png"}), "there is no old.png, so s.png is used"),
        ("s.json", json!({"size": {"w": 64, "h": 8}}), "it is for a picture of 64x8"),
    ] {
        let atlas = load(name, meta).unwrap();
        assert!(atlas.warnings()[0].contains(warning), "{:?}", atlas.warnings());
    }
    assert_refused(load("a.json", json!({"image": "hero/s.png"})), "there is no hero in");
}
