//! The call that adds a whole queue to a frame.

use super::{DrawList, DrawQueue, Frame, Snapshot, SpriteList, SpriteMaterial, check_material};
use crate::renderer::resources::check_mesh;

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
            Err(cause) => self.report_error(cause),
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
            self.report_error(cause);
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
}
