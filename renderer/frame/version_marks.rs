//! What a snapshot keeps for [giving each draw its effect as it was](super::effect_versions).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::renderer::resources::{Effect, Journal};
use crate::renderer::util::footprint;

#[derive(Debug, Default)]
pub(crate) struct EffectVersions {
    pub(super) marks: Vec<Mark>,
    /// The slots of the effects whose uses, up to the last mark, further draws may join.
    pub(super) drawn: FxHashSet<u32>,
    pub(super) journal: Journal,
    /// For each effect's slot, how many edits came before its last use.
    pub(super) last_seen: FxHashMap<u32, usize>,
    /// Those of this frame, and then any more from the snapshot's frame before.
    pub copies: Vec<Effect>,
    /// This frame's, by the first edit that each undoes.
    pub(super) copy_numbers: FxHashMap<usize, usize>,
}
footprint!(EffectVersions: marks, copies, journal);

/// The uses from these on, in each list, came after so many edits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub(super) uses: [usize; 2],
    pub(super) edits: usize,
}

impl EffectVersions {
    pub(super) fn clear(&mut self) {
        self.marks.clear();
        self.drawn.clear();
        self.journal.clear();
        self.last_seen.clear();
        self.copy_numbers.clear();
    }
}
