//! The formats of texels.

use crate::renderer::math::Size;
use crate::renderer::shader::Scalar;

/// Each line has Vulkan's number, what shaders read, and the bytes of a block of so many texels.
macro_rules! formats {
    ($($(#[$note:meta])* $name:ident: $number:literal, $scalar:ident, $bytes:literal / $block:expr;)+) => {
        /// What a texel is. Numbers of several bytes are little-endian. A compressed format has blocks of texels, in
        /// rows from the top left. [`GpuInfo::format`](crate::GpuInfo::format) says what a device can do with each.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the names say it")]
        #[non_exhaustive]
        pub enum TextureFormat {
            $($(#[$note])* $name,)+
        }

        impl TextureFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            const FACTS: &[(u8, Scalar, u8, [u8; 2])] = &[$(($number, Scalar::$scalar, $bytes, $block)),+];
        }
    };
}

formats! {
    /// Four bytes: an sRGB colour and its alpha. Shaders see it in linear light.
    #[default]
    Srgba8: 43, Float, 4 / [1, 1];
    /// Four bytes, which shaders see as they are, from 0 to 1. For data, such as normals.
    Rgba8: 37, Float, 4 / [1, 1];
    /// One such byte.
    R8: 9, Float, 1 / [1, 1];
    Rg8: 16, Float, 2 / [1, 1];
    /// Three bytes. The GPU holds it as `Rgba8`, since few have such a format.
    Rgb8: 23, Float, 3 / [1, 1];
    /// Likewise, as `Srgba8`.
    Srgb8: 29, Float, 3 / [1, 1];
    /// A signed byte, which shaders see from -1 to 1.
    R8Snorm: 10, Float, 1 / [1, 1];
    Rg8Snorm: 17, Float, 2 / [1, 1];
    Rgba8Snorm: 38, Float, 4 / [1, 1];
    /// 16 bits, which shaders see from 0 to 1.
    R16: 70, Float, 2 / [1, 1];
    Rg16: 77, Float, 4 / [1, 1];
    Rgba16: 91, Float, 8 / [1, 1];
    /// Ten bits for each colour from the lowest, and two for alpha.
    Rgb10a2: 64, Float, 4 / [1, 1];
    R16Float: 76, Float, 2 / [1, 1];
    Rg16Float: 83, Float, 4 / [1, 1];
    /// Four half floats, for light that is brighter than white.
    Rgba16Float: 97, Float, 8 / [1, 1];
    R32Float: 100, Float, 4 / [1, 1];
    Rg32Float: 103, Float, 8 / [1, 1];
    Rgba32Float: 109, Float, 16 / [1, 1];
    /// Three floats with no sign in 32 bits, red in the lowest.
    Rg11b10Float: 122, Float, 4 / [1, 1];
    /// Three numbers of nine bits from the lowest, and an exponent that they share.
    Rgb9e5: 123, Float, 4 / [1, 1];
    /// A whole number, for a `usampler2D`. It is never filtered or blended.
    R8Uint: 13, Uint, 1 / [1, 1];
    /// Likewise, for an `isampler2D`.
    R8Sint: 14, Int, 1 / [1, 1];
    Rg8Uint: 20, Uint, 2 / [1, 1];
    Rg8Sint: 21, Int, 2 / [1, 1];
    Rgba8Uint: 41, Uint, 4 / [1, 1];
    Rgba8Sint: 42, Int, 4 / [1, 1];
    R16Uint: 74, Uint, 2 / [1, 1];
    R16Sint: 75, Int, 2 / [1, 1];
    Rg16Uint: 81, Uint, 4 / [1, 1];
    Rg16Sint: 82, Int, 4 / [1, 1];
    Rgba16Uint: 95, Uint, 8 / [1, 1];
    Rgba16Sint: 96, Int, 8 / [1, 1];
    R32Uint: 98, Uint, 4 / [1, 1];
    R32Sint: 99, Int, 4 / [1, 1];
    Rg32Uint: 101, Uint, 8 / [1, 1];
    Rg32Sint: 102, Int, 8 / [1, 1];
    Rgba32Uint: 107, Uint, 16 / [1, 1];
    Rgba32Sint: 108, Int, 16 / [1, 1];
    /// A depth, for targets only. It reads back as an `f32`.
    Depth: 126, Float, 4 / [1, 1];
    /// A depth and a byte of stencil. It reads back as all its depths, and then all its bytes.
    DepthStencil: 130, Float, 5 / [1, 1];
    /// BC1 with one bit of alpha, which is DXT1.
    Bc1: 133, Float, 8 / [4, 4];
    Bc1Srgb: 134, Float, 8 / [4, 4];
    Bc2: 135, Float, 16 / [4, 4];
    Bc2Srgb: 136, Float, 16 / [4, 4];
    Bc3: 137, Float, 16 / [4, 4];
    Bc3Srgb: 138, Float, 16 / [4, 4];
    Bc4: 139, Float, 8 / [4, 4];
    Bc4Snorm: 140, Float, 8 / [4, 4];
    Bc5: 141, Float, 16 / [4, 4];
    Bc5Snorm: 142, Float, 16 / [4, 4];
    Bc6h: 143, Float, 16 / [4, 4];
    Bc6hSigned: 144, Float, 16 / [4, 4];
    Bc7: 145, Float, 16 / [4, 4];
    Bc7Srgb: 146, Float, 16 / [4, 4];
    Etc2Rgb8: 147, Float, 8 / [4, 4];
    Etc2Rgb8Srgb: 148, Float, 8 / [4, 4];
    Etc2Rgb8a1: 149, Float, 8 / [4, 4];
    Etc2Rgb8a1Srgb: 150, Float, 8 / [4, 4];
    Etc2Rgba8: 151, Float, 16 / [4, 4];
    Etc2Rgba8Srgb: 152, Float, 16 / [4, 4];
    EacR11: 153, Float, 8 / [4, 4];
    EacR11Snorm: 154, Float, 8 / [4, 4];
    EacRg11: 155, Float, 16 / [4, 4];
    EacRg11Snorm: 156, Float, 16 / [4, 4];
    Astc4x4: 157, Float, 16 / [4, 4];
    Astc4x4Srgb: 158, Float, 16 / [4, 4];
    Astc5x4: 159, Float, 16 / [5, 4];
    Astc5x4Srgb: 160, Float, 16 / [5, 4];
    Astc5x5: 161, Float, 16 / [5, 5];
    Astc5x5Srgb: 162, Float, 16 / [5, 5];
    Astc6x5: 163, Float, 16 / [6, 5];
    Astc6x5Srgb: 164, Float, 16 / [6, 5];
    Astc6x6: 165, Float, 16 / [6, 6];
    Astc6x6Srgb: 166, Float, 16 / [6, 6];
    Astc8x5: 167, Float, 16 / [8, 5];
    Astc8x5Srgb: 168, Float, 16 / [8, 5];
    Astc8x6: 169, Float, 16 / [8, 6];
    Astc8x6Srgb: 170, Float, 16 / [8, 6];
    Astc8x8: 171, Float, 16 / [8, 8];
    Astc8x8Srgb: 172, Float, 16 / [8, 8];
    Astc10x5: 173, Float, 16 / [10, 5];
    Astc10x5Srgb: 174, Float, 16 / [10, 5];
    Astc10x6: 175, Float, 16 / [10, 6];
    Astc10x6Srgb: 176, Float, 16 / [10, 6];
    Astc10x8: 177, Float, 16 / [10, 8];
    Astc10x8Srgb: 178, Float, 16 / [10, 8];
    Astc10x10: 179, Float, 16 / [10, 10];
    Astc10x10Srgb: 180, Float, 16 / [10, 10];
    Astc12x10: 181, Float, 16 / [12, 10];
    Astc12x10Srgb: 182, Float, 16 / [12, 10];
    Astc12x12: 183, Float, 16 / [12, 12];
    Astc12x12Srgb: 184, Float, 16 / [12, 12];
}

impl TextureFormat {
    /// The texels in one block, which is a single texel unless the format is compressed.
    pub const fn block_size(self) -> Size {
        let [width, height] = Self::FACTS[self as usize].3;
        Size::new(width as u32, height as u32)
    }

    /// The bytes of an image of this size.
    pub fn bytes_for(self, size: impl Into<Size>) -> usize {
        self.blocks(size.into()).area().saturating_mul(self.block_bytes())
    }

    pub(crate) const fn block_bytes(self) -> usize {
        Self::FACTS[self as usize].2 as usize
    }

    /// How many blocks cover an image, across and down.
    pub(crate) fn blocks(self, Size { width, height }: Size) -> Size {
        let block = self.block_size();
        Size::new(width.div_ceil(block.width), height.div_ceil(block.height))
    }

    /// Its `VkFormat`, by which KTX2 files name it too. A device may hold depths in another.
    pub(crate) const fn number(self) -> u8 {
        Self::FACTS[self as usize].0
    }

    pub(crate) fn from_number(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| u32::from(it.number()) == number)
    }

    pub(crate) const fn scalar(self) -> Scalar {
        Self::FACTS[self as usize].1
    }

    pub(crate) const fn is_compressed(self) -> bool {
        self.block_size().width > 1
    }

    pub(crate) const fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }

    /// Whether a target of it holds colours that are brighter than white.
    pub(crate) const fn is_hdr(self) -> bool {
        Self::R16Float as u8 <= self as u8 && self as u8 <= Self::Rgb9e5 as u8
    }

    /// The format with the same bytes that is sRGB, or is not. One that has no such twin is itself.
    pub(crate) fn with_srgb(self, is_srgb: bool) -> Self {
        let pair = match self.number() {
            23 | 29 => [23, 29],
            37 | 43 => [37, 43],
            number @ (133..=138 | 145..=152 | 157..=184) => [(number - 1) | 1, (number + 1) & !1],
            _ => return self,
        };
        Self::from_number(pair[usize::from(is_srgb)].into()).unwrap_or(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_names() {
        for &format in TextureFormat::ALL {
            let name = |it: TextureFormat| format!("{it:?}");
            let is_srgb = name(format).contains("Srgb");
            assert_eq!(format.with_srgb(is_srgb), format);
            let twin = format.with_srgb(!is_srgb);
            assert!(twin == format && !is_srgb || name(twin).contains("Srgb") != is_srgb);
            assert_eq!(twin.bytes_for([30, 30]), format.bytes_for([30, 30]));
            assert_eq!(
                format.is_hdr(),
                name(format).ends_with("Float") || name(format) == "Rgb9e5"
            );
        }
        assert_eq!(TextureFormat::Astc10x6.bytes_for([21, 6]), 48);
        assert_eq!(TextureFormat::Bc1.bytes_for([1, 5]), 16);
    }
}
