//! What effects were before they were changed in the middle of a frame.
//!
//! The render side sees one state of an effect in a frame: the last. For draws that came before a
//! change, the frame makes a copy of the effect as it was, from this journal.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};

use super::{Change, Effect, Resources, Texture};
use crate::renderer::data::{Footprint, Result, limits};

/// Counts the edits in all journals. A draw compares it with the count that its frame last saw,
/// which is the cheapest way to learn that there are none.
static EDIT_COUNT: AtomicU64 = AtomicU64::new(0);

#[inline(always)]
pub(crate) fn edit_count() -> u64 {
    EDIT_COUNT.load(Ordering::Relaxed)
}

/// An effect's textures are numbered by their slots, and its constants come after those.
const CONSTANTS: u32 = limits::MAX_TEXTURE_SLOTS;

#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// The thread that is building a frame, if one is. Only its changes have a place among the draws.
    builder: Option<ThreadId>,
    edits: Vec<Edit>,
    old_constants: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Edit {
    effect: Effect,
    /// A texture's slot, or [`CONSTANTS`].
    value: u32,
    /// Its place in the journal.
    pub number: usize,
    old_texture: Option<Texture>,
    old_constants: Range<usize>,
}

impl Journal {
    pub(super) fn note_constants(&mut self, effect: &Effect, old: &[u8]) {
        self.note(effect, CONSTANTS, None, old);
    }

    pub(super) fn note_texture(&mut self, effect: &Effect, slot: u32, old: Option<&Texture>) {
        self.note(effect, slot, old, &[]);
    }

    fn note(&mut self, effect: &Effect, value: u32, texture: Option<&Texture>, constants: &[u8]) {
        if self.builder.is_some_and(|it| it == thread::current().id()) {
            let start = self.old_constants.len();
            self.old_constants.extend_from_slice(constants);
            self.edits.push(Edit {
                effect: effect.clone(),
                value,
                number: self.edits.len(),
                old_texture: texture.cloned(),
                old_constants: start..self.old_constants.len(),
            });
            EDIT_COUNT.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn len(&self) -> usize {
        self.edits.len()
    }

    /// The edits to undo for a draw of `effect` that came after the first `seen`, when its last draw
    /// came after the first `last_seen`. A value that is set only after all its draws serves them.
    pub fn to_undo(
        &self,
        effect: &Effect,
        (seen, last_seen): (usize, usize),
    ) -> impl Iterator<Item = &Edit> + Clone + use<'_> {
        let slot = effect.block().slot;
        let own = &self.edits[self.edits.partition_point(|it| it.effect.block().slot < slot)..];
        let own = &own[..own.partition_point(|it| it.effect.block().slot == slot)];
        (0..=CONSTANTS).filter_map(move |value| {
            let (before, after) =
                own.split_at(own.partition_point(|it| (it.value, it.number) < (value, seen)));
            let was_set = before.last().is_some_and(|it| it.value == value);
            after.first().filter(|it| it.value == value && (was_set || it.number < last_seen))
        })
    }

    /// Lets go of the handles, and keeps the storage.
    pub fn clear(&mut self) {
        self.edits.clear();
        self.old_constants.clear();
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.edits) + Footprint::of(&self.old_constants)
    }
}

impl Resources {
    /// Starts the journal of a frame that this thread builds.
    pub(crate) fn open_journal(&self) {
        self.lock().journal.builder = Some(thread::current().id());
    }

    /// The journal's length, and whether any edit from `first` on is of an effect whose slot `is_drawn`.
    pub(crate) fn edits_since(
        &self,
        first: usize,
        is_drawn: impl Fn(u32) -> bool,
    ) -> (usize, bool) {
        let edits = &self.lock().journal.edits;
        (edits.len(), edits[first..].iter().any(|it| is_drawn(it.effect.block().slot)))
    }

    /// Ends the journal, and moves it to one that is clear, where it is sorted for [`Journal::to_undo`].
    pub(crate) fn close_journal(&self, into: &mut Journal) {
        let mut state = self.lock();
        state.journal.builder = None;
        into.edits.append(&mut state.journal.edits);
        into.old_constants.append(&mut state.journal.old_constants);
        drop(state);
        into.edits.sort_unstable_by_key(|it| (it.effect.block().slot, it.value, it.number));
    }
}

impl Effect {
    /// A copy with these edits undone. `spare`, a copy from an earlier frame, is used again if only its
    /// constants differ, so that a steady frame makes nothing.
    pub(crate) fn before<'a>(
        &self,
        (journal, edits): (&Journal, impl Iterator<Item = &'a Edit> + Clone),
        spare: Option<&Self>,
    ) -> Result<Self> {
        let (owner, slot) = (&self.block().owner, self.block().slot as usize);
        let undone = |value| edits.clone().find(|it| it.value == value);
        let spare = spare.filter(|spare| {
            let effects = &owner.lock().effects;
            let (now, spare) = (&effects[slot], &effects[spare.block().slot as usize]);
            let texture = |n| undone(n).map_or(now.texture_in(n), |it| it.old_texture.as_ref());
            spare.has_settings_of(now) && (0..CONSTANTS).all(|n| spare.texture_in(n) == texture(n))
        });
        let copy = match spare {
            Some(spare) => spare.clone(),
            None => {
                let mut data = owner.lock().effects[slot].clone();
                for edit in edits.clone().filter(|it| it.value != CONSTANTS) {
                    data.textures[edit.value as usize].clone_from(&edit.old_texture);
                }
                owner.effect(data)?
            }
        };
        let state = &mut *owner.lock();
        let constants = match undone(CONSTANTS) {
            Some(edit) => &journal.old_constants[edit.old_constants.clone()],
            None => &state.effects[slot].constants,
        };
        let change = Change::SetConstants { slot: copy.block().slot, bytes: constants.len() };
        state.changes.admit(change, constants).map(|()| copy.clone())
    }
}
