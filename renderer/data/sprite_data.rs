//! A sprite in main memory.

use std::sync::Arc;

use super::expect_bytes;
use super::{Image, Palette};
use crate::renderer::error::{Result, limits};
use crate::renderer::math::Size;

/// What a [`Sprite`](crate::Sprite) is made from: a picture, its offset, and perhaps a mask.
#[derive(Clone, Debug)]
#[must_use]
pub struct SpriteData {
    pub(crate) image: Image,
    pub(crate) offset: [i32; 2],
    pub(crate) mask: Option<MaskData>,
    /// Its file's, for errors.
    pub(crate) name: Option<String>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct MaskData {
    pub indices: Vec<u8>,
    pub palette: Arc<Palette>,
}

impl SpriteData {
    /// An 8-bit sprite: an index for each pixel, in rows from the top left. Index 0 is transparent.
    pub fn indexed(
        size: impl Into<Size>,
        indices: impl Into<Vec<u8>>,
        palette: &Palette,
    ) -> Result<Self> {
        let (size, indices) = (size.into().check(limits::MAX_TEXTURE_SIZE)?, indices.into());
        expect_bytes(size.area(), &indices)?;
        // Black counts as of middling brightness, so it recolours alike in both modes.
        let pixels = indices.iter().flat_map(|&index| [0, 0, 0, if index == 0 { 0 } else { 255 }]);
        Self::from(Image::new(size, Vec::from_iter(pixels))?).with_mask(indices, palette)
    }

    /// Gives it an index for each pixel. Where that is not 0, the pixel's colour comes from this
    /// palette, or from the one that a draw gives.
    pub fn with_mask(self, indices: impl Into<Vec<u8>>, palette: &Palette) -> Result<Self> {
        let indices = indices.into();
        expect_bytes(self.image.size().area(), &indices)?;
        Ok(Self { mask: Some(MaskData { indices, palette: Arc::new(palette.clone()) }), ..self })
    }

    /// Sets what is added to a draw's position to give its top left pixel.
    pub fn with_offset(self, offset: [i32; 2]) -> Self {
        Self { offset, ..self }
    }

    /// The [label](crate::MeshData::label) of its textures. One that was loaded has its file's name.
    pub fn label(self, label: &str) -> Self {
        Self { name: Some(label.into()), ..self }
    }

    /// Its picture, before any recolouring.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Its `x_offs` and `y_offs`.
    pub fn offset(&self) -> [i32; 2] {
        self.offset
    }

    /// Its mask's indices, if it has a mask.
    pub fn mask(&self) -> Option<&[u8]> {
        self.mask.as_ref().map(|mask| &mask.indices[..])
    }

    /// Its mask's own palette, if it has a mask.
    pub fn palette(&self) -> Option<&Palette> {
        self.mask.as_ref().map(|mask| &*mask.palette)
    }

    /// Why a mask was left out. Loading logs these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl From<Image> for SpriteData {
    fn from(image: Image) -> Self {
        Self { image, offset: [0; 2], mask: None, name: None, warnings: Vec::new() }
    }
}
