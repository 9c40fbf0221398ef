//! Writes a plan as Vulkan commands: a few for each view and batch, and none for a draw.

use ash::vk;

use super::bindings::{Binder, Bound};
use super::frozen::FrozenBuffers;
use super::geometry::Geometry;
use super::image;
use super::pass::Pass;
use super::pipeline::{INSTANCE_BINDING, VALUES_BINDING, VERTEX_BINDING};
use super::pipelines::Pipeline;
use super::queue::Commands;
use super::streams::Streams;
use super::timer::Stamps;
use crate::renderer::data::{Filter, Instance, MeshRecord, Region, Size};
use crate::renderer::frame::{Snapshot, SnapshotView};
use crate::renderer::plan::{Batch, BatchState, DrawCommand, Plan, SpriteBatch};

const _: () = assert!(size_of::<DrawCommand>() == size_of::<vk::DrawIndexedIndirectCommand>());

/// A frame, and what its plan's numbers refer to.
pub(super) struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub binder: &'a Binder,
    pub geometry: &'a Geometry,
    pub frozen: &'a FrozenBuffers,
    pub streams: &'a Streams,
    pub stamps: Option<&'a Stamps>,
    pub one_by_one: Option<OneByOne<'a>>,
}

/// Takes over from the batches. It is given each item in turn, with a way to record its draw.
pub(super) type OneByOne<'a> = &'a dyn Fn(Item, Pipeline, &dyn Fn());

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

impl Scene<'_> {
    /// The buffer that holds a batch's instances, unless it could not be made.
    fn instances(&self, batch: &Batch) -> Option<vk::Buffer> {
        match batch.state.frozen {
            Some(number) => {
                self.frozen.get(self.snapshot.frozen[number as usize].queue.block().slot)
            }
            None => Some(self.streams.instances.buffer.raw()),
        }
    }
}

/// Records a pass over these views, and returns the number of draw commands.
pub(super) fn pass(commands: &Commands, pass: &Pass, views: &[usize], scene: &Scene) -> usize {
    let snapshot = scene.snapshot;
    let mut recorder = Recorder {
        commands,
        scene,
        view: views[0],
        bound: None,
        page: None,
        instances: None,
        mirrored: None,
        draw_commands: 0,
    };
    // A view's time takes in its clear, and the last one's the end of the pass.
    let stamp = |view| scene.stamps.iter().for_each(|it| it.write(commands, view));
    stamp(views[0]);
    pass.begin(commands, &snapshot.views[views[0]]);
    // Every pipeline has this binding, though sprites do not read it.
    recorder.bind_instances(scene.streams.instances.buffer.raw());
    for &index in views {
        if index != views[0] {
            stamp(std::mem::replace(&mut recorder.view, index));
            stamp(index);
            pass.clear(commands, &snapshot.views[index]);
        }
        recorder.draw_view(pass.size());
    }
    pass.end(commands);
    stamp(recorder.view);
    recorder.draw_commands
}

struct Recorder<'a> {
    commands: &'a Commands,
    scene: &'a Scene<'a>,
    view: usize,
    /// What the last batch left set.
    bound: Option<Bound>,
    page: Option<u32>,
    instances: Option<vk::Buffer>,
    mirrored: Option<bool>,
    draw_commands: usize,
}

impl Recorder<'_> {
    fn draw_view(&mut self, target: Size) {
        let Scene { snapshot, plan, binder, .. } = *self.scene;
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
                binder.batches[number].zip(self.scene.instances(batch))
            {
                self.bind(batch, bound, instances);
                match self.scene.one_by_one {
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
        let (device, raw) = (self.commands.device(), self.commands.raw);
        // SAFETY: the viewport was checked against the device's limits, and the scissor is within
        // the target.
        unsafe {
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[image::rect(scissor)]);
        }
    }

    /// Changes only what differs from the batch before.
    fn use_effect(&mut self, bound: Bound, mirrored: bool) {
        const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
        let before = self.bound.replace(bound);
        let (device, raw) = (self.commands.device(), self.commands.raw);
        let sets_of = |bound: Bound| (bound.pipeline.layout, bound.offsets, bound.textures);

        // SAFETY: the snapshot holds the handles, so these objects are alive, and once dropped
        // they are kept until this submission has finished.
        unsafe {
            if before.is_none_or(|before| before.pipeline != bound.pipeline) {
                device.cmd_bind_pipeline(raw, GRAPHICS, bound.pipeline.raw);
            }
            if before.is_none_or(|before| sets_of(before) != sets_of(bound)) {
                let sets = [self.scene.streams.block_set, bound.textures.unwrap_or_default()];
                let sets = &sets[..1 + usize::from(bound.textures.is_some())];
                let layout = bound.pipeline.layout.pipeline;
                device.cmd_bind_descriptor_sets(raw, GRAPHICS, layout, 0, sets, &bound.offsets);
            }
            if self.mirrored.replace(mirrored) != Some(mirrored) {
                let front = match mirrored {
                    false => vk::FrontFace::COUNTER_CLOCKWISE,
                    true => vk::FrontFace::CLOCKWISE,
                };
                device.cmd_set_front_face(raw, front);
            }
        }
    }

    fn draw_sprites(&mut self, batch: &SpriteBatch, bound: Bound, view: &SnapshotView) {
        let (mut place, mut first_vertex) = ((self.scene.streams.sprites.buffer.raw(), 0), 0);
        if let Some(frozen) = batch.frozen.map(|number| &self.scene.snapshot.frozen[number]) {
            let Some(buffer) = self.scene.frozen.get(frozen.queue.block().slot) else { return };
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
        let Some(each) = self.scene.one_by_one else {
            return draw(sprites.start, sprites.len() as u32);
        };
        for place in sprites.clone() {
            let (order, frozen) = (&self.scene.plan.sprites.order, batch.frozen);
            let number = frozen.map_or_else(|| order[place as usize].0, |_| place);
            let item = Item { view: self.view, frozen, is_sprite: true, number };
            each(item, bound.pipeline, &|| draw(place, 1));
        }
    }

    fn bind(&mut self, batch: &Batch, bound: Bound, instances: vk::Buffer) {
        let (BatchState { page, mirrored, frozen, .. }, streams) =
            (batch.state, self.scene.streams);
        self.use_effect(bound, mirrored);
        self.bind_instances(instances);
        if self.page.replace(page) != Some(page) {
            let ((buffer, index_type), offset) = self.page(page);
            self.bind_vertices(VERTEX_BINDING, buffer, offset);
            // SAFETY: the page is kept until this submission has finished.
            unsafe {
                self.commands.device().cmd_bind_index_buffer(
                    self.commands.raw,
                    buffer,
                    0,
                    index_type,
                )
            };
        }
        let stride = bound.pipeline.value_bytes;
        if stride > 0 {
            let (buffer, offset) = match frozen {
                Some(number) => {
                    let layout = self.scene.snapshot.frozen[number as usize].layout();
                    (instances, layout.draws * size_of::<Instance>() + layout.values.start(stride))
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
            return (self.scene.geometry.buffer(page), 0);
        }
        let both = self.scene.streams.transients.buffer.raw();
        ((both, vk::IndexType::UINT32), size_of_val(&self.scene.snapshot.transients.indices[..]))
    }

    fn bind_vertices(&self, binding: u32, buffer: vk::Buffer, offset: usize) {
        let (device, raw) = (self.commands.device(), self.commands.raw);
        // SAFETY: the buffer is kept until this submission has finished, and reaches past the offset.
        unsafe { device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[offset as u64]) }
    }

    fn draw_directly(&self, command: DrawCommand) {
        // SAFETY: the plan's ranges lie within the bound buffers.
        unsafe {
            self.commands.device().cmd_draw_indexed(
                self.commands.raw,
                command.index_count,
                command.instance_count,
                command.first_index,
                command.first_vertex as i32,
                command.first_instance,
            );
        }
    }

    fn draw_one_by_one(&self, batch: &Batch, pipeline: Pipeline, each: OneByOne) {
        let (plan, frozen) = (self.scene.plan, batch.state.frozen.map(|it| it as usize));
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
        let (device, raw) = (self.commands.device(), self.commands.raw);
        let Some(most) = device.adapter.max_indirect_draws() else {
            self.scene.plan.commands_of(batch).iter().for_each(|&it| self.draw_directly(it));
            return self.draw_commands += batch.commands.len();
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
