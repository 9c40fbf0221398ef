//! Draws Tiled maps. A tile layer is cut into chunks, each frozen when it is first seen, and again when one of its tiles changes.

mod chunks;
mod objects;
mod style;
mod tile_map;
mod tiles;

pub use tile_map::TileMap;
