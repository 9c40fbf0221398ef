//! What rendering frames costs, in main and GPU memory.

use crate::renderer::frame::{DrawList, HandleSet, Snapshot, SnapshotView};
use crate::renderer::handoff::{EVENT_BYTES, SNAPSHOTS};
use crate::renderer::plan::{DrawCommand, Planner};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::records::GpuInstance;
use crate::renderer::resources::{ChangeLog, Mesh, Resources};
use crate::renderer::util::least_room;
use crate::renderer::vulkan::{
    Backend, CONSTANTS_TAIL, MIN_STREAM_BYTES, STAGING_BYTES, STREAM_SLACK,
};

/// A frame of N opaque draws of P (mesh, effect) pairs takes
/// `fixed_bytes + N * per_draw_bytes + P * per_pair_bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(super) struct Budget {
    pub fixed_bytes: usize,
    pub per_draw_bytes: usize,
    pub per_pair_bytes: usize,
    /// The sum above, with the numbers filled in.
    pub formula: String,
    pub items: Vec<BudgetItem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(super) struct BudgetItem {
    pub name: &'static str,
    /// `"cpu"` or `"gpu"`.
    pub memory: &'static str,
    /// How many of it there are. The bytes are for all of them together.
    pub count: usize,
    pub fixed_bytes: usize,
    pub per_draw_bytes: usize,
    pub per_pair_bytes: usize,
    /// Whether a report that lacks this row had the memory all the same.
    #[cfg_attr(feature = "json", serde(skip))]
    pub was_uncounted: bool,
}

impl BudgetItem {
    fn new(name: &'static str, memory: &'static str, count: usize, each: [usize; 3]) -> Self {
        let [fixed_bytes, per_draw_bytes, per_pair_bytes] = each.map(|it| count * it);
        Self {
            name,
            memory,
            count,
            fixed_bytes,
            per_draw_bytes,
            per_pair_bytes,
            was_uncounted: false,
        }
    }

    fn once_uncounted(self) -> Self {
        Self { was_uncounted: true, ..self }
    }

    pub fn bytes(&self) -> [usize; 3] {
        [self.fixed_bytes, self.per_draw_bytes, self.per_pair_bytes]
    }
}

/// The fixed bytes of these items, and those for each draw and for each pair.
pub(super) fn total<'a>(items: impl IntoIterator<Item = &'a BudgetItem>) -> [usize; 3] {
    items.into_iter().fold([0; 3], |sum, it| std::array::from_fn(|n| sum[n] + it.bytes()[n]))
}

pub(super) fn formula([fixed, draw, pair]: [usize; 3]) -> String {
    format!("{fixed} + {draw} * N + {pair} * P")
}

impl Budget {
    /// `threads` is what the two threads' own state takes.
    pub fn new(threads: usize) -> Self {
        let item = BudgetItem::new;
        let snapshot = size_of::<Snapshot>() + size_of::<SnapshotView>();
        let (frames, least) = (FRAMES_IN_FLIGHT, MIN_STREAM_BYTES);
        let (draw, handles) = (DrawList::BYTES_PER_DRAW, 2 * HandleSet::<Mesh>::BYTES_PER_HANDLE);
        let plan = [size_of::<Planner>(), Planner::BYTES_PER_DRAW, Planner::BYTES_PER_BUCKET];
        let store = Resources::FIXED_BYTES + (SNAPSHOTS + 2) * ChangeLog::LEAST_BYTES;
        let views = least_room::<SnapshotView>() - size_of::<SnapshotView>();
        let mut items = vec![
            item("snapshots", "cpu", SNAPSHOTS, [snapshot, draw, handles]),
            item("events", "cpu", 2, [EVENT_BYTES, 0, 0]),
            item("plan", "cpu", 1, plan),
            item("store and change logs", "cpu", 1, [store, 0, 0]).once_uncounted(),
            item("threads", "cpu", 1, [threads - size_of::<Planner>(), 0, 0]).once_uncounted(),
            item("room for more views", "cpu", SNAPSHOTS, [views, 0, 0]).once_uncounted(),
            item("constant buffers", "gpu", frames, [least + CONSTANTS_TAIL, 0, 0]),
            item("instance buffers", "gpu", frames, [least, size_of::<GpuInstance>(), 0]),
            item(
                "arrays to gather from",
                "gpu",
                frames,
                [0, draw + size_of::<u32>(), size_of::<u32>()],
            ),
            item("material tables", "gpu", frames, [least, 0, 0]),
            item("indirect buffers", "gpu", frames, [least, 0, size_of::<DrawCommand>()]),
            item("value, transient and sprite buffers", "gpu", 4 * frames, [least, 0, 0]),
            item("staging ring", "gpu", 1, [STAGING_BYTES, 0, 0]),
        ];
        let buffers = items.iter().filter(|it| it.memory == "gpu" && it.fixed_bytes > 0);
        // The target's image is one more.
        let device = Backend::least_bytes(1 + buffers.map(|it| it.count).sum::<usize>());
        items.insert(3, item("device", "cpu", 1, [device, 0, 0]).once_uncounted());
        let [_, draw, pair] = total(items.iter().filter(|it| it.memory == "gpu"));
        let slack = [0, draw, pair].map(|it| it.div_ceil(STREAM_SLACK));
        items.push(item("buffers' room to grow", "gpu", 1, slack).once_uncounted());

        let sum @ [fixed_bytes, per_draw_bytes, per_pair_bytes] = total(&items);
        Self { fixed_bytes, per_draw_bytes, per_pair_bytes, formula: formula(sum), items }
    }
}
