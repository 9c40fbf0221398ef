//! How a capture stores bytes and enums.

use std::ops::Deref;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::renderer::data::{Blend, Compare, TextureFormat, VertexFormat};
use crate::renderer::math::{Filter, Topology, Wrap};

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
    Blend: Opaque Alpha Premultiplied Additive;
    Compare: Never Less Equal LessOrEqual Greater NotEqual GreaterOrEqual Always;
    Filter: Linear Nearest;
    TextureFormat: Srgba8 Rgba8 R8 Rgba16Float Depth;
    Topology: Triangles Lines Points;
    Wrap: Repeat Mirror Clamp;
    VertexFormat: Float32 Float32x2 Float32x3 Float32x4 Uint32 Uint32x2 Uint32x3 Uint32x4
        Sint32 Sint32x2 Sint32x3 Sint32x4 Float16x2 Float16x4 Unorm16x2 Unorm16x4 Snorm16x2 Snorm16x4
        Uint16x2 Uint16x4 Sint16x2 Sint16x4 Unorm8x2 Unorm8x4 Snorm8x2 Snorm8x4 Uint8x2 Uint8x4
        Sint8x2 Sint8x4 Unorm10_10_10_2;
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
