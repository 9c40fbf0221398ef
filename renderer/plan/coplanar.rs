//! Orders flat shapes under an orthographic camera, so that of two at one depth the later shows.
//!
//! Drawing them strictly in order would take a command for each. But order matters only where they
//! overlap, so each gets the lowest *level* that is above all that it covers. The draws of a level are
//! grouped like any others.
//!
//! ```text
//! level 1         [ a ]
//! level 0   [ a ]   [ b ]   [ a ]   [ b ]
//! ```

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{BatchState, Extent};
use crate::renderer::records::Phase;
use crate::renderer::util::footprint;

const MAX_GRID_SIDE: f32 = 256.0;
/// A shape is tested against this many of the latest in a cell, and taken to cover any before those.
const TESTS_PER_CELL: usize = 16;

#[derive(Default)]
pub(super) struct CoplanarDraws {
    shapes: Vec<Shape>,
    /// In order of appearance.
    batch_numbers: FxHashMap<BatchState, u32>,
    grid: Grid,
}
footprint!(CoplanarDraws: shapes, grid.latest, grid.links);

/// The shapes of one plane so far, in a list for each cell of the view.
#[derive(Default)]
struct Grid {
    latest: Vec<Option<u32>>,
    links: Vec<Link>,
}

struct Link {
    shape: u32,
    previous: Option<u32>,
    /// The highest of this shape and those before it in the cell.
    top: (Rank, Phase),
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub draw: u32,
    rank: Rank,
    /// Its effect's, or that of a shape under it if that comes later.
    pub phase: Phase,
    pub extent: Extent,
}

/// Opaque shapes are drawn in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    level: u32,
    batch: u32,
    bucket: u32,
}

impl CoplanarDraws {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    pub fn batch_number(&mut self, state: BatchState) -> u32 {
        let next = self.batch_numbers.len() as u32;
        *self.batch_numbers.entry(state.without_page()).or_insert(next)
    }

    pub fn add(&mut self, draw: u32, (bucket, batch, phase): (u32, u32, Phase), extent: Extent) {
        self.shapes.push(Shape { draw, rank: Rank { level: 0, batch, bucket }, phase, extent });
    }

    /// Takes them all out, the opaque ones in the order to draw them.
    pub fn drain(&mut self) -> impl Iterator<Item = Shape> {
        let Self { shapes, batch_numbers, grid } = self;
        batch_numbers.clear();
        shapes.sort_unstable_by_key(|it| (it.extent.faces_camera, it.extent.depth_key(), it.draw));
        for plane in shapes.chunk_by_mut(|a, b| a.extent.shares_plane(&b.extent)) {
            let z = plane[0].extent.z;
            plane.iter_mut().for_each(|it| it.extent.z = z);
            if plane.iter().any(|it| it.rank != plane[0].rank) {
                grid.stack(plane);
            }
        }
        shapes.sort_unstable_by_key(|it| (it.rank, it.draw));
        shapes.drain(..)
    }
}

impl Grid {
    /// Ranks each shape of a plane after those that came before it and that it overlaps.
    fn stack(&mut self, plane: &mut [Shape]) {
        // Cells of about a shape's size, and not many more of them than there are shapes.
        let count = plane.len() as f32;
        let squares = plane
            .iter()
            .map(|it| it.extent.half_size.min(Vec2::ONE).map(|it| it * it))
            .sum::<Vec2>();
        let most = Vec2::splat(MAX_GRID_SIDE.min(4.0 * count.sqrt()));
        let size = (count / squares).map(f32::sqrt).min(most).max(Vec2::ONE).as_uvec2();
        self.links.clear();
        self.latest.clear();
        self.latest.resize(size.element_product() as usize, None);

        plane.sort_unstable_by_key(|it| it.draw);
        for index in 0..plane.len() {
            let mut shape = plane[index];
            let covered =
                cells(&shape.extent, size).map(|cell| self.top_under(&shape, cell, plane));
            let (under, phase) = covered.fold((Rank::default(), shape.phase), higher);
            shape.rank.level = under.level;
            shape.rank.level += u32::from(shape.rank < under);
            shape.phase = if shape.extent.may_leave_plane { shape.phase } else { phase };
            plane[index] = shape;

            for cell in cells(&shape.extent, size) {
                let previous = self.latest[cell].replace(self.links.len() as u32);
                let before = previous.map(|it| self.links[it as usize].top);
                let top = before.into_iter().fold((shape.rank, shape.phase), higher);
                self.links.push(Link { shape: index as u32, previous, top });
            }
        }
    }

    fn top_under(&self, shape: &Shape, cell: usize, plane: &[Shape]) -> (Rank, Phase) {
        let link = |number: Option<u32>| Some(&self.links[number? as usize]);
        let mut links = std::iter::successors(link(self.latest[cell]), |it| link(it.previous));
        let latest = links.by_ref().take(TESTS_PER_CELL).map(|it| &plane[it.shape as usize]);
        let covered = latest.filter(|it| it.extent.overlaps(&shape.extent));
        let top =
            covered.map(|it| (it.rank, it.phase)).fold((Rank::default(), Phase::Opaque), higher);
        links.next().map_or(top, |rest| higher(top, rest.top))
    }
}

fn higher(a: (Rank, Phase), b: (Rank, Phase)) -> (Rank, Phase) {
    (a.0.max(b.0), a.1.max(b.1))
}

/// Those that a shape may touch. The outermost reach past the view's edges.
fn cells(extent: &Extent, size: UVec2) -> impl Iterator<Item = usize> + use<> {
    let cell = |point: Vec2| ((point + 1.0) / 2.0 * size.as_vec2()).as_uvec2().min(size - 1);
    let (first, last) =
        (cell(extent.center - extent.half_size), cell(extent.center + extent.half_size));
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| (y * size.x + x) as usize))
}
