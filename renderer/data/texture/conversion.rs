//! Texels of a format that a device lacks, in one that it has.

use std::borrow::Cow;

use super::TextureFormat;
use crate::renderer::math::Size;

impl TextureFormat {
    /// The format that holds its texels on a GPU, which has it or has not.
    pub(crate) fn stored_as(self, is_offered: bool) -> Self {
        match (self, self.decoded()) {
            (Self::Rgb8, _) => Self::Rgba8,
            (Self::Srgb8, _) => Self::Srgba8,
            (_, Some(decoded)) if cfg!(feature = "bc") && !is_offered => decoded,
            _ => self,
        }
    }

    /// What a BC format is decoded to. Every device samples and filters these.
    pub(crate) fn decoded(self) -> Option<Self> {
        Some(match self {
            Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc7 => Self::Rgba8,
            Self::Bc1Srgb | Self::Bc2Srgb | Self::Bc3Srgb | Self::Bc7Srgb => Self::Srgba8,
            Self::Bc4 => Self::R8,
            Self::Bc4Snorm => Self::R8Snorm,
            Self::Bc5 => Self::Rg8,
            Self::Bc5Snorm => Self::Rg8Snorm,
            Self::Bc6h | Self::Bc6hSigned => Self::Rgba16Float,
            _ => return None,
        })
    }

    /// Says, once in a process, that a device makes textures take more memory than their files.
    pub(crate) fn warn_if_decoded(self, stored: Self, device: &str) {
        static WARNING: std::sync::Once = std::sync::Once::new();
        if self.decoded() == Some(stored) {
            WARNING.call_once(|| {
                log::warn!(
                    "{device} lacks {self:?}, so BC textures are decoded on the CPU, and take 2 to 8 times the memory"
                );
            });
        }
    }

    /// Images of one size, one after another, in the format that [`Self::stored_as`] gave.
    #[cfg_attr(not(feature = "bc"), expect(unused_variables))]
    pub(crate) fn convert(self, stored: Self, size: Size, texels: &[u8]) -> Cow<'_, [u8]> {
        if stored == self {
            return texels.into();
        }
        #[cfg(feature = "bc")]
        if self.is_compressed() {
            return self.decode_images(stored.block_bytes(), size, texels).into();
        }
        Vec::from_iter(texels.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]))
            .into_flattened()
            .into()
    }

    #[cfg(feature = "bc")]
    fn decode_images(self, texel_bytes: usize, size: Size, blocks: &[u8]) -> Vec<u8> {
        let (row_bytes, pitch) = (size.width as usize * texel_bytes, 4 * texel_bytes);
        let (images, image_bytes) =
            (blocks.chunks_exact(self.bytes_for(size)), row_bytes * size.height as usize);
        let (mut texels, mut decoded) = (vec![0; images.len() * image_bytes], [0; 128]);
        for (blocks, image) in images.zip(texels.chunks_exact_mut(image_bytes)) {
            let block_rows = blocks.chunks_exact(self.bytes_for([size.width, 1]));
            // The last blocks across and down may reach past the image.
            for (blocks, rows) in block_rows.zip(image.chunks_mut(4 * row_bytes)) {
                for (column, block) in blocks.chunks_exact(self.block_bytes()).enumerate() {
                    self.decode_block(block, &mut decoded, pitch);
                    let (left, width) = (column * pitch, pitch.min(row_bytes - column * pitch));
                    for (row, new) in rows.chunks_exact_mut(row_bytes).zip(decoded.chunks(pitch)) {
                        row[left..left + width].copy_from_slice(&new[..width]);
                    }
                }
            }
        }
        texels
    }

    /// Four rows of `pitch` bytes.
    #[cfg(feature = "bc")]
    fn decode_block(self, block: &[u8], texels: &mut [u8; 128], pitch: usize) {
        const HALF_ONE: u16 = 0x3c00;
        let is_signed = matches!(self, Self::Bc4Snorm | Self::Bc5Snorm | Self::Bc6hSigned);
        match self {
            Self::Bc1 | Self::Bc1Srgb => bcdec_rs::bc1(block, texels, pitch),
            Self::Bc2 | Self::Bc2Srgb => bcdec_rs::bc2(block, texels, pitch),
            Self::Bc3 | Self::Bc3Srgb => bcdec_rs::bc3(block, texels, pitch),
            Self::Bc4 | Self::Bc4Snorm => bcdec_rs::bc4(block, texels, pitch, is_signed),
            Self::Bc5 | Self::Bc5Snorm => bcdec_rs::bc5(block, texels, pitch, is_signed),
            Self::Bc7 | Self::Bc7Srgb => bcdec_rs::bc7(block, texels, pitch),
            Self::Bc6h | Self::Bc6hSigned => {
                let mut colors = [[0; 3]; 16];
                bcdec_rs::bc6h_half(block, colors.as_flattened_mut(), 4 * 3, is_signed);
                let halves = colors.map(|[r, g, b]| [r, g, b, HALF_ONE].map(u16::to_le_bytes));
                texels.copy_from_slice(halves.as_flattened().as_flattened());
            }
            other => unreachable!("`stored_as` leaves {other:?} as it is"),
        }
    }
}
