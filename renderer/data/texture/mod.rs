//! Textures in main memory: their formats, their shapes and their texels.

mod conversion;
mod format;
mod shape;
mod texture_data;

pub use format::*;
pub use shape::*;
pub use texture_data::*;
