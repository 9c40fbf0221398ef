//! TexturePacker's JSON, as a hash, an array or several pages, and Aseprite's, which adds times and tags.

use std::fmt;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Described, Read};
use crate::renderer::data::{FrameData, Region, Size};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    frames: Frames,
    #[serde(default)]
    textures: Vec<Page>,
    #[serde(default)]
    meta: Meta,
}

#[derive(Deserialize)]
struct Page {
    image: Option<String>,
    frames: Frames,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    frame_tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default)]
    filename: String,
    /// Its width and height are those before any turning.
    frame: Area,
    #[serde(default)]
    rotated: bool,
    /// Only its corner is used: Flash puts the untrimmed size here, and others the trimmed.
    sprite_source_size: Option<Area>,
    source_size: Option<Area>,
    /// In milliseconds.
    duration: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
struct Area {
    #[serde(default)]
    x: f32,
    #[serde(default)]
    y: f32,
    w: f32,
    h: f32,
}

/// In the file's order, which tags count by, whether they are a list or are keyed by name.
#[derive(Default)]
struct Frames(Vec<Frame>);

impl<'de> Deserialize<'de> for Frames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Frames {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of frames, or frames by name")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(frame) = list.next_element()? {
            self.0.push(frame);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((filename, frame)) = map.next_entry()? {
            self.0.push(Frame { filename, ..frame });
        }
        Ok(self)
    }
}

pub(super) fn read(text: &str) -> Read<Described> {
    let File { frames, mut textures, meta } = serde_json::from_str(text)?;
    if textures.is_empty() {
        textures.push(Page { image: meta.image, frames });
    }
    let (mut pages, mut frames) = (Vec::new(), Vec::new());
    for (number, page) in textures.into_iter().enumerate() {
        pages.push(page.image);
        frames.extend(page.frames.0.into_iter().map(|frame| frame.on_page(number)));
    }
    let tags = meta.frame_tags.into_iter().map(|Tag { name, from, to, direction }| {
        if from > to || to >= frames.len() {
            let count = frames.len();
            return Err(
                format!("the tag \"{name}\" runs from frame {from} to {to}, of {count}").into()
            );
        }
        let mut order = Vec::from_iter(from..=to);
        if direction.ends_with("reverse") {
            order.reverse();
        }
        if direction.starts_with("pingpong") {
            let back = order.get(1..order.len() - 1).unwrap_or_default().to_vec();
            order.extend(back.iter().rev());
        }
        Ok((name, order))
    });
    Ok(Described { tags: tags.collect::<Read<_>>()?, pages, frames })
}

impl Frame {
    fn on_page(self, page: usize) -> FrameData {
        let size = |area: Area| Size::new(area.w.round() as u32, area.h.round() as u32);
        let corner = |area: Area| [area.x, area.y].map(|it| it.round() as i32);
        let ([x, y], Size { width, height }) = (corner(self.frame), size(self.frame));
        let (width, height) = if self.rotated { (height, width) } else { (width, height) };
        FrameData {
            name: self.filename,
            page,
            region: Region { x, y, width, height },
            is_turned: self.rotated,
            size: size(self.source_size.unwrap_or(self.frame)),
            trim: self.sprite_source_size.map_or([0; 2], corner),
            seconds: self.duration.map(|milliseconds| milliseconds / 1000.0),
        }
    }
}
