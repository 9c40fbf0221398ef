//! A frame as a file: taking one, drawing it again, and asking it questions. And the timeline as one.
//!
//! The format itself is in `data/captured.rs`.

mod diff;
mod explain;
mod file;
mod info;
mod references;
mod replay;
mod take;
mod trace;
mod unpack;
mod unseen;

pub use explain::{Explained, Hidden};
pub use info::{CaptureInfo, ViewInfo};
pub use replay::Replay;

pub(crate) use take::take;

use super::data::{Error, Result};
use super::frame::{Frame, FrameSink, Snapshot};
use super::resources::Resources;

fn error(cause: impl ToString) -> Error {
    Error::Capture { cause: cause.to_string() }
}

/// The snapshot of a replay, with no renderer.
fn snapshot_of(replay: &mut Replay, resources: &Resources) -> Result<Snapshot> {
    struct Desk<'a>(&'a Resources, Snapshot);
    impl FrameSink for Desk<'_> {
        fn resources(&self) -> &Resources {
            self.0
        }

        fn submit(&mut self, snapshot: Snapshot) -> Result<()> {
            self.1 = snapshot;
            Ok(())
        }

        fn discard(&mut self, _: Snapshot) {}
    }

    let (mut desk, mut blank) = (Desk(resources, Snapshot::default()), Snapshot::default());
    blank.screen.size = replay.size();
    let mut frame = Frame::new(blank, 0.0, &mut desk);
    replay.draw(&mut frame);
    frame.submit().map(|()| desk.1)
}
