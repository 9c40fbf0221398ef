//! Models that are large, or that have many of something.

use serde_json::{Value, json};

use super::gltf::{folder, square};
use super::obj::CORNERS;
use super::*;

/// The square once for each of these textures, with a material of its own.
fn with_textures(textures: Vec<Value>, images: Vec<Value>, samplers: Vec<Value>) -> Value {
    let each = |make: fn(usize) -> Value| Value::from_iter((0..textures.len()).map(make));
    square(&[
        (
            "meshes/0/primitives",
            each(|n| json!({"attributes": {"POSITION": 0}, "mode": 5, "material": n})),
        ),
        (
            "materials",
            each(|n| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": n}}})),
        ),
        ("textures", textures.into()),
        ("images", images.into()),
        ("samplers", samplers.into()),
    ])
}

/// The same for `map0.png` and so on.
fn with_maps(count: usize) -> String {
    let textures = (0..count).map(|n| json!({"source": n}));
    let images = (0..count).map(|n| json!({"uri": format!("map{n}.png")}));
    with_textures(textures.collect(), images.collect(), vec![]).to_string()
}

/// An OBJ with a face in each of the materials `m0` and so on.
fn with_materials(count: usize) -> String {
    let faces = (0..count).map(|n| format!("mtllib m.mtl\nusemtl m{n}\nf 1 2 3\n"));
    CORNERS.to_owned() + &String::from_iter(faces)
}

/// Points at the origin, but for the last, which is at 1, 2, 3.
fn cloud(folder: &Folder, points: usize, primitives: usize) -> String {
    folder.write("cloud.bin", [vec![0; 3 * (points - 1)], vec![1, 2, 3]].concat());
    let primitive = json!({"attributes": {"POSITION": 0}, "mode": 0});
    let changes = [
        ("buffers/0", json!({"uri": "cloud.bin", "byteLength": 3 * points})),
        ("bufferViews/0/byteLength", json!(3 * points)),
        (
            "accessors",
            json!([{"bufferView": 0, "componentType": 5121, "count": points, "type": "VEC3"}]),
        ),
        ("meshes/0", json!({"name": "scan", "primitives": vec![primitive; primitives]})),
    ];
    square(&changes).to_string()
}

fn assert_cloud_draws(points: usize, parts: usize) {
    let folder = Folder::new();
    let model = folder.load("m.gltf", cloud(&folder, points, 1));
    assert_eq!((model.count(Topology::Points), model.part_count()), (points, parts));
    let mut stage = Stage::new();
    let model = stage.resources.model(model).unwrap();
    // Only the last point is in view, in the middle of a pixel.
    let place = Transform::at(-1.0 + 1.0 / 64.0, -2.0 - 1.0 / 64.0, -3.0);
    let picture = stage.picture(|frame, _, _| frame.draw_model(&model, place));
    assert_picture(&picture, patch([32, 32, 33, 33], WHITE));
}

#[test]
fn a_long_list_of_points_becomes_several_meshes() {
    assert_cloud_draws((1 << 20) + 1, 2);
}

#[test]
#[ignore = "takes 40 s and 3 GB in a debug build"]
fn more_points_than_one_mesh_holds_load_and_draw() {
    assert_cloud_draws(10_400_000, 10);
}

#[test]
#[ignore = "takes 40 s and 5 GB in a debug build"]
fn thirty_three_maps_of_4096_load_and_draw() {
    let folder = folder();
    let map = png_file(4096, &[0, 255, 0, 255].repeat(4096 * 4096), &[], [&[]; 2]);
    (0..33).for_each(|n| _ = folder.write(&format!("map{n}.png"), &map));
    let model = folder.load("m.gltf", with_maps(33));
    assert_eq!(model.textures().len(), 33);
    assert_picture(&picture(&mut Stage::new(), model), patch([32, 0, 64, 32], GREEN));
}

#[test]
fn a_model_past_the_limit_is_refused_from_its_counts_and_headers() {
    let folder = folder();
    let refusal = folder.refusal("m.gltf", cloud(&folder, 1 << 20, 200));
    let gibibytes = if usize::BITS < 64 { 1 } else { 8 };
    let limit = format!("{} MiB", 1024 * gibibytes);
    assert!(refusal.contains("mesh 0 \"scan\"") && refusal.contains(&limit), "{refusal}");

    // These have no pixels, so decoding them would give warnings and no refusal.
    let mut header = Vec::new();
    drop(png::Encoder::new(&mut header, 16_384, 16_384).write_header().unwrap());
    (0..9).for_each(|n| _ = folder.write(&format!("map{n}.png"), &header));
    folder.write(
        "m.mtl",
        String::from_iter((0..9).map(|n| format!("newmtl m{n}\nmap_Kd map{n}.png\n"))),
    );
    for (name, model) in [("m.gltf", with_maps(9)), ("m.obj", with_materials(9))] {
        let refusal = folder.refusal(name, model);
        assert!(refusal.contains(&format!("map{}.png, of 1024 MiB", gibibytes - 1)), "{refusal}");
    }
    if gibibytes == 8 {
        assert_eq!(folder.load("m.gltf", with_maps(7)).warnings().len(), 7);
    }
}

#[test]
fn one_picture_is_one_texture_however_often_it_is_named() {
    let folder = folder();
    folder.png("map.png", &[GREEN]);
    let file = std::fs::read(folder.path("map.png")).unwrap();
    let url = String::from_iter(file.iter().map(|byte| format!("%{byte:02x}")));
    let images: [&dyn Fn(usize) -> Value; 3] = [
        &|n| json!({"uri": "./".repeat(n) + ["map.png", "MAP.png", "map%2Epng"][n % 3]}),
        &|_| json!({"uri": format!("data:image/png,{url}")}),
        &|n| json!({"bufferView": 1 + n % 2}),
    ];
    for (image, wraps) in images.into_iter().flat_map(|it| [(it, 1), (it, 2)]) {
        let textures = (0..100).map(|n| json!({"source": n, "sampler": n}));
        let samplers = (0..100).map(|n| json!({"wrapS": ([10497, 33071][n % wraps])}));
        let mut model =
            with_textures(textures.collect(), (0..100).map(image).collect(), samplers.collect());
        let view = json!({"buffer": 1, "byteLength": file.len()});
        model["bufferViews"].as_array_mut().unwrap().extend([view.clone(), view]);
        model["buffers"].as_array_mut().unwrap().push(json!({"uri": "map.png", "byteLength": 1}));

        let model = folder.load("m.gltf", model.to_string());
        assert_eq!((model.textures().len(), model.warnings().len()), (1, 0));
    }
}

#[test]
fn thousands_of_materials_and_warnings_are_each_kept_once() {
    const COUNT: usize = 3000;
    let folder = folder();
    let load = |settings: fn(usize) -> String| {
        folder.write("m.mtl", String::from_iter((0..COUNT).map(settings)));
        folder.load("m.obj", with_materials(COUNT).repeat(2))
    };
    assert_eq!(load(|n| format!("newmtl other{n}\n")).warnings().len(), COUNT);
    assert_eq!(load(|n| format!("newmtl m{n}\nmap_Kd {n}.png\n")).warnings().len(), COUNT);
    assert_eq!(folder.load("m.gltf", with_maps(COUNT)).warnings().len(), COUNT);

    let stage = Stage::new();
    let _model = stage.resources.model(load(|n| format!("newmtl m{n}\nNs {}\n", n / 30))).unwrap();
    // The stage has a mesh and an effect of its own.
    let counts = format!("{} meshes, {} effects", COUNT + 1, COUNT + 1);
    assert!(format!("{:?}", stage.resources).contains(&counts), "{:?}", stage.resources);
}
