//! Hands out ranges of a buffer by exact best fit, in constant time for all but very long holes.
//!
//! Blocks are linked to their neighbours, so a free merges with no search. Holes are also filed by
//! their exact length, in [`FreeList`].

mod block;
mod holes;
#[cfg(test)]
mod tests;

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use self::block::{Block, NONE};
use self::holes::FreeList;
use crate::renderer::util::{footprint, reach};

/// Shares out a buffer that starts empty and grows at its end. It only does the arithmetic, in
/// units of your choosing.
///
/// A request takes the front of the smallest hole that is large enough. The end moves only when
/// there is none. A freed range merges with the holes beside it. Print it for a map of its blocks.
///
/// ```
/// # use twinframe::RangeAllocator;
/// let mut buffer = RangeAllocator::new(100);
/// let [_a, five, _b, one, two] = [4, 5, 4, 1, 2].map(|length| buffer.allocate(length).unwrap());
/// buffer.free(five)?;
/// buffer.free(two)?;
/// assert_eq!(buffer.to_string(), "|XXXX|FFFFF|XXXX|X|FF|");
///
/// // The block of one grows to two, and leaves the hole of five whole.
/// let _grown = buffer.allocate(2);
/// buffer.free(one)?;
/// let _five = buffer.allocate(5);
/// assert_eq!(buffer.to_string(), "|XXXX|XXXXX|XXXX|F|XX|");
/// assert_eq!(buffer.end(), 16);
/// # Ok::<(), twinframe::ForeignAllocation>(())
/// ```
#[derive(Debug)]
pub struct RangeAllocator {
    blocks: Vec<Block>,
    /// The numbers in `blocks` that are not in use.
    spare: Vec<u32>,
    /// The block at the end. The one at the start is always number 0.
    last: u32,
    holes: FreeList,
    end: u32,
    limit: u32,
    used: u32,
    identity: NonZeroU32,
}
footprint!(RangeAllocator: blocks, spare, holes);

/// A range from a [`RangeAllocator`]. It cannot be copied, so it cannot be freed twice.
#[derive(Debug, PartialEq, Eq)]
#[must_use = "the range stays in use until this is freed"]
pub struct Allocation {
    start: u32,
    length: u32,
    block: u32,
    /// Never 0, so that an `Option` of this is no larger.
    allocator: NonZeroU32,
}

/// An [`Allocation`] was given to an allocator that did not make it. Here it is back.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the range {:?} came from another allocator", .0.range())]
pub struct ForeignAllocation(pub Allocation);

impl Allocation {
    /// Its units.
    pub fn range(&self) -> Range<u32> {
        self.start..self.start + self.length
    }
}

impl RangeAllocator {
    pub(crate) const BYTES_PER_BLOCK: usize = size_of::<Block>();

    /// An empty buffer that may grow to `limit` units.
    pub fn new(limit: u32) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let (blocks, spare, holes) = Default::default();
        let identity = NonZeroU32::MIN.saturating_add(NEXT.fetch_add(1, Ordering::Relaxed));
        Self { blocks, spare, last: NONE, holes, end: 0, limit, used: 0, identity }
    }

    /// Changes how far it may grow. It is never less than [`end`](Self::end).
    pub fn set_limit(&mut self, limit: u32) {
        self.limit = limit.max(self.end);
    }

    /// A range of this length, unless that would take the buffer past its limit. An empty one
    /// takes no room.
    pub fn allocate(&mut self, length: u32) -> Option<Allocation> {
        if length == 0 {
            return Some(Allocation { start: 0, length, block: NONE, allocator: self.identity });
        }
        let number = match self.holes.best_fit(length) {
            Some(hole) => self.split(hole, length),
            None => self.extend(length)?,
        };
        self.used += length;
        let block = &mut self.blocks[number as usize];
        block.is_free = false;
        Some(Allocation { start: block.start, length, block: number, allocator: self.identity })
    }

    /// Makes a range a hole again.
    pub fn free(&mut self, allocation: Allocation) -> Result<(), ForeignAllocation> {
        if allocation.allocator != self.identity {
            return Err(ForeignAllocation(allocation));
        }
        let mut number = allocation.block;
        let Some(&Block { before, after, .. }) = self.blocks.get(number as usize) else {
            return Ok(());
        };
        self.used -= allocation.length;
        if self.hole_length(after).is_some() {
            self.holes.remove(&mut self.blocks, after);
            self.absorb_next(number);
        }
        if self.hole_length(before).is_some() {
            self.holes.remove(&mut self.blocks, before);
            self.absorb_next(before);
            number = before;
        }
        self.blocks[number as usize].is_free = true;
        self.holes.insert(&mut self.blocks, number);
        Ok(())
    }

    /// The length that the buffer has reached: all that is used, and all the holes.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// The units in use.
    pub fn used_units(&self) -> u32 {
        self.used
    }

    /// The units in holes.
    pub fn free_units(&self) -> u32 {
        self.end - self.used
    }

    /// The length of the longest hole, or 0.
    pub fn largest_hole(&self) -> u32 {
        self.holes.largest()
    }

    /// The number of holes.
    pub fn hole_count(&self) -> usize {
        self.holes.count
    }

    /// Each block from the start, and whether it is in use.
    pub fn blocks(&self) -> impl Iterator<Item = (Range<u32>, bool)> {
        let blocks =
            std::iter::successors(self.blocks.first(), |it| self.blocks.get(it.after as usize));
        blocks.map(|block| (block.start..block.start + block.length, !block.is_free))
    }

    /// The length of the hole that a request would take.
    pub(crate) fn best_fit(&self, length: u32) -> Option<u32> {
        self.hole_length(self.holes.best_fit(length)?)
    }

    /// Where the end would be after a request that no hole fits. A hole at the end is part of it.
    pub(crate) fn end_with(&self, length: u32) -> u64 {
        u64::from(self.end - self.hole_length(self.last).unwrap_or(0)) + u64::from(length)
    }

    fn hole_length(&self, number: u32) -> Option<u32> {
        self.blocks.get(number as usize).filter(|block| block.is_free).map(|block| block.length)
    }

    fn split(&mut self, hole: u32, length: u32) -> u32 {
        self.holes.remove(&mut self.blocks, hole);
        let rest = std::mem::replace(&mut self.blocks[hole as usize].length, length) - length;
        if rest > 0 {
            let rest = self.insert_after(hole, rest);
            self.holes.insert(&mut self.blocks, rest);
        }
        hole
    }

    fn extend(&mut self, length: u32) -> Option<u32> {
        self.end = u32::try_from(self.end_with(length)).ok().filter(|&end| end <= self.limit)?;
        if self.hole_length(self.last).is_none() {
            return Some(self.insert_after(self.last, length));
        }
        self.holes.remove(&mut self.blocks, self.last);
        self.blocks[self.last as usize].length = length;
        Some(self.last)
    }

    /// Links in a new free block.
    fn insert_after(&mut self, before: u32, length: u32) -> u32 {
        let number = self.spare.pop().unwrap_or(self.blocks.len() as u32);
        let (start, after) = self.blocks.get_mut(before as usize).map_or((0, NONE), |block| {
            (block.start + block.length, std::mem::replace(&mut block.after, number))
        });
        self.point_back(after, number);
        let block = Block { start, length, before, after, alike: [NONE; 2], is_free: true };
        *reach(&mut self.blocks, number, || block) = block;
        number
    }

    fn absorb_next(&mut self, number: u32) {
        let next = self.blocks[number as usize].after;
        let Block { length, after, .. } = self.blocks[next as usize];
        let block = &mut self.blocks[number as usize];
        (block.length, block.after) = (block.length + length, after);
        self.point_back(after, number);
        self.spare.push(next);
    }

    fn point_back(&mut self, from: u32, to: u32) {
        *self.blocks.get_mut(from as usize).map_or(&mut self.last, |block| &mut block.before) = to;
    }
}

/// An `X` for each unit in use and an `F` for each free one. A block of more than 16 is its letter
/// and its length: `|XX|F300|`.
impl fmt::Display for RangeAllocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (range, is_used) in self.blocks() {
            let letter = if is_used { "X" } else { "F" };
            match range.len() {
                length @ ..=16 => write!(f, "|{}", letter.repeat(length))?,
                length => write!(f, "|{letter}{length}")?,
            }
        }
        f.write_str("|")
    }
}
