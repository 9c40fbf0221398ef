//! The calls of a replay that use buffers or copy: dispatches, copies, draw calls, and what gives targets and
//! buffers back the contents that earlier frames had left.

use super::format::{BufferAt, Call, Draw, Pass, StoredRegion, TextureAt};
use super::unpack::{Restorer, Unpacked};
use crate::renderer::frame::{DrawCall, Frame, Geometry, View};
use crate::renderer::math::Region;
use crate::renderer::records::Instance;

pub(super) fn region((x, y, width, height): StoredRegion) -> Region {
    Region { x, y, width, height }
}

impl Unpacked {
    pub fn add_pass(&self, frame: &mut Frame, pass: &Pass) {
        let buffer = |at: BufferAt| (&self.buffers[at.buffer as usize], at.offset as usize);
        let range =
            |at: BufferAt, bytes: u32| at.offset as usize..at.offset.saturating_add(bytes) as usize;
        let texture = |at: TextureAt| (&self.textures[at.texture as usize], region(at.region));
        match *pass {
            Pass::Dispatch { effect, workgroups } => {
                frame.dispatch(&self.effects[effect as usize], workgroups)
            }
            Pass::DispatchIndirect { effect, workgroups } => {
                let (buffer, offset) = buffer(workgroups);
                frame.dispatch_indirect(&self.effects[effect as usize], buffer, offset)
            }
            Pass::CopyTexture { from, to, filter } => {
                let ((from, region), (to, at)) = (texture(from), texture(to));
                match filter {
                    Some(filter) => frame.blit(from, region, to, at, filter.0),
                    None => frame.copy_texture(from, region, to, [at.x, at.y]),
                }
            }
            Pass::GenerateMipmaps { texture } => {
                frame.generate_mipmaps(&self.textures[texture as usize])
            }
            Pass::CopyBuffer { from, to, bytes } => {
                frame.copy_buffer(buffer(from).0, range(from, bytes), buffer(to).0, buffer(to).1)
            }
            Pass::FillBuffer { to, bytes, value } => {
                frame.fill_buffer(buffer(to).0, range(to, bytes), value)
            }
        }
    }

    pub fn add_call(&self, frame: &mut Frame, (draw, stored): (&Draw, &Call), instance: Instance) {
        let buffer = |number: u32| &self.buffers[number as usize];
        let indices = Vec::from_iter(draw.transient.iter().flat_map(|it| it.indices()));
        let geometry = match (draw.mesh, &draw.transient, stored.vertices) {
            (Some(mesh), ..) => Geometry::Mesh(&self.meshes[mesh as usize]),
            (_, Some(it), _) => {
                Geometry::Transient(self.layouts[it.vertex_type as usize], &it.vertices, &indices)
            }
            (.., Some(vertices)) => Geometry::Vertices(buffer(vertices)),
            // With indices, its number of vertices was only for checking its streams.
            _ => Geometry::Procedural(
                stored.range.filter(|_| stored.indices.is_none()).map_or(0, |it| it[1]),
            ),
        };
        let mut call = DrawCall::new(geometry, &self.effects[draw.effect as usize])
            .at(instance)
            .instances(stored.instances);
        if let Some(indices) = stored.indices.map(buffer) {
            call = if stored.has_short_indices {
                call.short_indices(indices)
            } else {
                call.indices(indices)
            };
        }
        call = match (stored.commands, stored.range) {
            (Some((at, count)), _) => call.indirect(buffer(at.buffer), at.offset as usize, count),
            (None, Some([start, end])) => call.range(start..end),
            (None, None) => call,
        };
        call = stored.streams.iter().map(|&it| buffer(it)).fold(call, DrawCall::stream);
        call = stored.scissor.map(region).into_iter().fold(call, DrawCall::scissor);
        frame.draw_call(stored.query.into_iter().fold(call, DrawCall::query));
    }

    /// They come before all the frame's own passes.
    pub fn restore_by_copies(&self, frame: &mut Frame) {
        for (_, restorer) in &self.restorers {
            match restorer {
                Restorer::Texture { earlier, target } => {
                    frame.copy_texture(earlier, earlier.size(), target, [0, 0])
                }
                Restorer::Buffer { earlier, buffer } => frame.copy_buffer(earlier, .., buffer, 0),
                Restorer::Samples { .. } => {}
            }
        }
    }

    /// They come after so many passes.
    pub fn restore_by_draws(&self, frame: &mut Frame, passes_before: u32) {
        for (_, restorer) in &self.restorers {
            let Restorer::Samples { effect, target } = restorer else { continue };
            frame.begin_view(match target.format().is_depth() {
                true => View::new().depth_target(target),
                false => View::new().target(target),
            });
            frame
                .snapshot
                .views
                .last_mut()
                .into_iter()
                .for_each(|it| it.passes_before = passes_before);
            frame.draw_fullscreen(effect);
        }
    }
}
