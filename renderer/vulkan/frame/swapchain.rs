//! The images that a window shows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::khr;
use ash::vk::{self, Format, PresentModeKHR as Mode};
use parking_lot::Mutex;

use super::{PresentTimer, Watched};
use crate::renderer::data::TextureKind;
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Size;
use crate::renderer::pacing::{Pacing, Presented};
use crate::renderer::vulkan::device::{
    Device, ErrorContext, ImageRef, ImageSpec, Owned, Queue, Semaphores, Surface, ValidationErrors,
    image_view, vk_extent,
};

/// Where "suboptimal" does not go away, the swapchain is remade for it no more often than this.
const SUBOPTIMAL_BACKOFF: Duration = Duration::from_secs(1);

/// The formats that we can show, best first, each with the sRGB format of the same bytes.
const FORMATS: [(Format, Format); 6] = [
    (Format::B8G8R8A8_SRGB, Format::B8G8R8A8_SRGB),
    (Format::R8G8B8A8_SRGB, Format::R8G8B8A8_SRGB),
    (Format::A8B8G8R8_SRGB_PACK32, Format::A8B8G8R8_SRGB_PACK32),
    (Format::B8G8R8A8_UNORM, Format::B8G8R8A8_SRGB),
    (Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB),
    (Format::A8B8G8R8_UNORM_PACK32, Format::A8B8G8R8_SRGB_PACK32),
];

pub(crate) struct Swapchain {
    /// Made by the render thread at the first frame, and again whenever it stops fitting.
    chain: Option<Chain>,
    surface: Arc<Surface>,
    window_size: Arc<Mutex<Size>>,
    format: Format,
    /// The format to draw in. If it is not `format`, frames are drawn elsewhere and copied in.
    pub srgb_format: Format,
    pub can_copy_to: bool,
    /// For each [`PresentMode`].
    modes: [Mode; 3],
    last_remade_for_suboptimal: Option<Instant>,
    /// Only the first window has it.
    pub pacing: Option<Pacing>,
    functions: khr::swapchain::Device,
    validation_errors: Arc<ValidationErrors>,
    device: Arc<Device>,
}

struct Chain {
    /// First, since it uses `raw`.
    timer: Option<PresentTimer>,
    images: Vec<ChainImage>,
    raw: Owned<vk::SwapchainKHR>,
    size: Size,
    made_for: Request,
    stale: bool,
}

/// What the application wants of a chain.
#[derive(Clone, Copy, PartialEq)]
struct Request {
    size: Size,
    mode: Mode,
    is_timed: bool,
}

/// A window that lacks one gets the nearest that it has.
#[derive(Clone, Copy)]
pub(crate) enum PresentMode {
    /// Each frame is shown, at a refresh of its own.
    Queued,
    /// At each refresh, the latest is.
    Latest,
    Immediate,
}

/// What a frame asks of its window.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// What it was built for.
    pub size: Size,
    pub mode: PresentMode,
    /// Past this, it is not shown.
    pub timeout: Duration,
}

struct ChainImage {
    raw: vk::Image,
    view: Owned<vk::ImageView>,
    /// The frame's submission signals it, and the present waits. There is one for each image,
    /// because acquiring that image again is the only proof that its present has stopped waiting.
    drawn: Owned<vk::Semaphore>,
}

/// An image that is ours until it is presented.
#[derive(Clone, Copy)]
pub(crate) struct Acquired {
    pub image: ImageRef,
    drawn: vk::Semaphore,
    /// The timer's semaphore, with the present ID.
    finished: Option<(vk::Semaphore, u64)>,
    index: u32,
    suboptimal: bool,
}

impl Acquired {
    /// For the submission that draws it. `wait` is the one that acquiring it signals.
    pub fn semaphores(self, wait: vk::Semaphore) -> Semaphores {
        Semaphores { wait, signal: self.drawn, finished: self.finished }
    }
}

impl Swapchain {
    pub fn new(
        device: &Arc<Device>,
        surface: Arc<Surface>,
        window_size: &Arc<Mutex<Size>>,
        validation_errors: &Arc<ValidationErrors>,
    ) -> Result<Self> {
        let (adapter, action) = (device.adapter.raw, "asking what the window can show");
        // SAFETY: the adapter was chosen for serving this surface.
        let (offered, modes) = unsafe {
            let Surface { raw, functions, .. } = &*surface;
            (
                functions.get_physical_device_surface_formats(adapter, *raw).context(action)?,
                functions
                    .get_physical_device_surface_present_modes(adapter, *raw)
                    .context(action)?,
            )
        };
        let usage = capabilities(device, &surface)?.supported_usage_flags;
        let can_copy_to = usage.contains(vk::ImageUsageFlags::TRANSFER_DST);
        let (format, srgb_format) = best_format(&offered, can_copy_to)?;
        let best =
            |all: [Mode; 2]| all.into_iter().find(|it| modes.contains(it)).unwrap_or(Mode::FIFO);
        Ok(Self {
            chain: None,
            surface,
            window_size: window_size.clone(),
            format,
            srgb_format,
            can_copy_to,
            modes: [
                Mode::FIFO,
                best([Mode::MAILBOX, Mode::FIFO]),
                best([Mode::IMMEDIATE, Mode::MAILBOX]),
            ],
            last_remade_for_suboptimal: None,
            pacing: None,
            functions: khr::swapchain::Device::new(&device.instance, device),
            validation_errors: validation_errors.clone(),
            device: device.clone(),
        })
    }

    pub fn is_srgb(&self) -> bool {
        self.format == self.srgb_format
    }

    /// The size that the next image is likely to have.
    pub fn size(&self) -> Size {
        let wanted = *self.window_size.lock();
        self.chain.as_ref().filter(|it| it.made_for.size == wanted).map_or(wanted, |it| it.size)
    }

    /// An image that is ready once `signal` is signalled, or `None` if the window has none to give.
    /// It fits the window as it is now, whatever the frame was built for.
    pub fn acquire(
        &mut self,
        wanted: Wanted,
        signal: vk::Semaphore,
        queue: &mut Queue,
    ) -> Result<Option<Acquired>> {
        // While a window is being resized, a new swapchain can be out of date at once.
        for _ in 0..3 {
            let is_paced = self.pacing.is_some() && matches!(wanted.mode, PresentMode::Queued);
            let is_timed = is_paced && self.device.adapter.has_present_wait;
            let request = Request {
                size: *self.window_size.lock(),
                mode: self.modes[wanted.mode as usize],
                is_timed,
            };
            if self.chain.as_ref().is_none_or(|chain| chain.stale || chain.made_for != request) {
                self.remake(request, queue)?;
            }
            let can_show = |it: &&mut Chain| self.can_copy_to || it.size == wanted.size;
            let Some(chain) = self.chain.as_mut().filter(can_show) else { break };
            let timeout = wanted.timeout.as_nanos() as u64;
            // SAFETY: the semaphore is unsignalled, and nothing is waiting to signal it.
            let acquired = queue.blocked(|_| unsafe {
                self.functions.acquire_next_image(*chain.raw, timeout, signal, vk::Fence::null())
            });
            let (index, suboptimal) = match acquired {
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                    chain.stale = true;
                    continue;
                }
                other => other.context("asking the window for an image")?,
            };
            let ChainImage { raw, view, drawn } = &chain.images[index as usize];
            let image = ImageRef {
                image: *raw,
                view: **view,
                unorm_view: None,
                range: whole(self.format),
                size: chain.size,
                depth: None,
            };
            let finished = chain.timer.as_mut().map(|timer| {
                timer.last_id += 1;
                (*timer.finished, timer.last_id)
            });
            return Ok(Some(Acquired { image, drawn: **drawn, finished, index, suboptimal }));
        }
        Ok(None)
    }

    pub fn present(&mut self, image: Acquired, queue: &mut Queue) -> Result<()> {
        let chain = self.chain.as_mut().expect("the image came from a chain");
        let (waits, chains, indices) = ([image.drawn], [*chain.raw], [image.index]);
        let mut info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&chains)
            .image_indices(&indices);
        let id = image.finished.map(|it| it.1);
        let mut ids = vk::PresentIdKHR::default().present_ids(id.as_slice());
        if id.is_some() {
            info = info.push_next(&mut ids);
        }
        // SAFETY: the image is acquired, and the submission that signals `drawn` has been made.
        match queue.blocked(|queue| unsafe { self.functions.queue_present(queue.raw, &info) }) {
            Ok(suboptimal) if suboptimal || image.suboptimal => {
                let last = &mut self.last_remade_for_suboptimal;
                if last.is_none_or(|last| last.elapsed() > SUBOPTIMAL_BACKOFF) {
                    (*last, chain.stale) = (Some(Instant::now()), true);
                }
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => chain.stale = true,
            other => drop(other.context("showing a frame").map_err(Error::fatal)?),
        }
        Ok(())
    }

    /// Has the timer tell the pacer of the frame that was just presented, and returns whether there is a timer.
    pub fn time(&self, frame: Presented, [began, submitted]: [Instant; 2]) -> bool {
        let timer = self.chain.as_ref().and_then(|it| it.timer.as_ref());
        timer.inspect(|it| it.watch(Watched { id: it.last_id, began, submitted, frame })).is_some()
    }

    /// Leaves no chain if the window has no area, or if making one fails.
    fn remake(&mut self, request: Request, queue: &mut Queue) -> Result<()> {
        queue.drain()?;
        let mut old = self.chain.take();
        old.iter_mut().for_each(|it| it.timer = None);
        self.pacing.iter().for_each(Pacing::reset);
        let offered = capabilities(&self.device, &self.surface)?;
        let size = image_size(&offered, request.size);
        if size.is_empty() {
            return Ok(());
        }
        size.check(self.device.adapter.info.max_texture_size)?;

        let mut usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        if self.can_copy_to {
            usage |= vk::ImageUsageFlags::TRANSFER_DST;
        }
        let most = if offered.max_image_count == 0 { u32::MAX } else { offered.max_image_count };
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let can_be_upright = offered.supported_transforms.contains(upright);
        // The lowest bit is "opaque", if that is offered.
        let alpha = offered.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(offered.min_image_count.max(3).min(most))
            .image_format(self.format)
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(vk_extent(size))
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(if can_be_upright { upright } else { offered.current_transform })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(request.mode)
            .clipped(true)
            .old_swapchain(old.as_ref().map_or_else(Default::default, |old| *old.raw));

        let (device, action) = (&self.device, "making the window's images");
        // SAFETY: all that is asked for was offered, and the queue has finished with the old chain.
        let created = unsafe { self.functions.create_swapchain(&info, None) };
        if created == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            return Ok(());
        }
        let raw = device.own(created, action)?;
        let stale = image_size(&capabilities(device, &self.surface)?, request.size) != size;
        if stale {
            self.validation_errors.excuse_stale_extent();
        }
        // SAFETY: the chain was just made.
        let images = unsafe { self.functions.get_swapchain_images(*raw) }.context(action)?;
        let images = images.into_iter().map(|raw| {
            let view = image_view(device, raw, (self.format, TextureKind::D2), whole(self.format))?;
            Ok(ChainImage { raw, view, drawn: device.semaphore()? })
        });
        let images = images.collect::<Result<_>>()?;
        let timer =
            self.pacing.as_ref().filter(|_| request.is_timed).map(|it| PresentTimer::new(&raw, it));
        let timer = timer.transpose()?.flatten();
        self.chain = Some(Chain { timer, images, raw, size, made_for: request, stale });
        Ok(())
    }
}

fn whole(format: Format) -> vk::ImageSubresourceRange {
    ImageSpec::attachment(Size::default(), format, vk::SampleCountFlags::TYPE_1).range([0, 0])
}

fn capabilities(device: &Device, surface: &Surface) -> Result<vk::SurfaceCapabilitiesKHR> {
    let Surface { raw, functions, .. } = surface;
    // SAFETY: the adapter was chosen for serving this surface.
    unsafe { functions.get_physical_device_surface_capabilities(device.adapter.raw, *raw) }
        .context("asking for the window's size")
}

fn best_format(offered: &[vk::SurfaceFormatKHR], can_copy_to: bool) -> Result<(Format, Format)> {
    let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
    let usable = |&(format, srgb): &(Format, Format)| {
        offered.contains(&vk::SurfaceFormatKHR { format, color_space })
            && (format == srgb || can_copy_to)
    };
    let none = || Error::UnusableWindow { cause: "it offers no 8-bit colour format".into() };
    FORMATS.into_iter().find(usable).ok_or_else(none)
}

/// The window decides, except on Wayland, where it says `u32::MAX` and takes the size it is given.
fn image_size(offered: &vk::SurfaceCapabilitiesKHR, wanted: Size) -> Size {
    let (min, max) = (offered.min_image_extent, offered.max_image_extent);
    match offered.current_extent {
        vk::Extent2D { width: u32::MAX, .. } => Size::new(
            wanted.width.max(min.width).min(max.width),
            wanted.height.max(min.height).min(max.height),
        ),
        vk::Extent2D { width, height } => Size::new(width, height),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_is_preferred_and_others_are_drawn_as_srgb_all_the_same() {
        let best = |formats: &[Format]| {
            let offered = formats.iter().map(|&f| vk::SurfaceFormatKHR::default().format(f));
            best_format(&Vec::from_iter(offered), true).ok()
        };
        let (unorm, srgb) = (Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB);
        assert_eq!(best(&[Format::B8G8R8A8_UNORM, srgb]), Some((srgb, srgb)));
        assert_eq!(best(&[Format::R5G6B5_UNORM_PACK16, unorm]), Some((unorm, srgb)));
        assert_eq!(best(&[Format::R5G6B5_UNORM_PACK16]), None);
    }

    #[test]
    fn the_window_decides_the_size_unless_it_leaves_it_open() {
        let offered = |side| {
            vk::SurfaceCapabilitiesKHR::default()
                .current_extent(vk::Extent2D { width: side, height: side })
                .max_image_extent(vk::Extent2D { width: 500, height: 500 })
        };
        assert_eq!(image_size(&offered(0), Size::new(800, 300)), Size::new(0, 0));
        assert_eq!(image_size(&offered(u32::MAX), Size::new(800, 300)), Size::new(500, 300));
    }
}
