//! The application's end of the render side, from starting it to seeing it end.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{DeviceRecovery, FrameStart, Recovery, RenderLoop, Spikes, Status};
use crate::renderer::data::Config;
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{FrameSink, Kind, Screen, Snapshot, Timeline};
use crate::renderer::handoff::{ApplicationEnd, Closed, SNAPSHOTS, handoff};
use crate::renderer::pacing::DisplayTimes;
use crate::renderer::report::{FrameTimes, Stats, ThreadTime};
use crate::renderer::resources::Resources;
use crate::renderer::util::shared_bytes;
use crate::renderer::vulkan::{Backend, Host};

pub(super) struct RenderThread {
    handoff: ApplicationEnd,
    pub resources: Resources,
    pub status: Arc<Mutex<Status>>,
    /// The render loop, when it has no thread to run on.
    in_place: Option<Box<RenderLoop>>,
    thread: Option<JoinHandle<()>>,
    closing: bool,
    time: ThreadTime,
    pub timeline: Timeline,
    pub frame_start: FrameStart,
    spikes: Spikes,
    /// Whether the last frame needed copies of effects as they were before a change.
    copies_effects: bool,
    /// For each snapshot, whether it is to give its storage back.
    is_oversized: [bool; SNAPSHOTS],
    #[cfg(feature = "capture")]
    pub rewind: Option<Arc<crate::renderer::capture::RewindState>>,
}

impl RenderThread {
    pub const FIXED_BYTES: usize = shared_bytes::<RefCell<Self>>();

    pub fn start(host: Host, config: &Config) -> Result<Self> {
        let backend = (!config.no_gpu).then(|| Backend::new(&host)).transpose()?;
        let gpu = backend.as_ref().map(|it| it.gpu().clone()).unwrap_or_default();
        let (resources, changes) = Resources::new(gpu, &host.config);
        let (handoff, render_end) = handoff();
        let stats = Stats {
            device: resources.gpu().name.clone(),
            has_render_thread: config.threads,
            ..<_>::default()
        };
        let status = Arc::new(Mutex::new(Status { stats, ..Status::default() }));
        let (timeline, frame_start) =
            (host.timeline.clone(), FrameStart::new(&host.pacing, config));
        let device = DeviceRecovery::new(host, backend, &resources);
        let render_loop =
            RenderLoop::new(device, changes, render_end, status.clone(), config.on_ready.clone());
        #[cfg(feature = "capture")]
        let rewind =
            config.rewind.map(|it| Arc::new(crate::renderer::capture::RewindState::new(it)));
        #[cfg(feature = "capture")]
        let render_loop = render_loop.with_rewind(rewind.clone());
        let render_loop = Box::new(render_loop);

        let (in_place, thread) = if config.threads {
            let thread = thread::Builder::new().name("render".into()).spawn(|| render_loop.run());
            (
                None,
                Some(thread.map_err(|error| Error::RenderThread { message: error.to_string() })?),
            )
        } else {
            (Some(render_loop), None)
        };
        Ok(Self {
            handoff,
            resources,
            status,
            in_place,
            thread,
            closing: false,
            time: ThreadTime::default(),
            timeline,
            frame_start,
            spikes: Spikes::default(),
            copies_effects: false,
            is_oversized: [false; SNAPSHOTS],
            #[cfg(feature = "capture")]
            rewind,
        })
    }

    /// A snapshot to fill, if one is free and its frame is due by the deadline.
    pub fn take(
        &mut self,
        screen: Screen,
        low_latency: bool,
        deadline: Option<Instant>,
    ) -> Result<Option<Snapshot>> {
        self.check_running()?;
        self.frame_start.ask();
        let snapshot = self.handoff.take(low_latency, deadline).map_err(|Closed| self.cause())?;
        let Some(snapshot) = snapshot else { return Ok(None) };
        self.handoff.discard(snapshot);
        self.trim_idle();
        let has_vsync = screen.vsync && !screen.minimised;
        let Some([asked, began]) =
            self.frame_start.wait(self.resources.frames_submitted(), has_vsync, deadline)
        else {
            return Ok(None);
        };
        self.time.add(Duration::ZERO, began - asked);
        self.timeline.add(Kind::ApplicationWait, "wait for a snapshot", [asked, began]);
        self.handoff.take(low_latency, deadline).map_err(|Closed| self.cause())
    }

    pub fn trim(&mut self) {
        self.is_oversized = [true; SNAPSHOTS];
        self.trim_idle();
    }

    fn trim_idle(&mut self) {
        for snapshot in self.handoff.idle() {
            // While the render thread keeps up, one snapshot is never used.
            if !self.copies_effects {
                snapshot.versions.copies.clear();
            }
            if std::mem::take(&mut self.is_oversized[usize::from(snapshot.index)]) {
                self.resources.trim(snapshot.index, snapshot.take_storage());
            }
        }
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        self.check_running()?;
        // Taking the snapshots back lets go of their meshes, and that too is to be waited for.
        if let Ok(Some(snapshot)) = self.handoff.take(true, None) {
            self.handoff.discard(snapshot);
        }
        self.trim_idle();
        self.frame_start.note_pause();
        let checkpoint = self.resources.checkpoint();
        self.turn_in_place();
        checkpoint.recv().ok();
        self.take_error()
    }

    /// Asks the render side to end, and returns whether it has by the deadline.
    pub fn close(&mut self, deadline: Instant) -> bool {
        self.closing = true;
        if let Some(render_loop) = self.in_place.take() {
            render_loop.close();
        }
        self.handoff.close(deadline)
    }

    /// Once closed, the thread has only its last `on_ready` to run. That is the user's code, so
    /// the wait for it is bounded too.
    pub fn join(&mut self, deadline: Instant) {
        let Some(thread) = self.thread.take() else { return };
        while !thread.is_finished() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(100));
        }
        if thread.is_finished() {
            thread.join().ok();
        }
    }

    /// What has gone wrong on the render side. A fatal error is given every time, and any other once.
    pub fn take_error(&self) -> Result<()> {
        let mut status = self.status.lock();
        status.fatal.clone().or_else(|| status.error.take()).map_or(Ok(()), Err)
    }

    pub fn take_recovery(&self) -> Option<Recovery> {
        self.status.lock().recovery.take()
    }

    pub fn stats(&self) -> Stats {
        let [meshes, effects, textures, buffers] = self.resources.counts();
        let DisplayTimes { input_age, is_exact, refresh, missed_refreshes } =
            self.frame_start.pacing.times();
        let stats = self.status.lock().stats.clone();
        let frame_times = FrameTimes {
            input_age_seconds: input_age.as_secs_f64(),
            is_age_to_display: is_exact,
            refresh_seconds: refresh.map(|it| it.as_secs_f64()),
            missed_refreshes,
            ..stats.frame_times
        };
        Stats {
            frame_times,
            memory_budget: self.resources.memory_budget(),
            meshes,
            effects,
            textures,
            buffers,
            application_thread: self.time,
            ..stats
        }
    }

    fn turn_in_place(&mut self) {
        if let Some(render_loop) = &mut self.in_place {
            render_loop.turn(false);
        }
    }

    fn check_running(&self) -> Result<()> {
        if self.closing || self.status.lock().fatal.is_some() { Err(self.cause()) } else { Ok(()) }
    }

    /// Why there can be no more frames.
    fn cause(&self) -> Error {
        self.status.lock().fatal.clone().unwrap_or(Error::ShutDown)
    }
}

impl FrameSink for RenderThread {
    fn submit(&mut self, mut snapshot: Snapshot) -> Result<()> {
        if self.spikes.add(&snapshot) {
            self.is_oversized = [true; SNAPSHOTS];
        }
        self.copies_effects = !snapshot.versions.copies.is_empty();
        let timing = self.frame_start.end(self.resources.frames_submitted());
        snapshot.timing = Some(timing);
        self.resources.submit_changes(&mut snapshot.changes);
        let submitted = self.handoff.submit(snapshot);
        let now = Instant::now();
        self.time.add(now - timing.began, Duration::ZERO);
        self.timeline.add(Kind::ApplicationWork, "build a frame", [timing.began, now]);
        submitted.map_err(|Closed| self.cause())?;
        self.turn_in_place();
        self.take_error().inspect_err(|error| {
            // The render side may be ending without having seen this frame. A channel lets go
            // of what is left in it only once both of its ends have gone.
            if error.is_fatal() {
                self.handoff.close(Instant::now());
            }
        })
    }

    fn discard(&mut self, snapshot: Snapshot) {
        self.handoff.discard(snapshot);
    }
}
