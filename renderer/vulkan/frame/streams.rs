//! What the GPU reads for one frame, in mapped memory: constants, instances, draw commands,
//! transient geometry and sprites.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::{Binder, TextureSets, allocate_set, descriptor_pool};
use crate::renderer::error::{Result, limits};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Plan, Planner};
use crate::renderer::records::{InstanceRecord, SpriteInstance, ValueArrays};
use crate::renderer::util::prefetch;
use crate::renderer::vulkan::device::{Buffer, Device, Owned};
use crate::renderer::vulkan::resources::{BLOCK_BYTES, BLOCK_KINDS};

/// What each buffer starts at.
pub(crate) const MIN_STREAM_BYTES: usize = 4096;

/// The constants have this much after them, so that a binding's whole reach is within the buffer.
pub(crate) const CONSTANTS_TAIL: usize = limits::MAX_CONSTANT_BYTES;

pub(crate) struct Streams {
    constants: Stream,
    pub instances: Stream,
    pub commands: Stream,
    /// Draws' own values.
    pub values: Stream,
    pub value_arrays: ValueArrays,
    /// The transient indices, and then their vertices. In that order, because lavapipe 22 ignores
    /// an index buffer's offset in an indirect draw.
    pub transients: Stream,
    pub sprites: Stream,
    /// Their palettes and remaps.
    pub tables: Stream,
    /// Points at `constants` and `tables`. Each batch picks its parts with dynamic offsets.
    pub block_set: vk::DescriptorSet,
    pool: Owned<vk::DescriptorPool>,
    pub texture_sets: TextureSets,
    /// The swapchain signals it, and this frame's submission waits for it.
    pub image_acquired: Owned<vk::Semaphore>,
    /// Everything here may be written or signalled again once this submission has finished.
    pub last_use: u64,
}

/// A mapped buffer that grows when a frame needs more.
pub(crate) struct Stream {
    pub buffer: Buffer,
    usage: Usage,
}

impl Stream {
    fn new(device: &Arc<Device>, bytes: usize, usage: Usage) -> Result<Self> {
        let action = "making room for a frame's draws";
        Ok(Self {
            buffer: Buffer::new(device, bytes, usage, MemoryLocation::CpuToGpu, action)?,
            usage,
        })
    }

    fn reserve(&mut self, device: &Arc<Device>, bytes: usize) -> Result<&mut [u8]> {
        if bytes > self.buffer.size() {
            *self = Self::new(device, bytes + bytes / 4, self.usage)?;
        }
        Ok(&mut self.buffer.mapped()[..bytes])
    }
}

impl Streams {
    pub fn new(device: &Arc<Device>, block_layout: vk::DescriptorSetLayout) -> Result<Self> {
        let pool = descriptor_pool(device, &BLOCK_KINDS, 1)?;
        let stream = |usage| Stream::new(device, MIN_STREAM_BYTES, usage);
        let streams = Self {
            constants: Stream::new(
                device,
                MIN_STREAM_BYTES + CONSTANTS_TAIL,
                Usage::UNIFORM_BUFFER,
            )?,
            instances: stream(Usage::VERTEX_BUFFER)?,
            commands: stream(Usage::INDIRECT_BUFFER)?,
            values: stream(Usage::VERTEX_BUFFER)?,
            value_arrays: ValueArrays::default(),
            transients: stream(Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)?,
            sprites: stream(Usage::VERTEX_BUFFER)?,
            tables: stream(Usage::STORAGE_BUFFER)?,
            block_set: allocate_set(&pool, block_layout)?,
            pool,
            texture_sets: TextureSets::default(),
            image_acquired: device.semaphore()?,
            last_use: 0,
        };
        streams.point_at_constants();
        Ok(streams)
    }

    /// For the planner to write to. Submission `last_use` must have finished.
    pub fn reserve_instances(&mut self, snapshot: &Snapshot) -> Result<&mut [InstanceRecord]> {
        let bytes = Planner::most_instances(snapshot) * size_of::<InstanceRecord>();
        Ok(bytemuck::cast_slice_mut(self.instances.reserve(&self.pool.device, bytes)?))
    }

    /// Writes the rest of a frame.
    pub fn fill(&mut self, snapshot: &Snapshot, plan: &Plan, binder: &Binder) -> Result<()> {
        let device = &self.pool.device;

        let (size_before, bytes) = (self.constants.buffer.size(), binder.constants.len());
        let room = self.constants.reserve(device, bytes + CONSTANTS_TAIL)?;
        room[..bytes].copy_from_slice(&binder.constants);
        if self.constants.buffer.size() != size_before {
            self.point_at_constants();
        }

        let (size_before, tables) = (self.tables.buffer.size(), &snapshot.sprites.tables);
        self.tables.reserve(device, tables.len())?.copy_from_slice(tables);
        if self.tables.buffer.size() != size_before {
            self.point_at_constants();
        }

        let (order, records) = (&plan.sprites.order, &snapshot.sprites.records[..]);
        let room = self.sprites.reserve(device, order.len() * size_of::<SpriteInstance>())?;
        for (out, &(sprite, shading)) in bytemuck::cast_slice_mut(room).iter_mut().zip(order) {
            prefetch(out, 1024);
            prefetch(&records[sprite as usize], 2048);
            *out = SpriteInstance { quad: records[sprite as usize].quad, shading };
        }

        let commands: &[u8] = bytemuck::cast_slice(&plan.commands);
        self.commands.reserve(device, commands.len())?.copy_from_slice(commands);

        let vertices = &snapshot.transients.vertices;
        let indices: &[u8] = bytemuck::cast_slice(&snapshot.transients.indices);
        let room = self.transients.reserve(device, vertices.len() + indices.len())?;
        room[..indices.len()].copy_from_slice(indices);
        room[indices.len()..].copy_from_slice(vertices);

        self.gather_values(snapshot, plan, binder)
    }

    fn gather_values(&mut self, snapshot: &Snapshot, plan: &Plan, binder: &Binder) -> Result<()> {
        const ZEROS: [u8; limits::MAX_PER_DRAW_BYTES] = [0; limits::MAX_PER_DRAW_BYTES];
        let batches = plan.batches.iter().zip(&binder.batches).filter_map(|(batch, bound)| {
            let stride = bound.as_ref()?.pipeline.value_bytes;
            (stride > 0 && batch.state.frozen.is_none()).then_some((batch, stride))
        });
        let runs = batches.flat_map(|(batch, stride)| {
            plan.commands_of(batch).iter().map(move |command| (command.instances(), stride))
        });
        self.value_arrays.clear();
        runs.clone()
            .for_each(|(instances, stride)| self.value_arrays.include(stride, instances.end));

        let room = self.values.reserve(&self.pool.device, self.value_arrays.bytes())?;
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

    fn point_at_constants(&self) {
        let buffer = vk::DescriptorBufferInfo::default().buffer(self.constants.buffer.raw());
        let [frame, lights, effect] = BLOCK_BYTES.map(|bytes| [buffer.range(bytes as u64)]);
        let blocks = [
            frame,
            lights,
            effect,
            [buffer.buffer(self.tables.buffer.raw()).range(vk::WHOLE_SIZE)],
        ];
        let writes = [0, 1, 2, 3].map(|binding| {
            vk::WriteDescriptorSet::default()
                .dst_set(self.block_set)
                .dst_binding(binding)
                .descriptor_type(BLOCK_KINDS[binding as usize])
                .buffer_info(&blocks[binding as usize])
        });
        // SAFETY: no submission that uses the set is running.
        unsafe { self.pool.device.update_descriptor_sets(&writes, &[]) }
    }
}
