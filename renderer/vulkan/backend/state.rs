//! What lives on one device, from its opening to its closing, and what is done for it between frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::renderer::data::{GpuInfo, MemoryBudget, PoolUse, SceneCounts};
use crate::renderer::error::{Error, Result};
use crate::renderer::pacing::Pacing;
use crate::renderer::plan::{Pass, Planner, Schedule};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::records::LightBlock;
use crate::renderer::util::{Footprint, footprint, least_room};
use crate::renderer::vulkan::debug::QueryReader;
use crate::renderer::vulkan::device::{Adapter, Commands, Device, Host, Uploader, open_best};
use crate::renderer::vulkan::frame::{
    Binder, FurtherWindows, Output, Readbacks, SceneJobs, Streams, Swapchain, TransientImages,
    gather_shader,
};
use crate::renderer::vulkan::resources::{BuiltInCompute, GpuResources, Pipelines};

/// With no frame for this long, the pool frees what it was keeping for the next ones to free.
const POOL_REST: Duration = Duration::from_secs(1);

/// How often to look at the GPU when no frames come but something is waiting for it to finish.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// How often to ask a further window that has missed the last frame for an image.
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

pub(crate) struct Backend {
    // First, because dropping it waits for the GPU, which makes the rest safe to drop.
    pub(in crate::renderer::vulkan) uploader: Uploader,
    pub(super) transfer: Option<Uploader>,
    pub(in crate::renderer::vulkan) resources: GpuResources,
    pub(super) last_frame: Instant,
    /// When the render side took up the frame in hand, and how long it had waited by then.
    pub(super) frame_clock: (Instant, Duration),
    pub(super) pacing: Pacing,
    /// Whether an effect has got its last pipeline, since this was last cleared.
    pub has_new_pipelines: bool,
    pub(in crate::renderer::vulkan) planner: Planner,
    pub(super) schedule: Schedule<Pass>,
    pub(in crate::renderer::vulkan) binder: Binder,
    /// Used in turn. The first is the next frame's.
    pub(in crate::renderer::vulkan) streams: Vec<Streams>,
    pub(super) gather: BuiltInCompute,
    pub(in crate::renderer::vulkan) scene_jobs: SceneJobs,
    pub(super) transients: TransientImages,
    pub(in crate::renderer::vulkan) output: Output,
    pub(super) further_windows: FurtherWindows,
    pub(super) readbacks: Readbacks,
    pub(super) queries: QueryReader,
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

    fn on(device: &Arc<Device>, mut swapchain: Option<Swapchain>, host: &Host) -> Result<Self> {
        let Host { config, timeline, pacing, .. } = host;
        swapchain.iter_mut().for_each(|it| it.pacing = Some(pacing.clone()));
        let output =
            Output::new(swapchain, device.adapter.samples(config.samples), host.is_wayland());
        let pipelines =
            Pipelines::new(device, config.pipeline_cache.as_deref(), config.is_deterministic())?;
        let streams = (0..FRAMES_IN_FLIGHT)
            .map(|index| Streams::new(device, index, *pipelines.layouts.blocks));

        Ok(Self {
            uploader: Uploader::new(device, (device.adapter.queue_family, 1), timeline)?,
            transfer: None,
            streams: streams.collect::<Result<_>>()?,
            gather: gather_shader(&pipelines.cache),
            scene_jobs: SceneJobs::new(&pipelines.cache),
            resources: GpuResources::new(config, pipelines),
            last_frame: Instant::now(),
            frame_clock: (Instant::now(), Duration::ZERO),
            pacing: pacing.clone(),
            has_new_pipelines: false,
            planner: Planner::default(),
            schedule: Schedule::default(),
            binder: Binder::new(device),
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

    pub fn scene_counts(&self) -> SceneCounts {
        self.scene_jobs.counts
    }

    /// Sends pending uploads, then frees and delivers whatever the GPU has finished with.
    pub fn poll(&mut self) -> Result<()> {
        if let Some(transfer) = &mut self.transfer {
            transfer.flush()?;
            let finished = transfer.queue.poll()?;
            // The graphics queue may be using its smaller levels.
            transfer.take_retired(finished).for_each(|it| self.uploader.retire(it));
        }
        self.uploader.flush()?;
        self.poll_pipelines();
        let finished = self.uploader.queue.poll()?;
        self.streams.iter_mut().for_each(|it| it.trim(finished));
        if self.last_frame.elapsed() > POOL_REST {
            self.resources.pool.trim(&mut self.uploader)?;
        }
        if self.uploader.take_retired(finished).count() > 0 {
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

    pub(super) fn poll_pipelines(&mut self) {
        let (has_new, failure) = self.resources.effects.pipelines.poll();
        self.has_new_pipelines |= has_new;
        self.binder.fault = self.binder.fault.take().or(failure);
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        for uploader in self.transfer.iter_mut().chain([&mut self.uploader]) {
            uploader.flush()?;
            uploader.queue.wait_for(uploader.queue.submitted())?;
        }
        self.poll()
    }

    /// How long it is until [`Self::poll`] may have something to free or deliver.
    pub fn idle_timeout(&self) -> Duration {
        let has_retired = self.transfer.iter().chain([&self.uploader]).any(Uploader::has_retired);
        if self.has_readbacks() || has_retired || self.resources.effects.pipelines.is_any_building()
        {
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

    /// All the pipelines, and those that are not built yet.
    pub fn pipeline_counts(&self) -> [usize; 2] {
        self.resources.effects.pipelines.counts()
    }

    pub fn awaits_pipeline(&self, effect: u32) -> bool {
        self.resources.effects.awaits_pipeline(effect)
    }

    pub fn memory_budget(&self) -> MemoryBudget {
        self.uploader.device.memory_budget()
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
