//! One device, and all that lives on it. [`Backend::draw`] has the steps of a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::debug::QueryReader;
use super::device::{Adapter, Commands, Device, Host, ImageRef, Semaphores, Uploader, open_best};
use super::frame::{
    BindInputs, Binder, FurtherWindows, JobInputs, Output, PassRecorder, Readbacks, RecordInputs,
    SceneJobs, Streams, Swapchain, TransientImages, gather_shader,
};
use super::resources::{BuiltInCompute, GpuResources, Pipelines};
use crate::renderer::data::{GpuInfo, PoolUse, SceneCounts, TextureFormat};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{Snapshot, Work};
use crate::renderer::plan::{Batch, Pass, PassInputs, PassResource, Planner, Scenes, Schedule};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::records::LightBlock;
use crate::renderer::resources::{Change, Source};
use crate::renderer::util::{Footprint, footprint, least_room};

/// With no frame for this long, the pool frees what it was keeping for the next ones to free.
const POOL_REST: Duration = Duration::from_secs(1);

/// A frame that a window does not show waits for no display, so it takes this long instead.
const HIDDEN_FRAME_TIME: Duration = Duration::from_millis(10);

/// With vsync, a frame takes at least this long where the first window is hidden or [cannot wait](Output::cannot_wait)
/// for its display. Further windows never do.
const UNPACED_FRAME_TIME: Duration = Duration::from_micros(8333);

/// How often to look at the GPU when no frames come but something is waiting for it to finish.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// How often to ask a further window that has missed the last frame for an image.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(crate) struct FrameStats {
    pub draw_commands: usize,
    pub culled: usize,
    pub frames_in_flight: usize,
    /// In the first window, and in any of the others.
    is_shown: [bool; 2],
}

pub(crate) struct Backend {
    // First, because dropping it waits for the GPU, which makes the rest safe to drop.
    pub(super) uploader: Uploader,
    pub(super) resources: GpuResources,
    last_frame: Instant,
    pub(super) planner: Planner,
    schedule: Schedule<Pass>,
    pub(super) binder: Binder,
    /// Used in turn. The first is the next frame's.
    pub(super) streams: Vec<Streams>,
    gather: BuiltInCompute,
    pub(super) scene_jobs: SceneJobs,
    transients: TransientImages,
    pub(super) output: Output,
    further_windows: FurtherWindows,
    readbacks: Readbacks,
    queries: QueryReader,
}
footprint!(Backend: uploader, resources, planner, schedule, binder, streams, scene_jobs, transients);

impl Backend {
    /// The main memory that it points to after an empty frame, with so many buffers and images.
    pub fn least_bytes(allocations: usize) -> usize {
        Device::footprint_with([allocations; 2]).reserved
            + FRAMES_IN_FLIGHT * size_of::<Streams>()
            + 2 * least_room::<Commands>()
            + TransientImages::LEAST_BYTES
            + Schedule::<Pass>::LEAST_BYTES
            + LightBlock::MAX_BYTES
    }

    /// Makes no call that could wait for the window's event loop.
    pub fn new(host: &Host) -> Result<Self> {
        let (instance, surface) = host.connect()?;
        let adapters = Adapter::list(&instance, surface.as_deref())?;
        open_best(adapters, host.config.gpu.as_deref(), |adapter| {
            let device = Arc::new(Device::new(instance.clone(), adapter, surface.is_some())?);
            let swapchain = surface
                .clone()
                .map(|it| Swapchain::new(&device, it, &host.window_size, &host.validation_errors));
            Self::on(&device, swapchain.transpose()?, host)
        })
    }

    fn on(device: &Arc<Device>, swapchain: Option<Swapchain>, host: &Host) -> Result<Self> {
        let Host { config, timeline, .. } = host;
        let output =
            Output::new(swapchain, device.adapter.samples(config.samples), host.is_wayland());
        let pipelines = Pipelines::new(device, config.pipeline_cache.as_deref())?;
        let streams = (0..FRAMES_IN_FLIGHT)
            .map(|index| Streams::new(device, index, *pipelines.layouts.blocks));

        Ok(Self {
            uploader: Uploader::new(device, timeline)?,
            streams: streams.collect::<Result<_>>()?,
            resources: GpuResources::new(config.pool, pipelines),
            last_frame: Instant::now(),
            planner: Planner::default(),
            schedule: Schedule::default(),
            binder: Binder::new(device),
            gather: gather_shader(),
            scene_jobs: SceneJobs::new(),
            transients: TransientImages::default(),
            output,
            readbacks: Readbacks::default(),
            further_windows: FurtherWindows::new(host),
            queries: QueryReader::new(device, timeline),
        })
    }

    pub fn device_name(&self) -> &str {
        &self.uploader.device.adapter.name
    }

    pub fn gpu(&self) -> &GpuInfo {
        &self.uploader.device.adapter.info
    }

    /// A resource that fails to be made draws nothing.
    pub fn apply(&mut self, change: &Change, constants: &[u8]) -> Result<()> {
        if let Change::Checkpoint(_) = change {
            self.transients.trim(0, &mut self.uploader);
            return self.wait_idle().and_then(|()| self.resources.pool.trim(&mut self.uploader));
        }
        let applied =
            self.resources.apply(change, constants, self.output.formats(), &mut self.uploader);
        self.follow_meshes();
        let (scenes, records) = (&mut self.planner.scenes, &self.resources.records());
        match *change {
            Change::Set { slot, source: Source::Scene(ref source) } => scenes.add(slot, source),
            Change::Set { slot, source: Source::Effect(_) } => scenes.follow_effect(slot, records),
            Change::Drop(id) => scenes.forget(id),
            Change::EditScene { slot, ref bytes } => {
                scenes.edit(slot, &constants[bytes.clone()], records);
                return self.upload_scene(slot);
            }
            _ => {}
        }
        applied
    }

    /// Tells the scenes of the meshes that have been replaced or moved.
    fn follow_meshes(&mut self) {
        while let Some(slot) = self.resources.pool.changed.pop() {
            self.planner.scenes.follow_mesh(slot, &self.resources.records());
        }
    }

    /// Plans a scene, and writes its buffer unless patches will do.
    fn upload_scene(&mut self, slot: u32) -> Result<()> {
        let mut buffers = std::mem::take(&mut self.resources.scenes);
        let records = &self.resources.records();
        let scene = self.planner.scenes.update(slot, records);
        let uploaded = buffers
            .upload((slot, scene), records, &mut self.uploader)
            .map_err(|it| it.about(scene.label.clone()));
        self.resources.scenes = buffers;
        uploaded
    }

    /// The objects of all scenes, for the device that replaces this one.
    pub fn take_scenes(&mut self) -> Scenes {
        std::mem::take(&mut self.planner.scenes)
    }

    /// Once it has all other resources.
    pub fn set_scenes(&mut self, mut scenes: Scenes) {
        scenes.follow_device();
        self.planner.scenes = scenes;
    }

    pub fn scene_counts(&self) -> SceneCounts {
        self.scene_jobs.counts
    }

    /// Plans, submits and presents a frame.
    pub fn draw(&mut self, snapshot: &Snapshot) -> Result<FrameStats> {
        self.output.is_shared = !self.further_windows.is_empty();
        self.schedule.clear();
        let drawn = self.try_draw(snapshot).inspect_err(|_| self.readbacks.abandon());
        if drawn.as_ref().is_err_and(Error::is_fatal) {
            return drawn;
        }
        let [in_first, in_further] = drawn.as_ref().map_or([false; 2], |drawn| drawn.is_shown);
        if self.output.swapchain.is_some() && !in_first && !in_further {
            self.uploader.queue.blocked(|_| std::thread::sleep(HIDDEN_FRAME_TIME));
        } else if snapshot.screen.vsync && (self.output.cannot_wait() || in_further && !in_first) {
            let rest = UNPACED_FRAME_TIME.saturating_sub(self.last_frame.elapsed());
            self.uploader.queue.blocked(|_| std::thread::sleep(rest));
        }
        snapshot
            .pool_reads
            .iter()
            .for_each(|request| _ = request.try_send(self.resources.pool.map()));
        let tidied = self.resources.pool.end_frame(&mut self.uploader);
        self.last_frame = Instant::now();
        drawn.and_then(|drawn| tidied.map(|()| drawn))
    }

    fn try_draw(&mut self, snapshot: &Snapshot) -> Result<FrameStats> {
        self.uploader.flush()?;
        let expected = self.output.expected(snapshot);
        let has_targets = snapshot.views.iter().any(|view| !view.targets.is_window());
        let Snapshot { passes, texture_reads, buffer_reads, query_reads, time_reads, .. } =
            snapshot;
        let others = [
            passes.len(),
            texture_reads.len(),
            buffer_reads.len(),
            query_reads.len(),
            time_reads.len(),
        ];
        if expected.is_none() && !has_targets && others == [0; 5] {
            return Ok(FrameStats::default());
        }

        // What may run out of memory comes first, while the frame can still be given up cleanly.
        self.prepare(snapshot, true)?;
        self.schedule(snapshot, |schedule, inputs| schedule.plan(inputs, expected))?;
        self.track_premultiplied(snapshot);
        self.readbacks.prepare(
            &self.uploader.device,
            snapshot,
            &self.resources,
            self.output.format,
        )?;
        let queries = self.queries.prepare(snapshot, self.planner.latest())?;
        let commands = self.uploader.queue.begin()?;
        let wait = *self.streams[0].image_acquired;
        let (window, acquired) = self.output.acquire(snapshot, wait, &mut self.uploader.queue)?;
        if window != expected {
            // An image may be in hand now, and cannot be given back.
            self.schedule(snapshot, |schedule, inputs| schedule.plan(inputs, window))
                .map_err(Error::fatal)?;
        }

        queries.iter().for_each(|it| it.reset(&commands));
        self.streams[0].instances.record(&commands, &self.gather);
        self.scene_jobs.record_patches(&commands);
        let mut recorder = self.recorder(&commands, snapshot, acquired.map(|it| it.image));
        recorder.inputs.queries = queries.as_ref();
        let draw_commands = recorder.record();
        queries.iter().for_each(|it| it.finish(&commands));
        self.scene_jobs.record_counts(&commands);

        let queue = &mut self.uploader.queue;
        let submission =
            queue.submit(commands, acquired.map(|it| Semaphores { wait, signal: it.drawn }))?;
        self.streams[0].last_use = submission;
        self.readbacks.expect(submission);
        self.scene_jobs.expect((self.streams[0].index, submission), &mut self.planner);
        self.queries.expect(submission, queries);
        if let Some((swapchain, image)) = self.output.swapchain.as_mut().zip(acquired) {
            swapchain.present(image, queue)?;
        }
        let in_further =
            self.output.is_shared && self.show_further_windows(snapshot.screen.vsync)?;
        let finished = self.uploader.queue.poll()?;
        let frames_in_flight = self.streams.iter().filter(|it| it.last_use > finished).count();
        Ok(FrameStats {
            draw_commands,
            culled: self.planner.latest().culled,
            frames_in_flight,
            is_shown: [acquired.is_some(), in_further],
        })
    }

    /// Returns whether any took its picture.
    fn show_further_windows(&mut self, vsync: bool) -> Result<bool> {
        let Self { further_windows, resources, uploader, binder, .. } = self;
        for written in self.schedule.written() {
            if let PassResource::Texture(slot) = written
                && let Some(window) = resources.textures.get(slot).and_then(|it| it.window)
            {
                match further_windows.note_written(window, slot, uploader) {
                    Err(error) if error.is_fatal() => return Err(error),
                    noted => binder.fault = binder.fault.take().or(noted.err()),
                }
            }
        }
        further_windows.vsync = vsync;
        further_windows.show(resources, uploader, &mut binder.fault)
    }

    /// The slots of the buffers that the last frame wrote, some of them many times.
    pub fn written_buffers(&self) -> impl Iterator<Item = u32> {
        self.schedule
            .written()
            .filter_map(|it| if let PassResource::Buffer(slot) = it { Some(slot) } else { None })
    }

    /// Plans a frame's batches, and writes what the GPU will read into the next streams. If it
    /// `may_dispatch`, gathering their instances and culling their scenes may be left to the GPU.
    pub(super) fn prepare(&mut self, snapshot: &Snapshot, may_dispatch: bool) -> Result<()> {
        self.follow_meshes();
        let adapter = &self.uploader.device.adapter;
        self.planner.scenes.most_culled_bytes =
            if may_dispatch { adapter.most_culled_bytes() } else { 0 };
        for scene in &snapshot.scenes {
            match self.upload_scene(scene.scene.slot()) {
                Err(error @ Error::OutOfMemory { .. }) => {
                    _ = self.binder.fault.get_or_insert(error)
                }
                uploaded => uploaded?,
            }
        }
        self.uploader.flush()?;

        self.streams.rotate_left(1);
        let (streams, resources) = (&mut self.streams[0], &mut self.resources);
        self.uploader.queue.wait_for(streams.last_use)?;
        let device = &self.uploader.device;
        resources.enter_sprites(&snapshot.sprites.materials, device);
        let plan = self.planner.plan(snapshot, resources.records());
        log::trace!("drawing {} draws in {} batches", plan.order.len(), plan.batches.len());
        let gather = may_dispatch.then_some(&mut self.gather);
        streams.instances.write(device, (&snapshot.draws, &plan.order), gather)?;
        let (table, window) = ((streams.index, &mut streams.texture_table), self.output.formats());
        self.binder.bind(snapshot, plan, BindInputs { resources, table, window });
        streams.fill(snapshot, plan, &self.binder, &mut resources.effects.materials)?;
        let (planner, index, window_samples) =
            (&self.planner, streams.index, window.samples.as_raw());
        self.scene_jobs.prepare(
            &JobInputs { snapshot, planner, resources, index, window_samples },
            &mut self.uploader,
        )
    }

    /// Plans passes of the prepared frame, and makes their transient images.
    pub(super) fn schedule(
        &mut self,
        snapshot: &Snapshot,
        declare: impl FnOnce(&mut Schedule<Pass>, PassInputs),
    ) -> Result<()> {
        let (frame, is_bound) =
            ((snapshot, self.planner.latest()), &|step| self.binder.is_bound(step));
        self.resources
            .with_pass_inputs(frame, is_bound, |inputs| declare(&mut self.schedule, inputs));
        self.transients.provide(&self.schedule.uses, self.output.format, &mut self.uploader)
    }

    pub(super) fn recorder<'a>(
        &'a self,
        commands: &'a Commands,
        snapshot: &'a Snapshot,
        swapchain: Option<ImageRef>,
    ) -> PassRecorder<'a> {
        let Self { resources, binder, schedule, transients, readbacks, .. } = self;
        let (plan, streams) = (self.planner.latest(), &self.streams[0]);
        let inputs = RecordInputs {
            snapshot,
            plan,
            scenes: &self.planner.scenes,
            scene_jobs: &self.scene_jobs,
            binder,
            resources,
            streams,
            queries: None,
            one_by_one: None,
        };
        PassRecorder { commands, schedule, inputs, transients, swapchain, readbacks }
    }

    /// Keeps track of the sRGB targets whose colours are multiplied by their alpha, for read-backs.
    fn track_premultiplied(&mut self, snapshot: &Snapshot) {
        let (plan, GpuResources { textures, effects, .. }) =
            (self.planner.latest(), &mut self.resources);
        let mut done = 0;
        for &number in &plan.sequence {
            let view = &snapshot.views[number];
            let due = snapshot.passes_before(view);
            for pass in &snapshot.passes[std::mem::replace(&mut done, due)..due] {
                if let Work::CopyTexture { from, to, .. } = &pass.work {
                    let brought = textures
                        .get(from.0.block().place.root)
                        .is_some_and(|it| it.is_premultiplied);
                    let Some(whole) = textures.get_mut(to.0.block().place.root) else { continue };
                    let is_replaced =
                        whole.shape == to.0.shape() && to.1 == whole.shape.size.into();
                    whole.is_premultiplied = whole.is_premultiplied && !is_replaced
                        || brought && whole.shape.format == TextureFormat::Srgba8;
                }
            }
            for target in view.targets.colors().filter(|it| it.format() == TextureFormat::Srgba8) {
                let Some(whole) = textures.get_mut(target.block().place.root) else { continue };
                let is_cleared = view.background.is_some()
                    && whole.shape == target.shape()
                    && view.area(target.size()) == target.size().into();
                let blends = |it: &Batch| effects.pipelines.data(it.state.pipeline).blends();
                whole.is_premultiplied = whole.is_premultiplied && !is_cleared
                    || view.background.is_some_and(|it| 0.0 < it.a && it.a < 1.0)
                    || plan.batches_of(number).iter().any(blends)
                    || !plan.sprite_batches_of(number).is_empty();
            }
        }
    }

    /// Sends pending uploads, then frees and delivers whatever the GPU has finished with.
    pub fn poll(&mut self) -> Result<()> {
        self.uploader.flush()?;
        let finished = self.uploader.queue.poll()?;
        if self.last_frame.elapsed() > POOL_REST {
            self.resources.pool.trim(&mut self.uploader)?;
        }
        if self.uploader.drop_retired(finished) {
            self.resources.effects.pipelines.collect();
        }
        if self.last_frame.elapsed() > RETRY_INTERVAL {
            self.further_windows.show(
                &self.resources,
                &mut self.uploader,
                &mut self.binder.fault,
            )?;
        }
        self.further_windows.collect(&mut self.uploader)?;
        self.scene_jobs.count(finished);
        self.queries.deliver(finished);
        self.readbacks.deliver(finished)
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        self.uploader.flush()?;
        self.uploader.queue.wait_for(self.uploader.queue.submitted())?;
        self.poll()
    }

    /// How long it is until [`Self::poll`] may have something to free or deliver.
    pub fn idle_timeout(&self) -> Duration {
        if self.has_readbacks() || self.uploader.has_retired() {
            POLL_INTERVAL
        } else if self.further_windows.is_any_due() {
            RETRY_INTERVAL
        } else if self.resources.pool.is_retiring() {
            POOL_REST
        } else {
            Duration::MAX
        }
    }

    pub fn abandon_readbacks(&mut self) {
        self.readbacks.abandon_all();
        self.queries.abandon();
    }

    pub fn has_readbacks(&self) -> bool {
        !self.readbacks.is_empty() || self.queries.has_requests()
    }

    /// The time spent so far waiting for the GPU and the display.
    pub fn waited(&self) -> Duration {
        self.uploader.queue.waited
    }

    /// Why a batch was left out of a frame, if one was.
    pub fn take_fault(&mut self) -> Option<Error> {
        self.binder.fault.take()
    }

    pub fn pipeline_count(&self) -> usize {
        self.resources.effects.pipelines.count()
    }

    pub fn pool_use(&self) -> PoolUse {
        self.resources.pool.totals()
    }

    /// GPU memory now, and the most that was ever reserved.
    pub fn gpu_footprint(&self) -> (Footprint, usize) {
        self.uploader.device.gpu_footprint()
    }

    /// Destroys everything, and checks that nothing was left.
    pub fn close(self) -> Result<()> {
        if let Err(error) = self.resources.effects.pipelines.cache.save() {
            log::warn!("the pipeline cache was not saved: {error}");
        }
        let device = self.uploader.device.clone();
        drop(self);
        let (bytes, holders) = (device.allocated_bytes(), Arc::strong_count(&device) - 1);
        drop(device);
        if bytes > 0 || holders > 0 {
            let cause = format!("{holders} objects and {bytes} bytes were left allocated");
            return Err(Error::Vulkan { action: "shutting down", cause });
        }
        Ok(())
    }
}
