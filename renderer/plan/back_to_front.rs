//! The draws of a view that keep an order: by phase, then from back to front, then as submitted.

use crate::renderer::records::Phase;
use crate::renderer::util::{Collection, Footprint};

const ORDERED_PHASES: [Phase; 4] =
    [Phase::Unblended, Phase::Stenciled, Phase::Blended, Phase::Overlay];

/// Fewer draws than this are sorted by comparing them.
const RADIX_SORT_FROM: usize = 512;
const DIGIT_BITS: u32 = 11;

#[derive(Default)]
pub(super) struct BackToFront {
    /// For each phase. A key is a depth's key above a draw's number.
    keys: [Vec<u64>; 4],
    spare: Vec<u64>,
}

fn key(depth: u32, draw: u32) -> u64 {
    u64::from(depth) << 32 | u64::from(draw)
}

impl BackToFront {
    #[inline]
    pub fn add(&mut self, phase: Phase, depth: u32, draw: u32) {
        let depth = if phase.keeps_order() { 0 } else { depth };
        self.keys[phase as usize - 1].push(key(depth, draw));
    }

    /// Those that it has draws in.
    pub fn phases(&self) -> impl Iterator<Item = Phase> {
        ORDERED_PHASES.into_iter().zip(&self.keys).filter(|it| !it.1.is_empty()).map(|it| it.0)
    }

    /// Takes them all out, a phase at a time. The low half of each key is a draw's number.
    pub fn drain(&mut self, mut visit: impl FnMut(&[u64])) {
        for keys in &mut self.keys {
            visit(sorted(keys, &mut self.spare));
            keys.clear();
        }
    }

    pub fn footprint(&self) -> Footprint {
        self.keys.iter().chain([&self.spare]).map(|it| it.footprint()).sum()
    }
}

/// Keys that came as their draws were submitted need only a stable sort of their depths.
fn sorted<'a>(keys: &'a mut [u64], spare: &'a mut Vec<u64>) -> &'a [u64] {
    if keys.len() < RADIX_SORT_FROM || keys.is_sorted() || !keys.is_sorted_by_key(|&it| it as u32) {
        keys.sort_unstable();
        return keys;
    }
    let digit = |key: u64, place: usize| {
        (key >> (32 + DIGIT_BITS * place as u32)) as usize % (1 << DIGIT_BITS)
    };
    let mut counts = [[0_u32; 1 << DIGIT_BITS]; 3];
    for &key in &*keys {
        (0..3).for_each(|place| counts[place][digit(key, place)] += 1);
    }
    spare.resize(keys.len(), 0);
    let mut pass = |place: usize, from: &[u64], to: &mut [u64]| {
        let (starts, mut end) = (&mut counts[place], 0);
        starts.iter_mut().for_each(|it| end += std::mem::replace(it, end));
        for &key in from {
            let start = &mut starts[digit(key, place)];
            to[*start as usize] = key;
            *start += 1;
        }
    };
    pass(0, keys, spare);
    pass(1, spare, keys);
    pass(2, keys, spare);
    spare
}
