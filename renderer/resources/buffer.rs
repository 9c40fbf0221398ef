//! Buffers: making one, and writing to it.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use super::{Change, Resources, SMALL_WRITE_BYTES, Source, handle};
use crate::renderer::data::{BufferData, Constants};
use crate::renderer::error::{BufferError, Error, Result, limits};
use crate::renderer::util::measured;

/// Bytes on the GPU, which shaders read and write, and which can feed a [`DrawCall`](crate::DrawCall). Make one
/// with [`Resources::buffer`].
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is. An effect keeps its buffers alive.
#[derive(Clone)]
pub struct Buffer {
    block: Arc<BufferBlock>,
}
handle!(Buffer, BufferBlock);
measured!(Buffer: block);

pub(crate) struct BufferBlock {
    pub owner: Resources,
    pub slot: u32,
    size: u32,
}
measured!(BufferBlock: owner, slot, size);

impl Resources {
    /// Makes a buffer.
    pub fn buffer(&self, data: BufferData) -> Result<Buffer> {
        let (size, gpu) = (data.size, self.gpu());
        match (1..=limits::MAX_BUFFER_BYTES).contains(&size) {
            true => gpu.check_limit("bytes in a buffer", size as u64, gpu.max_buffer_bytes as u64),
            false => Err(BufferError::Size(size).into()),
        }
        .map_err(|error| error.about(data.label.clone()))?;
        let slot = self.create::<BufferBlock>(Source::Buffer(Arc::new(data)))?;
        Ok(Buffer { block: Arc::new(BufferBlock { owner: self.clone(), slot, size: size as u32 }) })
    }
}

impl Buffer {
    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.block.size as usize
    }

    /// Replaces its bytes from `offset` on with a slice or a value, from any thread. That takes effect
    /// before all the passes of the next frame submitted.
    pub fn write(&self, offset: usize, contents: &(impl Constants + ?Sized)) -> Result<()> {
        let (slot, bytes) = (self.slot(), contents.constant_bytes());
        self.check_range("the write", offset as u64, bytes.len() as u64)
            .map_err(|cause| Error::from(cause).about(self.label()))?;
        if bytes.is_empty() {
            return Ok(());
        } else if bytes.len() > SMALL_WRITE_BYTES && self.block.owner.is_loader() {
            return self
                .block
                .owner
                .change(Change::LoadBuffer { slot, offset, bytes: bytes.into() }, [self.id()]);
        }
        self.block.owner.change_bytes(bytes, |bytes| Change::WriteBuffer { slot, offset, bytes })
    }

    /// Whether what passes had written in it went with a [lost device](crate::Recovery), or its source was not kept.
    /// It then holds what the program itself last gave it, if that was kept, and otherwise zeros. This stays true
    /// until one [`write`](Self::write) replaces all of it.
    ///
    /// It is also true of one that there was no room for, which must be made anew.
    pub fn needs_data(&self) -> bool {
        self.block.owner.0.missing_data.lock().has(self.id())
    }

    pub(crate) fn check_range(
        &self,
        what: &'static str,
        start: u64,
        length: u64,
    ) -> Result<(), BufferError> {
        let (end, size) = (start.saturating_add(length), self.size());
        (end <= size as u64).then_some(()).ok_or(BufferError::Outside { what, start, end, size })
    }

    /// The ends of a range of its bytes, if that is within it.
    pub(crate) fn resolve(
        &self,
        what: &'static str,
        range: impl RangeBounds<usize>,
    ) -> Result<Range<usize>, BufferError> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.size(),
        };
        let size = self.size();
        match start <= end && end <= size {
            true => Ok(start..end),
            false => Err(BufferError::Outside { what, start: start as u64, end: end as u64, size }),
        }
    }
}

pub(crate) fn check_alignment(
    what: &'static str,
    bytes: usize,
    multiple: usize,
) -> Result<(), BufferError> {
    let refusal = BufferError::Alignment { what, bytes, multiple };
    bytes.is_multiple_of(multiple).then_some(()).ok_or(refusal)
}
