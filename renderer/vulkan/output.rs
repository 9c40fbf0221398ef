//! Where a frame's picture goes.
//!
//! Most frames are drawn straight into the window's image. The others are drawn on a canvas of our
//! own, and copied to the window if there is one: every headless frame, a frame with a screenshot,
//! and every frame for a window that offers no sRGB format.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::barrier;
use super::device::Device;
use super::memory::{self, Attachment, ImageRef};
use super::pipeline::Formats;
use super::queue::{Commands, Queue, Semaphores};
use super::readback::Readback;
use super::swapchain::{Acquired, Surface, Swapchain};
use super::validation::Findings;
use crate::renderer::data::{Error, Result, Size};
use crate::renderer::frame::Screen;

pub(super) struct Output {
    swapchain: Option<Swapchain>,
    canvas: Option<Attachment>,
    depth: Option<Attachment>,
    formats: Formats,
    device: Arc<Device>,
}

/// The images of one frame.
pub(super) struct Target {
    pub color: ImageRef,
    pub depth: ImageRef,
    /// The window's image, which may be `color` itself, and what signals that it is ready.
    window: Option<(Acquired, vk::Semaphore)>,
}

impl Output {
    pub fn new(
        device: &Arc<Device>,
        surface: Option<Surface>,
        findings: &Arc<Findings>,
    ) -> Result<Self> {
        let swapchain =
            surface.map(|surface| Swapchain::new(device, surface, findings)).transpose()?;
        // Every device can draw into this order, and it is software drivers' fastest.
        let color = swapchain.as_ref().map_or(vk::Format::B8G8R8A8_SRGB, |chain| chain.srgb_format);
        let formats = Formats { color, depth: device.adapter.depth_format };
        Ok(Self { swapchain, canvas: None, depth: None, formats, device: device.clone() })
    }

    pub fn formats(&self) -> Formats {
        self.formats
    }

    /// The images for the next frame, or `None` if nobody would see it.
    pub fn begin(
        &mut self,
        screen: Screen,
        capture: bool,
        image_acquired: vk::Semaphore,
        queue: &mut Queue,
    ) -> Result<Option<Target>> {
        let on_canvas = capture || self.swapchain.as_ref().is_none_or(|chain| !chain.is_srgb());
        let canvas = on_canvas.then(|| self.canvas(screen.size, queue)).transpose()?;
        let mut depth = self.depth(screen.size, queue)?;

        let window = match &mut self.swapchain {
            Some(chain) if !screen.minimised && (chain.can_copy_to || !on_canvas) => {
                chain.acquire(screen, image_acquired, queue)?
            }
            _ => None,
        };
        let color = match (canvas, window) {
            (Some(canvas), _) if capture || window.is_some() || self.swapchain.is_none() => canvas,
            (None, Some(window)) => window.image,
            _ => return Ok(None),
        };
        if color.size != depth.size {
            // The window has changed size, and the application has yet to hear of it. An image is
            // in hand now, and cannot be given back.
            depth = self.depth(color.size, queue).map_err(Error::fatal)?;
        }
        Ok(Some(Target { color, depth, window: window.map(|window| (window, image_acquired)) }))
    }

    fn canvas(&mut self, size: Size, queue: &mut Queue) -> Result<ImageRef> {
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        let make = || Attachment::new(&self.device, size, self.formats.color, usage);
        Ok(fit(&mut self.canvas, size, queue, make)?.as_ref(Aspect::COLOR))
    }

    fn depth(&mut self, size: Size, queue: &mut Queue) -> Result<ImageRef> {
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT;
        let make = || Attachment::new(&self.device, size, self.formats.depth, usage);
        Ok(fit(&mut self.depth, size, queue, make)?.as_ref(Aspect::DEPTH))
    }

    pub fn present(&mut self, target: &Target, queue: &mut Queue) -> Result<()> {
        match (&mut self.swapchain, target.window) {
            (Some(chain), Some((image, _))) => chain.present(image, queue),
            _ => Ok(()),
        }
    }
}

/// The attachment in `slot`, made anew unless it has this size.
fn fit<'a>(
    slot: &'a mut Option<Attachment>,
    size: Size,
    queue: &mut Queue,
    make: impl FnOnce() -> Result<Attachment>,
) -> Result<&'a Attachment> {
    if slot.as_ref().is_some_and(|attachment| attachment.size != size) {
        queue.wait_for(queue.submitted())?;
        *slot = None;
    }
    let attachment = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(attachment))
}

impl Target {
    pub fn semaphores(&self) -> Option<Semaphores> {
        self.window.map(|(image, wait)| Semaphores { wait, signal: image.drawn })
    }

    /// Waits for the last frame to finish with the images.
    pub fn record_start(&self, commands: &Commands) {
        let last_use = barrier::COLOR.or(barrier::COPY_FROM).discarded();
        commands.transition(self.color, last_use, barrier::COLOR);
        commands.transition(self.depth, barrier::DEPTH.discarded(), barrier::DEPTH);
    }

    /// Sends the finished picture to the window and the screenshot.
    pub fn record_finish(&self, commands: &Commands, readback: Option<&Readback>) {
        let window = self.window.map(|(acquired, _)| acquired.image);
        if window.is_some_and(|window| window.image == self.color.image) {
            return commands.transition(self.color, barrier::COLOR, barrier::PRESENT);
        }
        if window.is_some() || readback.is_some() {
            commands.transition(self.color, barrier::COLOR, barrier::COPY_FROM);
        }
        if let Some(readback) = readback {
            readback.record(commands, self.color);
        }
        if let Some(window) = window {
            // The two differ only for the moment that a resize takes to reach the application.
            let (from, to) = (self.color.size, window.size);
            let both = Size::new(from.width.min(to.width), from.height.min(to.height));
            let region = vk::ImageCopy::default()
                .src_subresource(memory::color_layer())
                .dst_subresource(memory::color_layer())
                .extent(memory::extent(both).into());
            commands.transition(window, barrier::ACQUIRED, barrier::COPY_TO);
            // SAFETY: both images are in these layouts, and have the same bytes in a pixel.
            unsafe {
                commands.device().cmd_copy_image(
                    commands.raw,
                    self.color.image,
                    barrier::COPY_FROM.layout,
                    window.image,
                    barrier::COPY_TO.layout,
                    &[region],
                );
            }
            commands.transition(window, barrier::COPY_TO, barrier::PRESENT);
        }
    }
}
