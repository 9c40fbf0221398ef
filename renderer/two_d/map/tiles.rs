//! A map's tiles as sprites, and how one sits in its cell.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::super::Animation;
use crate::{
    MapData, MapGrid, MapOrientation, MapTile, Rect, Result, Sprite, SpriteDraw, TileInfo,
};

#[derive(Debug)]
pub(super) struct Tiles(FxHashMap<u32, Tile>);

#[derive(Debug)]
pub(super) struct Tile {
    still: Sprite,
    pub animation: Option<Animation>,
    pub offset: Vec2,
    pub anchor: Vec2,
    fills_cell: bool,
    keeps_aspect: bool,
}

impl Tiles {
    pub fn new(map: &MapData, pictures: &[Sprite]) -> Result<Self> {
        let missing = || crate::Error::file(map.name.as_ref(), "its pictures have been taken");
        let sprite =
            |info: &TileInfo| pictures.get(info.picture).ok_or_else(missing)?.part(info.region);
        let tiles = map.tile_infos().map(|(number, info)| {
            let frames = info.animation.iter().filter(|it| it.1 > 0.0);
            let frames = frames.filter_map(|&(number, seconds)| {
                Some((map.tile_info(MapTile::new(number)?)?, seconds))
            });
            let frames = frames
                .map(|(info, seconds)| Ok((sprite(info)?, seconds)))
                .collect::<Result<Vec<_>>>()?;
            let animation = (!frames.is_empty()).then(|| Animation::new(frames)).transpose()?;
            let &TileInfo { offset, anchor, fills_cell, keeps_aspect, .. } = info;
            let (offset, anchor) = (offset.into(), anchor.into());
            Ok((
                number,
                Tile { still: sprite(info)?, animation, offset, anchor, fills_cell, keeps_aspect },
            ))
        });
        tiles.collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, tile: MapTile) -> Option<&Tile> {
        self.0.get(&tile.gid())
    }
}

impl Tile {
    pub fn sprite(&self, seconds: f64) -> &Sprite {
        self.animation.as_ref().map_or(&self.still, |it| it.frame(seconds))
    }

    /// What a sprite of it is scaled by, to be drawn at this size.
    pub fn scale(&self, sprite: &Sprite, size: Vec2) -> Vec2 {
        let scale = size / sprite.size().to_vec2();
        if self.keeps_aspect { Vec2::splat(scale.min_element()) } else { scale }
    }

    /// The upright box that it covers in a cell.
    pub fn bounds(&self, grid: &MapGrid, cell: [i32; 2], placed: MapTile) -> Rect {
        let (middle, size, turn) = self.placement(grid, cell, placed, &self.still);
        let Vec2 { x: cos, y: sin } = (Vec2::from_angle(turn) * 1024.0).round().abs() / 1024.0;
        let size = cos * size + sin * Vec2::new(size.y, size.x);
        Rect::new(middle.x - size.x / 2.0, middle.y - size.y / 2.0, size.x, size.y)
    }

    pub fn in_cell(
        &self,
        grid: &MapGrid,
        (cell, placed): ([i32; 2], MapTile),
        shift: Vec2,
        seconds: f64,
    ) -> SpriteDraw<'_> {
        let (sprite, [x, y, ..]) = (self.sprite(seconds), placed.flips());
        let (middle, size, turn) = self.placement(grid, cell, placed, sprite);
        let [x, y] = if is_transposed(grid, placed) { [y, !x] } else { [x, y] };
        sprite
            .at(middle + shift)
            .centered()
            .stretched(self.scale(sprite, size))
            .rotated(turn)
            .flip_x(x)
            .flip_y(y)
    }

    /// Its middle, its size before it is turned, and the turn.
    fn placement(
        &self,
        grid: &MapGrid,
        cell: [i32; 2],
        placed: MapTile,
        sprite: &Sprite,
    ) -> (Vec2, Vec2, f32) {
        let Rect { x, y, width, height } = grid.cell_rect(cell);
        let size = if self.fills_cell { Vec2::new(width, height) } else { sprite.size().to_vec2() };
        let (upright, turn) = match placed.flips() {
            _ if is_transposed(grid, placed) => (Vec2::new(size.y, size.x), FRAC_PI_2),
            [.., sixty, twice] if grid.orientation() == MapOrientation::Hexagonal => {
                (size, FRAC_PI_3 * f32::from(u8::from(sixty) + 2 * u8::from(twice)))
            }
            _ => (size, 0.0),
        };
        (
            Vec2::new(x + upright.x / 2.0, y + height - upright.y / 2.0)
                + self.offset * self.scale(sprite, size),
            size,
            turn,
        )
    }
}

fn is_transposed(grid: &MapGrid, placed: MapTile) -> bool {
    placed.flips()[2] && grid.orientation() != MapOrientation::Hexagonal
}
