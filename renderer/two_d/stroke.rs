//! The area of a line along a path. The crate kurbo finds its two sides.
//!
//! Where a path turns more tightly than half the line's width, the inner side turns inside out, and would leave a hole. So such
//! curves become lines, and the inner side is led through each corner of short lines.

use kurbo::{BezPath, ParamCurve, ParamCurveCurvature, PathEl, PathSeg, Point, Shape, Vec2};

use crate::{ShapeError, limits};

/// How a [`Stroke`] turns a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// In a point, unless that would be more than four widths long.
    #[default]
    Miter,
    /// In an arc.
    Round,
    /// With the point cut off.
    Bevel,
}

/// How a [`Stroke`] ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cap {
    /// Flat, at the path's end.
    #[default]
    Butt,
    /// In half a disc.
    Round,
    /// Flat, half its width past the end.
    Square,
}

/// A line along a [`Path2d`](crate::Path2d), with half its width on each side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Stroke {
    width: f32,
    join: Join,
    cap: Cap,
}

impl Stroke {
    /// One of this width, with pointed corners and flat ends.
    pub fn new(width: f32) -> Self {
        Self { width, join: Join::default(), cap: Cap::default() }
    }

    /// How it turns corners.
    pub fn join(self, join: Join) -> Self {
        Self { join, ..self }
    }

    /// How it ends.
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap, ..self }
    }
}

pub(super) fn stroked(
    path: &BezPath,
    Stroke { width, join, cap }: Stroke,
    accuracy: f64,
) -> Result<BezPath, ShapeError> {
    if !(width > 0.0 && width <= limits::MAX_COORDINATE) {
        return Err(ShapeError::StrokeWidth);
    }
    let width = f64::from(width);
    let style = kurbo::Stroke::new(width).with_join(match join {
        Join::Miter => kurbo::Join::Miter,
        Join::Round => kurbo::Join::Round,
        Join::Bevel => kurbo::Join::Bevel,
    });
    let style = style.with_caps(match cap {
        Cap::Butt => kurbo::Cap::Butt,
        Cap::Round => kurbo::Cap::Round,
        Cap::Square => kurbo::Cap::Square,
    });
    let size = path.bounding_box().size().max_side();
    let tolerance = accuracy * (10.0 * width).max(size / 100.0);
    let path = flatten_tight_curves(&without_specks(path), width / 2.0, 12.0 * accuracy.sqrt())?;
    let mut area = kurbo::stroke(&path, &style, &kurbo::StrokeOpts::default(), tolerance);
    path.subpaths().for_each(|it| fill_inner_joins(it, &style, &mut area));
    Ok(area)
}

/// Leaves out lines that are only rounding, as between an arc's end and its start. Their joins would point anywhere.
fn without_specks(path: &BezPath) -> BezPath {
    let bounds = path.control_box();
    let least = 1e-6
        * [bounds.x0, bounds.y0, bounds.x1, bounds.y1]
            .map(f64::abs)
            .into_iter()
            .fold(0.0, f64::max);
    let (mut kept, mut start) = (Vec::<PathEl>::new(), Point::ZERO);
    for element in path.iter() {
        let is_near = |to: Point| {
            kept.last().and_then(PathEl::end_point).is_some_and(|it| it.distance(to) < least)
        };
        match element {
            PathEl::MoveTo(to) => start = to,
            // One that is all of its piece stays, and is a dot if it has caps.
            PathEl::LineTo(to)
                if is_near(to) && !matches!(kept.last(), Some(&PathEl::MoveTo(it)) if it == to) =>
            {
                continue;
            }
            PathEl::ClosePath if is_near(start) => {
                if let Some(
                    PathEl::LineTo(end) | PathEl::QuadTo(_, end) | PathEl::CurveTo(_, _, end),
                ) = kept.last_mut()
                {
                    *end = start;
                }
            }
            _ => {}
        }
        kept.push(element);
    }
    BezPath::from_vec(kept)
}

/// Each line turns by about `step` radians from the last.
fn flatten_tight_curves(path: &BezPath, radius: f64, step: f64) -> Result<BezPath, ShapeError> {
    let mut flat = BezPath::new();
    for (number, element) in path.iter().enumerate() {
        let is_curve = matches!(element, PathEl::QuadTo(..) | PathEl::CurveTo(..));
        let curve = is_curve.then(|| path.get_seg(number)).flatten().map(|it| it.to_cubic());
        match curve
            .filter(|it| (0..=8).any(|n| it.curvature(f64::from(n) / 8.0).abs() * radius > 0.9))
        {
            Some(curve) => {
                let legs = [curve.p1 - curve.p0, curve.p2 - curve.p1, curve.p3 - curve.p2];
                let turn: f64 = legs
                    .windows(2)
                    .map(|it| it[0].cross(it[1]).atan2(it[0].dot(it[1])).abs())
                    .sum();
                let lines = (turn / step).ceil().max(1.0) as u32;
                (1..=lines).for_each(|n| flat.line_to(curve.eval(f64::from(n) / f64::from(lines))));
            }
            None => flat.push(element),
        }
        if flat.elements().len() > limits::MAX_OUTLINE_CURVES {
            return Err(ShapeError::TooManyCurves);
        }
    }
    Ok(flat)
}

/// Adds the triangle between a corner and the ends of the inner side there, which kurbo does only for a miter.
fn fill_inner_joins(piece: &[PathEl], style: &kurbo::Stroke, area: &mut BezPath) {
    let segments =
        kurbo::segments(piece.iter().copied()).filter_map(|it| Some((it, directions(it)?)));
    let segments = Vec::from_iter(segments);
    let closing = segments.first().filter(|_| piece.last() == Some(&PathEl::ClosePath));
    for (&(before, [_, from]), &(after, [to, _])) in
        segments.iter().zip(segments.iter().skip(1).chain(closing))
    {
        let is_mitered = style.join == kurbo::Join::Miter
            && 2.0 < (1.0 + from.dot(to)) * style.miter_limit.powi(2);
        let is_short =
            [before, after].iter().any(|it| it.start().distance(it.end()) < style.width / 2.0);
        if is_short && !is_mitered && from.cross(to).abs() > 1e-3 {
            let (corner, side) = (after.start(), from.cross(to).signum());
            let [first, last] = if side > 0.0 { [to, from] } else { [from, to] }
                .map(|it| corner + it.turn_90() * side * style.width / 2.0);
            area.extend([
                PathEl::MoveTo(first),
                PathEl::LineTo(corner),
                PathEl::LineTo(last),
                PathEl::ClosePath,
            ]);
        }
    }
}

/// At its start and at its end, unless it is only a point.
fn directions(segment: PathSeg) -> Option<[Vec2; 2]> {
    let it = segment.to_cubic();
    let first =
        |all: [Vec2; 3]| all.into_iter().find(|it| it.hypot2() > 1e-24).map(Vec2::normalize);
    Some([
        first([it.p1, it.p2, it.p3].map(|to| to - it.p0))?,
        first([it.p2, it.p1, it.p0].map(|from| it.p3 - from))?,
    ])
}
