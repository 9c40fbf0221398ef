//! MTL: names, colours, maps and encodings.

use super::*;

/// Two rectangles, for the view's left and right halves, with a picture across both.
const HALVES: &str = "mtllib m.mtl\nv -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\nv 1 -1 0\nv 1 1 0\n\
    vt 0 0\nvt .5 0\nvt .5 1\nvt 0 1\nvt 1 0\nvt 1 1\n";

/// The halves, in materials of these names. The first `usemtl` is on line 14.
fn halves(folder: &Folder, mtl: impl AsRef<[u8]>, [left, right]: [&[u8]; 2]) -> ModelData {
    folder.write("m.mtl", mtl);
    let faces = [b"\nf 1/1 2/2 3/3 4/4\nusemtl ", right, b"\nf 2/2 5/5 6/6 3/3\n"].concat();
    folder.load("m.obj", [HALVES.as_bytes(), b"usemtl ", left, &faces].concat())
}

/// Both in one material.
fn whole(folder: &Folder, settings: &str) -> ModelData {
    halves(folder, format!("newmtl m\n{settings}"), [b"m"; 2])
}

fn sides(stage: &mut Stage, model: ModelData) -> [[u8; 3]; 2] {
    let picture = picture(stage, model);
    [16, 48].map(|x| rgb(&picture, x, 32))
}

fn row(folder: &Folder, name: &str, pixels: &[[u8; 4]]) {
    folder.write(name, png_file(pixels.len() as u32, pixels.as_flattened(), &[], [&[]; 2]));
}

#[test]
fn a_material_is_read_however_its_names_and_numbers_are_spelled() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for name in ["grün.png", "a #b - c.png"] {
        folder.png(name, &[GREEN]);
    }
    for (mtl, name) in [
        ("newmtl m\nmap_Kd grün.png # wood", "m"),
        ("newmtl m\nmap_Kd gru\u{308}n.png", "m"),
        ("newmtl m\nmap_Kd a #b - c.png", "m"),
        ("newmtl m\nmap_Kd \"a #b - c.png\" -clamp on -s 1 1", "m"),
        ("newmtl m\nKd 0,0 1,0 0,0", "m"),
        ("newmtl m\nKd 0, 1, 0 # green\\\nnewmtl n\nKd 1 0 0", "m"),
        ("newmtl m # leaf\nKd 0 1 0", "m"),
        ("newmtl m\nKd 0 1 0", "M # leaf"),
        ("newmtl grün\nKd 0 1 0", "GRU\u{308}N"),
        ("newmtl m\nKd 0 1 0\nnewmtl M\nKd 1 0 0", "m"),
        ("newmtl Material #1\nKd 0 1 0\nnewmtl Material #2\nKd 1 0 0", "material #1"),
    ] {
        let model = halves(&folder, mtl, [name.as_bytes(); 2]);
        assert_eq!(model.warnings(), [""; 0], "{mtl}");
        assert_eq!(sides(&mut stage, model), [GREEN; 2], "{mtl}");
    }
    for (mtl, name) in [("newmtl ab\nnewmtl AB", "Ab"), ("newmtl Material #1", "Material #2")] {
        assert_warning(&halves(&folder, mtl, [name.as_bytes(); 2]), "there is no material");
    }
}

#[test]
fn colours_from_0_to_255_are_read_as_bytes() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for (second, seen) in [("10 12 0", [10, 12, 0]), ("1 1 1", WHITE)] {
        let mtl = format!("newmtl a\nKd 200 30 30\nnewmtl b\nKd {second}");
        let [left, right] = sides(&mut stage, halves(&folder, mtl, [b"a", b"b"]));
        assert_near(left, [200, 30, 30]);
        assert_near(right, seen);
    }
    assert_eq!(sides(&mut stage, whole(&folder, "Kd 2 0 0")), [RED; 2]);
    assert_eq!(sides(&mut stage, whole(&folder, "Kd 0\nKe 17 12 4")), [WHITE; 2]);
}

#[test]
fn an_opacity_map_cuts_or_blends() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let [black, white, quarter] = [0, 255, 64].map(|it| [it, it, it, 255]);
    folder.png("green.png", &[GREEN; 3]);
    row(&folder, "grey.png", &[black, white]);
    row(&folder, "alpha.png", &[[0, 0, 255, 0], [0, 0, 255, 255]]);
    row(&folder, "glass.png", &[quarter]);
    for (settings, seen) in [
        ("map_Kd green.png\nmap_d grey.png", [BLACK, GREEN]),
        ("map_Kd green.png\nmap_d alpha.png", [BLACK, GREEN]),
        ("map_Kd alpha.png\nmap_d ./alpha.png", [BLACK, BLUE]),
        ("Kd 1 0 0\nmap_d grey.png", [BLACK, RED]),
        ("Kd 1 0 0\nmap_d -o 0.5 grey.png", [RED, BLACK]),
        ("map_Kd green.png\nmap_d green.png", [GREEN; 2]),
        ("map_Kd green.png\nmap_d gone.png", [GREEN; 2]),
        ("map_Kd green.png\nmap_d glass.png", [srgb([0.0, 64.0 / 255.0, 0.0]); 2]),
    ] {
        let [left, right] = sides(&mut stage, whole(&folder, settings));
        assert!(
            is_near(left, seen[0]) && is_near(right, seen[1]),
            "{settings}: {left:?} {right:?}"
        );
    }
}

#[test]
fn dissolve_zero_hides_a_part_but_not_a_whole_model() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let model = whole(&folder, "Kd 0 1 0\nd 0.000000");
    assert_warning(&model, "`d 0`");
    assert_eq!(sides(&mut stage, model), [GREEN; 2]);

    let model = halves(&folder, "newmtl a\nd 0\nnewmtl b\nKd 0 1 0", [b"a", b"b"]);
    assert_eq!(model.warnings(), [""; 0]);
    assert_eq!(sides(&mut stage, model), [BLACK, GREEN]);
}

#[test]
fn a_bump_map_tilts_by_its_multiplier() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    // It leans 45 degrees to the right.
    folder.png("tilt.png", &[[218, 128, 218]]);
    let mut lit = |statement: &str| {
        let model = whole(&folder, &format!("Ks 0\n{statement}"));
        assert_eq!(model.warnings(), [""; 0], "{statement}");
        let light = Light::directional([-1.0, 0.0, -1.0], Color::WHITE, 1.0);
        rgb(&picture_by(&mut stage, model, light), 40, 32)
    };
    let (level, facing) = (lit(""), lit("bump tilt.png"));
    assert!(facing[0] > level[0] + 25, "{level:?} {facing:?}");
    assert_near(lit("map_Bump -bm 0 tilt.png"), level);
    assert_near(lit("bump tilt.png -bm 0"), level);
    assert_near(lit("bump tilt.png -bm 1 # tilted"), facing);
    assert!(lit("bump -bm -1 tilt.png")[0] < 30);
}

#[test]
fn a_grey_bump_map_holds_heights() {
    let folder = Folder::new();
    // White is 2 texels high in a picture 200 wide, so each fall is at 45 degrees, by the texel 1, 1.
    for (falls_right, normal) in [(true, [218, 128, 218, 255]), (false, [128, 37, 218, 255])] {
        let steps = (0..600).map(|n| if falls_right { n % 200 } else { n / 200 });
        let pixels = Vec::from_iter(steps.flat_map(|step| [[255, 128, 0][step.min(2)]; 4]));
        folder.write("heights.png", png_file(200, &pixels, &[], [&[]; 2]));
        let model = whole(&folder, "bump heights.png");
        assert_eq!(model.textures()[0].format(), TextureFormat::Rgba8);
        assert_eq!(model.textures()[0].bytes().as_chunks::<4>().0[201], normal);
    }
}

#[test]
fn names_in_another_encoding_work_where_they_stay_distinct() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    // Latin-1, and Shift JIS whose first name ends in the byte of a backslash.
    for [a, b] in [[&b"r\xf6d"[..], b"gr\xfcn"], [b"\x95\\", b"\x97\xce"]] {
        let mtl = [b"# caf\xe9\nnewmtl ", a, b"\nKd 1 0 0\nnewmtl ", b, b"\nKd 0 1 0\n"].concat();
        let model = halves(&folder, mtl.repeat(2), [a, b]);
        assert_eq!(model.warnings(), [""; 0]);
        assert_eq!(sides(&mut stage, model), [RED, GREEN]);
    }
}

#[test]
fn what_another_encoding_spoils_is_named_with_its_line() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let assert_encoding = |model: &ModelData, place: &str| {
        assert_warning(model, place);
        assert_warning(model, "encoding is not UTF-8");
    };
    // Two names of Windows-1251 that are equally long.
    let mtl = b"newmtl \xca\xf0\nKd 1 0 0\nnewmtl \xc7\xe5\nKd 0 1 0\n";
    let model = halves(&folder, mtl, [b"\xca\xf0", b"\xc7\xe5"]);
    assert_encoding(&model, "m.obj: line 14");
    assert_eq!(sides(&mut stage, model), [WHITE; 2]);

    folder.png("grün.png", &[GREEN]);
    assert_encoding(&halves(&folder, b"newmtl m\nmap_Kd gr\xfcn.png", [b"m"; 2]), "m.mtl: line 2");
    assert_encoding(&halves(&folder, b"\nnewmtl gr\xfcn", ["grün".as_bytes(); 2]), "m.mtl: line 2");
    let unmarked = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_encoding(&halves(&folder, unmarked("newmtl m"), [b"m"; 2]), "line 1");
    assert_encoding(&halves(&folder, "newmtl m", [b"m\no caf\xe9", b"m"]), "m.obj: line 15");

    for (name, bytes, line) in [
        ("m.obj", unmarked("v 0 0 0\n"), "line 1"),
        ("m.obj", unmarked("# a point\nv 0 0 0\n"), "line 1"),
        ("m.obj", b"v 0 0 0\nv\xa01 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\n".into(), "line 2"),
        ("m.gltf", unmarked("{}"), "line 1"),
    ] {
        let refusal = folder.refusal(name, bytes);
        assert!(refusal.contains("encoding is not UTF-8") && refusal.contains(line), "{refusal}");
    }
}
