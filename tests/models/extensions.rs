//! glTF's extensions for materials and instances, and generated tangents.

use serde_json::json;
use twinframe::bytemuck::pod_collect_to_vec;

use super::*;

const SQUARE: [u32; 4] = [32, 16, 48, 32];
/// Upright: glTF counts down the picture.
const UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]];

/// The square, with a texture of one texel for each of these.
fn textured(texels: &[[u8; 4]]) -> Gltf {
    let mut file = Gltf::square();
    for (number, texel) in texels.iter().enumerate() {
        file.files.insert(format!("{number}.png"), png_file(1, texel, &[], [&[]; 2]));
        file.push("images", json!({"uri": format!("{number}.png")}));
        file.push("textures", json!({"source": number}));
    }
    file.attribute("TEXCOORD_0", &UVS).clone()
}

#[test]
fn webp_is_taken_before_the_picture_that_stands_in_for_it() {
    let (mut file, mut webp) = (textured(&[[255, 0, 0, 255]]), std::io::Cursor::new(Vec::new()));
    image::RgbImage::from_pixel(1, 1, GREEN.into())
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    file.files.insert("g.webp".into(), webp.into_inner());
    file.set("images/1", json!({"uri": "g.webp"}))
        .set("textures/0/extensions/EXT_texture_webp/source", 1)
        .set("extensionsRequired", json!(["EXT_texture_webp"]))
        .set("materials/0/pbrMetallicRoughness/baseColorTexture/index", 0);
    assert_picture(&picture(&mut Stage::new(), file.load()), patch(SQUARE, GREEN));
}

#[test]
fn specular_glossiness_looks_as_its_metallic_roughness_twin_does() {
    let mut stage = Stage::new();
    let mut shown = |material| {
        let data =
            textured(&[[0, 255, 0, 255], [255, 188, 0, 102]]).set("materials/0", material).load();
        rgb(
            &picture_by(&mut stage, data, Light::directional([0.0, -0.6, -1.0], Color::WHITE, 0.5)),
            40,
            24,
        )
    };
    let (green, gold, black) = (json!({"index": 0}), json!({"index": 1}), json!([0, 0, 0, 1]));
    for (old, color, metallic) in [
        (
            json!({"diffuseTexture": green, "specularFactor": [0, 0, 0], "glossinessFactor": 0.4}),
            [0.0, 1.0, 0.0],
            0,
        ),
        (
            json!({"diffuseFactor": black, "specularFactor": [1, 0.503, 0], "glossinessFactor": 0.4}),
            [1.0, 0.503, 0.0],
            1,
        ),
        (json!({"diffuseFactor": black, "specularGlossinessTexture": gold}), [1.0, 0.503, 0.0], 1),
        (
            json!({"diffuseTexture": green, "specularGlossinessTexture": gold, "specularFactor": [0.04, 0.04, 0.04]}),
            [0.0, 1.0, 0.0],
            0,
        ),
    ] {
        let color = [color[0], color[1], color[2], 1.0];
        let twin = shown(
            json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": 0.6}}),
        );
        assert!(twin[1] > 60);
        assert_near(
            shown(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}})),
            twin,
        );
    }
}

#[test]
fn a_diffuse_map_is_shared_by_tints_and_outlives_a_damaged_specular_map() {
    let mut file = textured(&[[0, 255, 0, 255], [0; 4]]);
    for (number, red) in [0.2, 0.4].into_iter().enumerate() {
        let old = json!({"diffuseTexture": {"index": 0}, "diffuseFactor": [red, 1, 1, 1], "specularFactor": [0.2, 0.2, 0.2]});
        file.set(
            &format!("materials/{number}"),
            json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}),
        );
    }
    file.set("meshes/0/primitives/1", file.json["meshes"][0]["primitives"][0].clone())
        .set("meshes/0/primitives/0/material", 1);
    assert_eq!(file.load().textures().len(), 1);

    file.files.insert("1.png".into(), b"no picture".into());
    file.set("materials/0/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture/index", 1);
    let data = file.try_load().unwrap();
    assert_warning(&data, "1.png");
    assert_eq!((data.textures().len(), data.tree().materials()[1].metallic), (1, 0.0));
}

#[test]
fn another_material_is_placed_as_the_files_own_was() {
    let (mut stage, mut file) = (Stage::new(), textured(&[[0; 4]]));
    let placed = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [0, 0], "offset": [0.75, 0.5]}}});
    let model = stage
        .resources
        .model(file.set("materials/0/pbrMetallicRoughness/baseColorTexture", placed).load())
        .unwrap();
    let halves =
        stage.texture(Image::new([2, 1], vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap().into());
    let copy = model.with_material("white", Material::unlit().color_map(&halves)).unwrap();
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_model(&copy, Transform::IDENTITY)),
        patch(SQUARE, BLUE),
    );
}

#[test]
fn a_huge_fan_with_a_normal_map_loads_on_a_small_stack() {
    let mut file = textured(&[[128, 128, 255, 255]]);
    let rim = (0..20_000).map(|it| (it as f32 * 3e-4).sin_cos()).map(|(y, x)| [x, y, 0.0]);
    let points = Vec::from_iter([[0.0; 3]].into_iter().chain(rim));
    file.attribute("POSITION", &points)
        .attribute("TEXCOORD_0", &points)
        .attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; points.len()]);
    file.set("meshes/0/primitives/0/mode", 6)
        .set("materials/0", json!({"normalTexture": {"index": 0}}));
    let load = std::thread::Builder::new().stack_size(1 << 19).spawn(move || file.load());
    assert_eq!(load.unwrap().join().unwrap().count(Topology::Triangles), 19_999);
}

#[test]
fn each_variant_has_its_materials_and_the_files_own_elsewhere() {
    let (mut stage, mut file) = (Stage::new(), Gltf::rigged());
    let names = ["red", "plain"].map(|it| json!({"name": it}));
    file.set("materials/1", file.json["materials"][0].clone())
        .set("materials/1/pbrMetallicRoughness/baseColorFactor", json!([1, 0, 0, 1]))
        .set("extensions/KHR_materials_variants/variants", json!(names))
        .set(
            "meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0",
            json!({"material": 1, "variants": [0]}),
        );
    let model = stage.resources.model(file.load()).unwrap();
    let red = model.variant("red").unwrap();
    for (copy, color) in [(&model, WHITE), (&red, RED), (&red.variant("plain").unwrap(), WHITE)] {
        assert_picture(
            &stage.picture(|frame, _, _| frame.draw_model(copy, Transform::IDENTITY)),
            patch(SQUARE, color),
        );
        assert_picture(
            &stage.picture(|frame, _, _| PosedModel::new(copy).draw(frame, Transform::IDENTITY)),
            patch(SQUARE, color),
        );
    }
    let flat = model.flat(Color::BLUE).unwrap().variant("red").unwrap();
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_model(&flat, Transform::IDENTITY)),
        patch(SQUARE, BLUE),
    );
    assert!(model.variant("blue").unwrap_err().to_string().ends_with(r#"it has "red", "plain""#));
}

#[test]
fn instances_are_placed_within_their_node_and_move_with_it() {
    let (mut stage, mut file) = (Stage::new(), Gltf::square());
    let (places, scales) =
        (file.floats(&[[0.0; 3], [-1.0, 0.0, 0.0]]), file.floats(&[[1.0; 3], [0.5; 3]]));
    file.set(
        "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
        json!({"TRANSLATION": places, "SCALE": scales}),
    );
    let model =
        stage.resources.model(file.set("nodes/0/translation", json!([0, 0.5, 0])).load()).unwrap();
    let (mut posed, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
    pose.nodes_mut()[0].translation.y = 0.0;
    posed.set_pose(&pose).unwrap();
    let both = |top| {
        move |x, y| {
            let is_lit =
                inside([32, top, 48, top + 16], x, y) || inside([0, top + 8, 8, top + 16], x, y);
            if is_lit { WHITE } else { BLACK }
        }
    };
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_model(&model, Transform::IDENTITY)),
        both(0),
    );
    assert_picture(&stage.picture(|frame, _, _| posed.draw(frame, Transform::IDENTITY)), both(16));
}

#[test]
fn a_normal_map_gets_tangents_that_follow_its_coordinates() {
    let tangents = |uvs: [[f32; 2]; 4], material| {
        let data = textured(&[[128, 128, 255, 255]])
            .attribute("TEXCOORD_0", &uvs)
            .set("materials/0", material)
            .load();
        let vertices = pod_collect_to_vec::<_, ModelVertex>(
            data.meshes_of(0).next().unwrap().0.vertex_bytes(),
        );
        assert!(vertices.iter().all(|it| it.tangent == vertices[0].tangent));
        vertices[0].tangent
    };
    let bumpy = || json!({"normalTexture": {"index": 0}});
    assert_eq!(tangents(UVS, bumpy()), [127, 0, 0, 127]);
    assert_eq!(tangents(UVS.map(|[u, v]| [1.0 - u, v]), bumpy()), [-127, 0, 0, -127]);
    assert_eq!(tangents(UVS.map(|[u, v]| [1.0 - v, u]), bumpy()), [0, 127, 0, 127]);
    assert_eq!(tangents(UVS, json!({})), [0; 4]);
}

/// Blender, whose tangents are MikkTSpace's, wrote this file's.
#[test]
fn generated_tangents_are_those_that_an_exporter_writes() {
    let Some(folder) = test_data("looks") else { return };
    let bytes = std::fs::read(folder.join("NormalTangentMirrorTest.glb")).unwrap();
    let mut without = bytes.clone();
    let at = bytes.windows(7).position(|it| it == b"TANGENT").unwrap();
    without[at] = b'_';
    let [given, generated] = [bytes, without].map(|it| {
        let data = ModelData::decode("a.glb", &it, |_| unreachable!()).unwrap();
        let mesh =
            (0..data.tree().nodes().len()).find_map(|it| data.meshes_of(it).next()).unwrap().0;
        let vertices = pod_collect_to_vec::<_, ModelVertex>(mesh.vertex_bytes());
        Vec::from_iter(mesh.indices().map(|it| vertices[it as usize].tangent))
    });
    let is_off = |(a, b): &([i8; 4], [i8; 4])| (0..4).any(|it| a[it].abs_diff(b[it]) > 1);
    assert!(given.len() > 10_000);
    assert_eq!(given.into_iter().zip(generated).filter(is_off).count(), 0);
}
