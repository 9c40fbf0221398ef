//! Records a draw call that shares no batch. It binds all its own buffers.

use ash::vk;

use super::{Bound, Item, RecordInputs};
use crate::renderer::data::IndexType;
use crate::renderer::frame::{CallRecord, command_bytes};
use crate::renderer::plan::Batch;
use crate::renderer::records::GpuInstance;
use crate::renderer::resources::Buffer;
use crate::renderer::vulkan::device::Commands;
use crate::renderer::vulkan::resources::{
    FIRST_STREAM_BINDING, INSTANCE_BINDING, VALUES_BINDING, VERTEX_BINDING,
};

impl RecordInputs<'_> {
    /// Its effect is bound. Returns the number of draw commands.
    pub(super) fn draw_call(
        &self,
        commands: &Commands,
        (batch, bound): (&Batch, Bound),
        (view, call): (usize, &CallRecord),
    ) -> usize {
        let raw = |buffer: &Buffer| Some(self.resources.buffers.get(buffer.slot())?.buffer.raw());
        if call.buffers().any(|it| raw(it).is_none()) {
            return 0;
        }
        let (streams, command) = (self.streams, self.plan.commands_of(batch)[0]);
        // With a stride of 0, every instance reads this draw's record.
        let (place, stride) = (command.first_instance as usize, bound.pipeline.value_bytes);
        commands.bind_vertices(
            INSTANCE_BINDING,
            streams.instances.buffer(),
            place * size_of::<GpuInstance>(),
        );
        if stride > 0 {
            let offset = streams.value_arrays.start(stride) + place * stride;
            commands.bind_vertices(VALUES_BINDING, streams.values.buffer.raw(), offset);
        }
        for (buffer, binding) in
            call.streams.iter().flatten().filter_map(raw).zip(FIRST_STREAM_BINDING..)
        {
            commands.bind_vertices(binding, buffer, 0);
        }
        call.vertices
            .iter()
            .filter_map(raw)
            .for_each(|it| commands.bind_vertices(VERTEX_BINDING, it, 0));
        let mut indices = call.indices.as_ref().and_then(|(buffer, kind)| match kind {
            IndexType::U16 => Some((raw(buffer)?, vk::IndexType::UINT16)),
            IndexType::U32 => Some((raw(buffer)?, vk::IndexType::UINT32)),
        });
        if let Some(mesh) = call.mesh {
            // So that its vertices count from 0, as those of its streams do.
            let stride =
                self.resources.effects.pipelines.data(batch.state.pipeline).layout.stride();
            let record = self.snapshot.mesh_record(mesh, &self.resources.records()).0;
            let (page, start) = self.page(record.page);
            commands.bind_vertices(
                VERTEX_BINDING,
                page.0,
                start + record.first_vertex as usize * stride,
            );
            indices = Some(page);
        }

        let (device, raw_commands) = commands.parts();
        if let Some((buffer, kind)) = indices {
            // SAFETY: the buffer is kept until this submission has finished.
            unsafe { device.cmd_bind_index_buffer(raw_commands, buffer, 0, kind) };
        }
        let most = device.adapter.max_indirect_draws().unwrap_or(1);
        let indirect = call.indirect.as_ref().and_then(|it| Some((raw(&it.0)?, it.1, it.2)));
        // SAFETY: the ranges, and the commands, were checked to lie within their buffers. What the commands say is
        // trusted, as a shader is.
        let draw = || unsafe {
            let (first, count) = (command.first_index, command.index_count);
            let Some((buffer, offset, all)) = indirect else {
                return match indices {
                    Some(_) => {
                        device.cmd_draw_indexed(raw_commands, count, call.instances, first, 0, 0)
                    }
                    None => device.cmd_draw(raw_commands, count, call.instances, first, 0),
                };
            };
            let stride = command_bytes(indices.is_some()) as u32;
            for first in (0..all).step_by(most as usize) {
                let (offset, count) =
                    (offset as u64 + u64::from(first * stride), most.min(all - first));
                match indices {
                    Some(_) => device.cmd_draw_indexed_indirect(
                        raw_commands,
                        buffer,
                        offset,
                        count,
                        stride,
                    ),
                    None => device.cmd_draw_indirect(raw_commands, buffer, offset, count, stride),
                }
            }
        };
        let query = call.query.filter(|_| self.snapshot.views[view].counts_queries());
        match (self.one_by_one, self.queries.zip(query)) {
            (Some(each), _) => each(
                Item { view, scene: None, is_sprite: false, number: call.draw },
                bound.pipeline,
                &draw,
            ),
            (None, Some((queries, number))) => queries.count_samples(commands, number, draw),
            (None, None) => draw(),
        }
        indirect.map_or(1, |it| it.2.div_ceil(most) as usize)
    }
}
