//! What can be read of a model, and models that come from memory.

use std::io::ErrorKind;

use serde_json::json;
use twinframe::LightKind;
use twinframe::glam::Vec3;

use super::*;

#[test]
fn nodes_meshes_materials_lights_cameras_and_extras_are_found_by_name() {
    let mut file = Gltf::rigged();
    let spot = json!({"name": "lamp", "type": "spot", "color": [1, 0, 0], "intensity": 40, "spot": {"outerConeAngle": 0.5}});
    file.set("extensions/KHR_lights_punctual/lights/0", spot)
        .set("extensionsRequired", json!(["KHR_lights_punctual"]))
        .set("nodes/1/extensions/KHR_lights_punctual/light", 0)
        .set("nodes/1/extras", json!({"mass": 2.0}))
        .set(
            "nodes/3",
            json!({"name": "eye", "camera": 0, "translation": [0, 0, 5], "scale": [2, 2, 2]}),
        )
        .set("cameras/0", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}))
        .set("materials/0/extras", "soft")
        .set("extras", json!([1]));
    let data = file.load();
    let tree = data.tree();
    let [root, tip] = ["root", "tip"].map(|it| tree.find_node(it).unwrap());
    let node = &tree.nodes()[tip];
    assert_eq!((node.parent, node.transform), (Some(root), Transform::at(0.0, 0.5, 0.0)));
    assert_eq!(
        (&tree.nodes()[root].subtree, node.extras.as_deref()),
        (&(root..tip + 1), Some(r#"{"mass":2.0}"#))
    );
    let mesh = tree.mesh("quad").unwrap();
    assert_eq!((&mesh.nodes[..], &mesh.morph_targets[..]), (&[0][..], &["wide".to_owned()][..]));
    assert_eq!(Vec::from_iter(data.meshes_of(0).map(|it| it.0.index_count())), [6]);
    assert_eq!(
        (tree.material("white").unwrap().extras.as_deref(), tree.extras()),
        (Some("\"soft\""), Some("[1]"))
    );

    let lamp = tree.light("lamp").unwrap();
    assert_eq!(
        (lamp.node, lamp.intensity, lamp.color.to_bytes(), lamp.range),
        (tip, 40.0, [255, 0, 0, 255], None)
    );
    assert!(matches!(lamp.kind, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5, .. }));
    let expected =
        Camera::perspective(1.0, 0.5, f32::INFINITY).placed(Transform::at(0.0, 0.0, 5.0));
    assert_eq!(tree.camera("eye").unwrap().camera, expected);
    assert_eq!(
        tree.clip("run").unwrap_err().to_string(),
        "the model has no animation \"run\"; it has none with a name"
    );

    assert_warning(
        &file.set("cameras/0/perspective/znear", 0).try_load().unwrap(),
        "camera 0 is left out",
    );
}

#[test]
fn triangles_for_physics_are_placed_and_keep_their_fronts_under_a_mirror() {
    let data = Gltf::square().set("nodes/1", json!({"mesh": 0, "scale": [-2, 1, 1]})).load();
    let all = data.triangles().unwrap();
    let area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|it| Vec3::from(all.positions[it as usize]));
        (b - a).cross(c - a).z / 2.0
    };
    assert_eq!(Vec::from_iter(all.triangles.iter().map(area)), [0.125, 0.125, 0.25, 0.25]);
}

#[test]
fn a_model_in_memory_asks_for_each_file_that_it_names_once_and_reads_no_disk() {
    let obj =
        "mtllib m/a.mtl\no sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 3 2";
    let mtl = "newmtl a\nmap_Kd ..\\t\\a.png\nmap_Ke ../../Cargo.toml\nnewmtl b\nmap_Kd ../t/a.png\nmap_Ke ../../../b.png";
    let mut asked = Vec::new();
    let data = ModelData::decode("ships/sloop.obj", obj.as_bytes(), |path| {
        asked.push(path.to_owned());
        match path {
            "ships/m/a.mtl" => Ok(mtl.into()),
            "ships/t/a.png" => Ok(png_file(1, &[9; 4], &[], [&[]; 2])),
            _ => Err(ErrorKind::NotFound.into()),
        }
    });
    let data = data.unwrap();
    assert_eq!(asked, ["ships/m/a.mtl", "ships/t/a.png", "Cargo.toml"]);
    assert_eq!((data.textures().len(), data.warnings().len()), (1, 2));
    assert!(data.warnings()[1].contains("above the folder"));
    assert_eq!(
        (data.tree().nodes().len(), data.meshes_of(data.tree().find_node("sail").unwrap()).count()),
        (1, 2)
    );
}

#[test]
fn generated_levels_of_detail_are_drawn_by_a_scene_and_change_few_pixels() {
    let mut stage = Stage::new();
    let vertex = "layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
        TF_BUFFER(0) buffer Used { uint used[]; };
        void main() { gl_Position = tf_local_to_clip(at); color = vec4(1); atomicAdd(used[0], 1); }";
    let mut draw = |data: MeshData, scale: f32| {
        let (used, scene) = (stage.buffer(&[0_u32]), stage.resources.scene("").unwrap());
        let effect = stage.effect(
            with_vertex_shader::<ModelVertex>(vertex).buffer(0, &used).frustum_culling(true),
        );
        scene.insert(&stage.mesh(data), &effect, Transform::IDENTITY.scaled(scale)).unwrap();
        let vertices = stage.words(&used, |frame| frame.draw_scene(&scene))[0];
        let picture = stage.picture(|frame, _, _| frame.draw_scene(&scene));
        (vertices, picture.bytes().chunks(4).filter(|it| it[0] > 0).count())
    };
    let (fine, coarse) =
        (MeshData::lit_sphere(1.0), MeshData::lit_sphere(1.0).generate_levels_of_detail().unwrap());
    assert_eq!(fine.index_count(), coarse.index_count());
    let [whole, near, far] =
        [(&fine, 1.0), (&coarse, 1.0), (&coarse, 0.1)].map(|it| draw(it.0.clone(), it.1));
    assert!(near.1 * 100 > whole.1 * 96 && far.1 > 20, "{whole:?} {near:?} {far:?}");
    assert!(far.0 * 4 < whole.0 && far.0 < near.0, "{whole:?} {near:?} {far:?}");
    assert_eq!(
        walker().generate_levels_of_detail().unwrap().count(Topology::Triangles),
        walker().count(Topology::Triangles)
    );
}
