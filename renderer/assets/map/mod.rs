//! Tiled's TMX maps, with their tile sets and templates.
//!
//! The crate tiled reads all but the cells of tile layers. It lacks two of their encodings, unpacks the others with no limit, and
//! drops a hexagon's turn, so `cells` takes them out first.

mod cells;
mod convert;
mod files;
mod load;
mod objects;
mod screen;
mod tile_sets;
