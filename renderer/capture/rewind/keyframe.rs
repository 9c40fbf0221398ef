//! All the resources at one moment, and how they follow the changes after it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::past_frame::PastFrame;
use crate::renderer::capture::take::{FrameRecord, Live, Part, RenderState, parts_of};
use crate::renderer::data::{BufferData, TextureData};
use crate::renderer::error::Result;
use crate::renderer::error::limits::MAX_REWIND_BYTES;
use crate::renderer::plan::SceneBuckets;
use crate::renderer::records::{EffectRecord, Records};
use crate::renderer::resources::{Change, ResourceId, ResourceKind, Source, SourceCache};
use crate::renderer::util::reach;
use crate::renderer::vulkan::Backend;

/// Two must fit, with room for frames.
pub(super) const MOST_BYTES: usize = MAX_REWIND_BYTES / 3;

pub(super) struct Keyframe {
    /// They share their contents with the live ones, but for what was read back from the GPU.
    sources: SourceCache,
    scenes: FxHashMap<u32, SceneBuckets>,
    /// By slot. They decide the order of a scene's objects.
    effects: Vec<EffectRecord>,
    pub bytes: usize,
}

impl Keyframe {
    /// Takes one just before `frame` is drawn, unless it would be too large. `drawn` has all that frames have drawn into,
    /// and `spare` is an old one's storage.
    pub fn take(
        live: Live,
        (frame, drawn): (&FrameRecord, &FxHashSet<Part>),
        spare: Option<Self>,
    ) -> Result<Option<Self>> {
        let only_on_gpu = only_on_gpu(&live, frame, drawn);
        let Live { sources, backend } = live;
        let scenes = || {
            sources
                .all(ResourceKind::Scene)
                .filter_map(|(slot, _)| Some((slot, &backend.scene(slot)?.buckets)))
        };
        let sizes = (only_on_gpu.iter().map(|it| it.1.capacity()))
            .chain(scenes().map(|it| size_of::<SceneBuckets>() + it.1.footprint().reserved))
            .chain([sources.slot_bytes(), size_of_val(backend.effect_records())]);
        let bytes = sizes.fold(0, usize::saturating_add);
        if bytes > MOST_BYTES {
            return Ok(None);
        }

        let mut storage = spare.map(|it| it.scenes).unwrap_or_default();
        let copies = scenes().map(|(slot, buckets)| {
            let fits = |it: &SceneBuckets| it.footprint().reserved <= buckets.footprint().reserved;
            let mut copy = storage.remove(&slot).filter(fits).unwrap_or_default();
            copy.copy_from(buckets);
            (slot, copy)
        });
        let (scenes, effects) = (copies.collect(), backend.effect_records().to_vec());
        let mut sources = sources.copy();
        for (slot, source) in only_on_gpu {
            let source = match source {
                Source::Texture(it) => backend.fetch_texture(slot)?.map(|texels| {
                    Source::Texture(Arc::new(TextureData {
                        texels: texels.into(),
                        ..(*it).clone()
                    }))
                }),
                Source::Buffer(it) => backend.fetch_program_buffer(slot, it.size)?.map(|bytes| {
                    Source::Buffer(Arc::new(BufferData { bytes: bytes.into(), ..(*it).clone() }))
                }),
                _ => None,
            };
            source
                .into_iter()
                .for_each(|source| sources.update(&Change::Set { slot, source }, &[], false));
        }
        Ok(Some(Self { sources, scenes, effects, bytes }))
    }

    pub fn copy(&self) -> Self {
        let scenes = self.scenes.iter().map(|(&slot, buckets)| {
            let mut copy = SceneBuckets::default();
            copy.copy_from(buckets);
            (slot, copy)
        });
        Self {
            sources: self.sources.copy(),
            scenes: scenes.collect(),
            effects: self.effects.clone(),
            ..*self
        }
    }

    /// Lets go of its sources, and keeps the storage.
    pub fn clear(&mut self) {
        self.sources.clear();
    }

    /// Goes on to the next frame. That may have a keyframe, which has its changes already.
    pub fn advance(&mut self, frame: &PastFrame, keyframe: Option<&Arc<Self>>) {
        let mut effects = frame.effects.iter().copied();
        match keyframe {
            Some(keyframe) => *self = keyframe.copy(),
            None => frame
                .changes
                .changes
                .iter()
                .for_each(|it| self.apply(it, &frame.changes.constants, &mut effects)),
        }
    }

    /// `effects` gives the record of the effect, if the change sets one.
    fn apply(
        &mut self,
        change: &Change,
        constants: &[u8],
        effects: &mut impl Iterator<Item = EffectRecord>,
    ) {
        if let Change::WriteTexture { slot, .. } = *change
            && let Some(Source::Texture(blank)) = self.sources.get((ResourceKind::Texture, slot))
            && blank.bytes().is_empty()
        {
            let zeros =
                TextureData { texels: vec![0; blank.shape.bytes()].into(), ..(**blank).clone() };
            self.sources.update(
                &Change::Set { slot, source: Source::Texture(zeros.into()) },
                &[],
                false,
            );
        }
        self.sources.update(change, constants, false);
        match *change {
            Change::Set { slot, source: Source::Effect(_) } => {
                let Some(record) = effects.next() else { return };
                *reach(&mut self.effects, slot, || record) = record;
                self.each_scene(|_, buckets, records| buckets.follow_effect(slot, records));
            }
            Change::Set { slot, source: Source::Scene(_) } => {
                _ = self.scenes.insert(slot, <_>::default())
            }
            Change::Drop((ResourceKind::Scene, slot)) => _ = self.scenes.remove(&slot),
            Change::EditScene { slot, ref bytes } => {
                let (effects, levels) = (&self.effects, &<_>::default());
                let records =
                    Records { meshes: &[], extents: &[], effects, sprite_entries: &[], levels };
                self.scenes.entry(slot).or_default().follow(&constants[bytes.clone()], &records);
            }
            _ => {}
        }
    }

    /// Sorts the scenes whose effects have changed their buckets, as a frame does. Returns their slots.
    pub fn sort_scenes(&mut self) -> Vec<u32> {
        let mut sorted = Vec::new();
        self.each_scene(|slot, buckets, records| {
            sorted.extend(buckets.follow(&[], records).then_some(slot))
        });
        sorted
    }

    fn each_scene(&mut self, mut each: impl FnMut(u32, &mut SceneBuckets, &Records)) {
        let (effects, levels) = (&self.effects, &<_>::default());
        let records = Records { meshes: &[], extents: &[], effects, sprite_entries: &[], levels };
        self.scenes.iter_mut().for_each(|(&slot, buckets)| each(slot, buckets, &records));
    }
}

/// The targets and the buffers that hold something which their sources lack, and which the frame does not overwrite.
fn only_on_gpu(live: &Live, frame: &FrameRecord, drawn: &FxHashSet<Part>) -> Vec<(u32, Source)> {
    let (sources, uses) = (live.sources, frame.uses(live));
    let lasts = |part: &Part| uses.inherited.contains(part) || !uses.written.contains(part);
    let is_needed = |id: ResourceId, source: &Source| match source {
        Source::Texture(it) if it.part_of.is_none() => parts_of(sources, id)
            .iter()
            .any(|part| (it.shape.is_storage || drawn.contains(part)) && lasts(part)),
        Source::Buffer(_) => sources.is_discarded(id),
        _ => false,
    };
    let all = [ResourceKind::Texture, ResourceKind::Buffer]
        .into_iter()
        .flat_map(|kind| sources.all(kind).filter(move |it| is_needed((kind, it.0), it.1)));
    all.map(|(slot, source)| (slot, source.clone())).collect()
}

impl RenderState for Keyframe {
    fn sources(&self) -> &SourceCache {
        &self.sources
    }

    fn objects(&self, scene: u32) -> Option<&SceneBuckets> {
        self.scenes.get(&scene)
    }

    fn backend(&mut self) -> Option<&mut Backend> {
        None
    }
}
