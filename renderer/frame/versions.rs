//! Gives each draw its effect's constants and textures as they were when it was made.
//!
//! A frame names an effect in three lists: its pairs, its sprites' looks and its transient draws.
//! An entry of any of them is a *use*. A change to an effect ends its uses so far, so that later
//! draws start new ones, and `submit` points the earlier ones at a copy of the effect as it was.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Frame, Snapshot};
use crate::renderer::data::{Footprint, Result};
use crate::renderer::resources::{Effect, Journal, edit_count};

#[derive(Debug, Default)]
pub(crate) struct EffectVersions {
    marks: Vec<Mark>,
    /// The slots of the effects whose uses, up to the last mark, further draws may join.
    drawn: FxHashSet<u32>,
    journal: Journal,
    /// For each effect's slot, how many edits came before its last use.
    last_seen: FxHashMap<u32, usize>,
    /// Those of this frame, and then any more from the snapshot's frame before.
    copies: Vec<Effect>,
    /// This frame's, by the first edit that each undoes.
    copy_numbers: FxHashMap<usize, usize>,
}

/// The uses from these on, in each list, came after so many edits.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    uses: [usize; 3],
    edits: usize,
}

impl EffectVersions {
    pub(super) fn clear(&mut self) {
        self.marks.clear();
        self.drawn.clear();
        self.journal.clear();
        self.last_seen.clear();
        self.copy_numbers.clear();
    }

    pub(super) fn footprint(&self) -> Footprint {
        Footprint::of(&self.marks) + Footprint::of(&self.copies) + self.journal.footprint()
    }
}

impl Snapshot {
    fn use_counts(&self) -> [usize; 3] {
        [self.effects().len(), self.sprites.looks.len(), self.transients.draws.len()]
    }

    /// A plain sprite's look has none.
    fn effect_of(&self, (list, index): (usize, usize)) -> Option<&Effect> {
        match list {
            0 => Some(&self.effects()[index]),
            1 => self.sprites.looks[index].effect.as_ref(),
            _ => Some(&self.transients.draws[index].effect),
        }
    }

    fn replace_effect(&mut self, (list, index): (usize, usize), effect: Effect) {
        match list {
            0 => self.draws.pairs.replace_effect(index, effect),
            1 => self.sprites.looks[index].effect = Some(effect),
            _ => self.transients.draws[index].effect = effect,
        }
    }
}

/// Each use as its list and its index there.
fn uses(from: [usize; 3], to: [usize; 3]) -> impl Iterator<Item = (usize, usize)> {
    (0..3).flat_map(move |list| (from[list]..to[list]).map(move |index| (list, index)))
}

impl Frame {
    /// Whether a call may just add its record: no effect has changed, and no line is wanted.
    #[inline(always)]
    pub(super) fn is_up_to_date(&self) -> bool {
        self.edits_seen == edit_count()
    }

    /// Takes note of the changes to effects since the last call. It comes before any new use.
    #[cold]
    pub(super) fn catch_up(&mut self) {
        self.edits_seen = if self.notes_lines { u64::MAX } else { edit_count() };
        let snapshot = &mut self.snapshot;
        let last = snapshot.versions.marks.last().copied().unwrap_or_default();
        if self.resources.edits_since(last.edits, |_| false).0 == last.edits {
            return;
        }
        let (counts, mut drawn) =
            (snapshot.use_counts(), std::mem::take(&mut snapshot.versions.drawn));
        let effects = uses(last.uses, counts).filter_map(|it| snapshot.effect_of(it));
        drawn.extend(effects.map(|it| it.block().slot));
        let (edits, ends_a_use) = self.resources.edits_since(last.edits, |it| drawn.contains(&it));
        if ends_a_use {
            snapshot.draws.pairs.forget();
            snapshot.sprites.forget();
            drawn.clear();
        }
        snapshot.versions.drawn = drawn;
        snapshot.versions.marks.push(Mark { uses: counts, edits });
    }

    /// Ends the journal, and makes the copies that it calls for.
    pub(super) fn settle_versions(&mut self) -> Result<()> {
        let mut versions = std::mem::take(&mut self.snapshot.versions);
        self.resources.close_journal(&mut versions.journal);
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
        self.resources.close_journal(&mut self.snapshot.versions.journal);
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
        last_seen.extend(
            all().filter_map(|(it, seen)| Some((snapshot.effect_of(it)?.block().slot, seen))),
        );

        for (used, seen) in all() {
            let Some(effect) = snapshot.effect_of(used) else { continue };
            let edits = journal.to_undo(effect, (seen, last_seen[&effect.block().slot]));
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
