//! The parts of a view's order, which it can be split between.

use std::ops::BitOr;

/// Which kinds of object a [view draws](crate::View::phases). Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Phases(pub(crate) u8);

impl Phases {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Draws that test depth and do not blend, and all that have a stencil test.
    pub const OPAQUE: Self = Self(1);
    /// The others that test depth.
    pub const BLENDED: Self = Self(2);
    /// Draws with no depth test, and sprites.
    pub const OVERLAY: Self = Self(4);
    /// Everything.
    pub const ALL: Self = Self(7);

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Phases {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
