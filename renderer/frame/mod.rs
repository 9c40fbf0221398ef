//! A frame as plain data. The application writes it through a [`Frame`], and the render thread
//! reads it as a [`Snapshot`].

mod cameras;
mod draw_list;
mod draws;
mod freeze;
mod join;
mod pairs;
mod queue;
mod readback;
mod snapshot;
mod sprite;
mod sprite_draw;
mod sprite_list;
mod sprite_sink;
mod transient;
mod versions;
mod view;
mod writer;

pub use queue::DrawQueue;
pub use readback::Readback;
pub use snapshot::{Snapshot, SnapshotView};
pub use sprite::Sprite;
pub use sprite_draw::SpriteDraw;
pub use view::View;
pub use writer::Frame;

pub(crate) use draw_list::DrawList;
pub(crate) use pairs::Pairs;
pub(crate) use readback::Request;
pub(crate) use snapshot::{FrozenDraw, Screen};
pub(crate) use sprite::Mask;
#[cfg(feature = "capture")]
pub(crate) use sprite_list::SpriteList;
pub(crate) use sprite_sink::SpriteSink;
pub(crate) use transient::Transients;
pub(crate) use view::Targets;
pub(crate) use writer::FrameSink;

#[cfg(test)]
pub(crate) mod tests;
