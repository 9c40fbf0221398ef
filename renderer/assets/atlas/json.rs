//! TexturePacker's JSON, as a hash, an array, several pages or a multipack, and Aseprite's, which
//! adds times, tags and slices.

use serde::Deserialize;
use serde_json::Value;

use super::aseprite::{self, Slice};
use super::parsed::{Page, ParsedAtlas, Read};
use super::tag::Tag;
use super::values::{Area, Entries, Flag, Number, Point};
use crate::renderer::data::AtlasFrame;
use crate::renderer::math::{Region, Size};

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    frames: Entries<Frame>,
    textures: Option<Vec<Texture>>,
    animations: Entries<Value>,
    meta: Option<Meta>,
}

#[derive(Deserialize)]
struct Texture {
    image: Option<String>,
    size: Option<Area>,
    scale: Option<Number>,
    frames: Entries<Frame>,
}

#[derive(Default, Deserialize)]
struct Meta {
    image: Option<String>,
    size: Option<Area>,
    scale: Option<Number>,
    related_multi_packs: Option<Vec<String>>,
    #[serde(rename = "frameTags")]
    tags: Option<Vec<Tag>>,
    slices: Option<Vec<Slice>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    filename: Option<String>,
    /// Its width and height are those before any turning.
    frame: Area,
    rotated: Option<Flag>,
    /// Flash puts the untrimmed size here, and others the trimmed.
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    /// As shares of the untrimmed size. The exports for PixiJS and Phaser call it an anchor.
    pivot: Option<Point>,
    anchor: Option<Point>,
    /// In milliseconds. Only Aseprite's format has it.
    duration: Option<Number>,
}

pub(super) fn read(text: &str) -> Read<ParsedAtlas> {
    let File { frames, textures, animations, meta } = serde_json::from_str(text)?;
    let Meta { image, size, scale, related_multi_packs, tags, slices } = meta.unwrap_or_default();
    let textures = textures.filter(|it| !it.is_empty());
    let textures = textures.unwrap_or_else(|| vec![Texture { image, size, scale, frames }]);

    let mut file = ParsedAtlas {
        scale: textures[0].scale.or(scale).map(|it| it.0).filter(|&it| it > 0.0),
        related: related_multi_packs.unwrap_or_default(),
        ..ParsedAtlas::default()
    };
    for (picture, texture) in textures.into_iter().enumerate() {
        file.pages.push(Page { name: texture.image, size: texture.size.map(Area::size) });
        file.frames.extend(texture.frames.0.into_iter().map(|(key, it)| it.read(key, picture)));
    }
    if file.frames.is_empty() && file.related.is_empty() {
        return Err("it has no frames".into());
    }
    for (name, frames) in animations.0 {
        match name.zip(serde_json::from_value(frames).ok()) {
            Some(list) => file.lists.push(list),
            None => file
                .warnings
                .push("an animation is left out: it is not a name with a list of frames".into()),
        }
    }
    aseprite::read(&tags.unwrap_or_default(), &slices.unwrap_or_default(), &mut file)?;
    Ok(file)
}

impl Frame {
    fn read(self, key: Option<String>, picture: usize) -> AtlasFrame {
        let mut region = self.frame.region();
        let size = self.source_size.unwrap_or(self.frame).size();
        let mut kept = self.sprite_source_size.map_or(region.size().into(), Area::region);
        if self.duration.is_some() {
            region = without_inner_padding(region, kept.size());
            // Split Grid gives a whole cell's place on the canvas, which is no trim.
            if region.size() == size {
                kept = size.into();
            }
        }
        let rotated = self.rotated.unwrap_or_default().0;
        if rotated {
            (region.width, region.height) = (region.height, region.width);
        }
        AtlasFrame {
            name: key.or(self.filename).unwrap_or_default(),
            picture,
            region,
            rotated,
            size,
            trim: [kept.x, kept.y],
            flip: [false; 2],
            pivot: self.anchor.or(self.pivot).map(|it| (it.to_vec2() * size.to_vec2()).into()),
            seconds: self.duration.map(|Number(milliseconds)| milliseconds / 1000.0),
        }
    }
}

/// Aseprite's Inner Padding is within a frame's rectangle, and shows only in its being too large.
fn without_inner_padding(region: Region, kept: Size) -> Region {
    let padding = region.width.saturating_sub(kept.width) / 2;
    if region.size() != Size::new(kept.width + 2 * padding, kept.height + 2 * padding) {
        return region;
    }
    Region::new(region.x + padding as i32, region.y + padding as i32, kept.width, kept.height)
}
