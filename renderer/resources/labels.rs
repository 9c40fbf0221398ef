//! The labels of live resources, and the memory under each. A resource with none costs nothing here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ResourceId, ResourceKind};
use crate::renderer::error::Label;

/// The live resources of one kind that have one label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LabelUse {
    /// The label.
    pub label: String,
    /// `"mesh"`, `"effect"`, `"texture"` or `"frozen queue"`.
    pub kind: &'static str,
    /// How many there are.
    pub count: usize,
    /// Their vertices and indices, constants, texels without mipmaps, or frozen draws.
    pub bytes: usize,
}

impl LabelUse {
    /// Adds up resources, each a label, a kind and its bytes. The largest sum comes first.
    pub(crate) fn sum<'a>(all: impl Iterator<Item = (&'a str, &'static str, usize)>) -> Vec<Self> {
        let mut sums = BTreeMap::new();
        for (label, kind, bytes) in all {
            let blank = || Self { label: label.into(), kind, count: 0, bytes: 0 };
            let sum = sums.entry((label, kind)).or_insert_with(blank);
            (sum.count, sum.bytes) = (sum.count + 1, sum.bytes + bytes);
        }
        let mut sums = Vec::from_iter(sums.into_values());
        sums.sort_by_key(|it| Reverse(it.bytes));
        sums
    }
}

#[derive(Default)]
pub(super) struct Labels(FxHashMap<ResourceId, (Arc<str>, usize)>);

impl Labels {
    pub fn set(&mut self, id: ResourceId, label: Label, bytes: usize) {
        self.0.extend(label.map(|label| (id, (label, bytes))));
    }

    pub fn get(&self, id: ResourceId) -> Label {
        Some(self.0.get(&id)?.0.clone())
    }

    pub fn remove(&mut self, id: ResourceId) {
        self.0.remove(&id);
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &'static str, usize)> {
        self.0.iter().map(|(&(kind, _), (label, bytes))| {
            (&**label, ResourceKind::NAMES[kind as usize], *bytes)
        })
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<(ResourceId, Arc<str>, usize)>()
    }
}
