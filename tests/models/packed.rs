//! Compressed glTF, and small files that claim to unpack to gigabytes.

use std::path::Path;

use meshoptimizer_rs::codec::VertexEncoding;
use serde_json::json;
use twinframe::glam::Vec3;

use super::*;

#[test]
fn meshopt_unpacks_to_the_plain_file_under_both_its_names() {
    let mut plain = Gltf::rigged();
    plain.clip((1, "translation", "LINEAR"), &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    let posed = |data: &ModelData| {
        let mut pose = Pose::new(data.tree());
        pose.sample(&data.tree().clips()[0], 0.5).unwrap();
        (pose.nodes().to_vec(), data.triangles().unwrap())
    };
    for (name, version) in [("EXT_meshopt_compression", 0), ("KHR_meshopt_compression", 1)] {
        let mut packed = plain.with_meshopt(name, VertexEncoding::new(version, 2).unwrap());
        assert_eq!(posed(&packed.load()), posed(&plain.load()));
        assert_eq!(
            posed(&packed.set("buffers/1/extensions", json!({})).load()),
            posed(&plain.load())
        );
        packed.buffer[0] = 0;
        packed.assert_refused("buffer view 0: its meshopt data is damaged");
    }
}

#[test]
fn a_small_file_that_would_unpack_to_gigabytes_is_refused() {
    let mut packed =
        Gltf::square().with_meshopt("EXT_meshopt_compression", VertexEncoding::DEFAULT);
    packed
        .set("bufferViews/0/extensions/EXT_meshopt_compression/count", 200_000_000)
        .assert_refused("buffer view 0");

    let (mut file, zeros) =
        (Gltf::square(), json!({"componentType": 5126, "count": 65_536, "type": "VEC3"}));
    let zeros = file.push("accessors", zeros);
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}}});
    file.clone().set("nodes", vec![node; 400]).assert_refused("the parts of node");

    let again = vec![json!({"attributes": {"POSITION": zeros}}); 1000];
    file.clone().set("meshes/0/primitives", again).assert_refused("mesh 0");

    let dense = file.floats(&[[1.0; 3]; 3000]);
    let targets = vec![json!({"POSITION": dense}); 9000];
    file.set(
        "meshes/0/primitives/0",
        json!({"attributes": {"POSITION": dense}, "targets": targets}),
    );
    file.assert_refused("the morph targets of mesh 0");
}

#[test]
fn both_codecs_of_basis_universal_show_their_picture() {
    let (mut stage, mut file) = (Stage::new(), Gltf::square());
    file.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]])
        .set("materials/0/pbrMetallicRoughness/baseColorTexture/index", 0)
        .set("materials/0/alphaMode", "BLEND")
        // A pixel for each texel, since the encoder's smaller levels ring.
        .set("nodes/0/scale", json!([2, 2, 2]))
        .set("textures/0/extensions/KHR_texture_basisu/source", 0)
        .set("images/0/uri", "a.ktx2")
        .set("extensionsRequired", json!(["KHR_texture_basisu"]));
    for bytes in BASIS_FILES {
        file.files.insert("a.ktx2".into(), bytes.into());
        let data = file.load();
        assert_eq!(
            (data.textures()[0].format(), data.textures()[0].levels()),
            (TextureFormat::Bc7Srgb, 6)
        );
        let picture = picture(&mut stage, data);
        for ((x, y), expected) in
            [((40, 8), RED), ((56, 8), GREEN), ((40, 24), BLUE), ((56, 24), srgb([0.5; 3]))]
        {
            let seen = rgb(&picture, x, y);
            assert!((0..3).all(|it| seen[it].abs_diff(expected[it]) <= 8), "{seen:?}");
        }
    }
}

fn framed(stage: &mut Stage, path: &Path, seconds: Option<f32>) -> Image {
    let data = ModelData::load(path).unwrap();
    assert!(
        data.warnings().iter().all(|it| it.contains("shown without KHR_materials_")),
        "{:?}",
        data.warnings()
    );
    let model = stage.resources.model(data.centered()).unwrap();
    let (mut posed, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
    seconds.into_iter().for_each(|it| pose.sample(&model.tree().clips()[0], it).unwrap());
    posed.set_pose(&pose).unwrap();
    let place = Transform::IDENTITY
        .scaled(1.0 / Vec3::from(model.bounds()[1]).length())
        .rotated([1.0, -1.0, 0.0], 0.5);
    stage.picture(|frame, _, _| posed.draw(frame, place))
}

fn lit(picture: &Image) -> usize {
    picture.bytes().chunks(4).filter(|it| it[..3] != BLACK).count()
}

#[test]
fn draco_files_look_like_their_plain_twins() {
    let (Some(packed), Some(plain)) = (test_data("gltf-packed"), test_data("gltf")) else { return };
    let (mut stage, rigged) = (Stage::new(), packed.join("RiggedSimple"));
    for (paths, seconds) in [
        ([packed.join("Box/glTF-Draco/Box.gltf"), plain.join("Box/glTF/Box.gltf")], None),
        (
            [
                rigged.join("glTF-Draco/RiggedSimple.gltf"),
                rigged.join("glTF-Binary/RiggedSimple.glb"),
            ],
            Some(1.0),
        ),
    ] {
        let [ours, twin] = paths.map(|it| framed(&mut stage, &it, seconds));
        // Draco has quantised the normals.
        let pixels = ours.bytes().chunks(4).zip(twin.bytes().chunks(4));
        let different = pixels.filter(|(a, b)| (0..3).any(|it| a[it].abs_diff(b[it]) > 4)).count();
        assert!(lit(&twin) > 300 && different <= 4, "{different} of {}", lit(&twin));
    }
}

#[test]
fn the_samples_with_basis_universal_and_with_instances_draw() {
    let Some(folder) = test_data("gltf-packed") else { return };
    let (mut stage, lamp) =
        (Stage::new(), folder.join("AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf"));
    let formats = Vec::from_iter(
        ModelData::load(&lamp).unwrap().textures().iter().map(|it| (it.format(), it.levels() > 1)),
    );
    assert_eq!(
        formats,
        [(TextureFormat::Srgba8, true), (TextureFormat::Rgba8, true), (TextureFormat::Rgba8, true)]
    );
    // It is copper, where it would be white with no textures.
    let picture = framed(&mut stage, &lamp, None);
    let copper = picture.bytes().chunks(4).filter(|it| it[0] > it[2].saturating_add(15)).count();
    assert!(copper > lit(&picture) / 3 && copper > 200, "{copper} of {}", lit(&picture));

    let cubes = folder.join("SimpleInstancing/glTF-Binary/SimpleInstancing.glb");
    assert_eq!(ModelData::load(&cubes).unwrap().count(Topology::Triangles), 125 * 12);
    assert!(lit(&framed(&mut stage, &cubes, None)) > 500);
    assert!(stage.renderer.stats().vulkan_draw_commands <= 1);
}
