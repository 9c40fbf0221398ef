//! glTF: what the public samples do not cover.

use serde_json::{Value, json};

use super::*;

const QUARTER: [u32; 4] = [32, 0, 64, 32];

/// Runs of four elements: positions, a morph, joint weights, and then an inverse bind matrix.
pub fn buffer() -> Vec<u8> {
    let positions = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let (morph, weights) = ([-2.0, 0.0, 0.0].repeat(4), [1.0, 0.0, 0.0, 0.0].repeat(4));
    let unbind = twinframe::glam::Mat4::from_translation([0.0, -3.0, 0.0].into()).to_cols_array();
    let floats: Vec<f32> = [&positions[..], &morph, &weights, &unbind].concat();
    floats.into_iter().flat_map(f32::to_le_bytes).collect()
}

/// A strip that covers the view's top right quarter, with these values changed.
pub fn square(changes: &[(&str, Value)]) -> Value {
    let floats = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let mut json = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}, {}],
        "nodes": [{"mesh": 0}, {}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "buffers": [{"uri": "data.bin", "byteLength": 224}],
        "bufferViews": [{"buffer": 0, "byteLength": 224}],
        "accessors": [
            floats(0, 4, "VEC3"), floats(48, 4, "VEC3"), floats(96, 4, "VEC4"), floats(160, 1, "MAT4"),
            {"componentType": 5121, "count": 4, "type": "VEC4"},
        ],
    });
    for (path, value) in changes {
        let place = path.split('/').fold(&mut json, |json, key| match key.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[key],
        });
        *place = value.clone();
    }
    json
}

pub fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("data.bin", buffer());
    folder
}

fn glb() -> Vec<u8> {
    let mut text = square(&[("buffers/0", json!({"byteLength": 224}))]).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [total, first, second] =
        [28 + text.len() + 224, text.len(), 224].map(|it| (it as u32).to_le_bytes());
    [&b"glTF\x02\0\0\0"[..], &total, &first, b"JSON", &text, &second, b"BIN\0", &buffer()].concat()
}

pub fn textured(uri: &str) -> [(&'static str, Value); 4] {
    [
        ("meshes/0/primitives/0/material", json!(0)),
        ("materials", json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])),
        ("textures", json!([{"source": 0}])),
        ("images", json!([{"uri": uri}])),
    ]
}

#[test]
fn nodes_skins_and_morphs_put_a_mesh_in_its_rest_pose() {
    let (mut stage, folder) = (Stage::new(), folder());
    let morph = ("meshes/0/primitives/0/targets", json!([{"POSITION": 1}]));
    let skinned = [
        (
            "nodes",
            json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 2, 0]}]),
        ),
        ("skins", json!([{"joints": [1], "inverseBindMatrices": 3}])),
        ("meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 2})),
    ];
    let nested =
        json!([{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0, "rotation": [0, 0, 1, 0]}]);
    for (changes, edges) in [
        (&[][..], QUARTER),
        (&[("scenes", json!([]))], QUARTER),
        (&[("nodes/0/mesh", json!(0.0)), ("accessors/0/count", json!(4.0))], QUARTER),
        (&[("nodes", nested)], [32, 32, 64, 64]),
        (&[morph.clone(), ("meshes/0/weights", json!([0.5]))], [0, 0, 32, 32]),
        (
            &[morph, ("meshes/0/weights", json!([0.5])), ("nodes/0/weights", json!([0.25]))],
            [16, 0, 48, 32],
        ),
        (&skinned, [32, 32, 64, 64]),
    ] {
        let model = folder.load("m.gltf", square(changes).to_string());
        assert_picture(&picture(&mut stage, model), patch(edges, WHITE));
    }
    assert_eq!(folder.load("m.gltf", square(&[("scene", json!(1))]).to_string()).part_count(), 0);
}

#[test]
fn a_skin_that_mirrors_a_mesh_leaves_its_front_in_front() {
    let (mut stage, folder) = (Stage::new(), folder());
    for (scale, edges) in [([-1, 1, 1], [0, 0, 32, 32]), ([-1, -1, 1], [0, 32, 32, 64])] {
        let model = square(&[
            ("nodes", json!([{"children": [1, 2], "scale": scale}, {"mesh": 0, "skin": 0}, {}])),
            ("skins", json!([{"joints": [2]}])),
            (
                "meshes/0/primitives/0/attributes",
                json!({"POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 2}),
            ),
        ]);
        let model = folder.load("m.gltf", model.to_string());
        assert_picture(&picture(&mut stage, model), patch(edges, WHITE));
    }
}

#[test]
fn unknown_chunks_of_a_glb_are_ignored() {
    let (mut stage, folder, plain) = (Stage::new(), Folder::new(), glb());
    for at in [plain.len(), plain.len() - 8 - buffer().len()] {
        let mut bytes = [&plain[..at], b"\x04\0\0\0NOTEabcd", &plain[at..]].concat();
        bytes[8..12].copy_from_slice(&(plain.len() as u32 + 12).to_le_bytes());
        assert_picture(&picture(&mut stage, folder.load("m.glb", bytes)), patch(QUARTER, WHITE));
    }
}

#[test]
fn quantised_positions_are_read() {
    let folder = Folder::new();
    folder.write("data.bin", [0, 0, 0, 9, 255, 0, 0, 9, 0, 255, 0, 9, 255, 255, 0, 9]);
    let model = square(&[
        ("extensionsRequired", json!(["KHR_mesh_quantization"])),
        ("buffers/0/byteLength", json!(16)),
        ("bufferViews/0", json!({"buffer": 0, "byteLength": 16, "byteStride": 4})),
        ("accessors/0/componentType", json!(5121)),
        ("accessors/0/normalized", json!(true)),
    ]);
    assert_eq!(folder.load("m.gltf", model.to_string()).bounds(), [[0.0; 3], [1.0, 1.0, 0.0]]);
}

#[test]
fn names_with_spaces_percent_signs_and_other_letters_are_found() {
    let (mut stage, folder) = (Stage::new(), folder());
    for (file, uri) in [
        ("a b.png", "a%20b.png"),
        ("c d.png", "./c d.png"),
        ("100% é.png", "100%25%20%C3%A9.png"),
        ("50%.png", "50%.png"),
        ("e%20f.png", "e%20f.png"),
        ("maps/g#1.png", r"Maps\G#1.PNG"),
    ] {
        folder.png(file, &[GREEN]);
        let model = folder.load("ünï 100%.gltf", format!("\u{feff}{:#}", square(&textured(uri))));
        assert_picture(&picture(&mut stage, model), patch(QUARTER, GREEN));
    }
}

#[test]
fn a_missing_material_or_texture_or_an_optional_extension_is_a_warning() {
    let folder = folder();
    folder.write("text.png", "not a picture");
    for (changes, cause) in [
        (&textured("gone.png")[..], "gone.png"),
        (&textured("text.png"), "text.png: this is not a PNG"),
        (&textured("x.png")[..2], "no texture 0"),
        (&textured("x.png")[..1], "no material 0"),
        (&[("extensionsUsed", json!(["KHR_materials_iridescence"]))], "KHR_materials_iridescence"),
    ] {
        let model = folder.load("m.gltf", square(changes).to_string());
        assert_warning(&model, cause);
        assert_eq!(model.count(Topology::Triangles), 2);
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let folder = folder();
    folder.write("short.bin", &buffer()[..100]);
    let endless = json!({"componentType": 5126, "count": 4_000_000_000_u64, "type": "VEC3"});
    for (path, value, cause) in [
        (
            "extensionsRequired",
            json!(["KHR_draco_mesh_compression", "KHR_gaussian_splatting"]),
            "requires KHR_gaussian_splatting,",
        ),
        ("asset/version", json!("1.0"), "glTF 1.0"),
        ("buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("buffers/0/uri", json!("short.bin"), "short.bin is cut off"),
        ("accessors/0/count", json!(u32::MAX), "reach past buffer view 0"),
        ("accessors/0", endless, "has no data for them"),
        ("nodes/0/children", json!([0]), "their own ancestors"),
        ("nodes/0/mesh", json!(7), "no mesh 7"),
        ("nodes/0/mesh", json!("a"), "nodes[0].mesh: invalid type"),
        ("nodes/0/scale", json!([1e39, 1, 1]), "not finite"),
    ] {
        let refusal = folder.refusal("m.gltf", square(&[(path, value)]).to_string());
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let folder = folder();
    for (name, whole) in [("m.glb", glb()), ("m.gltf", square(&[]).to_string().into_bytes())] {
        assert_eq!(folder.load(name, &whole).count(Topology::Triangles), 2);
        for length in 4..whole.len() {
            let refusal = folder.refusal(name, &whole[..length]);
            assert!(refusal.contains("cut off"), "{length}: {refusal}");
        }
    }
}

#[test]
fn altered_files_never_panic() {
    let (folder, mut rng) = (folder(), fastrand::Rng::with_seed(25));
    let sparse = json!({"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}});
    let primitive = json!({"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2, "JOINTS_0": 4, "WEIGHTS_0": 2}, "indices": 4});
    let rich = square(&[
        ("accessors/1/sparse", sparse),
        ("bufferViews/0/byteStride", json!(12)),
        ("meshes/0/primitives/0", primitive),
        ("nodes/0/skin", json!(0)),
        ("skins", json!([{"joints": [1], "inverseBindMatrices": 3}])),
    ]);
    let rich = rich.to_string();
    let digits = Vec::from_iter(rich.match_indices(char::is_numeric).map(|(at, _)| at));
    let loaded = (0..2000).filter(|n| {
        let mut bytes = glb();
        let (at, digit) = (rng.usize(..bytes.len()), *rng.choice(&digits).unwrap());
        bytes[at] = rng.u8(..);
        if n % 2 == 0 {
            let number = rng
                .choice(["0", "1", "2", "3", "4", "99", "4294967295", "18446744073709551615"])
                .unwrap();
            bytes = format!("{}{number}{}", &rich[..digit], &rich[digit + 1..]).into();
        }
        ModelData::load(folder.write("m.gltf", bytes)).is_ok()
    });
    assert!((200..1800).contains(&loaded.count()));
}

#[test]
fn each_minification_filter_is_the_one_that_it_names() {
    use Filter::{Linear, Nearest};
    let folder = folder();
    folder.png("a.png", &[RED, GREEN]);
    let image =
        TextureData::from(Image::load(folder.path("a.png")).unwrap()).label("a.gltf: a.png");
    for (number, within, between) in [
        (9728, Nearest, None),
        (9729, Linear, None),
        (9984, Nearest, Some(Nearest)),
        (9985, Linear, Some(Nearest)),
        (9986, Nearest, Some(Linear)),
        (9987, Linear, Some(Linear)),
    ] {
        let sampler =
            [("samplers", json!([{"minFilter": number}])), ("textures/0/sampler", json!(0))];
        let model =
            folder.load("a.gltf", square(&[&textured("a.png")[..], &sampler].concat()).to_string());
        let sampler =
            Sampler::default().min_filter(within).mipmap_filter(between.unwrap_or(within));
        assert!(
            model.textures() == [image.clone().sampler(sampler).mipmaps(between.is_some())],
            "{number}"
        );
    }
}
