//! The labels and the sizes of live resources, and their sums by label.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ResourceId, ResourceKind, Source};
use crate::renderer::error::Label;
use crate::renderer::records::GpuInstance;
use crate::renderer::util::{ARC_BYTES, Collection, Footprint, reach};

/// The live resources of one kind that have one label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LabelUse {
    /// The label. It is empty for those that have none.
    pub label: String,
    /// `"mesh"`, `"effect"`, `"texture"`, `"buffer"`, `"scene"` or `"frozen queue"`.
    pub kind: &'static str,
    /// How many there are.
    pub count: usize,
    /// Their vertices and indices, constants, texels without generated mipmaps, bytes, or objects and sprites.
    pub bytes: usize,
    /// What they take on the GPU, with mipmaps and samples. A capture's have no such figure.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub gpu_bytes: Option<u64>,
}

impl LabelUse {
    /// Adds up resources, each a label, a kind, its bytes and its GPU bytes. The largest sum comes first.
    pub(crate) fn sum<'a>(
        all: impl Iterator<Item = (&'a str, &'static str, usize, Option<u64>)>,
    ) -> Vec<Self> {
        let mut sums = BTreeMap::new();
        for (label, kind, bytes, gpu_bytes) in all {
            let blank = || Self { label: label.into(), kind, count: 0, bytes: 0, gpu_bytes: None };
            sums.entry((label, kind)).or_insert_with(blank).add(1, bytes, gpu_bytes);
        }
        let mut sums = Vec::from_iter(sums.into_values());
        sums.sort_by_key(|it| Reverse(it.bytes));
        sums
    }

    pub(crate) fn add(&mut self, count: usize, bytes: usize, gpu_bytes: Option<u64>) {
        (self.count, self.bytes) = (self.count + count, self.bytes.saturating_add(bytes));
        self.gpu_bytes = gpu_bytes.into_iter().chain(self.gpu_bytes).reduce(|a, b| a + b);
    }
}

/// In place of the size of a slot that is free.
const FREE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Labels {
    names: FxHashMap<ResourceId, Arc<str>>,
    name_bytes: usize,
    /// Both are by slot. No resource has contents of 4 GiB.
    sizes: [Vec<u32>; ResourceKind::COUNT],
    texture_gpu_bytes: Vec<u64>,
    /// Whether each is frozen, and the bytes of its sprites.
    scenes: Vec<(bool, u32)>,
}

impl Labels {
    pub const BYTES_PER_RESOURCE: usize = size_of::<u32>();

    pub(super) fn set(&mut self, slot: u32, source: &Source) {
        let mut info = source.info();
        if let Source::Texture(data) = source {
            // A level or a layer of another has no memory of its own.
            let own = data.part_of.is_none().then_some(data.shape);
            info.content_bytes = own.map_or(0, |it| it.bytes());
            *reach(&mut self.texture_gpu_bytes, slot, || 0) = own.map_or(0, |it| it.gpu_bytes());
        } else if let Source::Buffer(data) = source {
            info.content_bytes = data.size;
        } else if let Source::Scene(it) = source {
            *reach(&mut self.scenes, slot, <_>::default) = (it.is_frozen, it.sprites.len() as u32);
        }
        self.remove((info.kind, slot));
        self.sizes[info.kind as usize][slot as usize] = info.content_bytes as u32;
        if let Some(label) = info.label {
            self.name_bytes += ARC_BYTES + label.len();
            self.names.insert((info.kind, slot), label.clone());
        }
    }

    /// A scene has so many on the GPU, each with the number of its bucket.
    pub fn set_objects(&mut self, slot: u32, objects: usize) {
        let bytes = objects * size_of::<(GpuInstance, u32)>();
        self.sizes[ResourceKind::Scene as usize][slot as usize] =
            self.scenes[slot as usize].1 + bytes as u32;
    }

    pub fn bytes(&self, (kind, slot): ResourceId) -> usize {
        self.sizes[kind as usize][slot as usize] as usize
    }

    pub fn get(&self, id: ResourceId) -> Label {
        self.names.get(&id).cloned()
    }

    pub fn remove(&mut self, id @ (kind, slot): ResourceId) {
        *reach(&mut self.sizes[kind as usize], slot, || FREE) = FREE;
        self.name_bytes -= self.names.remove(&id).map_or(0, |label| ARC_BYTES + label.len());
    }

    pub fn sum(&self) -> Vec<LabelUse> {
        LabelUse::sum(ResourceKind::ALL.into_iter().flat_map(|(kind, name)| {
            let live = (0..).zip(&self.sizes[kind as usize]).filter(|it| *it.1 != FREE);
            live.map(move |(slot, &bytes)| {
                let gpu_bytes = match kind {
                    ResourceKind::Texture => self.texture_gpu_bytes[slot as usize],
                    ResourceKind::Effect => 0,
                    _ => bytes.into(),
                };
                let label = self.names.get(&(kind, slot)).map_or("", |it| &**it);
                let is_frozen = kind == ResourceKind::Scene && self.scenes[slot as usize].0;
                let name = if is_frozen { "frozen queue" } else { name };
                (label, name, bytes as usize, Some(gpu_bytes))
            })
        }))
    }

    pub fn footprint(&self) -> Footprint {
        let names = self.names.footprint() + Footprint::exactly(self.name_bytes);
        names
            + self.texture_gpu_bytes.footprint()
            + self.scenes.footprint()
            + self.sizes.iter().map(Vec::footprint).sum()
    }
}
