//! OBJ and MTL, as people and exporters write them.

use super::*;

/// The corners of the view's top right quarter.
pub const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const QUARTER: [u32; 4] = [32, 0, 64, 32];

#[test]
fn a_concave_polygon_covers_only_itself() {
    let ell = "v 1 0 0\nv 0 0 0\nv 0 1 0\nv -1 1 0\nv -1 0 0\nv -1 -1 0\nv 1 -1 0\nf 1 2 3 4 5 6 7";
    let model = Folder::new().load("ell.obj", ell);
    assert_eq!(model.count(Topology::Triangles), 5);
    assert_picture(&picture(&mut Stage::new(), model), |x, y| {
        if inside(QUARTER, x, y) { BLACK } else { WHITE }
    });
}

#[test]
fn every_way_of_saving_gives_the_same_picture() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    folder.write(
        "my päint 100%.mtl",
        "\u{feff}# paint\r\nnewmtl dark red \r\n\tKd 0.5 0 0\r\n\tKa 0.2\r\nTf spectral x.rfl\r\n",
    );
    let plain = format!("mtllib my päint 100%.mtl\n{CORNERS}usemtl dark red\nf 1 2 3 4\n");
    let texts = [
        plain.clone(),
        format!("\u{feff}{}", plain.replace('\n', " \r\n")),
        plain.replace('\n', "\r"),
        plain
            .replace("usemtl ", "\tusemtl\t")
            .replace("v ", "v\t ")
            .replace("3 4\n", "\\\n 3 4 # a square"),
        plain.replace("f 1 2 3 4", "f -4 -3 -2 -1"),
        plain.replace("f 1 2 3 4", "vn 0 0 1\nvt 0.5\nf 1//1 2//1 3//1\nf 1/1 3/1 4/1"),
        plain.replace("f 1 2 3 4", "s 1\nf 1/1/1 2/2/2 3/3/3 4/4/4"),
        plain.replace("v 1 1 0", "v 1e0 +1.0 -0 255 255 255 255").replace("v 0 1 0", "v 0 1 0 1"),
        plain.replace("mtllib my päint 100%.mtl", r"mtllib .\MY PÄINT 100%.MTL # paints"),
        format!("usemtl dark red\nf 1 2 3 4\ng\n{CORNERS}mtllib \"my päint 100%.mtl\""),
    ];
    let utf16 =
        Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [b"# caf\xe9\n", plain.as_bytes()].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let model = folder.load("A Square.OBJ", &bytes);
        assert_eq!(model.warnings(), [""; 0], "{}", String::from_utf8_lossy(&bytes));
        assert_picture(&picture(&mut stage, model), patch(QUARTER, [128, 0, 0]));
    }
}

#[test]
fn a_texture_is_found_placed_and_the_right_way_up() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    folder.png("maps/two tone.png", &[RED, RED, BLUE, BLUE]);
    let text = format!("mtllib a.mtl b.mtl\n{CORNERS}vt 0 0\nvt 0 1\nusemtl m\nf 1/1 2/1 3/2 4/2");
    folder.write("a.mtl", "newmtl other");
    for (statement, top, bottom) in [
        ("maps/two tone.png", RED, BLUE),
        (r"-bm 1 -clamp on .\Maps\Two Tone.PNG", RED, BLUE),
        ("-o 0 0.5 -s 1 1 1 maps/two tone.png", BLUE, RED),
    ] {
        folder.write("b.mtl", format!("newmtl m\nKd 0 0 0\nmap_Kd {statement}"));
        let picture = picture(&mut stage, folder.load("m.obj", &text));
        assert_eq!([rgb(&picture, 40, 8), rgb(&picture, 40, 24)], [top, bottom], "{statement}");
    }
}

#[test]
fn opacity_and_emission_are_read() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for (settings, light) in [
        ("d 0.25", [0.25; 3]),
        ("Tr 0.25", [0.75; 3]),
        ("Tr 1", [1.0; 3]),
        ("Kd 0\nKe 0 1 0", [0.0, 1.0, 0.0]),
    ] {
        folder.write("m.mtl", format!("newmtl m\n{settings}"));
        let model = folder.load("m.obj", format!("mtllib m.mtl\n{CORNERS}usemtl m\nf 1 2 3 4"));
        assert_picture(&picture(&mut stage, model), patch(QUARTER, srgb(light)));
    }
}

#[test]
fn missing_normals_are_flat_unless_a_smoothing_group_joins_the_faces() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let roof = "v -1 -1 0\nv 0 -1 1\nv 0 1 1\nv -1 1 0\nv 1 -1 0\nv 1 1 0\n";
    let mut step_at_ridge = |first, second| {
        let model =
            folder.load("roof.obj", format!("{roof}s {first}\nf 1 2 3 4\ns {second}\nf 2 5 6 3"));
        let picture =
            picture_by(&mut stage, model, Light::directional([-1.0, 0.0, -1.0], Color::WHITE, 1.0));
        rgb(&picture, 32, 32)[0].abs_diff(rgb(&picture, 31, 32)[0])
    };
    assert!(
        step_at_ridge("off", "off") > 200
            && step_at_ridge("1", "2") > 200
            && step_at_ridge("1", "1") < 5
    );
}

#[test]
fn a_smoothing_group_reaches_across_materials_and_groups_but_not_to_other_objects() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    // The last two vertices are copies of the ridge's.
    let roof = "v -1 -1 0\nv 0 -1 1\nv 0 1 1\nv -1 1 0\nv 1 -1 0\nv 1 1 0\nv 0 -1 1\nv 0 1 1\n";
    let mut lit = |second: &str| {
        let model = folder.load("roof.obj", format!("{roof}s 1 # round\nf 1 2 3 4\n{second}"));
        picture_by(&mut stage, model, Light::directional([-1.0, 0.0, -1.0], Color::WHITE, 1.0))
    };
    let (smooth, creased) = (lit("f 2 5 6 3"), lit("s off\nf 2 5 6 3"));
    assert_ne!(smooth, creased);
    for (second, like) in [
        ("usemtl other\nf 2 5 6 3", &smooth),
        ("usemtl other\nf 7 5 6 8", &smooth),
        ("g other\nf 2 5 6 3", &smooth),
        ("vt 0 0\nf 2/1 5/1 6/1 3/1", &smooth),
        ("o other\nf 7 5 6 8", &creased),
    ] {
        assert_picture(&lit(second), |x, y| rgb(like, x, y));
    }
}

#[test]
fn vertex_colours_have_one_range_for_the_file() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for (own, other, seen) in [
        ("2.1 0 0", "0.2 0.4 0.6", RED),
        ("0.2 0.4 0.6", "40 0 0", [51, 102, 153]),
        ("1 1 0", "200 30 30", [1, 1, 0]),
        ("127.6 64 0", "1 1 0", [128, 64, 0]),
        ("1 1 0", "0 0 1", [255, 255, 0]),
    ] {
        let corners = CORNERS.replace('\n', &format!(" {own}\n"));
        let model = folder.load("m.obj", format!("{corners}v 0 0 0 {other}\nf 1 2 3 4"));
        assert_picture(&picture(&mut stage, model), patch(QUARTER, seen));
    }
}

#[test]
fn the_quirks_of_exporters_are_read() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    for (ending, warning) in [
        ("vt 0 0\nvn 0 0 1\nf 1/1/0 2/1/1 3/1/1 4/0/1\n", None),
        ("vn -1.#IND00 -1.#IND00 1.#QNAN0\nf 1//1 2//1 3//1 4//1\n", None),
        ("vt -nan(ind) nan\nvn 0 0 0\nf 1/1/1 2/1/1 3/1/1 4/1/1\n", None),
        ("v 1,0 1,0 0,0\nf 1 2 5 4\n", None),
        ("\u{feff}f 1 2 3 4\n", None),
        ("f 1 2 3 4\nf 1 2\nl 1\n", Some("line 6: a face or line with too few corners")),
        ("f 1 2 3 4\nsurf 0 1 0 1 1 2 3 4\n", Some("line 6: curves and surfaces")),
    ] {
        let model = folder.load("m.obj", format!("{CORNERS}{ending}"));
        match warning {
            Some(cause) => assert_warning(&model, cause),
            None => assert_eq!(model.warnings(), [""; 0]),
        }
        assert_eq!(model.count(Topology::Triangles), 2);
        assert_picture(&picture(&mut stage, model), patch(QUARTER, WHITE));
    }
}

#[test]
fn vertices_alone_are_a_point_cloud() {
    let folder = Folder::new();
    // In the middles of the pixels 8, 24 and 40, across and down.
    let at = |n: u32| (8.5 + 16.0 * n as f32) / 32.0 - 1.0;
    let cloud =
        String::from_iter((0..9).map(|n| format!("v {} {} 0 0 1 0\n", at(n % 3), -at(n / 3))));
    let model = folder.load("m.obj", format!("{cloud}v nan nan nan\n"));
    assert_eq!((model.count(Topology::Points), model.warnings().len()), (9, 0));
    assert_picture(&picture(&mut Stage::new(), model), |x, y| {
        if [x, y].iter().all(|it| [8, 24, 40].contains(it)) { GREEN } else { BLACK }
    });
    folder.write("m.mtl", "");
    assert_warning(&folder.load("m.obj", format!("mtllib m.mtl\n{cloud}")), "may be cut off");
}

#[test]
fn a_survey_keeps_its_shape_and_its_place() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let square = |[x, y]: [f64; 2]| {
        let corners = [[0.0, 0.0], [0.375, 0.0], [0.375, 0.625], [0.0, 0.625]];
        let corners = corners.map(|[right, up]| format!("v {} {} 0\n", x + right, y + up));
        // An unused vertex has no say.
        folder.load("m.obj", corners.concat() + "v 0 0 0\nf 1 2 3 4")
    };
    let far = square([510_000.0, 5_400_000.0]);
    assert_eq!(far.bounds(), [[510_000.0, 5_400_000.0, 0.0], [510_000.38, 5_400_000.5, 0.0]]);
    let placed = stage.resources.model(far.clone()).unwrap();
    let back = Transform::at(-510_000.0, -5_400_000.0, 0.0);
    let seen = stage.picture(|frame, _, _| {
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw_model(&placed, back);
    });
    assert_picture(&seen, patch([32, 12, 44, 32], WHITE));

    let near = square([100.0, 0.0]);
    let parts = stage.resources.model(near.clone()).unwrap();
    assert_eq!(parts.parts()[0].transform, Transform::IDENTITY);
    for model in [far, near, square([510_000.013, 5_400_000.21])] {
        assert_picture(&picture(&mut stage, model.centered()), patch([26, 22, 38, 42], WHITE));
    }
}

#[test]
fn polylines_and_points_are_not_faces() {
    let model = Folder::new().load("wire.obj", format!("{CORNERS}l 1 2 3 4\np 1 2\nf 1 2 3"));
    assert_eq!(
        [Topology::Triangles, Topology::Lines, Topology::Points].map(|it| model.count(it)),
        [1, 3, 2]
    );
    assert_ne!(rgb(&picture(&mut Stage::new(), model), 60, 20), BLACK);
}

#[test]
fn a_missing_library_material_or_texture_is_a_warning() {
    let folder = Folder::new();
    folder.write("here.mtl", "newmtl m\nmap_Kd gone.png\nnewmtl odd\nKd one");
    for (library, material, cause) in [
        ("gone.mtl", "m", "gone.mtl"),
        ("here.mtl", "x", "no material \"x\""),
        ("here.mtl", "m", "gone.png"),
        ("here.mtl", "odd", "`kd`"),
    ] {
        let model =
            folder.load("m.obj", format!("mtllib {library}\n{CORNERS}usemtl {material}\nf 1 2 3"));
        assert_warning(&model, cause);
        assert_eq!(model.count(Topology::Triangles), 1);
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let folder = Folder::new();
    for (ending, cause) in [
        ("f 1 2", "line 5: `f` is incomplete"),
        ("f 1/1/1 2/1/1 3/1/", "line 5: `f` is incomplete"),
        ("f 1 2 3\nv 1 2", "line 6: `v` is incomplete"),
        ("v 0,5,1 1 2", "line 5: 0,5,1 is not a number"),
        ("\nf 1 2 9", "line 6: there is no vertex 9"),
        ("f 1 2 -9", "line 5: -9 counts back"),
        ("f 0 1 2", "line 5: 0 is not a corner"),
        ("v nan 0 0\nf 1 2 5", "not a finite number"),
        ("vt 0 0", "no faces"),
        ("curv 0 1 1 2 3 4\n", "line 5: curves and surfaces are not read"),
    ] {
        let refusal = folder.refusal("m.obj", format!("{CORNERS}{ending}"));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(folder.refusal("m.obj", "").contains("empty"));
    assert!(folder.refusal("m.fbx", CORNERS).contains(".gltf, .glb or .obj"));
}

#[test]
fn altered_files_never_panic() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(24));
    let model = format!(
        "mtllib m.mtl\n{CORNERS}vt 0 1\nvn 0 0 1\ns 1\nusemtl m\nf 1/1/1 2/1/1 4/1/1 3/1/1\nf -1 -2 -3\nl 1 2"
    );
    let loaded = (0..2000).filter(|_| {
        let [model, library] =
            [&model, "newmtl m\nKd 1 0 0\nNs 9\nmap_Kd -s 1 2 x.png"].map(|text| {
                let mut bytes = text.as_bytes().to_vec();
                for _ in 0..rng.usize(..3) {
                    bytes[rng.usize(..text.len())] = rng.choice(*b"0129-/ \n\\#fve\xff").unwrap();
                }
                bytes
            });
        folder.write("m.mtl", library);
        ModelData::load(folder.write("m.obj", model)).is_ok()
    });
    assert!((500..1900).contains(&loaded.count()));
}
