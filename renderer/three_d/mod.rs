//! What 3D games and editors draw with, beyond meshes.
//!
//! It is a kit: it uses only the public API, and `tests/layout.rs` compiles it as another crate would.

mod animation_player;
mod debug_lines;
#[cfg(feature = "lighting")]
mod lighting;
mod picking;
mod posed_model;
mod scene_model;

pub use animation_player::AnimationPlayer;
pub use debug_lines::DebugLines;
#[cfg(feature = "lighting")]
pub use lighting::*;
pub use picking::{Hit, Pickable};
pub use posed_model::PosedModel;
pub use scene_model::SceneModel;
