//! A Tiled map in main memory.

mod cells;
mod grid;
mod items;
mod map_data;

pub use cells::*;
pub use grid::*;
pub use items::*;
pub use map_data::*;
