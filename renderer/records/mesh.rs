//! A mesh, as the planner sees it.

use crate::renderer::data::BoundingSphere;
use crate::renderer::util::measured;

/// What the render thread keeps for a mesh. The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MeshRecord {
    pub bounds: BoundingSphere,
    /// Which shared vertex and index buffers hold it.
    pub page: u32,
    pub first_vertex: u32,
    pub first_index: u32,
    pub index_count: u32,
}
measured!(MeshRecord: bounds, page, first_vertex, first_index, index_count);

impl MeshRecord {
    /// The page of geometry that lasts one frame.
    pub const TRANSIENT_PAGE: u32 = u32::MAX;
    /// From here on, each page stands for one draw call that no other can share a batch with.
    pub const FIRST_CALL_PAGE: u32 = 1 << 31;

    /// The number of the draw call that a page stands for, if it does.
    #[inline]
    pub fn call_of(page: u32) -> Option<usize> {
        (Self::FIRST_CALL_PAGE..Self::TRANSIENT_PAGE)
            .contains(&page)
            .then(|| (page - Self::FIRST_CALL_PAGE) as usize)
    }
}

const _: () = assert!(size_of::<MeshRecord>() == 32, "two fit a cache line");
