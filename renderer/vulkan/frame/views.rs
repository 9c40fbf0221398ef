//! Records a view's batches: a few commands for each, and none for a draw.

use ash::vk;

use super::{Bound, Item, OneByOne, RecordInputs};
use crate::renderer::data::RenderState;
use crate::renderer::frame::SnapshotView;
use crate::renderer::math::{Filter, Region, Size};
use crate::renderer::plan::{
    Batch, BatchState, DrawCommand, Instances, JobConstants, ScenePlan, SpriteBatch,
};
use crate::renderer::records::MeshRecord;
use crate::renderer::vulkan::device::{Commands, vk_rect};
use crate::renderer::vulkan::resources::{
    INSTANCE_BINDING, Pipeline, VALUES_BINDING, VERTEX_BINDING,
};

const _: () = assert!(size_of::<DrawCommand>() == size_of::<vk::DrawIndexedIndirectCommand>());

/// A place in a buffer.
type Place = (vk::Buffer, usize);

/// Where a batch finds what it draws.
#[derive(Clone, Copy)]
struct BatchBuffers {
    instances: Place,
    values: Place,
    commands: Place,
}

impl RecordInputs<'_> {
    /// `None` if they could not be made.
    fn buffers(&self, batch: &Batch, stride: usize) -> Option<BatchBuffers> {
        let Self { snapshot, plan, scenes, scene_jobs, resources, streams, .. } = *self;
        let commands = (streams.commands.buffer.raw(), 0);
        Some(match batch.state.instances {
            Instances::Frame => {
                let values = (streams.values.buffer.raw(), streams.value_arrays.start(stride));
                BatchBuffers { instances: (streams.instances.buffer(), 0), values, commands }
            }
            Instances::Scene(number) => {
                let buffer =
                    resources.scenes.objects(snapshot.scenes[number as usize].scene.slot())?;
                let ScenePlan { buckets, layout, .. } = scenes.of(snapshot, number as usize);
                let values = (buffer, 4 * layout.values(buckets.value_words_before(stride)));
                BatchBuffers { instances: (buffer, 0), values, commands }
            }
            Instances::Culled(number) => {
                let (job, buffer) =
                    (scene_jobs.jobs[number as usize].as_ref()?, scene_jobs.work.as_ref()?.raw());
                let JobConstants { out_instances, out_values, out_commands, out_room, .. } =
                    job.constants;
                let before = scenes
                    .of(snapshot, plan.jobs[number as usize].scene)
                    .buckets
                    .value_words_before(stride);
                let [instances, values, commands] =
                    [out_instances, out_values + before as u32 * out_room, out_commands]
                        .map(|word| (buffer, job.work + 4 * word as usize));
                BatchBuffers { instances, values, commands }
            }
        })
    }
}

pub(super) struct ViewRecorder<'a> {
    commands: &'a Commands,
    inputs: RecordInputs<'a>,
    view: usize,
    /// What the last batch left set.
    bound: Option<Bound>,
    page: Option<u32>,
    instances: Option<Place>,
    /// With whether it is mirrored, and whether its view's depth is reversed.
    state: Option<(RenderState, [bool; 2])>,
    is_depth_reversed: bool,
    pub draw_commands: usize,
}

impl<'a> ViewRecorder<'a> {
    /// For the views of a pass that has just begun.
    pub fn new(commands: &'a Commands, inputs: RecordInputs<'a>) -> Self {
        let (view, bound, page, instances, state, is_depth_reversed, draw_commands) =
            Default::default();
        let mut recorder = Self {
            commands,
            inputs,
            view,
            bound,
            page,
            instances,
            state,
            is_depth_reversed,
            draw_commands,
        };
        // Every pipeline has this binding, though sprites do not read it.
        recorder.bind_instances((inputs.streams.instances.buffer(), 0));
        recorder
    }

    /// Draws a view's occluders, or all its other batches of meshes.
    pub fn draw_batches(&mut self, number: usize, target: Size, are_occluders: bool) {
        self.view = number;
        let RecordInputs { snapshot, plan, binder, .. } = self.inputs;
        let view = &snapshot.views[self.view];
        let area = view.area(target);
        if area.size().is_empty() {
            return;
        }
        let viewport = view.viewport.unwrap_or(target.into());
        self.set_viewport(viewport, area);
        self.is_depth_reversed = view.constants.is_depth_reversed();
        for number in plan.views[self.view].clone() {
            let batch = &plan.batches[number];
            let bound = binder.batches[number].filter(|_| batch.state.is_occluder == are_occluders);
            if let Some((bound, buffers)) = bound
                .and_then(|it| Some((it, self.inputs.buffers(batch, it.pipeline.value_bytes)?)))
            {
                if let Some(call) =
                    MeshRecord::call_of(batch.state.page).map(|it| &snapshot.calls[it])
                {
                    let scissor = call.scissor.map_or(area, |it| it.intersection(area));
                    if !scissor.size().is_empty() {
                        self.set_viewport(viewport, scissor);
                        self.use_effect(bound, batch.state.mirrored);
                        self.draw_commands +=
                            self.inputs.draw_call(self.commands, (batch, bound), (self.view, call));
                        self.set_viewport(viewport, area);
                        (self.page, self.instances) = (None, None);
                    }
                    continue;
                }
                self.bind(batch, bound, buffers);
                match self.inputs.one_by_one {
                    Some(each) => self.draw_one_by_one(batch, bound.pipeline, each),
                    None => self.draw(batch, buffers.commands),
                }
            }
        }
    }

    pub fn draw_sprites_of(&mut self, number: usize, target: Size) {
        self.view = number;
        let RecordInputs { snapshot, plan, binder, .. } = self.inputs;
        let view = &snapshot.views[number];
        let (viewport, area) = (view.viewport.unwrap_or(target.into()), view.area(target));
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
        let (before, (device, raw)) = (self.bound.replace(bound), self.commands.parts());
        if before.is_none_or(|before| before.pipeline.raw != bound.pipeline.raw) {
            // SAFETY: the snapshot holds the effect, and once that is dropped the pipeline is kept until this
            // submission has finished.
            unsafe { device.cmd_bind_pipeline(raw, GRAPHICS, bound.pipeline.raw) };
        }
        let sets_of =
            |bound: Bound| (bound.pipeline.layout, bound.offsets, bound.slots, bound.lighting);
        if before.is_none_or(|before| sets_of(before) != sets_of(bound)) {
            self.inputs.bind_sets(self.commands, GRAPHICS, &bound);
        }
        let state = bound.pipeline.state;
        let before = self.state.replace((state, [mirrored, self.is_depth_reversed]));
        if before != self.state {
            let before = before.as_ref().map(|it| &it.0);
            self.commands.set_render_state(
                &state.in_view(self.is_depth_reversed),
                mirrored,
                before,
            );
        }
    }

    fn draw_sprites(&mut self, batch: &SpriteBatch, bound: Bound, view: &SnapshotView) {
        let (mut place, mut first_vertex) = ((self.inputs.streams.sprites.buffer.raw(), 0), 0);
        if let Some(frozen) = batch.frozen.map(|number| &self.inputs.snapshot.scenes[number]) {
            let Some(buffer) = self.inputs.resources.scenes.sprites(frozen.scene.slot()) else {
                return;
            };
            place = (buffer, 0);
            // What its sprites could not know when they were frozen. See `sprite.vert`.
            let is_nearest = view.camera_2d.filter == Filter::Nearest;
            first_vertex = u32::from(frozen.first_table) << 4 | u32::from(is_nearest) << 3;
        }
        self.use_effect(bound, false);
        self.page = None;
        self.commands.bind_vertices(VERTEX_BINDING, place.0, place.1);
        let (device, raw, sprites) =
            (self.commands.device(), self.commands.raw, &batch.run.sprites);
        // SAFETY: the buffer holds these sprites, and nothing is read for each vertex.
        let draw = |first, count| unsafe { device.cmd_draw(raw, 6, count, first_vertex, first) };
        self.draw_commands += 1;
        let Some(each) = self.inputs.one_by_one else {
            return draw(sprites.start, sprites.len() as u32);
        };
        let (mut indices, frozen) = (self.inputs.plan.sprites.indices_of(batch), batch.frozen);
        for place in sprites.clone() {
            let number = indices.next().filter(|_| frozen.is_none()).map_or(place, |it| it as u32);
            let item = Item { view: self.view, scene: frozen, is_sprite: true, number };
            each(item, bound.pipeline, &|| draw(place, 1));
        }
    }

    fn bind(
        &mut self,
        batch: &Batch,
        bound: Bound,
        BatchBuffers { instances, values, .. }: BatchBuffers,
    ) {
        let BatchState { page, mirrored, .. } = batch.state;
        self.use_effect(bound, mirrored);
        self.bind_instances(instances);
        if self.page.replace(page) != Some(page) {
            let ((buffer, index_type), offset) = self.inputs.page(page);
            self.commands.bind_vertices(VERTEX_BINDING, buffer, offset);
            let (device, raw) = self.commands.parts();
            // SAFETY: the page is kept until this submission has finished.
            unsafe { device.cmd_bind_index_buffer(raw, buffer, 0, index_type) };
        }
        if bound.pipeline.value_bytes > 0 {
            self.commands.bind_vertices(VALUES_BINDING, values.0, values.1);
        }
    }

    fn bind_instances(&mut self, place: Place) {
        if self.instances.replace(place) != Some(place) {
            self.commands.bind_vertices(INSTANCE_BINDING, place.0, place.1);
        }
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
        let RecordInputs { snapshot, plan, scenes, .. } = self.inputs;
        let scene = if let Instances::Scene(number) = batch.state.instances {
            Some(number as usize)
        } else {
            None
        };
        for &command in plan.commands_of(batch) {
            for place in command.instances() {
                let number = scene.map_or_else(
                    || plan.order[place],
                    |it| scenes.of(snapshot, it).buckets.origins[place].index,
                );
                let one =
                    DrawCommand { first_instance: place as u32, instance_count: 1, ..command };
                let item = Item { view: self.view, scene, is_sprite: false, number };
                each(item, pipeline, &|| self.draw_directly(one));
            }
        }
    }

    fn draw(&mut self, batch: &Batch, (buffer, start): Place) {
        let (device, raw) = self.commands.parts();
        let Some(most) = device.adapter.max_indirect_draws() else {
            self.inputs.plan.commands_of(batch).iter().for_each(|&it| self.draw_directly(it));
            return self.draw_commands += batch.commands.len();
        };

        let stride = size_of::<DrawCommand>();
        for first in batch.commands.clone().step_by(most as usize) {
            let (offset, count) =
                (start + first as usize * stride, most.min(batch.commands.end - first));
            // SAFETY: the buffer holds the plan's commands, or a job's, whose ranges lie within the bound buffers.
            unsafe {
                device.cmd_draw_indexed_indirect(raw, buffer, offset as u64, count, stride as u32)
            };
            self.draw_commands += 1;
        }
    }
}
