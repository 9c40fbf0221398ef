//! Executes plans on Vulkan 1.3. All that it holds is a cache of the resources' sources.
//!
//! | Start-up       |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `host`         | what outlives a lost device                           |
//! | `instance`     | the loader and the instance                           |
//! | `validation`   | the validation layer's findings                       |
//! | `adapter`      | which GPU                                             |
//! | `device`       | the device, and Rust owners for its objects           |
//! | `memory`       | memory and buffers                                    |
//! | `image`        | images and their views                                |
//! | `queue`        | numbered submissions, and which have finished         |
//!
//! | Resources      |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `changes`      | applies the change log to the rest of these           |
//! | `upload`       | the staging ring                                      |
//! | `geometry`     | the vertex pool's buffers and copies                  |
//! | `frozen`       | frozen queues' buffers                                |
//! | `textures`     | textures and targets                                  |
//! | `texels`       | clearing an image, and making its mipmaps             |
//! | `samplers`     | samplers                                              |
//! | `effects`      | effects' records, constants and textures              |
//! | `pipelines`    | the pipelines that effects share                      |
//! | `pipeline`     | building one                                          |
//! | `layouts`      | the descriptor sets of the shader interface           |
//! | `cache`        | compiled pipelines, on disk                           |
//!
//! | A frame        |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `bindings`     | what each batch binds                                 |
//! | `descriptors`  | descriptor sets that last a frame                     |
//! | `streams`      | constants, instances and commands, in mapped memory   |
//! | `output`       | where the picture goes: a window, or a canvas         |
//! | `swapchain`    | the window's images                                   |
//! | `pass`         | a run of views on one target, and its barriers        |
//! | `record`       | the plan as Vulkan commands                           |
//! | `barrier`      | how an image passes from one use to the next          |
//! | `readback`     | screenshots and textures, on their way back           |
//!
//! | Looking inside |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `timer`        | the GPU's time for each view                          |
//! | `fetch`        | what a capture needs, and only the GPU has            |
//! | `probe`        | which draws reach which pixels                        |
//!
//! Each Vulkan object is owned by a value that destroys it. Nothing is dropped while the GPU may
//! use it: it waits for its submission's number to finish, or for the whole queue.
#![allow(unsafe_code)]

mod adapter;
mod barrier;
mod bindings;
mod cache;
mod changes;
mod descriptors;
mod device;
mod effects;
#[cfg(feature = "capture")]
mod fetch;
mod frozen;
mod geometry;
mod host;
mod image;
mod instance;
mod layouts;
mod memory;
mod output;
mod pass;
mod pipeline;
mod pipelines;
#[cfg(feature = "capture")]
mod probe;
mod queue;
mod readback;
mod record;
mod samplers;
mod streams;
mod swapchain;
mod texels;
mod textures;
mod timer;
mod upload;
mod validation;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use self::adapter::Adapter;
use self::bindings::{Binder, Sources};
use self::device::Device;
use self::effects::Effects;
use self::frozen::FrozenBuffers;
use self::geometry::{Geometry, Transfers};
use self::output::Output;
use self::pass::Pass;
use self::pipelines::Pipelines;
use self::queue::Queue;
use self::readback::Readbacks;
use self::record::Scene;
use self::streams::Streams;
use self::textures::Textures;
use self::timer::Timer;
use self::upload::Uploader;
use super::data::{Error, Footprint, PoolUse, Result};
use super::frame::Snapshot;
use super::plan::{FRAMES_IN_FLIGHT, Planner, Records};

pub(crate) use self::host::{Host, Settings, Window};
#[cfg(feature = "fault-seam")]
pub use self::instance::intercept_vulkan;
pub(crate) use self::streams::{CONSTANTS_TAIL, MIN_STREAM_BYTES};
pub(crate) use self::upload::STAGING_BYTES;
#[cfg(feature = "capture")]
pub(crate) use self::{
    probe::{Prober, Sweep},
    record::Item,
};

/// With no frame for this long, the pool frees what it was keeping for the next ones to free.
const POOL_REST: Duration = Duration::from_secs(1);

/// A frame that a window does not show waits for no display, so it takes this long instead.
const UNSEEN_FRAME: Duration = Duration::from_millis(10);

/// How often to look at the GPU when no frames come but something is waiting for it to finish.
const SETTLE_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(crate) struct Drawn {
    pub draw_commands: usize,
    pub culled: usize,
    pub frames_in_flight: usize,
    is_shown: bool,
}

pub(crate) struct Backend {
    // First, because dropping it waits for the GPU, which makes the rest safe to drop.
    queue: Queue,
    uploader: Uploader,
    geometry: Geometry,
    last_frame: Instant,
    frozen: FrozenBuffers,
    textures: Textures,
    effects: Effects,
    planner: Planner,
    binder: Binder,
    /// Used in turn. The first is the next frame's.
    streams: Vec<Streams>,
    output: Output,
    readbacks: Readbacks,
    timer: Timer,
    device: Arc<Device>,
}

impl Backend {
    /// Makes no call that could wait for the window's event loop.
    pub fn new(Host { surface, instance, findings, settings }: &Host) -> Result<Self> {
        let adapter = Adapter::choose(instance, surface.as_deref(), settings.gpu.as_deref())?;
        let device = Arc::new(Device::new(instance.clone(), adapter, surface.is_some())?);
        let output = Output::new(&device, surface.clone(), settings.samples, findings)?;
        let pipelines = Pipelines::new(&device, settings.pipeline_cache.as_deref())?;
        let streams =
            (0..FRAMES_IN_FLIGHT).map(|_| Streams::new(&device, *pipelines.layouts.blocks));
        Ok(Self {
            queue: Queue::new(&device, &settings.timeline),
            uploader: Uploader::new(&device)?,
            geometry: Geometry::new(settings.pool),
            last_frame: Instant::now(),
            frozen: FrozenBuffers::default(),
            textures: Textures::new(&device),
            streams: streams.collect::<Result<_>>()?,
            effects: Effects::new(pipelines),
            planner: Planner::default(),
            binder: Binder::new(&device),
            output,
            readbacks: Readbacks::default(),
            timer: Timer::new(&device, &settings.timeline),
            device,
        })
    }

    pub fn device_name(&self) -> &str {
        &self.device.adapter.name
    }

    pub fn max_side(&self) -> u32 {
        self.device.adapter.max_side()
    }

    /// Plans, submits and presents a frame.
    pub fn draw(&mut self, snapshot: &Snapshot) -> Result<Drawn> {
        let drawn = self.try_draw(snapshot).inspect_err(|_| self.readbacks.abandon());
        if drawn.as_ref().is_err_and(Error::is_fatal) {
            return drawn;
        }
        let Self { geometry, device, uploader, queue, .. } = self;
        if self.output.has_window() && !drawn.as_ref().is_ok_and(|drawn| drawn.is_shown) {
            queue.blocked(|_| std::thread::sleep(UNSEEN_FRAME));
        }
        snapshot.pool_reads.iter().for_each(|request| _ = request.try_send(geometry.map()));
        let tidied = geometry.end_frame(&mut Transfers { device, uploader, queue });
        self.last_frame = Instant::now();
        drawn.and_then(|drawn| tidied.map(|()| drawn))
    }

    /// Plans a frame, and writes what the GPU will read into the next streams.
    fn prepare(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Self { queue, geometry, textures, effects, binder, output, .. } = self;
        self.streams.rotate_left(1);
        let streams = &mut self.streams[0];
        queue.wait_for(streams.last_use)?;
        let version = geometry.version + effects.version;
        let records = Records { meshes: geometry.records(), effects: effects.records(), version };
        let plan = self.planner.plan(snapshot, records, streams.room_for_instances(snapshot)?);
        log::trace!("drawing {} draws in {} batches", plan.order.len(), plan.batches.len());
        let (sets, window) = (&mut streams.texture_sets, output.formats());
        sets.reset()?;
        binder.bind(snapshot, plan, Sources { effects, textures, sets, window });
        streams.fill(snapshot, plan, binder)
    }

    fn try_draw(&mut self, snapshot: &Snapshot) -> Result<Drawn> {
        self.uploader.flush(&mut self.queue)?;
        let (screen, capture) = (snapshot.screen, !snapshot.screenshots.is_empty());
        let is_seen = !screen.minimised || capture;
        let has_targets = snapshot.views.iter().any(|view| !view.targets.is_window());
        if !is_seen && !has_targets && snapshot.texture_reads.is_empty() {
            return Ok(Drawn::default());
        }

        // What may run out of memory comes first, while the frame can still be given up cleanly.
        self.prepare(snapshot)?;
        let Self { queue, geometry, frozen, textures, binder, output, readbacks, .. } = self;
        let (plan, streams) = (self.planner.latest(), &mut self.streams[0]);
        readbacks.prepare(&self.device, snapshot, textures, output.format)?;
        let timing = self.timer.prepare(snapshot)?;
        let commands = queue.begin()?;
        let begin = || output.begin(screen, capture, *streams.image_acquired, queue);
        let target = is_seen.then(begin).transpose()?.flatten();

        timing.iter().for_each(|stamps| stamps.reset(&commands));
        let (stamps, one_by_one) = (timing.as_ref(), None);
        let scene = Scene { snapshot, plan, binder, geometry, frozen, streams, stamps, one_by_one };
        let mut draw_commands = 0;
        for views in plan.passes(snapshot) {
            let targets = &snapshot.views[views[0]].targets;
            if let Some(pass) = Pass::of(targets, textures) {
                draw_commands += record::pass(&commands, &pass, views, &scene);
            } else if let Some(target) = target.as_ref().filter(|_| targets.is_window()) {
                draw_commands += record::pass(&commands, &target.pass, views, &scene);
                target.record_finish(&commands, readbacks);
            }
        }
        readbacks.record_textures(&commands);
        timing.iter().for_each(|stamps| stamps.finish(&commands));

        streams.last_use =
            queue.submit(commands, target.as_ref().and_then(|it| it.semaphores()))?;
        readbacks.expect(streams.last_use);
        self.timer.expect(streams.last_use, timing);
        let is_shown = target.as_ref().is_some_and(|it| it.semaphores().is_some());
        target.map_or(Ok(()), |target| output.present(&target, queue))?;
        let finished = queue.poll()?;
        let frames_in_flight = self.streams.iter().filter(|it| it.last_use > finished).count();
        Ok(Drawn { draw_commands, culled: plan.culled, frames_in_flight, is_shown })
    }

    /// Sends pending uploads, then frees and delivers whatever the GPU has finished with.
    pub fn settle(&mut self) -> Result<()> {
        self.uploader.flush(&mut self.queue)?;
        let finished = self.queue.poll()?;
        if self.last_frame.elapsed() > POOL_REST {
            self.settle_pool()?;
        }
        self.frozen.retire(finished);
        self.textures.retire(finished);
        self.effects.retire(finished);
        self.timer.deliver(finished);
        self.readbacks.deliver(finished)
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        self.uploader.flush(&mut self.queue)?;
        self.queue.wait_for(self.queue.submitted())?;
        self.settle()
    }

    fn settle_pool(&mut self) -> Result<()> {
        let Self { geometry, device, uploader, queue, .. } = self;
        geometry.settle(&mut Transfers { device, uploader, queue })
    }

    /// How long it is until [`Self::settle`] may have something to free or deliver.
    pub fn patience(&self) -> Duration {
        let is_retiring =
            self.textures.is_retiring() || self.effects.is_retiring() || self.frozen.is_retiring();
        if self.owes_pictures() || is_retiring {
            SETTLE_INTERVAL
        } else if self.geometry.is_retiring() {
            POOL_REST
        } else {
            Duration::MAX
        }
    }

    pub fn abandon_readbacks(&mut self) {
        self.readbacks.abandon_all();
    }

    pub fn owes_pictures(&self) -> bool {
        !self.readbacks.is_empty()
    }

    /// The time spent so far waiting for the GPU and the display.
    pub fn waited(&self) -> Duration {
        self.queue.waited
    }

    /// Why a batch was left out of a frame, if one was.
    pub fn take_fault(&mut self) -> Option<Error> {
        self.binder.fault.take()
    }

    pub fn pipeline_count(&self) -> usize {
        self.effects.pipelines.count()
    }

    pub fn pool_use(&self) -> PoolUse {
        self.geometry.totals()
    }

    pub fn cpu_footprint(&self) -> Footprint {
        self.geometry.footprint()
            + self.textures.footprint()
            + self.effects.footprint()
            + self.planner.footprint()
            + self.binder.footprint()
    }

    /// GPU memory now, and the most that was ever reserved.
    pub fn gpu_footprint(&self) -> (Footprint, usize) {
        self.device.footprint()
    }

    /// Destroys everything, and checks that nothing was left.
    pub fn close(self) -> Result<()> {
        if let Err(error) = self.effects.pipelines.cache.save() {
            log::warn!("the pipeline cache was not saved: {error}");
        }
        let device = self.device.clone();
        drop(self);
        let (bytes, holders) = (device.allocated_bytes(), Arc::strong_count(&device) - 1);
        drop(device);
        if bytes > 0 || holders > 0 {
            let cause = format!("{holders} objects and {bytes} bytes were left allocated");
            return Err(Error::Vulkan { doing: "shutting down", cause });
        }
        Ok(())
    }
}

/// Turns a Vulkan result into ours, saying what was being done.
trait Doing<T> {
    fn doing(self, doing: &'static str) -> Result<T>;
}

impl<T> Doing<T> for Result<T, vk::Result> {
    fn doing(self, doing: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { doing },
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::WindowLost,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::out_of_memory(doing)
            }
            _ => Error::Vulkan { doing, cause: format!("{code:?}") },
        })
    }
}
