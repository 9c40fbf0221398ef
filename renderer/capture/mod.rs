//! Frames as a file: taking them, drawing them again, and asking them questions. And the timeline as one.

mod check;
mod device;
mod diff;
mod diff_terms;
mod earlier_frames;
mod errors;
mod explain;
mod file;
pub(crate) mod format;
mod frames;
mod info;
mod lists;
mod normalize;
mod player;
mod references;
mod replay;
mod replay_passes;
mod reuse;
mod rewind;
mod take;
mod trace;
mod unpack;

pub use explain::{CullTest, ExplainedDraw, FrustumSide, HiddenReason, Outside};
pub use format::Capture;
pub use info::{CaptureInfo, ViewInfo};
pub use player::Replay;
pub use rewind::Rewind;
pub(crate) use rewind::{Recorder, Shared as RewindState};
pub(crate) use take::{Live, requests, take};
