//! Groups a view's opaque draws by batch and then by bucket, each in order of first appearance, with a counting sort.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    BatchState, Blocks, DrawCommand, DrawSet, FEW_CHANGES, Frustum, INFINITE_BOX, PageOrder, Plan,
};
use crate::renderer::util::footprint;

#[derive(Default)]
pub(super) struct OpaqueGroups {
    /// The draws that are in sight.
    pub draws: DrawSet,
    /// In order of appearance.
    groups: Vec<Group>,
    batch_numbers: FxHashMap<BatchState, u32>,
    /// For each bucket: the number of its draws, and then where the next one goes. It rests at 0.
    cursors: Vec<u32>,
    /// The groups' numbers, in the order that they are drawn.
    sequence: Vec<u32>,
    page_order: PageOrder,
}
footprint!(OpaqueGroups: draws, groups, batch_numbers, cursors, sequence, page_order);

struct Group {
    /// The group in which its batch first appeared.
    batch: u32,
    /// A bucket, or else one of the snapshot's scenes.
    number: u32,
    is_scene: bool,
    /// Its part of the plan's order.
    instances: Range<u32>,
}

impl OpaqueGroups {
    pub const BYTES_PER_BUCKET: usize = size_of::<(Group, u32, u32, DrawCommand)>();

    pub fn add_bucket(&mut self, number: u32, state: BatchState) {
        let batch =
            self.batch_numbers.entry(state.without_page()).or_insert(self.groups.len() as u32);
        self.groups.push(Group { batch: *batch, number, is_scene: false, instances: 0..0 });
    }

    pub fn add_scene(&mut self, number: u32) {
        let batch = self.groups.len() as u32;
        self.groups.push(Group { batch, number, is_scene: true, instances: 0..0 });
    }

    /// Takes them all out, into the plan.
    pub fn place(
        &mut self,
        plan: &mut Plan,
        (all, frustum): (Blocks, &Frustum),
        mut place_scene: impl FnMut(&mut Plan, u32),
    ) {
        self.sort(&mut plan.order, all);
        let Self { groups, sequence, .. } = self;
        sequence.clear();
        sequence.extend(0..groups.len() as u32);
        sequence.sort_unstable_by_key(|&group| (groups[group as usize].batch, group));
        if all.buckets.spans_pages {
            self.gather_pages(&plan.order, all);
        }
        for &group in &self.sequence {
            let Group { number, is_scene, ref instances, .. } = self.groups[group as usize];
            if is_scene {
                place_scene(plan, number);
            } else if !instances.is_empty() {
                let bucket = &all.buckets.all[number as usize];
                plan.push(bucket.state(frustum), bucket.command(instances.clone()));
            }
        }
        self.draws.blocks.clear();
        self.groups.clear();
        self.batch_numbers.clear();
    }

    fn sort(&mut self, order: &mut Vec<u32>, Blocks { buckets, .. }: Blocks) {
        self.cursors.resize(buckets.all.len(), 0);
        let (draws, cursors) = (&self.draws, &mut self.cursors[..]);
        draws.for_each(&buckets.of_draws, |_, bucket| cursors[bucket as usize] += 1);

        let mut end = order.len() as u32;
        for group in self.groups.iter_mut().filter(|it| !it.is_scene) {
            group.instances =
                end..end + std::mem::replace(&mut cursors[group.number as usize], end);
            end = group.instances.end;
        }
        order.resize(end as usize, 0);
        let order = &mut order[..];
        draws.for_each(&buckets.of_draws, |draw, bucket| {
            let place = cursors[bucket as usize];
            cursors[bucket as usize] = place + 1;
            order[place as usize] = draw;
        });
        self.groups.iter().filter(|it| !it.is_scene).for_each(|it| cursors[it.number as usize] = 0);
    }

    fn gather_pages(&mut self, order: &[u32], Blocks { draws, buckets }: Blocks) {
        let Self { groups, sequence, page_order, .. } = self;
        // A scene is a batch of its own, so these are never asked about one.
        let bucket = |group: u32| &buckets.all[groups[group as usize].number as usize];
        let describe = |group: u32| {
            let instances = &groups[group as usize].instances;
            let corners = match order[instances.start as usize..instances.end as usize] {
                [] => return (0, None),
                [only] => bucket(group).corners(draws.instance(only as usize).transform),
                // A mesh that is drawn many times is worth a command.
                _ => INFINITE_BOX,
            };
            (bucket(group).mesh.page, Some(corners))
        };
        for batch in
            sequence.chunk_by_mut(|&a, &b| groups[a as usize].batch == groups[b as usize].batch)
        {
            let changes =
                batch.windows(2).filter(|it| bucket(it[0]).mesh.page != bucket(it[1]).mesh.page);
            if changes.count() > FEW_CHANGES {
                page_order.sort(batch, describe);
            }
        }
    }
}
