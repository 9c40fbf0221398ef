//! Sprites by name, from an atlas file.

use std::path::Path;

use glam::{BVec2, IVec2, Vec2, Vec2Swizzles};

use super::{Animation, error};
use crate::renderer::data::{AtlasData, AtlasFrame, AtlasIndex, Result, SpriteError};
use crate::renderer::frame::Sprite;
use crate::renderer::resources::Resources;

/// The named sprites of an atlas. A frame that was trimmed or turned is drawn as it was before.
#[derive(Clone, Debug)]
pub struct Atlas {
    index: AtlasIndex,
    /// One for each of the index's frames.
    sprites: Vec<Sprite>,
    scale: f32,
}

impl Atlas {
    /// Reads an atlas as [`AtlasData::load`] does, and makes its textures.
    pub fn load(resources: &Resources, path: impl AsRef<Path>) -> Result<Self> {
        Self::upload(resources, AtlasData::load(path)?)
    }

    /// The same, where the files that it names may also be anywhere in the folder `root`.
    pub fn load_within(
        resources: &Resources,
        path: impl AsRef<Path>,
        root: impl AsRef<Path>,
    ) -> Result<Self> {
        Self::upload(resources, AtlasData::load_within(path, root)?)
    }

    /// Makes the textures of an atlas that has been read.
    pub fn upload(resources: &Resources, data: AtlasData) -> Result<Self> {
        let AtlasData { pages, index, scale, .. } = data;
        let pages: Vec<_> =
            pages.into_iter().map(|it| Sprite::upload(resources, it)).collect::<Result<_>>()?;
        let sprites = index.frames.iter().map(|frame| unpacked(&pages[frame.picture], frame));
        let sprites = sprites.collect::<Result<_, _>>().map_err(|it| error(&index.name, it))?;
        Ok(Self { index, sprites, scale })
    }

    /// A sprite by its name, with or without an ending such as `.png`.
    pub fn sprite(&self, name: &str) -> Result<&Sprite> {
        Ok(&self.sprites[self.index.frame(name)?])
    }

    /// Every name and sprite, in the file's order.
    pub fn sprites(&self) -> impl ExactSizeIterator<Item = (&str, &Sprite)> {
        self.index.frames.iter().map(|frame| &frame.name[..]).zip(&self.sprites)
    }

    /// The animation that the file defines by this name, or else the frames called `name` and a
    /// number, with `walk_2` before `walk_10`. Failing those, it is all whose names start with
    /// `name`. A frame that has no time of its own is shown for `seconds`.
    pub fn animation(&self, name: &str, seconds: f32) -> Result<Animation> {
        let found = self.index.animation(name)?;
        let timed =
            |&n: &usize| (self.sprites[n].clone(), self.index.frames[n].seconds.unwrap_or(seconds));
        let animation = Animation::named(&self.index.name, found.frames.iter().map(timed))?;
        Ok(if found.loops { animation } else { animation.once() })
    }

    /// The factor by which the packer scaled the art, or 1. Sprites are measured in texels, so a
    /// draw that is [scaled](crate::SpriteDraw::scaled) by its reciprocal has the art's own size.
    pub fn scale(&self) -> f32 {
        self.scale
    }
}

/// A frame as it was before it was packed into this page.
fn unpacked(page: &Sprite, frame: &AtlasFrame) -> Result<Sprite, SpriteError> {
    let cut = page.cut(frame.region)?;
    let extent = if frame.rotated { cut.extent.yx() } else { cut.extent };
    let (flip, trim) = (BVec2::from(frame.flip), IVec2::from(frame.trim).as_vec2());
    Ok(Sprite {
        is_turned: frame.rotated,
        size: frame.size,
        corner: Vec2::select(flip, frame.size.to_vec2() - trim, trim),
        extent: Vec2::select(flip, -extent, extent),
        pivot: frame.pivot.unwrap_or_default().into(),
        ..cut
    })
}
