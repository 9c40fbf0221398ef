//! A picture that is cut into equal tiles.

use super::Animation;
use crate::{Error, Region, Result, Size, Sprite, SpriteError, limits};

/// How a [`Sheet`] is cut. A bare size, such as `[16, 16]`, converts to one with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Grid {
    tile: Size,
    margin: u32,
    spacing: u32,
}

impl Grid {
    /// Tiles of this size, side by side from the top left.
    pub fn new(tile: impl Into<Size>) -> Self {
        Self { tile: tile.into(), margin: 0, spacing: 0 }
    }

    /// The texels before the first column and the first row.
    pub fn margin(self, margin: u32) -> Self {
        Self { margin, ..self }
    }

    /// The texels between one tile and the next.
    pub fn spacing(self, spacing: u32) -> Self {
        Self { spacing, ..self }
    }

    /// The whole tiles of `length` that fit along `side`, and the distance from one to the next.
    fn along(&self, side: u32, length: u32) -> (u32, u32) {
        let step = length.saturating_add(self.spacing);
        let room = side.checked_sub(self.margin.saturating_add(length)).filter(|_| length > 0);
        (room.map_or(0, |room| room / step + 1), step)
    }
}

impl<S: Into<Size>> From<S> for Grid {
    fn from(tile: S) -> Self {
        Self::new(tile)
    }
}

/// The tiles of one picture, numbered from 0 by rows. No texel is copied, and a part of a tile at
/// the right or bottom edge is left out.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// #[derive(Clone, Copy)]
/// enum Tile { Grass, Water, Wall = 7 }
///
/// impl From<Tile> for usize {
///     fn from(tile: Tile) -> usize { tile as usize }
/// }
///
/// # fn draw(frame: &mut Frame, sheet: &Sheet) -> twinframe::Result<()> {
/// frame.draw_sprite(sheet.tile(Tile::Wall)?.at([32.0, 16.0]));
/// frame.draw_sprite(sheet.tile(12)?.at([48.0, 16.0]));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Sheet {
    name: String,
    tiles: Vec<Sprite>,
    columns: u32,
}

impl Sheet {
    /// Cuts up a sprite. The tiles have its offset and its mask.
    pub fn new(picture: &Sprite, grid: impl Into<Grid>) -> Result<Self> {
        Self::named("a sheet".into(), picture, grid.into())
    }

    /// Reads an image file, and cuts it up.
    #[cfg(feature = "files")]
    pub fn load(
        resources: &crate::Resources,
        path: impl AsRef<std::path::Path>,
        grid: impl Into<Grid>,
    ) -> Result<Self> {
        let path = path.as_ref();
        Self::named(path.display().to_string(), &Sprite::load(resources, path)?, grid.into())
    }

    fn named(name: String, whole: &Sprite, grid: Grid) -> Result<Self> {
        let (picture, tile) = (whole.size(), grid.tile);
        let (columns, across) = grid.along(picture.width, tile.width);
        let (rows, down) = grid.along(picture.height, tile.height);
        let cut = |n: u32| {
            let [x, y] =
                [n % columns * across, n / columns * down].map(|it| (grid.margin + it) as i32);
            whole.part(Region::new(x, y, tile.width, tile.height))
        };
        let tiles = match columns.saturating_mul(rows) as usize {
            0 => Err(Error::sprite(&name, SpriteError::TileSize { tile, picture })),
            1..=limits::MAX_TILES => (0..columns * rows).map(cut).collect(),
            _ => Err(Error::sprite(&name, SpriteError::TooManyTiles)),
        };
        Ok(Self { tiles: tiles?, name, columns })
    }

    /// A tile, by a number of any type, or by anything that converts to a `usize`.
    #[inline]
    pub fn tile(&self, index: impl TryInto<usize>) -> Result<&Sprite> {
        let (index, tiles) = (index.try_into().ok(), self.tiles.len());
        let tile = index.and_then(|index| self.tiles.get(index));
        tile.ok_or_else(|| Error::sprite(&self.name, SpriteError::NoSuchTile { index, tiles }))
    }

    /// All of them.
    pub fn tiles(&self) -> &[Sprite] {
        &self.tiles
    }

    /// The tiles in a row.
    pub fn columns(&self) -> usize {
        self.columns as usize
    }

    /// An animation of these tiles, each shown for `seconds`.
    pub fn animation(
        &self,
        tiles: impl IntoIterator<Item = impl TryInto<usize>>,
        seconds: f32,
    ) -> Result<Animation> {
        let frames = tiles.into_iter().map(|index| Ok((self.tile(index)?.clone(), seconds)));
        Animation::named(&self.name, frames.collect::<Result<Vec<_>>>()?)
    }
}
