//! What culling made of a frame's scenes.

/// Numbers of objects. One that several views see counts for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SceneCounts {
    /// Those that were drawn.
    pub drawn: usize,
    /// Those that frustum culling left out.
    pub outside_view: usize,
    /// Those that occlusion culling left out.
    pub occluded: usize,
}
