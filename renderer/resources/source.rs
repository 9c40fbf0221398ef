//! The kinds of resource, and the source data that each is made from.
//!
//! The store, the change log, device recovery and the statistics treat every kind alike, through
//! what is here.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use crate::renderer::data::{
    BufferData, ColorVertex, MeshData, PipelineData, TextureData, WhenNotReady,
};
use crate::renderer::error::Label;
use crate::renderer::records::{Bindings, FrozenSprites, Line};
use crate::renderer::util::{measured, shared_bytes};

/// In the order that a new device is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ResourceKind {
    Effect,
    Texture,
    Buffer,
    Mesh,
    Scene,
}

impl ResourceKind {
    /// A new kind goes before the last.
    pub const COUNT: usize = Self::Scene as usize + 1;
    pub const ALL: [(Self, &str); Self::COUNT] = [
        (Self::Effect, "effect"),
        (Self::Texture, "texture"),
        (Self::Buffer, "buffer"),
        (Self::Mesh, "mesh"),
        (Self::Scene, "scene"),
    ];
}

/// A resource, by its kind and its slot.
pub(crate) type ResourceId = (ResourceKind, u32);

/// All that the GPU needs to make a resource. It names others by slot, and holds no handle.
#[derive(Clone)]
pub(crate) enum Source {
    Effect(Arc<EffectSource>),
    Texture(Arc<TextureData>),
    Buffer(Arc<BufferData>),
    Mesh(Arc<MeshData>),
    Scene(Arc<SceneSource>),
}

#[derive(Clone)]
pub(crate) struct EffectSource {
    pub label: Label,
    pub pipeline: Arc<PipelineData>,
    /// What its handle's block points to.
    pub handle_bytes: u32,
    pub frustum_culling: bool,
    pub when_not_ready: Option<WhenNotReady>,
    pub bindings: Bindings,
}
measured!(EffectSource: label, pipeline, handle_bytes, frustum_culling, when_not_ready, bindings);

/// The source lines that inserted a scene's objects. They only grow.
pub(crate) type SceneLines = Arc<Mutex<Vec<Option<Line>>>>;

/// What a scene starts with. Its objects come as edits.
#[derive(Default)]
pub(crate) struct SceneSource {
    pub is_frozen: bool,
    pub sprites: Vec<u8>,
    /// These two are shared with its handle, so that a capture needs none.
    pub layout: Arc<FrozenSprites>,
    pub lines: SceneLines,
    /// What its handle's block points to.
    pub handle_bytes: usize,
    pub keep_source: Option<bool>,
    pub label: Label,
}

/// What every kind of source can say of itself.
pub(super) struct SourceInfo<'a> {
    pub kind: ResourceKind,
    pub label: &'a Label,
    /// Its vertices and indices, constants, texels, bytes or frozen sprites.
    pub content_bytes: usize,
    /// All else that it takes, and what its handle's block points to.
    pub header_bytes: usize,
    pub keep_source: Option<bool>,
}

impl Source {
    pub(super) fn info(&self) -> SourceInfo<'_> {
        use ResourceKind::*;
        let (kind, label, content_bytes, keep_source) = match self {
            // Nobody could supply an effect again.
            Self::Effect(it) => (Effect, &it.label, it.bindings.constants.len(), Some(true)),
            Self::Texture(it) => (Texture, &it.label, it.bytes().len(), it.keep_source),
            Self::Buffer(it) => (Buffer, &it.label, it.bytes.len(), it.keep_source),
            Self::Mesh(it) => (Mesh, &it.label, it.bytes(), it.keep_source),
            Self::Scene(it) => (Scene, &it.label, it.sprites.len(), it.keep_source),
        };
        let header_bytes = match self {
            Self::Effect(it) => {
                let slots = size_of_val(&*it.bindings.slots);
                shared_bytes::<EffectSource>() + slots + it.handle_bytes as usize
            }
            Self::Texture(it) => {
                shared_bytes::<TextureData>() + shared_bytes::<Vec<u8>>() + it.texels.capacity()
                    - content_bytes
            }
            Self::Buffer(_) => shared_bytes::<BufferData>() + shared_bytes::<Vec<u8>>(),
            Self::Mesh(it) if Arc::ptr_eq(it, &EMPTY_MESH) => 0,
            Self::Mesh(_) => shared_bytes::<MeshData>(),
            Self::Scene(it) => shared_bytes::<SceneSource>() + it.handle_bytes,
        };
        SourceInfo { kind, label, content_bytes, header_bytes, keep_source }
    }

    pub fn kind(&self) -> ResourceKind {
        self.info().kind
    }

    /// What filling it costs.
    pub fn upload_bytes(&self) -> usize {
        match self {
            Self::Effect(_) => 0,
            Self::Texture(it) => it.upload_bytes(),
            other => other.info().content_bytes,
        }
    }

    /// The bytes that writes can reach.
    pub fn capacity(&self) -> usize {
        match self {
            Self::Texture(it) => it.shape.bytes(),
            Self::Buffer(it) => it.size,
            _ => 0,
        }
    }

    /// What a new device gets in place of contents that were not kept.
    pub(super) fn without_contents(&self) -> Self {
        match self {
            Self::Effect(_) => self.clone(),
            Self::Texture(data) => Self::Texture(Arc::new(data.without_texels())),
            Self::Buffer(data) => {
                Self::Buffer(Arc::new(BufferData { bytes: Arc::default(), ..(**data).clone() }))
            }
            Self::Mesh(_) => Self::Mesh(EMPTY_MESH.clone()),
            Self::Scene(it) => {
                let (layout, lines, label) =
                    (it.layout.clone(), it.lines.clone(), it.label.clone());
                Self::Scene(Arc::new(SceneSource {
                    sprites: Vec::new(),
                    layout,
                    lines,
                    label,
                    keep_source: None,
                    ..**it
                }))
            }
        }
    }
}

static EMPTY_MESH: LazyLock<Arc<MeshData>> = LazyLock::new(|| {
    Arc::new(MeshData::empty::<ColorVertex>().expect("it is a valid vertex type"))
});
