//! A draw that needs more than a mesh, an effect and a transform.

use std::ops::Range;

use bytemuck::Pod;

use crate::renderer::data::{
    DrawIndexedIndirect, DrawIndirect, IndexType, PipelineData, Vertex, VertexLayout,
};
use crate::renderer::error::{DrawError, limits};
use crate::renderer::math::{Region, Transform};
use crate::renderer::records::Instance;
use crate::renderer::resources::{Buffer, Effect, Mesh, check_alignment};

/// A draw of part of a mesh, or one that is fed from buffers, or has a scissor or a query. Pass it to
/// [`Frame::draw_call`](crate::Frame::draw_call).
///
/// It is ordered as any draw is. One that has only a [range](Self::range) is batched too, and any other takes
/// a command of its own. Only one instance of a mesh, with no streams, is ever culled.
///
/// ```
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, tree: &Mesh, bark: &Effect, places: &Buffer) {
/// frame.draw_call(DrawCall::mesh(tree, bark).range(0..300).stream(places).instances(1000));
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DrawCall<'a> {
    pub(super) geometry: Geometry<'a>,
    pub(super) effect: &'a Effect,
    pub(super) instance: Instance,
    /// With the name of their type.
    pub(crate) values: Option<(&'a [u8], &'static str)>,
    pub(crate) indices: Option<(&'a Buffer, IndexType)>,
    range: Option<Range<u32>>,
    instances: u32,
    streams: [Option<&'a Buffer>; limits::MAX_STREAMS],
    stream_count: usize,
    indirect: Option<(&'a Buffer, usize, u32)>,
    scissor: Option<Region>,
    query: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Geometry<'a> {
    Mesh(&'a Mesh),
    Transient(VertexLayout, &'a [u8], &'a [u32]),
    Vertices(&'a Buffer),
    Procedural(u32),
}

/// A [`DrawCall`] in a snapshot.
#[derive(Debug)]
pub(crate) struct CallRecord {
    /// Its place among the snapshot's draws.
    pub draw: u32,
    /// Once the snapshot is sealed, the number that the draw's own mesh has, if it has one.
    pub mesh: Option<u32>,
    pub vertices: Option<Buffer>,
    pub indices: Option<(Buffer, IndexType)>,
    /// Of its indices, or else of its vertices. `None` is all of a mesh.
    pub range: Option<Range<u32>>,
    pub instances: u32,
    pub streams: [Option<Buffer>; limits::MAX_STREAMS],
    /// With the offset of the first command, and how many there are.
    pub indirect: Option<(Buffer, usize, u32)>,
    pub scissor: Option<Region>,
    pub query: Option<u32>,
}

impl<'a> DrawCall<'a> {
    pub(crate) fn new(geometry: Geometry<'a>, effect: &'a Effect) -> Self {
        let (values, indices, range, streams, stream_count, indirect, scissor, query) =
            <_>::default();
        let (instance, instances) = (Transform::IDENTITY.into(), 1);
        Self {
            geometry,
            effect,
            instance,
            values,
            indices,
            range,
            instances,
            streams,
            stream_count,
            indirect,
            scissor,
            query,
        }
    }

    /// A draw of a mesh.
    pub fn mesh(mesh: &'a Mesh, effect: &'a Effect) -> Self {
        Self::new(Geometry::Mesh(mesh), effect)
    }

    /// A draw of geometry that is copied, as by [`Frame::draw_transient`](crate::Frame::draw_transient).
    pub fn transient<V: Vertex>(vertices: &'a [V], indices: &'a [u32], effect: &'a Effect) -> Self {
        let bytes = bytemuck::try_cast_slice(vertices).unwrap_or_default();
        Self::new(Geometry::Transient(VertexLayout::of::<V>(), bytes, indices), effect)
    }

    /// A draw of the vertices in a buffer, which have the effect's layout.
    pub fn vertices(vertices: &'a Buffer, effect: &'a Effect) -> Self {
        Self::new(Geometry::Vertices(vertices), effect)
    }

    /// A draw of so many vertices that have no attributes, for an effect whose vertex type is `()`.
    pub fn procedural(vertices: u32, effect: &'a Effect) -> Self {
        Self::new(Geometry::Procedural(vertices), effect)
    }

    /// Its transform and its tint, which all its instances share.
    pub fn at(self, instance: impl Into<Instance>) -> Self {
        Self { instance: instance.into(), ..self }
    }

    /// Its values for `TF_PER_DRAW`, as in [`Frame::draw_with`](crate::Frame::draw_with).
    pub fn values<T: Pod>(self, values: &'a T) -> Self {
        Self { values: Some((bytemuck::bytes_of(values), std::any::type_name::<T>())), ..self }
    }

    /// Takes its vertices in the order of a buffer of `u32`s. A mesh has its own.
    pub fn indices(self, indices: &'a Buffer) -> Self {
        Self { indices: Some((indices, IndexType::U32)), ..self }
    }

    /// The same with `u16`s.
    pub fn short_indices(self, indices: &'a Buffer) -> Self {
        Self { indices: Some((indices, IndexType::U16)), ..self }
    }

    /// Draws only these of its indices, or of its vertices if it has no indices.
    pub fn range(self, range: Range<u32>) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Draws it so many times. `gl_InstanceIndex` counts them from 0.
    pub fn instances(self, instances: u32) -> Self {
        Self { instances, ..self }
    }

    /// The buffer for the next of the effect's [vertex](crate::EffectData::vertex_stream) and
    /// [instance](crate::EffectData::instance_stream) streams.
    pub fn stream(mut self, buffer: &'a Buffer) -> Self {
        self.streams.get_mut(self.stream_count).into_iter().for_each(|it| *it = Some(buffer));
        self.stream_count += 1;
        self
    }

    /// Takes its ranges and its numbers of instances from `count` commands in a buffer, from the byte `offset` on.
    /// They are [`DrawIndexedIndirect`]s if it has [indices](Self::indices), and else [`DrawIndirect`]s. It is not
    /// for a mesh, whose place on the GPU can change.
    ///
    /// The GPU reads the commands, so they cannot be checked. Vertices and instances past the end of their buffers
    /// read as zeros, or as other bytes of the same buffer. Indices past the end of theirs are undefined, and huge
    /// counts take as long as they take. Either can lose the device, which is then [replaced](crate::Recovery).
    pub fn indirect(self, commands: &'a Buffer, offset: usize, count: u32) -> Self {
        Self { indirect: Some((commands, offset, count)), ..self }
    }

    /// Draws only within this part of the target.
    pub fn scissor(self, scissor: impl Into<Region>) -> Self {
        Self { scissor: Some(scissor.into()), ..self }
    }

    /// Counts its samples that pass the depth and stencil tests, under a number of your choice, for
    /// [`Frame::read_queries`](crate::Frame::read_queries). Draws that share a number are added up.
    pub fn query(self, number: u32) -> Self {
        Self { query: Some(number), ..self }
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = &'a Buffer> + use<'a> {
        let vertices = if let Geometry::Vertices(it) = self.geometry { Some(it) } else { None };
        let others = [vertices, self.indices.map(|it| it.0), self.indirect.map(|it| it.0)];
        others.into_iter().chain(self.streams).flatten()
    }

    /// Checks its parts against each other and the effect's pipeline. The geometry has that one's layout.
    pub(super) fn record(
        &self,
        draw: u32,
        pipeline: &PipelineData,
    ) -> Result<CallRecord, DrawError> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(DrawError::Call(rule));
        let count = |buffer: &Buffer, bytes: usize| (buffer.size() / bytes) as u32;
        let (own, vertices) = match self.geometry {
            Geometry::Mesh(mesh) => (Some(mesh.counts()[1]), mesh.counts()[0]),
            Geometry::Transient(layout, bytes, indices) => {
                (Some(indices.len() as u32), (bytes.len() / layout.stride().max(1)) as u32)
            }
            Geometry::Vertices(buffer) => {
                require(pipeline.layout.stride() > 0, "its effect's vertex type is `()`")?;
                (None, count(buffer, pipeline.layout.stride()))
            }
            Geometry::Procedural(vertices) => {
                require(pipeline.layout.stride() == 0, "its effect's vertex type must be `()`")?;
                (None, vertices)
            }
        };
        require(own.is_none() || self.indices.is_none(), "a mesh has indices of its own")?;
        require(
            self.stream_count == pipeline.streams().count(),
            "it needs a buffer for each of its effect's streams",
        )?;
        require(
            self.query.is_none_or(|it| it < limits::MAX_QUERIES),
            "its query is past `MAX_QUERIES`",
        )?;

        let indices = own.or(self.indices.map(|(buffer, kind)| count(buffer, kind.bytes())));
        let count = indices.unwrap_or(vertices);
        let Range { start, end } = self.range.clone().unwrap_or(0..count);
        if start > end || end > count {
            return Err(DrawError::Range { start, end, count });
        }
        if let Some((commands, offset, count)) = self.indirect {
            require(
                own.is_none(),
                "an indirect draw takes its vertices from a buffer, and not a mesh",
            )?;
            require(
                self.range.is_none() && self.instances == 1,
                "its commands give its range and its instances",
            )?;
            require(count <= limits::MAX_INDIRECT_COMMANDS, "it is past `MAX_INDIRECT_COMMANDS`")?;
            check_alignment("the offset of a command", offset, 4)?;
            let bytes = u64::from(count) * command_bytes(indices.is_some()) as u64;
            commands.check_range("the commands", offset as u64, bytes)?;
        } else {
            let vertices = if indices.is_some() { vertices } else { end };
            for (stream, buffer) in pipeline.streams().zip(self.streams.iter().flatten()) {
                let count = if stream.is_per_instance { self.instances } else { vertices };
                buffer.check_range(
                    "the stream",
                    0,
                    u64::from(count) * stream.layout.stride() as u64,
                )?;
            }
        }
        Ok(CallRecord {
            draw,
            mesh: None,
            vertices: if let Geometry::Vertices(it) = self.geometry {
                Some(it.clone())
            } else {
                None
            },
            indices: self.indices.map(|(buffer, kind)| (buffer.clone(), kind)),
            range: (own.is_none() || self.range.is_some()).then_some(start..end),
            instances: self.instances,
            streams: self.streams.map(Option::<&Buffer>::cloned),
            indirect: self.indirect.map(|(buffer, offset, count)| (buffer.clone(), offset, count)),
            scissor: self.scissor,
            query: self.query,
        })
    }
}

pub(crate) fn command_bytes(is_indexed: bool) -> usize {
    if is_indexed { size_of::<DrawIndexedIndirect>() } else { size_of::<DrawIndirect>() }
}

impl CallRecord {
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> + Clone {
        let (indices, commands) =
            (self.indices.iter().map(|it| &it.0), self.indirect.iter().map(|it| &it.0));
        self.vertices.iter().chain(self.streams.iter().flatten()).chain(indices).chain(commands)
    }

    /// Whether it stays within its mesh's bounds.
    pub fn has_bounds(&self) -> bool {
        self.mesh.is_some() && self.instances == 1 && self.streams[0].is_none()
    }

    /// Whether it is no more than a part of a mesh.
    pub fn can_be_batched(&self) -> bool {
        self.has_bounds() && self.scissor.is_none() && self.query.is_none()
    }
}
