//! Shows a further window's target in it, after a frame that has written that.
//!
//! None of them is waited for. One that has no image to give is asked again for a while, since no other frame may come.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{PresentMode, Swapchain, Wanted};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Filter;
use crate::renderer::plan::Access;
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::vulkan::device::{
    Host, Image, ImageRef, ImageSpec, Owned, Surface, Uploader, ValidationErrors, WindowLink,
    WindowLinks,
};
use crate::renderer::vulkan::resources::GpuResources;

/// For so long after a frame that it missed, a window is asked again.
const RETRY_TIME: Duration = Duration::from_secs(1);

pub(crate) struct FurtherWindows {
    links: Option<WindowLinks>,
    open: Vec<FurtherWindow>,
    /// As the last frame had it.
    pub vsync: bool,
    validation_errors: Arc<ValidationErrors>,
}

struct FurtherWindow {
    swapchain: Swapchain,
    /// Used in turn. The swapchain signals each, and the submission with that number waits for it. It is free again
    /// once that has finished.
    acquired: Vec<(Owned<vk::Semaphore>, u64)>,
    /// What the target is stretched to first, for a window with no sRGB format.
    stretched: Option<Image>,
    /// The slot of the target that it has yet to show, and when that was written.
    due: Option<(u32, Instant)>,
    /// Last, so that it outlives the surface.
    link: Arc<WindowLink>,
}

impl FurtherWindows {
    pub fn new(host: &Host) -> Self {
        let (links, validation_errors) =
            (host.further_windows.clone(), host.validation_errors.clone());
        Self { links, open: Vec::new(), vsync: true, validation_errors }
    }

    pub fn is_empty(&self) -> bool {
        self.links.as_ref().is_none_or(WindowLinks::is_empty)
    }

    /// A frame has written the window's target, which is in this slot. The first time, it makes the surface.
    pub fn note_written(
        &mut self,
        number: NonZeroU32,
        slot: u32,
        uploader: &Uploader,
    ) -> Result<()> {
        let due = Some((slot, Instant::now()));
        if let Some(window) = self.open.iter_mut().find(|it| it.link.state.number == number) {
            window.due = due;
        } else if let Some(link) = self.links.as_ref().and_then(|it| it.get(number)) {
            match FurtherWindow::new(link.clone(), &self.validation_errors, uploader) {
                Ok(window) => self.open.push(FurtherWindow { due, ..window }),
                Err(error) => return confine(error, &link),
            }
        }
        Ok(())
    }

    /// Whether one has missed a frame, and is to be asked again.
    pub fn is_any_due(&self) -> bool {
        self.open.iter().any(|it| it.due.is_some())
    }

    /// Shows the targets that are due, and returns whether any window took one. An error that is not fatal goes
    /// to `fault`, and the other windows go on.
    pub fn show(
        &mut self,
        resources: &GpuResources,
        uploader: &mut Uploader,
        fault: &mut Option<Error>,
    ) -> Result<bool> {
        let mut is_any_shown = false;
        for window in self.open.iter_mut().filter(|it| it.link.state.can_show()) {
            let Some((slot, written)) = window.due.take() else { continue };
            // Since a frame that it missed, the slot may have gone to another texture.
            let number = Some(window.link.state.number);
            let Some(target) = resources.textures.get(slot).filter(|it| it.window == number) else {
                continue;
            };
            let shown = window.show(target.image.as_ref(), self.vsync, uploader);
            is_any_shown |= shown == Ok(true);
            if shown == Ok(false) && written.elapsed() < RETRY_TIME {
                window.due = Some((slot, written));
            }
            match shown.map(drop).or_else(|error| confine(error, &window.link)) {
                Err(error) if error.is_fatal() => return Err(error),
                shown => *fault = fault.take().or(shown.err()),
            }
        }
        Ok(is_any_shown)
    }

    /// Destroys the surfaces of those that have been closed or lost.
    pub fn collect(&mut self, uploader: &mut Uploader) -> Result<()> {
        while let Some(index) = self.open.iter().position(|it| !it.link.state.can_show()) {
            uploader.queue.drain()?;
            self.open.swap_remove(index);
        }
        Ok(())
    }
}

/// Gives up a window that has gone or is unusable. The first is no error, since a user can bring it about.
fn confine(error: Error, link: &WindowLink) -> Result<()> {
    if matches!(error, Error::WindowLost | Error::UnusableWindow { .. }) {
        link.state.is_lost.store(true, Relaxed);
    }
    if error != Error::WindowLost {
        return Err(error);
    }
    log::warn!("a further window can no longer be drawn to");
    Ok(())
}

impl FurtherWindow {
    fn new(
        link: Arc<WindowLink>,
        errors: &Arc<ValidationErrors>,
        uploader: &Uploader,
    ) -> Result<Self> {
        let (device, adapter) = (&uploader.device, &uploader.device.adapter);
        let refuse = |cause: &str| Err(Error::UnusableWindow { cause: cause.into() });
        let surface = Surface::new(&device.instance, &link.native.lock())?;
        if !surface.is_served_by(adapter.raw, adapter.queue_family)? {
            return refuse("the first window's GPU cannot reach it");
        }
        let swapchain = Swapchain::new(device, Arc::new(surface), &link.state.size, errors)?;
        if !swapchain.can_copy_to {
            return refuse("its images cannot be copied to");
        }
        let semaphores = (0..FRAMES_IN_FLIGHT).map(|_| Ok((device.semaphore()?, 0)));
        let acquired = semaphores.collect::<Result<_>>()?;
        Ok(Self { swapchain, acquired, stretched: None, due: None, link })
    }

    /// Returns whether the window took it. `picture` is ready to be sampled, before and after.
    fn show(&mut self, picture: ImageRef, vsync: bool, uploader: &mut Uploader) -> Result<bool> {
        if self.link.state.size.lock().is_empty() {
            return Ok(false);
        }
        let chain = &mut self.swapchain;
        self.acquired.rotate_left(1);
        let (wait, last_use) = &mut self.acquired[0];
        uploader.queue.wait_for(*last_use)?;
        let commands = uploader.queue.begin()?;
        let mode = if vsync { PresentMode::Latest } else { PresentMode::Immediate };
        let wanted = Wanted { size: picture.size, mode, timeout: Duration::ZERO };
        let Some(acquired) = chain.acquire(wanted, **wait, &mut uploader.queue)? else {
            uploader.queue.give_back(commands);
            return Ok(false);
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
        let semaphores = acquired.semaphores(**wait);
        *last_use = uploader.queue.submit(commands, Some(semaphores))?;
        chain.present(acquired, &mut uploader.queue).map(|()| true)
    }
}
