//! Commands that fill an image: clearing it, and copying to it.

use ash::vk;

use super::{Commands, ImageRef};
use crate::renderer::math::{Filter, Region};
use crate::renderer::plan::Access;

pub(crate) const SRC_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
pub(crate) const DST_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// A region of every layer of the largest level.
pub(crate) type ImageArea = (ImageRef, Region);

impl ImageRef {
    pub fn all(self) -> ImageArea {
        (self, self.size.into())
    }
}

impl Commands {
    /// Makes a new image transparent, or of depth 1, and leaves it ready for `then`.
    pub fn clear_new(&self, image: ImageRef, then: Access) {
        let (device, raw, layout, all) = (self.device(), image.image, DST_LAYOUT, [image.range]);
        self.transition(image, Access::New, Access::CopyDestination);
        // SAFETY: the image has just been put in this layout, and may be copied to.
        unsafe {
            if image.is_color() {
                device.cmd_clear_color_image(self.raw, raw, layout, &<_>::default(), &all);
            } else {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                device.cmd_clear_depth_stencil_image(self.raw, raw, layout, &far, &all);
            }
        }
        self.transition(image, Access::CopyDestination, then);
    }

    /// The two are ready for a copy, and are alike in the regions' size, in layers and in a texel's bytes.
    pub fn copy_image(&self, (from, region): ImageArea, (to, at): ImageArea) {
        let corner = |Region { x, y, .. }| vk::Offset3D { x, y, z: 0 };
        let region = vk::ImageCopy::default()
            .src_subresource(from.top())
            .src_offset(corner(region))
            .dst_subresource(to.top())
            .dst_offset(corner(at))
            .extent(from.extent(region.size()));
        let (device, raw) = self.parts();
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_copy_image(raw, from.image, SRC_LAYOUT, to.image, DST_LAYOUT, &[region])
        };
    }

    /// Stretches one region over another, in linear light. They are ready for a copy, and their formats allow it.
    pub fn blit(&self, from: ImageArea, to: ImageArea, filter: Filter) {
        let corners = |(image, Region { x, y, width, height }): ImageArea| {
            let (right, bottom, z) =
                (x + width as i32, y + height as i32, image.depth.unwrap_or(1) as i32);
            [vk::Offset3D { x, y, z: 0 }, vk::Offset3D { x: right, y: bottom, z }]
        };
        let blit = vk::ImageBlit::default()
            .src_subresource(from.0.top())
            .src_offsets(corners(from))
            .dst_subresource(to.0.top())
            .dst_offsets(corners(to));
        let filter =
            if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let ((device, raw), from, to) = (self.parts(), from.0.image, to.0.image);
        // SAFETY: the caller's promise.
        unsafe { device.cmd_blit_image(raw, from, SRC_LAYOUT, to, DST_LAYOUT, &[blit], filter) };
    }

    /// Fills a new image from the largest level of a texture, and leaves both ready to be sampled.
    pub fn copy_to_new(&self, from: ImageRef, to: ImageRef) {
        self.transition(from, Access::Sampled, Access::CopySource);
        self.transition(to, Access::New, Access::CopyDestination);
        self.copy_image(from.all(), to.all());
        self.transition(from, Access::CopySource, Access::Sampled);
        self.generate_mipmaps(to);
        self.transition(to, Access::CopyDestination, Access::Sampled);
    }
}
