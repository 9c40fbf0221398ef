//! Each resource's source data, from which a new device can be filled.
//!
//! It is kept by the reader of the log, and so is as of the last change that was read. A frame that
//! is drawn just after a recovery therefore sees exactly its own changes, like any other.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::store::COUNTERS;
use super::{Change, EffectSetup, FrozenData, Id, Resources};
use crate::renderer::data::{ColorVertex, Footprint, MeshData, TextureData};

pub(crate) struct Sources {
    meshes: BySlot<Arc<MeshData>>,
    effects: BySlot<Box<EffectSetup>>,
    textures: BySlot<TextureData>,
    frozen: BySlot<FrozenData>,
    /// The resources whose contents are not kept. They have blank stand-ins.
    forgotten: BTreeSet<Id>,
    refused_effects: BTreeSet<u32>,
    no_mesh: Arc<MeshData>,
    /// For those that do not say.
    keeps: bool,
    resources: Resources,
}

struct BySlot<T> {
    all: Vec<Option<T>>,
    count: usize,
    /// The sum of `weigh` over them.
    bytes: usize,
    weigh: fn(&T) -> usize,
}

impl<T> BySlot<T> {
    fn new(weigh: fn(&T) -> usize) -> Self {
        Self { all: Vec::new(), count: 0, bytes: 0, weigh }
    }

    fn set(&mut self, slot: u32, new: Option<T>) {
        self.all.resize_with(self.all.len().max(slot as usize + 1), || None);
        let place = &mut self.all[slot as usize];
        let weight = |it: &Option<T>| it.as_ref().map_or(0, self.weigh);
        self.bytes = self.bytes + weight(&new) - weight(place);
        self.count = self.count + usize::from(new.is_some()) - usize::from(place.is_some());
        *place = new;
    }

    fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.all.get_mut(slot as usize)?.as_mut()
    }

    fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.all).filter_map(|(slot, it)| Some((slot, it.as_ref()?)))
    }

    fn footprint(&self, heap_bytes_each: usize) -> Footprint {
        Footprint::counted::<Option<T>>(self.count, self.all.capacity())
            + Footprint::exactly(self.bytes + self.count * heap_bytes_each)
    }
}

impl Sources {
    /// What one more takes here, apart from its contents.
    pub const MESH_BYTES: usize = size_of::<usize>() + COUNTERS + size_of::<MeshData>();
    pub const EFFECT_BYTES: usize = size_of::<usize>() + size_of::<EffectSetup>();

    pub fn new(resources: &Resources, keeps: bool) -> Self {
        Self {
            meshes: BySlot::new(|data| data.bytes()),
            effects: BySlot::new(|setup| setup.constants.len()),
            textures: BySlot::new(|data| data.bytes().len()),
            frozen: BySlot::new(|data| data.bytes.len()),
            forgotten: BTreeSet::new(),
            refused_effects: BTreeSet::new(),
            no_mesh: Arc::new(MeshData::empty::<ColorVertex>().expect("it is a valid vertex type")),
            keeps,
            resources: resources.clone(),
        }
    }

    /// Takes note of a change that the GPU has been given, or has refused.
    pub fn note(&mut self, change: &Change, payload: &[u8], is_refused: bool) {
        match *change {
            // What there was no room for must not push out what there was, on a new device.
            Change::CreateMesh { slot, .. } if is_refused => {
                self.meshes.set(slot, Some(self.no_mesh.clone()))
            }
            Change::CreateTexture { slot, .. } if is_refused => self.textures.set(slot, None),
            Change::CreateFrozen { slot, .. } if is_refused => {
                self.frozen.set(slot, Some(FrozenData::default()))
            }

            Change::CreateMesh { slot, ref data } => self.set_mesh(slot, data),
            Change::ReplaceMeshes(ref meshes) if !is_refused => {
                meshes.iter().for_each(|(slot, data)| self.set_mesh(*slot, data));
            }
            Change::DropMesh { slot } => self.meshes.set(slot, None),

            Change::SetEffect { slot, ref setup } => {
                self.effects.set(slot, Some(setup.clone()));
                if is_refused {
                    self.refused_effects.insert(slot)
                } else {
                    self.refused_effects.remove(&slot)
                };
            }
            Change::SetConstants { slot, .. } => {
                self.effects
                    .get_mut(slot)
                    .into_iter()
                    .for_each(|it| it.constants.copy_from_slice(payload));
            }
            Change::DropEffect { slot } => self.effects.set(slot, None),

            Change::CreateTexture { slot, ref data } => {
                let keeps = self.decide(Id::Texture(slot), data.keep_source, data.bytes().len());
                self.textures
                    .set(slot, Some(if keeps { data.clone() } else { data.without_texels() }));
            }
            Change::WriteTexture { slot, layer, region, ref texels } => {
                match self.textures.get_mut(slot) {
                    Some(kept) if !kept.bytes().is_empty() => kept.write(layer, region, texels),
                    Some(blank) if region == blank.size().into() => {
                        self.resources.needs().remove(Id::Texture(slot), layer..layer + 1);
                    }
                    _ => {}
                }
            }
            Change::DropTexture { slot } => self.textures.set(slot, None),

            Change::CreateFrozen { slot, ref data } => {
                let keeps = self.decide(Id::Frozen(slot), data.keep_source, data.bytes.len());
                self.frozen.set(slot, Some(if keeps { data.clone() } else { <_>::default() }));
            }
            Change::DropFrozen { slot } => self.frozen.set(slot, None),
            Change::ReplaceMeshes(_) | Change::PrepareEffect { .. } | Change::Checkpoint(_) => {}
        }

        each_subject(change, |id, is_dropped| {
            if is_dropped {
                self.forgotten.remove(&id);
            }
            match is_refused {
                true => self.resources.needs().add(id, 0..1),
                false => self.resources.needs().remove(id, 0..u32::MAX),
            }
        });
    }

    fn set_mesh(&mut self, slot: u32, data: &Arc<MeshData>) {
        let keeps = self.decide(Id::Mesh(slot), data.keep_source, data.bytes());
        self.meshes.set(slot, Some(if keeps { data } else { &self.no_mesh }.clone()));
    }

    /// Whether to keep a resource's contents.
    fn decide(&mut self, id: Id, wish: Option<bool>, bytes: usize) -> bool {
        let keeps = wish.unwrap_or(self.keeps) || bytes == 0;
        if keeps {
            self.forgotten.remove(&id)
        } else {
            self.forgotten.insert(id)
        };
        keeps
    }

    /// The changes that make every live resource on a new device.
    pub fn replay(&self) -> impl Iterator<Item = Change> {
        let Self { meshes, effects, textures, frozen, .. } = self;
        let meshes =
            meshes.iter().map(|(slot, data)| Change::CreateMesh { slot, data: data.clone() });
        let textures =
            textures.iter().map(|(slot, data)| Change::CreateTexture { slot, data: data.clone() });
        let set =
            |(slot, setup): (_, &Box<_>)| Change::SetEffect { slot, setup: Box::clone(setup) };
        // Effects come first, being vital. Those that read a texture as data are set again once it is there.
        let reads_data = |it: &EffectSetup| it.textures.iter().any(|(used, _)| used.as_data);
        let again = effects.iter().filter(move |(_, setup)| reads_data(setup)).map(set);
        let effects = effects.iter().map(set);
        let frozen =
            frozen.iter().map(|(slot, data)| Change::CreateFrozen { slot, data: data.clone() });
        effects.chain(textures).chain(again).chain(meshes).chain(frozen)
    }

    /// Whether a new device is no good if it refuses this. Nobody could supply an effect again.
    pub fn is_vital(&self, change: &Change) -> bool {
        matches!(change, Change::SetEffect { slot, .. } if !self.refused_effects.contains(slot))
    }

    /// After a replay, of which these changes were refused. Returns how many resources need data.
    pub fn note_losses(&mut self, refused: &[Change]) -> usize {
        refused.iter().for_each(|change| self.note(change, &[], true));
        let mut needs = self.resources.needs();
        for &id in &self.forgotten {
            let layers = match id {
                Id::Texture(slot) => {
                    self.textures.all[slot as usize].as_ref().map(|it| it.shape.layers)
                }
                _ => None,
            };
            needs.add(id, 0..layers.unwrap_or(1));
        }
        needs.count()
    }

    /// The vertices, indices, texels and frozen draws that are kept.
    pub fn bytes(&self) -> usize {
        self.meshes.bytes + self.textures.bytes + self.frozen.bytes
    }

    pub fn footprint(&self) -> Footprint {
        let shared_array = COUNTERS + size_of::<Vec<u8>>();
        self.meshes.footprint(COUNTERS + size_of::<MeshData>())
            + self.effects.footprint(size_of::<EffectSetup>())
            + self.textures.footprint(shared_array)
            + self.frozen.footprint(shared_array)
    }
}

/// What is kept of each, for a capture. Contents that were not kept are empty.
#[cfg(feature = "capture")]
impl Sources {
    pub fn mesh(&self, slot: u32) -> Option<&MeshData> {
        self.meshes.all.get(slot as usize)?.as_deref()
    }

    pub fn effect(&self, slot: u32) -> Option<&EffectSetup> {
        self.effects.all.get(slot as usize)?.as_deref()
    }

    pub fn texture(&self, slot: u32) -> Option<&TextureData> {
        self.textures.all.get(slot as usize)?.as_ref()
    }

    pub fn frozen(&self, slot: u32) -> Option<&FrozenData> {
        self.frozen.all.get(slot as usize)?.as_ref()
    }
}

/// Visits each resource that a change gives all its contents to, or drops.
fn each_subject(change: &Change, mut visit: impl FnMut(Id, bool)) {
    match *change {
        Change::CreateMesh { slot, .. } => visit(Id::Mesh(slot), false),
        Change::ReplaceMeshes(ref all) => all.iter().for_each(|it| visit(Id::Mesh(it.0), false)),
        Change::CreateTexture { slot, .. } => visit(Id::Texture(slot), false),
        Change::CreateFrozen { slot, .. } => visit(Id::Frozen(slot), false),
        Change::DropMesh { slot } => visit(Id::Mesh(slot), true),
        Change::DropTexture { slot } => visit(Id::Texture(slot), true),
        Change::DropFrozen { slot } => visit(Id::Frozen(slot), true),
        _ => {}
    }
}
