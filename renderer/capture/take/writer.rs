//! Gives recorded frames the file's form, and numbers all that they name.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::FrameRecord;
use crate::renderer::capture::errors::{check_size, error};
use crate::renderer::capture::format::{Contents, StoredFrame, View};
use crate::renderer::capture::references::{List, Visit};
use crate::renderer::capture::unpack::description;
use crate::renderer::data::VertexLayout;
use crate::renderer::error::{Label, Result};
use crate::renderer::plan::SceneBuckets;
use crate::renderer::records::Line;
use crate::renderer::resources::{ResourceId, ResourceKind, Source, SourceCache};
use crate::renderer::shader::Shader;
use crate::renderer::vulkan::Backend;

/// The resources as a frame sees them.
pub(crate) trait RenderState {
    fn sources(&self) -> &SourceCache;
    fn objects(&self, scene: u32) -> Option<&SceneBuckets>;
    /// With none, the sources have all that the GPU had.
    fn backend(&mut self) -> Option<&mut Backend>;
}

pub(crate) struct CaptureWriter<S> {
    pub contents: Contents,
    pub state: S,
    /// What the file will take at the least.
    pub(super) least_bytes: usize,
    /// Each one's place in its list.
    pub numbers: FxHashMap<ResourceId, u32>,
    pub data_copies: FxHashMap<u32, u32>,
    pub(super) materials: FxHashMap<Vec<u8>, u32>,
    pub(super) lines: FxHashMap<Line, u32>,
    pub(super) vertex_types: FxHashMap<VertexLayout, u32>,
    pub(super) shaders: FxHashMap<Shader, u32>,
    pub(super) tables: FxHashMap<Vec<u8>, u32>,
    /// Whether a scene starts empty, and gets its objects by edits.
    pub edits_scenes: bool,
}

/// The place of `key`'s entry in `list`, which gets one if it has none.
pub(super) fn number<K: Hash + Eq, T>(
    (numbers, list): (&mut FxHashMap<K, u32>, &mut Vec<T>),
    key: K,
    entry: impl FnOnce() -> T,
) -> u32 {
    *numbers.entry(key).or_insert_with(|| {
        list.push(entry());
        list.len() as u32 - 1
    })
}

pub(super) fn text(label: &Label) -> Option<String> {
    label.as_deref().map(Into::into)
}

pub(super) const NO_ROOM: &str =
    "the frame cannot be captured: it uses a resource that the GPU had no room for";

impl<S: RenderState> CaptureWriter<S> {
    pub fn new(device: String, state: S) -> Self {
        let (numbers, materials, data_copies, lines, vertex_types, shaders, tables) =
            <_>::default();
        Self {
            contents: Contents { device, ..Contents::default() },
            state,
            least_bytes: 0,
            numbers,
            materials,
            data_copies,
            lines,
            vertex_types,
            shaders,
            tables,
            edits_scenes: false,
        }
    }

    pub fn frame(&mut self, record: &FrameRecord) -> Result<StoredFrame> {
        let views = record.views.iter().map(|recorded| {
            let mut view = recorded.stored.clone();
            self.number_slots(|each| view.each_reference(each))?;
            Ok(View { items: self.items(record, recorded.own.clone())?, ..view })
        });
        Ok(StoredFrame {
            views: views.collect::<Result<_>>()?,
            screen: record.screen.clone(),
            data: (!record.data.is_empty()).then(|| record.data[..].into()),
            ..StoredFrame::default()
        })
    }

    /// Puts the file's numbers in place of the slots that `visit` shows.
    pub(super) fn number_slots(&mut self, visit: impl FnOnce(Visit)) -> Result<()> {
        let mut outcome = Ok(());
        visit(&mut |list, slot| {
            let number = match list {
                _ if outcome.is_err() => return,
                List::Texture => self.texture(*slot),
                List::Buffer => self.buffer(*slot),
                List::Effect => self.effect(*slot),
                _ => self.scene(*slot),
            };
            outcome = number.map(|it| *slot = it);
        });
        outcome
    }

    pub(super) fn source(&self, id: ResourceId) -> Option<Source> {
        self.state.sources().get(id).cloned()
    }

    /// Reads these whole targets back.
    pub(super) fn add_pictures(&mut self, slots: impl Iterator<Item = u32>) -> Result<()> {
        let number = |slot| Some((slot, *self.numbers.get(&(ResourceKind::Texture, slot))?));
        let all = FxHashSet::from_iter(slots.filter_map(number));
        let bytes =
            all.iter().map(|it| description(&self.contents.textures[it.1 as usize]).shape.bytes());
        check_size(bytes.fold(self.least_bytes, usize::saturating_add))?;
        all.into_iter().try_for_each(|(slot, number)| self.fetch_texels(slot, number))
    }

    pub(super) fn fetch_texels(&mut self, slot: u32, number: u32) -> Result<()> {
        if let Some(backend) = self.state.backend() {
            let texels = backend.fetch_texture(slot)?.ok_or_else(|| error(NO_ROOM))?;
            self.contents.textures[number as usize].texels = Some(texels.into());
        }
        Ok(())
    }
}
