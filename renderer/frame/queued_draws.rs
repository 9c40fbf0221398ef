//! The calls that add a whole queue to a frame.

use super::{
    Check, DrawList, DrawQueue, Frame, FrozenDraw, Snapshot, SpriteList, SpriteMaterial,
    check_frozen, check_material, check_mesh,
};
use crate::renderer::error::DrawError;
use crate::renderer::resources::FrozenQueue;

impl Frame {
    /// Draws what is in the queue, as if each call were made now, and empties it.
    #[track_caller]
    pub fn draw_queue(&mut self, queue: &mut DrawQueue) {
        if !self.is_up_to_date() {
            self.sync_effect_edits();
        }
        if let Some(error) = queue.first_error.take() {
            self.first_error.get_or_insert(error);
        }
        match self.snapshot.draws.make_room(queue.draws.len()) {
            Ok(()) => self.join_draws(queue),
            Err(cause) => self.report(cause),
        }
        let Snapshot { sprites, views, view_inputs, .. } = &mut self.snapshot;
        let check = |material: &SpriteMaterial| {
            check_material(material, &self.resources, views[views.len() - 1].setup(view_inputs))
        };
        if self.tracks_lines {
            let SpriteList { records, materials, lines, .. } = &queue.sprites;
            let is_good = Vec::from_iter(materials.iter().map(|material| check(material).is_ok()));
            let kept = (0..records.len()).filter(|&it| is_good[records[it].material as usize]);
            sprites.lines.copy(sprites.records.len(), lines, kept);
        }
        if let Err(cause) = sprites.append(&mut queue.sprites, check) {
            self.report(cause);
        }
        queue.clear();
    }

    fn join_draws(&mut self, queue: &mut DrawQueue) {
        let Snapshot { draws: ours, views, view_inputs, .. } = &mut self.snapshot;
        let (resources, view) = (&self.resources, views[views.len() - 1].setup(view_inputs));
        if self.first_error.is_none() {
            self.first_error = queue.first_refusal(resources, Some(view));
        }
        let DrawQueue { draws: theirs, indices, .. } = queue;
        indices.clear();
        indices.extend(theirs.meshes.handles.iter().map(|it| match check_mesh(it, resources) {
            Ok(()) => ours.meshes.find_or_insert(it),
            Err(_) => DrawList::NONE,
        }));
        indices.extend(theirs.effects.handles.iter().map(|it| match view.check(it, resources) {
            Ok(()) => ours.effects.find_or_insert(it),
            Err(_) => DrawList::NONE,
        }));
        let (meshes, effects) = indices.split_at(theirs.meshes.handles.len());
        if self.tracks_lines {
            let is_kept = |&draw: &usize| {
                let record = theirs.records[draw];
                meshes[record.mesh as usize].max(effects[record.effect as usize]) != DrawList::NONE
            };
            ours.lines.copy(ours.len(), &theirs.lines, (0..theirs.len()).filter(is_kept));
        }
        ours.append(theirs, [meshes, effects]);
    }

    /// Draws a frozen queue, at a cost for each of its batches and not for each object.
    ///
    /// It is culled and ordered as one unit. Its blended draws keep the order that they were queued
    /// in, and take one place among the view's, by the centre of its bounds. Each layer of its
    /// sprites takes one place in that layer.
    #[track_caller]
    pub fn draw_frozen(&mut self, queue: &FrozenQueue) {
        if let Err(cause) = self.join_frozen(queue) {
            self.report_about(cause, [queue.label(), None]);
        }
    }

    fn join_frozen(&mut self, queue: &FrozenQueue) -> Check {
        if !queue.block().owner.is(&self.resources) {
            return Err(DrawError::ForeignHandle("frozen queue"));
        }
        check_frozen(queue, &self.view().targets)?;
        let Snapshot { draws, sprites, frozen, .. } = &mut self.snapshot;
        frozen.push(FrozenDraw {
            first_table: sprites.add_tables(&queue.block().layout.tables)?,
            queue: queue.clone(),
            draws_before: draws.len() as u32,
            sprites_before: sprites.records.len() as u32,
            clip: sprites.clip,
        });
        Ok(())
    }
}
