//! Commands that fill a whole image: clearing it, copying it, and making its mipmaps.

use ash::vk;

use super::barrier::{self, COPY_FROM, COPY_TO, SAMPLED, Usage};
use super::image::{self, Image};
use super::queue::Commands;

impl Commands {
    /// Makes a new image transparent, or of depth 1, and leaves it ready for `then`.
    pub fn clear_new(&self, image: &Image, then: Usage) {
        let (image, device) = (image.as_ref(), self.device());
        let (raw, layout, all) = (image.image, COPY_TO.layout, [image.whole()]);
        self.transition(image, barrier::NEW, COPY_TO);
        // SAFETY: the image has just been put in this layout, and may be copied to.
        unsafe {
            if image.aspect == vk::ImageAspectFlags::DEPTH {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                device.cmd_clear_depth_stencil_image(self.raw, raw, layout, &far, &all);
            } else {
                device.cmd_clear_color_image(self.raw, raw, layout, &<_>::default(), &all);
            }
        }
        self.transition(image, COPY_TO, then);
    }

    /// Fills a new image with the bytes of one that has the same size, and makes its own mipmaps.
    pub fn copy_bytes(&self, from: &Image, to: &Image) {
        let (source, copy, layers) = (from.as_ref(), to.as_ref(), from.spec.layers.unwrap_or(1));
        let top = source.top().layer_count(layers);
        let region = vk::ImageCopy::default().src_subresource(top).dst_subresource(top);
        let regions = [region.extent(image::extent(source.size).into())];
        self.transition(source, SAMPLED, COPY_FROM);
        self.transition(copy, barrier::NEW, COPY_TO);
        let [from_layout, to_layout] = [COPY_FROM.layout, COPY_TO.layout];
        // SAFETY: the images are in these layouts, and their texels are of one size.
        unsafe {
            self.device().cmd_copy_image(
                self.raw,
                source.image,
                from_layout,
                copy.image,
                to_layout,
                &regions,
            )
        };
        self.transition(source, COPY_FROM, SAMPLED);
        self.finish_texture(to, 0..layers, COPY_TO);
    }

    /// After `last` has changed the largest level of some layers: makes their smaller levels,
    /// and leaves the whole image ready to be sampled.
    pub fn finish_texture(&self, texture: &Image, layers: std::ops::Range<u32>, last: Usage) {
        let (image, levels) = (texture.as_ref(), texture.spec.levels);
        if levels == 1 {
            return self.transition(image, last, SAMPLED);
        }
        self.transition(image, last, COPY_TO);
        let finish_level = |level| {
            let part = image.whole().base_mip_level(level).level_count(1);
            self.transition_part(image, part, COPY_TO, COPY_FROM);
        };
        let layers = image.top().base_array_layer(layers.start).layer_count(layers.len() as u32);
        let corners = |level: u32| {
            let [x, y] =
                [image.size.width, image.size.height].map(|it| (it >> level).max(1) as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        for level in 1..levels {
            finish_level(level - 1);
            let blit = vk::ImageBlit::default()
                .src_subresource(layers.mip_level(level - 1))
                .src_offsets(corners(level - 1))
                .dst_subresource(layers.mip_level(level))
                .dst_offsets(corners(level));
            // SAFETY: the two levels are in these layouts, and every device can filter our
            // colour formats. It does so in linear light.
            unsafe {
                self.device().cmd_blit_image(
                    self.raw,
                    image.image,
                    COPY_FROM.layout,
                    image.image,
                    COPY_TO.layout,
                    &[blit],
                    vk::Filter::LINEAR,
                );
            }
        }
        finish_level(levels - 1);
        self.transition(image, COPY_FROM, SAMPLED);
    }
}
