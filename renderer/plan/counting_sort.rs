//! A counting sort of some draws by their keys.

use std::ops::Range;

use super::{Frustum, KEYS_PER_PAIR, PairRecords};
use crate::renderer::records::InstanceRecord;
use crate::renderer::util::{footprint, prefetch};

#[derive(Default)]
pub(super) struct CountingSort {
    /// For each draw, its key and how many earlier draws have that.
    ranks: Vec<[u32; 2]>,
    /// For each key: the number of its draws, and then where they start. It rests at 0.
    counts: Vec<u32>,
    /// The keys that occur, in order of appearance, each with its part of the order.
    pub runs: Vec<(u32, Range<u32>)>,
}
footprint!(CountingSort: ranks, counts, runs);

impl CountingSort {
    pub const BYTES_PER_DRAW: usize = size_of::<[u32; 2]>();
    pub const BYTES_PER_PAIR: usize = (KEYS_PER_PAIR + 3) * size_of::<u32>();

    /// Finds the draws' keys and counts them, in the pass that fetches their transforms from the
    /// other core. In one loop the arithmetic, the counting and the fetching overlap.
    pub fn count(
        &mut self,
        records: &PairRecords,
        frustum: &Frustum,
        pairs: &[u32],
        instances: &[InstanceRecord],
    ) {
        self.counts.resize(self.counts.len().max(KEYS_PER_PAIR * records.len()), 0);
        self.ranks.resize(pairs.len(), [0; 2]);
        self.runs.clear();
        let (counts, runs) = (&mut self.counts[..], &mut self.runs);
        let mut rank = |key: u32| {
            let rank = counts[key as usize];
            counts[key as usize] = rank + 1;
            if rank == 0 {
                runs.push((key, 0..0));
            }
            [key, rank]
        };

        let ((pairs, last_pairs), (instances, last)) = (pairs.as_chunks(), instances.as_chunks());
        let (ranks, last_ranks) = self.ranks.as_chunks_mut();
        for ((ranks, pairs), instances) in ranks.iter_mut().zip(pairs).zip(instances) {
            instances.iter().for_each(|instance| prefetch(instance, 2048));
            let [a, b, c, d] = records.keys(frustum, pairs, instances);
            *ranks = [rank(a), rank(b), rank(c), rank(d)];
        }
        for ((entry, &pair), &instance) in last_ranks.iter_mut().zip(last_pairs).zip(last) {
            *entry = rank(records.keys(frustum, &[pair; 4], &[instance; 4])[0]);
        }
    }

    /// Appends the counted draws, which are numbered from `first`, to `order`: those whose key
    /// `leads`, and then the rest. A key's draws stay together and in order. Returns where the rest begin.
    pub fn sort(&mut self, first: u32, order: &mut Vec<u32>, leads: impl Fn(u32) -> bool) -> usize {
        let (ranks, starts, runs) = (&self.ranks[..], &mut self.counts[..], &mut self.runs[..]);
        let (mut front, mut back) = (order.len() as u32, (order.len() + ranks.len()) as u32);
        order.resize(back as usize, 0);
        for (key, run) in &mut *runs {
            let count = starts[*key as usize];
            if leads(*key) {
                (*run, front) = (front..front + count, front + count);
            } else {
                (*run, back) = (back - count..back, back - count);
            }
            starts[*key as usize] = run.start;
        }

        let order = &mut order[..];
        let (fours, last) = ranks.as_chunks::<4>();
        let place = |[key, rank]: [u32; 2]| (starts[key as usize] + rank) as usize;
        let mut draw = first;
        let mut put = |place: usize| {
            order[place] = draw;
            draw += 1;
        };
        for &[a, b, c, d] in fours {
            // All four are read before any is written, so that no read waits to learn where a write goes.
            [place(a), place(b), place(c), place(d)].iter().for_each(|&it| put(it));
        }
        last.iter().for_each(|&entry| put(place(entry)));
        runs.iter().for_each(|(key, _)| starts[*key as usize] = 0);
        front as usize
    }
}
