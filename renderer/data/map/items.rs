//! What a map is made of: layers, objects, tiles and their properties.

use std::collections::BTreeMap;

use super::{MapCells, MapTile};
use crate::renderer::data::Blend;
use crate::renderer::math::{Color, Region};

/// The custom properties of a map, a layer, an object or a tile, by name.
pub type MapProperties = BTreeMap<String, MapProperty>;

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Tiled's")]
pub enum MapProperty {
    Bool(bool),
    Int(i32),
    Float(f32),
    Color(Color),
    String(String),
    /// As it is written: from the folder of the file that has it.
    File(String),
    /// An [object's ID](MapObject::id), or 0.
    Object(u32),
    List(Vec<MapProperty>),
    /// A class's name, and those of its members that differ from its defaults.
    Class(String, MapProperties),
}

impl MapProperty {
    /// An int's or a float's value.
    pub fn as_number(&self) -> Option<f32> {
        match *self {
            Self::Int(number) => Some(number as f32),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// A string's or a file's value.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) | Self::File(text) = self { Some(text) } else { None }
    }
}

/// A layer of a map. Its groups' offsets, parallax, tints and visibility are worked into its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapLayer {
    /// It need not be unique.
    pub name: String,
    /// The names of the groups that it is in, from the outermost.
    pub groups: Vec<String>,
    /// Which older versions of Tiled call its type.
    pub class: String,
    /// With those of its groups that it lacks.
    pub properties: MapProperties,
    /// Whether it is drawn.
    pub is_visible: bool,
    /// In the map's pixels.
    pub offset: [f32; 2],
    /// How far it moves with the camera: 1 as the map does, and 0 not at all.
    pub parallax: [f32; 2],
    /// Its alpha includes the layer's opacity.
    pub tint: Color,
    /// Its blend mode, for colours that are multiplied by their alpha. `None` is normal.
    pub blend: Option<Blend>,
    /// What it holds.
    pub content: MapContent,
}

/// What a [`MapLayer`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MapContent {
    /// Tiles in cells.
    Tiles(MapCells),
    /// Objects, in the order that they are drawn.
    Objects(Vec<MapObject>),
    /// One picture.
    #[non_exhaustive]
    Image {
        /// Which of the map's [pictures](crate::MapData::pictures), if it has one.
        picture: Option<usize>,
        /// Whether it repeats across, and down.
        repeats: [bool; 2],
    },
}

/// An object of a map, or a collision shape of a tile. Only those that are tiles or text are drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// It is unique within the map.
    pub id: u32,
    /// It may be empty.
    pub name: String,
    /// Its own, or else its tile's.
    pub class: String,
    /// With those of its template and its tile that it lacks.
    pub properties: MapProperties,
    /// As Tiled shows it; see [`MapGrid::object_to_pixels`](crate::MapGrid::object_to_pixels). It is a shape's top left
    /// corner, and a tile's [anchor](TileInfo::anchor).
    pub position: [f32; 2],
    /// A point or a polygon has none.
    pub size: [f32; 2],
    /// Clockwise about its position, in radians.
    pub rotation: f32,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub is_visible: bool,
    /// What it is.
    pub shape: MapShape,
}

/// What a [`MapObject`] is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Tiled's")]
pub enum MapShape {
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    /// Its corners, from the object's position.
    Polygon(Vec<[f32; 2]>),
    Polyline(Vec<[f32; 2]>),
    Tile(MapTile),
    #[non_exhaustive]
    Text {
        text: String,
        size: f32,
        color: Color,
        wraps: bool,
        is_bold: bool,
        is_italic: bool,
        is_underlined: bool,
        is_struck_through: bool,
        /// Where it lies in the object's box, from 0, 0 at the top left to 1, 1.
        align: [f32; 2],
    },
}

/// A tile of a tile set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileInfo {
    /// Which older versions of Tiled call its type.
    pub class: String,
    /// Its own.
    pub properties: MapProperties,
    /// In its own pixels.
    pub collision: Vec<MapObject>,
    /// Each frame's [gid](MapTile::gid) and seconds. It is empty if the tile is still.
    pub animation: Vec<(u32, f32)>,
    /// Which of the map's [pictures](crate::MapData::pictures) holds it.
    pub picture: usize,
    /// Where it lies in that.
    pub region: Region,
    /// What its tile set adds to where it is drawn.
    pub offset: [f32; 2],
    /// The point of it that lies on an object's position, from 0, 0 at its top left to 1, 1.
    pub anchor: [f32; 2],
    /// Whether it is drawn at a cell's size, and not at its own.
    pub fills_cell: bool,
    /// Whether it keeps its proportions when it is drawn at another size.
    pub keeps_aspect: bool,
}
