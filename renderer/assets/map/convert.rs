//! The crate tiled's map and layers, as the library's own.

use glam::{BVec2, Vec2};
use tiled::{
    DrawOrder, LayerType, Orientation, RenderOrder, StaggerAxis, StaggerIndex, TilesetLocation,
};

use super::files::{Files, Read};
use super::objects::{color, object, properties};
use super::screen::Taken;
use super::tile_sets::TileSets;
use crate::renderer::data::{
    Blend, BlendEquation, BlendFactor, MapCells, MapContent, MapData, MapGrid, MapLayer, MapObject,
    MapOrientation, MapShape, MapTile,
};
use crate::renderer::math::{Color, Size};

pub(super) fn convert(
    map: &tiled::Map,
    taken: Taken,
    files: &mut Files,
    warnings: Vec<String>,
) -> Read<MapData> {
    let (grid, (tiles, names, pictures, firsts, known_pictures)) = (grid(map)?, Default::default());
    let is_isometric = grid.orientation == MapOrientation::Isometric;
    let mut sets =
        TileSets { files, is_isometric, tiles, names, pictures, warnings, firsts, known_pictures };
    for (set, &first) in map.tilesets().iter().zip(&taken.first_numbers) {
        let end = taken.first_numbers.iter().copied().filter(|&it| it > first).min();
        sets.add(set, first, end.unwrap_or(1 << 28))?;
    }
    let mut reader = LayerReader {
        sets,
        grid,
        cells: taken.cells.into_iter(),
        first_numbers: taken.first_numbers,
        layers: Vec::new(),
    };
    map.layers().try_for_each(|it| reader.add(it, None))?;
    let LayerReader { sets: TileSets { tiles, names, pictures, warnings, .. }, layers, .. } =
        reader;
    Ok(MapData {
        name: String::new(),
        size: Size::new(map.width, map.height),
        is_infinite: map.infinite(),
        grid,
        background: map.background_color.map(color),
        parallax_origin: [map.parallax_origin_x, map.parallax_origin_y],
        properties: properties(&map.properties),
        layers,
        tile_sets: names,
        pictures,
        warnings,
        tiles,
    })
}

fn grid(map: &tiled::Map) -> Read<MapGrid> {
    let orientation = match map.orientation {
        Orientation::Orthogonal => MapOrientation::Orthogonal,
        Orientation::Isometric => MapOrientation::Isometric,
        Orientation::Staggered => MapOrientation::Staggered,
        Orientation::Hexagonal => MapOrientation::Hexagonal,
        Orientation::Oblique => MapOrientation::Oblique,
    };
    let cell = Size::new(map.tile_width, map.tile_height);
    if cell.is_empty() {
        return Err(format!("its tiles are {cell}, and must have a size").into());
    }
    let skew = Vec2::new(map.skew_x as f32, map.skew_y as f32);
    Ok(MapGrid {
        orientation,
        cell,
        rows: map.height,
        skew: if orientation == MapOrientation::Oblique { skew } else { Vec2::ZERO },
        side: map
            .hex_side_length
            .filter(|_| orientation == MapOrientation::Hexagonal)
            .map_or(0.0, |it| it.max(0) as f32),
        shifts_columns: map.stagger_axis == StaggerAxis::X,
        shifts_even: map.stagger_index == StaggerIndex::Even,
        is_reversed: BVec2::new(
            matches!(map.render_order, RenderOrder::LeftDown | RenderOrder::LeftUp),
            matches!(map.render_order, RenderOrder::RightUp | RenderOrder::LeftUp),
        ),
    })
}

struct LayerReader<'a, 'b> {
    sets: TileSets<'a, 'b>,
    grid: MapGrid,
    cells: std::vec::IntoIter<MapCells>,
    first_numbers: Vec<u32>,
    layers: Vec<MapLayer>,
}

impl LayerReader<'_, '_> {
    fn add(&mut self, own: tiled::Layer, group: Option<&MapLayer>) -> Read<()> {
        let tint = own.tint_color.map_or(Color::WHITE, color);
        let mut layer = MapLayer {
            name: own.name.clone(),
            groups: Vec::new(),
            class: own.user_type.clone(),
            properties: properties(&own.properties),
            is_visible: own.visible,
            offset: [own.offset_x, own.offset_y],
            parallax: [own.parallax_x, own.parallax_y],
            tint: tint.with_alpha(tint.a * own.opacity.clamp(0.0, 1.0)),
            blend: blend(&own.blend_mode),
            content: MapContent::Objects(Vec::new()),
        };
        group.into_iter().for_each(|group| inherit(&mut layer, group));
        let named = |cause: &dyn std::fmt::Display| format!("the layer \"{}\": {cause}", own.name);
        if !(Vec2::from(layer.offset) + Vec2::from(layer.parallax) + layer.tint.a).is_finite() {
            return Err(named(&"its offset, parallax and opacity must be finite").into());
        } else if layer.blend.is_none() && !matches!(&*own.blend_mode, "" | "normal") {
            self.sets
                .warnings
                .push(named(&format_args!("its blend mode {} is drawn as normal", own.blend_mode)));
        }
        let content = match own.layer_type() {
            LayerType::Group(members) => {
                return members.layers().try_for_each(|it| self.add(it, Some(&layer)));
            }
            LayerType::Tiles(_) => self.tiles(),
            LayerType::Objects(objects) => self.objects(objects),
            LayerType::Image(it) => {
                let picture = it.image.as_ref().map(|it| self.sets.picture(it)).transpose();
                picture.map(|picture| MapContent::Image {
                    picture,
                    repeats: [it.repeat_x, it.repeat_y],
                })
            }
        };
        self.layers.push(MapLayer { content: content.map_err(|it| named(&it))?, ..layer });
        Ok(())
    }

    fn tiles(&mut self) -> Read<MapContent> {
        let cells = self.cells.next().unwrap_or_default();
        if let Some(([x, y], tile)) =
            cells.tiles().find(|it| !self.sets.tiles.contains_key(&it.1.gid()))
        {
            return Err(format!(
                "the cell {x},{y} has the tile number {}, which no tile set has",
                tile.gid()
            )
            .into());
        }
        Ok(MapContent::Tiles(cells))
    }

    fn objects(&mut self, layer: tiled::ObjectLayer) -> Read<MapContent> {
        let mut objects = layer.objects().map(|it| self.object(it)).collect::<Read<Vec<_>>>()?;
        if layer.draw_order == DrawOrder::TopDown {
            let y = |it: &MapObject| {
                self.grid.object_to_pixels().transform_point2(it.position.into()).y
            };
            objects.sort_by(|a, b| y(a).total_cmp(&y(b)));
        }
        Ok(MapContent::Objects(objects))
    }

    fn object(&mut self, own: tiled::Object) -> Read<MapObject> {
        let mut new = object(&own);
        let Some(placed) = own.get_tile() else { return Ok(new) };
        let first = match *placed.tileset_location() {
            TilesetLocation::Map(place) => self.first_numbers.get(place).copied().unwrap_or(0),
            TilesetLocation::Template(ref set) => self.sets.first_of(set)?,
        };
        let tile = MapTile::new(first.saturating_add(placed.id()));
        let Some((tile, info)) = tile.and_then(|it| Some((it, self.sets.tiles.get(&it.gid())?)))
        else {
            return Err(format!(
                "the object {} has the tile {}, which its tile set lacks",
                new.id,
                placed.id()
            )
            .into());
        };
        new.shape =
            MapShape::Tile(tile.with_flips([placed.flip_h, placed.flip_v, placed.flip_d, false]));
        new.properties = info.properties.clone().into_iter().chain(new.properties).collect();
        if new.class.is_empty() {
            new.class.clone_from(&info.class);
        }
        if new.size == [0.0; 2] {
            new.size = info.region.size().to_vec2().into();
        }
        Ok(new)
    }
}

/// The modes that a GPU's blending can do. The others would have to read the target.
fn blend(mode: &str) -> Option<Blend> {
    use BlendFactor::{
        DestinationColor, One, OneMinusDestinationColor, OneMinusSourceAlpha, OneMinusSourceColor,
    };
    let color = match mode {
        "add" => BlendEquation::Add(One, One),
        "multiply" => BlendEquation::Add(DestinationColor, OneMinusSourceAlpha),
        "screen" => BlendEquation::Add(One, OneMinusSourceColor),
        "exclusion" => BlendEquation::Add(OneMinusDestinationColor, OneMinusSourceColor),
        _ => return None,
    };
    Some(Blend::Custom { color, alpha: BlendEquation::Add(One, OneMinusSourceAlpha) })
}

fn inherit(layer: &mut MapLayer, group: &MapLayer) {
    layer.blend = layer.blend.or(group.blend);
    layer.groups = group.groups.iter().chain([&group.name]).cloned().collect();
    layer.properties =
        group.properties.clone().into_iter().chain(std::mem::take(&mut layer.properties)).collect();
    layer.is_visible &= group.is_visible;
    layer.offset = (Vec2::from(layer.offset) + Vec2::from(group.offset)).into();
    layer.parallax = (Vec2::from(layer.parallax) * Vec2::from(group.parallax)).into();
    let (own, by) = (layer.tint, group.tint);
    layer.tint = Color::rgba(own.r * by.r, own.g * by.g, own.b * by.b, own.a * by.a);
}
