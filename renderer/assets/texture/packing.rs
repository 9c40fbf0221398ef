//! How a file stores its texels, and how those that no `TextureFormat` matches become one that does.

use std::error::Error;

use ktx2::Format as Vk;

use crate::renderer::data::{TextureData, TextureFormat, TextureShape};
use crate::renderer::error::limits;
use crate::renderer::math::Size;

pub type Read<T> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// Bits of the texel, which is read as one little-endian number.
    Field {
        shift: u32,
        bits: u32,
    },
    Zero,
    One,
}

#[derive(Clone, Copy)]
pub enum Packing {
    /// As the format has them.
    Native(TextureFormat),
    /// Texels of so many bytes, which become those of a format with four equal channels.
    Channels { bytes: usize, channels: [Channel; 4], format: TextureFormat },
}

impl Packing {
    /// That of a `VkFormat`, if Twinframe can hold its values.
    pub fn of(format: Vk) -> Option<Self> {
        let native = match format {
            // They differ only in a black that is opaque, which the KTX2 reader looks for.
            Vk::BC1_RGB_UNORM_BLOCK => Some(TextureFormat::Bc1),
            Vk::BC1_RGB_SRGB_BLOCK => Some(TextureFormat::Bc1Srgb),
            _ => TextureFormat::from_number(format.value()).filter(|it| !it.is_depth()),
        };
        native.map(Self::Native).or_else(|| Self::by_channel(format))
    }

    /// The same, but never `Native`. Compressed formats, and those that share bits between floats, have none.
    pub fn by_channel(format: Vk) -> Option<Self> {
        let packed = |bytes, masks| Self::of_masks(bytes, masks, TextureFormat::Rgba8);
        // Vulkan numbers them by their channels, and then by what the bits mean.
        let (bytes, order, four_channels) = match format.value() {
            number @ 9..=57 => {
                let orders = ["r", "rg", "rgb", "bgr", "rgba", "bgra", "rgba"];
                (1, orders[(number as usize - 9) / 7], 37 + (number - 9) % 7)
            }
            number @ 70..=97 => (2, &"rgba"[..=(number as usize - 70) / 7], 91 + (number - 70) % 7),
            number @ 98..=109 => {
                (4, &"rgba"[..=(number as usize - 98) / 3], 107 + (number - 98) % 3)
            }
            _ => {
                return match format {
                    Vk::R4G4B4A4_UNORM_PACK16 => packed(2, [0xf000, 0xf00, 0xf0, 0xf]),
                    Vk::B4G4R4A4_UNORM_PACK16 => packed(2, [0xf0, 0xf00, 0xf000, 0xf]),
                    Vk::R5G6B5_UNORM_PACK16 => packed(2, [0xf800, 0x7e0, 0x1f, 0]),
                    Vk::B5G6R5_UNORM_PACK16 => packed(2, [0x1f, 0x7e0, 0xf800, 0]),
                    Vk::R5G5B5A1_UNORM_PACK16 => packed(2, [0xf800, 0x7c0, 0x3e, 1]),
                    Vk::B5G5R5A1_UNORM_PACK16 => packed(2, [0x3e, 0x7c0, 0xf800, 1]),
                    Vk::A1R5G5B5_UNORM_PACK16 => packed(2, [0x7c00, 0x3e0, 0x1f, 0x8000]),
                    Vk::A2R10G10B10_UNORM_PACK32 => {
                        packed(4, [0x3ff << 20, 0xffc00, 0x3ff, 3 << 30])
                    }
                    Vk::A2B10G10R10_UNORM_PACK32 => {
                        packed(4, [0x3ff, 0xffc00, 0x3ff << 20, 3 << 30])
                    }
                    _ => None,
                };
            }
        };
        let bits = 8 * bytes as u32;
        let channels = ['r', 'g', 'b', 'a'].map(|name| match order.find(name) {
            Some(at) => Channel::Field { shift: at as u32 * bits, bits },
            None if name == 'a' => Channel::One,
            None => Channel::Zero,
        });
        let format = TextureFormat::from_number(four_channels)?;
        Some(Self::Channels { bytes: bytes * order.len(), channels, format })
    }

    /// Numbers from 0 to 1, in the bits of these masks. They become `narrow` if a byte holds each, or else `Rgba16`.
    pub fn of_masks(bytes: usize, masks: [u32; 4], narrow: TextureFormat) -> Option<Self> {
        let mut channels = [Channel::Zero, Channel::Zero, Channel::Zero, Channel::One];
        for (channel, mask) in channels.iter_mut().zip(masks).filter(|it| it.1 != 0) {
            let (shift, bits) = (mask.trailing_zeros(), mask.count_ones());
            if bits > 16 || mask >> shift >> bits != 0 || (shift + bits) as usize > 8 * bytes {
                return None;
            }
            *channel = Channel::Field { shift, bits };
        }
        let is_wide = masks.iter().any(|mask| mask.count_ones() > 8);
        let format = if is_wide { TextureFormat::Rgba16 } else { narrow };
        (bytes <= 4 && masks != [0; 4]).then_some(Self::Channels { bytes, channels, format })
    }

    pub fn format(self) -> TextureFormat {
        let (Self::Native(format) | Self::Channels { format, .. }) = self;
        format
    }

    /// The bytes that the file has for an image. They are never more than it takes in [`Self::format`].
    pub fn bytes_for(self, size: Size) -> usize {
        match self {
            Self::Native(format) => format.bytes_for(size),
            Self::Channels { bytes, .. } => size.area() * bytes,
        }
    }

    /// Adds texels of the file to those in [`Self::format`].
    pub fn unpack(self, stored: &[u8], texels: &mut Vec<u8>) {
        let Self::Channels { bytes, channels, format } = self else {
            return texels.extend_from_slice(stored);
        };
        let width = format.block_bytes() / 4;
        let (full, one) = (u64::MAX >> (64 - 8 * width), one_in(format));
        texels.reserve(stored.len() / bytes * 4 * width);
        for texel in stored.chunks_exact(bytes) {
            let mut whole = [0; 16];
            whole[..bytes].copy_from_slice(texel);
            for channel in channels {
                let value = match channel {
                    Channel::Zero => 0,
                    Channel::One => one,
                    Channel::Field { shift, bits } => {
                        let most = (1 << bits) - 1;
                        let value = (u128::from_le_bytes(whole) >> shift) as u64 & most;
                        if most == full { value } else { (value * full + most / 2) / most }
                    }
                };
                texels.extend_from_slice(&value.to_le_bytes()[..width]);
            }
        }
    }
}

/// The bits of a channel that a shader reads as 1.
fn one_in(format: TextureFormat) -> u64 {
    match format {
        TextureFormat::Rgba8 | TextureFormat::Srgba8 => 0xff,
        TextureFormat::Rgba8Snorm => 0x7f,
        TextureFormat::Rgba16 => 0xffff,
        TextureFormat::Rgba16Float => half::f16::ONE.to_bits().into(),
        TextureFormat::Rgba32Float => 1_f32.to_bits().into(),
        _ => 1,
    }
}

/// Passes if a header describes a texture that can be. After that no size of it overflows.
pub fn check_header(shape: &TextureShape) -> Read<()> {
    Ok(shape.check(limits::MAX_TEXTURE_SIZE).map_err(|it| format!("by its header, {it}"))?)
}

pub fn cut_off(what: &str, end: u64, file: &[u8]) -> Box<dyn Error> {
    let length = file.len();
    format!("it is cut off, or its header is wrong: {what} would end at byte {end} of {length}")
        .into()
}

/// The texels fill the shape, which has been [checked](check_header).
pub fn finish(shape: TextureShape, mut texels: Vec<u8>) -> TextureData {
    debug_assert_eq!(texels.len(), shape.bytes());
    texels.shrink_to_fit();
    TextureData::unchecked(shape, texels)
}
