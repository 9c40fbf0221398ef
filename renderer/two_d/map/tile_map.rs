//! A map that can be drawn and changed.

use std::ops::{Bound, RangeBounds};
use std::path::Path;

use glam::Vec2;

use super::super::Font;
use super::chunks::{Chunks, Source};
use super::objects::ObjectPainter;
use super::style::LayerStyle;
use super::tiles::Tiles;
use crate::{
    DrawError, Error, Frame, MapCells, MapContent, MapData, MapLayer, MapObject, MapTile,
    MemoryAccount, Rect, Resources, Result, Sprite, SpriteError, limits,
};

/// A Tiled map. Its tiles stay on the GPU, so a frame costs the CPU only those that changed or are animated.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, map: &mut TileMap, hero: &Sprite, at: [f32; 2], seconds: f64) -> twinframe::Result<()> {
/// let front = map.data().find_layer("front")?;
/// frame.set_camera_2d(Camera2d::new().look_at(at));
/// map.draw_layers(frame, ..front, seconds)?;
/// frame.draw_sprite(hero.at(at));
/// map.draw_layers(frame, front.., seconds)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct TileMap {
    /// Without its pictures.
    data: MapData,
    pictures: Vec<Sprite>,
    tiles: Tiles,
    /// One of these, and one style, for each layer.
    chunks: Vec<Chunks>,
    styles: Vec<LayerStyle>,
    /// For its cells.
    memory: MemoryAccount,
    font: Font,
    resources: Resources,
}

impl TileMap {
    /// Reads a map as [`MapData::load`] does, and makes its textures.
    pub fn load(resources: &Resources, path: impl AsRef<Path>) -> Result<Self> {
        Self::upload(resources, MapData::load(path)?)
    }

    /// Makes the textures of a map that has been read.
    pub fn upload(resources: &Resources, mut data: MapData) -> Result<Self> {
        let pictures =
            std::mem::take(&mut data.pictures).into_iter().map(|it| Sprite::upload(resources, it));
        let pictures = pictures.collect::<Result<Vec<_>>>()?;
        let tiles = Tiles::new(&data, &pictures)?;
        let styles = data
            .layers
            .iter()
            .map(|it| LayerStyle::new(resources, it))
            .collect::<Result<Vec<_>>>()?;
        let chunks = (0..data.layers.len())
            .map(|it| source(&data, &tiles, &styles, it).map(Chunks::new).unwrap_or_default())
            .collect();
        let mut memory = resources.memory_account();
        memory.set(cell_bytes(&data));
        Ok(Self {
            styles,
            memory,
            data,
            pictures,
            tiles,
            chunks,
            font: Font::built_in(resources),
            resources: resources.clone(),
        })
    }

    /// Its layers, objects and properties, as they are now.
    pub fn data(&self) -> &MapData {
        &self.data
    }

    /// Changes one cell of a tile layer. Only an infinite map has cells outside its size.
    pub fn set_tile(&mut self, layer: usize, cell: [i32; 2], tile: Option<MapTile>) -> Result<()> {
        let MapData { name, size, is_infinite, .. } = &self.data;
        let is_within = |(at, side): (i32, u32)| {
            if *is_infinite {
                at.unsigned_abs() <= limits::MAX_MAP_SIDE
            } else {
                at >= 0 && (at as u32) < side
            }
        };
        if let Some(missing) = tile.filter(|&it| self.tiles.get(it).is_none()) {
            return Err(Error::sprite(name, SpriteError::NoSuchMapTile(missing.gid())));
        }
        let (is_within, name) =
            (cell.into_iter().zip([size.width, size.height]).all(is_within), &self.data.name);
        let Some(MapLayer { content: MapContent::Tiles(cells), .. }) =
            self.data.layers.get_mut(layer).filter(|_| is_within)
        else {
            return Err(Error::sprite(name, SpriteError::NoSuchCell { layer, cell }));
        };
        if cells.get(cell) != tile {
            cells.set(cell, tile);
            self.memory.set(cell_bytes(&self.data));
            source(&self.data, &self.tiles, &self.styles, layer)
                .into_iter()
                .for_each(|it| self.chunks[layer].change(it, cell, tile));
        }
        Ok(())
    }

    /// Shows or hides a layer.
    ///
    /// # Panics
    ///
    /// If there is no such layer.
    pub fn set_visible(&mut self, layer: usize, is_visible: bool) {
        self.data.layers[layer].is_visible = is_visible;
    }

    /// The objects of every layer, to move or to hide.
    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut MapObject> {
        let layers = self.data.layers.iter_mut();
        layers.flat_map(|it| {
            if let MapContent::Objects(all) = &mut it.content { &mut all[..] } else { &mut [] }
        })
    }

    /// The font of its text objects, in place of the built-in one.
    pub fn set_font(&mut self, font: &Font) {
        self.font = font.clone();
    }

    /// A tile's picture, this long after its animation began.
    pub fn sprite(&self, tile: MapTile, seconds: f64) -> Option<&Sprite> {
        Some(self.tiles.get(tile)?.sprite(seconds))
    }

    /// Draws what the frame's 2D camera sees of it, so set that first. Its sprites are all on layer 0, and `seconds` plays its
    /// animations. It fails only if there is no memory for its tiles.
    #[track_caller]
    pub fn draw(&mut self, frame: &mut Frame, seconds: f64) -> Result<()> {
        self.draw_layers(frame, .., seconds)
    }

    /// The same for some of its layers, so that other things can go between.
    #[track_caller]
    pub fn draw_layers(
        &mut self,
        frame: &mut Frame,
        layers: impl RangeBounds<usize>,
        seconds: f64,
    ) -> Result<()> {
        let layers: (Bound<&usize>, Bound<&usize>) = (layers.start_bound(), layers.end_bound());
        let from_origin =
            Vec2::from(frame.visible_2d().center()) - Vec2::from(self.data.parallax_origin);
        for (number, layer) in self
            .data
            .layers
            .iter()
            .enumerate()
            .filter(|(n, it)| it.is_visible && layers.contains(n))
        {
            let shift = Vec2::from(layer.offset) + (1.0 - Vec2::from(layer.parallax)) * from_origin;
            if let Some(source) = source(&self.data, &self.tiles, &self.styles, number) {
                self.chunks[number].draw(frame, (source, &self.resources), shift, seconds)?;
            } else if let MapContent::Objects(objects) = &layer.content {
                let painter = ObjectPainter {
                    tiles: &self.tiles,
                    font: &self.font,
                    style: &self.styles[number],
                    seconds,
                };
                let to_pixels = self.data.grid.object_to_pixels();
                for object in objects.iter().filter(|it| it.is_visible) {
                    painter.draw(
                        frame,
                        object,
                        to_pixels.transform_point2(object.position.into()) + shift,
                    );
                }
            } else if let MapContent::Image { picture: Some(picture), repeats, .. } = layer.content
                && let Some(picture) = self.pictures.get(picture)
            {
                draw_image(frame, picture, &self.styles[number], shift, repeats);
            }
        }
        Ok(())
    }
}

fn cell_bytes(data: &MapData) -> usize {
    let blocks = |it: &MapLayer| {
        if let MapContent::Tiles(cells) = &it.content { cells.blocks().len() } else { 0 }
    };
    data.layers.iter().map(blocks).sum::<usize>()
        * MapCells::BLOCK.pow(2) as usize
        * size_of::<MapTile>()
}

fn source<'a>(
    data: &'a MapData,
    tiles: &'a Tiles,
    styles: &'a [LayerStyle],
    layer: usize,
) -> Option<Source<'a>> {
    let (layer, style) = (&data.layers[layer], &styles[layer]);
    if let MapContent::Tiles(cells) = &layer.content {
        Some(Source { grid: &data.grid, tiles, layer, style, cells })
    } else {
        None
    }
}

#[track_caller]
fn draw_image(
    frame: &mut Frame,
    picture: &Sprite,
    style: &LayerStyle,
    shift: Vec2,
    repeats: [bool; 2],
) {
    let (Rect { x, y, width, height }, size) =
        (frame.visible_2d().translated(-shift), picture.size().to_vec2());
    let copies = |repeats: bool, start: f32, length: f32, side: f32| {
        if repeats {
            (start / side).floor() as i32..((start + length) / side).ceil() as i32
        } else {
            0..1
        }
    };
    let (columns, rows) =
        (copies(repeats[0], x, width, size.x), copies(repeats[1], y, height, size.y));
    if columns.len().saturating_mul(rows.len()) > limits::MAX_TILES {
        return frame.report_error(DrawError::Sprite(
            "an image layer repeats more than `limits::MAX_TILES` times in the view",
        ));
    }
    for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
        let draw = picture.at(shift + size * Vec2::new(column as f32, row as f32));
        frame.draw_sprite(style.apply(draw));
    }
}
