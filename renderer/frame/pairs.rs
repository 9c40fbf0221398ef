//! The mesh array and the effect array of a frame, with a table to find a pair in them.
//!
//! Each (mesh, effect) pair is stored once, however often it is drawn. So a frame touches a
//! reference count once for each pair, and a draw is only an index.

use crate::renderer::data::{Footprint, measured};
use crate::renderer::resources::{Effect, Mesh};

const EMPTY: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct Pairs {
    meshes: Vec<Mesh>,
    /// `effects[i]` draws `meshes[i]`.
    effects: Vec<Effect>,
    /// Indices into the arrays, placed by hash with linear probing. Its length is a power of two.
    table: Vec<u32>,
    /// The pairs before this one are not in the table.
    forgotten: usize,
}
measured!(Pairs { meshes, effects, table, forgotten });

impl Pairs {
    /// The table keeps at least this many entries for each pair. Every collision is a
    /// mispredicted branch in `draw`, which costs more than the empty entries do.
    const SPARSENESS: usize = 8;
    pub const BYTES_PER_PAIR: usize =
        size_of::<Mesh>() + size_of::<Effect>() + Self::SPARSENESS * size_of::<u32>();

    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    #[inline]
    pub fn find(&self, mesh: &Mesh, effect: &Effect) -> Option<u32> {
        let mask = self.table.len().wrapping_sub(1);
        let mut place = hash(mesh, effect);
        loop {
            let index = *self.table.get(place & mask)?;
            // `EMPTY` is past the end of the arrays, so it ends the search here.
            if self.meshes.get(index as usize)? == mesh && self.effects[index as usize] == *effect {
                return Some(index);
            }
            place += 1;
        }
    }

    /// Adds a pair that [`Self::find`] did not find.
    pub fn insert(&mut self, mesh: &Mesh, effect: &Effect) -> u32 {
        let index = self.meshes.len();
        self.meshes.push(mesh.clone());
        self.effects.push(effect.clone());

        let wanted = self.meshes.len() * Self::SPARSENESS;
        if wanted > self.table.len() {
            self.table = vec![EMPTY; wanted.next_power_of_two()];
            (self.forgotten..index).for_each(|earlier| self.enter(earlier));
        }
        self.enter(index);
        index as u32
    }

    fn enter(&mut self, index: usize) {
        let mask = self.table.len() - 1;
        let mut place = hash(&self.meshes[index], &self.effects[index]);
        while self.table[place & mask] != EMPTY {
            place += 1;
        }
        self.table[place & mask] = index as u32;
    }

    /// Makes [`Self::find`] miss the pairs so far, so that each is checked and added again.
    pub fn forget(&mut self) {
        if self.forgotten < self.meshes.len() {
            self.table.fill(EMPTY);
        }
        self.forgotten = self.meshes.len();
    }

    pub fn clear(&mut self) {
        self.forget();
        self.forgotten = 0;
        self.meshes.clear();
        self.effects.clear();
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.meshes) + Footprint::of(&self.effects) + Footprint::of(&self.table)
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
