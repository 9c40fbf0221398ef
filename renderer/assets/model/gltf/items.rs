//! glTF's lights and cameras. One that is wrong is left out, with a warning.

use std::f32::consts::FRAC_PI_4;

use gltf::json::Value;

use super::document::{Document, extras, index, name, number};
use super::nodes::Nodes;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::data::{LightKind, ModelCamera, ModelLight};
use crate::renderer::math::{Camera, Color, Size};

pub(super) fn read(document: &Document, nodes: &Nodes, builder: &mut Builder) -> Read<()> {
    let json = &document.json;
    for &old in &nodes.in_scene {
        let (node, written) = (nodes.number(old)?, &json["nodes"][old]);
        let name_of = |item: &Value| {
            String::from(
                [name(item), name(written)].into_iter().find(|it| !it.is_empty()).unwrap_or(""),
            )
        };
        if let Some(which) = index::<()>(&written["extensions"]["KHR_lights_punctual"]["light"]) {
            let item = &json["extensions"]["KHR_lights_punctual"]["lights"][which.value()];
            builder.reserve_unpacked("its lights", item.to_string().len() as u64)?;
            match light(item, name_of(item), node) {
                Some(light) => builder.tree.lights.push(light),
                None => builder.warn(format_args!(
                    "light {which} is left out: it is missing, or of no known type"
                )),
            }
        }
        if let Some(which) = index::<()>(&written["camera"]) {
            let item = &json["cameras"][which.value()];
            builder.reserve_unpacked("its cameras", item.to_string().len() as u64)?;
            match projection(item) {
                Ok(camera) => {
                    let mut camera =
                        ModelCamera { name: name_of(item), node, camera, extras: extras(item) };
                    camera.place(builder.tree.nodes[node].transform);
                    builder.tree.cameras.push(camera);
                }
                Err(cause) => builder.warn(format_args!("camera {which} is left out: {cause}")),
            }
        }
    }
    Ok(())
}

fn light(item: &Value, name: String, node: usize) -> Option<ModelLight> {
    let kind = match item["type"].as_str()? {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot {
            inner_angle: number(&item["spot"]["innerConeAngle"], 0.0),
            outer_angle: number(&item["spot"]["outerConeAngle"], FRAC_PI_4),
        },
        _ => return None,
    };
    let color = Color::from_linear([0, 1, 2, 3].map(|it| number(&item["color"][it], 1.0)));
    let (intensity, range) =
        (number(&item["intensity"], 1.0), item["range"].as_f64().map(|it| it as f32));
    Some(ModelLight { name, node, kind, color, intensity, range, extras: extras(item) })
}

/// The view gives the width.
fn projection(item: &Value) -> Result<Camera, &'static str> {
    let kind = item["type"].as_str().unwrap_or("");
    let of = |key: &str, default| number(&item[kind][key], default);
    let camera = match kind {
        "perspective" => {
            Camera::perspective(of("yfov", 0.0), of("znear", 0.0), of("zfar", f32::INFINITY))
        }
        "orthographic" => {
            Camera::orthographic(2.0 * of("ymag", 0.0).abs(), of("znear", 0.0), of("zfar", 0.0))
        }
        _ => return Err("it is missing, or of no known type"),
    };
    camera.matrices(Size::new(1, 1)).map(|_| camera)
}
