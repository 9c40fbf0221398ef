//! `twinframe info`.

use std::path::Path;

use serde::Serialize;
use twinframe::GameResult;
use twinframe::prelude::*;

#[derive(Serialize)]
struct ModelInfo<'a> {
    kind: &'static str,
    triangles: usize,
    lines: usize,
    points: usize,
    parts: usize,
    textures: usize,
    /// The lowest and the highest corner.
    bounds: [[f32; 3]; 2],
    warnings: &'a [String],
}

pub fn describe(file: &Path, json: bool) -> GameResult<String> {
    let model = ModelData::load(file)?;
    model.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    let info = ModelInfo {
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
    let ModelInfo { kind, triangles, lines, points, parts, textures, bounds: [min, max], .. } =
        info;
    Ok(format!(
        "kind       {kind}\n\
         triangles  {triangles}\n\
         lines      {lines}\n\
         points     {points}\n\
         parts      {parts}\n\
         textures   {textures}\n\
         bounds     {min:?} to {max:?}\n"
    ))
}
