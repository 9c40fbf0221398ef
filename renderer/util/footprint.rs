//! Counts the memory that something holds right now, for the statistics.

use std::collections::VecDeque;
use std::iter::Sum;
use std::ops::Add;

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;

/// The two counters of an `Arc`.
pub(crate) const ARC_BYTES: usize = 2 * size_of::<usize>();

/// What a `T` takes in an `Arc` or an `Rc`.
pub(crate) const fn shared_bytes<T>() -> usize {
    ARC_BYTES.next_multiple_of(align_of::<T>()) + size_of::<T>()
}

/// What a `Vec` takes once it has held a `T`.
pub(crate) const fn least_room<T>() -> usize {
    4 * size_of::<T>()
}

/// What a bounded channel of so many `T` takes. crossbeam keeps the type of its counters to itself.
pub(crate) const fn channel_bytes<T>(capacity: usize) -> usize {
    const COUNTERS: usize = if cfg!(target_pointer_width = "64") { 640 } else { 320 };
    COUNTERS + capacity * size_of::<(T, usize)>()
}

/// Makes room for `length` items, and a sixteenth more. It is for the arrays with an item for each resource, in which
/// doubling would waste nearly as much as the resources take.
pub(crate) fn make_room<T>(array: &mut Vec<T>, length: usize) {
    if length > array.capacity() {
        array.reserve_exact(length + length / 16 + 3 - array.len());
    }
}

/// Lengthens such an array, unless it has an item for this slot.
pub(crate) fn reach<T>(array: &mut Vec<T>, slot: u32, fill: impl FnMut() -> T) -> &mut T {
    let length = array.len().max(slot as usize + 1);
    make_room(array, length);
    array.resize_with(length, fill);
    &mut array[slot as usize]
}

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

    /// std's tables have a power of two of buckets, an eighth of them free, each with a byte beside it.
    pub fn of_hash_table(item_bytes: usize, length: usize, capacity: usize) -> Self {
        let buckets = (capacity + capacity.div_ceil(7)).next_power_of_two().max(4);
        let reserved = if capacity == 0 { 0 } else { buckets * (item_bytes + 1) + 16 };
        Self { used: length * (item_bytes + 1), reserved }
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let reserved = self.reserved.saturating_add(other.reserved);
        Self { used: self.used.saturating_add(other.used), reserved }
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

impl Collection for Footprint {
    fn footprint(&self) -> Footprint {
        *self
    }
}

impl<T> Collection for Vec<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }
}

impl<T> Collection for VecDeque<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<T>(self.len(), self.capacity())
    }
}

impl<T> Collection for Slab<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of::<Result<T, usize>>(self.len(), self.capacity())
    }
}

impl<K, V> Collection for FxHashMap<K, V> {
    fn footprint(&self) -> Footprint {
        Footprint::of_hash_table(size_of::<(K, V)>(), self.len(), self.capacity())
    }
}

impl<T> Collection for FxHashSet<T> {
    fn footprint(&self) -> Footprint {
        Footprint::of_hash_table(size_of::<T>(), self.len(), self.capacity())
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
