//! `twinframe info`.

use std::path::Path;

use serde::Serialize;
use twinframe::prelude::*;
use twinframe::{Capture, SpriteData, printable};

use crate::common::{
    has_extension, is_atlas, is_map, is_model, load_atlas, load_map, load_model, warn,
};
use crate::{atlas_info, map_info};

/// Of one kind, in the text.
const MOST_NAMES: usize = 100;

#[derive(Serialize)]
struct ModelInfo<'a> {
    kind: &'static str,
    triangles: usize,
    lines: usize,
    points: usize,
    parts: usize,
    textures: usize,
    nodes: usize,
    lights: usize,
    cameras: usize,
    animations: Vec<AnimationInfo<'a>>,
    variants: &'a [String],
    /// Those that are not empty.
    node_names: Vec<&'a str>,
    material_names: Vec<&'a str>,
    /// The lowest and the highest corner.
    bounds: [[f32; 3]; 2],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct AnimationInfo<'a> {
    name: &'a str,
    seconds: f32,
}

pub fn describe(
    file: &Path,
    (root, frame): (Option<&Path>, Option<usize>),
    json: bool,
) -> GameResult<String> {
    if Capture::is_capture_file(file) || has_extension(file, &["tfcap"]) {
        capture(file, frame, json)
    } else if TextureData::is_texture_file(file) {
        texture(file, json)
    } else if is_model(file) {
        model(&load_model(file, root)?, json)
    } else if is_map(file) {
        Ok(map_info::describe(&load_map(file, root)?, json))
    } else if is_atlas(file) {
        Ok(atlas_info::describe(&load_atlas(file, root)?, json))
    } else {
        image(file, json)
    }
}

fn capture(file: &Path, frame: Option<usize>, json: bool) -> GameResult<String> {
    let info = crate::captures::load_frame(file, frame)?.info();
    let mut object = serde_json::to_value(&info)?;
    object["kind"] = "capture".into();
    Ok(if json { format!("{object:#}\n") } else { format!("{info}\n") })
}

fn image(file: &Path, json: bool) -> GameResult<String> {
    let sprite = SpriteData::load(file)?;
    let (Size { width, height }, [x_offs, y_offs]) = (sprite.image().size(), sprite.offset());
    let (kind, mask, warnings) = ("image", sprite.mask().is_some(), sprite.warnings());
    warnings.iter().for_each(warn);
    if json {
        let info = serde_json::json!({
            "kind": kind, "width": width, "height": height, "x_offs": x_offs, "y_offs": y_offs,
            "mask": mask, "warnings": warnings,
        });
        return Ok(format!("{info:#}\n"));
    }
    Ok(format!(
        "kind    {kind}\n\
         width   {width}\n\
         height  {height}\n\
         x_offs  {x_offs}\n\
         y_offs  {y_offs}\n\
         mask    {mask}\n"
    ))
}

fn texture(file: &Path, json: bool) -> GameResult<String> {
    // Only the levels that the file has.
    let data = TextureData::load(file)?.mipmaps(false);
    let (shape, layers, faces, depth) = match data.kind() {
        TextureKind::D2Array(layers) => ("2d-array", layers, 1, 1),
        TextureKind::Cube => ("cube", 1, 6, 1),
        TextureKind::CubeArray(cubes) => ("cube-array", cubes, 6, 1),
        TextureKind::D3(depth) => ("3d", 1, 1, depth),
        _ => ("2d", 1, 1, 1),
    };
    let (kind, format) = ("texture", format!("{:?}", data.format()));
    let (Size { width, height }, levels) = (data.size(), data.levels());
    if json {
        let info = serde_json::json!({
            "kind": kind, "shape": shape, "width": width, "height": height, "format": format,
            "levels": levels, "layers": layers, "faces": faces, "depth": depth,
        });
        return Ok(format!("{info:#}\n"));
    }
    Ok(format!(
        "kind    {kind}\n\
         shape   {shape}\n\
         width   {width}\n\
         height  {height}\n\
         format  {format}\n\
         levels  {levels}\n\
         layers  {layers}\n\
         faces   {faces}\n\
         depth   {depth}\n"
    ))
}

fn model(model: &ModelData, json: bool) -> GameResult<String> {
    model.warnings().iter().for_each(warn);
    let tree = model.tree();
    let animations =
        tree.clips().iter().map(|it| AnimationInfo { name: it.name(), seconds: it.seconds() });
    let info = ModelInfo {
        nodes: tree.nodes().len(),
        lights: tree.lights().len(),
        cameras: tree.cameras().len(),
        animations: animations.collect(),
        variants: tree.variants(),
        node_names: tree.nodes().iter().map(|it| &*it.name).filter(|it| !it.is_empty()).collect(),
        material_names: tree
            .materials()
            .iter()
            .map(|it| &*it.name)
            .filter(|it| !it.is_empty())
            .collect(),
        kind: "model",
        triangles: model.count(Topology::Triangles),
        lines: model.count(Topology::Lines),
        points: model.count(Topology::Points),
        parts: model.part_count(),
        textures: model.textures().len(),
        bounds: model.bounds(),
        warnings: model.warnings(),
    };
    if json {
        return Ok(serde_json::to_string_pretty(&info)? + "\n");
    }
    let ModelInfo {
        kind,
        triangles,
        lines,
        points,
        parts,
        textures,
        nodes,
        lights,
        cameras,
        bounds: [min, max],
        ..
    } = info;
    let animations =
        info.animations.iter().enumerate().map(|(number, AnimationInfo { name, seconds })| {
            format!("animation  {number}: \"{}\", {seconds} s\n", printable(name))
        });
    let variants = info.variants.iter().map(|it| format!("variant    {}\n", printable(it)));
    let names =
        [("node", &info.node_names), ("material", &info.material_names)].map(|(kind, all)| {
            let shown = Vec::from_iter(
                all.iter().take(MOST_NAMES).map(|it| format!("\"{}\"", printable(it))),
            );
            let more = if all.len() > MOST_NAMES { ", ... (--json has all)" } else { "" };
            if all.is_empty() {
                String::new()
            } else {
                format!("{kind:11}{}{more}\n", shown.join(", "))
            }
        });
    let lists = String::from_iter(names.into_iter().chain(animations).chain(variants));
    Ok(format!(
        "kind       {kind}\n\
         triangles  {triangles}\n\
         lines      {lines}\n\
         points     {points}\n\
         parts      {parts}\n\
         textures   {textures}\n\
         nodes      {nodes}\n\
         lights     {lights}\n\
         cameras    {cameras}\n\
         bounds     {min:?} to {max:?}\n\
         {lists}"
    ))
}
