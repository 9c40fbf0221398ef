//! Sprites by name, from an atlas file or from loose files.

use std::path::Path;

use super::Animation;
use super::packing::pack;
use crate::{AtlasData, Error, Resources, Result, Sprite};

/// The named sprites of an atlas. A frame that was trimmed or turned is drawn as it was before.
#[derive(Clone, Debug)]
pub struct Atlas {
    /// Without its pictures.
    data: AtlasData,
    /// One for each of its frames.
    sprites: Vec<Sprite>,
}

impl Atlas {
    /// Reads an atlas as [`AtlasData::load`] does, and makes its textures.
    pub fn load(resources: &Resources, path: impl AsRef<Path>) -> Result<Self> {
        Self::upload(resources, AtlasData::load(path)?)
    }

    /// Reads loose image files as [`AtlasData::load_folder`] does, and [packs](Self::pack) them.
    pub fn load_folder(resources: &Resources, folder: impl AsRef<Path>) -> Result<Self> {
        Self::pack(resources, AtlasData::load_folder(folder)?)
    }

    /// Makes the textures of an atlas that has been read, one for each of its pictures.
    pub fn upload(resources: &Resources, mut data: AtlasData) -> Result<Self> {
        let pages = data.take_pictures().into_iter().map(|it| Sprite::upload(resources, it));
        Self::cut(data, pages.collect::<Result<_>>()?)
    }

    /// The same, but packs its pictures into a few shared textures first.
    pub fn pack(resources: &Resources, mut data: AtlasData) -> Result<Self> {
        let pictures = data.take_pictures().into_iter().enumerate();
        let mut pages = pack(resources, data.name(), pictures)?;
        pages.sort_by_key(|it| it.0);
        Self::cut(data, pages.into_iter().map(|it| it.1).collect())
    }

    fn cut(data: AtlasData, pages: Vec<Sprite>) -> Result<Self> {
        let taken = || Error::file(data.name().as_ref(), "its pictures have been taken");
        let sprites =
            data.frames().iter().map(|it| pages.get(it.picture).ok_or_else(taken)?.unpack(it));
        Ok(Self { sprites: sprites.collect::<Result<_>>()?, data })
    }

    /// A sprite by its name, with or without an ending such as `.png`.
    pub fn sprite(&self, name: &str) -> Result<&Sprite> {
        Ok(&self.sprites[self.data.find_frame(name)?])
    }

    /// Every name and sprite, in the file's order.
    pub fn sprites(&self) -> impl ExactSizeIterator<Item = (&str, &Sprite)> {
        self.data.frames().iter().map(|frame| &frame.name[..]).zip(&self.sprites)
    }

    /// The animation that the file defines by this name, or else the frames called `name` and a
    /// number, with `walk_2` before `walk_10`. Failing those, it is all whose names start with
    /// `name`. A frame that has no time of its own is shown for `seconds`.
    pub fn animation(&self, name: &str, seconds: f32) -> Result<Animation> {
        let found = self.data.animation(name)?;
        let timed = |&n: &usize| {
            (self.sprites[n].clone(), self.data.frames()[n].seconds.unwrap_or(seconds))
        };
        let animation = Animation::named(self.data.name(), found.frames.iter().map(timed))?;
        Ok(if found.loops { animation } else { animation.once() })
    }

    /// The factor by which the packer scaled the art, or 1. Sprites are measured in texels, so a
    /// draw that is [scaled](crate::SpriteDraw::scaled) by its reciprocal has the art's own size.
    pub fn scale(&self) -> f32 {
        self.data.scale()
    }
}
