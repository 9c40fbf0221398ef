//! The sizeof report: what the renderer's types weigh, taken from the compiler.

use std::fmt;

use super::table::Table;
use crate::renderer::data::{
    ColorVertex, Light, MeshData, ModelVertex, PipelineData, RenderState, TextureData,
};
use crate::renderer::frame::{DrawList, HandleSet, Snapshot, SnapshotView};
use crate::renderer::handoff::{ApplicationEnd, RenderEnd, SNAPSHOTS};
use crate::renderer::math::{Color, Transform};
use crate::renderer::plan::{Batch, DrawCommand, Planner};
use crate::renderer::pool::{FRAMES_IN_FLIGHT, POOL_BYTES_PER_MESH};
use crate::renderer::records::{
    Basis, DrawRecord, EffectRecord, FrameConstants, GpuInstance, InstanceRecord, MeshRecord,
    SpriteRecord,
};
use crate::renderer::resources::{
    ARC_BYTES, Effect, EffectBlock, EffectData, EffectSource, Mesh, MeshBlock, Source, Texture,
    TextureBlock,
};
use crate::renderer::util::{Measured, TypeLayout};
use crate::renderer::vulkan::{CONSTANTS_TAIL, MIN_STREAM_BYTES, STAGING_BYTES};

/// The version of the JSON's shape. New keys do not change it.
pub(super) const SCHEMA: u32 = 1;

/// A channel's counters and lists of waiters. crossbeam keeps that type to itself, so this is the
/// one figure that the compiler cannot give. A test holds it against the allocator.
const CHANNEL_CONTROL_BYTES: usize = 640;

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
    pub(super) per_item: PerItem,
    pub(super) budget: Budget,
}

/// All the main-memory bytes that one more item costs, apart from its vertices or shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct PerItem {
    /// A handle, its shared block, its entry in the store, its record, and its range in the pool.
    pub mesh: usize,
    /// The same for an effect that shares a pipeline, and has no constants or textures.
    pub effect: usize,
    /// A draw's bytes in the snapshot, if it shares its basis with no other.
    pub draw: usize,
    /// A sprite's bytes in the snapshot.
    pub sprite: usize,
}

/// The bytes that rendering frames takes, in main and GPU memory together. A frame of N opaque
/// draws of P (mesh, effect) pairs takes `fixed_bytes + N * per_draw_bytes + P * per_pair_bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct Budget {
    pub fixed_bytes: usize,
    pub per_draw_bytes: usize,
    /// What each distinct pair of a mesh and an effect adds.
    pub per_pair_bytes: usize,
    /// The sum above, with the numbers filled in.
    pub formula: String,
    pub items: Vec<BudgetItem>,
}

/// One line of a [`Budget`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct BudgetItem {
    pub name: &'static str,
    /// `"cpu"` or `"gpu"`.
    pub memory: &'static str,
    /// How many of it there are. The bytes are for all of them together.
    pub count: usize,
    pub fixed_bytes: usize,
    pub per_draw_bytes: usize,
    pub per_pair_bytes: usize,
}

/// Measures the renderer's types. It needs no GPU, driver or display.
///
/// ```
/// let report = twinframe::sizeof_report();
/// assert!(report.to_string().contains("MeshRecord"));
/// ```
pub fn sizeof_report() -> SizeofReport {
    let features = [
        ("app", cfg!(feature = "app")),
        ("atlases", cfg!(feature = "atlases")),
        ("capture", cfg!(feature = "capture")),
        ("files", cfg!(feature = "files")),
        ("glsl", cfg!(feature = "glsl")),
        ("json", cfg!(feature = "json")),
        ("models", cfg!(feature = "models")),
        ("text", cfg!(feature = "text")),
    ];
    let source = size_of::<Option<Source>>();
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
            PipelineData::layout(),
            RenderState::layout(),
            EffectRecord::layout(),
            Texture::layout(),
            TextureBlock::layout(),
            TextureData::layout(),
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
        per_item: PerItem {
            mesh: size_of::<Mesh>()
                + shared::<MeshBlock>()
                + source
                + shared::<MeshData>()
                + POOL_BYTES_PER_MESH,
            effect: size_of::<Effect>()
                + shared::<EffectBlock>()
                + source
                + shared::<EffectSource>()
                + size_of::<EffectRecord>()
                + size_of::<usize>(),
            draw: DrawList::BYTES_PER_DRAW,
            sprite: size_of::<SpriteRecord>(),
        },
        budget: budget(),
    }
}

/// In an `Arc`.
fn shared<T>() -> usize {
    ARC_BYTES + size_of::<T>()
}

fn budget() -> Budget {
    let item = |name, memory, count: usize, [fixed, draw, pair]: [usize; 3]| BudgetItem {
        name,
        memory,
        count,
        fixed_bytes: count * fixed,
        per_draw_bytes: count * draw,
        per_pair_bytes: count * pair,
    };
    let snapshot = size_of::<Snapshot>() + size_of::<SnapshotView>();
    // A channel has a slot for each snapshot, with a counter beside it.
    let event = CHANNEL_CONTROL_BYTES + SNAPSHOTS * (size_of::<Snapshot>() + size_of::<usize>());
    let (frames, least) = (FRAMES_IN_FLIGHT, MIN_STREAM_BYTES);
    let items = vec![
        item(
            "snapshots",
            "cpu",
            SNAPSHOTS,
            [snapshot, DrawList::BYTES_PER_DRAW, 2 * HandleSet::<Mesh>::BYTES_PER_HANDLE],
        ),
        item("events", "cpu", 2, [event, 0, 0]),
        item(
            "plan",
            "cpu",
            1,
            [size_of::<Planner>(), Planner::BYTES_PER_DRAW, Planner::BYTES_PER_BUCKET],
        ),
        item("constant buffers", "gpu", frames, [least + CONSTANTS_TAIL, 0, 0]),
        item("instance buffers", "gpu", frames, [least, size_of::<GpuInstance>(), 0]),
        item(
            "arrays to gather from",
            "gpu",
            frames,
            [0, DrawList::BYTES_PER_DRAW + size_of::<u32>(), size_of::<u32>()],
        ),
        item("material tables", "gpu", frames, [least, 0, 0]),
        item("indirect buffers", "gpu", frames, [least, 0, size_of::<DrawCommand>()]),
        item("value, transient and sprite buffers", "gpu", 4 * frames, [least, 0, 0]),
        item("staging ring", "gpu", 1, [STAGING_BYTES, 0, 0]),
    ];
    let total = |part: fn(&BudgetItem) -> usize| items.iter().map(part).sum::<usize>();
    let fixed_bytes = total(|item| item.fixed_bytes);
    let per_draw_bytes = total(|item| item.per_draw_bytes);
    let per_pair_bytes = total(|item| item.per_pair_bytes);
    let formula = format!("{fixed_bytes} + {per_draw_bytes} * N + {per_pair_bytes} * P");
    Budget { fixed_bytes, per_draw_bytes, per_pair_bytes, formula, items }
}

impl fmt::Display for SizeofReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, pointer_width, rustc, per_item, budget, .. } = self;
        writeln!(f, "Sizes in bytes for {target} ({pointer_width}-bit), {rustc}")?;
        writeln!(f, "Features: [{}]\n", self.features.join(", "))?;

        let mut types = Table::new(["Type and fields", "Offset", "Size", "Align", "Padding"]);
        for layout in &self.types {
            types.row([&layout.name, &"", &layout.size, &layout.align, &layout.padding]);
            for field in &layout.fields {
                types.row([&format!("  {}", field.name), &field.offset, &field.size, &"", &""]);
            }
        }
        writeln!(f, "{types}")?;

        let mut items = Table::new(["One more", "Bytes"]);
        items.row([&"mesh (handle, shared block, store entry, record, range)", &per_item.mesh]);
        items.row([&"effect (handle, shared block, store entry, record)", &per_item.effect]);
        items.row([&"draw (in the snapshot)", &per_item.draw]);
        items.row([&"sprite (in the snapshot)", &per_item.sprite]);
        writeln!(f, "{items}")?;

        let mut parts =
            Table::new(["Budget for frames", "In", "Count", "Fixed", "Per draw", "Per pair"]);
        for BudgetItem { name, memory, count, fixed_bytes, per_draw_bytes, per_pair_bytes } in
            &budget.items
        {
            parts.row([name, memory, count, fixed_bytes, per_draw_bytes, per_pair_bytes]);
        }
        let Budget { fixed_bytes, per_draw_bytes, per_pair_bytes, formula, .. } = budget;
        parts.row([&"total", &"", &"", fixed_bytes, per_draw_bytes, per_pair_bytes]);
        writeln!(f, "{parts}")?;
        writeln!(f, "N draws of P (mesh, effect) pairs take {formula} bytes,")?;
        write!(f, "besides the meshes and the target's colour and depth images.")
    }
}
