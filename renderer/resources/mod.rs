//! Meshes and effects: the handles that users hold, the store behind them, and the log that
//! tells the render thread what has changed. Nothing here knows a device.

mod handles;
mod log;
mod store;

pub use handles::{Effect, Mesh};
pub use store::Resources;

pub(crate) use handles::{EffectBlock, MeshBlock};
pub(crate) use log::Change;
pub(crate) use store::ChangeReader;
