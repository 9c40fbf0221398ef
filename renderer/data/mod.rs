//! What users hand in: meshes, textures, models, sprites and settings, each with its checks. Nothing
//! here knows a device, a thread or a file.

#[cfg(feature = "atlases")]
mod atlas_data;
#[cfg(feature = "atlases")]
mod atlas_index;
mod bounds;
mod config;
mod constants;
mod gpu_info;
mod image;
mod indices;
mod light;
mod material_data;
mod mesh_data;
mod model_data;
mod palette;
mod pipeline_data;
mod pool_map;
mod render_state;
mod shapes;
mod sprite_data;
mod texture_data;
mod vertex;
mod vertex_format;

#[cfg(feature = "atlases")]
pub use atlas_data::*;
#[cfg(feature = "atlases")]
pub use atlas_index::*;
pub(crate) use bounds::*;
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
pub use pipeline_data::*;
pub use pool_map::*;
pub use render_state::*;
pub use sprite_data::*;
pub use texture_data::*;
pub use vertex::*;
pub use vertex_format::*;
