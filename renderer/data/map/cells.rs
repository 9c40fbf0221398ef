//! The tiles of one layer. Only the blocks that have any take memory, so a layer has no edges.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use glam::IVec2;

use crate::renderer::util::debug_as;

const SIDE: i32 = MapCells::BLOCK;

/// A tile as it lies in a cell: its number among all the map's tile sets, which Tiled calls its global ID, and its flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapTile(NonZeroU32);

impl MapTile {
    const NUMBER: u32 = (1 << 28) - 1;

    /// From a global ID, whose top four bits may be flips. 0 is no tile.
    pub fn new(id: u32) -> Option<Self> {
        NonZeroU32::new(id).filter(|_| id & Self::NUMBER != 0).map(Self)
    }

    /// Without the flips.
    pub fn gid(self) -> u32 {
        self.0.get() & Self::NUMBER
    }

    /// Whether it is mirrored from left to right, from top to bottom, and before those about its diagonal. On a hexagonal map
    /// the third is a turn of 60 degrees, and the fourth one of 120.
    pub fn flips(self) -> [bool; 4] {
        [31, 30, 29, 28].map(|bit| self.0.get() >> bit & 1 != 0)
    }

    /// The same tile with these [flips](Self::flips).
    #[must_use]
    pub fn with_flips(self, flips: [bool; 4]) -> Self {
        let bits = flips.into_iter().fold(0, |bits, flip| bits << 1 | u32::from(flip));
        Self::new(self.gid() | bits << 28).unwrap_or(self)
    }
}

/// The tiles of a layer, by column and row.
#[derive(Clone, Default)]
pub struct MapCells(BTreeMap<[i32; 2], Box<[Option<MapTile>]>>);

debug_as!(MapCells, |it| "MapCells({} blocks)", it.0.len());

impl MapCells {
    /// The cells along each side of a block.
    pub const BLOCK: i32 = 32;

    /// The tile in a cell.
    pub fn get(&self, cell: [i32; 2]) -> Option<MapTile> {
        let (block, index) = split(cell);
        self.0.get(&block)?[index]
    }

    /// Changes the tile in a cell. Once the map is a [`TileMap`](crate::TileMap), use that one's `set_tile`.
    pub fn set(&mut self, cell: [i32; 2], tile: Option<MapTile>) {
        let (block, index) = split(cell);
        if tile.is_some() || self.0.contains_key(&block) {
            self.0.entry(block).or_insert_with(|| vec![None; (SIDE * SIDE) as usize].into())
                [index] = tile;
        }
    }

    /// Every tile with its cell, block by block.
    pub fn tiles(&self) -> impl Iterator<Item = ([i32; 2], MapTile)> {
        self.blocks().flat_map(|block| self.tiles_in(block))
    }

    /// The blocks that have had a tile. One's first cell is its numbers times [`BLOCK`](Self::BLOCK).
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = [i32; 2]> {
        self.0.keys().copied()
    }

    /// The tiles of one block, by rows.
    pub fn tiles_in(&self, block: [i32; 2]) -> impl Iterator<Item = ([i32; 2], MapTile)> {
        let tiles = self.0.get(&block).into_iter().flatten().zip(0..);
        tiles.filter_map(move |(tile, n)| Some((tile.as_ref()?, n))).map(move |(&tile, n)| {
            ((IVec2::from(block) * SIDE + IVec2::new(n % SIDE, n / SIDE)).into(), tile)
        })
    }
}

fn split([x, y]: [i32; 2]) -> ([i32; 2], usize) {
    (
        [x.div_euclid(SIDE), y.div_euclid(SIDE)],
        (y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE)) as usize,
    )
}
