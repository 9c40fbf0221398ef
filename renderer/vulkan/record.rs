//! Writes a plan as Vulkan commands: a few for each view and batch, and none for a draw.

use ash::vk;

use super::barrier;
use super::effects::Effects;
use super::geometry::Geometry;
use super::memory::{self, ImageRef};
use super::output::Target;
use super::pipeline::{INSTANCE_BINDING, VERTEX_BINDING};
use super::queue::Commands;
use super::streams::{CONSTANTS_STRIDE, Streams};
use crate::renderer::data::Color;
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Batch, BatchState, DrawCommand, Plan};

const _: () = assert!(size_of::<DrawCommand>() == size_of::<vk::DrawIndexedIndirectCommand>());

const FAR: vk::ClearValue =
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };

/// What a plan's numbers refer to.
pub(super) struct Scene<'a> {
    pub geometry: &'a Geometry,
    pub effects: &'a Effects,
    pub streams: &'a Streams,
}

/// Returns the number of draw commands.
pub(super) fn frame(
    commands: &Commands,
    target: &Target,
    snapshot: &Snapshot,
    plan: &Plan,
    scene: &Scene,
) -> usize {
    let mut recorder = Recorder { commands, scene, bound: None, draw_commands: 0 };
    let area = vk::Rect2D::from(memory::extent(target.color.size));

    target.record_start(commands);
    recorder.begin(target, area, snapshot.views[0].background.unwrap_or(Color::BLACK));
    for (index, (view, batches)) in snapshot.views.iter().zip(&plan.views).enumerate() {
        if index > 0 {
            recorder.clear(area, view.background);
        }
        recorder.use_view(index, area);
        for batch in &plan.batches[batches.clone()] {
            recorder.bind(batch.state);
            recorder.draw(batch, &plan.commands);
        }
    }
    // SAFETY: rendering was begun above.
    unsafe { commands.device().cmd_end_rendering(commands.raw) };
    recorder.draw_commands
}

struct Recorder<'a> {
    commands: &'a Commands,
    scene: &'a Scene<'a>,
    bound: Option<BatchState>,
    draw_commands: usize,
}

impl Recorder<'_> {
    fn begin(&self, target: &Target, area: vk::Rect2D, background: Color) {
        let attachment = |image: ImageRef, usage: barrier::Usage, clear, store| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(usage.layout)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(clear)
                .store_op(store)
        };
        let (keep, discard) = (vk::AttachmentStoreOp::STORE, vk::AttachmentStoreOp::DONT_CARE);
        let colors = [attachment(target.color, barrier::COLOR, clear_value(background), keep)];
        let depth = attachment(target.depth, barrier::DEPTH, FAR, discard);
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        let (device, raw) = (self.commands.device(), self.commands.raw);
        let instances = self.scene.streams.instances.buffer.raw();
        // SAFETY: both images cover the area, and have just been put in these layouts.
        unsafe {
            device.cmd_begin_rendering(raw, &info);
            device.cmd_bind_vertex_buffers(raw, INSTANCE_BINDING, &[instances], &[0]);
        }
    }

    /// Clears depth, and colour too if there is a background.
    fn clear(&self, rect: vk::Rect2D, background: Option<Color>) {
        let clear =
            |aspect, value| vk::ClearAttachment::default().aspect_mask(aspect).clear_value(value);
        let both = [
            clear(vk::ImageAspectFlags::DEPTH, FAR),
            clear(vk::ImageAspectFlags::COLOR, clear_value(background.unwrap_or(Color::BLACK))),
        ];
        let clears = &both[..1 + usize::from(background.is_some())];
        let rects = [vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }];
        // SAFETY: rendering has begun, and the rectangle is within its area.
        unsafe { self.commands.device().cmd_clear_attachments(self.commands.raw, clears, &rects) }
    }

    fn use_view(&self, index: usize, area: vk::Rect2D) {
        let vk::Extent2D { width, height } = area.extent;
        let viewport =
            vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let (device, raw) = (self.commands.device(), self.commands.raw);
        // SAFETY: the constants buffer has a part for each of the snapshot's views.
        unsafe {
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[area]);
            device.cmd_bind_descriptor_sets(
                raw,
                vk::PipelineBindPoint::GRAPHICS,
                self.scene.effects.layout(),
                0,
                &[self.scene.streams.view_set],
                &[(index * CONSTANTS_STRIDE) as u32],
            );
        }
    }

    /// Changes only what differs from the batch before.
    fn bind(&mut self, state: BatchState) {
        let before = self.bound.replace(state);
        let (device, raw) = (self.commands.device(), self.commands.raw);
        // SAFETY: the snapshot holds the handles, so these objects are alive, and once dropped
        // they are kept until this submission has finished.
        unsafe {
            if before.is_none_or(|before| before.pipeline != state.pipeline) {
                let pipeline = self.scene.effects.pipeline(state.pipeline);
                device.cmd_bind_pipeline(raw, vk::PipelineBindPoint::GRAPHICS, pipeline);
            }
            if before.is_none_or(|before| before.page != state.page) {
                let (vertices, indices, index_type) = self.scene.geometry.buffers(state.page);
                device.cmd_bind_vertex_buffers(raw, VERTEX_BINDING, &[vertices], &[0]);
                device.cmd_bind_index_buffer(raw, indices, 0, index_type);
            }
            if before.is_none_or(|before| before.mirrored != state.mirrored) {
                let front = match state.mirrored {
                    false => vk::FrontFace::COUNTER_CLOCKWISE,
                    true => vk::FrontFace::CLOCKWISE,
                };
                device.cmd_set_front_face(raw, front);
            }
        }
    }

    fn draw(&mut self, batch: &Batch, all: &[DrawCommand]) {
        let (device, raw) = (self.commands.device(), self.commands.raw);
        let Some(most) = device.adapter.max_indirect_draws() else {
            for command in batch.commands.clone().map(|index| all[index as usize]) {
                // SAFETY: the plan's ranges lie within the bound buffers.
                unsafe {
                    device.cmd_draw_indexed(
                        raw,
                        command.index_count,
                        command.instance_count,
                        command.first_index,
                        command.first_vertex as i32,
                        command.first_instance,
                    );
                }
                self.draw_commands += 1;
            }
            return;
        };

        let (buffer, stride) = (self.scene.streams.commands.buffer.raw(), size_of::<DrawCommand>());
        for first in batch.commands.clone().step_by(most as usize) {
            let (offset, count) = (first as usize * stride, most.min(batch.commands.end - first));
            // SAFETY: the buffer holds the plan's commands, whose ranges lie within the bound buffers.
            unsafe {
                device.cmd_draw_indexed_indirect(raw, buffer, offset as u64, count, stride as u32)
            };
            self.draw_commands += 1;
        }
    }
}

/// The target is sRGB, so Vulkan takes the value in linear light and encodes it.
fn clear_value(color: Color) -> vk::ClearValue {
    vk::ClearValue { color: vk::ClearColorValue { float32: color.to_linear() } }
}
