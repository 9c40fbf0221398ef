//! Puts each view's draws in the defined order, as few commands as that order allows.

use std::num::NonZeroU32;

use glam::{Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::frustum::Frustum;
use super::{BatchState, DrawCommand, Plan};
use crate::renderer::data::{EffectRecord, Footprint, MeshRecord, Phase};
use crate::renderer::frame::Snapshot;

/// What is known of each live resource, by slot.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a> {
    pub meshes: &'a [MeshRecord],
    pub effects: &'a [EffectRecord],
}

/// Makes plans. Every array is kept from frame to frame, so a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Planner {
    plan: Plan,
    /// The records of the snapshot's pairs, side by side so that the loop over draws stays in cache.
    pairs: Vec<Pair>,
    /// Two for each pair: as it is, and mirrored. A bucket's solid draws become one command.
    buckets: Vec<Bucket>,
    /// The buckets that this view's solid draws use: (batch, order of appearance, bucket).
    solid: Vec<[u32; 3]>,
    /// For each of this view's draws, its bucket if it is solid and in sight, or `ELSEWHERE`.
    draw_buckets: Vec<u32>,
    /// This view's other draws: (sort key, draw, bucket).
    ordered: Vec<[u32; 3]>,
    /// This view's solid batches, numbered in order of appearance.
    batch_numbers: FxHashMap<BatchState, u32>,
}

const ELSEWHERE: u32 = u32::MAX;

struct Pair {
    mesh: MeshRecord,
    pipeline: u32,
    bindings: Option<NonZeroU32>,
    /// `None` if there is nothing to draw.
    phase: Option<Phase>,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    seen: bool,
    /// First the number of its draws, then where in `Plan::order` the next one goes.
    cursor: u32,
}

impl Planner {
    /// Working memory for one solid draw, and for one pair that is not mirrored.
    pub const BYTES_PER_DRAW: usize = 2 * size_of::<u32>();
    pub const BYTES_PER_PAIR: usize = size_of::<Pair>()
        + 2 * size_of::<Bucket>()
        + size_of::<[u32; 3]>()
        + size_of::<DrawCommand>();

    pub fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) -> &Plan {
        self.plan.clear();
        self.look_up_pairs(snapshot, records);
        for view in 0..snapshot.views.len() {
            self.classify(snapshot, view);
            self.place_solid(snapshot.draw_range(view).start as u32);
            self.place_ordered();
            self.plan.end_view();
        }
        self.plan.sprites.plan(snapshot, records);
        for is_window in [false, true] {
            let runs_now = |&view: &usize| snapshot.views[view].targets.is_window() == is_window;
            self.plan.sequence.extend((0..snapshot.views.len()).filter(runs_now));
        }
        &self.plan
    }

    fn look_up_pairs(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        let meshes =
            snapshot.meshes().iter().map(|mesh| records.meshes[mesh.block().slot as usize]);
        let transients = snapshot.transients.draws.iter().map(|it| (it.mesh, &it.effect));
        self.pairs.clear();
        self.pairs.extend(meshes.zip(snapshot.effects()).chain(transients).map(
            |(mut mesh, effect)| {
                let EffectRecord { pipeline, bindings, phase, frustum_culling } =
                    records.effects[effect.block().slot as usize];
                if !frustum_culling {
                    mesh.bounds.radius = f32::INFINITY;
                }
                Pair { mesh, pipeline, bindings, phase: phase.filter(|_| mesh.index_count > 0) }
            },
        ));
        self.buckets.resize(2 * self.pairs.len(), Bucket::default());
    }

    /// The one pass over the view's transforms: culls, counts solid draws, and keys the others.
    fn classify(&mut self, snapshot: &Snapshot, view: usize) {
        let frustum = Frustum::new(&snapshot.views[view].constants);
        let range = snapshot.draw_range(view);
        let draws =
            snapshot.draw_pairs[range.clone()].iter().zip(&snapshot.instances[range.clone()]);
        let (pairs, buckets) = (&self.pairs[..], &mut self.buckets[..]);
        let mut culled = 0;

        self.solid.clear();
        self.ordered.clear();
        self.draw_buckets.clear();
        self.draw_buckets.extend(draws.zip(range).map(|((&pair_index, instance), draw)| {
            let pair = &pairs[pair_index as usize];
            let Some(phase) = pair.phase else { return ELSEWHERE };

            let [x, y, z, translation] = instance.transform.columns();
            let local = Vec3::from(pair.mesh.bounds.center);
            let center = x * local.x + y * local.y + z * local.z + translation;
            let extent = (x.abs() + y.abs() + z.abs()) * pair.mesh.bounds.radius;
            let visible = frustum.may_see(center, extent);
            culled += usize::from(!visible);

            let bucket = 2 * pair_index + u32::from(is_mirror(x, y, z) != frustum.mirrored);
            let key = match phase {
                Phase::Solid => {
                    // A culled draw counts as an appearance, so culling never changes the order.
                    let entry = &mut buckets[bucket as usize];
                    if !entry.seen {
                        entry.seen = true;
                        self.solid.push([0, self.solid.len() as u32, bucket]);
                    }
                    entry.cursor += u32::from(visible);
                    return if visible { bucket } else { ELSEWHERE };
                }
                Phase::Sorted => frustum.back_to_front(center).min(u32::MAX - 1),
                Phase::Overlay => u32::MAX,
            };
            if visible {
                self.ordered.push([key, draw as u32, bucket]);
            }
            ELSEWHERE
        }));
        self.plan.culled += culled;
    }

    /// A counting sort: by batch, then by bucket, each in order of first appearance.
    fn place_solid(&mut self, first_draw: u32) {
        self.batch_numbers.clear();
        for [batch, _, bucket] in &mut self.solid {
            let next = self.batch_numbers.len() as u32;
            *batch = *self.batch_numbers.entry(batch_state(&self.pairs, *bucket)).or_insert(next);
        }
        self.solid.sort_unstable();

        let mut end = self.plan.order.len() as u32;
        for &[_, _, bucket] in &self.solid {
            let count = std::mem::replace(&mut self.buckets[bucket as usize].cursor, end);
            if count > 0 {
                let state = batch_state(&self.pairs, bucket);
                self.plan.push(state, command(&self.pairs, bucket, end, count));
                end += count;
            }
        }

        self.plan.order.resize(end as usize, 0);
        let (order, buckets) = (&mut self.plan.order[..], &mut self.buckets[..]);
        for (&bucket, draw) in self.draw_buckets.iter().zip(first_draw..) {
            if let Some(Bucket { cursor, .. }) = buckets.get_mut(bucket as usize) {
                order[*cursor as usize] = draw;
                *cursor += 1;
            }
        }
        for &[_, _, bucket] in &self.solid {
            buckets[bucket as usize] = Bucket::default();
        }
    }

    /// Back to front, then the overlays. Ties go to the earlier draw, and only neighbours merge.
    fn place_ordered(&mut self) {
        self.ordered.sort_unstable_by_key(|&[key, draw, _]| u64::from(key) << 32 | u64::from(draw));
        for &[_, draw, bucket] in &self.ordered {
            let command = command(&self.pairs, bucket, self.plan.order.len() as u32, 1);
            self.plan.push(batch_state(&self.pairs, bucket), command);
            self.plan.order.push(draw);
        }
    }

    pub fn footprint(&self) -> Footprint {
        let numbers = &self.batch_numbers;
        self.plan.footprint()
            + Footprint::of(&self.pairs)
            + Footprint::of(&self.buckets)
            + Footprint::of(&self.solid)
            + Footprint::of(&self.draw_buckets)
            + Footprint::of(&self.ordered)
            + Footprint::counted::<(BatchState, u32)>(numbers.len(), numbers.capacity())
    }
}

#[inline]
fn is_mirror(x: Vec4, y: Vec4, z: Vec4) -> bool {
    Vec3A::from_vec4(x).cross(Vec3A::from_vec4(y)).dot(Vec3A::from_vec4(z)) < 0.0
}

fn batch_state(pairs: &[Pair], bucket: u32) -> BatchState {
    let Pair { mesh, pipeline, bindings, .. } = pairs[bucket as usize / 2];
    BatchState { pipeline, bindings, page: mesh.page, mirrored: bucket % 2 == 1 }
}

fn command(pairs: &[Pair], bucket: u32, first_instance: u32, instance_count: u32) -> DrawCommand {
    let MeshRecord { first_vertex, first_index, index_count, .. } = pairs[bucket as usize / 2].mesh;
    DrawCommand { index_count, instance_count, first_index, first_vertex, first_instance }
}
