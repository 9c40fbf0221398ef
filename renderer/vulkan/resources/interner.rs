//! Gives equal keys one value and one small number, for as long as anything holds a lease on it.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use slab::Slab;

use crate::renderer::util::footprint;

pub(crate) type Lease = Arc<()>;

pub(super) struct Interner<K, V> {
    pub values: Slab<V>,
    numbers: FxHashMap<K, (u32, Lease)>,
}
footprint!(Interner<K, V>: values, numbers);

impl<K: Hash + Eq + Clone, V> Interner<K, V> {
    pub fn new() -> Self {
        Self { values: Slab::new(), numbers: FxHashMap::default() }
    }

    pub fn acquire(&mut self, key: &K, make: impl FnOnce() -> V) -> (u32, Lease) {
        if !self.numbers.contains_key(key) {
            self.numbers.insert(key.clone(), (self.values.insert(make()) as u32, Lease::default()));
        }
        self.numbers[key].clone()
    }

    /// Drops the values that nobody has a lease on.
    pub fn collect(&mut self) {
        for (_, (number, _)) in self.numbers.extract_if(|_, it| Arc::strong_count(&it.1) == 1) {
            self.values.remove(number as usize);
        }
    }
}
