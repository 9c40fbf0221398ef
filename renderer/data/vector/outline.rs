//! An area within curves, in the form that `twinframe.glsl` reads.
//!
//! ```text
//! words:  0 to 3   4         5      6       7          8 on
//!         bounds   columns   rows   curves  even-odd   6 for each curve, in units of cells; then the cells
//! ```

use std::sync::Arc;

use glam::Vec2;

use super::cells::write_cells;
use super::curve::{Curve, push_monotone};
use crate::renderer::data::new_version;
use crate::renderer::error::{Result, ShapeError, limits};
use crate::renderer::math::Rect;
use crate::renderer::util::debug_as;

#[cfg(feature = "capture")]
const HEADER: usize = 8;
const MAX_CELLS_ALONG: usize = 1024;

/// What is inside an [`Outline`] whose curves enclose a point more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FillRule {
    /// What is enclosed an odd number of times. So a ring inside another is a hole.
    #[default]
    EvenOdd,
    /// What the curves wind round at all. A hole must run the other way.
    NonZero,
}

/// An area within curves, which is drawn as one sprite with smooth edges at any zoom. `Path` makes one, and a font has one
/// for each glyph.
///
/// It is a plain value that needs no renderer, and cloning it is cheap. A frame or a queue keeps one copy, however often it is drawn.
#[derive(Clone)]
pub struct Outline {
    words: Arc<[u32]>,
    bounds: Rect,
    pub(crate) version: u64,
}

debug_as!(Outline, |it| "Outline({} curves)", it.words[6]);

impl Outline {
    /// The area within quadratic Bézier curves, each a start, a control point and an end. Together they must form closed
    /// rings, in any order. A line has its control point halfway.
    pub fn new(curves: impl IntoIterator<Item = [[f32; 2]; 3]>, rule: FillRule) -> Result<Self> {
        let mut pieces = Vec::new();
        for curve in curves {
            if !curve.as_flattened().iter().all(|it| it.abs() <= limits::MAX_COORDINATE) {
                return Err(ShapeError::NotFinite.into());
            } else if pieces.len() >= limits::MAX_OUTLINE_CURVES {
                return Err(ShapeError::TooManyCurves.into());
            }
            push_monotone(curve.map(Vec2::from), &mut pieces);
        }
        let points = pieces.as_flattened().iter().copied();
        let min = points.clone().reduce(Vec2::min).unwrap_or_default();
        let size = points.reduce(Vec2::max).unwrap_or_default() - min;
        if size.min_element() < 1e-20 {
            pieces.clear();
        }

        // A glyph is often a few pixels high, and each cell that a pixel touches costs it time.
        let cells = pieces.len() as f32 / 2.0;
        let columns = if pieces.len() <= 64 { 1.0 } else { (cells * size.x / size.y).sqrt() };
        let rows =
            if pieces.len() <= 64 { (cells / 2.0).min(6.0) } else { cells / columns.max(1.0) };
        let grid =
            Vec2::new(columns, rows).floor().clamp(Vec2::ONE, Vec2::splat(MAX_CELLS_ALONG as f32));
        pieces.as_flattened_mut().iter_mut().for_each(|it| *it = (*it - min) / size * grid);

        let mut words = Vec::from([min.x, min.y, size.x, size.y].map(f32::to_bits));
        words.extend([
            grid.x as u32,
            grid.y as u32,
            pieces.len() as u32,
            (rule == FillRule::EvenOdd).into(),
        ]);
        words.extend(bytemuck::cast_slice(&pieces));
        Self::with_cells(words, &pieces)
    }

    fn with_cells(mut words: Vec<u32>, curves: &[Curve]) -> Result<Self> {
        write_cells(curves, [words[4], words[5]].map(|it| it as usize), &mut words)?;
        let bounds = [0, 1, 2, 3].map(|n| f32::from_bits(words[n])).into();
        Ok(Self { words: words.into(), bounds, version: new_version() })
    }

    /// The smallest upright rectangle round it.
    #[inline]
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// What `tf_outline_coverage` reads, for [`Frame::add_data`](crate::Frame::add_data).
    pub fn words(&self) -> &[u32] {
        &self.words
    }
}

/// A capture stores only the header and the curves, so the cells that a shader follows are always the library's own.
#[cfg(feature = "capture")]
impl Outline {
    /// Of the one that these bytes start with.
    pub(crate) fn stored(bytes: &[u8]) -> Option<&[u8]> {
        let curves = u32::from_le_bytes(*bytes.as_chunks().0.get(6)?) as usize;
        bytes.get(..curves.checked_mul(size_of::<Curve>())?.checked_add(4 * HEADER)?)
    }

    pub(crate) fn from_stored(bytes: &[u8]) -> Option<Self> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(Self::stored(bytes)?);
        let curves: Vec<Curve> = bytemuck::pod_collect_to_vec(&words[HEADER..]);
        let grid = Vec2::new(words[4] as f32, words[5] as f32);
        let is_fit = (grid.min_element() >= 1.0 && grid.max_element() <= MAX_CELLS_ALONG as f32)
            && grid.element_product() <= limits::MAX_OUTLINE_CURVES as f32
            && curves.as_flattened().iter().all(|it| (it.cmpge(Vec2::ZERO) & it.cmple(grid)).all());
        is_fit.then(|| Self::with_cells(words, &curves).ok())?
    }
}
