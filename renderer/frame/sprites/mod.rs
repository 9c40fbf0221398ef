//! Sprites and shapes: what a draw of one is, and how a frame or a queue keeps it.

mod calls;
mod draw;
mod list;
mod shapes;
mod sprite;

pub(crate) use calls::*;
pub use draw::*;
pub use list::*;
pub use sprite::*;
