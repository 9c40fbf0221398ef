//! Rectangles of whole pixels.

use std::fmt;

use super::Size;

/// A rectangle of pixels, placed from the top left of a target or texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    /// Its left edge.
    pub x: i32,
    /// Its top edge.
    pub y: i32,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Region {
    /// The region of `width` by `height` whose top left pixel is at `x`, `y`.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// Its width and height.
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The pixels that are in both, which may be none.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        let overlap = |(a, a_length): (i32, u32), (b, b_length): (i32, u32)| {
            let end = (i64::from(a) + i64::from(a_length)).min(i64::from(b) + i64::from(b_length));
            (a.max(b), (end - i64::from(a.max(b))).max(0) as u32)
        };
        let (x, width) = overlap((self.x, self.width), (other.x, other.width));
        let (y, height) = overlap((self.y, self.height), (other.y, other.height));
        Self { x, y, width, height }
    }
}

/// X, Y, width and height. A side below 0 is taken as 0.
impl From<[i32; 4]> for Region {
    fn from([x, y, width, height]: [i32; 4]) -> Self {
        Self::new(x, y, width.max(0) as u32, height.max(0) as u32)
    }
}

/// All of a target or texture of that size.
impl From<Size> for Region {
    fn from(size: Size) -> Self {
        Self::new(0, 0, size.width, size.height)
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.size(), self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intersection_is_within_both_whatever_the_numbers() {
        let target = Region::new(0, 0, 10, 20);
        assert_eq!(target.intersection(Region::new(-2, 15, 5, 9)), Region::new(0, 15, 3, 5));
        assert_eq!(target.intersection(Region::new(i32::MIN, -1, u32::MAX, u32::MAX)), target);
        assert!(target.intersection(Region::new(i32::MAX, 0, u32::MAX, 1)).size().is_empty());
    }
}
