//! What users hand in: meshes, textures, models, sprites and settings, each with its checks. Nothing
//! here knows a device, a thread or a file.

#[cfg(feature = "atlases")]
mod atlas_data;
#[cfg(feature = "atlases")]
mod atlas_index;
mod bounds;
mod buffer_data;
mod config;
mod constants;
mod gpu_info;
mod image;
mod indices;
mod levels_of_detail;
mod light;
mod material_data;
mod mesh_data;
mod model_data;
mod palette;
mod pipeline;
mod pool_map;
mod scene_counts;
mod shapes;
mod sprite_data;
mod texture;
mod vertex;
mod vertex_format;
mod vertex_layout;

#[cfg(feature = "atlases")]
pub use atlas_data::*;
#[cfg(feature = "atlases")]
pub use atlas_index::*;
pub(crate) use bounds::*;
pub use buffer_data::*;
pub use config::*;
pub use constants::*;
pub use gpu_info::*;
pub use image::*;
pub use indices::*;
pub use light::*;
pub(crate) use material_data::*;
pub use mesh_data::*;
pub use model_data::*;
pub use palette::*;
pub use pipeline::*;
pub use pool_map::*;
pub use scene_counts::*;
pub use sprite_data::*;
pub use texture::*;
pub use vertex::*;
pub use vertex_format::*;
pub use vertex_layout::*;
