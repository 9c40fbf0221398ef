//! The types that indices are given in, and stored in.

use crate::renderer::error::{Error, Result};
use crate::renderer::math::Topology;

/// A type that indices can be given in: `u16`, `u32`, or the `i32` of a bare number.
pub trait MeshIndex: sealed::Widen {}

mod sealed {
    pub trait Widen: Copy {
        fn widen(self) -> u32;
    }
}

macro_rules! index {
    ($($type:ty),+) => {$(
        impl MeshIndex for $type {}

        impl sealed::Widen for $type {
            /// A negative index becomes one that is out of range.
            #[inline]
            fn widen(self) -> u32 {
                self as u32
            }
        }
    )+};
}
index!(u16, u32, i32);

#[inline]
pub(crate) fn widen<I: MeshIndex>(indices: &[I]) -> impl ExactSizeIterator<Item = u32> {
    indices.iter().map(|index| index.widen())
}

impl Topology {
    /// Passes if the indices make whole shapes out of this many vertices.
    pub(crate) fn check<I: MeshIndex>(self, vertices: usize, indices: &[I]) -> Result<()> {
        if !indices.len().is_multiple_of(self.corners()) {
            return Err(Error::IndexCount { indices: indices.len(), topology: self });
        }
        match widen(indices).enumerate().find(|&(_, index)| index as usize >= vertices) {
            Some((position, index)) => Err(Error::IndexOutOfRange { position, index, vertices }),
            None => Ok(()),
        }
    }
}

/// How wide a mesh's indices are on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexType {
    U16,
    U32,
}

impl IndexType {
    pub fn for_vertices(count: usize) -> Self {
        // 0xFFFF stays unused, because Metal always reads it as "restart".
        if count <= usize::from(u16::MAX) { Self::U16 } else { Self::U32 }
    }

    pub const fn bytes(self) -> usize {
        match self {
            Self::U16 => 2,
            Self::U32 => 4,
        }
    }
}
