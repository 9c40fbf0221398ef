//! Hands out small numbers, and takes them back.

/// A resource, by its kind and its slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Id {
    Mesh(u32),
    Effect(u32),
    Texture(u32),
    Frozen(u32),
}

#[derive(Default)]
pub(super) struct Slots {
    free: Vec<u32>,
    made: u32,
}

impl Slots {
    /// The one that [`Self::take`] will give.
    pub fn next(&self) -> u32 {
        self.free.last().copied().unwrap_or(self.made)
    }

    pub fn take(&mut self) {
        if self.free.pop().is_none() {
            self.made += 1;
        }
    }

    pub fn give_back(&mut self, slot: u32) {
        self.free.push(slot);
    }

    pub fn taken(&self) -> usize {
        self.made as usize - self.free.len()
    }
}
