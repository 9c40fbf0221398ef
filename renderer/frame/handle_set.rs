//! The meshes, or the effects, of a frame or a queue. Each is stored once, however often it is drawn.
//! So a frame touches a reference count once for each, and a draw holds only their indices.

use crate::renderer::resources::{ARC_BYTES, Effect, Mesh};
use crate::renderer::util::{footprint, prefetch_for_write};

/// How many handles ahead to prefetch.
const AHEAD: usize = 8;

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
    pub format: u16,
}

#[derive(Debug)]
pub(crate) struct HandleSet<T> {
    pub handles: Vec<T>,
    /// With these the render thread never reads a handle's shared block, whose count this thread keeps writing.
    pub slots: Vec<u32>,
    /// Placed by hash, with linear probing. Its length is a power of two.
    table: Vec<Entry>,
    /// The handles before this one are not in the table.
    forgotten: usize,
    /// Where the shared blocks of the last frame's handles were. Frames are alike, so these are worth prefetching.
    last_addresses: Vec<usize>,
}
footprint!(HandleSet<T>: handles, slots, table, last_addresses);

impl<T> Default for HandleSet<T> {
    fn default() -> Self {
        let (handles, slots, table, forgotten, last_addresses) = Default::default();
        Self { handles, slots, table, forgotten, last_addresses }
    }
}

impl<T: Drawable> HandleSet<T> {
    pub const BYTES_PER_HANDLE: usize =
        size_of::<(T, usize)>() + size_of::<u32>() + 2 * size_of::<Entry>();

    #[inline(always)]
    pub(super) fn find(&self, handle: &T) -> Option<&Entry> {
        let (mask, mut place) = (self.table.len().checked_sub(1)?, hash(handle.address()));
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
        if self.wanted_entries() > self.table.len() {
            self.grow_table();
        } else {
            self.enter(index);
        }
        if let Some(&soon) = self.last_addresses.get(index + AHEAD) {
            prefetch_block(soon);
            prefetch_for_write(&self.table[hash(soon) & (self.table.len() - 1)], 0);
        }
        index as u32
    }

    #[cold]
    fn grow_table(&mut self) {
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
        (16 * handles).min(4096).max(2 * handles)
    }

    /// It takes the size for the handles that it had, and keeps its storage.
    fn empty_table(&mut self) {
        self.table.clear();
        self.table.resize(self.wanted_entries().next_power_of_two(), Entry::default());
    }

    #[inline]
    fn enter(&mut self, index: usize) {
        let (handle, mask) = (&self.handles[index], self.table.len() - 1);
        let mut place = hash(handle.address());
        while self.table[place & mask].address != 0 {
            place += 1;
        }
        self.table[place & mask] =
            Entry { address: handle.address(), index: index as u32, format: handle.format() };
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

/// Addresses decide only where a handle sits in the table, never the order of anything drawn.
#[inline(always)]
fn hash(address: usize) -> usize {
    // Handles made one after another have evenly spaced addresses. Folding the two halves of a
    // wide product together scatters them, whatever the spacing.
    let product = address as u128 * 0x9e37_79b9_7f4a_7c15;
    (((product >> 64) as u64 ^ product as u64) >> 20) as usize
}

/// Its first fields, and the reference count before them.
#[inline]
fn prefetch_block(address: usize) {
    let count = std::ptr::without_provenance::<u8>(address - ARC_BYTES);
    [0, 3 * ARC_BYTES - 1].into_iter().for_each(|offset| prefetch_for_write(count, offset));
}
