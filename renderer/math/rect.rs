//! Rectangles in the space of sprites.

use glam::Vec2;

use super::Size;

/// A rectangle in 2D: from its top left corner, with Y down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// Its left edge.
    pub x: f32,
    /// Its top edge.
    pub y: f32,
    /// How far it reaches across.
    pub width: f32,
    /// How far it reaches down.
    pub height: f32,
}

impl Rect {
    /// The rectangle of `width` by `height` whose top left corner is at `x`, `y`.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    /// Whether the point is inside. The left and top edges are, and the other two are not.
    pub fn contains(&self, point: impl Into<[f32; 2]>) -> bool {
        let ([min, max], point) = (self.corners(), Vec2::from(point.into()));
        point.cmpge(min).all() && point.cmplt(max).all()
    }

    /// Whether the two share some area. Two that only touch do not.
    ///
    /// ```
    /// # use twinframe::Rect;
    /// let brick = Rect::new(0.0, 0.0, 10.0, 5.0);
    /// assert!(brick.overlaps([9.0, 4.0, 2.0, 2.0]) && !brick.overlaps([10.0, 0.0, 2.0, 2.0]));
    /// assert_eq!(brick.center(), [5.0, 2.5]);
    /// ```
    pub fn overlaps(&self, other: impl Into<Self>) -> bool {
        let shared = self.intersection(other.into());
        shared.width > 0.0 && shared.height > 0.0
    }

    /// Its middle.
    pub fn center(&self) -> [f32; 2] {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    /// The same, moved so far.
    #[must_use]
    pub fn translated(self, by: impl Into<[f32; 2]>) -> Self {
        let [x, y] = by.into();
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.width.is_finite() && self.height.is_finite() && self.corners()[1].is_finite()
    }

    pub(crate) fn corners(&self) -> [Vec2; 2] {
        let min = Vec2::new(self.x, self.y);
        [min, min + Vec2::new(self.width, self.height).max(Vec2::ZERO)]
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        let ([a, a_end], [b, b_end]) = (self.corners(), other.corners());
        let (min, size) = (a.max(b), (a_end.min(b_end) - a.max(b)).max(Vec2::ZERO));
        Self::new(min.x, min.y, size.x, size.y)
    }
}

/// X, Y, width and height.
impl From<[f32; 4]> for Rect {
    fn from([x, y, width, height]: [f32; 4]) -> Self {
        Self { x, y, width, height }
    }
}

/// From 0, 0.
impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Self::new(0.0, 0.0, size.width as f32, size.height as f32)
    }
}
