//! The render side: takes a snapshot, applies its changes to resources, plans it, draws it,
//! and gives it back. The render thread runs this in a loop. Without threads, `submit` runs one
//! turn of it in place.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::{DeviceRecovery, Recovery, RenderTiming, SlowFrames};
#[cfg(feature = "capture")]
use crate::renderer::capture::{Live, Recorder, RewindState};
use crate::renderer::data::OnReady;
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{FramePass, Kind, Snapshot, Work};
use crate::renderer::handoff::{Closed, HANDOFF_BYTES, RenderEnd, SNAPSHOTS};
use crate::renderer::pacing::Pacing;
use crate::renderer::report::Stats;
use crate::renderer::resources::{Change, ChangeLog, ChangeReader};
use crate::renderer::shader::Shader;
use crate::renderer::util::{Footprint, shared_bytes};
use crate::renderer::vulkan::Backend;

/// parking_lot's table of the threads that wait for a lock: 16 cache lines.
const PARKING_BYTES: usize = 16 * 64;

/// The device is asked for its memory budget this often, and whenever the renderer has taken or freed a block.
const BUDGET_INTERVAL: Duration = Duration::from_millis(250);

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

impl Status {
    pub fn has_news(&self, known: Option<&Error>) -> bool {
        self.error.as_ref().is_some_and(|it| Some(it) != known)
            || self.recovery.is_some()
            || self.fatal.is_some()
    }
}

pub(super) struct RenderLoop {
    side: RenderSide,
    /// Dropped last, so that when the application sees it close, the device has gone.
    handoff: RenderEnd,
    on_ready: OnReady,
}

struct RenderSide {
    device: DeviceRecovery,
    changes: ChangeReader,
    /// The changes that came with no frame.
    log: ChangeLog,
    status: Arc<Mutex<Status>>,
    snapshot_footprints: [Footprint; SNAPSHOTS],
    /// When the statistics last took the time, and how long the back end had waited by then.
    clocked: (Instant, Duration),
    slow_frames: SlowFrames,
    budget_read: Instant,
    #[cfg(feature = "capture")]
    recorder: Option<Box<Recorder>>,
}

impl RenderLoop {
    pub const FIXED_BYTES: usize =
        size_of::<Self>() + shared_bytes::<Mutex<Status>>() + Pacing::BYTES + PARKING_BYTES;

    pub fn new(
        device: DeviceRecovery,
        changes: ChangeReader,
        handoff: RenderEnd,
        status: Arc<Mutex<Status>>,
        on_ready: OnReady,
    ) -> Self {
        let (log, snapshot_footprints, slow_frames) = Default::default();
        let (clocked, budget_read) = ((Instant::now(), Duration::ZERO), Instant::now());
        device
            .backend
            .iter()
            .for_each(|it| changes.resources.set_memory_budget(it.memory_budget()));
        let side = RenderSide {
            device,
            changes,
            log,
            status,
            snapshot_footprints,
            clocked,
            slow_frames,
            budget_read,
            #[cfg(feature = "capture")]
            recorder: None,
        };
        Self { side, handoff, on_ready }
    }

    #[cfg(feature = "capture")]
    pub fn with_rewind(mut self, state: Option<Arc<RewindState>>) -> Self {
        self.side.recorder = state.map(|it| Box::new(Recorder::new(it)));
        self
    }

    /// The render thread.
    pub fn run(mut self: Box<Self>) {
        let status = self.side.status.clone();
        let on_ready = self.on_ready.clone();
        catch_panic(&status, || while self.turn(true) {});
        self.close();
        on_ready();
    }

    /// Draws a frame if there is one, and applies what changes it can. With `may_sleep` it first
    /// waits for one or the other. Returns whether there may be more to do later.
    pub fn turn(&mut self, may_sleep: bool) -> bool {
        let backend = self.side.device.backend.as_ref();
        let idle_timeout = if may_sleep {
            backend.map_or(Duration::MAX, Backend::idle_timeout)
        } else {
            Duration::ZERO
        };
        let idle_timeout = idle_timeout.min(self.side.device.streaming.timeout());
        let next = self.handoff.next(&self.side.changes.changed, idle_timeout);
        let began = self.side.start_clock(may_sleep);
        let work = if matches!(next, Ok(Some(_))) { "draw a frame" } else { "upload and tidy" };

        let mut checkpoints = Vec::new();
        match next {
            Ok(Some(mut snapshot)) => {
                self.side.device.backend.iter_mut().for_each(Backend::start_frame_clock);
                let recoveries = self.side.device.recoveries;
                checkpoints = self.side.apply(&mut snapshot.changes);
                self.side.draw(&snapshot, recoveries);
                snapshot.drop_requests();
                self.handoff.give_back(snapshot);
                (self.on_ready)();
            }
            Ok(None) => {}
            Err(Closed) => return false,
        }
        let mut log = std::mem::take(&mut self.side.log);
        if self.side.changes.take_changes(&mut log, !may_sleep) {
            checkpoints.append(&mut self.side.apply(&mut log));
        }
        self.side.log = log;
        self.side.unless_stopped(|device| {
            device
                .attempt_with(|backend, it| it.spend_budget(backend, &|| self.handoff.has_frame()))
        });
        // Without a thread there is nobody to deliver a screenshot later.
        self.side.attempt(|backend| match !may_sleep && backend.has_readbacks() {
            true => backend.wait_idle(),
            false => backend.poll(),
        });
        self.side.device.host.timeline.add(Kind::RenderWork, work, [began, Instant::now()]);
        let can_go_on = self.side.publish();
        drop(checkpoints);
        // An application that draws on demand would not otherwise look.
        if can_go_on && self.side.status.lock().has_news(None) {
            (self.on_ready)();
        }
        can_go_on
    }

    /// Finishes the GPU's work and destroys everything.
    pub fn close(self) {
        let Self { side, handoff, on_ready } = self;
        let status = side.status.clone();
        catch_panic(&status, || side.close(&handoff, &on_ready));
        drop(handoff);
    }
}

impl RenderSide {
    fn close(mut self, handoff: &RenderEnd, on_ready: &OnReady) {
        self.attempt(|backend| match backend.wait_idle() {
            // It is not worth replacing now.
            Err(Error::DeviceLost { .. }) => Ok(()),
            other => other,
        });
        self.publish();
        let Self { mut device, changes, status, .. } = self;
        drop(changes);
        // Destroying a stuck GPU's objects may never end, so whoever is waiting is told first.
        let is_stuck = matches!(status.lock().fatal, Some(Error::GpuTimeout { .. }));
        if is_stuck {
            device.backend.iter_mut().for_each(Backend::abandon_readbacks);
            handoff.refuse_frames();
            on_ready();
        }
        if let Err(error) = device.close() {
            status.lock().error.get_or_insert(error);
        }
    }

    /// `recoveries` is their number from before its changes.
    fn draw(&mut self, snapshot: &Snapshot, recoveries: u32) {
        let (applied, forced) = (Instant::now(), self.device.streaming.forced);
        #[cfg(feature = "capture")]
        self.capture(snapshot);
        let drawn = self.unless_stopped(|device| device.draw(snapshot)).unwrap_or_default();
        self.changes.frames_drawn += 1;

        self.snapshot_footprints[usize::from(snapshot.index)] = snapshot.footprint();
        let stats = &mut self.status.lock().stats;
        stats.frames += 1;
        (stats.draws, stats.sprites) = snapshot.counts();
        (stats.culled, stats.vulkan_draw_commands) = (drawn.culled, drawn.draw_commands);
        let is_dispatch = |it: &&FramePass| matches!(it.work, Work::Dispatch { .. });
        stats.dispatches = snapshot.passes.iter().filter(is_dispatch).count();
        stats.copies = snapshot.passes.len() - stats.dispatches;
        stats.frames_in_flight = drawn.frames_in_flight;
        stats.streaming.batches_not_ready = drawn.not_ready;
        stats.streaming.has_partial_textures = self.device.streaming.partial_textures > 0;

        let ([pipelines, blocked], uploads) = (drawn.waits, self.device.streaming.forced - forced);
        let (ended, has_recovered) = (Instant::now(), self.device.recoveries != recoveries);
        let render = RenderTiming { applied, ended, uploads, pipelines, blocked, has_recovered };
        snapshot
            .timing
            .iter()
            .for_each(|it| self.slow_frames.add(it, render, &mut stats.frame_times));
    }

    /// It comes before the drawing, while targets still hold what earlier frames left.
    #[cfg(feature = "capture")]
    fn capture(&mut self, snapshot: &Snapshot) {
        for request in crate::renderer::capture::requests(snapshot) {
            let take = |backend: &mut _, streaming: &mut super::Streaming| {
                streaming.prepare_frame(backend, snapshot)?;
                crate::renderer::capture::take(snapshot, &streaming.sources, backend)
            };
            if let Some(capture) = self.unless_stopped(|device| device.attempt_with(take)) {
                request.try_send(capture).ok();
            }
        }
        if let Some(mut recorder) = self.recorder.take() {
            self.unless_stopped(|device| {
                let recoveries = device.recoveries;
                device.attempt_with(|backend, streaming| {
                    let needs_keyframe = recorder.begin_frame(snapshot, backend, recoveries);
                    if needs_keyframe {
                        streaming.force_written(backend)?;
                    }
                    recorder.end_frame(
                        needs_keyframe,
                        Live { sources: &streaming.sources, backend },
                        recoveries,
                    )
                })
            });
            self.recorder.insert(recorder).count_frame();
        }
    }

    fn apply_change(&mut self, change: Change, constants: &[u8]) {
        #[cfg(feature = "capture")]
        let effect = (self.recorder.as_mut())
            .and_then(|it| it.add_change(&change, constants, &self.device.streaming.sources));
        self.unless_stopped(|device| device.apply(change, constants));
        #[cfg(feature = "capture")]
        if let (Some(slot), Some(recorder), Some(backend)) =
            (effect, &mut self.recorder, &self.device.backend)
        {
            recorder.add_effect(slot, backend);
        }
    }

    /// Returns the checkpoints. Whoever waits for one reads the status as soon as it is dropped.
    fn apply(&mut self, log: &mut ChangeLog) -> Vec<Sender<()>> {
        if !log.changes.is_empty() {
            // What they hold may all be gone by the next count.
            let now = self.footprint();
            self.status.lock().stats.cpu_memory.update(now);
        }
        let mut checkpoints = Vec::new();
        log.drain(|change, constants| {
            self.changes.acknowledge(&change);
            match change {
                Change::Trim { snapshot, storage } => {
                    self.snapshot_footprints[usize::from(snapshot)] = Footprint::default();
                    self.device
                        .backend
                        .iter_mut()
                        .zip([storage])
                        .for_each(|(it, storage)| it.trim(storage));
                }
                Change::Checkpoint(ref sender) => {
                    checkpoints.push(sender.clone());
                    self.unless_stopped(|device| device.apply(change, constants));
                }
                _ => self.apply_change(change, constants),
            }
        });
        self.changes.acknowledge_log(log);
        checkpoints
    }

    fn footprint(&self) -> Footprint {
        let DeviceRecovery { backend, streaming, host, .. } = &self.device;
        let fixed = Footprint::exactly(HANDOFF_BYTES + RenderLoop::FIXED_BYTES);
        let parts = [self.changes.footprint(), self.log.footprint(), streaming.footprint()];
        let shared = [host.timeline.footprint(), Footprint::exactly(Shader::live_bytes())];
        let backend = backend.iter().map(Backend::footprint);
        #[cfg(feature = "capture")]
        let backend = backend.chain(self.recorder.iter().map(|it| it.footprint()));
        fixed + backend.chain(parts).chain(shared).chain(self.snapshot_footprints).sum()
    }

    fn attempt<T>(&mut self, work: impl FnMut(&mut Backend) -> Result<T>) -> Option<T> {
        self.unless_stopped(|device| device.attempt(work))
    }

    /// After a fatal error the GPU's state is unknown, so nothing more is asked of it. Nor is anything
    /// where there is [no GPU](crate::Config::no_gpu).
    fn unless_stopped<T>(
        &mut self,
        work: impl FnOnce(&mut DeviceRecovery) -> Result<T>,
    ) -> Option<T> {
        if self.device.backend.is_none() || self.status.lock().fatal.is_some() {
            return None;
        }
        work(&mut self.device).map_err(|error| self.report(error)).ok()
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
            self.device.host.timeline.add(
                Kind::RenderWait,
                "wait for a frame",
                [since, self.clocked.0],
            );
        }
        self.clocked.0
    }

    /// Brings the status up to date, and returns whether the renderer can go on.
    fn publish(&mut self) -> bool {
        let fault = self.device.backend.as_mut().and_then(Backend::take_fault);
        fault
            .into_iter()
            .chain(self.device.host.take_validation_error())
            .for_each(|it| self.report(it));
        let cpu = self.footprint();
        let DeviceRecovery { backend: Some(backend), streaming, recoveries, recovery, .. } =
            &mut self.device
        else {
            return self.status.lock().fatal.is_none();
        };
        streaming.follow_pipelines(backend);
        let (gpu, gpu_peak) = backend.gpu_footprint();
        let has_changed = gpu.reserved != self.status.lock().stats.gpu_memory.reserved_bytes;
        if has_changed || self.budget_read.elapsed() > BUDGET_INTERVAL {
            self.budget_read = Instant::now();
            self.changes.resources.set_memory_budget(backend.memory_budget());
        }
        let now = (Instant::now(), backend.waited());
        // A new device counts its waiting from 0.
        let (elapsed, blocked) = (now.0 - self.clocked.0, now.1.saturating_sub(self.clocked.1));
        self.clocked = now;

        let Status { stats, fatal, recovery: untold, .. } = &mut *self.status.lock();
        if let Some(recovery) = recovery.take() {
            self.changes.resources.note_recovery();
            *untold = Some(recovery);
            (stats.device, stats.recoveries) = (backend.device_name().into(), *recoveries);
        }
        stats.render_thread.add(elapsed.saturating_sub(blocked), blocked);
        stats.gpu_wait_seconds += blocked.as_secs_f64();
        [stats.pipelines, stats.streaming.pipelines_building] = backend.pipeline_counts();
        [stats.streaming.uploaded_bytes, stats.streaming.forced_bytes] = streaming.uploaded_bytes;
        stats.streaming.queued_bytes = streaming.queue.bytes();
        stats.scene_counts = backend.scene_counts();
        stats.pool = backend.pool_use();
        stats.source_bytes = streaming.sources.content_bytes();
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
