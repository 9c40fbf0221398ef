//! The pool's buffers: which one a mesh goes in, and how they grow.

use std::ops::{Index, Range};

use slab::Slab;

use super::{Allocation, PoolBackend, RangeAllocator};
use crate::renderer::data::{IndexType, PageMap};
use crate::renderer::error::{Error, Result};
use crate::renderer::util::{Collection, Footprint};

/// A page doubles from the first of these, by at most the second at a time, up to the third. The
/// step bounds the memory that lies unused, and the size bounds the copy that growing takes.
pub(super) const MIN_PAGE_BYTES: usize = 256 << 10;
const STEP_BYTES: usize = 8 << 20;
const MAX_PAGE_BYTES: usize = 32 << 20;

/// What the meshes of a page have in common. A page is shared out in whole vertices.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PageKind {
    pub stride: usize,
    pub index_type: IndexType,
}

pub(super) struct Page<G: PoolBackend> {
    pub buffer: G::Buffer,
    pub bytes: usize,
    pub kind: PageKind,
    pub ranges: RangeAllocator,
    /// Nothing has been written from this byte on, so growing need not copy it.
    written: usize,
    /// Whether it is being emptied, and so takes nothing new.
    pub is_draining: bool,
}

pub(super) struct PageRange {
    pub page: u32,
    pub allocation: Allocation,
}

pub(super) struct Pages<G: PoolBackend> {
    all: Slab<Page<G>>,
    /// With the buffers that pages have outgrown, until they are released.
    reserved_bytes: usize,
    limit: usize,
}

impl<G: PoolBackend> Page<G> {
    pub fn used_bytes(&self) -> usize {
        self.ranges.used_units() as usize * self.kind.stride
    }

    /// The size that it needs to take these units at its end.
    fn bytes_with(&self, units: u32) -> usize {
        self.ranges.end_with(units) as usize * self.kind.stride
    }

    pub fn has_room(&self, units: u32) -> bool {
        self.ranges.best_fit(units).is_some() || self.bytes_with(units) <= self.bytes
    }

    pub fn map(&self) -> PageMap {
        let used = self.ranges.blocks().filter(|&(_, is_used)| is_used);
        let used = used.map(|(units, _)| self.kind.bytes(units)).collect();
        PageMap { bytes: self.bytes, used, is_draining: self.is_draining }
    }
}

impl PageKind {
    fn bytes(self, units: Range<u32>) -> Range<usize> {
        units.start as usize * self.stride..units.end as usize * self.stride
    }
}

impl<G: PoolBackend> Pages<G> {
    pub fn new(limit: usize) -> Self {
        Self { all: Slab::new(), reserved_bytes: 0, limit: limit.min(isize::MAX as usize) }
    }

    pub fn footprint(&self) -> Footprint {
        self.all.footprint() + self.iter().map(|(_, page)| page.ranges.footprint()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Page<G>)> + Clone {
        self.all.iter().map(|(number, page)| (number as u32, page))
    }

    /// Those that take new meshes of this kind.
    pub fn open(&self, kind: PageKind) -> impl Iterator<Item = (u32, &Page<G>)> + Clone {
        self.iter().filter(move |(_, page)| page.kind == kind && !page.is_draining)
    }

    pub fn reserved_bytes(&self) -> usize {
        self.reserved_bytes
    }

    pub fn bytes(&self, range: &PageRange) -> Range<usize> {
        self[range.page].kind.bytes(range.allocation.range())
    }

    /// The smallest hole of any page that fits, or else the end of a page with room.
    pub fn take(&mut self, kind: PageKind, units: u32) -> Option<PageRange> {
        let holes = self
            .open(kind)
            .filter_map(|(number, page)| Some((page.ranges.best_fit(units)?, number)));
        let at_an_end = || self.open(kind).find(|(_, page)| page.bytes_with(units) <= page.bytes);
        let page = holes.min().map(|(_, number)| number).or_else(|| Some(at_an_end()?.0))?;
        Some(PageRange { page, allocation: self.all[page as usize].ranges.allocate(units)? })
    }

    pub fn free(&mut self, PageRange { page, allocation }: PageRange) {
        self.all[page as usize].ranges.free(allocation).expect("a range names its own page");
    }

    /// Makes room for [`Self::take`]. If a page has moved to a larger buffer, this returns the old
    /// one and its size, to be [released](Self::release) once the GPU has finished with it.
    pub fn grow(
        &mut self,
        kind: PageKind,
        units: u32,
        gpu: &mut G,
    ) -> Result<Option<(G::Buffer, usize)>> {
        let growable = self.open(kind).find(|(_, page)| page.bytes_with(units) <= MAX_PAGE_BYTES);
        if let Some((number, page)) = growable {
            let stepped = (2 * page.bytes).min(page.bytes + STEP_BYTES).min(MAX_PAGE_BYTES);
            match self.enlarge(number, stepped.max(page.bytes_with(units)), gpu) {
                // There may be room for a small page, though not for both of those buffers.
                Err(Error::OutOfMemory { .. }) => {}
                outcome => return outcome.map(Some),
            }
        }
        let existing: usize = self.open(kind).map(|(_, page)| page.bytes).sum();
        self.add(kind, units, existing.min(STEP_BYTES), gpu).map(|()| None)
    }

    /// Every range keeps its offset.
    fn enlarge(&mut self, number: u32, bytes: usize, gpu: &mut G) -> Result<(G::Buffer, usize)> {
        gpu.barrier()?;
        let buffer = self.reserve(bytes, gpu)?;
        let page = &mut self.all[number as usize];
        let filled = page.written.min(page.ranges.end() as usize * page.kind.stride);
        // These cannot fail for want of memory, since the barrier has begun the recording.
        gpu.copy((&page.buffer, 0), (&buffer, 0), filled)
            .and_then(|()| gpu.barrier())
            .map_err(Error::fatal)?;
        page.ranges.set_limit((bytes / page.kind.stride) as u32);
        Ok((std::mem::replace(&mut page.buffer, buffer), std::mem::replace(&mut page.bytes, bytes)))
    }

    /// A page of about `wanted` bytes, or less if memory is short, but with room for the units.
    pub fn add(&mut self, kind: PageKind, units: u32, wanted: usize, gpu: &mut G) -> Result<()> {
        let needed = units as usize * kind.stride;
        let mut bytes = wanted.clamp(MIN_PAGE_BYTES, MAX_PAGE_BYTES).max(needed);
        let buffer = loop {
            match self.reserve(bytes, gpu) {
                Err(Error::OutOfMemory { .. }) if bytes > needed => bytes = (bytes / 2).max(needed),
                outcome => break outcome?,
            }
        };
        let ranges = RangeAllocator::new((bytes / kind.stride) as u32);
        self.all.insert(Page { buffer, bytes, kind, ranges, written: 0, is_draining: false });
        Ok(())
    }

    fn reserve(&mut self, bytes: usize, gpu: &mut G) -> Result<G::Buffer> {
        if self.reserved_bytes + bytes > self.limit {
            return Err(Error::out_of_memory("keeping meshes within `Config::pool_limit`"));
        }
        gpu.buffer(bytes).inspect(|_| self.reserved_bytes += bytes)
    }

    pub fn release(&mut self, bytes: usize) {
        self.reserved_bytes -= bytes;
    }

    pub fn note_written(&mut self, page: u32, end: usize) {
        let written = &mut self.all[page as usize].written;
        *written = end.max(*written);
    }

    pub fn set_draining(&mut self, page: u32, is_draining: bool) {
        self.all[page as usize].is_draining = is_draining;
    }

    pub fn remove(&mut self, page: u32) {
        self.reserved_bytes -= self.all.remove(page as usize).bytes;
    }

    /// Removes the empty pages that are larger than this, apart from one that compaction is about
    /// to remove, and returns whether there were any.
    pub fn drop_empty(&mut self, above_bytes: usize) -> bool {
        let before = self.reserved_bytes;
        self.all.retain(|_, page| {
            let goes = page.used_bytes() == 0 && page.bytes > above_bytes && !page.is_draining;
            self.reserved_bytes -= if goes { page.bytes } else { 0 };
            !goes
        });
        self.reserved_bytes < before
    }
}

impl<G: PoolBackend> Index<u32> for Pages<G> {
    type Output = Page<G>;

    fn index(&self, page: u32) -> &Page<G> {
        &self.all[page as usize]
    }
}
