//! Slots: the small numbers by which the two threads name a resource.

use crate::renderer::util::{footprint, reach};

/// Hands slots out, and takes them back.
#[derive(Default)]
pub(super) struct SlotAllocator {
    free: Vec<u32>,
    made: u32,
}
footprint!(SlotAllocator: free);

impl SlotAllocator {
    pub fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.made += 1;
            self.made - 1
        })
    }

    pub fn free(&mut self, slot: u32) {
        self.free.push(slot);
    }

    pub fn live(&self) -> usize {
        self.made as usize - self.free.len()
    }
}

/// A value for some of the slots.
pub(crate) struct BySlot<T>(pub Vec<Option<T>>);

impl<T> BySlot<T> {
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.0.get(slot as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.entry(slot).as_mut()
    }

    pub fn entry(&mut self, slot: u32) -> &mut Option<T> {
        reach(&mut self.0, slot, || None)
    }
}

impl<T> Default for BySlot<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
