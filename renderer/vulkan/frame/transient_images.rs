//! The pool of images that last a frame: depth for passes with no depth target, the window's samples,
//! and its offscreen picture.

use ash::vk::{self, ImageUsageFlags as Usage};

use crate::renderer::error::Result;
use crate::renderer::plan::{PassResource, ResourceUse, TransientImage};
use crate::renderer::util::{footprint, least_room};
use crate::renderer::vulkan::device::{Image, ImageSpec, Uploader};

/// An image that this many frames have not used is destroyed.
pub(super) const IDLE_FRAMES: u64 = 120;
/// So is any past this many that the frame does not use, as while a window is being resized.
const MAX_IDLE: usize = 4;

#[derive(Default)]
pub(crate) struct TransientImages {
    /// Each with the last frame that used it.
    images: Vec<(TransientImage, Image, u64)>,
    frame: u64,
}
footprint!(TransientImages: images);

impl TransientImages {
    pub const LEAST_BYTES: usize = least_room::<(TransientImage, Image, u64)>();

    /// Makes those that a frame uses. Colour has the window's `format`.
    pub fn provide(
        &mut self,
        uses: &[ResourceUse],
        format: vk::Format,
        uploader: &mut Uploader,
    ) -> Result<()> {
        self.frame += 1;
        for used in uses {
            let PassResource::Transient(wanted) = used.resource else { continue };
            if let Some(known) = self.images.iter_mut().find(|it| it.0 == wanted) {
                known.2 = self.frame;
                continue;
            }
            let (device, TransientImage { size, samples, depth, is_sampled }) =
                (&uploader.device, wanted);
            let format = depth.map_or(format, |it| device.adapter.format(it));
            let spec = ImageSpec::attachment(size, format, device.adapter.samples(samples));
            let is_copied = depth.is_none() && samples == 1;
            // A tile-based GPU keeps the others in its tiles, and gives them no memory.
            let spec = spec.with_usage(match is_copied {
                _ if is_sampled => Usage::SAMPLED,
                true => Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
                false => Usage::TRANSIENT_ATTACHMENT,
            });
            self.images.push((wanted, Image::new(device, spec)?, self.frame));
        }
        self.trim(MAX_IDLE, uploader);
        Ok(())
    }

    /// Keeps no more than `idle` of those that the last frame did not use.
    pub fn trim(&mut self, idle: usize, uploader: &mut Uploader) {
        self.images.sort_unstable_by_key(|it| self.frame - it.2);
        let kept = self.images.partition_point(|it| it.2 == self.frame) + idle;
        let kept = kept.min(self.images.partition_point(|it| self.frame - it.2 < IDLE_FRAMES));
        self.images.drain(kept..).for_each(|it| uploader.retire(it.1));
    }

    /// One that has been provided.
    pub fn get(&self, wanted: TransientImage) -> &Image {
        &self.images.iter().find(|it| it.0 == wanted).expect("the frame's images are provided").1
    }
}
