//! Counts the memory that something holds right now, for the statistics.

use std::iter::Sum;
use std::ops::Add;

use rustc_hash::FxHashMap;
use slab::Slab;

/// Bytes in use, and bytes held, which include room to grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub used: usize,
    pub reserved: usize,
}

impl Footprint {
    pub fn exactly(bytes: usize) -> Self {
        Self { used: bytes, reserved: bytes }
    }

    fn of<T>(length: usize, capacity: usize) -> Self {
        Self { used: length * size_of::<T>(), reserved: capacity * size_of::<T>() }
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { used: self.used + other.used, reserved: self.reserved + other.reserved }
    }
}

impl Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// A collection's footprint is that of its own storage, and not of what its items point to.
pub(crate) trait Collection {
    fn footprint(&self) -> Footprint;
}

impl<T> Collection for Vec<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }
}

impl<T> Collection for Slab<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }
}

impl<K, V> Collection for FxHashMap<K, V> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<(K, V)>(self.len(), self.capacity())
    }
}

/// Gives a struct the method `footprint`, which adds up those of these fields.
macro_rules! footprint {
    ($type:ident $(<$($parameter:ident),+>)?: $($($field:tt).+),+) => {
        impl$(<$($parameter),+>)? $type$(<$($parameter),+>)? {
            pub(crate) fn footprint(&self) -> $crate::renderer::util::Footprint {
                #[allow(unused_imports, reason = "a struct may have no collection of its own")]
                use $crate::renderer::util::Collection;
                [$(self.$($field).+.footprint()),+].into_iter().sum()
            }
        }
    };
}
pub(crate) use footprint;
