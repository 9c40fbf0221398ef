//! Commands that fill a whole image: clearing it, copying it, and making its mipmaps.

use std::ops::Range;

use ash::vk;

use super::{Commands, Image, ImageRef, image_barrier, vk_extent};
use crate::renderer::plan::Access;

pub(crate) const SRC_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
pub(crate) const DST_LAYOUT: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

type Level = (ImageRef, vk::ImageSubresourceLayers);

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

    /// Copies the largest level. The two are ready for that, and are alike in size and in a texel's bytes.
    pub fn copy_image(&self, from: ImageRef, to: ImageRef, layers: u32) {
        let top = from.top().layer_count(layers);
        let region = vk::ImageCopy::default()
            .src_subresource(top)
            .dst_subresource(top)
            .extent(vk_extent(from.size).into());
        let (device, raw) = self.parts();
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_copy_image(raw, from.image, SRC_LAYOUT, to.image, DST_LAYOUT, &[region])
        };
    }

    /// Stretches one level over another. They are ready for a copy.
    pub fn blit(&self, from: Level, to: Level) {
        let corners = |(ImageRef { size, .. }, part): Level| {
            let [x, y] = [size.width, size.height].map(|it| (it >> part.mip_level).max(1) as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let blit = vk::ImageBlit::default()
            .src_subresource(from.1)
            .src_offsets(corners(from))
            .dst_subresource(to.1)
            .dst_offsets(corners(to));
        let ((device, raw), from, to) = (self.parts(), from.0.image, to.0.image);
        // SAFETY: the caller's promise. Every device can filter our colour formats, and does so in
        // linear light.
        unsafe {
            device.cmd_blit_image(
                raw,
                from,
                SRC_LAYOUT,
                to,
                DST_LAYOUT,
                &[blit],
                vk::Filter::LINEAR,
            )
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
        let transition = |levels: Range<u32>, from, to| {
            let part = image.whole().base_mip_level(levels.start).level_count(levels.len() as u32);
            self.image_barriers(&[image_barrier(image, from, to).subresource_range(part)]);
        };
        let last = texture.spec.levels - 1;
        for level in 0..last {
            transition(level..level + 1, Access::CopyDestination, Access::CopySource);
            self.blit((image, layers.mip_level(level)), (image, layers.mip_level(level + 1)));
        }
        if last > 0 {
            transition(0..last, Access::CopySource, Access::CopyDestination);
        }
    }
}
