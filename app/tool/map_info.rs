//! `twinframe info` of a Tiled map.

use serde_json::{Value, json};
use twinframe::{
    MapContent, MapData, MapLayer, MapObject, MapProperties, MapProperty, MapShape, Size, printable,
};

pub fn describe(map: &MapData, json: bool) -> String {
    let (Size { width, height }, cell) = (map.size, map.grid.cell_rect([0, 0]));
    let orientation = format!("{:?}", map.grid.orientation()).to_lowercase();
    if json {
        let info = json!({
            "kind": "map", "width": width, "height": height, "layers": map.layers.len(), "objects": map.objects().count(),
            "tile_width": cell.width as u32, "tile_height": cell.height as u32, "orientation": orientation,
            "infinite": map.is_infinite, "tile_sets": map.tile_sets, "properties": properties(&map.properties),
            "layer_list": Vec::from_iter(map.layers.iter().map(layer)), "warnings": map.warnings,
        });
        return format!("{info:#}\n");
    }
    let mut lines = vec![
        "kind         map".into(),
        format!("width        {width}"),
        format!("height       {height}"),
        format!("tile         {}x{}", cell.width, cell.height),
        format!("orientation  {orientation}{}", if map.is_infinite { ", infinite" } else { "" }),
        format!("layers       {}", map.layers.len()),
        format!("objects      {}", map.objects().count()),
    ];
    lines.extend(
        map.tile_sets
            .iter()
            .map(|(name, first)| format!("tile set     \"{name}\", from number {first}")),
    );
    lines.extend(map.layers.iter().enumerate().map(|(number, it)| {
        let ((kind, count), hidden) = (contents(it), if it.is_visible { "" } else { ", hidden" });
        format!("layer {number:<6} \"{}\": {count} {kind}{hidden}", it.name)
    }));
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn contents(layer: &MapLayer) -> (&'static str, usize) {
    match &layer.content {
        MapContent::Tiles(cells) => ("tiles", cells.tiles().count()),
        MapContent::Objects(objects) => ("objects", objects.len()),
        other => ("image", matches!(other, MapContent::Image { picture: Some(_), .. }).into()),
    }
}

fn layer(layer: &MapLayer) -> Value {
    let (kind, count) = contents(layer);
    let objects = if let MapContent::Objects(all) = &layer.content { &all[..] } else { &[] };
    json!({
        "name": layer.name, "groups": layer.groups, "class": layer.class, "kind": kind, "count": count,
        "visible": layer.is_visible, "offset": layer.offset.map(number), "parallax": layer.parallax.map(number),
        "properties": properties(&layer.properties), "objects": Vec::from_iter(objects.iter().map(object)),
    })
}

fn object(object: &MapObject) -> Value {
    let shape = match object.shape {
        MapShape::Polygon(_) => "polygon".into(),
        MapShape::Polyline(_) => "polyline".into(),
        MapShape::Tile(_) => "tile".into(),
        MapShape::Text { .. } => "text".into(),
        ref plain => format!("{plain:?}").to_lowercase(),
    };
    json!({
        "id": object.id, "name": object.name, "class": object.class, "shape": shape, "position": object.position.map(number),
        "size": object.size.map(number), "properties": properties(&object.properties),
    })
}

fn properties(all: &MapProperties) -> Value {
    all.iter().map(|(name, it)| (name.clone(), property(it))).collect()
}

fn property(value: &MapProperty) -> Value {
    match value {
        MapProperty::Bool(it) => json!(it),
        MapProperty::Int(it) => json!(it),
        MapProperty::Float(it) => number(*it),
        MapProperty::Object(id) => json!(id),
        // As Tiled writes it, with the alpha first.
        MapProperty::Color(it) => {
            json!(format!("#{:08x}", u32::from_be_bytes(it.to_bytes()).rotate_right(8)))
        }
        MapProperty::List(all) => all.iter().map(property).collect(),
        MapProperty::Class(_, members) => properties(members),
        other => json!(other.as_str()),
    }
}

/// Without the digits that an `f32` gains as it is widened.
fn number(number: f32) -> Value {
    json!(number.to_string().parse::<f64>().ok())
}
