//! Rewind: the render side keeps copies of the last frames and of the changes between them, and any thread can make a
//! capture of those, with no GPU.
//!
//! ```text
//! | keyframe | frame frame frame ... | keyframe | frame frame ...
//!  \----------- a segment ----------/
//! ```
//!
//! A keyframe has all resources as they were before its segment. The past is forgotten a segment at a time.

mod history;
mod keyframe;
mod past_frame;
mod recorder;
mod save;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::history::Shared;
pub(crate) use self::recorder::Recorder;
use super::errors::error;
use super::format::Capture;
use crate::renderer::error::Result;
use crate::renderer::util::debug_as;

/// A render side that has not got to a frame by then is stuck.
const PATIENCE: Duration = Duration::from_secs(10);

/// A renderer's recent past, up to the last frame that was submitted before [`Renderer::rewind`](crate::Renderer::rewind).
/// It can go to any thread, and works even once the renderer has failed or ended.
#[must_use]
pub struct Rewind {
    shared: Option<Arc<Shared>>,
    frames: u64,
}

debug_as!(Rewind, |it| "Rewind({} frames)", it.frames);

impl Rewind {
    pub(crate) fn new(shared: Option<Arc<Shared>>, frames: u64) -> Self {
        Self { shared, frames }
    }

    /// Makes one capture of all those frames. It waits until the render side has begun the last, and can take seconds, so a
    /// game does this on another thread.
    pub fn capture(&self) -> Result<Capture> {
        let off = || {
            error(
                "there is no past to capture: turn on `Config::rewind`, or give `--rewind SECONDS`",
            )
        };
        let shared = self.shared.as_ref().ok_or_else(off)?;
        save::capture(shared.frames_until(self.frames, PATIENCE)?)
    }
}
