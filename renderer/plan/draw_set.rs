//! Some of a snapshot's draws, as a bit for each. A *block* is the draws that share a word.

use std::ops::Range;

use crate::renderer::util::footprint;

pub(super) const BLOCK_DRAWS: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct DrawSet {
    /// Blocks' numbers, in order, each with its bits.
    pub blocks: Vec<(usize, u64)>,
}
footprint!(DrawSet: blocks);

impl DrawSet {
    /// They come after all that it has.
    pub fn add_range(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let (block, first) = (start / BLOCK_DRAWS, start % BLOCK_DRAWS);
            let count = (end - start).min(BLOCK_DRAWS - first);
            self.add(block, u64::MAX >> (BLOCK_DRAWS - count) << first);
            start += count;
        }
    }

    #[inline]
    pub fn add(&mut self, block: usize, bits: u64) {
        match self.blocks.last_mut() {
            Some(last) if last.0 == block => last.1 |= bits,
            _ => self.blocks.extend((bits != 0).then_some((block, bits))),
        }
    }

    pub fn len(&self) -> usize {
        self.blocks.iter().map(|it| it.1.count_ones() as usize).sum()
    }

    /// Visits each draw, with its entry in `values`.
    #[inline(always)]
    pub fn for_each(&self, values: &[[u32; BLOCK_DRAWS]], mut visit: impl FnMut(u32, u32)) {
        for &(block, bits) in &self.blocks {
            let (first, values) = ((block * BLOCK_DRAWS) as u32, &values[block]);
            if bits == u64::MAX {
                (0..BLOCK_DRAWS).for_each(|n| visit(first + n as u32, values[n]));
            } else {
                ones(bits).for_each(|n| visit(first + n as u32, values[n]));
            }
        }
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
