//! An atlas in main memory: pictures, and named frames in them.

use std::path::PathBuf;

use super::{AtlasIndex, Region, Result, Size, SpriteData};

/// What an [`Atlas`](crate::Atlas) is made from. Reading one needs no GPU.
#[derive(Clone, Debug)]
pub struct AtlasData {
    pub(crate) pages: Vec<SpriteData>,
    pub(crate) pictures: Vec<PathBuf>,
    pub(crate) index: AtlasIndex,
    pub(crate) scale: f32,
    pub(crate) warnings: Vec<String>,
}

/// One sprite of an atlas, as its file was read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AtlasFrame {
    /// As the file spells it.
    pub name: String,
    /// Which of the [pictures](AtlasData::pictures) holds it.
    pub picture: usize,
    /// As it lies in the picture.
    pub region: Region,
    /// Whether it lies there turned a quarter clockwise.
    pub rotated: bool,
    /// Its size before its empty edges were trimmed.
    pub size: Size,
    /// Where what is left belongs within that size, before any flip.
    pub trim: [i32; 2],
    /// Whether it is drawn mirrored from left to right, and from top to bottom.
    pub flip: [bool; 2],
    /// Its [pivot](crate::Sprite::pivot), in texels from its top left.
    pub pivot: Option<[f32; 2]>,
    /// How long an animation shows it.
    pub seconds: Option<f32>,
}

/// One animation of an atlas, as its file was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtlasAnimation {
    /// What [`Atlas::animation`](crate::Atlas::animation) knows it by.
    pub name: String,
    /// Places among the atlas's [frames](AtlasData::frames), in the order that they play.
    pub frames: Vec<usize>,
    /// Whether it starts again, or stops on its last frame.
    pub loops: bool,
}

impl AtlasData {
    /// The image files that were read.
    pub fn pictures(&self) -> &[PathBuf] {
        &self.pictures
    }

    /// Every frame, in the file's order.
    pub fn frames(&self) -> &[AtlasFrame] {
        &self.index.frames
    }

    /// The frame that [`Atlas::sprite`](crate::Atlas::sprite) gives for this name.
    pub fn frame(&self, name: &str) -> Result<&AtlasFrame> {
        Ok(&self.index.frames[self.index.frame(name)?])
    }

    /// The animations that the file defines or, if it has none, its runs of numbered frames.
    pub fn animations(&self) -> &[AtlasAnimation] {
        self.index.animations()
    }

    /// What [`Atlas::animation`](crate::Atlas::animation) plays for this name.
    pub fn animation(&self, name: &str) -> Result<AtlasAnimation> {
        self.index.animation(name)
    }

    /// The factor by which the packer scaled the art. See [`Atlas::scale`](crate::Atlas::scale).
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// What was guessed or left out. Loading logs these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
