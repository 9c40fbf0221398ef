//! An atlas in main memory: pictures, and named frames in them.

use std::path::PathBuf;

use super::{AtlasAnimation, AtlasFrame, AtlasIndex, SpriteData};
use crate::renderer::error::Result;

/// What an [`Atlas`](crate::Atlas) is made from. Reading one needs no GPU.
#[derive(Clone, Debug)]
pub struct AtlasData {
    pub(crate) pages: Vec<SpriteData>,
    pub(crate) pictures: Vec<PathBuf>,
    pub(crate) index: AtlasIndex,
    pub(crate) scale: f32,
    pub(crate) warnings: Vec<String>,
}

impl AtlasData {
    /// One whose frames are these loose sprites, each a picture of its own, for [`Atlas::pack`](crate::Atlas::pack). Errors
    /// call it `name`.
    pub fn from_sprites(
        name: &str,
        sprites: impl IntoIterator<Item = (impl Into<String>, impl Into<SpriteData>)>,
    ) -> Self {
        let (mut frames, mut pages) = (Vec::new(), Vec::<SpriteData>::new());
        for (picture, (name, sprite)) in sprites.into_iter().enumerate() {
            pages.push(sprite.into());
            let size = pages[picture].image.size();
            frames.push(AtlasFrame {
                name: name.into(),
                picture,
                region: size.into(),
                size,
                ..<_>::default()
            });
        }
        let warnings = pages.iter().flat_map(|it| it.warnings.clone()).collect();
        Self {
            pages,
            pictures: Vec::new(),
            index: AtlasIndex::new(name.into(), frames),
            scale: 1.0,
            warnings,
        }
    }

    /// The image files that were read.
    pub fn pictures(&self) -> &[PathBuf] {
        &self.pictures
    }

    /// Every frame, in the file's order.
    pub fn frames(&self) -> &[AtlasFrame] {
        &self.index.frames
    }

    /// The index of the frame that [`Atlas::sprite`](crate::Atlas::sprite) gives for this name.
    pub fn find_frame(&self, name: &str) -> Result<usize> {
        self.index.frame(name)
    }

    /// Moves the decoded [pictures](Self::pictures) out, to be uploaded.
    pub fn take_pictures(&mut self) -> Vec<SpriteData> {
        std::mem::take(&mut self.pages)
    }

    /// Its file's, as errors give it.
    pub fn name(&self) -> &str {
        &self.index.name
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
