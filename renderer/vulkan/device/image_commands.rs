//! Commands that fill a whole image: clearing it, copying it, and making its mipmaps.

use std::ops::Range;

use ash::vk;

use super::{Commands, Image, ImageRef, image_barrier, vk_extent};
use crate::renderer::math::Size;
use crate::renderer::plan::Access;

pub(crate) const SRC_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
pub(crate) const DST_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

impl Commands {
    /// Makes a new image transparent, or of depth 1, and leaves it ready for `then`.
    pub fn clear_new(&self, image: &Image, then: Access) {
        let (image, device) = (image.as_ref(), self.device());
        let (raw, layout, all) = (image.image, DST_LAYOUT, [image.whole()]);
        self.transition(image, Access::New, Access::CopyDestination);
        // SAFETY: the image has just been put in this layout, and may be copied to.
        unsafe {
            if image.aspect == vk::ImageAspectFlags::DEPTH {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                device.cmd_clear_depth_stencil_image(self.raw, raw, layout, &far, &all);
            } else {
                device.cmd_clear_color_image(self.raw, raw, layout, &<_>::default(), &all);
            }
        }
        self.transition(image, Access::CopyDestination, then);
    }

    /// Copies what the largest levels of two images both cover. They are ready for that, and their texels
    /// are of one size.
    pub fn copy_image(&self, from: ImageRef, to: ImageRef, layers: u32) {
        let both =
            Size::new(from.size.width.min(to.size.width), from.size.height.min(to.size.height));
        let top = from.top().layer_count(layers);
        let region = vk::ImageCopy::default()
            .src_subresource(top)
            .dst_subresource(top)
            .extent(vk_extent(both).into());
        let (device, raw) = self.parts();
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_copy_image(raw, from.image, SRC_LAYOUT, to.image, DST_LAYOUT, &[region])
        };
    }

    /// Fills a new image with the bytes of a texture, and leaves both ready to be sampled.
    pub fn copy_to_new(&self, from: &Image, to: &Image) {
        let layers = from.spec.layers.unwrap_or(1);
        self.transition(from.as_ref(), Access::Sampled, Access::CopySource);
        self.transition(to.as_ref(), Access::New, Access::CopyDestination);
        self.copy_image(from.as_ref(), to.as_ref(), layers);
        self.transition(from.as_ref(), Access::CopySource, Access::Sampled);
        self.finish_upload(to, 0..layers);
    }

    /// After some layers have been copied to, leaves the whole image ready to be sampled.
    pub fn finish_upload(&self, image: &Image, layers: Range<u32>) {
        self.generate_mipmaps(image, layers);
        self.transition(image.as_ref(), Access::CopyDestination, Access::Sampled);
    }

    /// Makes the smaller levels of some layers. The image is ready to be copied to, before and after.
    pub fn generate_mipmaps(&self, texture: &Image, layers: Range<u32>) {
        let image = texture.as_ref();
        let layers = image.top().base_array_layer(layers.start).layer_count(layers.len() as u32);
        let corners = |level: u32| {
            let [x, y] =
                [image.size.width, image.size.height].map(|it| (it >> level).max(1) as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let transition = |levels: Range<u32>, from, to| {
            let part = image.whole().base_mip_level(levels.start).level_count(levels.len() as u32);
            self.image_barriers(&[image_barrier(image, from, to).subresource_range(part)]);
        };
        let last = texture.spec.levels - 1;
        for level in 0..last {
            transition(level..level + 1, Access::CopyDestination, Access::CopySource);
            let blit = vk::ImageBlit::default()
                .src_subresource(layers.mip_level(level))
                .src_offsets(corners(level))
                .dst_subresource(layers.mip_level(level + 1))
                .dst_offsets(corners(level + 1));
            let ((device, raw), own, filter) = (self.parts(), image.image, vk::Filter::LINEAR);
            // SAFETY: the two levels are in these layouts, and every device can filter our
            // colour formats. It does so in linear light.
            unsafe {
                device.cmd_blit_image(raw, own, SRC_LAYOUT, own, DST_LAYOUT, &[blit], filter)
            };
        }
        if last > 0 {
            transition(0..last, Access::CopySource, Access::CopyDestination);
        }
    }
}
