//! Counts the memory that something holds right now, for the statistics.

use std::iter::Sum;
use std::ops::Add;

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

    pub fn of<T>(items: &Vec<T>) -> Self {
        Self::counted::<T>(items.len(), items.capacity())
    }

    pub fn counted<T>(length: usize, capacity: usize) -> Self {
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
