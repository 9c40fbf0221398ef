//! Texels of a format that a device lacks, in one that it has.

use std::borrow::Cow;

use super::TextureFormat;
use crate::renderer::math::Size;

impl TextureFormat {
    /// The format that holds its texels on a GPU, which has it or has not.
    pub(crate) fn stored_as(self, _is_offered: bool) -> Self {
        match self {
            Self::Rgb8 => Self::Rgba8,
            Self::Srgb8 => Self::Srgba8,
            other => other,
        }
    }

    /// Images of one size, one after another, in the format that [`Self::stored_as`] gave.
    pub(crate) fn convert(self, stored: Self, _size: Size, texels: &[u8]) -> Cow<'_, [u8]> {
        if stored == self {
            return texels.into();
        }
        Vec::from_iter(texels.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]))
            .into_flattened()
            .into()
    }
}
