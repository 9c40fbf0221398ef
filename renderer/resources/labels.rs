//! The labels of live resources, and the memory under each. A resource with none costs nothing here.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Effect, FrozenQueue, Id, Mesh, Resources, Texture};
use crate::renderer::data::{Footprint, Label};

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

#[derive(Default)]
pub(super) struct Labels(FxHashMap<Id, (Arc<str>, usize)>);

impl Labels {
    pub fn set(&mut self, id: Id, label: Label, bytes: usize) {
        self.0.extend(label.map(|label| (id, (label, bytes))));
    }

    pub fn get(&self, id: Id) -> Label {
        Some(self.0.get(&id)?.0.clone())
    }

    pub fn remove(&mut self, id: Id) {
        self.0.remove(&id);
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::counted::<(Id, Arc<str>, usize)>(self.0.len(), self.0.capacity())
    }
}

impl Id {
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Mesh(_) => "mesh",
            Self::Effect(_) => "effect",
            Self::Texture(_) => "texture",
            Self::Frozen(_) => "frozen queue",
        }
    }
}

impl Resources {
    /// The memory of the resources that have [labels](crate::MeshData::label), the largest first.
    pub fn memory_by_label(&self) -> Vec<LabelUse> {
        let mut sums = BTreeMap::<_, [usize; 2]>::new();
        for (id, (label, bytes)) in &self.lock().labels.0 {
            let [count, sum] = sums.entry((label.clone(), id.kind())).or_default();
            (*count, *sum) = (*count + 1, *sum + bytes);
        }
        let mut all = Vec::from_iter(sums.into_iter().map(|((label, kind), [count, bytes])| {
            LabelUse { label: label.to_string(), kind, count, bytes }
        }));
        all.sort_by_key(|it| Reverse(it.bytes));
        all
    }

    pub(crate) fn label(&self, id: Id) -> Label {
        self.lock().labels.get(id)
    }
}

macro_rules! labelled {
    ($($handle:ident => $id:ident),+) => {$(
        impl $handle {
            /// The label that it was made with.
            pub fn label(&self) -> Option<Arc<str>> {
                self.block().owner.label(Id::$id(self.block().slot))
            }
        }
    )+};
}
labelled!(Mesh => Mesh, Effect => Effect, Texture => Texture, FrozenQueue => Frozen);
