//! Shows a further window's target in it, after a frame that has written that.
//!
//! None of them is waited for. One that has no image to give misses that frame.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{PresentMode, Swapchain, Wanted};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Filter;
use crate::renderer::plan::Access;
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::vulkan::device::{
    Host, Image, ImageRef, ImageSpec, Owned, Semaphores, Surface, Uploader, ValidationErrors,
    WindowLink, WindowLinks,
};

pub(crate) struct FurtherWindows {
    links: Option<WindowLinks>,
    open: Vec<FurtherWindow>,
    validation_errors: Arc<ValidationErrors>,
}

struct FurtherWindow {
    /// `None` once it has failed.
    swapchain: Option<Swapchain>,
    /// Used in turn. The swapchain signals each, and the submission with that number waits for it. It is free again
    /// once that has finished.
    acquired: Vec<(Owned<vk::Semaphore>, u64)>,
    /// What the target is stretched to first, for a window with no sRGB format.
    stretched: Option<Image>,
    /// The frame that it last showed.
    shown: u64,
    /// Last, so that it outlives the surface.
    link: Arc<WindowLink>,
}

impl FurtherWindows {
    pub fn new(host: &Host) -> Self {
        let (links, validation_errors) =
            (host.further_windows.clone(), host.validation_errors.clone());
        Self { links, open: Vec::new(), validation_errors }
    }

    pub fn is_empty(&self) -> bool {
        self.links.as_ref().is_none_or(WindowLinks::is_empty)
    }

    /// Does nothing if it has shown this `frame` already. A window that fails stays dark, and the others go on.
    pub fn show(
        &mut self,
        (number, picture): (NonZeroU32, ImageRef),
        (frame, vsync): (u64, bool),
        uploader: &mut Uploader,
    ) -> Result<()> {
        let index = match self.open.iter().position(|it| it.link.state.number == number) {
            Some(index) => index,
            None => {
                let Some(link) = self.links.as_ref().and_then(|it| it.get(number)) else {
                    return Ok(());
                };
                let (swapchain, acquired, stretched, shown) = Default::default();
                self.open.push(FurtherWindow { swapchain, acquired, stretched, shown, link });
                let index = self.open.len() - 1;
                self.open[index].connect(&self.validation_errors, uploader).map_err(confined)?;
                index
            }
        };
        let window = &mut self.open[index];
        if std::mem::replace(&mut window.shown, frame) == frame {
            return Ok(());
        }
        let shown = window.show(picture, vsync, uploader);
        if shown == Err(Error::WindowLost) {
            uploader.queue.drain()?;
            window.swapchain = None;
        }
        shown.map_err(confined)
    }

    /// Destroys the surfaces of those that have been closed.
    pub fn collect(&mut self, uploader: &mut Uploader) -> Result<()> {
        let is_closed = |it: &FurtherWindow| it.link.state.is_closed.load(Relaxed);
        while let Some(index) = self.open.iter().position(is_closed) {
            uploader.queue.drain()?;
            self.open.swap_remove(index);
        }
        Ok(())
    }
}

/// The loss of one of these windows does not stop the renderer.
fn confined(error: Error) -> Error {
    match error {
        Error::WindowLost => Error::UnusableWindow { cause: "a further window has gone".into() },
        other => other,
    }
}

impl FurtherWindow {
    fn connect(&mut self, errors: &Arc<ValidationErrors>, uploader: &Uploader) -> Result<()> {
        let (device, adapter) = (&uploader.device, &uploader.device.adapter);
        let refuse = |cause: &str| Err(Error::UnusableWindow { cause: cause.into() });
        let surface = Surface::new(&device.instance, &self.link.native.lock())?;
        if !surface.is_served_by(adapter.raw, adapter.queue_family)? {
            return refuse("the first window's GPU cannot reach it");
        }
        let swapchain = Swapchain::new(device, Arc::new(surface), &self.link.state.size, errors)?;
        if !swapchain.can_copy_to {
            return refuse("its images cannot be copied to");
        }
        let semaphores = (0..FRAMES_IN_FLIGHT).map(|_| Ok((device.semaphore()?, 0)));
        (self.acquired, self.swapchain) = (semaphores.collect::<Result<_>>()?, Some(swapchain));
        Ok(())
    }

    /// `picture` is ready to be sampled, before and after.
    fn show(&mut self, picture: ImageRef, vsync: bool, uploader: &mut Uploader) -> Result<()> {
        let is_minimised = self.link.state.size.lock().is_empty();
        let Some(chain) = self.swapchain.as_mut().filter(|_| !is_minimised) else { return Ok(()) };
        self.acquired.rotate_left(1);
        let (wait, last_use) = &mut self.acquired[0];
        uploader.queue.wait_for(*last_use)?;
        let commands = uploader.queue.begin()?;
        let mode = if vsync { PresentMode::Latest } else { PresentMode::Immediate };
        let wanted = Wanted { size: picture.size, mode, timeout: Duration::ZERO };
        let Some(acquired) = chain.acquire(wanted, **wait, &mut uploader.queue)? else {
            uploader.queue.give_back(commands);
            return Ok(());
        };
        let image = acquired.image;
        commands.transition(picture, Access::Sampled, Access::CopySource);
        commands.transition(image, Access::Acquired, Access::CopyDestination);
        if chain.is_srgb() {
            commands.blit(picture.all(), image.all(), Filter::Linear);
        } else {
            if self.stretched.as_ref().is_none_or(|it| it.spec.size != image.size) {
                let spec = ImageSpec::attachment(
                    image.size,
                    chain.srgb_format,
                    vk::SampleCountFlags::TYPE_1,
                );
                let new = Image::new(
                    &uploader.device,
                    spec.with_usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST),
                );
                // An image is in hand, and cannot be given back.
                uploader.retire(self.stretched.replace(new.map_err(Error::fatal)?));
            }
            self.stretched.iter().map(Image::as_ref).for_each(|stretched| {
                commands.transition(stretched, Access::Recycled, Access::CopyDestination);
                commands.blit(picture.all(), stretched.all(), Filter::Linear);
                commands.transition(stretched, Access::CopyDestination, Access::CopySource);
                commands.copy_image(stretched.all(), image.all());
            });
        }
        commands.transition(image, Access::CopyDestination, Access::Present);
        commands.transition(picture, Access::CopySource, Access::Sampled);
        let semaphores = Semaphores { wait: **wait, signal: acquired.drawn };
        *last_use = uploader.queue.submit(commands, Some(semaphores))?;
        chain.present(acquired, &mut uploader.queue)
    }
}
