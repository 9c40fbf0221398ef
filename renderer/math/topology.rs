//! What indices join vertices into.

/// What a mesh's indices make. A mesh and its effect must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each three make a triangle.
    #[default]
    Triangles,
    /// Each two make a line, one pixel wide.
    Lines,
    /// Each makes a point. The vertex shader sets `gl_PointSize`, which is 1 in built-in effects.
    Points,
}

impl Topology {
    pub(crate) const fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}
