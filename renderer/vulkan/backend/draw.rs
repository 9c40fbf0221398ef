//! The steps of a frame.

use std::time::{Duration, Instant};

use super::Backend;
use crate::renderer::data::TextureFormat;
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{Snapshot, Work};
use crate::renderer::pacing::Presented;
use crate::renderer::plan::{Batch, Pass, PassInputs, PassResource, Schedule};
use crate::renderer::vulkan::device::{Commands, ImageRef};
use crate::renderer::vulkan::frame::{BindInputs, JobInputs, PassRecorder, RecordInputs};
use crate::renderer::vulkan::resources::{GpuResources, Pipelines};

/// A frame that a window does not show waits for no display, so it takes this long instead.
const HIDDEN_FRAME_TIME: Duration = Duration::from_millis(10);

/// With vsync, a frame takes at least this long where the first window is hidden or [cannot wait](crate::renderer::vulkan::frame::Output::cannot_wait)
/// for its display. Further windows never do.
const UNPACED_FRAME_TIME: Duration = Duration::from_micros(8333);

#[derive(Default)]
pub(crate) struct FrameStats {
    pub draw_commands: usize,
    pub culled: usize,
    pub frames_in_flight: usize,
    /// The batches that were left out or had a stand-in, since their pipelines were not built yet.
    pub not_ready: usize,
    /// The time that it waited for pipelines, and for the GPU or the display.
    pub waits: [Duration; 2],
    /// In the first window, and in any of the others.
    is_shown: [bool; 2],
}

impl Backend {
    /// The render side's work for a frame starts here, before its changes.
    pub fn start_frame_clock(&mut self) {
        self.frame_clock = (Instant::now(), self.waited());
    }

    /// Plans, submits and presents a frame.
    pub fn draw(&mut self, snapshot: &Snapshot) -> Result<FrameStats> {
        let waits = |it: &Self| [it.resources.effects.pipelines.waited, it.waited()];
        let before = waits(self);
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
        let waits = [0, 1].map(|it| waits(self)[it] - before[it]);
        drawn.and_then(|drawn| tidied.map(|()| FrameStats { waits, ..drawn }))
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
        let submission = queue.submit(commands, acquired.map(|it| it.semaphores(wait)))?;
        let submitted = Instant::now();
        self.streams[0].last_use = submission;
        self.readbacks.expect(submission);
        self.scene_jobs.expect((self.streams[0].index, submission), &mut self.planner);
        self.queries.expect(submission, queries);
        if let Some((swapchain, image)) = self.output.swapchain.as_mut().zip(acquired) {
            swapchain.present(image, queue)?;
        }
        self.time_frame(snapshot, submitted, acquired.is_some());
        let in_further =
            self.output.is_shared && self.show_further_windows(snapshot.screen.vsync)?;
        let finished = self.uploader.queue.poll()?;
        let frames_in_flight = self.streams.iter().filter(|it| it.last_use > finished).count();
        Ok(FrameStats {
            draw_commands,
            culled: self.planner.latest().culled,
            frames_in_flight,
            not_ready: self.binder.not_ready,
            waits: <_>::default(),
            is_shown: [acquired.is_some(), in_further],
        })
    }

    /// Tells the pacer of a frame. Without present-wait, all that shows of the display is when the driver lets go.
    fn time_frame(&self, snapshot: &Snapshot, submitted: Instant, is_presented: bool) {
        let Some(timing) = snapshot.timing else { return };
        let (shown, blocked) = (Instant::now(), self.waited() - self.frame_clock.1);
        let rendering = (shown - self.frame_clock.0).saturating_sub(blocked);
        let frame = Presented {
            frame: timing.number,
            work: timing.overslept + (timing.submitted - timing.began) + rendering,
            ready: shown - blocked,
            shown,
            blocked,
            is_exact: false,
            follows_pause: timing.follows_pause,
        };
        let has_vsync = is_presented && snapshot.screen.vsync && !self.output.cannot_wait();
        if let Some(swapchain) = self.output.swapchain.as_ref().filter(|_| has_vsync) {
            if swapchain.time(frame, [timing.began, submitted]) {
                return;
            }
            self.pacing.observe(frame);
        }
        self.pacing.note_input_age(shown - timing.began, false);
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
    pub(in crate::renderer::vulkan) fn prepare(
        &mut self,
        snapshot: &Snapshot,
        may_dispatch: bool,
    ) -> Result<()> {
        self.follow_meshes();
        self.poll_pipelines();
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
        if snapshot.view_inputs.iter().any(|it| it.lighting_parts != 0) {
            self.resources.prepare_lighting(&mut self.uploader)?;
        }
        self.uploader.flush()?;

        self.streams.rotate_left(1);
        let (streams, resources) = (&mut self.streams[0], &mut self.resources);
        self.uploader.queue.wait_for(streams.last_use)?;
        streams.trim(streams.last_use);
        let device = &self.uploader.device;
        resources.enter_sprites(&snapshot.sprites.materials, device);
        let plan = self.planner.plan(snapshot, resources.records());
        log::trace!("drawing {} draws in {} batches", plan.order.len(), plan.batches.len());
        let Pipelines { workers, always_waits, .. } = &mut resources.effects.pipelines;
        let gather =
            (may_dispatch.then_some(&mut self.gather), (!*always_waits).then_some(workers));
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
    pub(in crate::renderer::vulkan) fn schedule(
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

    pub(in crate::renderer::vulkan) fn recorder<'a>(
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
}
