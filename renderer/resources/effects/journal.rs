//! What effects were before they were changed in the middle of a frame.
//!
//! The render side sees one state of an effect in a frame: the last. For draws that came before a
//! change, the frame makes a copy of the effect as it was, from this journal.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Bindable, EffectData, MaterialFlags, Resources};
use crate::renderer::shader::{FIRST_IMAGE_SLOT, FIRST_VIEW_SLOT};
use crate::renderer::util::footprint;

/// Counts the edits in all journals. A draw compares it with the count that its frame last saw,
/// which is the cheapest way to learn that there are none.
static EDIT_COUNT: AtomicU64 = AtomicU64::new(0);

#[inline(always)]
pub(crate) fn edit_count() -> u64 {
    EDIT_COUNT.load(Ordering::Relaxed)
}

thread_local! {
    /// Those of the frames that this thread is building. Only its own changes have a place among
    /// their draws.
    static OPEN: RefCell<Vec<(Resources, Journal)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    edits: Vec<Edit>,
    old_constants: Vec<u8>,
}
footprint!(Journal: edits, old_constants);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EffectValue {
    Slot(u32),
    Constants,
}

#[derive(Debug)]
pub(crate) struct Edit {
    /// Its slot, and a hold on it that keeps another effect from getting that.
    effect: (u32, Arc<dyn Any + Send + Sync>),
    pub value: EffectValue,
    /// Its index in the journal.
    pub number: usize,
    pub old_resource: Option<Bindable>,
    pub(crate) old_flags: Option<MaterialFlags>,
    old_constants: Range<usize>,
}

impl Journal {
    /// Makes it the journal of a frame that this thread builds.
    pub fn open(self, owner: &Resources) {
        OPEN.with_borrow_mut(|all| all.push((owner.clone(), self)));
    }

    /// Calls `work`, if this thread is building a frame for `owner`.
    pub fn with_open<T>(owner: &Resources, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        OPEN.try_with(|all| {
            Some(work(&mut all.borrow_mut().iter_mut().rfind(|it| it.0.is(owner))?.1))
        })
        .ok()?
    }

    /// Takes it back, sorted for [`Self::to_undo`].
    pub fn close(owner: &Resources) -> Self {
        let remove = |all: &mut Vec<(Resources, Self)>| {
            Some(all.remove(all.iter().rposition(|it| it.0.is(owner))?).1)
        };
        let mut journal =
            OPEN.try_with(|all| remove(&mut all.borrow_mut())).ok().flatten().unwrap_or_default();
        journal.edits.sort_unstable_by_key(|it| (it.effect.0, it.value, it.number));
        journal
    }

    pub(crate) fn add(
        &mut self,
        effect: (u32, Arc<dyn Any + Send + Sync>),
        value: EffectValue,
        old: &EffectData,
    ) {
        let (number, start) = (self.edits.len(), self.old_constants.len());
        let (old_resource, constants) = match value {
            EffectValue::Slot(slot) => (old.resource_in(slot).cloned(), &[][..]),
            EffectValue::Constants => (None, &*old.constants),
        };
        self.old_constants.extend_from_slice(constants);
        let old_constants = start..self.old_constants.len();
        self.edits.push(Edit {
            effect,
            value,
            number,
            old_resource,
            old_flags: old.material,
            old_constants,
        });
        EDIT_COUNT.fetch_add(1, Ordering::Relaxed);
    }

    pub fn len(&self) -> usize {
        self.edits.len()
    }

    /// The slots of the effects that were edited, from this edit on.
    pub fn edited_since(&self, first: usize) -> impl Iterator<Item = u32> {
        self.edits[first..].iter().map(|it| it.effect.0)
    }

    pub fn constants(&self, edit: &Edit) -> &[u8] {
        &self.old_constants[edit.old_constants.clone()]
    }

    /// The edits to undo for a draw of an effect that came after the first `seen`, when its last draw
    /// came after the first `last_seen`. Constants or a texture that are set only after all its draws serve them.
    pub fn to_undo(
        &self,
        slot: u32,
        (seen, last_seen): (usize, usize),
    ) -> impl Iterator<Item = &Edit> + Clone {
        let own = &self.edits[self.edits.partition_point(|it| it.effect.0 < slot)..];
        let own = &own[..own.partition_point(|it| it.effect.0 == slot)];
        let slots = (0..FIRST_VIEW_SLOT).map(EffectValue::Slot);
        slots.chain([EffectValue::Constants]).filter_map(move |value| {
            let (before, after) =
                own.split_at(own.partition_point(|it| (it.value, it.number) < (value, seen)));
            let was_set = before.last().is_some_and(|it| it.value == value)
                || matches!(value, EffectValue::Slot(FIRST_IMAGE_SLOT..));
            after.first().filter(|it| it.value == value && (was_set || it.number < last_seen))
        })
    }

    /// Lets go of the handles, and keeps the storage.
    pub fn clear(&mut self) {
        self.edits.clear();
        self.old_constants.clear();
    }
}
