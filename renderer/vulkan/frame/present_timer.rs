//! Tells the pacer when each frame was finished and when it was shown, where the driver has present-wait. That
//! takes a thread, since both are learned by waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::{khr, vk};
use crossbeam_channel::{Sender, bounded};

use crate::renderer::error::Result;
use crate::renderer::pacing::{Pacing, Presented};
use crate::renderer::vulkan::device::{Device, Owned};

/// How long one wait lasts, which is the most that stopping the thread takes.
const SLICE: Duration = Duration::from_millis(20);
/// A hidden window may never show a frame.
const MOST_SLICES: usize = 25;

/// For one swapchain, which must outlive it.
pub(super) struct PresentTimer {
    frames: Option<Sender<Watched>>,
    is_stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
    /// Each frame's submission signals it with the frame's present ID, and the thread waits.
    pub finished: Owned<vk::Semaphore>,
    pub last_id: u64,
}

/// A frame, as far as the render thread knows it.
pub(super) struct Watched {
    pub id: u64,
    pub began: Instant,
    /// When the GPU was given it.
    pub submitted: Instant,
    pub frame: Presented,
}

impl PresentTimer {
    /// `None` if there can be no further thread.
    pub fn new(swapchain: &Owned<vk::SwapchainKHR>, pacing: &Pacing) -> Result<Option<Self>> {
        let device = swapchain.device.clone();
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the feature is on where there is present-wait.
        let finished =
            device.own(unsafe { device.create_semaphore(&info, None) }, "making a semaphore")?;
        let ((frames, watched), is_stopping) = (bounded(8), Arc::<AtomicBool>::default());
        let mut watcher = Watcher {
            functions: khr::present_wait::Device::new(&device.instance, &device),
            device,
            swapchain: **swapchain,
            finished: *finished,
            is_stopping: is_stopping.clone(),
            last_ready: Instant::now(),
            gpu_time: Duration::ZERO,
            pacing: pacing.clone(),
        };
        let watch = move || watched.into_iter().for_each(|it| _ = watcher.watch(it));
        let thread = thread::Builder::new().name("present timer".into()).spawn(watch).ok();
        Ok(thread.map(|it| Self {
            frames: Some(frames),
            is_stopping,
            thread: Some(it),
            finished,
            last_id: 0,
        }))
    }

    pub fn watch(&self, frame: Watched) {
        if let Some(frames) = &self.frames {
            frames.try_send(frame).ok();
        }
    }
}

impl Drop for PresentTimer {
    fn drop(&mut self) {
        self.is_stopping.store(true, Relaxed);
        self.frames = None;
        self.thread.take().map(JoinHandle::join);
    }
}

struct Watcher {
    functions: khr::present_wait::Device,
    device: Arc<Device>,
    swapchain: vk::SwapchainKHR,
    finished: vk::Semaphore,
    is_stopping: Arc<AtomicBool>,
    last_ready: Instant,
    gpu_time: Duration,
    pacing: Pacing,
}

impl Watcher {
    /// A failure is left for the render thread to meet.
    fn watch(&mut self, Watched { id, began, submitted, frame }: Watched) -> Option<()> {
        let (semaphores, values) = ([self.finished], [id]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives until this thread has been joined.
        let wait_for_gpu = |timeout| unsafe { self.device.wait_semaphores(&info, timeout) };
        let was_finished = wait_for_gpu(0).is_ok();
        self.patiently(wait_for_gpu)?;
        // It may have finished long ago, while this thread waited for the frame before.
        let start = submitted.max(self.last_ready);
        let most = if was_finished { self.gpu_time * 15 / 16 } else { Duration::MAX };
        self.gpu_time = start.elapsed().min(most);
        self.last_ready = start + self.gpu_time;

        // SAFETY: so does the swapchain, and Vulkan lets this one call overlap others on it.
        self.patiently(|timeout| unsafe {
            self.functions.wait_for_present(self.swapchain, id, timeout)
        })?;
        let (ready, shown) = (self.last_ready, Instant::now());
        self.pacing.observe(Presented {
            work: frame.work + self.gpu_time,
            ready,
            shown,
            is_exact: true,
            ..frame
        });
        self.pacing.note_input_age(shown - began, true);
        Some(())
    }

    fn patiently(&self, wait: impl Fn(u64) -> VkResult<()>) -> Option<()> {
        let tries = (0..MOST_SLICES).take_while(|_| !self.is_stopping.load(Relaxed));
        let outcome = tries
            .map(|_| wait(SLICE.as_nanos() as u64))
            .find(|it| *it != Err(vk::Result::TIMEOUT))?;
        matches!(outcome, Ok(()) | Err(vk::Result::SUBOPTIMAL_KHR)).then_some(())
    }
}
