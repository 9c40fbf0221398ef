//! The vertex pool: where each mesh lies in a few large buffers. It decides, and a [`PoolBackend`] acts.
//!
//! Nothing is overwritten. New contents get a new range, and the old one *retires* until the GPU
//! has finished with it. While frames come, ranges are freed by the count of frames and not by the
//! GPU's timing, so the same changes give the same layout.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::{MIN_PAGE_BYTES, PageKind, PageRange, Pages, PoolBackend, RangeAllocator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::renderer::data::{
    BoxExtents, IndexType, LevelsOfDetail, MeshData, PoolMap, PoolSettings, PoolUse,
};
use crate::renderer::error::{Error, Result};
use crate::renderer::records::MeshRecord;
use crate::renderer::util::{Collection, Footprint, reach};

pub(crate) struct Pool<G: PoolBackend> {
    /// Both are by a mesh's slot. An empty mesh has no range.
    pub records: Vec<MeshRecord>,
    /// Apart from the records, so that two of those fit a cache line.
    pub extents: Vec<BoxExtents>,
    pub(super) allocations: Vec<Option<PageRange>>,
    pub(super) pages: Pages<G>,
    /// Oldest first.
    pub(super) retiring: VecDeque<Retiring<G>>,
    /// Of the ranges among those.
    pub(super) retiring_bytes: usize,
    pub(super) compactor: Compactor,
    pub(super) frames: u64,
    pub levels: FxHashMap<u32, LevelsOfDetail>,
    /// The slots of the meshes that have been replaced or moved, for the owner to take out.
    pub changed: Vec<u32>,
    /// The slots of the meshes whose ranges are yet to be [filled](Self::fill).
    pub(super) unfilled: FxHashSet<u32>,
    pub(super) totals: PoolUse,
}

#[derive(Default)]
pub(super) struct Compactor {
    pub budget: usize,
    /// For each kind of page, the most bytes in use in this span and in the one before.
    pub needs: Vec<(PageKind, [usize; 2])>,
    pub drain: Option<Drain>,
    /// The frame until which there is no point in trying again.
    pub rests_until: u64,
    /// Whether a mesh has been refused since the last drain began. Then any gain is worth having.
    pub is_urgent: bool,
}

pub(super) struct Drain {
    pub page: u32,
    /// The meshes before this slot have left.
    pub slot: usize,
    /// Where that mesh is going, and the bytes copied so far. A large one takes several frames.
    pub moving: Option<(PageRange, usize)>,
}

pub(super) struct Retiring<G: PoolBackend> {
    what: Retired<G>,
    /// The last frame, and the last submission, that may use it.
    frame: u64,
    submission: u64,
}

pub(super) enum Retired<G: PoolBackend> {
    Range(PageRange),
    /// A page's buffer from before it grew, with its size.
    Buffer(G::Buffer, usize),
}

/// The GPU draws one frame while the render thread prepares the next. So by the time that a frame
/// is submitted, the one this many before it has finished.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

/// What the pool keeps for a mesh besides its record: its box, its range, and the allocator's block for that.
pub(crate) const POOL_BYTES_PER_MESH: [usize; 3] =
    [size_of::<BoxExtents>(), size_of::<Option<PageRange>>(), RangeAllocator::BYTES_PER_BLOCK];

impl<G: PoolBackend> Pool<G> {
    pub fn new(settings: PoolSettings) -> Self {
        let (records, extents, allocations, retiring, totals) = Default::default();
        let (pages, compactor) =
            (Pages::new(settings.limit), Compactor { budget: settings.budget, ..<_>::default() });
        Self {
            records,
            extents,
            allocations,
            pages,
            retiring,
            retiring_bytes: 0,
            compactor,
            frames: 0,
            levels: FxHashMap::default(),
            changed: Vec::new(),
            unfilled: FxHashSet::default(),
            totals,
        }
    }

    pub fn page(&self, page: u32) -> (&G::Buffer, IndexType) {
        let page = &self.pages[page];
        (&page.buffer, page.kind.index_type)
    }

    #[cfg(feature = "capture")]
    pub fn stride(&self, page: u32) -> usize {
        self.pages[page].kind.stride
    }

    /// Gives it a range. If that fails, the mesh draws nothing.
    pub fn create(&mut self, slot: u32, data: &MeshData, gpu: &mut G) -> Result<()> {
        reach(&mut self.records, slot, MeshRecord::default);
        reach(&mut self.allocations, slot, || None);
        *reach(&mut self.extents, slot, || BoxExtents::UNKNOWN) = data.extents;
        let placed = self.place(data, gpu)?;
        self.set(slot, Some(data), placed, gpu);
        Ok(())
    }

    /// If it fails, all of them stay as they were.
    pub fn replace(&mut self, meshes: &[(u32, Arc<MeshData>)], gpu: &mut G) -> Result<()> {
        let mut ranges = Vec::with_capacity(meshes.len());
        let outcome =
            meshes.iter().try_for_each(|(_, data)| self.place(data, gpu).map(|it| ranges.push(it)));
        for (&(slot, ref data), placed) in meshes.iter().zip(ranges) {
            match (&outcome, placed) {
                (Ok(()), placed) => {
                    self.extents[slot as usize] = data.extents;
                    self.set(slot, Some(data), placed, gpu);
                    self.changed.push(slot);
                }
                (Err(_), Some((_, range))) => self.retire(Retired::Range(range), gpu),
                (Err(_), None) => {}
            }
        }
        outcome.inspect(|()| self.totals.replacements += meshes.len() as u64)
    }

    pub fn remove(&mut self, slot: u32, gpu: &G) {
        self.set(slot, None, None, gpu);
    }

    fn set(
        &mut self,
        slot: u32,
        data: Option<&MeshData>,
        placed: Option<(MeshRecord, PageRange)>,
        gpu: &G,
    ) {
        match data.and_then(|it| it.levels.clone()) {
            Some(levels) => _ = self.levels.insert(slot, levels),
            None => _ = self.levels.remove(&slot),
        }
        match placed {
            Some(_) => _ = self.unfilled.insert(slot),
            None => self.note_filled(slot),
        }
        self.assign(slot, placed, gpu);
    }

    fn note_filled(&mut self, slot: u32) {
        self.unfilled.remove(&slot);
        self.unfilled.shrink_to(4 * self.unfilled.len() + 1);
    }

    /// A range holds a mesh's vertices and then its indices.
    fn place(&mut self, data: &MeshData, gpu: &mut G) -> Result<Option<(MeshRecord, PageRange)>> {
        if data.index_count() == 0 {
            return Ok(None);
        }
        let kind = PageKind { stride: data.layout.stride(), index_type: data.index_type() };
        let range = self.find_room(kind, data.bytes().div_ceil(kind.stride) as u32, gpu)?;
        let indices = self.pages.bytes(&range).start + data.vertices.len();
        let record = MeshRecord {
            bounds: data.bounds,
            page: range.page,
            first_vertex: range.allocation.range().start,
            first_index: (indices / kind.index_type.bytes()) as u32,
            index_count: data.index_count() as u32,
        };
        Ok(Some((record, range)))
    }

    /// Writes these bytes of the contents that a mesh was last given. Its parts come in order, and before any frame draws it.
    pub fn fill(
        &mut self,
        (slot, data): (u32, &MeshData),
        bytes: Range<usize>,
        gpu: &mut G,
    ) -> Result<()> {
        let Some(range) = &self.allocations[slot as usize] else { return Ok(()) };
        let (page, start) = (range.page, self.pages.bytes(range).start);
        for (first, all) in [(0, &data.vertices[..]), (data.vertices.len(), &data.indices[..])] {
            let [from, to] =
                [bytes.start, bytes.end].map(|it| it.saturating_sub(first).min(all.len()));
            gpu.write((&self.pages[page].buffer, start + first + from), &all[from..to])?;
        }
        self.pages.note_written(page, start + bytes.end);
        if bytes.end == data.bytes() {
            self.note_filled(slot);
        }
        Ok(())
    }

    fn find_room(&mut self, kind: PageKind, units: u32, gpu: &mut G) -> Result<PageRange> {
        // Past this, growing would only hold more copies of the same meshes. Uploads on that scale
        // wait for the staging ring anyway.
        let most_retiring = (4 << 20) + self.totals.live_bytes / 16;
        loop {
            if let Some(range) = self.pages.take(kind, units) {
                return Ok(range);
            }
            if self.retiring_bytes > most_retiring {
                self.free_oldest(gpu)?;
                continue;
            }
            self.release_outgrown(gpu.finished()?);
            match self.pages.grow(kind, units, gpu) {
                Ok(Some((old, bytes))) => self.retire(Retired::Buffer(old, bytes), gpu),
                Ok(None) => {}
                // Each of these may make room.
                Err(Error::OutOfMemory { .. }) if !self.retiring.is_empty() => {
                    self.free_oldest(gpu)?
                }
                Err(Error::OutOfMemory { .. }) if self.pages.drop_empty(0) => {}
                Err(Error::OutOfMemory { .. }) if self.reopen_for(kind, units, gpu) => {}
                Err(error) => {
                    self.compactor.is_urgent = true;
                    return Err(error);
                }
            }
        }
    }

    /// Unlike a range, a buffer can go as soon as the GPU is done, since no layout depends on it.
    fn release_outgrown(&mut self, finished: u64) {
        self.retiring.retain(|it| match it.what {
            Retired::Buffer(_, bytes) if it.submission <= finished => {
                self.pages.release(bytes);
                false
            }
            _ => true,
        });
    }

    pub(super) fn assign(&mut self, slot: u32, new: Option<(MeshRecord, PageRange)>, gpu: &G) {
        self.abandon_move_of(slot, gpu);
        let (record, range) = new.unzip();
        self.records[slot as usize] = record.unwrap_or_default();
        self.totals.live_bytes += range.as_ref().map_or(0, |it| self.pages.bytes(it).len());
        if let Some(old) = std::mem::replace(&mut self.allocations[slot as usize], range) {
            self.totals.live_bytes -= self.pages.bytes(&old).len();
            self.retire(Retired::Range(old), gpu);
        }
        self.totals.peak_live_bytes = self.totals.peak_live_bytes.max(self.totals.live_bytes);
    }

    pub(super) fn retire(&mut self, what: Retired<G>, gpu: &G) {
        if let Retired::Range(range) = &what {
            self.retiring_bytes += self.pages.bytes(range).len();
        }
        self.retiring.push_back(Retiring { what, frame: self.frames, submission: gpu.latest() });
    }

    pub(super) fn free_oldest(&mut self, gpu: &mut G) -> Result<()> {
        self.retiring.front().map_or(Ok(()), |oldest| gpu.wait_for(oldest.submission))?;
        match self.retiring.pop_front().map(|oldest| oldest.what) {
            Some(Retired::Range(range)) => {
                self.retiring_bytes -= self.pages.bytes(&range).len();
                self.pages.free(range);
            }
            Some(Retired::Buffer(_, bytes)) => self.pages.release(bytes),
            None => {}
        }
        Ok(())
    }

    /// Frees what the frames in flight no longer use, and compacts a little.
    pub fn end_frame(&mut self, gpu: &mut G) -> Result<()> {
        self.frames += 1;
        self.measure_need();
        while self
            .retiring
            .front()
            .is_some_and(|it| it.frame + FRAMES_IN_FLIGHT as u64 <= self.frames)
        {
            self.free_oldest(gpu)?;
        }
        self.compact(gpu)
    }

    /// For when no frames come: frees all that is retiring, and the pages that are then empty.
    pub fn trim(&mut self, gpu: &mut G) -> Result<()> {
        while !self.retiring.is_empty() {
            self.free_oldest(gpu)?;
        }
        // One of the smallest size is kept, since the next mesh would only make it again.
        self.pages.drop_empty(MIN_PAGE_BYTES);
        Ok(())
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    pub fn totals(&self) -> PoolUse {
        PoolUse {
            reserved_bytes: self.pages.reserved_bytes(),
            pages: self.pages.iter().count(),
            ..self.totals
        }
    }

    pub fn map(&self) -> PoolMap {
        PoolMap {
            totals: self.totals(),
            pages: self.pages.iter().map(|(_, page)| page.map()).collect(),
        }
    }

    pub fn footprint(&self) -> Footprint {
        let by_slot =
            [self.records.footprint(), self.extents.footprint(), self.allocations.footprint()];
        by_slot.into_iter().sum::<Footprint>()
            + self.unfilled.footprint()
            + self.retiring.footprint()
            + self.pages.footprint()
    }
}
