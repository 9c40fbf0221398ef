//! A frame as plain data. The application writes it through a [`Frame`], and the render thread
//! reads it as a [`Snapshot`].

mod draws;
mod pairs;
mod readback;
mod snapshot;
mod transient;
mod view;
mod writer;

pub use readback::{Readback, Screenshot};
pub use snapshot::{Snapshot, SnapshotView};
pub use view::View;
pub use writer::Frame;

pub(crate) use pairs::Pairs;
pub(crate) use readback::Request;
pub(crate) use snapshot::Screen;
pub(crate) use transient::Transients;
pub(crate) use view::Targets;
pub(crate) use writer::FrameSink;

#[cfg(test)]
pub(crate) mod tests;
