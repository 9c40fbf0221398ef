//! Where a frame's picture goes.
//!
//! Most frames are drawn straight into the window's image. The others are drawn offscreen, and copied
//! to the window if there is one: every headless frame, a frame with a screenshot, every frame for
//! a window that offers no sRGB format, and a frame whose window has changed size since it was begun.

use ash::vk;

use super::{Acquired, Swapchain};
use crate::renderer::error::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::math::Size;
use crate::renderer::plan::WindowOutput;
use crate::renderer::vulkan::device::Queue;
use crate::renderer::vulkan::resources::Formats;

pub(crate) struct Output {
    pub swapchain: Option<Swapchain>,
    pub format: vk::Format,
    samples: vk::SampleCountFlags,
}

impl Output {
    pub fn new(swapchain: Option<Swapchain>, samples: vk::SampleCountFlags) -> Self {
        // Every device can draw into this order, and it is software drivers' fastest.
        let format =
            swapchain.as_ref().map_or(vk::Format::B8G8R8A8_SRGB, |chain| chain.srgb_format);
        Self { swapchain, format, samples }
    }

    pub fn formats(&self) -> Formats {
        Formats { color: Some(self.format), has_depth: true, samples: self.samples }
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
        let acquired = match self.swapchain.as_mut().filter(|_| is_needed) {
            Some(chain) => chain.acquire(snapshot.screen, signal, queue)?,
            None => None,
        };
        Ok((self.output(snapshot, acquired.map(|it| it.image.size)), acquired))
    }

    fn needs_copy(&self, snapshot: &Snapshot) -> bool {
        !snapshot.screenshots.is_empty() || self.swapchain.as_ref().is_some_and(|it| !it.is_srgb())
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
