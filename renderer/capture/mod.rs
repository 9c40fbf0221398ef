//! A frame as a file: taking one, drawing it again, and asking it questions. And the timeline as one.
//!
//! The format itself is in `data/captured.rs`.

mod diff;
mod explain;
mod file;
mod hidden_reason;
mod info;
mod normalize;
mod references;
mod replay;
mod take;
mod trace;
mod unpack;
mod unseen;

pub use explain::ExplainedDraw;
pub use hidden_reason::HiddenReason;
pub use info::{CaptureInfo, ViewInfo};
pub use replay::Replay;

pub(crate) use take::take;

use std::cell::RefCell;
use std::rc::Rc;

use super::data::{Error, Result};
use super::frame::{Frame, Snapshot};
use super::resources::Resources;

fn error(cause: impl ToString) -> Error {
    Error::Capture { cause: cause.to_string() }
}

fn check_size(bytes: usize) -> Result<()> {
    const MOST: usize = super::data::limits::MAX_CAPTURE_BYTES;
    let cause = || {
        format!(
            "the capture is past the limit of {} MiB: it has {} MiB or more",
            MOST >> 20,
            bytes >> 20
        )
    };
    if bytes > MOST { Err(error(cause())) } else { Ok(()) }
}

/// The snapshot of a replay, with no renderer.
fn snapshot_of(replay: &mut Replay, resources: &Resources) -> Result<Snapshot> {
    let (kept, mut blank) = (Rc::new(RefCell::new(Snapshot::default())), Snapshot::default());
    blank.screen.size = replay.size();
    let sink = Rc::downgrade(&kept);
    let mut frame = Frame::new(blank, 0.0, resources, sink);
    replay.draw(&mut frame);
    frame.submit().map(|()| kept.take())
}
