//! Finds the shortest hole of at least some length.
//!
//! Each length has a list of its holes, and a bit that says whether that list has any. Above those
//! bits are two more levels, with a bit for each word below, so a search reads at most five words:
//!
//! ```text
//! level 2   1 0 ...
//! level 1   0 1 0 ...  | 0 0 0 ...
//! level 0   0 0 0 ...  | 0 0 1 ... |      there is a hole of 66
//! ```

use std::collections::BTreeSet;

use super::block::{Block, NONE};
use crate::renderer::util::{Collection, Footprint};

/// Holes this long are few, and are kept in a tree instead. So the lists' heads take 256 KiB at most.
const LONG: u32 = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct FreeList {
    /// By length. It reaches as far as there has been need.
    heads: Vec<u32>,
    bits: [Vec<u64>; 3],
    /// Lengths, with the blocks' numbers.
    long: BTreeSet<(u32, u32)>,
    pub count: usize,
}

impl FreeList {
    pub fn footprint(&self) -> Footprint {
        self.heads.footprint() + self.bits.iter().map(Vec::footprint).sum()
    }

    /// The hole's number.
    pub fn best_fit(&self, length: u32) -> Option<u32> {
        let short = self.next_bit(length as usize).map(|length| self.heads[length]);
        short.or_else(|| self.long.range((length, 0)..).next().map(|&(_, number)| number))
    }

    pub fn largest(&self) -> u32 {
        let highest =
            |at: usize, words: &Vec<u64>| Some(64 * at + words.get(at)?.checked_ilog2()? as usize);
        let short = || self.bits.iter().rev().try_fold(0, highest).unwrap_or(0) as u32;
        self.long.last().map_or_else(short, |&(length, _)| length)
    }

    /// The first bit of level 0 that is set, from this one on.
    fn next_bit(&self, mut from: usize) -> Option<usize> {
        for (level, words) in self.bits.iter().enumerate() {
            let rest = words.get(from / 64)? >> (from % 64);
            if rest != 0 {
                let lowest =
                    |at: usize, words: &Vec<u64>| 64 * at + words[at].trailing_zeros() as usize;
                let found = from + rest.trailing_zeros() as usize;
                return Some(self.bits[..level].iter().rev().fold(found, lowest));
            }
            from = from / 64 + 1;
        }
        None
    }

    pub fn insert(&mut self, blocks: &mut [Block], number: u32) {
        let length = blocks[number as usize].length;
        self.count += 1;
        if length >= LONG {
            self.long.insert((length, number));
            return;
        }
        let mut at = length as usize;
        if at >= self.heads.len() {
            self.reach(at);
        }
        let next = std::mem::replace(&mut self.heads[at], number);
        blocks[number as usize].alike = [NONE, next];
        if let Some(next) = blocks.get_mut(next as usize) {
            next.alike[0] = number;
        }
        for words in &mut self.bits {
            words[at / 64] |= 1 << (at % 64);
            at /= 64;
        }
    }

    pub fn remove(&mut self, blocks: &mut [Block], number: u32) {
        let Block { length, alike: [previous, next], .. } = blocks[number as usize];
        self.count -= 1;
        if length >= LONG {
            self.long.remove(&(length, number));
            return;
        }
        let mut at = length as usize;
        *blocks.get_mut(previous as usize).map_or(&mut self.heads[at], |it| &mut it.alike[1]) =
            next;
        if let Some(next) = blocks.get_mut(next as usize) {
            next.alike[0] = previous;
        }
        let mut is_empty = self.heads[at] == NONE;
        for words in &mut self.bits {
            words[at / 64] &= !(u64::from(is_empty) << (at % 64));
            is_empty = words[at / 64] == 0;
            at /= 64;
        }
    }

    #[cold]
    fn reach(&mut self, length: usize) {
        let mut count = (length + 1).next_power_of_two();
        self.heads.resize(count, NONE);
        for words in &mut self.bits {
            count = count.div_ceil(64);
            words.resize(count, 0);
        }
    }
}
