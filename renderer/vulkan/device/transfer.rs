//! The queues that uploads go through. A transfer queue copies while the graphics queue draws, so a frame never
//! waits behind a texture that it does not use.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use super::{Allowance, ImageRef, SEGMENT_BYTES, Uploader, image_barrier};
use crate::renderer::error::Result;
use crate::renderer::frame::Timeline;
use crate::renderer::plan::Access;

pub(crate) struct Uploaders<'a> {
    pub graphics: &'a mut Uploader,
    /// Made when it is first wanted, since it has a staging ring of its own.
    pub transfer: &'a mut Option<Uploader>,
}

impl Uploaders<'_> {
    /// Whether there is a transfer queue that can copy rows of so many bytes.
    pub fn open_transfer(&mut self, row_bytes: usize) -> bool {
        let device = &self.graphics.device;
        let fits = |it: &(u32, u32)| row_bytes * it.1 as usize <= SEGMENT_BYTES;
        let Some(family) = device.adapter.transfer_family.filter(fits) else { return false };
        if self.transfer.is_none() {
            *self.transfer = Uploader::new(device, family, &Timeline::default()).ok();
        }
        self.transfer.is_some()
    }

    pub fn get(&mut self, on_transfer: bool) -> &mut Uploader {
        self.transfer.as_mut().filter(|_| on_transfer).unwrap_or(self.graphics)
    }

    /// Gives up an image that the transfer queue has filled, and returns the submission that does so.
    pub fn release(&mut self, image: ImageRef) -> Result<u64> {
        let barrier =
            self.hand_over(image).dst_stage_mask(Stage::NONE).dst_access_mask(Flags::NONE);
        let transfer = self.get(true);
        transfer.commands()?.image_barriers(&[barrier]);
        Ok(transfer.latest())
    }

    /// Takes it for the graphics queue, ready to be sampled, and returns whether it could. The fence orders the two.
    pub fn acquire(
        &mut self,
        image: ImageRef,
        released: u64,
        allowance: Allowance,
    ) -> Result<bool> {
        let barrier =
            self.hand_over(image).src_stage_mask(Stage::NONE).src_access_mask(Flags::NONE);
        let transfer = self.get(true);
        if !matches!(allowance, Allowance::UpTo(_)) {
            transfer.flush()?;
            transfer.queue.wait_for(released)?;
        } else if transfer.queue.poll()? < released {
            return Ok(false);
        }
        self.graphics.commands()?.image_barriers(&[barrier]);
        Ok(true)
    }

    fn hand_over(&mut self, image: ImageRef) -> vk::ImageMemoryBarrier2<'static> {
        image_barrier(image, Access::CopyDestination, Access::Sampled)
            .src_queue_family_index(self.get(true).queue.family)
            .dst_queue_family_index(self.graphics.queue.family)
    }
}
