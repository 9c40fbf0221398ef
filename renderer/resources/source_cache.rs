//! Each live resource's source, from which the device is filled, and a new one after it.
//!
//! It is kept by the reader of the log, and so is as of the last change that was applied. A frame
//! that is drawn just after a recovery therefore sees exactly its own changes, like any other.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::{ALL_LAYERS, BySlot, Change, ResourceId, ResourceKind, Resources, Source, SourceInfo};
use crate::renderer::data::Config;
use crate::renderer::util::{Collection, Footprint};

pub(crate) struct SourceCache {
    sources: [BySlot<Source>; ResourceKind::COUNT],
    /// The resources whose contents are not kept, and the buffers that passes have written.
    discarded: BTreeSet<ResourceId>,
    /// What the GPU had no room for. For rewind it has the textures and the buffers, which `sources` lacks.
    refused: BTreeMap<ResourceId, Option<Source>>,
    /// The vertices, indices, texels and frozen sprites that are kept.
    content_bytes: u64,
    /// All else that the sources take.
    header_bytes: usize,
    /// For those that do not say.
    keeps_contents: bool,
    /// Whatever they say, as rewind needs.
    keeps_all: bool,
    /// Until something is missing, the lock on that list is left alone.
    may_miss_data: bool,
    resources: Resources,
}

impl SourceCache {
    pub fn new(resources: &Resources, config: &Config) -> Self {
        let (sources, discarded, refused, content_bytes, header_bytes, may_miss_data) =
            <_>::default();
        let resources = resources.clone();
        Self {
            sources,
            discarded,
            refused,
            content_bytes,
            header_bytes,
            keeps_contents: config.keep_sources,
            keeps_all: config.rewind.is_some(),
            may_miss_data,
            resources,
        }
    }

    /// Takes note of a change that the GPU has been given, or has refused.
    pub fn update(&mut self, change: &Change, constants: &[u8], is_refused: bool) {
        match *change {
            Change::Set { slot, ref source } => self.set(slot, source, is_refused),
            Change::ReplaceMeshes(ref meshes) => {
                meshes.iter().for_each(|(slot, data)| match is_refused {
                    true => self.set_missing((ResourceKind::Mesh, *slot), 0..1),
                    false => self.set(*slot, &Source::Mesh(data.clone()), false),
                })
            }
            Change::SetConstants { slot, ref bytes } => {
                if let Some(Source::Effect(it)) =
                    self.sources[ResourceKind::Effect as usize].get_mut(slot)
                {
                    Arc::make_mut(it).bindings.constants.copy_from_slice(&constants[bytes.clone()]);
                }
            }
            Change::WriteTexture { slot, image: image @ [level, layer], region, ref texels } => {
                match self.sources[ResourceKind::Texture as usize].get_mut(slot) {
                    Some(Source::Texture(it)) if !it.bytes().is_empty() => {
                        Arc::make_mut(it).write(image, region, texels)
                    }
                    Some(Source::Texture(blank))
                        if region == blank.shape.level(level).size.into() =>
                    {
                        let number = blank.shape.images_before(level) + layer;
                        self.set_supplied((ResourceKind::Texture, slot), number..number + 1);
                    }
                    _ => {}
                }
            }
            Change::WriteBuffer { slot, offset, ref bytes } => {
                self.write_buffer(slot, offset, &constants[bytes.clone()])
            }
            Change::LoadBuffer { slot, offset, ref bytes } => {
                self.write_buffer(slot, offset, bytes)
            }
            Change::Drop(id) => self.replace(id, None),
            // The back end has the objects, and hands them on to the next.
            Change::EditScene { .. }
            | Change::PrepareEffect { .. }
            | Change::Trim { .. }
            | Change::Checkpoint(_) => {}
        }
    }

    fn write_buffer(&mut self, slot: u32, offset: usize, new: &[u8]) {
        let id = (ResourceKind::Buffer, slot);
        let Some(Source::Buffer(data)) = self.sources[id.0 as usize].get_mut(slot) else { return };
        let (keeps, size) =
            (self.keeps_all || data.keep_source.unwrap_or(self.keeps_contents), data.size);
        if keeps {
            let bytes = Arc::make_mut(&mut Arc::make_mut(data).bytes);
            self.content_bytes += (size - bytes.len()) as u64;
            bytes.reserve_exact(size - bytes.len());
            bytes.resize(size, 0);
            bytes[offset..][..new.len()].copy_from_slice(new);
        } else {
            self.discarded.insert(id);
        }
        if new.len() == size {
            self.set_supplied(id, ALL_LAYERS);
        }
    }

    /// From now on, a new device lacks some of what this buffer holds.
    pub fn note_written(&mut self, buffer: u32) {
        self.discarded.insert((ResourceKind::Buffer, buffer));
    }

    fn set(&mut self, slot: u32, source: &Source, is_refused: bool) {
        let kind = source.kind();
        let kept = if is_refused { source.without_contents() } else { source.clone() };
        // What there was no room for must not push out what there was, on a new device. Even a
        // blank texture takes its room.
        let is_left_out =
            is_refused && matches!(kind, ResourceKind::Texture | ResourceKind::Buffer);
        self.replace((kind, slot), Some(kept).filter(|_| !is_left_out));
        if is_refused {
            self.refused
                .insert((kind, slot), (is_left_out && self.keeps_all).then(|| source.clone()));
            if kind != ResourceKind::Effect {
                self.set_missing((kind, slot), 0..1);
            }
        }
    }

    /// The GPU has all of a source, so its contents go, unless they are to be kept. Returns what went.
    pub fn note_uploaded(&mut self, id @ (kind, slot): ResourceId) -> Option<Source> {
        let source = self.sources[kind as usize].get_mut(slot)?;
        let SourceInfo { content_bytes, header_bytes, keep_source, .. } = source.info();
        if self.keeps_all || keep_source.unwrap_or(self.keeps_contents) || content_bytes == 0 {
            return None;
        }
        let old = std::mem::replace(source, source.without_contents());
        self.content_bytes -= content_bytes as u64;
        self.header_bytes = self.header_bytes + source.info().header_bytes - header_bytes;
        self.discarded.insert(id);
        Some(old)
    }

    fn replace(&mut self, id @ (kind, slot): ResourceId, new: Option<Source>) {
        let bytes = |source: &Option<Source>| match source.as_ref().map(Source::info) {
            None => (0, 0),
            Some(it) if kind == ResourceKind::Effect => (0, it.header_bytes + it.content_bytes),
            Some(it) => (it.content_bytes, it.header_bytes),
        };
        let (added, old) =
            (bytes(&new), std::mem::replace(self.sources[kind as usize].entry(slot), new));
        self.content_bytes = self.content_bytes + added.0 as u64 - bytes(&old).0 as u64;
        self.header_bytes = self.header_bytes + added.1 - bytes(&old).1;
        self.discarded.remove(&id);
        self.refused.remove(&id);
        self.set_supplied(id, ALL_LAYERS);
    }

    fn set_missing(&mut self, id: ResourceId, layers: Range<u32>) {
        self.may_miss_data = true;
        self.resources.0.missing_data.lock().add(id, layers);
    }

    fn set_supplied(&mut self, id: ResourceId, layers: Range<u32>) {
        if self.may_miss_data {
            let mut missing = self.resources.0.missing_data.lock();
            missing.remove(id, layers);
            self.may_miss_data = !missing.is_empty();
        }
    }

    pub fn get(&self, (kind, slot): ResourceId) -> Option<&Source> {
        self.sources[kind as usize].get(slot)
    }

    /// The changes that make every live resource on a new device.
    pub fn replay(&self) -> impl Iterator<Item = Change> {
        let all = || self.sources.iter().flat_map(|kind| (0..).zip(&kind.0));
        // Effects come first, being vital. Materials are set again once their textures are there.
        let again = all().filter(|it| matches!(it.1, Some(Source::Effect(it)) if it.bindings.slots.iter().any(|used| used.as_data || it.pipeline.is_material() && used.resource.is_some())));
        let is_part = |it: &(u32, &Option<Source>)| matches!(it.1, Some(Source::Texture(it)) if it.part_of.is_some());
        (all().filter(move |it| !is_part(it)).chain(all().filter(is_part)))
            .chain(again)
            .filter_map(|(slot, source)| Some(Change::Set { slot, source: source.clone()? }))
    }

    /// Whether a new device is no good if it refuses this. Nobody could supply an effect again.
    pub fn is_required(&self, change: &Change) -> bool {
        matches!(change, Change::Set { slot, source: Source::Effect(_) } if !self.refused.contains_key(&(ResourceKind::Effect, *slot)))
    }

    /// After a replay, of which these changes were refused. Returns how many resources need data.
    pub fn count_losses(&mut self, refused: &[Change]) -> usize {
        refused.iter().for_each(|change| self.update(change, &[], true));
        for id in self.discarded.clone() {
            let layers = match self.get(id) {
                Some(Source::Texture(it)) => it.shape.images_before(it.shape.stored_levels),
                _ => 1,
            };
            self.set_missing(id, 0..layers);
        }
        self.resources.0.missing_data.lock().count()
    }

    /// Textures that share their texels count them each, so this can pass the address space.
    pub fn content_bytes(&self) -> usize {
        self.content_bytes.try_into().unwrap_or(usize::MAX)
    }

    pub fn footprint(&self) -> Footprint {
        let slots = self.sources.iter().map(|kind| kind.0.footprint());
        // A tree that is filled in order has its nodes half full.
        let discarded = 2 * self.discarded.len() * size_of::<(ResourceId, u16)>();
        let refused = self.refused.values().flatten().map(|it| it.info().content_bytes);
        let refused = refused.fold(0, usize::saturating_add);
        let own =
            [self.content_bytes(), self.header_bytes, discarded, refused].map(Footprint::exactly);
        slots.chain(own).sum()
    }
}

#[cfg(feature = "capture")]
impl SourceCache {
    /// One that shares its sources, has those that were refused too, and says nothing to the application.
    pub fn copy(&self) -> Self {
        let mut copy = Self {
            sources: self.sources.each_ref().map(|it| BySlot(it.0.clone())),
            discarded: BTreeSet::new(),
            refused: BTreeMap::new(),
            may_miss_data: false,
            resources: self.resources.clone(),
            ..*self
        };
        for (&id, source) in self.refused.iter().filter(|it| it.1.is_some()) {
            copy.replace(id, source.clone());
        }
        copy
    }

    pub fn clear(&mut self) {
        (self.sources, self.content_bytes, self.header_bytes) = <_>::default();
    }

    /// What a copy takes.
    pub fn slot_bytes(&self) -> usize {
        self.sources.iter().map(|it| size_of_val(&it.0[..])).sum()
    }

    pub fn all(&self, kind: ResourceKind) -> impl Iterator<Item = (u32, &Source)> {
        (0..)
            .zip(&self.sources[kind as usize].0)
            .filter_map(|(slot, it)| Some((slot, it.as_ref()?)))
    }

    /// Whether the GPU has other contents for it.
    pub fn is_discarded(&self, id: ResourceId) -> bool {
        self.discarded.contains(&id)
    }

    /// A mesh's goes with its contents.
    pub fn label_of(&self, id: ResourceId) -> crate::renderer::error::Label {
        self.resources.label_of(id)
    }

    /// The bytes that a change leaves to the [copies](Self::copy) alone: of what it drops or replaces, and of what it writes to.
    pub fn released_by(&self, change: &Change) -> [usize; 2] {
        let bytes = |source: &Source| source.info().header_bytes + source.info().content_bytes;
        let is_shared = |source: &&Source| match source {
            Source::Effect(it) => Arc::strong_count(it) > 1,
            Source::Texture(it) => Arc::strong_count(it) > 1,
            Source::Buffer(it) => Arc::strong_count(it) > 1,
            Source::Mesh(_) | Source::Scene(_) => true,
        };
        let replaced =
            |id| self.get(id).or_else(|| self.refused.get(&id)?.as_ref()).map_or(0, bytes);
        let written = |kind, slot| [0, self.get((kind, slot)).filter(is_shared).map_or(0, bytes)];
        match *change {
            Change::Set { slot, ref source } => [replaced((source.kind(), slot)), 0],
            Change::Drop(id) => [replaced(id), 0],
            Change::ReplaceMeshes(ref all) => {
                [all.iter().map(|it| replaced((ResourceKind::Mesh, it.0))).sum(), 0]
            }
            Change::SetConstants { slot, .. } => written(ResourceKind::Effect, slot),
            Change::WriteTexture { slot, .. } => written(ResourceKind::Texture, slot),
            Change::WriteBuffer { slot, .. } | Change::LoadBuffer { slot, .. } => {
                written(ResourceKind::Buffer, slot)
            }
            _ => [0; 2],
        }
    }
}
