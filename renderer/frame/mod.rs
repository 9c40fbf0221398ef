//! A frame as plain data. The application writes it through a [`Frame`], and the render thread
//! reads it as a [`Snapshot`].

mod pairs;
mod screenshot;
mod snapshot;
mod view;
mod writer;

pub use screenshot::Screenshot;
pub use snapshot::{Snapshot, SnapshotView};
pub use view::View;
pub use writer::Frame;

pub(crate) use pairs::Pairs;
pub(crate) use screenshot::ScreenshotRequest;
pub(crate) use snapshot::Screen;
pub(crate) use writer::FrameSink;

#[cfg(test)]
pub(crate) mod tests;
