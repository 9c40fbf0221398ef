//! The meshes, or the effects, of a frame or a queue. Each is stored once, however often it is drawn.
//! So a frame touches a reference count once for each, and a draw holds only their indices.

use crate::renderer::resources::{Effect, Mesh};
use crate::renderer::util::{ARC_BYTES, footprint, prefetch_for_write};

/// How many handles ahead to prefetch.
const AHEAD: usize = 8;

/// The first multiplier of the hash. Its powers are the next ones.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

pub(crate) trait Drawable: Clone {
    fn address(&self) -> usize;
    fn slot(&self) -> u32;
    /// The store's number for its mesh format.
    fn format(&self) -> u16;
}

macro_rules! drawable {
    ($($handle:ident),+) => {$(
        impl Drawable for $handle {
            #[inline(always)]
            fn address(&self) -> usize {
                self.address()
            }

            #[inline]
            fn slot(&self) -> u32 {
                self.slot()
            }

            #[inline]
            fn format(&self) -> u16 {
                self.block().format
            }
        }
    )+};
}
drawable!(Mesh, Effect);

/// All that a draw needs to know of a handle. Thousands of shared blocks lie all over the heap, so
/// reading one for each draw would miss the cache and the TLB.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// 0 if the entry is free.
    address: usize,
    pub index: u32,
    /// Widened, so that an entry has no padding and a table is cleared in one go.
    pub format: u32,
}

#[derive(Debug)]
pub(crate) struct HandleSet<T> {
    pub handles: Vec<T>,
    /// With these the render thread never reads a handle's shared block, whose count this thread keeps writing.
    pub slots: Vec<u32>,
    /// Placed by hash, with linear probing. Its length is a power of two.
    table: Vec<Entry>,
    /// Handles made one after another have evenly spaced addresses, which some multipliers scatter perfectly and
    /// a few pile up. So one that does worse than chance is replaced.
    multiplier: u64,
    /// How far the entries lie past their places, in all.
    displacement: usize,
    /// The handles before this one are not in the table.
    forgotten: usize,
    /// Where the shared blocks of the last frame's handles were. Frames are alike, so these are worth prefetching.
    last_addresses: Vec<usize>,
}
footprint!(HandleSet<T>: handles, slots, table, last_addresses);

impl<T> Default for HandleSet<T> {
    fn default() -> Self {
        let (handles, slots, table, displacement, forgotten, last_addresses) = Default::default();
        Self {
            handles,
            slots,
            table,
            multiplier: GOLDEN_RATIO,
            displacement,
            forgotten,
            last_addresses,
        }
    }
}

impl<T: Drawable> HandleSet<T> {
    pub const BYTES_PER_HANDLE: usize =
        size_of::<(T, usize)>() + size_of::<u32>() + 2 * size_of::<Entry>();

    /// Addresses decide only where a handle sits in the table, never the order of anything drawn.
    #[inline(always)]
    fn hash(&self, address: usize) -> usize {
        ((address as u64).wrapping_mul(self.multiplier) >> 36) as usize
    }

    #[inline(always)]
    pub(super) fn find(&self, handle: &T) -> Option<&Entry> {
        let (mask, mut place) = (self.table.len().checked_sub(1)?, self.hash(handle.address()));
        loop {
            let entry = &self.table[place & mask];
            if entry.address == handle.address() {
                return Some(entry);
            } else if entry.address == 0 {
                return None;
            }
            place += 1;
        }
    }

    /// Returns its index.
    #[inline]
    pub fn find_or_insert(&mut self, handle: &T) -> u32 {
        if let Some(known) = self.find(handle) {
            return known.index;
        }
        let index = self.handles.len();
        self.handles.push(handle.clone());
        self.slots.push(handle.slot());
        if self.wanted_entries() > self.table.len() || self.displacement > 4 * index {
            self.rebuild_table();
        } else {
            self.enter(index);
        }
        if let Some(&soon) = self.last_addresses.get(index + AHEAD) {
            prefetch_block(soon);
            prefetch_for_write(&self.table[self.hash(soon) & (self.table.len() - 1)], 0);
        }
        index as u32
    }

    #[cold]
    fn rebuild_table(&mut self) {
        self.empty_table();
        (self.forgotten..self.handles.len()).for_each(|index| self.enter(index));
    }

    /// For when no more will be looked for.
    pub fn replace(&mut self, index: usize, handle: T) {
        (self.slots[index], self.handles[index]) = (handle.slot(), handle);
    }

    /// A collision is a mispredicted branch in `draw`. That costs more than free entries do,
    /// until they crowd the cache.
    fn wanted_entries(&self) -> usize {
        let handles = self.handles.len() - self.forgotten;
        (64 * handles).min(4096).max(2 * handles)
    }

    /// It takes the size for the handles that it had, and keeps its storage.
    fn empty_table(&mut self) {
        let handles = (self.handles.len() - self.forgotten) as u64;
        let by_chance = handles * handles / (self.table.len() as u64 + 1) * 3 / 4;
        if std::mem::take(&mut self.displacement) as u64 > by_chance {
            self.multiplier = self.multiplier.wrapping_mul(GOLDEN_RATIO);
        }
        self.table.clear();
        self.table.resize(self.wanted_entries().next_power_of_two(), Entry::default());
    }

    #[inline]
    fn enter(&mut self, index: usize) {
        let (handle, mask) = (&self.handles[index], self.table.len() - 1);
        let mut place = self.hash(handle.address());
        while self.table[place & mask].address != 0 {
            (place, self.displacement) = (place + 1, self.displacement + 1);
        }
        self.table[place & mask] = Entry {
            address: handle.address(),
            index: index as u32,
            format: handle.format().into(),
        };
    }

    /// Makes [`Self::find`] miss the handles so far, so that each is checked and added again.
    pub fn forget(&mut self) {
        if self.forgotten < self.handles.len() {
            self.empty_table();
        }
        self.forgotten = self.handles.len();
    }

    pub fn clear(&mut self) {
        self.forget();
        self.forgotten = 0;
        self.last_addresses.clear();
        self.last_addresses.extend(self.handles.iter().map(T::address));
        for (handle, index) in self.handles.drain(..).zip(AHEAD..) {
            self.last_addresses.get(index).into_iter().for_each(|&it| prefetch_block(it));
            drop(handle);
        }
        self.slots.clear();
    }
}

/// Its first fields, and the reference count before them.
#[inline]
fn prefetch_block(address: usize) {
    let count = std::ptr::without_provenance::<u8>(address - ARC_BYTES);
    [0, 3 * ARC_BYTES - 1].into_iter().for_each(|offset| prefetch_for_write(count, offset));
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Drawable for usize {
        fn address(&self) -> usize {
            *self
        }

        fn slot(&self) -> u32 {
            0
        }

        fn format(&self) -> u16 {
            0
        }
    }

    #[test]
    fn addresses_of_any_spacing_are_found_again_and_never_pile_up() {
        // The golden ratio scatters multiples of Fibonacci numbers worst.
        for spacing in [32, 48, 4096, 16 * 987, 16 * 6765, 46_368] {
            let mut set = HandleSet::default();
            for count in [5000, 8, 64, 5000, 5000] {
                let addresses = (1..=count).map(|it| it * spacing).zip(0..);
                for (address, index) in addresses.clone().chain(addresses) {
                    assert_eq!(set.find_or_insert(&address), index);
                }
                assert!(set.displacement <= 5 * count, "{spacing}: {}", set.displacement);
                set.clear();
                assert!(set.find(&spacing).is_none());
            }
        }
    }
}
