//! Meshes, and the vertices and indices that they are made of.

mod bounds;
mod indices;
mod levels_of_detail;
mod mesh_data;
mod shapes;
#[cfg(feature = "meshopt")]
mod simplify;
mod triangle_mesh;
mod vertex;
mod vertex_format;
mod vertex_layout;

pub(crate) use bounds::*;
pub use indices::*;
pub use mesh_data::*;
pub use triangle_mesh::*;
pub use vertex::*;
pub use vertex_format::*;
pub use vertex_layout::*;
