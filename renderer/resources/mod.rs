//! Meshes, effects and textures: the handles that users hold, the store behind them, and the log
//! that tells the render thread what has changed. Nothing here knows a device.

mod edits;
mod effect;
mod effect_data;
mod handles;
mod labels;
mod log;
mod material;
mod mesh;
mod model;
mod needs;
#[cfg(feature = "glsl")]
mod reload;
mod slots;
mod sources;
mod store;
mod texture;

pub use effect_data::EffectData;
pub use handles::{Effect, FrozenQueue, Mesh, Texture};
pub use labels::LabelUse;
pub use material::Material;
pub use model::{Model, ModelPart};
#[cfg(feature = "glsl")]
pub use reload::ShaderWatcher;
pub use store::Resources;

pub(crate) use edits::{Journal, edit_count};
pub(crate) use handles::{EffectBlock, FrozenBlock, Held, MeshBlock, Purpose, TextureBlock};
pub(crate) use log::{Change, EffectSetup, FrozenData};
pub(crate) use slots::Id;
pub(crate) use sources::Sources;
pub(crate) use store::{ChangeReader, Geometry};
