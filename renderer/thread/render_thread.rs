//! The application's end of the render side, from starting it to seeing it end.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{DeviceRecovery, Recovery, RenderLoop, Status};
use crate::renderer::data::Config;
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{FrameSink, Kind, Snapshot, Timeline};
use crate::renderer::handoff::{ApplicationEnd, Closed, handoff};
use crate::renderer::report::{Stats, ThreadTime};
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
    /// When the application first asked for the snapshot that it is waiting for, if it is.
    asked: Option<Instant>,
    /// When it got the snapshot that it is filling.
    began: Instant,
}

impl RenderThread {
    pub const FIXED_BYTES: usize = shared_bytes::<RefCell<Self>>();

    pub fn start(host: Host, config: &Config) -> Result<Self> {
        let backend = (!config.no_gpu).then(|| Backend::new(&host)).transpose()?;
        let gpu = backend.as_ref().map(|it| it.gpu().clone()).unwrap_or_default();
        let (resources, changes) = Resources::new(gpu);
        let (handoff, render_end) = handoff();
        let stats = Stats {
            device: resources.gpu().name.clone(),
            has_render_thread: config.threads,
            ..<_>::default()
        };
        let status = Arc::new(Mutex::new(Status { stats, ..Status::default() }));
        let timeline = host.timeline.clone();
        let device = DeviceRecovery::new(host, backend, &resources, config.keep_sources);
        let render_loop = Box::new(RenderLoop::new(
            device,
            changes,
            render_end,
            status.clone(),
            config.on_ready.clone(),
        ));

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
            asked: None,
            began: Instant::now(),
        })
    }

    pub fn take(
        &mut self,
        low_latency: bool,
        deadline: Option<Instant>,
    ) -> Result<Option<Snapshot>> {
        self.check_running()?;
        let asked = *self.asked.get_or_insert_with(Instant::now);
        let snapshot = self.handoff.take(low_latency, deadline).map_err(|Closed| self.cause())?;
        if snapshot.is_some() {
            (self.asked, self.began) = (None, Instant::now());
            self.time.add(Duration::ZERO, self.began - asked);
            self.timeline.add(Kind::ApplicationWait, "wait for a snapshot", [asked, self.began]);
        }
        Ok(snapshot)
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        self.check_running()?;
        // Taking the snapshots back lets go of their meshes, and that too is to be waited for.
        if let Ok(Some(snapshot)) = self.handoff.take(true, None) {
            self.handoff.discard(snapshot);
        }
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
        Stats {
            meshes,
            effects,
            textures,
            buffers,
            application_thread: self.time,
            ..self.status.lock().stats.clone()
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
        self.resources.submit_changes(&mut snapshot.changes);
        let submitted = self.handoff.submit(snapshot);
        let now = Instant::now();
        self.time.add(now - self.began, Duration::ZERO);
        self.timeline.add(Kind::ApplicationWork, "build a frame", [self.began, now]);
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
