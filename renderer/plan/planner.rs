//! Puts each view's draws in the defined order, as few commands as that order allows.
//!
//! Draws are taken a *chunk* at a time, few enough to stay in the cache while they are culled,
//! sorted and copied out. So each record is read from memory once and written once, both front to
//! back. The price is a command for each chunk that a pair appears in.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    BatchState, CoplanarDraws, CountingSort, DrawCommand, FEW_CHANGES, FrozenPlans, Frustum,
    INFINITE_BOX, PageOrder, PairRecords, Plan, Rank, Shape,
};
use crate::renderer::frame::{List, Snapshot};
use crate::renderer::records::{InstanceRecord, Phase, Records};
use crate::renderer::util::{footprint, prefetch};

/// A chunk is this many draws, or more where commands would average fewer instances than that.
pub(super) const CHUNK_DRAWS: usize = 8192;
const INSTANCES_PER_COMMAND: usize = 16;

/// Makes plans. Every array is kept from frame to frame, so a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Planner {
    plan: Plan,
    pairs: PairRecords,
    chunk: CountingSort,
    frozen: FrozenPlans,

    // These are for the view being planned.
    /// For each bucket, its number among `groups`.
    group_numbers: Vec<Option<u32>>,
    /// What is opaque, in order of appearance.
    groups: Vec<Group>,
    /// Their numbers, in the order that they are drawn.
    sequence: Vec<u32>,
    batch_numbers: FxHashMap<BatchState, u32>,
    /// Each group's instances in each chunk.
    pieces: Vec<(u32, Range<u32>)>,
    sorted_pieces: Vec<Range<u32>>,
    page_order: PageOrder,
    flat: CoplanarDraws,
    /// What is not opaque, with its depth's key and when it was submitted.
    ordered: Vec<(Phase, u32, u32, Item)>,
}
footprint!(Planner: plan, pairs, chunk, frozen, flat, page_order, group_numbers, groups,
    sequence, pieces, sorted_pieces, ordered, batch_numbers);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    /// One of the snapshot's frozen queues. It came before the draw that has the same number.
    Frozen(u32),
    Bucket(u32),
}

struct Group {
    /// The group in which its batch first appeared.
    batch: u32,
    item: Item,
    /// First the number of its pieces, and then where the next one goes.
    pieces: u32,
}

/// What the steps for one view share.
struct ViewContext<'a> {
    snapshot: &'a Snapshot,
    frustum: Frustum,
    /// Whether flat shapes are set aside to be [stacked](CoplanarDraws).
    stacks: bool,
    instances: &'a mut [InstanceRecord],
}

impl Planner {
    /// Working memory for one opaque draw, and for one pair that is not mirrored.
    pub const BYTES_PER_DRAW: usize = size_of::<u32>();
    pub const BYTES_PER_PAIR: usize = PairRecords::BYTES_PER_PAIR
        + CountingSort::BYTES_PER_PAIR
        + 2 * size_of::<Option<u32>>()
        + size_of::<(Group, u32, [u32; 3], [u32; 2], DrawCommand)>();
    pub const FIXED_BYTES: usize = size_of::<Self>() + CHUNK_DRAWS * CountingSort::BYTES_PER_DRAW;

    /// Also writes the record of each draw in [`Plan::order`] to `instances`, which has
    /// [room for all](Self::most_instances).
    pub fn plan(
        &mut self,
        snapshot: &Snapshot,
        records: Records<'_>,
        instances: &mut [InstanceRecord],
    ) -> &Plan {
        self.plan.clear();
        self.pairs.look_up(snapshot, records);
        self.group_numbers.resize(2 * self.pairs.len(), None);
        for (number, settings) in snapshot.views.iter().enumerate() {
            let (frustum, has_color) =
                (Frustum::new(&settings.constants), settings.targets.has_color());
            let stacks = frustum.is_orthographic && has_color && self.pairs.mixes_flat_shapes;
            let view = &mut ViewContext { snapshot, frustum, stacks, instances };
            let first_batch = self.plan.batches.len();
            for List { draws: Range { mut start, end }, frozen, .. } in snapshot.lists_of(number) {
                for frozen in frozen {
                    let stop = snapshot.frozen[frozen].draws_before as usize;
                    self.take_draws(std::mem::replace(&mut start, stop)..stop, view);
                    self.take_frozen(frozen as u32, records, view);
                }
                self.take_draws(start..end, view);
            }
            self.place_opaque(view);
            self.place_flat(view);
            let is_opaque = self.plan.batches.len() > first_batch;
            self.plan
                .has_depth
                .push(is_opaque || self.ordered.iter().any(|it| it.0 != Phase::Overlay));
            self.place_ordered(view);
            self.plan.end_view();
        }
        self.plan.sprites.plan(snapshot, records);
        self.plan.end(snapshot);
        &self.plan
    }

    /// A draw has a record for each view that sees it.
    pub fn most_instances(snapshot: &Snapshot) -> usize {
        (0..snapshot.views.len())
            .flat_map(|view| snapshot.lists_of(view))
            .map(|it| it.draws.len())
            .sum()
    }

    /// The last that it made.
    pub fn latest(&self) -> &Plan {
        &self.plan
    }

    fn take_draws(&mut self, all: Range<usize>, view: &mut ViewContext) {
        let (draws, size) =
            (&view.snapshot.draws, CHUNK_DRAWS.max(INSTANCES_PER_COMMAND * self.pairs.len()));
        for first in all.clone().step_by(size) {
            let Self { plan, pairs, chunk, .. } = self;
            let (range, start) = (first..all.end.min(first + size), plan.order.len());
            let instances = &draws.instances[range.clone()];
            chunk.count(pairs, &view.frustum, &draws.pair_numbers[range], instances);
            let is_drawn_now = |key| {
                let is_stacked = view.stacks && pairs.is_flat(key / 2);
                key % 2 == 0 && pairs.phase(key / 2) == Some(Phase::Opaque) && !is_stacked
            };
            let end = chunk.sort(first as u32, &mut plan.order, is_drawn_now);
            gather(&plan.order[start..end], &draws.instances, &mut view.instances[start..]);
            self.group_runs(view);
            self.plan.order.truncate(end);
        }
    }

    fn group_runs(&mut self, ViewContext { snapshot, frustum, stacks, .. }: &ViewContext) {
        let Self { plan, pairs, chunk, group_numbers, groups, batch_numbers, pieces, .. } = self;
        for (key, run) in &chunk.runs {
            let (bucket, is_culled) = (key / 2, key % 2 == 1);
            let seen = || {
                let draws = &plan.order[run.start as usize..run.end as usize];
                let draws = draws.iter().filter(|_| !is_culled);
                draws.map(|&draw| (draw, &snapshot.draws.instances[draw as usize]))
            };
            plan.culled += if is_culled { run.len() } else { 0 };
            match pairs.phase(bucket) {
                // A culled draw counts as an appearance, so culling never changes the order.
                Some(phase) if *stacks && pairs.is_flat(bucket) => self.flat.add(
                    (bucket, pairs.state(bucket, frustum), phase),
                    seen().map(|(draw, it)| (draw, pairs.extent(bucket, it, frustum))),
                ),
                Some(Phase::Opaque) => {
                    let group = *group_numbers[bucket as usize].get_or_insert_with(|| {
                        let number = groups.len() as u32;
                        let state = pairs.state(bucket, frustum).without_page();
                        let batch = *batch_numbers.entry(state).or_insert(number);
                        groups.push(Group { batch, item: Item::Bucket(bucket), pieces: 0 });
                        number
                    });
                    if !is_culled {
                        groups[group as usize].pieces += 1;
                        pieces.push((group, run.clone()));
                    }
                }
                Some(phase) => self.ordered.extend(seen().map(|(draw, instance)| {
                    let depth = match phase {
                        Phase::Overlay => 0,
                        _ => frustum.back_to_front(pairs.center(bucket, instance)),
                    };
                    (phase, depth, draw, Item::Bucket(bucket))
                })),
                None => {}
            }
        }
    }

    fn take_frozen(&mut self, number: u32, records: Records<'_>, view: &mut ViewContext) {
        let (draw, item) = (&view.snapshot.frozen[number as usize], Item::Frozen(number));
        // It covers the flat shapes that came before it.
        if !self.flat.is_empty() && draw.layout().draws > 0 {
            self.place_opaque(view);
            self.place_flat(view);
        }
        let unit = self.frozen.update(&draw.queue, records);
        if unit.bounds.is_some_and(|bounds| !view.frustum.intersects(bounds)) {
            return self.plan.culled += draw.layout().draws;
        }
        self.groups.push(Group { batch: self.groups.len() as u32, item, pieces: 0 });
        let depth = view.frustum.back_to_front(unit.center);
        for (phase, key) in
            [(Phase::Unblended, depth), (Phase::Blended, depth), (Phase::Overlay, 0)]
        {
            self.ordered.extend(unit.has(phase).then_some((phase, key, draw.draws_before, item)));
        }
    }

    /// By batch and then by group, each in order of first appearance.
    fn place_opaque(&mut self, ViewContext { snapshot, frustum, .. }: &ViewContext) {
        let Self { groups, pieces, sorted_pieces, sequence, .. } = self;
        sequence.clear();
        sequence.extend(0..groups.len() as u32);
        sequence.sort_unstable_by_key(|&group| (groups[group as usize].batch, group));

        let mut end = 0;
        for group in &mut *groups {
            end += std::mem::replace(&mut group.pieces, end);
        }
        sorted_pieces.resize(pieces.len(), 0..0);
        for (group, instances) in pieces.drain(..) {
            let cursor = &mut groups[group as usize].pieces;
            sorted_pieces[*cursor as usize] = instances;
            *cursor += 1;
        }

        self.gather_pages(snapshot);

        let Self { plan, pairs, groups, sorted_pieces, sequence, .. } = self;
        for &group in &*sequence {
            let item = groups[group as usize].item;
            match item {
                Item::Bucket(bucket) => {
                    self.group_numbers[bucket as usize] = None;
                    let state = pairs.state(bucket, frustum);
                    for instances in &sorted_pieces[pieces_of(groups, group)] {
                        plan.push(state, pairs.command(bucket, instances.clone()));
                    }
                }
                Item::Frozen(number) => {
                    self.frozen.add_to(plan, (snapshot, number), Phase::Opaque, frustum);
                }
            }
        }
        groups.clear();
        self.batch_numbers.clear();
    }

    fn gather_pages(&mut self, snapshot: &Snapshot) {
        if !self.pairs.spans_pages {
            return;
        }
        let Self { plan, pairs, groups, sorted_pieces, sequence, page_order, .. } = self;
        // A frozen queue is a batch of its own.
        let bucket = |group: u32| match groups[group as usize].item {
            Item::Bucket(bucket) => bucket,
            Item::Frozen(_) => unreachable!("a batch of several groups has no frozen queue"),
        };
        let describe = |group| {
            let corners = match &sorted_pieces[pieces_of(groups, group)] {
                [] => return (0, None),
                [only] if only.len() == 1 => {
                    let draw = plan.order[only.start as usize];
                    pairs.corners(bucket(group), &snapshot.draws.instances[draw as usize])
                }
                // A mesh that is drawn many times is worth a command.
                _ => INFINITE_BOX,
            };
            (pairs.page(bucket(group)), Some(corners))
        };
        for batch in
            sequence.chunk_by_mut(|&a, &b| groups[a as usize].batch == groups[b as usize].batch)
        {
            let changes = batch
                .windows(2)
                .filter(|it| pairs.page(bucket(it[0])) != pairs.page(bucket(it[1])));
            if changes.count() > FEW_CHANGES {
                page_order.sort(batch, describe);
            }
        }
    }

    /// Those that are not opaque, or lie on one that is not, are left to [`Self::place_ordered`].
    fn place_flat(&mut self, ViewContext { snapshot, frustum, instances, .. }: &mut ViewContext) {
        let Self { plan, pairs, ordered, flat, .. } = self;
        let start = plan.order.len();
        for Shape { draw, rank: Rank { bucket, .. }, phase, extent } in flat.drain() {
            match phase {
                Phase::Opaque => push_draw(plan, pairs, (bucket, draw), frustum),
                _ => ordered.push((phase, extent.depth_key(), draw, Item::Bucket(bucket))),
            }
        }
        gather(&plan.order[start..], &snapshot.draws.instances, &mut instances[start..]);
    }

    /// By phase, and then from back to front. Ties go to the earlier draw, and only neighbours merge.
    fn place_ordered(
        &mut self,
        ViewContext { snapshot, frustum, instances, .. }: &mut ViewContext,
    ) {
        let Self { plan, pairs, ordered, .. } = self;
        let start = plan.order.len();
        ordered.sort_unstable();
        for (phase, _, draw, item) in ordered.drain(..) {
            match item {
                Item::Bucket(bucket) => push_draw(plan, pairs, (bucket, draw), frustum),
                Item::Frozen(number) => {
                    self.frozen.add_to(plan, (snapshot, number), phase, frustum)
                }
            }
        }
        gather(&plan.order[start..], &snapshot.draws.instances, &mut instances[start..]);
    }
}

/// A group's part of the sorted pieces, once each group's cursor has reached its end.
fn pieces_of(groups: &[Group], group: u32) -> Range<usize> {
    let end = |group: u32| groups[group as usize].pieces as usize;
    group.checked_sub(1).map_or(0, end)..end(group)
}

#[inline]
fn push_draw(plan: &mut Plan, pairs: &PairRecords, (bucket, draw): (u32, u32), frustum: &Frustum) {
    let next = plan.order.len() as u32;
    plan.push(pairs.state(bucket, frustum), pairs.command(bucket, next..next + 1));
    plan.order.push(draw);
}

/// Reads jump about in cached memory, so that writes can run front to back. A scatter is as fast, but would
/// write a GPU's uncached memory out of order. Non-temporal stores and AVX2 are no faster.
fn gather(order: &[u32], from: &[InstanceRecord], to: &mut [InstanceRecord]) {
    for (number, (out, &draw)) in to.iter_mut().zip(order).enumerate() {
        let soon = from.as_ptr().wrapping_add(*order.get(number + 8).unwrap_or(&draw) as usize);
        prefetch(soon, 0);
        prefetch(soon, size_of::<InstanceRecord>() - 1);
        prefetch(out, 1024);
        *out = from[draw as usize];
    }
}
