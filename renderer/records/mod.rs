//! The bytes that shaders read, and the fixed-size records that the render thread works from.

mod draw;
mod effect;
mod frame_constants;
mod instance;
mod mesh;
mod phases;
mod scene;
mod source_lines;
mod sprite;

pub(crate) use draw::*;
pub(crate) use effect::*;
pub(crate) use frame_constants::*;
pub use instance::*;
pub(crate) use mesh::*;
pub use phases::*;
pub(crate) use scene::*;
pub(crate) use source_lines::*;
pub(crate) use sprite::*;
