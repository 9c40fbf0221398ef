//! Gives memory back. When pages hold much more than their meshes need, the emptiest is *drained*:
//! its meshes are copied to other pages, a few in each frame, and then it is destroyed.

use super::{Compactor, Drain, MIN_PAGE_BYTES, PageKind, Pool, PoolBackend, Retired};
use crate::renderer::error::{Error, Result};
use crate::renderer::records::MeshRecord;

/// The need is the most that was in use over one or two spans of this many frames, so that a
/// passing dip starts nothing.
const SPAN_FRAMES: u64 = 16;

/// What a copy is charged at least, which bounds the number of them in a frame.
const MIN_COPY_BYTES: usize = 1024;

/// A little more than growth leaves unused, so that the two do not chase each other.
fn allowed_bytes(need: usize) -> usize {
    need + (need + need / 2 + 2 * MIN_PAGE_BYTES).min(need / 4 + (10 << 20))
}

/// The size of a page that is made for these bytes.
fn fitted_bytes(used: usize) -> usize {
    (used + used / 8).max(MIN_PAGE_BYTES)
}

impl<G: PoolBackend> Pool<G> {
    pub(super) fn measure_need(&mut self) {
        let Compactor { needs, drain, .. } = &mut self.compactor;
        for (_, page) in self.pages.iter() {
            if !needs.iter().any(|&(kind, _)| kind == page.kind) {
                needs.push((page.kind, [0; 2]));
            }
        }
        // During a drain, what has been moved is counted twice.
        for (kind, [this_span, last_span]) in needs.iter_mut().filter(|_| drain.is_none()) {
            if self.frames.is_multiple_of(SPAN_FRAMES) {
                *last_span = std::mem::take(this_span);
            }
            *this_span = self
                .pages
                .open(*kind)
                .map(|(_, page)| page.used_bytes())
                .sum::<usize>()
                .max(*this_span);
        }
    }

    fn page_to_drain(&self) -> Option<u32> {
        let Compactor { budget, needs, is_urgent, .. } = &self.compactor;
        needs.iter().find_map(|&(kind, [a, b])| {
            let pages = self.pages.open(kind);
            let reserved: usize = pages.clone().map(|(_, page)| page.bytes).sum();
            let pages = pages.filter(|(_, page)| *budget > 0 || page.used_bytes() == 0);
            if *is_urgent {
                // There is no room for a new page, so the meshes must fit in the others.
                let (number, page) = pages.clone().min_by_key(|(_, page)| page.used_bytes())?;
                let used: usize = pages.map(|(_, page)| page.used_bytes()).sum();
                return (used <= reserved - page.bytes).then_some(number);
            }
            let gains = pages.map(|(number, page)| {
                (page.bytes.saturating_sub(fitted_bytes(page.used_bytes())), number)
            });
            let (gain, number) = gains.max()?;
            (gain > 0 && reserved > allowed_bytes(a.max(b))).then_some(number)
        })
    }

    pub(super) fn compact(&mut self, gpu: &mut G) -> Result<()> {
        let Compactor { budget, rests_until, .. } = self.compactor;
        if self.compactor.drain.is_none() && self.frames >= rests_until {
            // A mesh is not moved before it is filled, and a page that is draining takes no new one.
            let is_filled = |page: &u32| {
                self.unfilled.iter().all(|&it| self.records[it as usize].page != *page)
            };
            let page = self.page_to_drain();
            if page.as_ref().is_none_or(is_filled) {
                self.compactor.drain = page.map(|page| Drain { page, slot: 0, moving: None });
                self.compactor.is_urgent = false;
            }
        }
        let Some(mut drain) = self.compactor.drain.take() else { return Ok(()) };
        if self.pages[drain.page].used_bytes() == 0 {
            self.pages.remove(drain.page);
            return Ok(());
        }
        self.pages.set_draining(drain.page, true);
        let moved = self.move_some(&mut drain, budget, gpu);
        self.compactor.drain = Some(drain);
        match moved {
            // Nobody asked for this, so nobody is told.
            Err(Error::OutOfMemory { .. }) => self.stop_compacting(gpu),
            other => other?,
        }
        Ok(())
    }

    fn move_some(&mut self, drain: &mut Drain, budget: usize, gpu: &mut G) -> Result<()> {
        let (kind, mut left) = (self.pages[drain.page].kind, budget);
        while let Some(range) = self.allocations.get(drain.slot).filter(|_| left > 0) {
            let Some(range) = range.as_ref().filter(|range| range.page == drain.page) else {
                drain.slot += 1;
                continue;
            };
            let (from, units) = (self.pages.bytes(range), range.allocation.range().len() as u32);
            let (to, done) = match &mut drain.moving {
                Some(moving) => moving,
                None => {
                    // No page is enlarged, since that copy would be past the budget.
                    let wanted = fitted_bytes(self.pages[drain.page].used_bytes());
                    let to = loop {
                        match self.pages.take(kind, units) {
                            Some(to) => break to,
                            None => self.pages.add(kind, units, wanted, gpu)?,
                        }
                    };
                    drain.moving.insert((to, 0))
                }
            };

            if left == budget {
                gpu.barrier()?;
            }
            let (bytes, start) = ((from.len() - *done).min(left), self.pages.bytes(to).start);
            let (source, target) = (&self.pages[drain.page].buffer, &self.pages[to.page].buffer);
            gpu.copy((source, from.start + *done), (target, start + *done), bytes)?;
            *done += bytes;
            self.pages.note_written(to.page, start + *done);
            left = left.saturating_sub(bytes.max(MIN_COPY_BYTES));
            self.totals.compacted_bytes += bytes as u64;

            if let Some((to, _)) = drain.moving.take_if(|(_, done)| *done == from.len()) {
                let (old, index_bytes) = (self.records[drain.slot], kind.index_type.bytes());
                let record = MeshRecord {
                    page: to.page,
                    first_vertex: to.allocation.range().start,
                    first_index: old.first_index - (from.start / index_bytes) as u32
                        + (start / index_bytes) as u32,
                    ..old
                };
                let slot = drain.slot as u32;
                self.assign(slot, Some((record, to)), gpu);
                self.changed.push(slot);
            }
        }
        Ok(())
    }

    /// The mesh is changing, so a half-made copy of it is of no use.
    pub(super) fn abandon_move_of(&mut self, slot: u32, gpu: &G) {
        let drain = self.compactor.drain.as_mut().filter(|drain| drain.slot == slot as usize);
        if let Some((range, _)) = drain.and_then(|drain| drain.moving.take()) {
            self.retire(Retired::Range(range), gpu);
        }
    }

    /// Stops a drain if its page has room for these units, and returns whether it did.
    pub(super) fn reopen_for(&mut self, kind: PageKind, units: u32, gpu: &G) -> bool {
        let page = self.compactor.drain.as_ref().map(|drain| &self.pages[drain.page]);
        let helps = page.is_some_and(|page| page.kind == kind && page.has_room(units));
        if helps {
            self.stop_compacting(gpu);
        }
        helps
    }

    fn stop_compacting(&mut self, gpu: &G) {
        let Some(Drain { page, moving, .. }) = self.compactor.drain.take() else { return };
        if let Some((range, _)) = moving {
            self.retire(Retired::Range(range), gpu);
        }
        self.pages.set_draining(page, false);
        self.compactor.rests_until = self.frames + 4 * SPAN_FRAMES;
    }
}
