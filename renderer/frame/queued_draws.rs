//! The calls that add a whole queue to a frame.

use super::{
    Check, DrawList, DrawQueue, Frame, FrozenDraw, Snapshot, SpriteList, SpriteMaterial,
    check_material, labels,
};
use crate::renderer::error::{DrawError, Error};
use crate::renderer::resources::{FrozenHandles, FrozenQueue};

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
        let Snapshot { sprites, views, .. } = &mut self.snapshot;
        let check = |material: &SpriteMaterial| {
            check_material(material, &self.resources, &views[views.len() - 1].targets)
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
        let mut numbers = std::mem::take(&mut queue.numbers);
        numbers.clear();
        numbers.extend(queue.pairs().map(|((mesh, effect), at)| {
            self.pair_number(mesh, effect).unwrap_or_else(|cause| {
                let label = labels([mesh.label(), effect.label()]);
                self.first_error.get_or_insert(Error::Draw { cause, at, label });
                DrawList::NONE
            })
        }));
        let (ours, theirs) = (&mut self.snapshot.draws, &queue.draws);
        if self.tracks_lines {
            let is_kept = |&it: &usize| numbers[theirs.pair_numbers[it] as usize] != DrawList::NONE;
            ours.lines.copy(ours.len(), &theirs.lines, (0..theirs.len()).filter(is_kept));
        }
        ours.append(theirs, &numbers);
        queue.numbers = numbers;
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
        let FrozenHandles { effects, textures, .. } = &queue.block().handles;
        for target in self.view().targets.iter() {
            if textures.contains(target) || effects.iter().any(|effect| effect.samples(target)) {
                return Err(DrawError::SamplesOwnTarget);
            }
        }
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
