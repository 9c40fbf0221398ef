//! What users hand in: meshes, textures, models, sprites and settings, each with its checks. Nothing
//! here knows a device, a thread or a file.

#[cfg(feature = "atlases")]
mod atlas_data;
#[cfg(feature = "atlases")]
mod atlas_index;
mod buffer_data;
mod config;
mod constants;
mod gpu_info;
mod image;
mod light;
#[cfg(feature = "maps")]
mod map;
mod memory_budget;
mod mesh;
mod model;
mod palette;
mod pipeline;
mod pool_map;
mod scene_counts;
mod sprite_data;
mod texture;
mod vector;

#[cfg(feature = "atlases")]
pub use atlas_data::*;
#[cfg(feature = "atlases")]
pub use atlas_index::*;
pub use buffer_data::*;
pub use config::*;
pub use constants::*;
pub use gpu_info::*;
pub use image::*;
pub use light::*;
#[cfg(feature = "maps")]
pub use map::*;
pub use memory_budget::*;
pub use mesh::*;
pub use model::*;
pub use palette::*;
pub use pipeline::*;
pub use pool_map::*;
pub use scene_counts::*;
pub use sprite_data::*;
pub use texture::*;
pub use vector::*;
