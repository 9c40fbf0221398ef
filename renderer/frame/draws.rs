//! The calls of a [`Frame`] that add draws of meshes.

use bytemuck::Pod;

use super::{
    Check, DrawList, Frame, Transient, check_effect, check_fit, check_format, check_mesh,
    check_values,
};
use crate::renderer::data::{ColorVertex, MeshIndex, Vertex, VertexLayout};
use crate::renderer::error::DrawError;
use crate::renderer::math::{Color, Transform};
use crate::renderer::records::{Instance, InstanceRecord};
use crate::renderer::resources::{Effect, EffectKind, Mesh, MeshFormat, Model};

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
    /// effect has changed, or there is a capture.
    #[cold]
    #[track_caller]
    fn draw_slow_path(&mut self, mesh: &Mesh, effect: &Effect, instance: InstanceRecord) {
        self.before_draw();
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
        check_effect(effect, &self.resources, &self.view().targets)?;
        check_fit(mesh, effect)?;
        Ok(self.snapshot.draws.find_or_insert(mesh, effect))
    }

    #[track_caller]
    fn before_draw(&mut self) {
        if !self.is_up_to_date() {
            self.sync_effect_edits();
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
            return self.report(DrawError::UnequalLengths { meshes, effects });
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

    /// Draws each part of a model.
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
            (layout, bytemuck::cast_slice(vertices)),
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
        let added = self.snapshot.draws.make_room(1).and_then(|()| {
            instance.check()?;
            layout.check_colors(vertices)?;
            check_effect(effect, &self.resources, &self.view().targets)?;
            let wanted = *effect.block().mesh_format;
            check_format(MeshFormat { layout, ..wanted }, wanted)?;
            let added = self.snapshot.transients.add(wanted, vertices, indices);
            added.map_err(|error| DrawError::Geometry(error.into()))
        });
        match added {
            Ok((mesh, extents)) => {
                let draw = self.snapshot.draws.len() as u32;
                self.snapshot.transients.draws.push(Transient {
                    mesh,
                    extents,
                    draw,
                    bytes: vertices.len(),
                });
                let effect = self.snapshot.draws.effects.find_or_insert(effect);
                self.snapshot.draws.push([DrawList::NONE, effect], instance);
            }
            Err(cause) => self.report_about(cause, [None, effect.label()]),
        }
    }

    /// Covers the view with an effect from [`EffectData::fullscreen`](crate::EffectData::fullscreen).
    ///
    /// Having no depth test, it comes after the view's draws that have one, whenever it is called.
    /// To draw over it, begin another view.
    #[track_caller]
    pub fn draw_fullscreen(&mut self, effect: &Effect) {
        if effect.block().kind != EffectKind::Fullscreen {
            return self.report_about(DrawError::NotFullscreen, [None, effect.label()]);
        }
        // One triangle that reaches past the edges has no seam.
        let corners = [[-1.0, -1.0, 0.0], [-1.0, 3.0, 0.0], [3.0, -1.0, 0.0]];
        let corners = corners.map(|at| ColorVertex::new(at, Color::WHITE));
        self.draw_transient(&corners, &[0, 1, 2], effect, Transform::IDENTITY);
    }
}
