//! Orders flat shapes under an orthographic camera, so that of two at one depth the later shows.
//!
//! Drawing them strictly in order would take a command for each. But order matters only where they
//! overlap, so a coarse grid over the view finds for each the lowest *level* that is above all that
//! it may cover. The draws of a level are grouped like any others.
//!
//! ```text
//! level 1         [ a ]
//! level 0   [ a ]   [ b ]   [ a ]   [ b ]
//! ```

use std::ops::RangeInclusive;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::BatchState;
use super::frustum::Extent;
use crate::renderer::data::{Footprint, Phase};

const MAX_GRID_SIDE: f32 = 256.0;

#[derive(Default)]
pub(super) struct FlatShapes {
    shapes: Vec<Shape>,
    /// In order of appearance.
    batch_numbers: FxHashMap<BatchState, u32>,
    /// The highest that any shape so far has in each cell.
    grid: Vec<(Rank, Phase)>,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub draw: u32,
    pub rank: Rank,
    /// Its effect's, or that of a shape under it if that comes later.
    pub phase: Phase,
    pub extent: Extent,
}

/// Solid shapes are drawn in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    level: u32,
    batch: u32,
    pub bucket: u32,
}

impl FlatShapes {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Adds draws of one bucket.
    pub fn add(
        &mut self,
        (bucket, state, phase): (u32, BatchState, Phase),
        draws: impl Iterator<Item = (u32, Extent)>,
    ) {
        let next = self.batch_numbers.len() as u32;
        let batch = *self.batch_numbers.entry(state.without_page()).or_insert(next);
        let rank = Rank { level: 0, batch, bucket };
        self.shapes.extend(draws.map(|(draw, extent)| Shape { draw, rank, phase, extent }));
    }

    /// Takes them all out, the solid ones in the order to draw them.
    pub fn drain(&mut self) -> impl Iterator<Item = Shape> {
        let Self { shapes, batch_numbers, grid } = self;
        batch_numbers.clear();
        shapes.sort_unstable_by_key(|it| (it.extent.faces_camera, it.extent.depth_key(), it.draw));
        for plane in shapes.chunk_by_mut(|a, b| a.extent.shares_plane(&b.extent)) {
            if plane.iter().any(|it| it.rank != plane[0].rank) {
                stack(plane, grid);
            }
        }
        shapes.sort_unstable_by_key(|it| (it.rank, it.draw));
        shapes.drain(..)
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.shapes) + Footprint::of(&self.grid)
    }
}

/// Ranks each shape of a plane after those that came before it in the cells that it touches.
fn stack(plane: &mut [Shape], grid: &mut Vec<(Rank, Phase)>) {
    // Cells of about a shape's size, and not many more of them than there are shapes.
    let count = plane.len() as f32;
    let mean_square = plane.iter().map(|it| it.extent.reach.length_squared()).sum::<f32>() / count;
    let side = (2.0 / mean_square.sqrt()).min(4.0 * count.sqrt()).clamp(1.0, MAX_GRID_SIDE);
    let side = side as usize;
    grid.clear();
    grid.resize(side * side, (Rank::default(), Phase::Solid));

    let z = plane[0].extent.z;
    plane.sort_unstable_by_key(|it| it.draw);
    for shape in plane {
        let (mut under, mut phase) = (Rank::default(), shape.phase);
        for row in rows(&shape.extent, side) {
            for &(rank, its_phase) in &grid[row] {
                (under, phase) = (under.max(rank), phase.max(its_phase));
            }
        }
        shape.rank.level = under.level;
        shape.rank.level += u32::from(shape.rank < under);
        // One whose vertex shader may lift it out of the plane must stay in its own phase.
        if shape.extent.reach.is_finite() {
            shape.phase = phase;
        }
        shape.extent.z = z;
        rows(&shape.extent, side).for_each(|row| grid[row].fill((shape.rank, phase)));
    }
}

/// The cells that a shape may touch, a row at a time. The outermost reach past the view's edges.
fn rows(extent: &Extent, side: usize) -> impl Iterator<Item = RangeInclusive<usize>> + use<> {
    let cell = |point: Vec2| {
        let place = (point + 1.0) / 2.0 * side as f32;
        place.to_array().map(|it| (it as usize).min(side - 1))
    };
    let [[left, top], [right, bottom]] =
        [-extent.reach, extent.reach].map(|it| cell(extent.center + it));
    (top..=bottom).map(move |y| y * side + left..=y * side + right)
}
