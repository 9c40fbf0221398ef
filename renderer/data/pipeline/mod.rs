//! What an effect does with its triangles: its shaders' inputs, its tests and its blending.

mod blend;
mod pipeline_data;
mod render_state;

pub use blend::*;
pub(crate) use pipeline_data::*;
pub use render_state::*;
