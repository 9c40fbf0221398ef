//! Records a view's batches: a few commands for each, and none for a draw.

use ash::vk;

use super::{Binder, Bound, Streams};
use crate::renderer::data::RenderState;
use crate::renderer::frame::{FrozenDraw, Snapshot, SnapshotView};
use crate::renderer::math::{Filter, Region, Size};
use crate::renderer::plan::{Batch, BatchState, DrawCommand, Plan, SpriteBatch};
use crate::renderer::records::{GpuInstance, MeshRecord};
use crate::renderer::vulkan::debug::Timestamps;
use crate::renderer::vulkan::device::{Buffer, Commands, vk_rect};
use crate::renderer::vulkan::resources::{
    GpuResources, INSTANCE_BINDING, Pipeline, VALUES_BINDING, VERTEX_BINDING,
};

const _: () = assert!(size_of::<DrawCommand>() == size_of::<vk::DrawIndexedIndirectCommand>());

/// A frame, and what its plan's numbers refer to.
#[derive(Clone, Copy)]
pub(crate) struct RecordInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub binder: &'a Binder,
    pub resources: &'a GpuResources,
    pub streams: &'a Streams,
    pub timestamps: Option<&'a Timestamps>,
    pub one_by_one: Option<OneByOne<'a>>,
}

/// Takes over from the batches. It is given each item in turn, with a way to record its draw.
pub(crate) type OneByOne<'a> = &'a dyn Fn(Item, Pipeline, &dyn Fn());

/// A draw or a sprite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub view: usize,
    /// Which of the snapshot's frozen queues holds it, if one does.
    pub frozen: Option<usize>,
    pub is_sprite: bool,
    /// Its place among the snapshot's, or that queue's.
    pub number: u32,
}

impl RecordInputs<'_> {
    fn frozen(&self, draw: &FrozenDraw) -> Option<vk::Buffer> {
        self.resources.frozen.get(draw.queue.slot()).map(Buffer::raw)
    }

    /// The buffer that holds a batch's instances, unless it could not be made.
    fn instances(&self, batch: &Batch) -> Option<vk::Buffer> {
        match batch.state.frozen {
            Some(number) => self.frozen(&self.snapshot.frozen[number as usize]),
            None => Some(self.streams.instances.buffer()),
        }
    }
}

pub(super) struct ViewRecorder<'a> {
    commands: &'a Commands,
    inputs: RecordInputs<'a>,
    view: usize,
    /// What the last batch left set.
    bound: Option<Bound>,
    page: Option<u32>,
    instances: Option<vk::Buffer>,
    state: Option<(RenderState, bool)>,
    pub draw_commands: usize,
}

impl<'a> ViewRecorder<'a> {
    /// For the views of a pass that has just begun.
    pub fn new(commands: &'a Commands, inputs: RecordInputs<'a>) -> Self {
        let (view, bound, page, instances, state, draw_commands) = Default::default();
        let mut recorder =
            Self { commands, inputs, view, bound, page, instances, state, draw_commands };
        // Every pipeline has this binding, though sprites do not read it.
        recorder.bind_instances(inputs.streams.instances.buffer());
        recorder
    }

    pub fn draw_view(&mut self, number: usize, target: Size) {
        self.view = number;
        let RecordInputs { snapshot, plan, binder, .. } = self.inputs;
        let view = &snapshot.views[self.view];
        let area = view.area(target);
        if area.size().is_empty() {
            return;
        }
        let viewport = view.viewport.unwrap_or(target.into());
        self.set_viewport(viewport, area);
        for number in plan.views[self.view].clone() {
            let batch = &plan.batches[number];
            if let Some((bound, instances)) =
                binder.batches[number].zip(self.inputs.instances(batch))
            {
                self.bind(batch, bound, instances);
                match self.inputs.one_by_one {
                    Some(each) => self.draw_one_by_one(batch, bound.pipeline, each),
                    None => self.draw(batch),
                }
            }
        }
        for number in plan.sprites.views[self.view].clone() {
            let batch = &plan.sprites.batches[number];
            let Region { x, y, .. } = batch.scissor;
            let scissor =
                Region { x: viewport.x + x, y: viewport.y + y, ..batch.scissor }.intersection(area);
            if let Some(bound) =
                binder.sprite_batches[number].filter(|_| !scissor.size().is_empty())
            {
                self.set_viewport(viewport, scissor);
                self.draw_sprites(batch, bound, view);
            }
        }
    }

    fn set_viewport(&self, viewport: Region, scissor: Region) {
        let viewport = vk::Viewport::default()
            .x(viewport.x as f32)
            .y(viewport.y as f32)
            .width(viewport.width as f32)
            .height(viewport.height as f32)
            .max_depth(1.0);
        let (device, raw) = self.commands.parts();
        // SAFETY: the viewport was checked against the device's limits, and the scissor is within
        // the target.
        unsafe {
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[vk_rect(scissor)]);
        }
    }

    /// Changes only what differs from the batch before.
    fn use_effect(&mut self, bound: Bound, mirrored: bool) {
        const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
        let before = self.bound.replace(bound);
        let (device, raw) = self.commands.parts();
        let sets_of = |bound: Bound| (bound.pipeline.layout, bound.offsets, bound.textures);

        // SAFETY: the snapshot holds the handles, so these objects are alive, and once dropped
        // they are kept until this submission has finished.
        unsafe {
            if before.is_none_or(|before| before.pipeline.raw != bound.pipeline.raw) {
                device.cmd_bind_pipeline(raw, GRAPHICS, bound.pipeline.raw);
            }
            if before.is_none_or(|before| sets_of(before) != sets_of(bound)) {
                let sets = [self.inputs.streams.block_set, bound.textures.unwrap_or_default()];
                let sets = &sets[..1 + usize::from(bound.textures.is_some())];
                let layout = bound.pipeline.layout.pipeline;
                device.cmd_bind_descriptor_sets(raw, GRAPHICS, layout, 0, sets, &bound.offsets);
            }
        }
        if self.state.replace((bound.pipeline.state, mirrored)) != self.state {
            self.commands.set_render_state(bound.pipeline.state, mirrored);
        }
    }

    fn draw_sprites(&mut self, batch: &SpriteBatch, bound: Bound, view: &SnapshotView) {
        let (mut place, mut first_vertex) = ((self.inputs.streams.sprites.buffer.raw(), 0), 0);
        if let Some(frozen) = batch.frozen.map(|number| &self.inputs.snapshot.frozen[number]) {
            let Some(buffer) = self.inputs.frozen(frozen) else { return };
            place = (buffer, frozen.layout().sprites_start);
            // What its sprites could not know when they were frozen. See `sprite.vert`.
            let is_nearest = view.camera_2d.filter == Filter::Nearest;
            first_vertex = u32::from(frozen.first_table) << 4 | u32::from(is_nearest) << 3;
        }
        self.use_effect(bound, false);
        self.page = None;
        self.bind_vertices(VERTEX_BINDING, place.0, place.1);
        let (device, raw, sprites) =
            (self.commands.device(), self.commands.raw, &batch.run.sprites);
        // SAFETY: the buffer holds these sprites, and nothing is read for each vertex.
        let draw = |first, count| unsafe { device.cmd_draw(raw, 6, count, first_vertex, first) };
        self.draw_commands += 1;
        let Some(each) = self.inputs.one_by_one else {
            return draw(sprites.start, sprites.len() as u32);
        };
        for place in sprites.clone() {
            let (order, frozen) = (&self.inputs.plan.sprites.order, batch.frozen);
            let number = frozen.map_or_else(|| order[place as usize].0, |_| place);
            let item = Item { view: self.view, frozen, is_sprite: true, number };
            each(item, bound.pipeline, &|| draw(place, 1));
        }
    }

    fn bind(&mut self, batch: &Batch, bound: Bound, instances: vk::Buffer) {
        let (BatchState { page, mirrored, frozen, .. }, streams) =
            (batch.state, self.inputs.streams);
        self.use_effect(bound, mirrored);
        self.bind_instances(instances);
        if self.page.replace(page) != Some(page) {
            let ((buffer, index_type), offset) = self.page(page);
            self.bind_vertices(VERTEX_BINDING, buffer, offset);
            let (device, raw) = self.commands.parts();
            // SAFETY: the page is kept until this submission has finished.
            unsafe { device.cmd_bind_index_buffer(raw, buffer, 0, index_type) };
        }
        let stride = bound.pipeline.value_bytes;
        if stride > 0 {
            let (buffer, offset) = match frozen {
                Some(number) => {
                    let layout = self.inputs.snapshot.frozen[number as usize].layout();
                    (
                        instances,
                        layout.draws * size_of::<GpuInstance>() + layout.values.start(stride),
                    )
                }
                None => (streams.values.buffer.raw(), streams.value_arrays.start(stride)),
            };
            self.bind_vertices(VALUES_BINDING, buffer, offset);
        }
    }

    fn bind_instances(&mut self, buffer: vk::Buffer) {
        if self.instances.replace(buffer) != Some(buffer) {
            self.bind_vertices(INSTANCE_BINDING, buffer, 0);
        }
    }

    /// A page's buffer, and where its vertices start.
    fn page(&self, page: u32) -> ((vk::Buffer, vk::IndexType), usize) {
        if page != MeshRecord::TRANSIENT_PAGE {
            return (self.inputs.resources.pool.buffer(page), 0);
        }
        let both = self.inputs.streams.transients.buffer.raw();
        ((both, vk::IndexType::UINT32), size_of_val(&self.inputs.snapshot.transients.indices[..]))
    }

    fn bind_vertices(&self, binding: u32, buffer: vk::Buffer, offset: usize) {
        let (device, raw) = self.commands.parts();
        // SAFETY: the buffer is kept until this submission has finished, and reaches past the offset.
        unsafe { device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[offset as u64]) }
    }

    fn draw_directly(&self, command: DrawCommand) {
        let DrawCommand { index_count, instance_count, first_index, first_instance, .. } = command;
        let ((device, raw), base) = (self.commands.parts(), command.first_vertex as i32);
        // SAFETY: the plan's ranges lie within the bound buffers.
        unsafe {
            device.cmd_draw_indexed(
                raw,
                index_count,
                instance_count,
                first_index,
                base,
                first_instance,
            )
        }
    }

    fn draw_one_by_one(&self, batch: &Batch, pipeline: Pipeline, each: OneByOne) {
        let (plan, frozen) = (self.inputs.plan, batch.state.frozen.map(|it| it as usize));
        for &command in plan.commands_of(batch) {
            for place in command.instances() {
                let number = frozen.map_or_else(|| plan.order[place], |_| place as u32);
                let one =
                    DrawCommand { first_instance: place as u32, instance_count: 1, ..command };
                let item = Item { view: self.view, frozen, is_sprite: false, number };
                each(item, pipeline, &|| self.draw_directly(one));
            }
        }
    }

    fn draw(&mut self, batch: &Batch) {
        let (device, raw) = self.commands.parts();
        let Some(most) = device.adapter.max_indirect_draws() else {
            self.inputs.plan.commands_of(batch).iter().for_each(|&it| self.draw_directly(it));
            return self.draw_commands += batch.commands.len();
        };

        let (buffer, stride) =
            (self.inputs.streams.commands.buffer.raw(), size_of::<DrawCommand>());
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
