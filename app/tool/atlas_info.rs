//! `twinframe info` of an atlas: how each frame and animation was read.

use serde_json::{Value, json};
use twinframe::prelude::*;
use twinframe::{AtlasAnimation, AtlasData, AtlasFrame, printable};

use crate::atlas_viewer::FRAME_SECONDS;

pub fn describe(atlas: &AtlasData, json: bool) -> String {
    if json {
        return format!("{:#}\n", object(atlas));
    }
    let (frames, animations) = (atlas.frames(), atlas.animations());
    let mut lines = vec![
        "kind        atlas".into(),
        format!("sprites     {}", frames.len()),
        format!("animations  {}", animations.len()),
        format!("scale       {}", atlas.scale()),
    ];
    let pictures = atlas.pictures().iter().enumerate();
    lines.extend(pictures.map(|(n, path)| format!("picture {n:<3} {}", path.display())));
    lines.push(String::new());
    lines.extend(frames.iter().map(frame_line));
    lines.extend((!animations.is_empty()).then(String::new));
    lines.extend(animations.iter().map(|animation| {
        let names = sprite_names(atlas, animation).join(", ");
        let end = if animation.loops { "loops" } else { "plays once" };
        format!("animation {}: {} s, {end}: {names}", animation.name, seconds(atlas, animation))
    }));
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn frame_line(frame: &AtlasFrame) -> String {
    let AtlasFrame { name, size, region, picture, trim: [left, top], .. } = frame;
    let notes = [
        frame.rotated.then(|| "rotated".into()),
        (frame.trim != [0; 2]).then(|| format!("trimmed by {left},{top}")),
        frame.flip[0].then(|| "flipped in X".into()),
        frame.flip[1].then(|| "flipped in Y".into()),
        frame.pivot.map(|[x, y]| format!("pivot {x},{y}")),
        frame.seconds.map(|seconds| format!("{seconds} s")),
    ];
    let notes = String::from_iter(notes.iter().flatten().map(|note| format!(", {note}")));
    format!("sprite {name}: {size}, from {region} of picture {picture}{notes}")
}

fn object(atlas: &AtlasData) -> Value {
    let animations = atlas.animations().iter().map(|animation| {
        json!({
            "name": animation.name,
            "frames": animation.frames.len(),
            "seconds": seconds(atlas, animation),
            "loops": animation.loops,
            "sprites": sprite_names(atlas, animation),
        })
    });
    let frames = atlas.frames().iter().map(|frame| {
        let Region { x, y, width, height } = frame.region;
        json!({
            "name": frame.name,
            "width": frame.size.width,
            "height": frame.size.height,
            "picture": frame.picture,
            "region": {"x": x, "y": y, "width": width, "height": height},
            "rotated": frame.rotated,
            "trim": frame.trim,
            "flip": frame.flip,
            "pivot": frame.pivot.map(|pivot| pivot.map(|it| rounded(it.into()))),
            "seconds": frame.seconds.map(|it| rounded(it.into())),
        })
    });
    json!({
        "kind": "atlas",
        "sprites": atlas.frames().len(),
        "animations": Vec::from_iter(animations),
        "frames": Vec::from_iter(frames),
        "pictures": Vec::from_iter(atlas.pictures().iter().map(|path| path.to_string_lossy())),
        "scale": rounded(atlas.scale().into()),
        "warnings": atlas.warnings(),
    })
}

fn sprite_names<'a>(atlas: &'a AtlasData, animation: &AtlasAnimation) -> Vec<&'a str> {
    animation.frames.iter().map(|&n| &atlas.frames()[n].name[..]).collect()
}

/// As `twinframe view` plays it.
fn seconds(atlas: &AtlasData, animation: &AtlasAnimation) -> f64 {
    let each = animation.frames.iter().map(|&n| atlas.frames()[n].seconds.unwrap_or(FRAME_SECONDS));
    rounded(each.map(f64::from).sum())
}

/// Without the digits that an `f32` gains as it is widened.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
