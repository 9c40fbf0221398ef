//! Where a frame's picture goes.
//!
//! Most frames are drawn straight into the window's image. The others are drawn on a canvas of our
//! own, and copied to the window if there is one: every headless frame, a frame with a screenshot,
//! and every frame for a window that offers no sRGB format.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::barrier;
use super::device::Device;
use super::image::{self, Image, ImageRef, ImageSpec};
use super::pass::{Attachment, Pass};
use super::pipeline::Formats;
use super::queue::{Commands, Queue, Semaphores};
use super::readback::Readbacks;
use super::surface::Surface;
use super::swapchain::{Acquired, Swapchain};
use super::validation::Findings;
use crate::renderer::data::{Error, Result, Size};
use crate::renderer::frame::Screen;

pub(super) struct Output {
    swapchain: Option<Swapchain>,
    canvas: Option<Image>,
    depth: Option<Image>,
    multisampled: Option<Image>,
    pub format: vk::Format,
    samples: vk::SampleCountFlags,
    device: Arc<Device>,
}

/// The images of one frame.
pub(super) struct Target {
    color: ImageRef,
    pub pass: Pass<'static>,
    /// The window's image, which may be `color` itself, and what signals that it is ready.
    window: Option<(Acquired, vk::Semaphore)>,
}

impl Output {
    pub fn new(
        device: &Arc<Device>,
        surface: Option<Arc<Surface>>,
        samples: u32,
        findings: &Arc<Findings>,
    ) -> Result<Self> {
        let swapchain =
            surface.map(|surface| Swapchain::new(device, surface, findings)).transpose()?;
        // Every device can draw into this order, and it is software drivers' fastest.
        let format =
            swapchain.as_ref().map_or(vk::Format::B8G8R8A8_SRGB, |chain| chain.srgb_format);
        let (samples, device) = (device.adapter.samples(samples), device.clone());
        Ok(Self {
            swapchain,
            canvas: None,
            depth: None,
            multisampled: None,
            format,
            samples,
            device,
        })
    }

    pub fn has_window(&self) -> bool {
        self.swapchain.is_some()
    }

    pub fn formats(&self) -> Formats {
        Formats { color: Some(self.format), samples: self.samples }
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
        let mut scratch = self.scratch(screen.size, queue)?;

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
        if color.size != screen.size {
            // The window has changed size, and the application has yet to hear of it. An image is
            // in hand now, and cannot be given back.
            scratch = self.scratch(color.size, queue).map_err(Error::fatal)?;
        }
        let (depth, multisampled) = scratch;
        let pass = Pass {
            color: Some(Attachment::fresh(color, multisampled)),
            depth: Attachment::fresh(depth, None),
        };
        Ok(Some(Target { color, pass, window: window.map(|window| (window, image_acquired)) }))
    }

    fn canvas(&mut self, size: Size, queue: &mut Queue) -> Result<ImageRef> {
        let spec = ImageSpec::attachment(size, self.format, vk::SampleCountFlags::TYPE_1);
        fit(&self.device, &mut self.canvas, spec.also(Usage::TRANSFER_SRC), queue)
    }

    /// The depth image, and with MSAA the image that is drawn into.
    fn scratch(&mut self, size: Size, queue: &mut Queue) -> Result<(ImageRef, Option<ImageRef>)> {
        let Self { device, samples, .. } = self;
        let mut fit =
            |slot, format| fit(device, slot, ImageSpec::attachment(size, format, *samples), queue);
        let depth = fit(&mut self.depth, device.adapter.depth_format)?;
        let is_multisampled = *samples != vk::SampleCountFlags::TYPE_1;
        Ok((depth, is_multisampled.then(|| fit(&mut self.multisampled, self.format)).transpose()?))
    }

    pub fn present(&mut self, target: &Target, queue: &mut Queue) -> Result<()> {
        match (&mut self.swapchain, target.window) {
            (Some(chain), Some((image, _))) => chain.present(image, queue),
            _ => Ok(()),
        }
    }
}

/// The image in `slot`, made anew unless it is as `spec` says.
fn fit(
    device: &Arc<Device>,
    slot: &mut Option<Image>,
    spec: ImageSpec,
    queue: &mut Queue,
) -> Result<ImageRef> {
    if slot.as_ref().is_some_and(|image| image.spec != spec) {
        queue.wait_for(queue.submitted())?;
        *slot = None;
    }
    let image = slot.take().map_or_else(|| Image::new(device, spec), Ok)?;
    Ok(slot.insert(image).as_ref())
}

impl Target {
    pub fn semaphores(&self) -> Option<Semaphores> {
        self.window.map(|(image, wait)| Semaphores { wait, signal: image.drawn })
    }

    /// Sends the finished picture to the window and the screenshot.
    pub fn record_finish(&self, commands: &Commands, readbacks: &Readbacks) {
        let window = self.window.map(|(acquired, _)| acquired.image);
        if window.is_some_and(|window| window.image == self.color.image) {
            return commands.transition(self.color, barrier::COLOR, barrier::PRESENT);
        }
        if window.is_some() || readbacks.wants_screen() {
            commands.transition(self.color, barrier::COLOR, barrier::COPY_FROM);
            readbacks.record_screen(commands, self.color);
        }
        if let Some(window) = window {
            // The two differ only for the moment that a resize takes to reach the application.
            let (from, to) = (self.color.size, window.size);
            let both = Size::new(from.width.min(to.width), from.height.min(to.height));
            let region = vk::ImageCopy::default()
                .src_subresource(window.top())
                .dst_subresource(window.top())
                .extent(image::extent(both).into());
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
