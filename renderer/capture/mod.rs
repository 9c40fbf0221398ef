//! A frame as a file: taking one, drawing it again, and asking it questions. And the timeline as one.

mod diff;
mod errors;
mod explain;
mod file;
pub(crate) mod format;
mod hidden_geometry;
mod hidden_reason;
mod info;
mod lists;
mod normalize;
mod references;
mod replay;
mod replay_passes;
mod take;
mod trace;
mod unpack;

pub use explain::ExplainedDraw;
pub use hidden_reason::{CullTest, HiddenReason};
pub use info::{CaptureInfo, ViewInfo};
pub use replay::Replay;

pub use format::Capture;
pub(crate) use take::{requests, take};
