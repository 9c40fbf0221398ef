//! The calls of a [`Frame`] that add draws of meshes.

use bytemuck::Pod;

use super::{DATA_UNIT, DrawCall, DrawList, Frame, Geometry, Transient};
use crate::renderer::data::{ColorVertex, Constants, MeshIndex, Vertex, VertexLayout};
use crate::renderer::error::{DrawError, limits};
use crate::renderer::math::{Color, Transform};
use crate::renderer::records::{Instance, InstanceRecord};
use crate::renderer::resources::{
    Check, Effect, EffectKind, Mesh, MeshFormat, Model, check_fit, check_format, check_mesh,
    check_value_bytes, check_values,
};

impl Frame {
    /// Draws `mesh` with `effect`. `instance` is a [`Transform`], anything that converts to one,
    /// or a [tinted](Transform::tinted) one.
    ///
    /// Call it once for each object, in any order. Draws are batched and instanced for you.
    #[inline(always)]
    #[track_caller]
    pub fn draw(&mut self, mesh: &Mesh, effect: &Effect, instance: impl Into<Instance>) {
        let instance = instance.into().0;
        if self.is_up_to_date()
            && !instance.may_be_refused()
            && let Some(indices) = self.snapshot.draws.find_with_room(mesh, effect)
        {
            return self.snapshot.draws.push(indices, instance);
        }
        self.draw_slow_path(mesh, effect, instance);
    }

    /// With what `draw` needs only when it meets a new mesh, a new effect or a wrong tint, its arrays are full, an
    /// effect has changed, or its line is wanted.
    #[cold]
    #[track_caller]
    fn draw_slow_path(&mut self, mesh: &Mesh, effect: &Effect, instance: InstanceRecord) {
        self.before_draw();
        if !instance.may_be_refused()
            && let Some(indices) = self.snapshot.draws.find_with_room(mesh, effect)
        {
            return self.snapshot.draws.push(indices, instance);
        }
        match instance.check().and_then(|()| self.admit(mesh, effect)) {
            Ok(indices) => self.snapshot.draws.push(indices, instance),
            Err(cause) => self.report_about(cause, [mesh.label(), effect.label()]),
        }
    }

    /// Makes room for a draw of the two, and returns their indices.
    #[inline]
    fn admit(&mut self, mesh: &Mesh, effect: &Effect) -> Check<[u32; 2]> {
        self.snapshot.draws.make_room(1)?;
        check_mesh(mesh, &self.resources)?;
        self.view_setup().check(effect, &self.resources)?;
        check_fit(mesh, effect)?;
        Ok(self.snapshot.draws.find_or_insert(mesh, effect))
    }

    #[inline(always)]
    #[track_caller]
    fn before_draw(&mut self) {
        if !self.is_up_to_date() {
            if !self.knows_effect_edits() {
                self.sync_effect_edits();
            }
            if self.tracks_lines {
                self.snapshot.draws.lines.note(self.snapshot.draws.len());
            }
        }
    }

    /// Draws each of `meshes` as it is, with the effect at the same index of `effects`.
    #[track_caller]
    pub fn draw_pairs(&mut self, meshes: &[Mesh], effects: &[Effect]) {
        if meshes.len() != effects.len() {
            let (meshes, effects) = (meshes.len(), effects.len());
            return self.report_error(DrawError::UnequalLengths { meshes, effects });
        }
        for (mesh, effect) in meshes.iter().zip(effects) {
            self.draw(mesh, effect, Transform::IDENTITY);
        }
    }

    /// Like [`draw`](Self::draw), with values of your own for the vertex shader's `TF_PER_DRAW`
    /// inputs, in their order and with no gaps. The draws are instanced all the same.
    ///
    /// A plain `draw` gives such inputs zeros.
    #[inline]
    #[track_caller]
    pub fn draw_with<T: Pod>(
        &mut self,
        mesh: &Mesh,
        effect: &Effect,
        instance: impl Into<Instance>,
        values: T,
    ) {
        if let Err(cause) = check_values::<T>(effect) {
            return self.report_about(cause, [mesh.label(), effect.label()]);
        }
        let draw = self.snapshot.draws.len();
        self.draw(mesh, effect, instance);
        self.snapshot.draws.set_values(draw, bytemuck::bytes_of(&values));
    }

    /// Copies a slice or a value into the frame, for any of its shaders to read as `vec4`s with `tf_data`. Returns the index
    /// of the first, which is never 0. Give that to a draw as one of its [values](Self::draw_with).
    ///
    /// It suits what differs between draws and is too large for their values, such as the joints of a skin.
    #[track_caller]
    pub fn add_data(&mut self, data: &(impl Constants + ?Sized)) -> u32 {
        let (all, bytes) = (&mut self.snapshot.data, data.constant_bytes());
        let start = all.len();
        if bytes.len() > limits::MAX_FRAME_DATA_BYTES - start {
            self.report_error(DrawError::TooMuchData);
            return 0;
        }
        all.extend_from_slice(bytes);
        all.resize(all.len().next_multiple_of(DATA_UNIT), 0);
        (start / DATA_UNIT) as u32 + 1
    }

    /// Draws each part of a model, at rest. A [`PosedModel`](crate::PosedModel) draws it in another pose.
    #[track_caller]
    pub fn draw_model(&mut self, model: &Model, instance: impl Into<Instance>) {
        let whole = instance.into();
        for part in model.parts() {
            self.draw(&part.mesh, &part.effect, whole.child(part.transform));
        }
    }

    /// Draws geometry that lasts only this frame, such as debug lines or an immediate-mode
    /// interface. It is copied, and its indices make the effect's kind of shape.
    #[track_caller]
    pub fn draw_transient<V: Vertex, I: MeshIndex>(
        &mut self,
        vertices: &[V],
        indices: &[I],
        effect: &Effect,
        instance: impl Into<Instance>,
    ) {
        let layout = VertexLayout::of::<V>();
        self.draw_bytes(
            (layout, bytemuck::try_cast_slice(vertices).unwrap_or_default()),
            indices,
            effect,
            instance.into().0,
        );
    }

    /// The same, with whole vertices of any layout.
    #[track_caller]
    pub(crate) fn draw_bytes<I: MeshIndex>(
        &mut self,
        (layout, vertices): (VertexLayout, &[u8]),
        indices: &[I],
        effect: &Effect,
        instance: InstanceRecord,
    ) {
        self.before_draw();
        let added = self
            .admit_effect(effect, instance)
            .and_then(|()| self.add_transient((layout, vertices), indices, effect, false));
        match added {
            Ok(()) => {
                let effect = self.snapshot.draws.effects.find_or_insert(effect);
                self.snapshot.draws.push([DrawList::NONE, effect], instance);
            }
            Err(cause) => self.report_about(cause, [None, effect.label()]),
        }
    }

    /// Makes room for a draw, and checks all of it but its geometry.
    fn admit_effect(&mut self, effect: &Effect, instance: InstanceRecord) -> Check {
        self.snapshot.draws.make_room(1)?;
        instance.check()?;
        self.view_setup().check(effect, &self.resources)?;
        (effect.block().kind != EffectKind::Compute).then_some(()).ok_or(DrawError::EffectKind)
    }

    /// Copies the geometry of the next draw.
    fn add_transient<I: MeshIndex>(
        &mut self,
        (layout, vertices): (VertexLayout, &[u8]),
        indices: &[I],
        effect: &Effect,
        has_streams: bool,
    ) -> Check {
        layout.check_colors(vertices)?;
        let wanted = *effect.block().mesh_format;
        check_format(MeshFormat { layout, has_streams, ..wanted }, wanted)?;
        let transients = &mut self.snapshot.transients;
        let added = layout.check_stored().and_then(|_| transients.add(wanted, vertices, indices));
        let (mesh, extents) = added.map_err(|error| DrawError::Geometry(error.into()))?;
        let (draw, bytes) = (self.snapshot.draws.len() as u32, vertices.len());
        transients.draws.push(Transient { mesh, extents, draw, bytes });
        Ok(())
    }

    /// Draws part of a mesh, or from buffers, or with a scissor or a query.
    #[track_caller]
    pub fn draw_call(&mut self, call: DrawCall<'_>) {
        self.before_draw();
        if let Err(cause) = self.add_call(&call) {
            let mesh = if let Geometry::Mesh(it) = call.geometry { it.label() } else { None };
            let first = mesh.or_else(|| call.buffers().find_map(|it| it.label()));
            self.report_about(cause, [first, call.effect.label()]);
        }
    }

    fn add_call(&mut self, call: &DrawCall) -> Check {
        let (effect, draw) = (call.effect, self.snapshot.draws.len());
        self.admit_effect(effect, call.instance.0)?;
        if effect.block().kind == EffectKind::Sprites {
            return Err(DrawError::Call("its effect is for sprites"));
        }
        call.values.iter().try_for_each(|it| check_value_bytes(effect, it.0.len(), it.1))?;
        call.buffers().try_for_each(|it| self.check_buffer(it))?;
        if call.buffers().any(|it| self.writes(effect, it)) {
            return Err(DrawError::Call("its shaders write a buffer that feeds it"));
        }
        let record = call.record(draw as u32, &effect.pipeline())?;
        let wanted = *effect.block().mesh_format;
        let mesh = match call.geometry {
            Geometry::Mesh(mesh) => {
                check_mesh(mesh, &self.resources)?;
                if mesh.block().format != effect.block().format {
                    let own = *self.resources.mesh_format(mesh.block().format);
                    check_format(MeshFormat { has_streams: wanted.has_streams, ..own }, wanted)?;
                }
                self.snapshot.draws.meshes.find_or_insert(mesh)
            }
            Geometry::Transient(layout, vertices, indices) => {
                self.add_transient((layout, vertices), indices, effect, wanted.has_streams)?;
                DrawList::NONE
            }
            Geometry::Vertices(_) | Geometry::Procedural(_) => DrawList::NONE,
        };
        let draws = &mut self.snapshot.draws;
        let effect = draws.effects.find_or_insert(effect);
        draws.push([mesh, effect], call.instance.0);
        call.values.iter().for_each(|it| draws.set_values(draw, it.0));
        self.snapshot.calls.push(record);
        Ok(())
    }

    /// Covers the view with an effect from [`EffectData::fullscreen`](crate::EffectData::fullscreen).
    ///
    /// Having no depth test, it comes after the view's draws that have one, whenever it is called.
    /// To draw over it, begin another view.
    ///
    /// Where the view's 2D camera has a [logical size](crate::Camera2d::logical_size) by then, it covers that screen.
    #[track_caller]
    pub fn draw_fullscreen(&mut self, effect: &Effect) {
        if effect.block().kind != EffectKind::Fullscreen {
            return self.report_about(DrawError::NotFullscreen, [None, effect.label()]);
        }
        let size = self.view().constants.viewport();
        let screen = self.view().camera_2d.scissor(None, size);
        if screen == size.into() || size.is_empty() {
            // One triangle that reaches past the edges has no seam.
            let corners = [[-1.0, -1.0], [-1.0, 3.0], [3.0, -1.0]]
                .map(|[x, y]| ColorVertex::new([x, y, 0.0], Color::WHITE));
            return self.draw_transient(&corners, &[0, 1, 2], effect, Transform::IDENTITY);
        }
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|[u, v]| {
            let pixel = glam::IVec2::new(screen.x, screen.y).as_vec2()
                + glam::vec2(u, v) * screen.size().to_vec2();
            ColorVertex::new(
                (2.0 * pixel / size.to_vec2() - 1.0).extend(0.0),
                Color::rgba(u, v, 0.0, 0.0),
            )
        });
        self.draw_transient(&corners, &[0, 1, 2, 2, 1, 3], effect, Transform::IDENTITY);
    }
}
