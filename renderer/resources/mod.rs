//! Meshes, effects, textures, buffers and scenes: the handles that users hold, the store behind them, and the log
//! that tells the render thread what has changed. Nothing here knows a device.

mod account;
mod buffer;
mod change_log;
mod draw_checks;
mod effects;
mod handle;
mod labels;
mod material;
mod mesh;
mod missing_data;
mod model;
mod preload;
mod readiness;
mod scene;
mod shared_pipelines;
mod slots;
mod source;
mod source_cache;
mod store;
#[cfg(test)]
mod tests;
mod texture;
mod upload_queue;

pub use account::*;
pub use buffer::*;
pub(crate) use change_log::*;
pub(crate) use draw_checks::*;
pub use effects::*;
use handle::*;
pub use labels::*;
pub use material::*;
pub use mesh::*;
use missing_data::*;
pub use model::*;
pub use preload::*;
use readiness::*;
pub use scene::*;
use shared_pipelines::*;
pub(crate) use slots::*;
pub(crate) use source::*;
pub(crate) use source_cache::*;
pub use store::*;
pub use texture::*;
pub(crate) use upload_queue::*;
