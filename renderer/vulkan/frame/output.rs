//! Where a frame's picture goes.
//!
//! Most frames are drawn straight into the window's image. The others are drawn offscreen, and copied
//! to the window if there is one: every headless frame, a frame with a screenshot, and every frame for
//! a window that offers no sRGB format.

use std::sync::Arc;

use ash::vk;

use super::{Acquired, Swapchain};
use crate::renderer::error::Result;
use crate::renderer::frame::{Screen, Snapshot};
use crate::renderer::plan::WindowOutput;
use crate::renderer::vulkan::device::{Device, Host, Queue};
use crate::renderer::vulkan::resources::Formats;

pub(crate) struct Output {
    pub swapchain: Option<Swapchain>,
    pub format: vk::Format,
    samples: vk::SampleCountFlags,
}

impl Output {
    pub fn new(device: &Arc<Device>, host: &Host) -> Result<Self> {
        let swapchain = host
            .surface
            .clone()
            .map(|it| Swapchain::new(device, it, &host.validation_errors))
            .transpose()?;
        // Every device can draw into this order, and it is software drivers' fastest.
        let format =
            swapchain.as_ref().map_or(vk::Format::B8G8R8A8_SRGB, |chain| chain.srgb_format);
        Ok(Self { swapchain, format, samples: device.adapter.samples(host.config.samples) })
    }

    pub fn formats(&self) -> Formats {
        Formats { color: Some(self.format), has_depth: true, samples: self.samples }
    }

    /// How the frame will be shown if the window is as the application thinks, unless nobody would see it.
    pub fn expected(&self, snapshot: &Snapshot) -> Option<WindowOutput> {
        let (Screen { size, minimised, .. }, chain) = (snapshot.screen, self.swapchain.as_ref());
        let is_offscreen = !snapshot.screenshots.is_empty() || chain.is_none_or(|it| !it.is_srgb());
        let has_swapchain_image =
            !minimised && chain.is_some_and(|it| it.can_copy_to || !is_offscreen);
        self.if_seen(
            snapshot,
            WindowOutput {
                size,
                samples: self.samples.as_raw(),
                is_offscreen,
                has_swapchain_image,
            },
        )
    }

    /// Takes the window's next image, if the frame needs it, and says how the frame will really be shown.
    pub fn acquire(
        &mut self,
        snapshot: &Snapshot,
        signal: vk::Semaphore,
        queue: &mut Queue,
    ) -> Result<(Option<WindowOutput>, Option<Acquired>)> {
        let expected = self.expected(snapshot);
        let Some((chain, expected)) =
            self.swapchain.as_mut().zip(expected.filter(|it| it.has_swapchain_image))
        else {
            return Ok((expected, None));
        };
        let acquired = chain.acquire(snapshot.screen, signal, queue)?;
        // The two differ for the moment that a resize takes to reach the application.
        let size =
            acquired.filter(|_| !expected.is_offscreen).map_or(expected.size, |it| it.image.size);
        let window = WindowOutput { size, has_swapchain_image: acquired.is_some(), ..expected };
        Ok((self.if_seen(snapshot, window), acquired))
    }

    fn if_seen(&self, snapshot: &Snapshot, window: WindowOutput) -> Option<WindowOutput> {
        let is_seen = window.has_swapchain_image
            || self.swapchain.is_none()
            || !snapshot.screenshots.is_empty();
        is_seen.then_some(window)
    }
}
