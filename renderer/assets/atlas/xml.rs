//! `<TextureAtlas>` and its `<SubTexture>`s, as Starling, Sparrow and HaxeFlixel read them.

use roxmltree::{Document, Node, ParsingOptions};
use rustc_hash::FxHashMap;

use super::parsed::{Page, ParsedAtlas, Read};
use super::values::{flag, number, unsigned};
use crate::renderer::data::AtlasFrame;
use crate::renderer::math::{Region, Size};

pub(super) fn read(text: &str) -> Read<ParsedAtlas> {
    crate::renderer::assets::xml::check_size(text)?;
    let document =
        Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..<_>::default() })?;
    let root = document.root_element();
    if !root.has_tag_name("TextureAtlas") {
        return Err("this is not an atlas: it should start with <TextureAtlas>".into());
    }
    let frames = root.children().filter(|node| node.has_tag_name("SubTexture")).map(|node| {
        let line = || document.text_pos_at(node.range().start).row;
        frame(node).map_err(|cause| format!("line {}: {cause}", line()))
    });
    let mut frames = frames.collect::<Result<Vec<_>, _>>()?;
    if frames.is_empty() {
        return Err("it has no frames: there is no <SubTexture>".into());
    }
    inherit_pivots(&mut frames);
    let page = Page { name: root.attribute("imagePath").map(Into::into), size: None };
    let scale = attribute(root, "scale", number)?.filter(|&it| it > 0.0);
    Ok(ParsedAtlas { pages: vec![page], frames, scale, ..ParsedAtlas::default() })
}

fn attribute<T>(
    node: Node,
    name: &str,
    read: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let text = node.attribute(name).filter(|text| !text.trim().is_empty());
    text.map(read).transpose().map_err(|cause| format!("`{name}`: {cause}"))
}

fn frame(node: Node) -> Result<AtlasFrame, String> {
    let missing = |name| format!("`{name}` is missing");
    let place = |name| attribute(node, name, number).map(|it| it.map(|it| it.round() as i32));
    let is = |name| attribute(node, name, flag).map(Option::unwrap_or_default);
    // Sparrow's first version has the short names.
    let side = |name, short| {
        let found = attribute(node, name, unsigned)?.or(attribute(node, short, unsigned)?);
        found.ok_or_else(|| missing(name))
    };
    let region = Region::new(
        place("x")?.ok_or_else(|| missing("x"))?,
        place("y")?.ok_or_else(|| missing("y"))?,
        side("width", "w")?,
        side("height", "h")?,
    );

    // The region is as it lies in the picture, and all else is upright.
    let rotated = is("rotated")?;
    let upright = if rotated { Size::new(region.height, region.width) } else { region.size() };
    let untrimmed = Size::new(
        attribute(node, "frameWidth", unsigned)?.unwrap_or(upright.width),
        attribute(node, "frameHeight", unsigned)?.unwrap_or(upright.height),
    );
    let trim = [place("frameX")?, place("frameY")?].map(|it| -it.unwrap_or(0));
    let (size, trim) = if untrimmed.is_empty() { (upright, [0; 2]) } else { (untrimmed, trim) };
    let pivot = [attribute(node, "pivotX", number)?, attribute(node, "pivotY", number)?];
    Ok(AtlasFrame {
        name: node.attribute("name").ok_or_else(|| missing("name"))?.into(),
        picture: 0,
        region,
        rotated,
        size,
        trim,
        flip: [is("flipX")?, is("flipY")?],
        pivot: (pivot != [None; 2]).then(|| pivot.map(Option::unwrap_or_default)),
        seconds: None,
    })
}

/// Adobe Animate writes a pivot only for the first frame of an animation. It serves the frames
/// whose names differ only in their last number, until one of them has its own.
fn inherit_pivots(frames: &mut [AtlasFrame]) {
    fn base(name: &str) -> Option<String> {
        let base = name.trim_end_matches(|it: char| it.is_ascii_digit());
        (!base.is_empty() && base != name).then(|| base.into())
    }
    // Backwards, so that frames which come before any pivot get the first.
    let own = frames.iter().rev().filter_map(|frame| base(&frame.name).zip(frame.pivot));
    let mut pivots = FxHashMap::from_iter(own);
    for frame in frames {
        if let Some(shared) = base(&frame.name).and_then(|base| pivots.get_mut(&base)) {
            *shared = *frame.pivot.get_or_insert(*shared);
        }
    }
}
