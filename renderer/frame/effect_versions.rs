//! Gives each draw its effect's constants and textures as they were when it was made.
//!
//! A frame names an effect in two arrays: its draws' effects and its sprites' materials.
//! An entry of either is a *use*. A change to an effect ends its uses so far, so that later
//! draws start new ones, and `submit` points the earlier ones at a copy of the effect as it was.

use super::{EffectVersions, Frame, Mark, Snapshot};
use crate::renderer::error::Result;
use crate::renderer::resources::{Effect, EffectKind, Journal, edit_count};

impl Snapshot {
    fn use_counts(&self) -> [usize; 2] {
        [self.effects().len(), self.sprites.materials.len()]
    }

    /// A plain sprite's material has none.
    fn effect_of(&self, (list, index): (usize, usize)) -> Option<&Effect> {
        match list {
            0 => Some(&self.effects()[index]),
            _ => self.sprites.materials[index].effect.as_ref(),
        }
    }

    /// Whether a use is in a view whose target the effect samples as it is now.
    fn has_feedback(&self, (list, index): (usize, usize), effect: &Effect) -> bool {
        let views =
            (0..self.views.len()).filter(|&it| self.views[it].targets.is_sampled_by(effect));
        views.flat_map(|view| self.objects_of(view)).any(|all| match list {
            0 => self.draws.records[all.draws].iter().any(|it| it.effect as usize == index),
            _ => self.sprites.records[all.sprites].iter().any(|it| it.material as usize == index),
        })
    }

    fn replace_effect(&mut self, (list, index): (usize, usize), effect: Effect) {
        match list {
            0 => self.draws.effects.replace(index, effect),
            _ => self.sprites.materials[index].effect = Some(effect),
        }
    }
}

/// Each use as its list and its index there.
fn uses(from: [usize; 2], to: [usize; 2]) -> impl Iterator<Item = (usize, usize)> {
    (0..2).flat_map(move |list| (from[list]..to[list]).map(move |index| (list, index)))
}

impl Frame {
    /// Whether a call may just add its record: no effect has changed, and no line is wanted.
    #[inline(always)]
    pub(super) fn is_up_to_date(&self) -> bool {
        self.edits_seen == edit_count()
    }

    /// The same, but for the line.
    #[inline]
    pub(super) fn knows_effect_edits(&self) -> bool {
        self.edits_synced == edit_count()
    }

    /// Takes note of the changes to effects since the last call. It comes before any new use.
    #[cold]
    pub(super) fn sync_effect_edits(&mut self) {
        self.edits_synced = edit_count();
        self.edits_seen = if self.tracks_lines { u64::MAX } else { self.edits_synced };
        let snapshot = &mut self.snapshot;
        let last = snapshot.versions.marks.last().copied().unwrap_or_default();
        let edits = Journal::with_open(&self.resources, |it| it.len()).unwrap_or_default();
        if edits == last.edits {
            return;
        }
        let (counts, mut drawn) =
            (snapshot.use_counts(), std::mem::take(&mut snapshot.versions.drawn));
        let effects = uses(last.uses, counts).filter_map(|it| snapshot.effect_of(it));
        drawn.extend(effects.map(|it| it.slot()));
        let ends_a_use =
            |it: &mut Journal| it.edited_since(last.edits).any(|it| drawn.contains(&it));
        if Journal::with_open(&self.resources, ends_a_use) == Some(true) {
            snapshot.forget_effects();
            drawn.clear();
        }
        snapshot.versions.drawn = drawn;
        snapshot.versions.marks.push(Mark { uses: counts, edits });
    }

    /// Ends the journal, and makes the copies that it calls for.
    pub(super) fn resolve_versions(&mut self) -> Result<()> {
        let mut versions = std::mem::take(&mut self.snapshot.versions);
        versions.journal = Journal::close(&self.resources);
        let settled = match versions.journal.len() {
            0 => Ok(()),
            _ => versions.make_copies(&mut self.snapshot),
        };
        versions.copies.truncate(versions.copy_numbers.len());
        versions.clear();
        self.snapshot.versions = versions;
        settled
    }

    /// Ends the journal of a frame that will not be drawn.
    pub(super) fn abandon_versions(&mut self) {
        self.snapshot.versions.journal = Journal::close(&self.resources);
        self.snapshot.versions.clear();
    }
}

impl EffectVersions {
    fn make_copies(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        let Self { marks, journal, last_seen, copies, copy_numbers, .. } = self;
        let starts = [Mark::default()].into_iter().chain(marks.iter().copied());
        let ends = marks.iter().map(|it| it.uses).chain([snapshot.use_counts()]);
        let all = || {
            let spans = starts.clone().zip(ends.clone());
            spans.flat_map(|(start, end)| uses(start.uses, end).map(move |it| (it, start.edits)))
        };
        last_seen
            .extend(all().filter_map(|(it, seen)| Some((snapshot.effect_of(it)?.slot(), seen))));

        for (used, seen) in all() {
            let Some(effect) = snapshot.effect_of(used) else { continue };
            // A dispatch never sees what is set after it, which is how two buffers trade places.
            let is_compute = effect.block().kind == EffectKind::Compute;
            // Nor does a draw, if that has made its effect sample its target.
            let is_edited = journal.to_undo(effect.slot(), (seen, usize::MAX)).next().is_some();
            let undoes_all = is_compute || is_edited && snapshot.has_feedback(used, effect);
            let last_seen = if undoes_all { usize::MAX } else { last_seen[&effect.slot()] };
            let edits = journal.to_undo(effect.slot(), (seen, last_seen));
            let Some(first) = edits.clone().map(|it| it.number).min() else { continue };
            let next = copy_numbers.len();
            let number = copy_numbers.get(&first).copied().unwrap_or(next);
            if number == next {
                let copy = effect.before((journal, edits), copies.get(next))?;
                match copies.get_mut(next) {
                    Some(place) => *place = copy,
                    None => copies.push(copy),
                }
                copy_numbers.insert(first, next);
            }
            snapshot.replace_effect(used, copies[number].clone());
        }
        Ok(())
    }
}
