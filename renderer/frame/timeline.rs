//! What each thread, and the GPU, did when.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Instant;

use parking_lot::Mutex;

use crate::renderer::util::{Collection, Footprint, debug_as, shared_bytes};

/// The latest spans of time: the renderer's work and waits, the GPU's time for each view, and
/// those that you [name](Self::span). It keeps none until it is [told to](Self::set_capacity).
///
/// Clone it and send it to any thread.
///
/// ```
/// # use twinframe::prelude::*;
/// # let renderer = Renderer::headless([8, 8], Config::default())?;
/// renderer.timeline().set_capacity(100_000);
/// {
///     let _span = renderer.timeline().span("physics");
///     // The work to be timed.
/// }
/// # Ok::<(), twinframe::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Timeline(Arc<Shared>);

#[derive(Default)]
struct Shared {
    capacity: AtomicUsize,
    /// In the order that they ended.
    events: Mutex<VecDeque<Event>>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "capture"), expect(dead_code, reason = "only a trace reads them"))]
pub(crate) struct Event {
    pub kind: Kind,
    pub name: Cow<'static, str>,
    pub thread: Thread,
    pub start: Instant,
    pub end: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    ApplicationWork,
    ApplicationWait,
    RenderWork,
    /// One for the GPU or the display lies within a span of work.
    RenderWait,
    Gpu,
    /// The user's.
    Own,
}

/// A stretch of time on a [`Timeline`], which ends when this is dropped.
#[derive(Debug)]
#[must_use = "it ends as soon as it is dropped: keep it with `let _span = ...`"]
pub struct Span(Option<(Timeline, Cow<'static, str>, Instant)>);

impl Timeline {
    /// From now on keeps the latest `spans`. A frame adds about six, and one for each view.
    /// With 0 it forgets them all, and costs next to nothing.
    pub fn set_capacity(&self, spans: usize) {
        let mut events = self.0.events.lock();
        self.0.capacity.store(spans, Relaxed);
        let excess = events.len().saturating_sub(spans);
        events.drain(..excess);
        events.shrink_to(spans);
    }

    /// Starts a span on this thread. Spans may lie within each other.
    pub fn span(&self, name: impl Into<Cow<'static, str>>) -> Span {
        Span(self.is_recording().then(|| (self.clone(), name.into(), Instant::now())))
    }

    pub(crate) fn footprint(&self) -> Footprint {
        let events = self.is_recording().then(|| self.0.events.lock().footprint());
        Footprint::exactly(shared_bytes::<Shared>()) + events.unwrap_or_default()
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.capacity() > 0
    }

    pub(crate) fn capacity(&self) -> usize {
        self.0.capacity.load(Relaxed)
    }

    pub(crate) fn add(
        &self,
        kind: Kind,
        name: impl Into<Cow<'static, str>>,
        [start, end]: [Instant; 2],
    ) {
        if self.is_recording() {
            let mut events = self.0.events.lock();
            events.push_back(Event {
                kind,
                name: name.into(),
                thread: thread::current(),
                start,
                end,
            });
            if events.len() > self.capacity() {
                events.pop_front();
            }
        }
    }

    /// At most this many of the latest.
    #[cfg(feature = "capture")]
    pub(crate) fn latest(&self, count: usize) -> Vec<Event> {
        let events = self.0.events.lock();
        events.range(events.len().saturating_sub(count)..).cloned().collect()
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        if let Some((timeline, name, start)) = self.0.take() {
            timeline.add(Kind::Own, name, [start, Instant::now()]);
        }
    }
}

debug_as!(Timeline, |it| "Timeline({} spans)", it.0.events.lock().len());
