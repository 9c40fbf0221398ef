//! The mesh array and the effect array of a frame, with a table to find a pair in them.
//!
//! Each (mesh, effect) pair is stored once, however often it is drawn. So a frame touches a
//! reference count once for each pair, and a draw is only an index.

use crate::renderer::resources::{Effect, Mesh};
use crate::renderer::util::{footprint, measured};

/// The addresses of a pair's handles, so that finding it takes one read. None is 0.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    mesh: usize,
    effect: usize,
    index: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Pairs {
    meshes: Vec<Mesh>,
    /// `effects[i]` draws `meshes[i]`.
    effects: Vec<Effect>,
    /// The slots of both. With these the render thread never reads a handle's shared block, whose
    /// count this thread keeps writing.
    slots: Vec<[u32; 2]>,
    /// Placed by hash, with linear probing. Its length is a power of two.
    table: Vec<Entry>,
    /// The pairs before this one are not in the table.
    forgotten: usize,
}
measured!(Pairs: meshes, effects, slots, table, forgotten);
footprint!(Pairs: meshes, effects, slots, table);

impl Pairs {
    pub const BYTES_PER_PAIR: usize =
        size_of::<(Mesh, Effect, [u32; 2])>() + 2 * size_of::<Entry>();

    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    pub fn slots(&self) -> &[[u32; 2]] {
        &self.slots
    }

    #[inline(always)]
    pub fn find(&self, mesh: &Mesh, effect: &Effect) -> Option<u32> {
        let mask = self.table.len().wrapping_sub(1);
        let mut bucket = hash(mesh, effect);
        loop {
            let entry = self.table.get(bucket & mask)?;
            if entry.mesh == mesh.address() && entry.effect == effect.address() {
                return Some(entry.index);
            } else if entry.mesh == 0 {
                return None;
            }
            bucket += 1;
        }
    }

    /// Adds a pair that [`Self::find`] did not find.
    pub fn insert(&mut self, mesh: &Mesh, effect: &Effect) -> u32 {
        let index = self.meshes.len();
        self.meshes.push(mesh.clone());
        self.effects.push(effect.clone());
        self.slots.push([mesh.slot(), effect.slot()]);

        if self.wanted_entries() > self.table.len() {
            self.empty_table();
            (self.forgotten..index).for_each(|earlier| self.enter(earlier));
        }
        self.enter(index);
        index as u32
    }

    /// For when no more will be looked for.
    pub fn replace_effect(&mut self, index: usize, effect: Effect) {
        self.slots[index][1] = effect.slot();
        self.effects[index] = effect;
    }

    /// A collision is a mispredicted branch in `draw`. That costs more than empty entries do,
    /// until they crowd the cache.
    fn wanted_entries(&self) -> usize {
        let pairs = self.meshes.len() - self.forgotten;
        (8 * pairs).min(8192).max(2 * pairs)
    }

    /// It takes the size for the pairs that it had, and keeps its storage.
    fn empty_table(&mut self) {
        self.table.clear();
        self.table.resize(self.wanted_entries().next_power_of_two(), Entry::default());
    }

    fn enter(&mut self, index: usize) {
        let mask = self.table.len() - 1;
        let (mesh, effect) = (&self.meshes[index], &self.effects[index]);
        let mut bucket = hash(mesh, effect);
        while self.table[bucket & mask].mesh != 0 {
            bucket += 1;
        }
        let (mesh, effect) = (mesh.address(), effect.address());
        self.table[bucket & mask] = Entry { mesh, effect, index: index as u32 };
    }

    /// Makes [`Self::find`] miss the pairs so far, so that each is checked and added again.
    pub fn forget(&mut self) {
        if self.forgotten < self.meshes.len() {
            self.empty_table();
        }
        self.forgotten = self.meshes.len();
    }

    pub fn clear(&mut self) {
        self.forget();
        self.forgotten = 0;
        self.meshes.clear();
        self.effects.clear();
        self.slots.clear();
    }
}

/// Addresses decide only where a pair sits in the table, never the order of anything drawn.
#[inline]
fn hash(mesh: &Mesh, effect: &Effect) -> usize {
    // Handles made one after another have evenly spaced addresses. Folding the two halves of a
    // wide product together scatters them, whatever the spacing.
    let mesh = mesh.address() as u64 ^ 0x9e37_79b9_7f4a_7c15;
    let effect = effect.address() as u64 ^ 0xd1b5_4a32_d192_ed03;
    let product = u128::from(mesh) * u128::from(effect);
    (((product >> 64) as u64 ^ product as u64) >> 33) as usize
}
