//! A queue. Submissions are numbered from 1 and finish in order, so "has number N
//! finished?" is all that anything needs to ask before it reuses memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::{Device, ErrorContext, Owned};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{Kind, Timeline};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::util::footprint;

/// A GPU that is busy for longer than this is taken to be stuck.
const TIMEOUT: Duration = Duration::from_secs(120);

/// Uploads wait once this many submissions are running.
const MAX_RUNNING: usize = 16;

/// The stages at which a submission waits for its swapchain image.
pub(super) fn acquire_stages() -> vk::PipelineStageFlags2 {
    vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT | vk::PipelineStageFlags2::TRANSFER
}

/// A command buffer, and the fence that says when it has run.
pub(crate) struct Commands {
    pub raw: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    /// The GPU signals it, and the render thread waits. It is reset just before the next submit,
    /// so a frame that is given up halfway cannot leave a fence that nothing will signal.
    fence: Owned<vk::Fence>,
}

/// The semaphores between a submission and the swapchain.
#[derive(Clone, Copy)]
pub(crate) struct Semaphores {
    pub wait: vk::Semaphore,
    pub signal: vk::Semaphore,
    /// A timeline semaphore to signal too, with its value.
    pub finished: Option<(vk::Semaphore, u64)>,
}

pub(crate) struct Queue {
    pub raw: vk::Queue,
    pub family: u32,
    /// Those with numbers from `finished + 1`, in order.
    running: VecDeque<Commands>,
    idle: Vec<Commands>,
    finished: u64,
    /// The time spent blocked on the GPU and the display.
    pub waited: Duration,
    timeline: Timeline,
    device: Arc<Device>,
}

impl Commands {
    fn new(device: &Arc<Device>, family: u32) -> Result<Self> {
        let action = "making a command buffer";
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(family);
        // SAFETY: the descriptions are valid, and the buffer is freed with its pool.
        unsafe {
            let pool = device.own(device.create_command_pool(&pool_info, None), action)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            let raw = device.allocate_command_buffers(&info).context(action)?[0];
            let fence = device.own(device.create_fence(&<_>::default(), None), action)?;
            Ok(Self { raw, pool, fence })
        }
    }

    pub fn parts(&self) -> (&Device, vk::CommandBuffer) {
        (self.device(), self.raw)
    }

    pub fn device(&self) -> &Device {
        &self.pool.device
    }
}
footprint!(Queue: running, idle);

impl Queue {
    pub fn new(device: &Arc<Device>, family: u32, timeline: &Timeline) -> Self {
        Self {
            // SAFETY: the device was made with one queue of this family.
            raw: unsafe { device.get_device_queue(family, 0) },
            family,
            running: VecDeque::with_capacity(MAX_RUNNING + 1),
            idle: Vec::with_capacity(MAX_RUNNING + 1),
            finished: 0,
            waited: Duration::ZERO,
            timeline: timeline.clone(),
            device: device.clone(),
        }
    }

    /// The number of the latest submission.
    pub fn submitted(&self) -> u64 {
        self.finished + self.running.len() as u64
    }

    /// Whether [`Self::begin`] would not wait, after so many more submissions.
    pub fn has_room(&self, submissions: usize) -> bool {
        self.running.len() + submissions < MAX_RUNNING
    }

    /// A command buffer that is ready to record.
    pub fn begin(&mut self) -> Result<Commands> {
        if self.running.len() >= MAX_RUNNING {
            self.wait_for(self.finished + 1)?;
        }
        if self.submitted() == 0 && self.idle.is_empty() {
            // Enough for every steady frame, however the GPU's timing falls.
            for _ in 0..FRAMES_IN_FLIGHT {
                self.idle.push(Commands::new(&self.device, self.family)?);
            }
        }
        let commands =
            self.idle.pop().map_or_else(|| Commands::new(&self.device, self.family), Ok)?;
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: an idle buffer's fence has signalled, so the GPU has finished with it.
        unsafe {
            (self.device.reset_command_pool(*commands.pool, vk::CommandPoolResetFlags::empty()))
                .and_then(|()| self.device.begin_command_buffer(commands.raw, &info))
                .context("starting to record")?;
        }
        Ok(commands)
    }

    /// Takes back one that has nothing to submit.
    pub fn give_back(&mut self, commands: Commands) {
        self.idle.push(commands);
    }

    /// Returns the submission's number. A failure is fatal, since what was recorded is lost.
    pub fn submit(&mut self, commands: Commands, semaphores: Option<Semaphores>) -> Result<u64> {
        let at = |stage, raw| vk::SemaphoreSubmitInfo::default().semaphore(raw).stage_mask(stage);
        let wait = semaphores.map(|s| at(acquire_stages(), s.wait));
        let signals = [semaphores.map(|it| (it.signal, 0)), semaphores.and_then(|it| it.finished)];
        let count = signals.iter().flatten().count();
        let signals = signals.map(Option::unwrap_or_default);
        let signals = signals.map(|it| at(vk::PipelineStageFlags2::ALL_COMMANDS, it.0).value(it.1));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands.raw)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals[..count]);
        // SAFETY: the buffer is recording, its fence is not in use, and only this thread
        // touches the queue.
        unsafe {
            (self.device.end_command_buffer(commands.raw))
                .and_then(|()| self.device.reset_fences(&[*commands.fence]))
                .and_then(|()| self.device.queue_submit2(self.raw, &[info], *commands.fence))
                .context("submitting work")
                .map_err(Error::fatal)?;
        }
        self.running.push_back(commands);
        Ok(self.submitted())
    }

    /// Submits and waits. Even after a failure the GPU no longer uses what was recorded.
    #[cfg(feature = "capture")]
    pub fn run(&mut self, commands: Commands) -> Result<()> {
        let number = self.submit(commands, None)?;
        self.wait_for(number).inspect_err(|_| self.wait_whatever_happens())
    }

    /// The number of the last submission that has finished.
    pub fn poll(&mut self) -> Result<u64> {
        while self.finish_oldest(Duration::ZERO)? {}
        Ok(self.finished)
    }

    pub fn wait_for(&mut self, number: u64) -> Result<()> {
        while self.finished < number {
            if !self.blocked(|queue| queue.finish_oldest(TIMEOUT))? {
                return Err(Error::GpuTimeout { waited: TIMEOUT });
            }
        }
        Ok(())
    }

    /// Waits for every submission and every present.
    pub fn drain(&mut self) -> Result<()> {
        self.wait_for(self.submitted())?;
        // SAFETY: only this thread touches the queue.
        self.blocked(|queue| unsafe { queue.device.queue_wait_idle(queue.raw) })
            .context("waiting for the GPU")
    }

    /// Counts the time that `wait` takes as waiting, not work.
    pub fn blocked<T>(&mut self, wait: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = wait(self);
        let end = Instant::now();
        self.waited += end - start;
        self.timeline.add(Kind::RenderWait, "wait for the GPU or the display", [start, end]);
        result
    }

    fn finish_oldest(&mut self, timeout: Duration) -> Result<bool> {
        let Some(oldest) = self.running.front() else { return Ok(false) };
        let nanoseconds = timeout.as_nanos() as u64;
        // SAFETY: the fence was submitted with these commands.
        match unsafe { self.device.wait_for_fences(&[*oldest.fence], true, nanoseconds) } {
            Err(vk::Result::TIMEOUT) => return Ok(false),
            other => other.context("waiting for the GPU").map_err(Error::fatal)?,
        }
        self.idle.extend(self.running.pop_front());
        self.finished += 1;
        Ok(true)
    }

    fn wait_whatever_happens(&self) {
        // A lost device uses nothing any more. Any other failure is want of memory, which may pass.
        for _ in 0..100 {
            // SAFETY: only this thread touches the queue.
            match unsafe { self.device.device_wait_idle() } {
                Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST) => break,
                Err(_) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.wait_whatever_happens();
    }
}
