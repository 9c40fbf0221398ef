//! What `diff` calls the fields of a capture: the manual's words, and not the file's.

use serde_json::{Map, Value};

/// The rest are called as they are named, with spaces.
const TERMS: [(&str, &str); 40] = [
    ("world_to_camera", "camera's view matrix"),
    ("camera_to_projected", "camera's projection"),
    ("camera_2d", "2D camera"),
    ("made_for", "size that it was enlarged from"),
    ("system_seconds", "system time"),
    ("simulation_seconds", "simulation time"),
    ("corner", "position"),
    ("edges", "size and rotation"),
    ("source", "source rectangle"),
    ("spirv", "SPIR-V"),
    ("geometry", ""),
    ("details", ""),
    ("state", ""),
    ("items", ""),
    ("parameters", "material"),
    ("compare", "depth test"),
    ("follows_view", "depth test follows the view"),
    ("culls_front", "culls front faces"),
    ("only_for_color", "unused for depth"),
    ("more_targets", "further targets"),
    ("queue", "scene or frozen queue"),
    ("draws_before", "place among the draws"),
    ("sprites_before", "place among the sprites"),
    ("starts", "first draw, sprite and scene"),
    ("detail", "eye for levels of detail"),
    ("lighting_parts", "kinds of lighting"),
    ("lighting", "sky, shadows and fog"),
    ("transient", "transient geometry"),
    ("call", "draw call"),
    ("commands", "indirect commands"),
    ("has_short_indices", "16-bit indices"),
    ("values", "own values"),
    ("bounds", "bounding sphere"),
    ("number", "binding"),
    ("blends", "targets' blending"),
    ("masks", "colour masks"),
    ("magnify", "magnification filter"),
    ("minify", "minification filter"),
    ("part", "part of"),
    ("blends_in_srgb", "blending in sRGB"),
];

/// It is empty for one that only groups others.
pub(super) fn term(field: &str) -> String {
    let plain = || {
        ["is_", "has_"]
            .iter()
            .fold(field, |it, start| it.strip_prefix(start).unwrap_or(it))
            .replace('_', " ")
    };
    TERMS.iter().find(|it| it.0 == field).map_or_else(plain, |it| it.1.into())
}

/// Splits a transform's rows into its position and the rest.
pub(super) fn split_transform(fields: &mut Map<String, Value>) {
    let Some(Value::Array(mut rows)) = fields.remove("transform") else { return };
    let position = rows.iter_mut().filter_map(|row| row.as_array_mut()?.pop()).collect();
    fields.insert("position".into(), Value::Array(position));
    fields.insert("rotation_and_scale".into(), Value::Array(rows));
}

/// A shape has its own numbers, packed, where a picture has its source rectangle. They are only summed up.
pub(super) fn name_shape(sprite: &mut Map<String, Value>) {
    let material = sprite.get("material").and_then(Value::as_str).unwrap_or_default();
    if material.split(", ").any(|it| it == "shape")
        && let Some(numbers) = sprite.remove("source")
    {
        let checksum = crc32fast::hash(numbers.to_string().as_bytes());
        sprite.insert("shape".into(), format!("#{checksum:08x}").into());
    }
}

pub(super) fn show(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(it) => if *it { "on" } else { "off" }.into(),
        Value::String(text) => text.clone(),
        Value::Number(it) => it.to_string(),
        Value::Array(parts) => format!("[{}]", Vec::from_iter(parts.iter().map(show)).join(",")),
        Value::Object(fields) => {
            let given = fields.iter().filter(|it| !it.1.is_null() && *it.1 != false);
            let said = given
                .map(|(key, value)| format!("{} {}", term(key), show(value)).trim().to_owned());
            format!("({})", Vec::from_iter(said).join(", "))
        }
    }
}
