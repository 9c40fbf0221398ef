//! How a capture stores bytes and enums.

use std::ops::Deref;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::renderer::data::{
    Blend, BlendEquation, BlendFactor, Compare, StencilOp, TextureFormat, VertexFormat,
};
use crate::renderer::math::{Filter, Topology, Wrap};
use crate::renderer::shader::Dimension;

macro_rules! stored {
    ($($item:item)+) => { $(#[derive(Clone, Serialize, Deserialize)] #[serde(deny_unknown_fields)] $item)+ };
}
pub(super) use stored;

/// The migration from format 1: a field that it lacks takes its default, and reads nothing. Only the
/// reader of later formats calls itself human-readable.
pub(super) fn since_format_2<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    if from.is_human_readable() { T::deserialize(from) } else { Ok(T::default()) }
}

/// The same for a field that format 1 always has.
pub(super) fn optional_since_format_2<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    if from.is_human_readable() {
        Option::deserialize(from)
    } else {
        T::deserialize(from).map(Some)
    }
}

/// Bytes as the GPU reads them, which is little-endian. For people, they are only summed up.
#[derive(Clone)]
pub(crate) struct Blob(pub Arc<Vec<u8>>);

impl<T: Into<Vec<u8>>> From<T> for Blob {
    fn from(bytes: T) -> Self {
        Self(Arc::new(bytes.into()))
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable() {
            true => {
                to.collect_str(&format_args!("{} bytes #{:08x}", self.len(), crc32fast::hash(self)))
            }
            false => to.serialize_bytes(self),
        }
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        serde_bytes::deserialize::<Vec<u8>, _>(from).map(Self::from)
    }
}

/// The same for constants and a draw's values, which people read as the floats that they mostly are.
pub(super) fn as_words<S: Serializer>(blob: &Blob, to: S) -> Result<S::Ok, S::Error> {
    if !to.is_human_readable() || !blob.len().is_multiple_of(4) {
        return blob.serialize(to);
    }
    to.collect_seq(blob.as_chunks().0.iter().map(|&word| match f32::from_le_bytes(word) {
        float if float.is_normal() => float.to_string(),
        _ => i32::from_le_bytes(word).to_string(),
    }))
}

pub(super) fn as_words_if_any<S: Serializer>(
    blob: &Option<Blob>,
    to: S,
) -> Result<S::Ok, S::Error> {
    match blob {
        Some(blob) if to.is_human_readable() => as_words(blob, to),
        other => other.serialize(to),
    }
}

/// An enum by its variant's name, so that the enum may grow in any order. A variant that is renamed
/// must keep its old name here.
#[derive(Clone, Copy, Default)]
pub(crate) struct Named<T>(pub T);

macro_rules! named {
    ($($type:ident: $($variant:ident)+;)+) => {$(
        impl Serialize for Named<$type> {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(match self.0 {
                    $($type::$variant => stringify!($variant),)+
                })
            }
        }

        impl<'de> Deserialize<'de> for Named<$type> {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                match &*String::deserialize(from)? {
                    $(stringify!($variant) => Ok(Self($type::$variant)),)+
                    _ => Err(D::Error::custom(concat!("unknown ", stringify!($type)))),
                }
            }
        }
    )+};
}

named! {
    Dimension: D2 D2Array Cube CubeArray D3;
    StencilOp: Keep Zero Replace Increment Decrement Invert IncrementWrap DecrementWrap;
    Compare: Never Less Equal LessOrEqual Greater NotEqual GreaterOrEqual Always;
    Filter: Linear Nearest;
    TextureFormat: Srgba8 Rgba8 R8 Rg8 Rgb8 Srgb8 R8Snorm Rg8Snorm Rgba8Snorm R16 Rg16 Rgba16
        Rgb10a2 R16Float Rg16Float Rgba16Float R32Float Rg32Float Rgba32Float Rg11b10Float Rgb9e5
        R8Uint R8Sint Rg8Uint Rg8Sint Rgba8Uint Rgba8Sint R16Uint R16Sint Rg16Uint Rg16Sint
        Rgba16Uint Rgba16Sint R32Uint R32Sint Rg32Uint Rg32Sint Rgba32Uint Rgba32Sint Depth
        DepthStencil Bc1 Bc1Srgb Bc2 Bc2Srgb Bc3 Bc3Srgb Bc4 Bc4Snorm Bc5 Bc5Snorm Bc6h Bc6hSigned
        Bc7 Bc7Srgb Etc2Rgb8 Etc2Rgb8Srgb Etc2Rgb8a1 Etc2Rgb8a1Srgb Etc2Rgba8 Etc2Rgba8Srgb EacR11
        EacR11Snorm EacRg11 EacRg11Snorm Astc4x4 Astc4x4Srgb Astc5x4 Astc5x4Srgb Astc5x5 Astc5x5Srgb
        Astc6x5 Astc6x5Srgb Astc6x6 Astc6x6Srgb Astc8x5 Astc8x5Srgb Astc8x6 Astc8x6Srgb Astc8x8
        Astc8x8Srgb Astc10x5 Astc10x5Srgb Astc10x6 Astc10x6Srgb Astc10x8 Astc10x8Srgb Astc10x10
        Astc10x10Srgb Astc12x10 Astc12x10Srgb Astc12x12 Astc12x12Srgb;
    Topology: Triangles Lines Points;
    Wrap: Repeat Mirror Clamp;
    VertexFormat: Float32 Float32x2 Float32x3 Float32x4 Uint32 Uint32x2 Uint32x3 Uint32x4
        Sint32 Sint32x2 Sint32x3 Sint32x4 Float16x2 Float16x4 Unorm16x2 Unorm16x4 Snorm16x2 Snorm16x4
        Uint16x2 Uint16x4 Sint16x2 Sint16x4 Unorm8x2 Unorm8x4 Snorm8x2 Snorm8x4 Uint8x2 Uint8x4
        Sint8x2 Sint8x4 Unorm10_10_10_2;
}

/// A custom one is its two equations, such as `Add(One, Zero) and Max`.
impl Serialize for Named<Blend> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Blend::Custom { color, alpha } => {
                to.collect_str(&format_args!("{color:?} and {alpha:?}"))
            }
            named => to.collect_str(&format_args!("{named:?}")),
        }
    }
}

impl<'de> Deserialize<'de> for Named<Blend> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = String::deserialize(from)?;
        let custom = || {
            let (color, alpha) = name.split_once(" and ")?;
            Some(Blend::Custom { color: equation(color)?, alpha: equation(alpha)? })
        };
        let blend =
            by_name([Blend::Opaque, Blend::Alpha, Blend::Premultiplied, Blend::Additive], &name);
        blend.or_else(custom).map(Self).ok_or_else(|| D::Error::custom("unknown Blend"))
    }
}

fn by_name<T: std::fmt::Debug, const N: usize>(all: [T; N], name: &str) -> Option<T> {
    all.into_iter().find(|it| format!("{it:?}") == name)
}

fn equation(name: &str) -> Option<BlendEquation> {
    use {BlendEquation::*, BlendFactor::*};
    #[rustfmt::skip]
    const FACTORS: [BlendFactor; 15] = [
        Zero, One, SourceColor, OneMinusSourceColor, DestinationColor, OneMinusDestinationColor,
        SourceAlpha, OneMinusSourceAlpha, DestinationAlpha, OneMinusDestinationAlpha, ConstantColor,
        OneMinusConstantColor, ConstantAlpha, OneMinusConstantAlpha, SourceAlphaSaturated,
    ];
    let mut factors = name.split(['(', ',', ' ', ')']).filter_map(|it| by_name(FACTORS, it));
    let [a, b] = [(); 2].map(|()| factors.next().unwrap_or(One));
    by_name([Add(a, b), Subtract(a, b), ReverseSubtract(a, b), Min, Max], name)
}

/// The filter within a mipmap, and the one between two. Where they are the same, they have its name.
const FAR_FILTERS: [([Filter; 2], &str); 4] = [
    ([Filter::Linear, Filter::Linear], "Linear"),
    ([Filter::Nearest, Filter::Nearest], "Nearest"),
    ([Filter::Linear, Filter::Nearest], "LinearMipmapNearest"),
    ([Filter::Nearest, Filter::Linear], "NearestMipmapLinear"),
];

impl Serialize for Named<[Filter; 2]> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let known = FAR_FILTERS.iter().find(|it| it.0 == self.0);
        to.serialize_str(known.expect("every pair is listed").1)
    }
}

impl<'de> Deserialize<'de> for Named<[Filter; 2]> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = String::deserialize(from)?;
        let known = FAR_FILTERS.iter().find(|it| it.1 == name);
        known.map(|it| Self(it.0)).ok_or_else(|| D::Error::custom("unknown Filter"))
    }
}
