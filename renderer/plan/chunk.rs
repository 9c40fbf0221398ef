//! A counting sort of some draws by their keys.

use std::ops::Range;

use super::pairs::KEYS_PER_PAIR;
use crate::renderer::data::Footprint;

#[derive(Default)]
pub(super) struct Chunk {
    /// For each draw.
    pub keys: Vec<u32>,
    /// For each key: the number of its draws, and then where the next one goes. It rests at 0.
    cursors: Vec<u32>,
    /// The keys that occur, in order of appearance, each with its part of the order.
    pub runs: Vec<(u32, Range<u32>)>,
}

impl Chunk {
    pub const BYTES_PER_PAIR: usize = (KEYS_PER_PAIR + 3) * size_of::<u32>();

    /// Appends the draws, which are numbered from `first`, to `order`: those whose key `leads`, and
    /// then the rest. A key's draws stay together and in order. Returns where the rest begin.
    pub fn sort(
        &mut self,
        pairs: usize,
        first: u32,
        order: &mut Vec<u32>,
        leads: impl Fn(u32) -> bool,
    ) -> usize {
        self.cursors.resize(self.cursors.len().max(KEYS_PER_PAIR * pairs), 0);
        let (keys, cursors, runs) = (&self.keys[..], &mut self.cursors[..], &mut self.runs);
        runs.clear();
        // Counting one key over and over is slow, since each step waits for the one before.
        if let Some(&key) = keys.first().filter(|&&key| keys.iter().all(|&it| it == key)) {
            let start = order.len();
            order.extend(first..first + keys.len() as u32);
            runs.push((key, start as u32..order.len() as u32));
            return if leads(key) { order.len() } else { start };
        }

        for &key in keys {
            cursors[key as usize] += 1;
            if cursors[key as usize] == 1 {
                runs.push((key, 0..0));
            }
        }
        let mut end = order.len() as u32;
        let [rest, _] = [true, false].map(|turn| {
            for (key, run) in runs.iter_mut().filter(|(key, _)| leads(*key) == turn) {
                *run = end..end + std::mem::replace(&mut cursors[*key as usize], end);
                end = run.end;
            }
            end as usize
        });
        order.resize(end as usize, 0);
        let order = &mut order[..];
        for (&key, draw) in keys.iter().zip(first..) {
            let cursor = &mut cursors[key as usize];
            order[*cursor as usize] = draw;
            *cursor += 1;
        }
        runs.iter().for_each(|(key, _)| cursors[*key as usize] = 0);
        rest
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.keys) + Footprint::of(&self.cursors) + Footprint::of(&self.runs)
    }
}
