//! [`DrawQueue`]: draws and sprites that are put aside.

use std::panic::Location;

use bytemuck::Pod;

use super::{DrawList, SpriteList, ViewSetup};
use crate::renderer::error::{DrawError, Error, Label};
use crate::renderer::records::{Instance, InstanceRecord};
use crate::renderer::resources::{
    Effect, Mesh, Model, Resources, check_fit, check_mesh, check_owner, check_values, labels,
};

/// Draws and sprites that are put aside, to be [drawn](crate::Frame::draw_queue) at a point that
/// you choose, or [frozen](Self::freeze). It has the same [`Canvas`](crate::Canvas) calls as a frame,
/// and keeps its storage.
///
/// Queues share nothing, so any number of threads can each fill one at full speed.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, queues: &mut [DrawQueue], places: &[Transform], rock: &Mesh, stone: &Effect) {
/// let share = places.len().div_ceil(queues.len()).max(1);
/// std::thread::scope(|scope| {
///     for (queue, places) in queues.iter_mut().zip(places.chunks(share)) {
///         scope.spawn(move || places.iter().for_each(|&place| queue.draw(rock, stone, place)));
///     }
/// });
/// queues.iter_mut().for_each(|queue| frame.draw_queue(queue));
/// # }
/// ```
#[derive(Debug, Default)]
// Neighbours in an array must not share a cache line, or their threads would fight over it.
#[repr(align(128))]
pub struct DrawQueue {
    pub(crate) draws: DrawList,
    /// For each mesh and for each effect, its first draw. They are checked later, when there is a renderer to ask.
    pub(super) first_lines: [Vec<&'static Location<'static>>; 2],
    pub(crate) sprites: SpriteList,
    pub(super) first_error: Option<Error>,
    pub(super) keep_source: Option<bool>,
    pub(crate) label: Label,
    /// Working memory for joining a frame.
    pub(super) indices: Vec<u32>,
}

impl DrawQueue {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`Frame::draw`](crate::Frame::draw).
    #[inline(always)]
    #[track_caller]
    pub fn draw(&mut self, mesh: &Mesh, effect: &Effect, instance: impl Into<Instance>) {
        self.draws.lines.note(self.draws.len());
        let instance = instance.into().0;
        match self.draws.find_with_room(mesh, effect) {
            Some(indices) if !instance.may_be_refused() => self.draws.push(indices, instance),
            _ => self.draw_slow_path(mesh, effect, instance),
        }
    }

    #[cold]
    #[track_caller]
    fn draw_slow_path(&mut self, mesh: &Mesh, effect: &Effect, instance: InstanceRecord) {
        let has_room = instance.check().and_then(|()| self.draws.make_room(1));
        if let Err(cause) = has_room.and_then(|()| check_fit(mesh, effect)) {
            return self.report_about(cause, [mesh.label(), effect.label()]);
        }
        let indices = self.draws.find_or_insert(mesh, effect);
        for (lines, index) in self.first_lines.iter_mut().zip(indices) {
            if index as usize == lines.len() {
                lines.push(Location::caller());
            }
        }
        self.draws.push(indices, instance);
    }

    /// As [`Frame::draw_with`](crate::Frame::draw_with).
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
        let draw = self.draws.len();
        self.draw(mesh, effect, instance);
        self.draws.set_values(draw, bytemuck::bytes_of(&values));
    }

    /// As [`Frame::draw_model`](crate::Frame::draw_model).
    #[track_caller]
    pub fn draw_model(&mut self, model: &Model, instance: impl Into<Instance>) {
        let whole = instance.into();
        for part in model.parts() {
            self.draw(&part.mesh, &part.effect, whole.child(part.transform));
        }
    }

    /// The draws and sprites in it.
    pub fn len(&self) -> usize {
        self.draws.len() + self.sprites.records.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Discards what it holds, and its clip.
    pub fn clear(&mut self) {
        self.draws.clear();
        self.first_lines.iter_mut().for_each(Vec::clear);
        self.sprites.clear();
        self.first_error = None;
    }

    /// As [`Frame::report_error`](crate::Frame::report_error).
    #[track_caller]
    pub fn report_error(&mut self, cause: DrawError) {
        self.report_about(cause, [None, None]);
    }

    /// Its first draw that this renderer cannot make in this view, or in any.
    pub(super) fn first_refusal(
        &self,
        resources: &Resources,
        view: Option<ViewSetup>,
    ) -> Option<Error> {
        let DrawList { meshes, effects, records, .. } = &self.draws;
        let mesh = |index: usize| check_mesh(&meshes.handles[index], resources).err();
        let effect = |index: usize| {
            let effect = &effects.handles[index];
            view.map_or_else(|| check_owner(effect, resources), |it| it.check(effect, resources))
                .err()
        };
        // There are far fewer of these than there are draws.
        (0..meshes.handles.len()).find_map(mesh).or((0..effects.handles.len()).find_map(effect))?;
        records.iter().find_map(|record| {
            let [m, e] = [record.mesh, record.effect].map(|it| it as usize);
            let of_mesh = mesh(m).map(|cause| (cause, self.first_lines[0][m]));
            let (cause, at) = of_mesh.or_else(|| Some((effect(e)?, self.first_lines[1][e])))?;
            let label = labels([meshes.handles[m].label(), effects.handles[e].label()]);
            Some(Error::Draw { cause, at, label })
        })
    }

    #[track_caller]
    pub(super) fn report_about(&mut self, cause: DrawError, subjects: [Label; 2]) {
        self.first_error.get_or_insert(Error::skipped(cause).about(labels(subjects)));
    }
}
