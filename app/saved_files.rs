//! The files that a run leaves: a screenshot, captures, a GIF and a trace.

use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::flags::StandardFlags;
use super::numbered_captures::NumberedCaptures;
use super::overwrite_check::unread;
use super::recorder::Recorder;
use super::{Context, GameResult, console};
use crate::{Capture, Error, Frame, Image, Readback, Renderer, printable};

/// `--trace` keeps this many, which is some ten minutes at 60 frames a second.
pub(super) const TRACE_SPANS: usize = 400_000;

pub(super) struct SavedFiles {
    /// With it, every capture has the last seconds.
    has_rewind: bool,
    has_seen_last_frame: bool,
    is_saved: bool,
    screenshot: Option<Readback<Image>>,
    picture: Option<Image>,
    capture: Option<Readback<Capture>>,
    recorder: Option<Recorder>,
    numbered: NumberedCaptures,
    /// The threads that are saving F12's captures, or the GIF of a game that failed.
    savers: Vec<JoinHandle<Result<(), Error>>>,
}

impl SavedFiles {
    pub fn new(flags: &StandardFlags, renderer: &Renderer) -> Self {
        Self {
            has_rewind: renderer.has_rewind(),
            has_seen_last_frame: false,
            is_saved: false,
            screenshot: None,
            picture: None,
            capture: None,
            recorder: None,
            numbered: NumberedCaptures::new(flags),
            savers: Vec::new(),
        }
    }

    /// Whether a game that is quitting must build one more frame.
    pub fn need_frame(&self, flags: &StandardFlags) -> bool {
        !self.has_seen_last_frame && flags.needing_frame().is_some()
    }

    /// Before the game fills the frame. `capture_now` is F12.
    pub fn begin_frame(&mut self, flags: &StandardFlags, frame: &mut Frame, capture_now: bool) {
        // Which frame is the last is known only afterwards.
        if flags.capture.is_some() {
            frame.track_lines();
        }
        self.reap_savers();
        if capture_now && !self.has_rewind {
            let capture = frame.capture();
            self.save_numbered(|| capture.wait());
        }
    }

    /// Saves the frames up to the last that was submitted, if they are being kept.
    pub fn save_past(&mut self, renderer: &Renderer) {
        if self.has_rewind {
            let past = renderer.rewind();
            self.save_numbered(move || past.capture());
        }
    }

    fn save_numbered(&mut self, take: impl FnOnce() -> Result<Capture, Error> + Send + 'static) {
        let (path, numbered) = (self.numbered.next_path(), self.numbered.clone());
        self.savers.push(thread::spawn(move || {
            let capture = take()?;
            announce(&capture, &numbered.save(&capture, path)?);
            Ok(())
        }));
    }

    /// Logs the failures of those that have ended, and returns whether all have.
    fn reap_savers(&mut self) -> bool {
        for saver in self.savers.extract_if(.., |it| it.is_finished()) {
            if let Ok(Err(error)) = saver.join() {
                log::error!("a file was not saved: {error}");
            }
        }
        self.savers.is_empty()
    }

    /// Just before the frame is submitted.
    pub fn end_frame(&mut self, ctx: &Context, frame: &mut Frame) {
        let flags = &ctx.flags.standard;
        if let Some(path) = &flags.record {
            self.recorder
                .get_or_insert_with(|| Recorder::start(path, frame.size()))
                .add(ctx, frame);
        }
        if ctx.quitting {
            self.has_seen_last_frame = true;
            self.screenshot = flags.screenshot.as_ref().map(|_| frame.screenshot());
            self.capture =
                flags.capture.as_ref().filter(|_| !self.has_rewind).map(|_| frame.capture());
        }
    }

    /// Whether the last frame's picture is still on its way. That may take longer than a shutdown
    /// is allowed.
    pub fn awaits_picture(&mut self) -> bool {
        let Some(screenshot) = self.screenshot.as_mut().filter(|_| self.picture.is_none()) else {
            return false;
        };
        // If it will never come, the shutdown gives the cause.
        let taken = screenshot.try_take();
        let is_coming = taken == Ok(None);
        self.picture = taken.ok().flatten();
        is_coming
    }

    /// Once the renderer has shut down. One that fails does not stop the others.
    pub fn save(&mut self, ctx: &Context, renderer: &Renderer) -> GameResult {
        let flags = &ctx.flags.standard;
        self.is_saved = true;
        let late = || self.screenshot.take().ok_or(Error::NoPicture)?.wait();
        let outcomes = [
            flags
                .screenshot
                .as_ref()
                .map(|path| self.picture.take().map_or_else(late, Ok)?.save_png(unread(path)?)),
            flags.capture.as_ref().map(|path| {
                let taken =
                    self.capture.take().map_or_else(|| renderer.rewind().capture(), Readback::wait);
                taken?.save(unread(path)?)
            }),
            flags.record.as_ref().map(|_| {
                self.recorder
                    .take()
                    .ok_or(Error::NoPicture)?
                    .finish()
                    .join()
                    .unwrap_or(Err(Error::NoPicture))
            }),
            flags.trace.as_ref().map(|path| save_trace(ctx, path)),
        ];
        outcomes.into_iter().flatten().map(|it| Ok(it?)).fold(Ok(()), console::first_error)
    }

    /// A game that failed had no last frame, but its trace and its past show what led up to that.
    pub fn save_after_failure(&mut self, ctx: &Context, renderer: &Renderer) {
        let has_past = self.has_rewind && ctx.resources().frames_submitted() > 0;
        if has_past && !self.is_saved && ctx.flags.standard.capture.is_none() {
            self.save_past(renderer);
        }
        for (flag, path) in ctx.flags.standard.files().filter(|_| !self.is_saved) {
            match flag {
                "trace" => _ = save_trace(ctx, path).inspect_err(|error| log::error!("{error}")),
                "capture" if has_past => {
                    let saved = renderer
                        .rewind()
                        .capture()
                        .and_then(|it| it.save(unread(path)?).map(|()| announce(&it, path)));
                    saved.unwrap_or_else(|error| log::error!("a file was not saved: {error}"));
                }
                "record" if self.recorder.is_some() => {}
                _ if ctx.clock.frames() == 0 => {}
                _ => log::warn!("{} was not written, since the game failed", path.display()),
            }
        }
    }
}

fn announce(capture: &Capture, path: &Path) {
    let what = match capture.frame_count() {
        1 => "The frame is".into(),
        count => format!("The last {count} frames are"),
    };
    writeln!(io::stderr(), "{what} captured in {}", printable(path.display())).ok();
}

/// A run with no frame has nothing worth replacing an earlier trace with.
fn save_trace(ctx: &Context, path: &Path) -> Result<(), Error> {
    if ctx.clock.frames() == 0 {
        log::warn!("{} was not written, since there was no frame", path.display());
        return Ok(());
    }
    ctx.timeline.save(unread(path)?)
}

/// Even a game that has failed leaves F12's captures, and its GIF so far.
impl Drop for SavedFiles {
    fn drop(&mut self) {
        self.savers.extend(self.recorder.take().map(Recorder::finish));
        // Behind a render thread that is stuck, one may never come. The past does not wait for that, but can take long to save.
        let deadline = Instant::now() + Duration::from_secs(if self.has_rewind { 900 } else { 60 });
        while !self.reap_savers() {
            if Instant::now() > deadline {
                return log::error!("a file was not saved in time");
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}
