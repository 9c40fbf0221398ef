//! Models in main memory: their parts and materials, their nodes, and the clips and poses that move those.

mod clip;
mod deformation;
mod items;
mod material_data;
mod model_data;
mod node;
mod pose;
mod tree;

pub use clip::*;
pub(crate) use deformation::*;
pub use items::*;
pub use material_data::*;
pub use model_data::*;
pub use node::*;
pub use pose::*;
pub use tree::*;
