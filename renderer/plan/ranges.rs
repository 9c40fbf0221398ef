//! Hands out ranges of a buffer by best fit.

use std::collections::{BTreeMap, BTreeSet};

/// Tracks the free parts of `0..capacity`. A request takes the smallest hole that is large
/// enough, and a freed range merges with the holes beside it.
pub(crate) struct RangeAllocator {
    capacity: u32,
    /// Each hole's start and length.
    by_start: BTreeMap<u32, u32>,
    /// The same holes as (length, start).
    by_length: BTreeSet<(u32, u32)>,
}

impl RangeAllocator {
    pub fn new(capacity: u32) -> Self {
        let mut ranges = Self { capacity, by_start: BTreeMap::new(), by_length: BTreeSet::new() };
        ranges.add_hole(0, capacity);
        ranges
    }

    pub fn largest_hole(&self) -> u32 {
        self.by_length.last().map_or(0, |&(length, _)| length)
    }

    pub fn is_unused(&self) -> bool {
        self.largest_hole() == self.capacity
    }

    /// The start of a range of `length`, which is not 0.
    pub fn allocate(&mut self, length: u32) -> Option<u32> {
        let &(hole, start) = self.by_length.range((length, 0)..).next()?;
        self.remove_hole(start, hole);
        self.add_hole(start + length, hole - length);
        Some(start)
    }

    /// Frees a range that [`Self::allocate`] gave.
    pub fn free(&mut self, mut start: u32, mut length: u32) {
        if let Some(&after) = self.by_start.get(&(start + length)) {
            self.remove_hole(start + length, after);
            length += after;
        }
        if let Some((&before_start, &before)) = self.by_start.range(..start).next_back()
            && before_start + before == start
        {
            self.remove_hole(before_start, before);
            (start, length) = (before_start, before + length);
        }
        self.add_hole(start, length);
    }

    fn add_hole(&mut self, start: u32, length: u32) {
        if length > 0 {
            self.by_start.insert(start, length);
            self.by_length.insert((length, start));
        }
    }

    fn remove_hole(&mut self, start: u32, length: u32) {
        self.by_start.remove(&start);
        self.by_length.remove(&(length, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_a_naive_best_fit_and_ends_whole() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut ranges = RangeAllocator::new(300);
        let (mut used, mut live) = ([false; 300], Vec::<(u32, u32)>::new());
        for _ in 0..5000 {
            if rng.bool() && !live.is_empty() {
                let (start, length) = live.swap_remove(rng.usize(..live.len()));
                ranges.free(start, length);
                used[start as usize..][..length as usize].fill(false);
                continue;
            }
            let length = rng.u32(1..20);
            let (mut holes, mut at) = (Vec::new(), 0);
            for run in used.chunk_by(|a, b| a == b) {
                holes.extend((!run[0]).then_some((run.len() as u32, at)));
                at += run.len() as u32;
            }
            let best = holes.into_iter().filter(|hole| hole.0 >= length).min().map(|hole| hole.1);
            assert_eq!(ranges.allocate(length), best);
            if let Some(start) = best {
                used[start as usize..][..length as usize].fill(true);
                live.push((start, length));
            }
        }
        live.into_iter().for_each(|(start, length)| ranges.free(start, length));
        assert!(ranges.is_unused());
    }
}
