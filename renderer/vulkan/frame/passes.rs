//! Records a frame's passes, with the barriers and the load and store operations that were planned.

use ash::vk::{
    self, AttachmentLoadOp, AttachmentStoreOp, ImageAspectFlags as Aspect, ResolveModeFlags,
};

use super::{Readbacks, RecordInputs, TransientImages, ViewRecorder};
use crate::renderer::frame::SnapshotView;
use crate::renderer::plan::{
    Attachment, Barrier, ImageId, ImageUse, LoadOp, Pass, RenderPass, Schedule,
};
use crate::renderer::vulkan::device::{Commands, Image, ImageRef, image_barrier, scope, vk_rect};
use crate::renderer::vulkan::resources::GpuTexture;

/// What a schedule's images are.
pub(crate) struct PassRecorder<'a> {
    pub commands: &'a Commands,
    pub schedule: &'a Schedule<Pass>,
    pub inputs: RecordInputs<'a>,
    pub transients: &'a TransientImages,
    pub swapchain: Option<ImageRef>,
    pub readbacks: &'a Readbacks,
}

impl PassRecorder<'_> {
    /// Returns the number of draw commands.
    pub fn record(&self) -> usize {
        let (commands, mut draw_commands) = (self.commands, 0);
        for (barriers, pass) in self.schedule.passes() {
            self.barriers(barriers);
            match *pass {
                Pass::Render(ref pass) => draw_commands += self.render(pass),
                Pass::GenerateMipmaps(slot) => {
                    commands.generate_mipmaps(&self.texture(slot).image, 0..1)
                }
                Pass::Screenshot(picture) => {
                    self.readbacks.record_screen(commands, self.image(picture))
                }
                Pass::Stretch(from, to) => {
                    let (from, to) = (self.image(from), self.image(to));
                    commands.blit((from, from.top()), (to, to.top()))
                }
                Pass::CopyToSwapchain(picture) => {
                    commands.copy_image(self.image(picture), self.image(ImageId::Swapchain), 1)
                }
                Pass::ReadTextures => self.readbacks.record_textures(commands),
            }
        }
        self.barriers(self.schedule.final_barriers());
        draw_commands
    }

    fn texture(&self, slot: u32) -> &GpuTexture {
        self.inputs
            .resources
            .textures
            .get(slot)
            .expect("passes use only the textures that there are")
    }

    fn image(&self, id: ImageId) -> ImageRef {
        let image = match id {
            ImageId::Texture(slot) => Some(self.texture(slot).image.as_ref()),
            ImageId::Multisampled(slot) => {
                self.texture(slot).multisampled.as_ref().map(Image::as_ref)
            }
            ImageId::Swapchain => self.swapchain,
            ImageId::Transient(wanted) => Some(self.transients.get(wanted).as_ref()),
        };
        image.expect("passes use only the images that there are")
    }

    fn barriers(&self, barriers: &[Barrier]) {
        let mut batch = [vk::ImageMemoryBarrier2::default(); 8];
        for chunk in barriers.chunks(batch.len()) {
            for (raw, &Barrier { image, from, to, discards }) in batch.iter_mut().zip(chunk) {
                *raw = image_barrier(self.image(image), from, to);
                raw.old_layout = if discards { vk::ImageLayout::UNDEFINED } else { raw.old_layout };
            }
            self.commands.image_barriers(&batch[..chunk.len()]);
        }
    }

    fn render(&self, pass: &RenderPass) -> usize {
        let (commands, RecordInputs { snapshot, plan, timestamps, .. }) =
            (self.commands, self.inputs);
        let views = &plan.sequence[pass.views.clone()];
        let [color, depth] = [pass.color, pass.depth].map(|it| it.map(|it| self.attachment(it)));
        let info = vk::RenderingInfo::default()
            .render_area(vk_rect(pass.size.into()))
            .layer_count(1)
            .color_attachments(color.as_slice());
        let info = depth.iter().fold(info, vk::RenderingInfo::depth_attachment);

        // A view's time takes in its clear, and the last one's the end of the pass.
        let stamp = |view| timestamps.iter().for_each(|it| it.write(commands, view));
        stamp(views[0]);
        // SAFETY: the images are of one size, and the barriers have put them in these layouts.
        unsafe { commands.device().cmd_begin_rendering(commands.raw, &info) };
        let mut recorder = ViewRecorder::new(commands, self.inputs);
        for (index, &view) in views.iter().enumerate() {
            if index > 0 {
                [views[index - 1], view].into_iter().for_each(stamp);
            }
            if index > 0 || snapshot.views[view].area(pass.size) != pass.size.into() {
                self.clear(pass, &snapshot.views[view]);
            }
            recorder.draw_view(view, pass.size);
        }
        // SAFETY: the pass has begun.
        unsafe { commands.device().cmd_end_rendering(commands.raw) };
        stamp(views[views.len() - 1]);
        recorder.draw_commands
    }

    fn attachment(
        &self,
        Attachment { drawn, resolved }: Attachment,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let ImageUse { image, access, load, store } = self.schedule.uses[drawn];
        let (load, value) = match load {
            LoadOp::Load => (AttachmentLoadOp::LOAD, [0.0; 4]),
            LoadOp::Clear(value) => (AttachmentLoadOp::CLEAR, value),
            LoadOp::DontCare => (AttachmentLoadOp::DONT_CARE, [0.0; 4]),
        };
        let (image, layout) = (self.image(image), scope(access).2);
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(image.view)
            .image_layout(layout)
            .load_op(load)
            .clear_value(clear_value(image.aspect, value))
            .store_op(if store { AttachmentStoreOp::STORE } else { AttachmentStoreOp::DONT_CARE });
        let Some(resolved) = resolved else { return info };
        let mode = if image.aspect == Aspect::DEPTH {
            ResolveModeFlags::SAMPLE_ZERO
        } else {
            ResolveModeFlags::AVERAGE
        };
        info.resolve_mode(mode)
            .resolve_image_view(self.image(resolved).view)
            .resolve_image_layout(layout)
    }

    /// Clears what the view asks for, within its area.
    fn clear(&self, pass: &RenderPass, view: &SnapshotView) {
        let (commands, area) = (self.commands, view.area(pass.size));
        let rects = [vk::ClearRect { rect: vk_rect(area), base_array_layer: 0, layer_count: 1 }];
        let color = pass.color.and(view.clear_color());
        let depth = pass.depth.and(view.clear_depth).map(|it| [it; 4]);
        for (aspect, value) in [(Aspect::COLOR, color), (Aspect::DEPTH, depth)] {
            if let Some(value) = value.filter(|_| !area.size().is_empty()) {
                let clear = vk::ClearAttachment::default()
                    .aspect_mask(aspect)
                    .clear_value(clear_value(aspect, value));
                // SAFETY: the pass has begun, and the rectangle is within its area.
                unsafe { commands.device().cmd_clear_attachments(commands.raw, &[clear], &rects) };
            }
        }
    }
}

fn clear_value(aspect: Aspect, float32: [f32; 4]) -> vk::ClearValue {
    match aspect {
        Aspect::DEPTH => vk::ClearValue {
            depth_stencil: vk::ClearDepthStencilValue { depth: float32[0], stencil: 0 },
        },
        _ => vk::ClearValue { color: vk::ClearColorValue { float32 } },
    }
}
