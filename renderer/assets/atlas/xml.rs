//! `<TextureAtlas>` and its `<SubTexture>`s.

use roxmltree::{Document, Node, ParsingOptions};

use super::{Described, Read};
use crate::renderer::data::{FrameData, Region, Size};

pub(super) fn read(text: &str) -> Read<Described> {
    let document =
        Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..<_>::default() })?;
    let root = document.root_element();
    if !root.has_tag_name("TextureAtlas") {
        return Err("this is not an atlas: it should start with <TextureAtlas>".into());
    }
    let frames = root.children().filter(|node| node.has_tag_name("SubTexture")).map(|node| {
        let line = || document.text_pos_at(node.range().start).row;
        frame(node).map_err(|cause| format!("line {}: {cause}", line()).into())
    });
    let pages = vec![root.attribute("imagePath").map(Into::into)];
    Ok(Described { pages, frames: frames.collect::<Read<_>>()?, tags: Vec::new() })
}

fn frame(node: Node) -> Result<FrameData, String> {
    let number = |name: &str, default: Option<u32>| match node.attribute(name) {
        Some(text) => (text.trim().parse::<f32>().ok().filter(|it| it.is_finite()).map(f32::round))
            .ok_or_else(|| format!("`{name}` is not a number")),
        None => default.map(|it| it as f32).ok_or_else(|| format!("`{name}` is missing")),
    };
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(name, None));
    let region = Region::new(x? as i32, y? as i32, width? as u32, height? as u32);
    // The width and height are those after any turning.
    let is_turned = node.attribute("rotated") == Some("true");
    let (width, height) =
        if is_turned { (region.height, region.width) } else { (region.width, region.height) };
    Ok(FrameData {
        name: node.attribute("name").ok_or("`name` is missing")?.into(),
        page: 0,
        region,
        is_turned,
        size: Size::new(
            number("frameWidth", Some(width))? as u32,
            number("frameHeight", Some(height))? as u32,
        ),
        trim: [-number("frameX", Some(0))? as i32, -number("frameY", Some(0))? as i32],
        seconds: None,
    })
}
