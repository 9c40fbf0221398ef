//! Where a frame's picture goes.
//!
//! Most frames are drawn straight into the window's image. The others are drawn offscreen, and copied
//! to the window if there is one: every headless frame, a frame with a screenshot or that blends in sRGB, every frame for
//! a window that offers no sRGB format, and a frame whose window has changed size since it was begun.

use std::time::{Duration, Instant};

use ash::vk;

use super::{Acquired, PresentMode, Swapchain, Wanted};
use crate::renderer::error::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::math::Size;
use crate::renderer::plan::WindowOutput;
use crate::renderer::vulkan::device::Queue;
use crate::renderer::vulkan::resources::Formats;

/// A hidden Wayland window may never give an image. Past this, the frame is not shown.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(500);

/// The same while there are further windows, which must not be held up. A window that has kept a frame waiting for
/// longer gets no wait at all, until it gives images promptly again.
const SHARED_TIMEOUT: Duration = Duration::from_millis(50);

pub(crate) struct Output {
    pub swapchain: Option<Swapchain>,
    pub format: vk::Format,
    samples: vk::SampleCountFlags,
    /// Whether there are further windows.
    pub is_shared: bool,
    is_wayland: bool,
    /// When it first failed to give an image, if it has given none since.
    missing_since: Option<Instant>,
    /// Whether its last image was long in coming. X11 gives a hidden window one each second.
    is_slow: bool,
}

impl Output {
    pub fn new(
        swapchain: Option<Swapchain>,
        samples: vk::SampleCountFlags,
        is_wayland: bool,
    ) -> Self {
        // Every device can draw into this order, and it is software drivers' fastest.
        let format =
            swapchain.as_ref().map_or(vk::Format::B8G8R8A8_SRGB, |chain| chain.srgb_format);
        Self {
            swapchain,
            format,
            samples,
            is_shared: false,
            is_wayland,
            missing_since: None,
            is_slow: false,
        }
    }

    pub fn formats(&self) -> Formats {
        Formats::window(self.format, self.samples)
    }

    /// Whether it must do without vsync's wait. On Wayland that lasts for as long as the window is hidden.
    pub fn cannot_wait(&self) -> bool {
        self.is_shared && self.is_wayland
    }

    /// How the frame is likely to be shown, unless nobody would see it.
    pub fn expected(&self, snapshot: &Snapshot) -> Option<WindowOutput> {
        let can_take = |it: &&Swapchain| it.can_copy_to || !self.needs_copy(snapshot);
        let chain = self.swapchain.as_ref().filter(|_| !snapshot.screen.minimised).filter(can_take);
        self.output(snapshot, chain.map(Swapchain::size))
    }

    /// Takes the window's next image, if the frame needs it, and says how the frame will really be shown.
    pub fn acquire(
        &mut self,
        snapshot: &Snapshot,
        signal: vk::Semaphore,
        queue: &mut Queue,
    ) -> Result<(Option<WindowOutput>, Option<Acquired>)> {
        let is_needed = self.expected(snapshot).is_some_and(|it| it.swapchain_size.is_some());
        let mode = match snapshot.screen.vsync {
            false => PresentMode::Immediate,
            true if self.cannot_wait() => PresentMode::Latest,
            true => PresentMode::Queued,
        };
        let timeout = match (self.is_shared, self.is_slow || self.missing_since.is_some()) {
            (false, _) => ACQUIRE_TIMEOUT,
            (true, false) => SHARED_TIMEOUT,
            (true, true) => Duration::ZERO,
        };
        let acquired = match self.swapchain.as_mut().filter(|_| is_needed) {
            Some(chain) => chain.acquire(
                Wanted { size: snapshot.screen.size, mode, timeout },
                signal,
                queue,
            )?,
            None => None,
        };
        if is_needed && acquired.is_none() {
            self.missing_since.get_or_insert_with(Instant::now);
        } else {
            self.is_slow =
                self.missing_since.take().is_some_and(|it| it.elapsed() > SHARED_TIMEOUT);
        }
        Ok((self.output(snapshot, acquired.map(|it| it.image.size)), acquired))
    }

    fn needs_copy(&self, snapshot: &Snapshot) -> bool {
        !snapshot.screenshots.is_empty()
            || self.swapchain.as_ref().is_some_and(|it| !it.is_srgb())
            || snapshot.views.iter().any(|it| it.camera_2d.blends_in_srgb && it.targets.is_window())
    }

    fn output(&self, snapshot: &Snapshot, swapchain_size: Option<Size>) -> Option<WindowOutput> {
        let (size, samples) = (snapshot.screen.size, self.samples.as_raw());
        let is_offscreen = self.needs_copy(snapshot) || swapchain_size != Some(size);
        let is_seen = swapchain_size.is_some()
            || self.swapchain.is_none()
            || !snapshot.screenshots.is_empty();
        is_seen.then_some(WindowOutput { size, samples, is_offscreen, swapchain_size })
    }
}
