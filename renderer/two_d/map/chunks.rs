//! A tile layer as frozen queues.
//!
//! A chunk is one block of cells. Where tiles overlap their neighbours it is a band across the whole map, since only then is each
//! tile drawn in its turn.

use std::collections::BTreeMap;

use glam::Vec2;

use super::style::LayerStyle;
use super::tiles::Tiles;
use crate::{
    DrawQueue, Frame, FrozenQueue, MapCells, MapGrid, MapLayer, MapOrientation, MapTile, Rect,
    Resources, Result,
};

/// All that a layer is drawn from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub grid: &'a MapGrid,
    pub tiles: &'a Tiles,
    pub layer: &'a MapLayer,
    pub style: &'a LayerStyle,
    pub cells: &'a MapCells,
}

#[derive(Debug, Default)]
pub(super) struct Chunks {
    /// In the order that they are drawn.
    chunks: BTreeMap<[i64; 2], Chunk>,
    has_overlaps: bool,
}

#[derive(Debug)]
struct Chunk {
    blocks: Vec<[i32; 2]>,
    /// Round its tiles.
    bounds: [Vec2; 2],
    /// `None` until it is seen, and after a change.
    built: Option<Built>,
}

#[derive(Debug)]
struct Built {
    still: FrozenQueue,
    /// The animated tiles, and where tiles overlap all that follow the first of those.
    moving: Vec<([i32; 2], MapTile)>,
}

impl Chunks {
    pub fn new(source: Source) -> Self {
        let has_overlaps = source.cells.tiles().any(|(cell, tile)| source.overlaps(cell, tile));
        let mut chunks = Self { chunks: BTreeMap::new(), has_overlaps };
        source.cells.tiles().for_each(|(cell, tile)| chunks.note(source, cell, Some(tile)));
        chunks
    }

    /// After a cell has changed.
    pub fn change(&mut self, source: Source, cell: [i32; 2], tile: Option<MapTile>) {
        if !self.has_overlaps && tile.is_some_and(|it| source.overlaps(cell, it)) {
            *self = Self::new(source);
        } else {
            self.note(source, cell, tile);
        }
    }

    fn note(&mut self, source: Source, cell: [i32; 2], tile: Option<MapTile>) {
        let block = cell.map(|it| it.div_euclid(MapCells::BLOCK));
        let key = source.chunk_of(cell, self.has_overlaps);
        let bounds = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        let chunk =
            self.chunks.entry(key).or_insert(Chunk { blocks: Vec::new(), bounds, built: None });
        chunk.built = None;
        if !chunk.blocks.iter().rev().any(|it| *it == block) {
            chunk.blocks.push(block);
        }
        if let Some(Rect { x, y, width, height }) = tile.and_then(|it| source.bounds(cell, it)) {
            chunk.bounds = [
                chunk.bounds[0].min(Vec2::new(x, y)),
                chunk.bounds[1].max(Vec2::new(x + width, y + height)),
            ];
        }
    }

    #[track_caller]
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        (source, resources): (Source, &Resources),
        shift: Vec2,
        seconds: f64,
    ) -> Result<()> {
        let visible = frame.visible_2d().translated(-shift);
        for (&key, Chunk { blocks, bounds: [min, max], built }) in &mut self.chunks {
            if !visible.overlaps([min.x, min.y, max.x - min.x, max.y - min.y]) || !min.is_finite() {
                continue;
            }
            built.take_if(|it| it.still.needs_data());
            let Built { still, moving } = match built {
                Some(built) => built,
                None => built.insert(source.build((key, blocks), self.has_overlaps, resources)?),
            };
            frame.draw_frozen_at(still, shift);
            for &placed in &*moving {
                source.draw(frame, placed, shift, seconds);
            }
        }
        Ok(())
    }
}

impl Source<'_> {
    fn bounds(&self, cell: [i32; 2], tile: MapTile) -> Option<Rect> {
        Some(self.tiles.get(tile)?.bounds(self.grid, cell, tile))
    }

    fn chunk_of(&self, [x, y]: [i32; 2], is_band: bool) -> [i64; 2] {
        let first = |it: i32| it - it.rem_euclid(MapCells::BLOCK);
        self.grid.draw_order(match self.grid.orientation() {
            MapOrientation::Isometric => [0, first(x + y)],
            _ => [if is_band { 0 } else { first(x) }, first(y)],
        })
    }

    fn overlaps(&self, cell: [i32; 2], tile: MapTile) -> bool {
        self.grid.orientation() != MapOrientation::Orthogonal
            || self.bounds(cell, tile) != Some(self.grid.cell_rect(cell))
    }

    #[track_caller]
    fn build(
        &self,
        (key, blocks): ([i64; 2], &[[i32; 2]]),
        has_overlaps: bool,
        resources: &Resources,
    ) -> Result<Built> {
        let mut all = Vec::from_iter(blocks.iter().flat_map(|&it| self.cells.tiles_in(it)));
        if has_overlaps {
            all.retain(|it| self.chunk_of(it.0, true) == key);
            all.sort_by_cached_key(|it| self.grid.draw_order(it.0));
        }
        let (mut still, mut moving) = (DrawQueue::new().label(&self.layer.name), Vec::new());
        for placed in all {
            if self.tiles.get(placed.1).is_some_and(|it| it.animation.is_some())
                || has_overlaps && !moving.is_empty()
            {
                moving.push(placed);
            } else {
                self.draw(&mut still, placed, Vec2::ZERO, 0.0);
            }
        }
        Ok(Built { still: still.freeze(resources)?, moving })
    }

    #[track_caller]
    fn draw(
        &self,
        canvas: &mut impl super::super::Canvas,
        placed: ([i32; 2], MapTile),
        shift: Vec2,
        seconds: f64,
    ) {
        if let Some(tile) = self.tiles.get(placed.1) {
            let draw = tile.in_cell(self.grid, placed, shift, seconds);
            canvas.draw_sprite(self.style.apply(draw));
        }
    }
}
