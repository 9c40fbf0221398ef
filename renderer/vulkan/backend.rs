//! One device, and all that lives on it. [`Backend::draw`] is the way of a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::adapter::Adapter;
use super::bindings::{Binder, Sources};
use super::device::Device;
use super::effects::Effects;
use super::frozen::FrozenBuffers;
use super::geometry::{Geometry, Transfers};
use super::host::Host;
use super::output::Output;
use super::pass::Pass;
use super::pipelines::Pipelines;
use super::queue::Queue;
use super::readback::Readbacks;
use super::record::{self, Scene};
use super::streams::Streams;
use super::textures::Textures;
use super::timer::Timer;
use super::upload::Uploader;
use crate::renderer::data::{Blend, Error, Footprint, PoolUse, Result, TextureFormat};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Batch, FRAMES_IN_FLIGHT, Planner, Records};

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
    pub(super) queue: Queue,
    pub(super) uploader: Uploader,
    pub(super) geometry: Geometry,
    pub(super) last_frame: Instant,
    pub(super) frozen: FrozenBuffers,
    pub(super) textures: Textures,
    pub(super) effects: Effects,
    pub(super) planner: Planner,
    pub(super) binder: Binder,
    /// Used in turn. The first is the next frame's.
    pub(super) streams: Vec<Streams>,
    pub(super) output: Output,
    pub(super) readbacks: Readbacks,
    pub(super) timer: Timer,
    pub(super) device: Arc<Device>,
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

    pub fn max_texture_size(&self) -> u32 {
        self.device.adapter.max_texture_size()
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
    pub(super) fn prepare(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Self { queue, geometry, textures, effects, binder, output, .. } = self;
        self.streams.rotate_left(1);
        let streams = &mut self.streams[0];
        queue.wait_for(streams.last_use)?;
        let version = geometry.version + effects.version;
        let (meshes, sides) = (geometry.records(), geometry.sides());
        let records = Records { meshes, sides, effects: effects.records(), version };
        let plan = self.planner.plan(snapshot, records, streams.room_for_instances(snapshot)?);
        log::trace!("drawing {} draws in {} batches", plan.order.len(), plan.batches.len());
        let (sets, window) = (&mut streams.texture_sets, output.formats());
        sets.reset()?;
        binder.bind(snapshot, plan, Sources { effects, textures, sets, window });
        streams.fill(snapshot, plan, binder)
    }

    /// Keeps track of the sRGB targets whose colours are multiplied by their alpha, for read-backs.
    fn note_blending(&mut self, snapshot: &Snapshot) {
        let plan = self.planner.latest();
        for &number in &plan.sequence {
            let view = &snapshot.views[number];
            let target =
                view.targets.color.as_ref().filter(|it| it.format() == TextureFormat::Srgba8);
            let Some(texture) = target.and_then(|it| self.textures.get_mut(it.block().slot)) else {
                continue;
            };
            let size = texture.shape.size;
            let is_cleared = view.background.is_some() && view.area(size) == size.into();
            let blends =
                |it: &Batch| self.effects.pipelines.data(it.state.pipeline).blend != Blend::Opaque;
            texture.is_premultiplied = texture.is_premultiplied && !is_cleared
                || view.background.is_some_and(|it| 0.0 < it.a && it.a < 1.0)
                || plan.batches[plan.views[number].clone()].iter().any(blends)
                || !plan.sprites.views[number].is_empty();
        }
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
        self.note_blending(snapshot);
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

    pub(super) fn settle_pool(&mut self) -> Result<()> {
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
