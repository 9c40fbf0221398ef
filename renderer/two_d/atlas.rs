//! Sprites by name, from an atlas file.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Animation, error};
use crate::renderer::assets::atlas;
use crate::renderer::data::{AtlasData, Error, Result, SpriteError};
use crate::renderer::frame::Sprite;
use crate::renderer::resources::Resources;

/// The named sprites of an atlas. A frame that was trimmed or turned is drawn as it was before.
#[derive(Clone, Debug)]
pub struct Atlas {
    name: String,
    /// In the file's order, each with its name and its seconds if it has any.
    frames: Vec<(String, Sprite, Option<f32>)>,
    numbers: FxHashMap<String, usize>,
    tags: Vec<(String, Vec<usize>)>,
}

impl Atlas {
    /// Reads TexturePacker's or Aseprite's JSON, or Kenney's XML, and the picture that it names.
    /// If that is not there, it is the PNG of the atlas's own name.
    pub fn load(resources: &Resources, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let AtlasData { pages, frames, tags } = atlas::load(path)?;
        let pages: Vec<_> =
            pages.into_iter().map(|it| Sprite::upload(resources, it)).collect::<Result<_>>()?;
        let frames = frames.into_iter().map(|frame| {
            let cut = pages[frame.page].cut(frame.region);
            let cut =
                cut.map_err(|cause| Error::file(path, format!("\"{}\": {cause}", frame.name)))?;
            let sprite =
                Sprite { is_turned: frame.is_turned, size: frame.size, trim: frame.trim, ..cut };
            Ok((frame.name, sprite, frame.seconds))
        });
        let frames: Vec<_> = frames.collect::<Result<_>>()?;

        // Later entries win, so the names as written go in last.
        let names = frames.iter().map(|frame| &frame.0[..]).enumerate().rev();
        let stems =
            names.clone().filter_map(|(number, name)| Some((number, name.rsplit_once('.')?.0)));
        let numbers = stems.chain(names).map(|(number, name)| (name.into(), number)).collect();
        Ok(Self { name: path.display().to_string(), frames, numbers, tags })
    }

    /// A sprite by its name, with or without an ending such as `.png`.
    pub fn sprite(&self, name: &str) -> Result<&Sprite> {
        self.numbers
            .get(name)
            .map(|&number| &self.frames[number].1)
            .ok_or_else(|| self.missing(name))
    }

    /// Every name and sprite, in the file's order.
    pub fn sprites(&self) -> impl ExactSizeIterator<Item = (&str, &Sprite)> {
        self.frames.iter().map(|(name, sprite, _)| (&name[..], sprite))
    }

    /// The animation of an Aseprite tag, or else of the frames whose names start with `name`, with
    /// `walk2` before `walk10`. A frame that has no time of its own is shown for `seconds`.
    pub fn animation(&self, name: &str, seconds: f32) -> Result<Animation> {
        let tagged =
            self.tags.iter().find(|(tag, _)| tag == name).map(|(_, numbers)| numbers.clone());
        let numbers = tagged.unwrap_or_else(|| {
            let mut numbers = Vec::from_iter(
                (0..self.frames.len()).filter(|&n| self.frames[n].0.starts_with(name)),
            );
            numbers.sort_by_key(|&n| last_number(&self.frames[n].0));
            numbers
        });
        if numbers.is_empty() {
            return Err(self.missing(name));
        }
        let frames = numbers.into_iter().map(|number| &self.frames[number]);
        Animation::named(
            &self.name,
            frames.map(|(_, sprite, own)| (sprite.clone(), own.unwrap_or(seconds))),
        )
    }

    fn missing(&self, name: &str) -> Error {
        error(&self.name, SpriteError::NoSuchName(name.into()))
    }
}

/// What comes before the last run of digits in a name, and that number.
fn last_number(name: &str) -> (&str, Option<u64>) {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let with_digits = name.trim_end_matches(|letter| !is_digit(letter));
    let before = with_digits.trim_end_matches(is_digit);
    (before, with_digits[before.len()..].parse().ok())
}
