//! The vertex pool: where each mesh lies in a few large buffers. It decides, and a [`Gpu`] acts.
//!
//! Nothing is overwritten. New contents get a new range, and the old one *retires* until the GPU
//! has finished with it. While frames come, ranges are freed by the count of frames and not by the
//! GPU's timing, so the same changes give the same layout.

mod compaction;
mod gpu;
mod pages;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

use self::compaction::Compactor;
pub(crate) use self::gpu::Gpu;
use self::pages::{Kind, Pages, Place};
use crate::renderer::data::{
    Error, Footprint, IndexType, MeshData, MeshRecord, PoolMap, PoolUse, Result, Sides,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct PoolSettings {
    pub limit: usize,
    /// The bytes that compaction may copy in a frame.
    pub budget: usize,
}

pub(crate) struct Pool<B> {
    /// Both are by a mesh's slot. An empty mesh has no place.
    records: Vec<MeshRecord>,
    /// Apart from the records, so that two of those fit a cache line.
    sides: Vec<Sides>,
    places: Vec<Option<Place>>,
    pages: Pages<B>,
    /// Oldest first.
    retiring: VecDeque<Retiring<B>>,
    /// Of the ranges among those.
    retiring_bytes: usize,
    compactor: Compactor,
    frames: u64,
    /// It changes when a live mesh is replaced or moved.
    pub version: u64,
    totals: PoolUse,
}

struct Retiring<B> {
    what: Retired<B>,
    /// The last frame, and the last submission, that may use it.
    frame: u64,
    submission: u64,
}

enum Retired<B> {
    Range(Place),
    /// A page's buffer from before it grew, with its size.
    Buffer(B, usize),
}

/// The GPU draws one frame while the render thread prepares the next. So by the time that a frame
/// is submitted, the one this many before it has finished.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

impl<B> Pool<B> {
    pub const BYTES_PER_MESH: usize = size_of::<MeshRecord>()
        + size_of::<Sides>()
        + size_of::<Option<Place>>()
        + super::RangeAllocator::BYTES_PER_BLOCK;

    pub fn new(settings: PoolSettings) -> Self {
        let (records, sides, places, retiring, totals) = Default::default();
        let (pages, compactor) = (Pages::new(settings.limit), Compactor::new(settings.budget));
        Self {
            records,
            sides,
            places,
            pages,
            retiring,
            retiring_bytes: 0,
            compactor,
            frames: 0,
            version: 0,
            totals,
        }
    }

    pub fn records(&self) -> &[MeshRecord] {
        &self.records
    }

    pub fn sides(&self) -> &[Sides] {
        &self.sides
    }

    pub fn page(&self, page: u32) -> (&B, IndexType) {
        let page = &self.pages[page];
        (&page.buffer, page.kind.index_type)
    }

    /// If it fails, the mesh draws nothing.
    pub fn create(
        &mut self,
        slot: u32,
        data: &MeshData,
        gpu: &mut impl Gpu<Buffer = B>,
    ) -> Result<()> {
        let count = self.records.len().max(slot as usize + 1);
        self.records.resize(count, MeshRecord::default());
        self.sides.resize(count, Sides::UNKNOWN);
        self.sides[slot as usize] = data.sides;
        self.places.resize_with(count, || None);
        let uploaded = self.upload(data, gpu)?;
        self.assign(slot, uploaded, gpu);
        Ok(())
    }

    /// If it fails, all of them stay as they were.
    pub fn replace(
        &mut self,
        meshes: &[(u32, Arc<MeshData>)],
        gpu: &mut impl Gpu<Buffer = B>,
    ) -> Result<()> {
        let mut uploads = Vec::with_capacity(meshes.len());
        let outcome = meshes
            .iter()
            .try_for_each(|(_, data)| self.upload(data, gpu).map(|it| uploads.push(it)));
        for (&(slot, ref data), uploaded) in meshes.iter().zip(uploads) {
            match (&outcome, uploaded) {
                (Ok(()), uploaded) => {
                    self.sides[slot as usize] = data.sides;
                    self.assign(slot, uploaded, gpu);
                }
                (Err(_), Some((_, place))) => self.retire(Retired::Range(place), gpu),
                (Err(_), None) => {}
            }
        }
        self.version += 1;
        outcome.inspect(|()| self.totals.replacements += meshes.len() as u64)
    }

    pub fn remove(&mut self, slot: u32, gpu: &impl Gpu<Buffer = B>) {
        self.assign(slot, None, gpu);
    }

    /// A range holds a mesh's vertices and then its indices.
    fn upload(
        &mut self,
        data: &MeshData,
        gpu: &mut impl Gpu<Buffer = B>,
    ) -> Result<Option<(MeshRecord, Place)>> {
        if data.index_count() == 0 {
            return Ok(None);
        }
        let kind = Kind { stride: data.layout.stride, index_type: data.index_type() };
        let place = self.find_room(kind, data.bytes().div_ceil(kind.stride) as u32, gpu)?;
        let (buffer, start) = (&self.pages[place.page].buffer, self.pages.bytes(&place).start);
        let indices = start + data.vertices.len();
        let written = gpu
            .write((buffer, start), &data.vertices)
            .and_then(|()| gpu.write((buffer, indices), &data.indices));
        if let Err(error) = written {
            self.retire(Retired::Range(place), gpu);
            return Err(error);
        }
        let record = MeshRecord {
            bounds: data.bounds,
            page: place.page,
            first_vertex: place.allocation.range().start,
            first_index: (indices / kind.index_type.bytes()) as u32,
            index_count: data.index_count() as u32,
        };
        Ok(Some((record, place)))
    }

    fn find_room(
        &mut self,
        kind: Kind,
        units: u32,
        gpu: &mut impl Gpu<Buffer = B>,
    ) -> Result<Place> {
        // Past this, growing would only hold more copies of the same meshes. Uploads on that scale
        // wait for the staging ring anyway.
        let most_retiring = (4 << 20) + self.totals.live_bytes / 16;
        loop {
            if let Some(place) = self.pages.take(kind, units) {
                return Ok(place);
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

    fn assign(&mut self, slot: u32, new: Option<(MeshRecord, Place)>, gpu: &impl Gpu<Buffer = B>) {
        self.abandon_move_of(slot, gpu);
        let (record, place) = new.unzip();
        self.records[slot as usize] = record.unwrap_or_default();
        self.totals.live_bytes += place.as_ref().map_or(0, |it| self.pages.bytes(it).len());
        if let Some(old) = std::mem::replace(&mut self.places[slot as usize], place) {
            self.totals.live_bytes -= self.pages.bytes(&old).len();
            self.retire(Retired::Range(old), gpu);
        }
        self.totals.peak_live_bytes = self.totals.peak_live_bytes.max(self.totals.live_bytes);
    }

    fn retire(&mut self, what: Retired<B>, gpu: &impl Gpu<Buffer = B>) {
        if let Retired::Range(place) = &what {
            self.retiring_bytes += self.pages.bytes(place).len();
        }
        self.retiring.push_back(Retiring { what, frame: self.frames, submission: gpu.latest() });
    }

    fn free_oldest(&mut self, gpu: &mut impl Gpu<Buffer = B>) -> Result<()> {
        self.retiring.front().map_or(Ok(()), |oldest| gpu.wait_for(oldest.submission))?;
        match self.retiring.pop_front().map(|oldest| oldest.what) {
            Some(Retired::Range(place)) => {
                self.retiring_bytes -= self.pages.bytes(&place).len();
                self.pages.free(place);
            }
            Some(Retired::Buffer(_, bytes)) => self.pages.release(bytes),
            None => {}
        }
        Ok(())
    }

    /// Frees what the frames in flight no longer use, and compacts a little.
    pub fn end_frame(&mut self, gpu: &mut impl Gpu<Buffer = B>) -> Result<()> {
        self.frames += 1;
        self.note_need();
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
    pub fn settle(&mut self, gpu: &mut impl Gpu<Buffer = B>) -> Result<()> {
        while !self.retiring.is_empty() {
            self.free_oldest(gpu)?;
        }
        // One of the smallest size is kept, since the next mesh would only make it again.
        self.pages.drop_empty(pages::MIN_PAGE_BYTES);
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
        let ranges = self.pages.iter().map(|(_, page)| page.ranges.footprint()).sum();
        Footprint::of(&self.records)
            + Footprint::of(&self.sides)
            + Footprint::of(&self.places)
            + ranges
    }
}
