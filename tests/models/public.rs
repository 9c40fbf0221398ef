//! Khronos's sample models, and OBJ files from many exporters.

use std::path::Path;

use serde_json::Value;
use twinframe::glam::Vec3;

use super::*;

/// Checks its count, and that it shows.
fn check(stage: &mut Stage, path: &Path, triangles: usize) {
    let data = ModelData::load(path).unwrap();
    assert_eq!(data.count(Topology::Triangles), triangles, "{}", path.display());
    assert_eq!(
        data.warnings().len(),
        usize::from(path.ends_with("map-bump.obj")),
        "{:?}",
        data.warnings()
    );
    let [min, max] = data.bounds().map(Vec3::from);
    let framing = Transform::IDENTITY.scaled(2.0 / min.distance(max))
        * Transform::IDENTITY.translated(-min.midpoint(max));
    let model = stage.resources.model(data).unwrap();
    let picture = stage.picture(|frame, _, _| {
        frame.set_background([1.0, 0.0, 1.0]);
        frame.draw_model(&model, Transform::IDENTITY.rotated([1.0, -1.0, 0.0], 0.5) * framing);
    });
    assert!(
        picture.bytes().chunks(4).any(|pixel| pixel != [255, 0, 255, 255]),
        "{}",
        path.display()
    );
}

/// The triangles under a node, from the JSON alone.
fn triangles_under(json: &Value, node: &Value) -> usize {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let item = |kind: &str, index: &Value| {
        index.as_u64().map_or(&Value::Null, |n| &json[kind][n as usize])
    };
    let own = list(&item("meshes", &node["mesh"])["primitives"]).into_iter().map(|primitive| {
        let corners = primitive.get("indices").unwrap_or(&primitive["attributes"]["POSITION"]);
        let corners = item("accessors", corners)["count"].as_u64().unwrap() as usize;
        match primitive["mode"].as_u64().unwrap_or(4) {
            4 => corners / 3,
            5 | 6 => corners - 2,
            _ => 0,
        }
    });
    let below = [list(&node["children"]), list(&node["nodes"])].concat();
    own.chain(below.iter().map(|child| triangles_under(json, item("nodes", child)))).sum()
}

#[test]
fn every_gltf_sample_has_its_triangles_and_draws() {
    let Some(folder) = test_data("gltf") else { return };
    let (mut stage, paths) = (Stage::new(), files(&folder, &["gltf", "glb"]));
    assert!(paths.len() >= 22);
    for path in paths {
        let bytes = std::fs::read(&path).unwrap();
        let text = if bytes.starts_with(b"glTF") { &bytes[20..] } else { &bytes };
        let json: Value =
            serde_json::Deserializer::from_slice(text).into_iter().next().unwrap().unwrap();
        let scene = &json["scenes"][json["scene"].as_u64().unwrap_or(0) as usize];
        check(&mut stage, &path, triangles_under(&json, scene));
    }
}

#[test]
fn every_obj_sample_has_its_triangles_and_draws() {
    let Some(folder) = test_data("obj") else { return };
    let (mut stage, paths) = (Stage::new(), files(&folder, &["obj"]));
    assert!(paths.len() >= 13);
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let faces = text.lines().filter(|line| line.starts_with("f "));
        check(&mut stage, &path, faces.map(|face| face.split_whitespace().count() - 3).sum());
    }
}
