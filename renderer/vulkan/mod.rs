//! Executes plans on Vulkan 1.3. All that it holds is a cache of what the store describes.
//!
//! | Start-up       |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `instance`     | the loader and the instance                           |
//! | `validation`   | the validation layer's findings                       |
//! | `adapter`      | which GPU                                             |
//! | `device`       | the device, and Rust owners for its objects           |
//! | `memory`       | buffers and images                                    |
//! | `queue`        | numbered submissions, and which have finished         |
//!
//! | Resources      |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `upload`       | the staging ring                                      |
//! | `geometry`     | meshes, in shared pages                               |
//! | `effects`      | effects, and the pipelines that they share            |
//! | `pipeline`     | building one pipeline                                 |
//!
//! | A frame        |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `streams`      | constants, instances and commands, in mapped memory   |
//! | `output`       | where the picture goes: a window, or a canvas         |
//! | `swapchain`    | the window's images                                   |
//! | `record`       | the plan as Vulkan commands                           |
//! | `barrier`      | how an image passes from one use to the next          |
//! | `readback`     | screenshots                                           |
//!
//! Each Vulkan object is owned by a value that destroys it. Nothing is dropped while the GPU may
//! use it: it waits for its submission's number to finish, or for the whole queue.
#![allow(unsafe_code)]

mod adapter;
mod barrier;
mod device;
mod effects;
mod geometry;
mod instance;
mod memory;
mod output;
mod pipeline;
mod queue;
mod readback;
mod record;
mod streams;
mod swapchain;
mod upload;
mod validation;

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use self::adapter::Adapter;
use self::device::Device;
use self::effects::Effects;
use self::geometry::Geometry;
use self::instance::Instance;
use self::output::Output;
use self::queue::Queue;
use self::readback::Readbacks;
use self::streams::Streams;
use self::swapchain::Surface;
use self::upload::Uploader;
use self::validation::Findings;
use super::data::{EffectData, Error, Footprint, MeshData, Result};
use super::frame::Snapshot;
use super::plan::{Plan, Records};

pub(crate) use self::streams::{CONSTANTS_STRIDE, MIN_STREAM_BYTES};
pub(crate) use self::upload::STAGING_BYTES;

/// The GPU draws one frame while the render thread prepares the next.
pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle {}
impl<W: HasWindowHandle + HasDisplayHandle> Window for W {}

pub(crate) struct Backend {
    // First, because dropping it waits for the GPU, which makes the rest safe to drop.
    queue: Queue,
    uploader: Uploader,
    geometry: Geometry,
    effects: Effects,
    /// Used in turn. The first is the next frame's.
    streams: Vec<Streams>,
    output: Output,
    readbacks: Readbacks,
    device: Arc<Device>,
    findings: Arc<Findings>,
}

impl Backend {
    /// Runs on the window's thread, and makes no call that could wait for its event loop.
    /// The caller keeps `window` alive until the back end has been dropped.
    pub fn new(window: Option<&dyn Window>, gpu: Option<&str>, validation: bool) -> Result<Self> {
        let findings = Arc::new(Findings::default());
        let instance = Arc::new(Instance::new(window, validation.then(|| findings.clone()))?);
        let surface = window.map(|window| Surface::new(&instance, window)).transpose()?;
        let adapter = Adapter::choose(&instance, surface.as_ref(), gpu)?;
        let device = Arc::new(Device::new(instance, adapter, surface.is_some())?);

        let output = Output::new(&device, surface, &findings)?;
        let effects = Effects::new(&device, output.formats())?;
        let streams = (0..FRAMES_IN_FLIGHT).map(|_| Streams::new(&device, effects.view_layout()));
        Ok(Self {
            queue: Queue::new(&device),
            uploader: Uploader::new(&device)?,
            geometry: Geometry::new(&device),
            streams: streams.collect::<Result<_>>()?,
            effects,
            output,
            readbacks: Readbacks::default(),
            device,
            findings,
        })
    }

    pub fn device_name(&self) -> &str {
        &self.device.adapter.name
    }

    pub fn max_side(&self) -> u32 {
        self.device.adapter.max_side()
    }

    /// If this fails, the mesh draws nothing.
    pub fn create_mesh(&mut self, slot: u32, data: &MeshData) -> Result<()> {
        self.geometry.create(slot, data, &mut self.uploader, &mut self.queue)
    }

    pub fn drop_mesh(&mut self, slot: u32, vertex_count: u32) {
        // A copy into it may be recorded and not yet submitted.
        let last_use = self.queue.submitted() + u64::from(self.uploader.is_recording());
        self.geometry.remove(slot, vertex_count, last_use);
    }

    /// If this fails, the effect draws nothing.
    pub fn create_effect(&mut self, slot: u32, data: &EffectData) -> Result<()> {
        self.effects.create(slot, data)
    }

    pub fn drop_effect(&mut self, slot: u32) {
        self.effects.remove(slot, self.queue.submitted());
    }

    pub fn records(&self) -> Records<'_> {
        Records { meshes: self.geometry.records(), effects: self.effects.records() }
    }

    /// Submits and presents a frame, and returns how many draw commands it took.
    pub fn draw(&mut self, snapshot: &Snapshot, plan: &Plan) -> Result<usize> {
        self.uploader.flush(&mut self.queue)?;
        let capture = !snapshot.screenshots.is_empty();
        if snapshot.screen.minimised && !capture {
            return Ok(0);
        }

        // What may run out of memory comes first, while the frame can still be given up cleanly.
        self.streams.rotate_left(1);
        let streams = &mut self.streams[0];
        self.queue.wait_for(streams.last_use)?;
        streams.fill(snapshot, plan)?;
        let readback = self.readbacks.prepare(&self.device, snapshot)?;
        let commands = self.queue.begin()?;
        let (screen, acquired) = (snapshot.screen, *streams.image_acquired);
        let Some(target) = self.output.begin(screen, capture, acquired, &mut self.queue)? else {
            return Ok(0);
        };

        let scene = record::Scene { geometry: &self.geometry, effects: &self.effects, streams };
        let draw_commands = record::frame(&commands, &target, snapshot, plan, &scene);
        target.record_finish(&commands, readback.as_ref());
        streams.last_use = self.queue.submit(commands, target.semaphores())?;
        self.readbacks.expect(readback, streams.last_use, self.output.formats().color);
        self.output.present(&target, &mut self.queue)?;
        Ok(draw_commands)
    }

    /// Sends pending uploads, then frees and delivers whatever the GPU has finished with.
    pub fn settle(&mut self) -> Result<()> {
        self.uploader.flush(&mut self.queue)?;
        let finished = self.queue.poll()?;
        self.geometry.retire(finished);
        self.effects.retire(finished);
        self.readbacks.deliver(finished)
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        self.uploader.flush(&mut self.queue)?;
        self.queue.wait_for(self.queue.submitted())?;
        self.settle()
    }

    /// Whether a later [`Self::settle`] has something to free or deliver.
    pub fn is_unsettled(&self) -> bool {
        self.owes_pictures() || self.geometry.is_retiring() || self.effects.is_retiring()
    }

    pub fn owes_pictures(&self) -> bool {
        !self.readbacks.is_empty()
    }

    /// The time spent so far waiting for the GPU and the display.
    pub fn waited(&self) -> Duration {
        self.queue.waited
    }

    pub fn validation_error(&self) -> Option<Error> {
        self.findings.take()
    }

    pub fn cpu_footprint(&self) -> Footprint {
        self.geometry.footprint() + self.effects.footprint()
    }

    /// GPU memory now, and the most that was ever reserved.
    pub fn gpu_footprint(&self) -> (Footprint, usize) {
        self.device.footprint()
    }

    /// Destroys everything, and checks that nothing was left: the allocator counts its memory,
    /// and the validation layer, if it is on, every object.
    pub fn close(self) -> Result<()> {
        let (device, findings) = (self.device.clone(), self.findings.clone());
        drop(self);
        let (bytes, holders) = (device.allocated_bytes(), Arc::strong_count(&device) - 1);
        drop(device);
        if bytes > 0 || holders > 0 {
            let cause = format!("{holders} objects and {bytes} bytes were left allocated");
            return Err(Error::Vulkan { doing: "shutting down", cause });
        }
        findings.take().map_or(Ok(()), Err)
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
                Error::OutOfMemory { doing }
            }
            _ => Error::Vulkan { doing, cause: format!("{code:?}") },
        })
    }
}
