//! What the GPU reads for one frame, in mapped memory: constants, instances, draw commands,
//! transient geometry and sprites.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};

use super::{Binder, GatheredInstances, MIN_STREAM_BYTES, Stream, allocate_set, descriptor_pool};
use crate::renderer::error::{Result, limits};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Instances, Plan};
use crate::renderer::records::{SpriteInstance, ValueArrays};
use crate::renderer::util::{prefetch, prefetch_for_write};
use crate::renderer::vulkan::device::{Device, MemoryUsage, Owned};
use crate::renderer::vulkan::resources::{BLOCK_BYTES, BLOCK_KINDS, MaterialTable, TableSet};

/// The constants have this much after them, so that a binding's whole reach is within the buffer.
pub(crate) const CONSTANTS_TAIL: usize = limits::MAX_CONSTANT_BYTES;

pub(crate) struct Streams {
    /// Which of the frames in flight they are for.
    pub index: usize,
    constants: Stream,
    pub instances: GatheredInstances,
    pub commands: Stream,
    /// Draws' own values.
    pub values: Stream,
    pub value_arrays: ValueArrays,
    /// The transient indices, and then their vertices. In that order, because lavapipe 22 ignores
    /// an index buffer's offset in an indirect draw.
    pub transients: Stream,
    pub sprites: Stream,
    /// Their palettes and remaps, and then the frame's data.
    pub tables: Stream,
    /// This frame's copy of the material table.
    materials: Stream,
    /// Points at `constants`, `tables` and `materials`. Each batch picks its parts with dynamic offsets.
    pub block_set: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
    pub texture_table: Option<TableSet>,
    /// The swapchain signals it, and this frame's submission waits for it.
    pub image_acquired: Owned<vk::Semaphore>,
    /// Everything here may be written or signalled again once this submission has finished.
    pub last_use: u64,
    /// Whether they are to [shrink](Self::trim) then.
    pub is_oversized: bool,
}

impl Streams {
    pub fn new(
        device: &Arc<Device>,
        index: usize,
        block_layout: vk::DescriptorSetLayout,
    ) -> Result<Self> {
        let pool = descriptor_pool(device, &BLOCK_KINDS, 1)?;
        let stream = |usage| Stream::mapped(device, usage);
        let streams = Self {
            index,
            constants: Stream::new(
                device,
                MIN_STREAM_BYTES + CONSTANTS_TAIL,
                Usage::UNIFORM_BUFFER,
                MemoryUsage::Stream,
            )?,
            instances: GatheredInstances::new(device)?,
            commands: stream(Usage::INDIRECT_BUFFER)?,
            values: stream(Usage::VERTEX_BUFFER)?,
            value_arrays: ValueArrays::default(),
            transients: stream(Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?,
            sprites: stream(Usage::VERTEX_BUFFER)?,
            tables: stream(Usage::STORAGE_BUFFER)?,
            materials: stream(Usage::STORAGE_BUFFER)?,
            block_set: allocate_set(&pool, block_layout)?,
            pool,
            texture_table: None,
            image_acquired: device.semaphore()?,
            last_use: 0,
            is_oversized: false,
        };
        streams.point_at_blocks();
        Ok(streams)
    }

    /// Writes all of a frame but its instances. Submission `last_use` must have finished.
    pub fn fill(
        &mut self,
        snapshot: &Snapshot,
        plan: &Plan,
        binder: &Binder,
        materials: &mut MaterialTable,
    ) -> Result<()> {
        let device = &self.pool.device;

        let (constants, tables) = (&binder.constants, &snapshot.sprites.tables);
        if self.constants.reserve(device, constants.len() + CONSTANTS_TAIL)? {
            self.point_at_blocks();
        }
        self.constants.bytes(constants.len()).copy_from_slice(constants);
        let bytes = tables.len() + snapshot.data.len();
        if self.tables.reserve(device, bytes)? {
            self.point_at_blocks();
        }
        let room = self.tables.bytes(bytes);
        room[..tables.len()].copy_from_slice(tables);
        room[tables.len()..].copy_from_slice(&snapshot.data);
        let is_new = self.materials.reserve(device, materials.bytes())?;
        if is_new {
            self.point_at_blocks();
        }
        materials.update(self.index, is_new, self.materials.bytes(materials.bytes()));

        let room =
            self.sprites.room(device, plan.sprites.count as usize * size_of::<SpriteInstance>())?;
        let mut room = bytemuck::cast_slice_mut(room).iter_mut();
        for placed in &plan.sprites.order {
            for (record, out) in snapshot.sprites.records[placed.indices()].iter().zip(&mut room) {
                prefetch_for_write(out, 1024);
                prefetch(record, 2048);
                *out = SpriteInstance { quad: record.quad, shading: placed.shading };
            }
        }

        let commands: &[u8] = bytemuck::cast_slice(&plan.commands);
        self.commands.room(device, commands.len())?.copy_from_slice(commands);

        let vertices = &snapshot.transients.vertices;
        let indices: &[u8] = bytemuck::cast_slice(&snapshot.transients.indices);
        let room = self.transients.room(device, vertices.len() + indices.len())?;
        room[..indices.len()].copy_from_slice(indices);
        room[indices.len()..].copy_from_slice(vertices);

        self.gather_values(snapshot, plan, binder)
    }

    /// Gives back what large frames took, if that is wanted and they are not in use.
    pub fn trim(&mut self, finished: u64) {
        if self.last_use <= finished && std::mem::take(&mut self.is_oversized) {
            let Self { constants, commands, values, transients, sprites, tables, pool, .. } = self;
            constants.shrink(&pool.device, MIN_STREAM_BYTES + CONSTANTS_TAIL);
            for stream in [commands, values, transients, sprites, tables] {
                stream.shrink(&pool.device, MIN_STREAM_BYTES);
            }
            self.instances.trim(&pool.device);
            self.point_at_blocks();
        }
    }

    fn gather_values(&mut self, snapshot: &Snapshot, plan: &Plan, binder: &Binder) -> Result<()> {
        const ZEROS: [u8; limits::MAX_PER_DRAW_BYTES] = [0; limits::MAX_PER_DRAW_BYTES];
        let batches = plan.batches.iter().zip(&binder.batches).filter_map(|(batch, bound)| {
            let stride = bound.as_ref()?.pipeline.value_bytes;
            (stride > 0 && batch.state.instances == Instances::Frame).then_some((batch, stride))
        });
        let runs = batches.flat_map(|(batch, stride)| {
            plan.commands_of(batch).iter().map(move |command| (command.instances(), stride))
        });
        self.value_arrays.clear();
        runs.clone()
            .for_each(|(instances, stride)| self.value_arrays.include(stride, instances.end));

        let room = self.values.room(&self.pool.device, self.value_arrays.bytes())?;
        for (instances, stride) in runs {
            let outs = room[self.value_arrays.start(stride)..].chunks_exact_mut(stride);
            for (out, &draw) in outs.skip(instances.start).zip(&plan.order[instances]) {
                out.copy_from_slice(
                    snapshot.draws.values_of(draw, stride).unwrap_or(&ZEROS[..stride]),
                );
            }
        }
        Ok(())
    }

    fn point_at_blocks(&self) {
        let [frame, lights, effect] = BLOCK_BYTES.map(|bytes| (&self.constants, bytes));
        let blocks = [
            frame,
            lights,
            effect,
            (&self.tables, usize::MAX),
            (&self.materials, usize::MAX),
            effect,
        ];
        for (((stream, bytes), kind), binding) in blocks.into_iter().zip(BLOCK_KINDS).zip(0..) {
            stream.write_descriptor(&self.pool.device, (self.block_set, binding), kind, bytes);
        }
    }
}
