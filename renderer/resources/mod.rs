//! Meshes, effects and textures: the handles that users hold, the store behind them, and the log
//! that tells the render thread what has changed. Nothing here knows a device.

mod account;
mod change_log;
mod effect;
mod effect_check;
mod effect_data;
mod frozen_queue;
mod handle;
mod journal;
mod labels;
mod material;
mod mesh;
mod missing_data;
mod model;
#[cfg(feature = "glsl")]
mod reload;
mod shared_pipelines;
mod slots;
mod source;
mod source_cache;
mod store;
#[cfg(test)]
mod tests;
mod texture;

pub use account::*;
pub(crate) use change_log::*;
pub use effect::*;
pub(crate) use effect_check::*;
pub use effect_data::*;
pub use frozen_queue::*;
use handle::*;
pub(crate) use journal::*;
pub use labels::*;
pub use material::*;
pub use mesh::*;
use missing_data::*;
pub use model::*;
#[cfg(feature = "glsl")]
pub use reload::*;
use shared_pipelines::*;
pub(crate) use slots::*;
pub(crate) use source::*;
pub(crate) use source_cache::*;
pub use store::*;
pub use texture::*;
