//! The calls of a [`Frame`] that add draws, and the checks on them.

use bytemuck::Pod;

use super::transient::Transient;
use super::{Frame, Snapshot};
use crate::renderer::data::{
    Color, ColorVertex, DrawError, Index, Instance, Transform, Vertex, VertexLayout, limits,
};
use crate::renderer::resources::{Effect, Geometry, Mesh, Model, Purpose};

type Check<T = ()> = Result<T, DrawError>;

impl Frame<'_> {
    /// Draws `mesh` with `effect`. `instance` is a [`Transform`], anything that converts to one,
    /// or a [tinted](Transform::tinted) one.
    ///
    /// Call it once for each object, in any order. Draws are batched and instanced for you.
    #[inline]
    #[track_caller]
    pub fn draw(&mut self, mesh: &Mesh, effect: &Effect, instance: impl Into<Instance>) {
        let has_room = self.snapshot.instances.len() < limits::MAX_DRAWS;
        let pair = match self.snapshot.pairs.find(mesh, effect) {
            Some(pair) if has_room => pair,
            _ => match self.admit_pair(mesh, effect) {
                Some(pair) => pair,
                None => return,
            },
        };
        self.snapshot.draw_pairs.push(pair);
        self.snapshot.instances.push(instance.into());
    }

    /// Draws each of `meshes` as it is, with the effect at the same index of `effects`.
    #[track_caller]
    pub fn draw_pairs(&mut self, meshes: &[Mesh], effects: &[Effect]) {
        if meshes.len() != effects.len() {
            let (meshes, effects) = (meshes.len(), effects.len());
            return self.refuse(DrawError::UnequalLengths { meshes, effects });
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
        let (needed, given) = (effect.value_bytes(), size_of::<T>());
        if needed != given {
            return self.refuse(DrawError::ValueSize {
                needed,
                given,
                of_type: std::any::type_name::<T>(),
            });
        }
        let draw = self.snapshot.instances.len();
        self.draw(mesh, effect, instance);
        let Snapshot { instances, value_starts, values: all, .. } = &mut self.snapshot;
        if instances.len() > draw {
            value_starts.resize(draw, Snapshot::NONE);
            value_starts.push(all.len() as u32);
            all.extend_from_slice(bytemuck::bytes_of(&values));
        }
    }

    /// Draws each part of a model.
    #[track_caller]
    pub fn draw_model(&mut self, model: &Model, instance: impl Into<Instance>) {
        let whole = instance.into();
        for part in model.parts() {
            self.draw(
                &part.mesh,
                &part.effect,
                whole.with_transform(whole.transform * part.transform),
            );
        }
    }

    /// Draws geometry that lasts only this frame, such as debug lines or an immediate-mode
    /// interface. It is copied, and its indices make the effect's kind of shape.
    #[track_caller]
    pub fn draw_transient<V: Vertex, I: Index>(
        &mut self,
        vertices: &[V],
        indices: &[I],
        effect: &Effect,
        instance: impl Into<Instance>,
    ) {
        let added = self.check_effect(effect).and_then(|()| {
            let wanted = self.resources.geometry(effect.block().geometry);
            check_geometry(Geometry { layout: VertexLayout::of::<V>(), ..wanted }, wanted)?;
            let added = self.snapshot.transients.add(wanted.topology, vertices, indices);
            added.map_err(|error| DrawError::Geometry(error.into()))
        });
        match added {
            Ok(mesh) => {
                let draw = self.snapshot.instances.len() as u32;
                self.snapshot.transients.draws.push(Transient {
                    mesh,
                    effect: effect.clone(),
                    draw,
                });
                self.snapshot.draw_pairs.push(Snapshot::NONE);
                self.snapshot.instances.push(instance.into());
            }
            Err(cause) => self.refuse(cause),
        }
    }

    /// Covers the view with an effect from [`EffectData::fullscreen`](crate::EffectData::fullscreen).
    ///
    /// Having no depth test, it comes after the view's draws that have one, whenever it is called.
    /// To draw over it, begin another view.
    #[track_caller]
    pub fn draw_fullscreen(&mut self, effect: &Effect) {
        if effect.block().purpose != Purpose::Fullscreen {
            return self.refuse(DrawError::NotFullscreen);
        }
        // One triangle that reaches past the edges has no seam.
        let corners = [[-1.0, -1.0, 0.0], [-1.0, 3.0, 0.0], [3.0, -1.0, 0.0]];
        let corners = corners.map(|at| ColorVertex::new(at, Color::WHITE));
        self.draw_transient(&corners, &[0, 1, 2], effect, Transform::IDENTITY);
    }

    /// The checks that `draw` needs only the first time that it meets a pair.
    #[cold]
    #[track_caller]
    fn admit_pair(&mut self, mesh: &Mesh, effect: &Effect) -> Option<u32> {
        if let Err(cause) = self.check_pair(mesh, effect) {
            self.refuse(cause);
            return None;
        }
        Some(self.snapshot.pairs.insert(mesh, effect))
    }

    fn check_pair(&self, mesh: &Mesh, effect: &Effect) -> Check {
        if !mesh.block().owner.is(&self.resources) {
            return Err(DrawError::ForeignHandle("mesh"));
        }
        self.check_effect(effect)?;
        match (mesh.block().geometry, effect.block().geometry) {
            (given, wanted) if given == wanted => Ok(()),
            (given, wanted) => {
                check_geometry(self.resources.geometry(given), self.resources.geometry(wanted))
            }
        }
    }

    fn check_effect(&self, effect: &Effect) -> Check {
        if self.snapshot.instances.len() >= limits::MAX_DRAWS {
            Err(DrawError::TooManyDraws)
        } else if !effect.block().owner.is(&self.resources) {
            Err(DrawError::ForeignHandle("effect"))
        } else if self.view().targets.iter().any(|target| effect.samples(target)) {
            Err(DrawError::SamplesOwnTarget)
        } else {
            Ok(())
        }
    }
}

fn check_geometry(mesh: Geometry, effect: Geometry) -> Check {
    if mesh.layout != effect.layout {
        Err(DrawError::VertexMismatch { mesh: mesh.layout.name, effect: effect.layout.name })
    } else if mesh.topology != effect.topology {
        Err(DrawError::TopologyMismatch { mesh: mesh.topology, effect: effect.topology })
    } else {
        Ok(())
    }
}
