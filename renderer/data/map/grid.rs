//! Where a map's cells lie.

use glam::{Affine2, BVec2, IVec2, Mat2, Vec2};

use crate::renderer::math::{Rect, Size};

/// How a map's cells are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapOrientation {
    /// Rectangles in rows.
    Orthogonal,
    /// Diamonds, whose rows and columns run diagonally.
    Isometric,
    /// Diamonds, with every other row or column shifted.
    Staggered,
    /// Hexagons, likewise.
    Hexagonal,
    /// Parallelograms.
    Oblique,
}

/// Where a map's cells lie, in its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapGrid {
    pub(crate) orientation: MapOrientation,
    pub(crate) cell: Size,
    /// Of an isometric map, whose first cell lies so many half cells from the left.
    pub(crate) rows: u32,
    /// What each row adds to X, and each column to Y.
    pub(crate) skew: Vec2,
    /// The length of a hexagon's sides that lie along the stagger axis.
    pub(crate) side: f32,
    pub(crate) shifts_columns: bool,
    pub(crate) shifts_even: bool,
    /// Whether cells are drawn from the right, and from the bottom.
    pub(crate) is_reversed: BVec2,
}

impl MapGrid {
    /// How its cells are arranged.
    pub fn orientation(&self) -> MapOrientation {
        self.orientation
    }

    /// The upright box round a cell. A tile stands on its bottom left corner.
    pub fn cell_rect(&self, cell: [i32; 2]) -> Rect {
        let (at, size) = (IVec2::from(cell).as_vec2(), self.size());
        let is_shifted = |n: i32| f32::from(u8::from((n & 1 == 1) != self.shifts_even));
        let corner = match self.orientation {
            _ if self.is_staggered() && self.shifts_columns => {
                (at + Vec2::Y * is_shifted(cell[0]) / 2.0) * self.step()
            }
            _ if self.is_staggered() => (at + Vec2::X * is_shifted(cell[1]) / 2.0) * self.step(),
            MapOrientation::Isometric => {
                self.cells_to_pixels().transform_point2(at) - Vec2::X * size / 2.0
            }
            _ => self.cells_to_pixels().transform_point2(at + Vec2::Y) - Vec2::Y * size,
        };
        Rect::new(corner.x, corner.y, size.x, size.y)
    }

    /// The cell that holds a point. It may be outside the map.
    pub fn cell_at(&self, point: impl Into<[f32; 2]>) -> [i32; 2] {
        let point = Vec2::from(point.into());
        if !self.is_staggered() {
            // Dividing is exact at a cell's edge, where multiplying by an inverse is not.
            let cells = match self.orientation {
                MapOrientation::Orthogonal => point / self.size(),
                _ => self.cells_to_pixels().inverse().transform_point2(point),
            };
            return cells.floor().as_ivec2().into();
        }
        // How far out the point is from a cell's middle, where its edge is 1.
        let reach = |cell: &IVec2| {
            let away = (point - Vec2::from(self.cell_rect((*cell).into()).center())).abs()
                / (self.size() / 2.0);
            let (along, across, length) = if self.shifts_columns {
                (away.x, away.y, self.size().x)
            } else {
                (away.y, away.x, self.size().y)
            };
            across.max(along + across * (1.0 - self.side / length))
        };
        let near = (point / self.step()).floor().as_ivec2();
        let candidates =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|it| near.saturating_sub(it));
        candidates.into_iter().min_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or(near).into()
    }

    /// Takes the numbers that Tiled shows for an object to the map's pixels. It changes them only on an isometric or an
    /// oblique map.
    pub fn object_to_pixels(&self) -> Affine2 {
        match self.orientation {
            MapOrientation::Isometric => {
                self.cells_to_pixels() * Affine2::from_scale(Vec2::splat(self.size().y.recip()))
            }
            MapOrientation::Oblique => {
                self.cells_to_pixels() * Affine2::from_scale(self.size().recip())
            }
            _ => Affine2::IDENTITY,
        }
    }

    /// Cells are drawn in the order of this.
    pub fn draw_order(&self, cell: [i32; 2]) -> [i64; 2] {
        let at = IVec2::from(cell).as_i64vec2();
        if matches!(self.orientation, MapOrientation::Orthogonal | MapOrientation::Oblique) {
            let at = glam::I64Vec2::select(self.is_reversed, -at, at);
            return [at.y, at.x];
        }
        let Rect { x, y, .. } = self.cell_rect(cell);
        [y, x].map(|it| (2.0 * it) as i64)
    }

    fn is_staggered(&self) -> bool {
        matches!(self.orientation, MapOrientation::Staggered | MapOrientation::Hexagonal)
    }

    /// Tiled rounds a staggered cell's sides down to even numbers.
    fn size(&self) -> Vec2 {
        if self.is_staggered() {
            (self.cell.to_vec2() / 2.0).floor().max(Vec2::ONE) * 2.0
        } else {
            self.cell.to_vec2()
        }
    }

    /// From one staggered cell to the next.
    fn step(&self) -> Vec2 {
        let packed = ((self.size() - self.side) / 2.0).floor() + self.side;
        Vec2::select(BVec2::new(self.shifts_columns, !self.shifts_columns), packed, self.size())
    }

    fn cells_to_pixels(&self) -> Affine2 {
        let Vec2 { x, y } = self.size();
        match self.orientation {
            MapOrientation::Isometric => Affine2::from_cols_array(
                &[x, y, -x, y, self.rows as f32 * x, 0.0].map(|it| it / 2.0),
            ),
            _ => Affine2::from_mat2(Mat2::from_cols_array(&[x, self.skew.y, self.skew.x, y])),
        }
    }
}
