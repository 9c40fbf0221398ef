//! The sizeof report: what the renderer's types weigh, taken from the compiler.

use super::budget::Budget;
use super::per_item::{Part, PerItem};
use crate::renderer::data::{
    BufferData, ColorVertex, Light, MeshData, ModelVertex, PipelineData, RenderState, TextureData,
};
use crate::renderer::frame::{DrawList, Snapshot, SnapshotView};
use crate::renderer::handoff::{ApplicationEnd, RenderEnd};
use crate::renderer::math::{Color, Transform};
use crate::renderer::plan::{Batch, DrawCommand};
use crate::renderer::records::{
    Basis, DrawRecord, EffectRecord, FrameConstants, GpuInstance, InstanceRecord, MeshRecord,
    SpriteRecord,
};
use crate::renderer::resources::{
    Buffer, BufferBlock, Effect, EffectBlock, EffectData, EffectSource, Mesh, MeshBlock, Texture,
    TextureBlock,
};
use crate::renderer::util::{Measured, TypeLayout};

/// The version of the JSON's shape. New keys do not change it.
pub(super) const SCHEMA: u32 = 1;

/// The sizes of the renderer's types, and what a frame costs. Print it for aligned tables, or
/// serialise it for its figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub struct SizeofReport {
    pub(super) schema: u32,
    /// The platform that the sizes are for, as Rust names it.
    pub(super) target: &'static str,
    pub(super) pointer_width: u32,
    /// The compiler that laid the types out.
    pub(super) rustc: &'static str,
    pub(super) features: Vec<&'static str>,
    /// Each type that there are many of, or that a frame is made of.
    pub(super) types: Vec<TypeLayout>,
    pub(super) per_item: PerItem<usize>,
    pub(super) per_item_parts: PerItem<Vec<Part>>,
    pub(super) budget: Budget,
}

impl SizeofReport {
    /// Adds a type of your own, from [`layout_of!`](crate::layout_of). A baseline then watches it too.
    #[must_use]
    pub fn with(mut self, layout: TypeLayout) -> Self {
        self.types.push(layout);
        self
    }
}

/// `thread_bytes` is what the two threads' own state takes.
pub(crate) fn measure(thread_bytes: usize) -> SizeofReport {
    let features = [
        ("app", cfg!(feature = "app")),
        ("atlases", cfg!(feature = "atlases")),
        ("basis", cfg!(feature = "basis")),
        ("bc", cfg!(feature = "bc")),
        ("capture", cfg!(feature = "capture")),
        ("draco", cfg!(feature = "draco")),
        ("exr", cfg!(feature = "exr")),
        ("files", cfg!(feature = "files")),
        ("glsl", cfg!(feature = "glsl")),
        ("json", cfg!(feature = "json")),
        ("meshopt", cfg!(feature = "meshopt")),
        ("models", cfg!(feature = "models")),
        ("text", cfg!(feature = "text")),
        ("textures", cfg!(feature = "textures")),
    ];
    let per_item_parts = PerItem::parts();
    SizeofReport {
        schema: SCHEMA,
        target: env!("TWINFRAME_TARGET"),
        pointer_width: usize::BITS,
        rustc: env!("TWINFRAME_RUSTC"),
        features: features.into_iter().filter_map(|(name, on)| on.then_some(name)).collect(),
        types: vec![
            Mesh::layout(),
            MeshBlock::layout(),
            MeshData::layout(),
            MeshRecord::layout(),
            Effect::layout(),
            EffectBlock::layout(),
            EffectData::layout(),
            EffectSource::layout(),
            PipelineData::layout(),
            RenderState::layout(),
            EffectRecord::layout(),
            Texture::layout(),
            TextureBlock::layout(),
            TextureData::layout(),
            Buffer::layout(),
            BufferBlock::layout(),
            BufferData::layout(),
            Color::layout(),
            ColorVertex::layout(),
            ModelVertex::layout(),
            Light::layout(),
            Transform::layout(),
            InstanceRecord::layout(),
            DrawRecord::layout(),
            Basis::layout(),
            GpuInstance::layout(),
            SpriteRecord::layout(),
            FrameConstants::layout(),
            SnapshotView::layout(),
            DrawList::layout(),
            Snapshot::layout(),
            ApplicationEnd::layout(),
            RenderEnd::layout(),
            DrawCommand::layout(),
            Batch::layout(),
        ],
        per_item: per_item_parts.totals(),
        per_item_parts,
        budget: Budget::new(thread_bytes),
    }
}
