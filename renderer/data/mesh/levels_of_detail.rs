//! Coarser versions of a mesh. They follow the finest in its own vertices and indices.

use std::sync::Arc;

use super::{LevelOfDetail, MeshData};
use crate::renderer::error::{Error, Result, limits};

impl MeshData {
    /// Adds a coarser version, which a [`Scene`](crate::Scene) draws where the mesh's bounding sphere is fewer than
    /// `below_pixels` across. Add them from fine to coarse. An empty one makes small objects vanish.
    ///
    /// Its vertices are stored too, unless they are the mesh's own. [`Frame::draw`](crate::Frame::draw) draws the finest.
    pub fn add_level_of_detail(self, coarser: &Self, below_pixels: f32) -> Result<Self> {
        let refuse = |cause| Err(Error::LevelOfDetail { cause, label: self.label.clone() });
        if (coarser.layout, coarser.topology) != (self.layout, self.topology) {
            return refuse("it must have the mesh's vertex type and topology");
        } else if coarser.levels.is_some() {
            return refuse("it has levels of its own");
        }
        let is_shared = self.vertices.starts_with(&coarser.vertices);
        let (added, base) =
            if is_shared { (&[][..], 0) } else { (&*coarser.vertices, self.vertex_count()) };
        let own = self.all_indices();
        let first = own.len() as u32;
        let indices = Vec::from_iter(own.chain(coarser.indices().map(|it| it + base as u32)));
        let level = LevelOfDetail { indices: first..indices.len() as u32, below_pixels };
        let levels = self.levels_of_detail().iter().cloned().chain([level]).collect();

        let vertices = [&self.vertices, added].concat();
        let mut whole = Self::with_layout(self.layout, self.topology, &vertices, indices)?;
        if self.bounds != self.layout.bounds(&self.vertices).0 {
            (whole.bounds, whole.extents) = (self.bounds, self.extents);
        }
        Self { keep_source: self.keep_source, label: self.label, ..whole }.with_levels(levels)
    }

    /// Says which of its indices are those of coarser levels.
    pub(crate) fn with_levels(self, levels: Vec<LevelOfDetail>) -> Result<Self> {
        let (Some(first), Some(last)) = (levels.first(), levels.last()) else { return Ok(self) };
        let is_next = |a: &LevelOfDetail, b: &LevelOfDetail| a.indices.end == b.indices.start;
        let cause = if levels.len() >= limits::MAX_LEVELS_OF_DETAIL {
            "a mesh has at most 8, with the finest (`MAX_LEVELS_OF_DETAIL`)"
        } else if first.indices.start == 0 {
            "the finest is empty"
        } else if !(levels.is_sorted_by(|a, b| a.below_pixels > b.below_pixels)
            && last.below_pixels > 0.0)
        {
            "its size must be above 0, and below that of the level before"
        } else if !levels.is_sorted_by(is_next)
            || levels.iter().any(|it| it.indices.start > it.indices.end)
            || last.indices.end as usize != self.all_indices().len()
        {
            "its indices are not the mesh's"
        } else {
            return Ok(Self { levels: Some(Arc::new(levels)), ..self });
        };
        Err(Error::LevelOfDetail { cause, label: self.label })
    }

    pub(crate) fn levels_of_detail(&self) -> &[LevelOfDetail] {
        self.levels.as_deref().map_or(&[], |it| it)
    }
}
