//! The range allocator beside offset-allocator.

use std::time::Instant;

use twinframe::RangeAllocator;

use crate::race::median;
use crate::report::Figures;

const REPLACEMENTS: usize = 1_000_000;
const TURNS: usize = 9;

pub fn run() -> Figures {
    [4096, 40_960].into_iter().flat_map(with_live).collect()
}

/// The *spread* is the highest address over the peak live size.
fn with_live(live: usize) -> [(String, f64); 5] {
    let mut rng = fastrand::Rng::with_seed(1);
    let request = |n| {
        let size = (64.0 * 256_f64.powf(rng.f64())) as u32;
        (if n < live { n } else { rng.usize(..live) }, size)
    };
    let requests = Vec::from_iter((0..live + REPLACEMENTS).map(request));

    let turns = [(); TURNS].map(|()| {
        let ours = churn(
            (RangeAllocator::new(u32::MAX), &requests, live),
            |buffer, size| buffer.allocate(size).map(|it| (it.range().start, it)),
            |buffer, allocation| buffer.free(allocation).expect("it is this allocator's"),
        );
        let theirs = churn(
            (offset_allocator::Allocator::<u32>::new(1 << 31), &requests, live),
            |buffer, size| buffer.allocate(size).map(|it| (it.offset, it)),
            offset_allocator::Allocator::free,
        );
        [ours, theirs]
    });
    let [ns, offset_allocator_ns] = [0, 1].map(|who| median(turns.iter().map(|it| it[who].0)));
    let [spread, offset_allocator_spread] = turns[0].map(|(_, spread)| spread);
    [
        ("spread", spread),
        ("offset_allocator_spread", offset_allocator_spread),
        ("ns", ns),
        ("offset_allocator_ns", offset_allocator_ns),
        ("times_offset_allocator", ns / offset_allocator_ns),
    ]
    .map(|(name, figure)| (format!("{name}_{live}"), figure))
}

/// Each new range is taken before the old one is freed. Returns the time for one, and the spread.
fn churn<B, A>(
    (mut buffer, requests, live): (B, &[(usize, u32)], usize),
    allocate: impl Fn(&mut B, u32) -> Option<(u32, A)>,
    free: impl Fn(&mut B, A),
) -> (f64, f64) {
    let mut held = Vec::from_iter((0..live).map(|_| None));
    let (mut highest, mut used, mut peak, mut start) = (0, 0, 0, Instant::now());
    for (n, &(slot, size)) in requests.iter().enumerate() {
        if n == live {
            start = Instant::now();
        }
        let (offset, new) = allocate(&mut buffer, size).expect("there is room");
        used += size;
        if let Some((old, size)) = held[slot].replace((new, size)) {
            free(&mut buffer, old);
            used -= size;
        }
        (highest, peak) = (highest.max(offset + size), peak.max(used));
    }
    (
        1e9 * start.elapsed().as_secs_f64() / REPLACEMENTS as f64,
        f64::from(highest) / f64::from(peak),
    )
}
