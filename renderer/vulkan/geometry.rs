//! Meshes on the GPU. They share a few large pages, so that many can be drawn by one command.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use slab::Slab;

use super::device::Device;
use super::memory::Buffer;
use super::queue::Queue;
use super::upload::Uploader;
use crate::renderer::data::{Footprint, IndexType, MeshData, MeshRecord, Result};
use crate::renderer::plan::RangeAllocator;

/// A new page is three times the size of all the pages like it, within these bounds.
const MIN_PAGE_BYTES: usize = 256 << 10;
const MAX_PAGE_BYTES: usize = 64 << 20;

pub(super) struct Geometry {
    records: Vec<MeshRecord>,
    pages: Slab<Page>,
    /// Dropped meshes whose ranges the GPU may still read, oldest first.
    retiring: VecDeque<Retiring>,
    device: Arc<Device>,
}

struct Retiring {
    last_use: u64,
    record: MeshRecord,
    vertex_count: u32,
}

/// Holds meshes of one vertex stride and one index type.
struct Page {
    vertices: Elements,
    indices: Elements,
    index_type: IndexType,
}

/// A buffer that is handed out in whole vertices or indices.
struct Elements {
    buffer: Buffer,
    ranges: RangeAllocator,
    stride: usize,
}

impl Elements {
    fn new(device: &Arc<Device>, stride: usize, bytes: usize, usage: Usage) -> Result<Self> {
        let (count, usage) = (bytes.div_ceil(stride), usage | Usage::TRANSFER_DST);
        let doing = "making room for a mesh";
        let buffer = Buffer::new(device, count * stride, usage, MemoryLocation::GpuOnly, doing)?;
        Ok(Self { buffer, ranges: RangeAllocator::new(count as u32), stride })
    }

    fn has_room_for(&self, bytes: &[u8]) -> bool {
        self.ranges.largest_hole() as usize * self.stride >= bytes.len()
    }

    fn take(&mut self, count: usize) -> u32 {
        self.ranges.allocate(count as u32).expect("the page was chosen for having room")
    }
}

impl Page {
    fn is_for(&self, data: &MeshData) -> bool {
        (self.vertices.stride, self.index_type) == (data.layout.stride, data.index_type())
    }
}

impl Geometry {
    pub fn new(device: &Arc<Device>) -> Self {
        let (records, pages, retiring) = Default::default();
        Self { records, pages, retiring, device: device.clone() }
    }

    pub fn records(&self) -> &[MeshRecord] {
        &self.records
    }

    /// A page's vertex buffer, index buffer and index type.
    pub fn buffers(&self, page: u32) -> (vk::Buffer, vk::Buffer, vk::IndexType) {
        let Page { vertices, indices, index_type } = &self.pages[page as usize];
        let index_type = match index_type {
            IndexType::U16 => vk::IndexType::UINT16,
            IndexType::U32 => vk::IndexType::UINT32,
        };
        (vertices.buffer.raw(), indices.buffer.raw(), index_type)
    }

    pub fn create(
        &mut self,
        slot: u32,
        data: &MeshData,
        uploader: &mut Uploader,
        queue: &mut Queue,
    ) -> Result<()> {
        let slot = slot as usize;
        self.records.resize(self.records.len().max(slot + 1), MeshRecord::default());
        if data.index_count() == 0 {
            return Ok(());
        }

        let page = self.page_with_room(data)?;
        let Page { vertices, indices, .. } = &mut self.pages[page];
        let record = MeshRecord {
            bounds: data.bounds,
            page: page as u32,
            first_vertex: vertices.take(data.vertex_count()),
            first_index: indices.take(data.index_count()),
            index_count: data.index_count() as u32,
        };
        self.records[slot] = record;

        let mut write = |to: &Elements, first: u32, bytes| {
            uploader.write(queue, &to.buffer, first as usize * to.stride, bytes)
        };
        let written = write(vertices, record.first_vertex, &data.vertices)
            .and_then(|()| write(indices, record.first_index, &data.indices));
        written.inspect_err(|_| {
            self.remove(slot as u32, data.vertex_count() as u32, queue.submitted() + 1);
        })
    }

    fn page_with_room(&mut self, data: &MeshData) -> Result<usize> {
        let like_it = || self.pages.iter().filter(|(_, page)| page.is_for(data));
        let has_room = |page: &Page| {
            page.vertices.has_room_for(&data.vertices) && page.indices.has_room_for(&data.indices)
        };
        if let Some((number, _)) = like_it().find(|(_, page)| has_room(page)) {
            return Ok(number);
        }

        let grown = |part: fn(&Page) -> &Elements, needed: usize| {
            let existing: usize = like_it().map(|(_, page)| part(page).buffer.size()).sum();
            (3 * existing).clamp(MIN_PAGE_BYTES, MAX_PAGE_BYTES).max(needed)
        };
        let vertex_bytes = grown(|page| &page.vertices, data.vertices.len());
        let index_bytes = grown(|page| &page.indices, data.indices.len());
        let (device, index_type) = (&self.device, data.index_type());
        Ok(self.pages.insert(Page {
            vertices: Elements::new(
                device,
                data.layout.stride,
                vertex_bytes,
                Usage::VERTEX_BUFFER,
            )?,
            indices: Elements::new(device, index_type.bytes(), index_bytes, Usage::INDEX_BUFFER)?,
            index_type,
        }))
    }

    /// The mesh's ranges are reused once submission `last_use` has finished.
    pub fn remove(&mut self, slot: u32, vertex_count: u32, last_use: u64) {
        let record = std::mem::take(&mut self.records[slot as usize]);
        if record.index_count > 0 {
            self.retiring.push_back(Retiring { last_use, record, vertex_count });
        }
    }

    pub fn retire(&mut self, finished: u64) {
        while let Some(&Retiring { last_use, record, vertex_count }) = self.retiring.front()
            && last_use <= finished
        {
            self.retiring.pop_front();
            let Page { vertices, indices, .. } = &mut self.pages[record.page as usize];
            vertices.ranges.free(record.first_vertex, vertex_count);
            indices.ranges.free(record.first_index, record.index_count);
            // A page of the smallest size is kept, since the next mesh would only make it again.
            let is_small = vertices.buffer.size().max(indices.buffer.size()) < 2 * MIN_PAGE_BYTES;
            if vertices.ranges.is_unused() && !is_small {
                self.pages.remove(record.page as usize);
            }
        }
    }

    pub fn is_retiring(&self) -> bool {
        !self.retiring.is_empty()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.records)
    }
}
