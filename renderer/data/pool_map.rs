//! What the vertex pool says of itself.

use std::ops::Range;

/// The GPU memory that all meshes share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PoolUse {
    /// The vertices and indices of the meshes as they are now.
    pub live_bytes: usize,
    /// The most that those have been.
    pub peak_live_bytes: usize,
    /// All that the pool holds: those, old contents that the GPU may still read, holes, and room to grow.
    pub reserved_bytes: usize,
    /// The buffers that it is in.
    pub pages: usize,
    /// How many times a mesh has been given new contents.
    pub replacements: u64,
    /// All that compaction has copied so far.
    pub compacted_bytes: u64,
}

/// The pool block by block, from [`Frame::read_pool`](crate::Frame::read_pool).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolMap {
    /// The totals.
    pub totals: PoolUse,
    /// Each of its buffers.
    pub pages: Vec<PageMap>,
}

/// One page of a [`PoolMap`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageMap {
    /// Its size.
    pub bytes: usize,
    /// The bytes of each mesh, and of old contents that are not free yet, in order.
    pub used: Vec<Range<usize>>,
    /// Whether compaction is moving its meshes out.
    pub is_draining: bool,
}
