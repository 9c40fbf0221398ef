//! A whole map.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{MapContent, MapGrid, MapLayer, MapObject, MapProperties, MapTile, TileInfo};
use crate::renderer::data::SpriteData;
use crate::renderer::error::{Error, Result, SpriteError};
use crate::renderer::math::{Color, Rect, Size};

/// What a [`TileMap`](crate::TileMap) is made from. Reading one needs no GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapData {
    /// Its file's, as errors give it.
    pub name: String,
    /// In cells. An infinite map has tiles outside this too.
    pub size: Size,
    /// Whether it is one.
    pub is_infinite: bool,
    /// Where its cells lie.
    pub grid: MapGrid,
    /// For [`Frame::set_background`](crate::Frame::set_background). The map does not draw it.
    pub background: Option<Color>,
    /// While the camera looks here, parallax moves no layer.
    pub parallax_origin: [f32; 2],
    /// Its own.
    pub properties: MapProperties,
    /// From the back to the front, with groups opened out.
    pub layers: Vec<MapLayer>,
    /// By name, the [gid](MapTile::gid) of each tile set's tile 0.
    pub tile_sets: BTreeMap<String, u32>,
    /// Those of the tile sets and the image layers. A `TileMap` takes them out.
    pub pictures: Vec<SpriteData>,
    /// What was guessed or left out. Loading logs these too.
    pub warnings: Vec<String>,
    pub(crate) tiles: FxHashMap<u32, TileInfo>,
}

impl MapData {
    /// The place among the [layers](Self::layers) of the first with this name.
    pub fn find_layer(&self, name: &str) -> Result<usize> {
        let found = self.layers.iter().position(|it| it.name == name);
        found.ok_or_else(|| Error::sprite(&self.name, SpriteError::NoSuchName(name.into())))
    }

    /// The objects of every layer.
    pub fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.layers
            .iter()
            .flat_map(|it| if let MapContent::Objects(all) = &it.content { &all[..] } else { &[] })
    }

    /// The tile in a cell of a layer, if there is one.
    pub fn tile(&self, layer: usize, cell: [i32; 2]) -> Option<MapTile> {
        if let MapContent::Tiles(cells) = &self.layers.get(layer)?.content {
            cells.get(cell)
        } else {
            None
        }
    }

    /// What its tile set says of a tile, if one has it.
    pub fn tile_info(&self, tile: MapTile) -> Option<&TileInfo> {
        self.tiles.get(&tile.gid())
    }

    /// Every tile of every tile set, by its number, in no order.
    pub fn tile_infos(&self) -> impl Iterator<Item = (u32, &TileInfo)> {
        self.tiles.iter().map(|(&number, info)| (number, info))
    }

    /// The box round its cells, in its pixels. For an infinite map, round those that have tiles.
    pub fn bounds(&self) -> Rect {
        let layers = self.layers.iter().filter(|_| self.is_infinite);
        let used = layers.filter_map(|it| {
            if let MapContent::Tiles(cells) = &it.content { Some(cells.tiles()) } else { None }
        });
        let used = used
            .flatten()
            .map(|it| [IVec2::from(it.0); 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [first, last] =
            used.unwrap_or([IVec2::ZERO, self.size.to_vec2().as_ivec2().max(IVec2::ONE) - 1]);
        // The second row or column may be the one that is shifted.
        let ends = |first: i32, last: i32| [first, last.min(first + 1), last];
        let cells =
            ends(first.x, last.x).into_iter().flat_map(|x| ends(first.y, last.y).map(|y| [x, y]));
        let corners = cells.map(|it| self.grid.cell_rect(it).corners());
        let [min, max] = corners
            .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Rect::new(min.x, min.y, max.x - min.x, max.y - min.y)
    }
}
