//! Lines and curves, to fill or to stroke. The crate kurbo does the geometry.

use std::ops::Range;

use kurbo::{BezPath, CubicBez, PathEl, Point};

use super::stroke::{Stroke, stroked};
use crate::{FillRule, Outline, Result, ShapeError, limits};

/// How far a quadratic curve may stray from the cubic one that it replaces, as a share of that one's size.
const ACCURACY: f64 = 5e-5;

/// Lines and curves, in one piece or several. [`fill`](Self::fill) and [`stroke`](Self::stroke) make what can be drawn.
///
/// ```
/// # use twinframe::{FillRule, Join, Path2d, Stroke};
/// let wall = Path2d::polygon([[0.0, 0.0], [90.0, 0.0], [90.0, 60.0], [0.0, 60.0]]);
/// let wall = wall.move_to([55.0, 30.0]).arc([45.0, 30.0], 10.0, 0.0..std::f32::consts::TAU).close();
/// let bricks = wall.fill(FillRule::EvenOdd)?;
/// let edges = wall.stroke(Stroke::new(3.0).join(Join::Round))?;
/// # Ok::<(), twinframe::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Path2d(BezPath);

impl Path2d {
    /// An empty path. It starts at the first point that it is given.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lines through these points.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Self {
        points.into_iter().take(limits::MAX_OUTLINE_CURVES + 2).fold(Self::new(), Self::line_to)
    }

    /// The same, and back to the first.
    pub fn polygon(points: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Self {
        Self::polyline(points).close()
    }

    /// Starts another piece here.
    pub fn move_to(mut self, to: impl Into<[f32; 2]>) -> Self {
        self.0.move_to(point(to));
        self
    }

    /// A line to a point.
    pub fn line_to(self, to: impl Into<[f32; 2]>) -> Self {
        let to = point(to);
        self.then(to, PathEl::LineTo(to))
    }

    /// A quadratic Bézier curve.
    pub fn quad_to(self, control: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>) -> Self {
        let control = point(control);
        self.then(control, PathEl::QuadTo(control, point(to)))
    }

    /// A cubic Bézier curve.
    pub fn cubic_to(
        self,
        first: impl Into<[f32; 2]>,
        second: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
    ) -> Self {
        let first = point(first);
        self.then(first, PathEl::CurveTo(first, point(second), point(to)))
    }

    /// A line to the start of an arc, and then the arc, of at most one turn. Angles are radians, clockwise from the X axis.
    pub fn arc(self, center: impl Into<[f32; 2]>, radius: f32, angles: Range<f32>) -> Self {
        let (center, turn) = (center.into(), std::f32::consts::TAU);
        let sweep = (angles.end - angles.start).clamp(-turn, turn);
        // An angle that is not a number makes the start so too, which is refused later.
        let start =
            glam::Vec2::from_angle(angles.start + 0.0 * sweep) * radius + glam::Vec2::from(center);
        let mut path = self.line_to(start);
        if start.is_finite() && radius != 0.0 {
            let radius = f64::from(radius);
            let arc = kurbo::Arc::new(
                point(center),
                (radius, radius),
                angles.start.into(),
                sweep.into(),
                0.0,
            );
            arc.append_iter(ACCURACY * radius.abs()).for_each(|it| path.0.push(it));
        }
        path
    }

    /// A line back to the start of the piece, which a stroke joins to it.
    pub fn close(mut self) -> Self {
        if !self.0.elements().is_empty() {
            self.0.close_path();
        }
        self
    }

    /// Adds another's pieces, such as a hole.
    pub fn with(mut self, other: &Self) -> Self {
        other.0.iter().for_each(|it| self.0.push(it));
        self
    }

    /// The area inside it. Each piece counts as closed.
    pub fn fill(&self, rule: FillRule) -> Result<Outline> {
        outline(check(&self.0)?, rule, ACCURACY)
    }

    /// The area of a line along it. Where the line crosses itself, it is drawn once.
    pub fn stroke(&self, stroke: Stroke) -> Result<Outline> {
        outline(&stroked(check(&self.0)?, stroke, ACCURACY)?, FillRule::NonZero, ACCURACY)
    }

    fn then(mut self, start: Point, element: PathEl) -> Self {
        if self.0.elements().is_empty() {
            self.0.move_to(start);
        }
        self.0.push(element);
        self
    }
}

fn point(point: impl Into<[f32; 2]>) -> Point {
    let [x, y] = point.into();
    Point::new(x.into(), y.into())
}

fn check(path: &BezPath) -> Result<&BezPath, ShapeError> {
    if path.elements().len() > limits::MAX_OUTLINE_CURVES {
        return Err(ShapeError::TooManyCurves);
    }
    let is_near = || {
        let kurbo::Rect { x0, y0, x1, y1 } = path.control_box();
        [x0, y0, x1, y1].iter().all(|it| it.abs() <= limits::MAX_COORDINATE.into())
    };
    if path.is_finite() && is_near() { Ok(path) } else { Err(ShapeError::NotFinite) }
}

pub(super) fn outline(path: &BezPath, rule: FillRule, accuracy: f64) -> Result<Outline> {
    let (mut curves, mut start, mut pen) = (Vec::new(), Point::ZERO, Point::ZERO);
    for element in path.iter().chain([PathEl::ClosePath]) {
        let from = pen;
        // Each starts exactly where the last ended, so that no rounding leaves the ring open.
        let mut curve_to = |control, to| {
            curves.push(
                [std::mem::replace(&mut pen, to), control, to]
                    .map(|it: Point| [it.x as f32, it.y as f32]),
            );
        };
        match element {
            PathEl::MoveTo(_) | PathEl::ClosePath => curve_to(from.midpoint(start), start),
            PathEl::LineTo(to) => curve_to(from.midpoint(to), to),
            PathEl::QuadTo(control, to) => curve_to(control, to),
            PathEl::CurveTo(first, second, to) => {
                let size = from.distance(first) + first.distance(second) + second.distance(to);
                let cubic = CubicBez::new(from, first, second, to);
                let pieces = cubic.to_quads(accuracy * size.max(1e-30));
                pieces.for_each(|(_, end, it)| curve_to(it.p1, if end < 1.0 { it.p2 } else { to }));
            }
        }
        if let PathEl::MoveTo(to) = element {
            (start, pen) = (to, to);
        }
        if curves.len() > 2 * limits::MAX_OUTLINE_CURVES {
            return Err(ShapeError::TooManyCurves.into());
        }
    }
    Outline::new(curves, rule)
}
