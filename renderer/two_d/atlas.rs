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

    /// The animation of an Aseprite tag, or else of the frames called `name` and a number, with
    /// `walk_2` before `walk_10`. Failing those, it is all whose names start with `name`. A frame
    /// that has no time of its own is shown for `seconds`.
    pub fn animation(&self, name: &str, seconds: f32) -> Result<Animation> {
        let tagged =
            self.tags.iter().find(|(tag, _)| tag == name).map(|(_, numbers)| numbers.clone());
        let numbers = tagged.unwrap_or_else(|| {
            let rest = |n: usize| self.frames[n].0.strip_prefix(name);
            let is_numbered = |&n: &usize| {
                rest(n)
                    .and_then(|it| it.chars().find(|it| it.is_alphanumeric()))
                    .is_some_and(char::is_numeric)
            };
            let mut numbers = Vec::from_iter((0..self.frames.len()).filter(|&n| rest(n).is_some()));
            if numbers.iter().any(is_numbered) {
                numbers.retain(is_numbered);
            }
            numbers.sort_by_cached_key(|&n| natural_order(&self.frames[n].0));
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

/// A name as runs of digits, which compare by their value, and runs of other letters.
fn natural_order(name: &str) -> Vec<Result<u64, &[u8]>> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| str::from_utf8(run).ok().and_then(|it| it.parse().ok()).ok_or(run)).collect()
}
