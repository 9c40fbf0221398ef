//! Numbers the tiles of a map's tile sets, and reads their pictures.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tiled::{FillMode, ObjectAlignment, TileRenderSize, Tileset};

use super::files::{Files, Read, parts};
use super::objects::{object, properties};
use crate::renderer::data::{Image, SpriteData, TileInfo};
use crate::renderer::error::limits;
use crate::renderer::math::Region;

pub(super) struct TileSets<'a, 'b> {
    pub files: &'a mut Files<'b>,
    pub is_isometric: bool,
    pub tiles: FxHashMap<u32, TileInfo>,
    pub names: BTreeMap<String, u32>,
    pub pictures: Vec<SpriteData>,
    pub warnings: Vec<String>,
    /// By its file and its name, the number of each one's tile 0.
    pub firsts: FxHashMap<(Vec<String>, String), u32>,
    pub known_pictures: FxHashMap<(Vec<String>, Option<[u8; 3]>), usize>,
}

impl TileSets<'_, '_> {
    /// The number of its tile 0. One that only a template names is added after the others.
    pub fn first_of(&mut self, set: &Tileset) -> Read<u32> {
        let known = self.firsts.get(&identity(set)).copied();
        known.map_or_else(
            || self.add(set, self.tiles.keys().max().map_or(1, |it| it + 1), 1 << 28),
            Ok,
        )
    }

    /// Its numbers run from `first`, and stop before `end`.
    pub fn add(&mut self, set: &Tileset, first: u32, end: u32) -> Read<u32> {
        self.add_tiles(set, first, end)
            .map_err(|cause| format!("the tile set \"{}\": {cause}", set.name))?;
        self.firsts.insert(identity(set), first);
        self.names.entry(set.name.clone()).or_insert(first);
        Ok(first)
    }

    fn add_tiles(&mut self, set: &Tileset, first: u32, end: u32) -> Read<()> {
        let places = self.places(set)?;
        let ids = rustc_hash::FxHashSet::from_iter(
            places.iter().map(|it| it.0).filter(|&id| id < end.saturating_sub(first)),
        );
        for (id, picture, region) in places.into_iter().filter(|it| ids.contains(&it.0)) {
            let own = set.get_tile(id);
            let frames = own.iter().flat_map(|it| it.animation.iter().flatten());
            let frame = |it: &tiled::Frame| match ids.contains(&it.tile_id) {
                true => Ok((first + it.tile_id, it.duration as f32 / 1000.0)),
                false => Err(format!(
                    "the animation of tile {id} has the tile {}, which is not there",
                    it.tile_id
                )),
            };
            let shapes = own.iter().flat_map(|it| &it.collision).flat_map(|it| it.object_data());
            let info = TileInfo {
                class: own.as_ref().map(|it| it.user_type.clone()).unwrap_or_default(),
                properties: own.as_ref().map(|it| properties(&it.properties)).unwrap_or_default(),
                collision: shapes.map(object).collect(),
                animation: frames.map(frame).collect::<Result<_, _>>()?,
                picture,
                region,
                offset: [set.offset_x as f32, set.offset_y as f32],
                anchor: anchor(set.object_alignment, self.is_isometric),
                fills_cell: set.tile_render_size == TileRenderSize::Grid,
                keeps_aspect: set.fill_mode == FillMode::PreserveAspectFit,
            };
            self.tiles.insert(first + id, info);
        }
        Ok(())
    }

    /// Each tile's ID, picture and region. As in Tiled, a sheet is cut by the size that its picture has today.
    fn places(&mut self, set: &Tileset) -> Read<Vec<(u32, usize, Region)>> {
        if let Some(image) = &set.image {
            let picture = self.picture(image)?;
            let size = self.pictures[picture].image.size();
            let [across, down] =
                [set.tile_width, set.tile_height].map(|it| (it + set.spacing).max(1));
            let along = |side: u32, step| (side + set.spacing).saturating_sub(set.margin) / step;
            let (columns, rows) = (along(size.width, across), along(size.height, down));
            if self.tiles.len() + (columns * rows) as usize > limits::MAX_TILES {
                return Err(format!("it is past the limit of {} tiles", limits::MAX_TILES).into());
            }
            let region = |id: u32| {
                let [x, y] =
                    [id % columns * across, id / columns * down].map(|it| (set.margin + it) as i32);
                Region::new(x, y, set.tile_width, set.tile_height)
            };
            return Ok((0..columns * rows).map(|id| (id, picture, region(id))).collect());
        }
        let mut tiles = Vec::from_iter(set.tiles());
        tiles.sort_by_key(|it| it.0);
        let mut places = Vec::new();
        for (id, tile) in tiles {
            let Some(picture) = tile.image.as_ref().map(|it| self.picture(it)).transpose()? else {
                continue;
            };
            let whole = Region::from(self.pictures[picture].image.size());
            let part = tile.image_rect.filter(|it| it.width > 0 && it.height > 0);
            let part = part.map(|it| {
                Region::new(it.x, it.y, it.width as u32, it.height as u32).intersection(whole)
            });
            places.push((id, picture, part.filter(|it| !it.size().is_empty()).unwrap_or(whole)));
        }
        Ok(places)
    }

    /// Reads a picture, unless it has been read, and gives its place.
    pub fn picture(&mut self, image: &tiled::Image) -> Read<usize> {
        let clear = image.transparent_colour.map(|it| [it.red, it.green, it.blue]);
        if let Some(&known) =
            self.known_pictures.get(&(parts(&image.source.to_string_lossy()), clear))
        {
            return Ok(known);
        }
        let (path, bytes) =
            self.files.read(&image.source, limits::MAX_ASSET_BYTES, &mut self.warnings)?;
        let decoded = Image::decode(&path, &bytes)?;
        let (size, mut pixels) = (decoded.size(), decoded.into_bytes());
        if self.pictures.iter().map(|it| it.image.bytes().len()).sum::<usize>() + pixels.len()
            > limits::MAX_PICTURE_SET_BYTES
        {
            return Err(format!(
                "the pictures are past the limit of {} MiB",
                limits::MAX_PICTURE_SET_BYTES >> 20
            )
            .into());
        }
        pixels
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .filter(|it| clear.is_some_and(|key| it[..3] == key))
            .for_each(|it| *it = [0; 4]);
        self.pictures
            .push(SpriteData::from(Image::new(size, pixels)?).label(&path.display().to_string()));
        self.known_pictures
            .insert((parts(&image.source.to_string_lossy()), clear), self.pictures.len() - 1);
        Ok(self.pictures.len() - 1)
    }
}

/// A template may name a tile set by another path than the map does.
fn identity(set: &Tileset) -> (Vec<String>, String) {
    (parts(&set.source.to_string_lossy()), set.name.clone())
}

fn anchor(alignment: ObjectAlignment, is_isometric: bool) -> [f32; 2] {
    match alignment {
        ObjectAlignment::Unspecified if is_isometric => [0.5, 1.0],
        ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => [0.0, 1.0],
        ObjectAlignment::TopLeft => [0.0, 0.0],
        ObjectAlignment::Top => [0.5, 0.0],
        ObjectAlignment::TopRight => [1.0, 0.0],
        ObjectAlignment::Left => [0.0, 0.5],
        ObjectAlignment::Center => [0.5, 0.5],
        ObjectAlignment::Right => [1.0, 0.5],
        ObjectAlignment::Bottom => [0.5, 1.0],
        ObjectAlignment::BottomRight => [1.0, 1.0],
    }
}
