//! The handoff: two snapshots go round between two threads, carried by two events.
//!
//! ```text
//!                 "frame submitted"
//! application  ----------------------->  render
//!   fills one  <-----------------------  draws the other
//!                  "snapshot free"
//!
//! application   | build 1 | build 2 | build 3 |
//! render                  | draw 1  | draw 2  | draw 3 |
//! ```
//!
//! Each event is a channel, and sending a snapshot gives it away. So the compiler proves that
//! only one thread can touch a snapshot, and there is no lock. A channel keeps order and drops
//! nothing. And as there are only two snapshots, the application can be at most one frame ahead.
//!
//! A channel closes when either of its ends is dropped. That is how each thread learns that the
//! other has ended, even by a panic.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select_biased};

use crate::renderer::frame::Snapshot;
use crate::renderer::util::{channel_bytes, measured};

pub(super) const SNAPSHOTS: usize = 2;

pub(super) const EVENT_BYTES: usize = channel_bytes::<Snapshot>(SNAPSHOTS);
/// Without what the snapshots point to.
pub(super) const HANDOFF_BYTES: usize = 2 * EVENT_BYTES + SNAPSHOTS * size_of::<Snapshot>();

/// The other thread has gone.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Closed;

pub(super) struct ApplicationEnd {
    /// `None` once the application has said that there will be no more frames.
    frame_submitted: Option<Sender<Snapshot>>,
    snapshot_free: Receiver<Snapshot>,
    /// The snapshots that are on this side and not being filled.
    idle: Vec<Snapshot>,
    /// How many the render thread has.
    away: usize,
}
measured!(ApplicationEnd: frame_submitted, snapshot_free, idle, away);

pub(super) struct RenderEnd {
    frame_submitted: Receiver<Snapshot>,
    snapshot_free: Sender<Snapshot>,
}
measured!(RenderEnd: frame_submitted, snapshot_free);

pub(super) fn handoff() -> (ApplicationEnd, RenderEnd) {
    // Each channel has room for both snapshots, so a send never waits.
    let (submit, submitted) = bounded(SNAPSHOTS);
    let (give_back, free) = bounded(SNAPSHOTS);
    let idle = [0, 1].map(|index| Snapshot { index, ..Snapshot::default() }).into();
    (
        ApplicationEnd { frame_submitted: Some(submit), snapshot_free: free, idle, away: 0 },
        RenderEnd { frame_submitted: submitted, snapshot_free: give_back },
    )
}

impl ApplicationEnd {
    /// A snapshot to fill, or `None` if there is none by the deadline.
    ///
    /// With `low_latency` it waits until the last frame has been drawn too. Nothing overlaps
    /// then, but the new frame's input is a frame younger when it reaches the screen.
    pub fn take(
        &mut self,
        low_latency: bool,
        deadline: Option<Instant>,
    ) -> Result<Option<Snapshot>, Closed> {
        // The one that came back last is used first, since it may still be in the cache.
        while let Ok(snapshot) = self.snapshot_free.try_recv() {
            self.reclaim(snapshot);
        }
        let may_be_away = if low_latency { 0 } else { SNAPSHOTS - 1 };
        while self.away > may_be_away {
            if !self.receive(deadline)? {
                return Ok(None);
            }
        }
        Ok(self.idle.pop())
    }

    pub fn submit(&mut self, snapshot: Snapshot) -> Result<(), Closed> {
        self.frame_submitted.as_ref().ok_or(Closed)?.send(snapshot).map_err(|_| Closed)?;
        self.away += 1;
        Ok(())
    }

    /// Takes back a snapshot that will not be submitted after all.
    pub fn discard(&mut self, snapshot: Snapshot) {
        self.idle.push(snapshot);
    }

    /// The snapshots that are on this side and not being filled.
    pub fn idle(&mut self) -> &mut [Snapshot] {
        &mut self.idle
    }

    /// Says that no more frames will come. Returns whether the render thread has drawn the ones
    /// it had, and let go of its end, by the deadline.
    pub fn close(&mut self, deadline: Instant) -> bool {
        self.frame_submitted = None;
        while self.receive(Some(deadline)) == Ok(true) {}
        self.receive(Some(deadline)) == Err(Closed)
    }

    fn reclaim(&mut self, mut snapshot: Snapshot) {
        snapshot.clear();
        self.away -= 1;
        self.idle.push(snapshot);
    }

    /// Waits for "snapshot free", and returns whether it came in time.
    fn receive(&mut self, deadline: Option<Instant>) -> Result<bool, Closed> {
        let received = match deadline {
            Some(deadline) => self.snapshot_free.recv_deadline(deadline),
            None => self.snapshot_free.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(snapshot) => {
                self.reclaim(snapshot);
                Ok(true)
            }
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Err(RecvTimeoutError::Disconnected) => Err(Closed),
        }
    }
}

impl RenderEnd {
    /// Waits for "frame submitted". Returns `None` if the changed rings first, which means that
    /// there is other work, or if `timeout` runs out.
    pub fn next(
        &self,
        changed: &Receiver<()>,
        timeout: Duration,
    ) -> Result<Option<Snapshot>, Closed> {
        select_biased! {
            recv(self.frame_submitted) -> snapshot => snapshot.map(Some).map_err(|_| Closed),
            recv(changed) -> _ => Ok(None),
            default(timeout) => Ok(None),
        }
    }

    pub fn has_frame(&self) -> bool {
        !self.frame_submitted.is_empty()
    }

    /// Signals "snapshot free". If the application has gone, nobody needs it.
    pub fn give_back(&self, snapshot: Snapshot) {
        self.snapshot_free.send(snapshot).ok();
    }

    /// Gives back, undrawn, the frames that are waiting.
    pub fn refuse_frames(&self) {
        for mut snapshot in self.frame_submitted.try_iter() {
            snapshot.clear();
            self.give_back(snapshot);
        }
    }
}

/// A frame that will never be drawn must not keep someone waiting for its screenshot.
impl Drop for RenderEnd {
    fn drop(&mut self) {
        self.frame_submitted.try_iter().for_each(drop);
    }
}

#[cfg(test)]
mod tests {
    use crossbeam_channel::never;

    use super::*;

    fn try_take(application: &mut ApplicationEnd, low_latency: bool) -> Option<Snapshot> {
        application.take(low_latency, Some(Instant::now())).unwrap()
    }

    #[test]
    fn the_application_gets_one_frame_ahead_or_none_with_low_latency() {
        for (low_latency, allowed) in [(false, 2), (true, 1)] {
            let (mut application, render) = handoff();
            for _ in 0..allowed {
                let snapshot = try_take(&mut application, low_latency).unwrap();
                application.submit(snapshot).unwrap();
            }
            let drawing = render.next(&never(), Duration::ZERO).unwrap().unwrap();
            assert!(try_take(&mut application, low_latency).is_none());
            render.give_back(drawing);
            assert!(try_take(&mut application, low_latency).is_some());
        }
    }

    #[test]
    fn every_frame_arrives_in_order_even_after_closing() {
        let (mut application, render) = handoff();
        let drawer = std::thread::spawn(move || {
            let mut numbers = Vec::new();
            while let Ok(Some(snapshot)) = render.next(&never(), Duration::MAX) {
                numbers.push(snapshot.sprite_effect);
                render.give_back(snapshot);
            }
            numbers
        });
        for number in 0..5000 {
            let snapshot = application.take(false, None).unwrap().unwrap();
            application.submit(Snapshot { sprite_effect: number, ..snapshot }).unwrap();
        }
        assert!(application.close(Instant::now() + Duration::from_secs(60)));
        assert_eq!(drawer.join().unwrap(), Vec::from_iter(0..5000));
        assert_eq!(application.idle.len(), SNAPSHOTS);
    }

    #[test]
    fn a_render_thread_that_is_gone_cannot_be_waited_for() {
        let (mut application, render) = handoff();
        application.submit(Snapshot::default()).unwrap();
        drop(render);
        assert_eq!(application.take(true, None).unwrap_err(), Closed);
        assert_eq!(application.submit(Snapshot::default()), Err(Closed));
    }
}
