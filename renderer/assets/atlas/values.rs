//! Numbers and flags as exporters spell them, and maps that keep the file's order.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::renderer::math::{Region, Size};

/// A sprite is placed by sums of a few of these, which an `f32` must hold exactly.
const LARGEST: f32 = (1 << 22) as f32;

pub(super) fn number(text: &str) -> Result<f32, String> {
    match text.trim().parse::<f32>() {
        Ok(number) if number.abs() <= LARGEST => Ok(number),
        Ok(number) if number.is_finite() => Err(format!("{text} is not within ±{LARGEST}")),
        _ => Err(format!("\"{text}\" is not a number")),
    }
}

/// A size or a count.
pub(super) fn unsigned(text: &str) -> Result<u32, String> {
    match number(text)?.round() {
        ..0.0 => Err(format!("{text} is below 0")),
        number => Ok(number as u32),
    }
}

pub(super) fn flag(text: &str) -> Result<bool, String> {
    match &*text.trim().to_lowercase() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" | "" => Ok(false),
        _ => Err(format!("\"{text}\" is neither true nor false")),
    }
}

/// JSON values that are read by the functions above, whether or not they are in quotes.
macro_rules! lenient {
    ($($name:ident($type:ty) = $read:ident;)+) => {$(
        #[derive(Clone, Copy, Default, Deserialize)]
        #[serde(try_from = "Value")]
        pub(super) struct $name(pub $type);

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                value.as_str().map_or_else(|| $read(&value.to_string()), $read).map(Self)
            }
        }
    )+};
}
lenient! {
    Number(f32) = number;
    Unsigned(u32) = unsigned;
    Flag(bool) = flag;
}

/// A JSON object's entries in order, or a list's, which have no keys.
pub(super) struct Entries<T>(pub Vec<(Option<String>, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData)).map(Self)
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Vec<(Option<String>, T)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list, or entries by name")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).map(|it| Ok((None, it?))).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.map(|entry| entry.map(|(key, value)| (Some(key), value))).collect()
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    x: Number,
    y: Number,
}

impl Point {
    pub fn to_vec2(self) -> glam::Vec2 {
        glam::Vec2::new(self.x.0, self.y.0)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Area {
    #[serde(default)]
    x: Number,
    #[serde(default)]
    y: Number,
    w: Unsigned,
    h: Unsigned,
}

impl Area {
    pub fn region(self) -> Region {
        Region::new(self.x.0.round() as i32, self.y.0.round() as i32, self.w.0, self.h.0)
    }

    pub fn size(self) -> Size {
        self.region().size()
    }
}
