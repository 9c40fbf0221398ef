//! Adds buffers to a capture, and what uses them: dispatches, copies and draw calls.

use super::resources::{CaptureWriter, NO_ROOM, number, stored_region, text};
use crate::renderer::capture::errors::{check_size, error};
use crate::renderer::capture::format::{self, BufferAt, Call, Named, Pass, TextureAt};
use crate::renderer::data::IndexType;
use crate::renderer::error::Result;
use crate::renderer::frame::{CallRecord, Snapshot, Work, Workgroups};
use crate::renderer::math::Region;
use crate::renderer::resources::{Buffer, ResourceKind, Source, Texture};

impl CaptureWriter<'_> {
    /// Its bytes come from the GPU, since any earlier frame may have written them.
    pub(super) fn buffer(&mut self, slot: u32) -> Result<u32> {
        let id = (ResourceKind::Buffer, slot);
        if let Some(&known) = self.numbers.get(&id) {
            return Ok(known);
        }
        let Some(Source::Buffer(data)) = self.sources.get(id) else { return Err(error(NO_ROOM)) };
        self.least_bytes = self.least_bytes.saturating_add(data.size);
        check_size(self.least_bytes)?;
        let bytes =
            self.backend.fetch_program_buffer(slot, data.size)?.ok_or_else(|| error(NO_ROOM))?;
        let buffer = format::Buffer { label: text(&data.label), bytes: bytes.into() };
        Ok(number((&mut self.numbers, &mut self.contents.buffers), id, || buffer))
    }

    pub(super) fn pass(&mut self, snapshot: &Snapshot, work: &Work) -> Result<Pass> {
        Ok(match work {
            Work::Dispatch { effect, groups } => {
                let effect = self.effect(snapshot.draws.effects.slots[*effect as usize])?;
                match groups {
                    Workgroups::Direct(workgroups) => {
                        Pass::Dispatch { effect, workgroups: *workgroups }
                    }
                    Workgroups::Indirect(buffer, offset) => Pass::DispatchIndirect {
                        effect,
                        workgroups: self.buffer_at(buffer, *offset)?,
                    },
                }
            }
            Work::CopyTexture { from, to, filter } => Pass::CopyTexture {
                from: self.texture_at(from)?,
                to: self.texture_at(to)?,
                filter: filter.map(Named),
            },
            Work::GenerateMipmaps(target) => {
                Pass::GenerateMipmaps { texture: self.texture(target.slot())? }
            }
            Work::CopyBuffer { from: (from, range), to } => Pass::CopyBuffer {
                from: self.buffer_at(from, range.start)?,
                to: self.buffer_at(&to.0, to.1)?,
                bytes: range.len() as u32,
            },
            Work::FillBuffer { to: (to, range), value } => Pass::FillBuffer {
                to: self.buffer_at(to, range.start)?,
                bytes: range.len() as u32,
                value: *value,
            },
        })
    }

    pub(super) fn call(&mut self, call: &CallRecord) -> Result<Call> {
        let commands =
            call.indirect.as_ref().map(|it| self.buffer_at(&it.0, it.1).map(|at| (at, it.2)));
        let mut buffer = |it: &Buffer| self.buffer(it.slot());
        Ok(Call {
            vertices: call.vertices.as_ref().map(&mut buffer).transpose()?,
            indices: call.indices.as_ref().map(|it| buffer(&it.0)).transpose()?,
            has_short_indices: call.indices.as_ref().is_some_and(|it| it.1 == IndexType::U16),
            range: call.range.as_ref().map(|it| [it.start, it.end]),
            instances: call.instances,
            streams: call.streams.iter().flatten().map(buffer).collect::<Result<_>>()?,
            commands: commands.transpose()?,
            scissor: call.scissor.map(stored_region),
            query: call.query,
        })
    }

    fn buffer_at(&mut self, buffer: &Buffer, offset: usize) -> Result<BufferAt> {
        Ok(BufferAt { buffer: self.buffer(buffer.slot())?, offset: offset as u32 })
    }

    fn texture_at(&mut self, (texture, region): &(Texture, Region)) -> Result<TextureAt> {
        Ok(TextureAt { texture: self.texture(texture.slot())?, region: stored_region(*region) })
    }
}
