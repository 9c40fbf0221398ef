//! The kinds of resource, and the source data that each is made from.
//!
//! The store, the change log, device recovery and the statistics treat every kind alike, through
//! what is here.

use std::sync::Arc;

use crate::renderer::data::{ColorVertex, MeshData, PipelineData, TextureData};
use crate::renderer::error::Label;
use crate::renderer::records::Bindings;

/// In the order that a new device is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ResourceKind {
    Effect,
    Texture,
    Mesh,
    FrozenQueue,
}

impl ResourceKind {
    /// A new kind goes before the last.
    pub const COUNT: usize = Self::FrozenQueue as usize + 1;
    pub const NAMES: [&str; Self::COUNT] = ["effect", "texture", "mesh", "frozen queue"];
}

/// A resource, by its kind and its slot.
pub(crate) type ResourceId = (ResourceKind, u32);

/// All that the GPU needs to make a resource. It names others by slot, and holds no handle.
#[derive(Clone)]
pub(crate) enum Source {
    Effect(Arc<EffectSource>),
    Texture(Arc<TextureData>),
    Mesh(Arc<MeshData>),
    FrozenQueue(Arc<FrozenSource>),
}

#[derive(Clone)]
pub(crate) struct EffectSource {
    pub label: Label,
    pub pipeline: PipelineData,
    pub frustum_culling: bool,
    pub bindings: Bindings,
}

/// What a frozen queue's buffer holds.
#[derive(Default)]
pub(crate) struct FrozenSource {
    pub bytes: Vec<u8>,
    pub keep_source: Option<bool>,
    pub label: Label,
}

/// What every kind of source can say of itself.
pub(super) struct SourceInfo<'a> {
    pub kind: ResourceKind,
    pub label: &'a Label,
    /// Its vertices and indices, constants, texels or frozen draws.
    pub content_bytes: usize,
    /// The struct that holds those.
    pub header_bytes: usize,
    pub keep_source: Option<bool>,
}

/// The two counters of an `Arc`.
pub(crate) const ARC_BYTES: usize = 2 * size_of::<usize>();

impl Source {
    pub(super) fn info(&self) -> SourceInfo<'_> {
        use ResourceKind::*;
        let (kind, label, content_bytes, keep_source, size) = match self {
            // Nobody could supply an effect again.
            Self::Effect(it) => {
                (Effect, &it.label, it.bindings.constants.len(), Some(true), size_of_val(&**it))
            }
            Self::Texture(it) => {
                (Texture, &it.label, it.bytes().len(), it.keep_source, size_of_val(&**it))
            }
            Self::Mesh(it) => (Mesh, &it.label, it.bytes(), it.keep_source, size_of_val(&**it)),
            Self::FrozenQueue(it) => {
                (FrozenQueue, &it.label, it.bytes.len(), it.keep_source, size_of_val(&**it))
            }
        };
        SourceInfo { kind, label, content_bytes, header_bytes: ARC_BYTES + size, keep_source }
    }

    /// What a new device gets in place of contents that were not kept.
    pub(super) fn without_contents(&self) -> Self {
        match self {
            Self::Effect(_) => self.clone(),
            Self::Texture(data) => Self::Texture(Arc::new(data.without_texels())),
            Self::Mesh(_) => {
                static EMPTY: std::sync::LazyLock<Arc<MeshData>> = std::sync::LazyLock::new(|| {
                    Arc::new(MeshData::empty::<ColorVertex>().expect("it is a valid vertex type"))
                });
                Self::Mesh(EMPTY.clone())
            }
            Self::FrozenQueue(_) => Self::FrozenQueue(Arc::default()),
        }
    }
}
