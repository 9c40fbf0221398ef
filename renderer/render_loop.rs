//! The render side: takes a snapshot, brings the resources up to its stamp, plans it, draws it,
//! and gives it back. The render thread runs this in a loop. Without threads, `submit` runs one
//! turn of it in place.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::config::OnReady;
use super::data::{Error, Footprint, Result};
use super::frame::Snapshot;
use super::handoff::{Closed, RenderEnd, SNAPSHOTS};
use super::keeper::{Keeper, Recovery};
use super::report::Stats;
use super::resources::{Change, ChangeReader};
use super::timeline::Kind;
use super::vulkan::Backend;

/// What the render side tells the application, apart from the snapshots.
#[derive(Default)]
pub(super) struct Status {
    pub stats: Stats,
    /// The first failure since the application last asked.
    pub error: Option<Error>,
    pub recovery: Option<Recovery>,
    /// Why the render side stopped, if it did not choose to.
    pub fatal: Option<Error>,
}

pub(super) struct RenderLoop {
    painter: Painter,
    /// Dropped last, so that when the application sees it close, the device has gone.
    handoff: RenderEnd,
    on_ready: OnReady,
}

struct Painter {
    keeper: Keeper,
    changes: ChangeReader,
    /// Room for the bytes that come with a change.
    payload: Vec<u8>,
    status: Arc<Mutex<Status>>,
    snapshot_footprints: [Footprint; SNAPSHOTS],
    /// When the statistics last took the time, and how long the back end had waited by then.
    clocked: (Instant, Duration),
}

impl RenderLoop {
    pub fn new(
        keeper: Keeper,
        changes: ChangeReader,
        handoff: RenderEnd,
        status: Arc<Mutex<Status>>,
        on_ready: OnReady,
    ) -> Self {
        let (payload, snapshot_footprints) = Default::default();
        let clocked = (Instant::now(), Duration::ZERO);
        let painter = Painter { keeper, changes, payload, status, snapshot_footprints, clocked };
        Self { painter, handoff, on_ready }
    }

    /// The render thread.
    pub fn run(mut self) {
        let status = self.painter.status.clone();
        let on_ready = self.on_ready.clone();
        catch_panic(&status, || while self.turn(true) {});
        self.close();
        on_ready();
    }

    /// Draws a frame if there is one, and applies what changes it can. With `may_sleep` it first
    /// waits for one or the other. Returns whether there may be more to do later.
    pub fn turn(&mut self, may_sleep: bool) -> bool {
        let backend = self.painter.keeper.backend.as_ref();
        let patience = backend.filter(|_| may_sleep).map_or(Duration::ZERO, Backend::patience);
        let next = self.handoff.next(&self.painter.changes.doorbell, patience);
        let began = self.painter.start_clock(may_sleep);
        let work = if matches!(next, Ok(Some(_))) { "draw a frame" } else { "upload and tidy" };

        match next {
            Ok(Some(mut snapshot)) => {
                self.painter.draw(&snapshot);
                snapshot.clear_all_but_pairs();
                self.handoff.give_back(snapshot);
                (self.on_ready)();
            }
            Ok(None) => {}
            Err(Closed) => return false,
        }
        self.painter.apply_changes();
        // Without a thread there is nobody to deliver a screenshot later.
        self.painter.attempt(|backend| match !may_sleep && backend.owes_pictures() {
            true => backend.wait_idle(),
            false => backend.settle(),
        });
        self.painter.keeper.host.timeline().add(Kind::RenderWork, work, [began, Instant::now()]);
        self.painter.publish()
    }

    /// Finishes the GPU's work and destroys everything.
    pub fn close(self) {
        let Self { painter, handoff, on_ready } = self;
        let status = painter.status.clone();
        catch_panic(&status, || painter.close(&handoff, &on_ready));
        drop(handoff);
    }
}

impl Painter {
    fn close(mut self, handoff: &RenderEnd, on_ready: &OnReady) {
        self.attempt(|backend| match backend.wait_idle() {
            // It is not worth replacing now.
            Err(Error::DeviceLost { .. }) => Ok(()),
            other => other,
        });
        self.publish();
        let Self { mut keeper, changes, status, .. } = self;
        drop(changes);
        // Destroying a stuck GPU's objects may never end, so whoever is waiting is told first.
        let is_stuck = matches!(status.lock().fatal, Some(Error::GpuTimeout { .. }));
        if is_stuck {
            keeper.backend.iter_mut().for_each(Backend::abandon_readbacks);
            handoff.refuse_frames();
            on_ready();
        }
        if let Err(error) = keeper.close() {
            status.lock().error.get_or_insert(error);
        }
    }

    fn draw(&mut self, snapshot: &Snapshot) {
        self.apply_changes();
        #[cfg(feature = "capture")]
        self.capture(snapshot);
        let drawn = self.attempt(|backend| backend.draw(snapshot)).unwrap_or_default();
        self.changes.release(snapshot.stamp);

        self.snapshot_footprints[usize::from(snapshot.twin)] = snapshot.footprint();
        let stats = &mut self.status.lock().stats;
        stats.frames += 1;
        (stats.draws, stats.sprites) = snapshot.counts();
        (stats.culled, stats.vulkan_draw_commands) = (drawn.culled, drawn.draw_commands);
        stats.frames_in_flight = drawn.frames_in_flight;
    }

    /// It comes before the drawing, while targets still hold what earlier frames left.
    #[cfg(feature = "capture")]
    fn capture(&mut self, snapshot: &Snapshot) {
        for request in &snapshot.captures {
            let take =
                |backend: &mut _, sources: &_| super::capture::take(snapshot, sources, backend);
            if let Some(capture) = self.unless_stopped(|keeper| keeper.attempt_with(take)) {
                request.try_send(capture).ok();
            }
        }
    }

    fn apply_changes(&mut self) {
        let mut payload = std::mem::take(&mut self.payload);
        while let Some(change) = self.changes.read(&mut payload) {
            self.unless_stopped(|keeper| keeper.apply(&change, &payload));
            if let Change::Checkpoint(_) = change {
                // Whoever waits for it reads the status as soon as it is dropped.
                self.publish();
            }
        }
        self.payload = payload;
    }

    fn attempt<T>(&mut self, work: impl FnMut(&mut Backend) -> Result<T>) -> Option<T> {
        self.unless_stopped(|keeper| keeper.attempt(work))
    }

    /// After a fatal error the GPU's state is unknown, so nothing more is asked of it.
    fn unless_stopped<T>(&mut self, work: impl FnOnce(&mut Keeper) -> Result<T>) -> Option<T> {
        if self.status.lock().fatal.is_some() {
            return None;
        }
        work(&mut self.keeper).map_err(|error| self.report(error)).ok()
    }

    fn report(&self, error: Error) {
        let mut status = self.status.lock();
        let first = if error.is_fatal() { &mut status.fatal } else { &mut status.error };
        if first.is_none() {
            *first = Some(error);
        } else if first.as_ref() != Some(&error) {
            drop(status);
            log::error!("{error}");
        }
    }

    /// The time since the last turn was a wait, if this is a thread that had nothing else to do.
    fn start_clock(&mut self, was_waiting: bool) -> Instant {
        let since = std::mem::replace(&mut self.clocked.0, Instant::now());
        if was_waiting {
            self.status.lock().stats.render_thread.add(Duration::ZERO, self.clocked.0 - since);
            self.keeper.host.timeline().add(
                Kind::RenderWait,
                "wait for a frame",
                [since, self.clocked.0],
            );
        }
        self.clocked.0
    }

    /// Brings the status up to date, and returns whether the renderer can go on.
    fn publish(&mut self) -> bool {
        let fault = self.keeper.backend.as_mut().and_then(Backend::take_fault);
        fault.into_iter().chain(self.keeper.host.take_finding()).for_each(|it| self.report(it));
        let Keeper { backend: Some(backend), sources, recoveries, recovery, .. } = &mut self.keeper
        else {
            return false;
        };
        let cpu = self.snapshot_footprints.into_iter().sum::<Footprint>()
            + backend.cpu_footprint()
            + sources.footprint()
            + self.changes.resources().footprint();
        let (gpu, gpu_peak) = backend.gpu_footprint();
        let now = (Instant::now(), backend.waited());
        // A new device counts its waiting from 0.
        let (elapsed, blocked) = (now.0 - self.clocked.0, now.1.saturating_sub(self.clocked.1));
        self.clocked = now;

        let Status { stats, fatal, recovery: untold, .. } = &mut *self.status.lock();
        if let Some(recovery) = recovery.take() {
            *untold = Some(recovery);
            (stats.device, stats.recoveries) = (backend.device_name().into(), *recoveries);
        }
        stats.render_thread.add(elapsed.saturating_sub(blocked), blocked);
        stats.gpu_wait_seconds += blocked.as_secs_f64();
        stats.pipelines = backend.pipeline_count();
        stats.pool = backend.pool_use();
        stats.source_bytes = sources.bytes();
        stats.cpu_memory.update(cpu);
        stats.gpu_memory.update(gpu);
        stats.gpu_memory.peak_bytes = stats.gpu_memory.peak_bytes.max(gpu_peak);
        fatal.is_none()
    }
}

/// Makes a panic the fatal error, unless there is one. Call it while the handoff is still open, so
/// that the cause is in place by the time that the application sees it close.
fn catch_panic(status: &Mutex<Status>, work: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) {
        let message = panic_message(&*payload);
        status.lock().fatal.get_or_insert(Error::RenderThread { message });
    }
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    format!("it panicked: {}", text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("?"))
}
