//! Records a frame's passes, with the barriers and the load and store operations that were planned.

use ash::vk::{
    self, AttachmentLoadOp, AttachmentStoreOp, ImageAspectFlags as Aspect, ResolveModeFlags,
};

use super::{Readbacks, RecordInputs, TransientImages, ViewRecorder};
use crate::renderer::error::limits::MAX_COLOR_TARGETS;
use crate::renderer::frame::SnapshotView;
use crate::renderer::math::Filter;
use crate::renderer::plan::{
    Attachment, Barrier, LoadOp, Pass, PassResource, RenderPass, ResourceUse, Schedule,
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

/// A render pass is one of these, unless sprites that blend in sRGB split it.
#[derive(Clone, Copy, Default)]
struct Rendering {
    is_split: bool,
    is_resumed: bool,
    in_srgb: bool,
}

impl PassRecorder<'_> {
    /// Returns the number of draw commands.
    pub fn record(&self) -> usize {
        let (commands, mut draw_commands) = (self.commands, 0);
        let RecordInputs { plan, scene_jobs: jobs, .. } = self.inputs;
        for (barriers, pass) in self.schedule.passes() {
            self.barriers(barriers);
            match *pass {
                Pass::Render(ref pass) => draw_commands += self.render(pass),
                Pass::CullOccluders(view) => jobs.record_occluders(commands, plan, view),
                Pass::DrawOccluders(view, depth) => {
                    draw_commands += self.draw_occluders(view, depth)
                }
                Pass::CullScenes(view, depths) => {
                    jobs.record_view(commands, (plan, view), depths.map(|it| self.image(it)))
                }
                Pass::Work(number) => {
                    let timed = self.inputs.snapshot.views.len() + number;
                    self.stamp(timed);
                    self.inputs.record_work(commands, number);
                    self.stamp(timed);
                }
                Pass::GenerateMipmaps(slot) => {
                    commands.generate_mipmaps(self.texture(slot).image.as_ref())
                }
                Pass::Screenshot(picture) => {
                    self.readbacks.record_screen(commands, self.image(picture))
                }
                Pass::Stretch(from, to) => {
                    commands.blit(self.image(from).all(), self.image(to).all(), Filter::Linear)
                }
                Pass::CopyToSwapchain(picture) => commands.copy_image(
                    self.image(picture).all(),
                    self.image(PassResource::Swapchain).all(),
                ),
                Pass::ReadTexture(number) => self.readbacks.record_texture(commands, number),
                Pass::ReadBuffers => self.readbacks.record_buffers(commands),
                Pass::Transition => {}
            }
        }
        self.barriers(self.schedule.final_barriers());
        draw_commands
    }

    fn stamp(&self, number: usize) {
        self.inputs.queries.iter().for_each(|it| it.stamp(self.commands, number));
    }

    fn texture(&self, slot: u32) -> &GpuTexture {
        self.inputs
            .resources
            .textures
            .get(slot)
            .expect("passes use only the textures that there are")
    }

    fn image(&self, id: PassResource) -> ImageRef {
        let image = match id {
            PassResource::Texture(slot) => Some(self.texture(slot).image.as_ref()),
            PassResource::Multisampled(slot) => {
                self.texture(slot).multisampled.as_ref().map(Image::as_ref)
            }
            PassResource::Swapchain => self.swapchain,
            PassResource::Transient(wanted) => Some(self.transients.get(wanted).as_ref()),
            PassResource::Buffer(_) => None,
        };
        image.expect("passes use only the images that there are")
    }

    fn barriers(&self, barriers: &[Barrier]) {
        let is_image = |it: &&Barrier| !matches!(it.resource, PassResource::Buffer(_));
        let mut batch = [vk::ImageMemoryBarrier2::default(); 8];
        for chunk in barriers.chunks(batch.len()) {
            let mut count = 0;
            for &Barrier { resource, from, to, discards } in chunk.iter().filter(is_image) {
                let raw = image_barrier(self.image(resource), from, to);
                batch[count] =
                    if discards { raw.old_layout(vk::ImageLayout::UNDEFINED) } else { raw };
                count += 1;
            }
            if count > 0 {
                self.commands.image_barriers(&batch[..count]);
            }
        }
        if !barriers.iter().all(|it| is_image(&it)) {
            self.commands.buffer_barrier();
        }
    }

    fn render(&self, pass: &RenderPass) -> usize {
        let (commands, RecordInputs { snapshot, plan, .. }) = (self.commands, self.inputs);
        let views = &plan.sequence[pass.views.clone()];
        let blends_in_srgb = |view: usize| {
            snapshot.views[view].camera_2d.blends_in_srgb
                && !plan.sprite_batches_of(view).is_empty()
        };
        let is_split = views.iter().copied().any(blends_in_srgb);
        // A view's time takes in its clear, and the last one's the end of the pass.
        self.stamp(views[0]);
        self.begin(pass, Rendering { is_split, is_resumed: false, in_srgb: false });

        // Only another rendering can see the colour target in another format.
        let mut current = false;
        let mut switch_to = |in_srgb| {
            if std::mem::replace(&mut current, in_srgb) != in_srgb {
                // SAFETY: the pass has begun.
                unsafe { commands.device().cmd_end_rendering(commands.raw) };
                commands.full_barrier();
                self.begin(pass, Rendering { is_split, is_resumed: true, in_srgb });
            }
        };
        let mut recorder = ViewRecorder::new(commands, self.inputs);
        for (index, &view) in views.iter().enumerate() {
            if index > 0 {
                [views[index - 1], view].into_iter().for_each(|it| self.stamp(it));
            }
            if is_split
                && (snapshot.clear_value(&snapshot.views[view], 0).is_some()
                    || !plan.views[view].is_empty())
            {
                switch_to(false);
            }
            self.clear(pass, &snapshot.views[view], index == 0);
            recorder.draw_batches(view, pass.size, false);
            switch_to(blends_in_srgb(view));
            recorder.draw_sprites_of(view, pass.size);
        }
        // The last rendering's resolve is the one that stays, and it must average the meshes' samples as light.
        if pass.colors().any(|it| it.resolved.is_some()) {
            switch_to(false);
        }
        // SAFETY: the pass has begun.
        unsafe { commands.device().cmd_end_rendering(commands.raw) };
        self.stamp(views[views.len() - 1]);
        recorder.draw_commands
    }

    fn begin(&self, pass: &RenderPass, rendering: Rendering) {
        let mut colors = [vk::RenderingAttachmentInfo::default(); MAX_COLOR_TARGETS];
        let count = pass
            .colors()
            .zip(&mut colors)
            .map(|(it, raw)| *raw = self.attachment(it, rendering))
            .count();
        let depth = pass.depth().map(|it| self.attachment(it, rendering));
        let info = vk::RenderingInfo::default()
            .render_area(vk_rect(pass.size.into()))
            .layer_count(1)
            .color_attachments(&colors[..count]);
        let info = depth.iter().fold(info, vk::RenderingInfo::depth_attachment);
        let stencil = depth.iter().filter(|_| self.depth_aspects(pass).contains(Aspect::STENCIL));
        let info = stencil.fold(info, vk::RenderingInfo::stencil_attachment);
        // SAFETY: the images are of one size, and the barriers have put them in these layouts.
        unsafe { self.commands.device().cmd_begin_rendering(self.commands.raw, &info) };
    }

    fn draw_occluders(&self, view: usize, depth: Attachment) -> usize {
        let (device, raw) = self.commands.parts();
        let (size, depth) = (
            self.image(self.schedule.uses[depth.drawn].resource).size,
            self.attachment(depth, Rendering::default()),
        );
        let info = vk::RenderingInfo::default().render_area(vk_rect(size.into())).layer_count(1);
        // SAFETY: a barrier has put the image in this layout.
        unsafe { device.cmd_begin_rendering(raw, &info.depth_attachment(&depth)) };
        let mut recorder = ViewRecorder::new(self.commands, self.inputs);
        recorder.draw_batches(view, size, true);
        // SAFETY: the pass has begun.
        unsafe { device.cmd_end_rendering(raw) };
        recorder.draw_commands
    }

    fn depth_aspects(&self, pass: &RenderPass) -> Aspect {
        let image = pass.depth().map(|it| self.image(self.schedule.uses[it.drawn].resource));
        image.map_or(Aspect::empty(), |it| it.range.aspect_mask)
    }

    fn attachment(
        &self,
        Attachment { drawn, resolved }: Attachment,
        Rendering { is_split, is_resumed, in_srgb }: Rendering,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let ResourceUse { resource, access, load, store } = self.schedule.uses[drawn];
        let view = |image: ImageRef| image.unorm_view.filter(|_| in_srgb).unwrap_or(image.view);
        let (load, value) = match if is_resumed { LoadOp::Load } else { load } {
            LoadOp::Load => (AttachmentLoadOp::LOAD, [0; 4]),
            LoadOp::Clear(value) => (AttachmentLoadOp::CLEAR, value),
            LoadOp::DontCare => (AttachmentLoadOp::DONT_CARE, [0; 4]),
        };
        let (image, layout) = (self.image(resource), scope(access).2);
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(view(image))
            .image_layout(layout)
            .load_op(load)
            .clear_value(clear_value(value))
            .store_op(if store || is_split {
                AttachmentStoreOp::STORE
            } else {
                AttachmentStoreOp::DONT_CARE
            });
        let Some(resolved) = resolved else { return info };
        let mode = if image.is_color() {
            ResolveModeFlags::AVERAGE
        } else {
            ResolveModeFlags::SAMPLE_ZERO
        };
        info.resolve_mode(mode)
            .resolve_image_view(view(self.image(self.schedule.uses[resolved].resource)))
            .resolve_image_layout(layout)
    }

    /// Clears what the view asks for, within its area, unless it is the first and a load operation has done that.
    fn clear(&self, pass: &RenderPass, view: &SnapshotView, is_first: bool) {
        let ((device, raw), area) = (self.commands.parts(), view.area(pass.size));
        let is_done = is_first && area == pass.size.into();
        let colors = (0..pass.colors().count()).filter(|_| !is_done).filter_map(|number| {
            Some((Aspect::COLOR, number, self.inputs.snapshot.clear_value(view, number)?))
        });
        let (depth, stencil) = (view.depth_clear_value(), view.clear_stencil);
        let asked = [depth.and(Some(Aspect::DEPTH)), stencil.and(Some(Aspect::STENCIL))];
        let aspects = asked.into_iter().flatten().fold(Aspect::empty(), |all, it| all | it)
            & self.depth_aspects(pass);
        let value = [depth.unwrap_or(0.0).to_bits(), stencil.unwrap_or(0).into(), 0, 0];
        let is_needed = !(aspects.is_empty() || is_first && pass.has_cleared_depth);
        let all = colors.chain(is_needed.then_some((aspects, 0, value)));
        let rects = [vk::ClearRect { rect: vk_rect(area), base_array_layer: 0, layer_count: 1 }];
        for (aspect_mask, number, value) in all.filter(|_| !area.size().is_empty()) {
            let clear = vk::ClearAttachment {
                aspect_mask,
                color_attachment: number as u32,
                clear_value: clear_value(value),
            };
            // SAFETY: the pass has begun, and the rectangle is within its area.
            unsafe { device.cmd_clear_attachments(raw, &[clear], &rects) };
        }
    }
}

/// The union has a depth and a stencil value in the same bytes as a colour's first two channels.
fn clear_value(uint32: [u32; 4]) -> vk::ClearValue {
    vk::ClearValue { color: vk::ClearColorValue { uint32 } }
}
