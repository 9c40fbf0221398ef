//! Puts each view's draws in the defined order, as few commands as that order allows.
//!
//! The draws' records are read once, to give each a bucket. A view then works on bits and on numbers of
//! four bytes, so a further view of the same draws costs much less than the first.

use std::ops::Range;

use super::{
    BLOCK_DRAWS, BackToFront, Blocks, Bucket, Buckets, CoplanarDraws, Culler, DepthPass, DrawSet,
    Frustum, OpaqueGroups, Plan, Scenes, Shape, ones,
};
use crate::renderer::frame::{Objects, Snapshot};
use crate::renderer::records::{DepthTraits, Phase, Phases, Records};
use crate::renderer::util::footprint;

/// Makes plans. Every array is kept from frame to frame, so a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Planner {
    buckets: Buckets,
    views: ViewPlanner,
    pub scenes: Scenes,
}
footprint!(Planner: buckets, views, scenes);

#[derive(Default)]
struct ViewPlanner {
    plan: Plan,
    culler: Culler,

    // These are for the view being planned.
    /// The draws that are yet to be culled.
    pending: DrawSet,
    /// For each bucket that has appeared, where its draws go.
    routes: Vec<Option<Route>>,
    appeared: Vec<u32>,
    /// Whether any of those is not [`Route::Opaque`].
    has_other_routes: bool,
    opaque: OpaqueGroups,
    depth_pass: DepthPass,
    flat: CoplanarDraws,
    ordered: BackToFront,
}
footprint!(ViewPlanner: plan, culler, pending, routes, appeared, opaque, depth_pass, flat,
    ordered);

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Opaque,
    /// To be [stacked](CoplanarDraws), with the number of its batch there.
    Flat(Phase, u32),
    Ordered(Phase),
    Nowhere,
}

/// What the steps for one view share.
struct ViewContext<'a> {
    snapshot: &'a Snapshot,
    records: Records<'a>,
    all: Blocks<'a>,
    scenes: &'a Scenes,
    frustum: Frustum,
    has_color: bool,
    phases: Phases,
}

impl Planner {
    /// Working memory for one opaque draw in one view, and for one bucket.
    pub const BYTES_PER_DRAW: usize = Buckets::BYTES_PER_DRAW + size_of::<u32>() + 1;
    pub const BYTES_PER_BUCKET: usize = Buckets::BYTES_PER_BUCKET
        + Culler::BYTES_PER_BUCKET
        + OpaqueGroups::BYTES_PER_BUCKET
        + size_of::<(Option<Route>, u32)>();

    /// The snapshot's scenes must have been [updated](Scenes::update).
    pub fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) -> &Plan {
        let Self { buckets, views, scenes } = self;
        buckets.assign(snapshot, records);
        views.plan.clear();
        views.culler.begin_frame(buckets);
        views.depth_pass.begin_frame();
        views.routes.resize(buckets.all.len(), None);
        let all = Blocks { draws: &snapshot.draws, buckets };
        for (number, view) in snapshot.views.iter().enumerate() {
            let (frustum, has_color) = (Frustum::new(&view.constants), view.targets.has_color());
            views.plan_view(
                number,
                &ViewContext {
                    snapshot,
                    records,
                    all,
                    scenes,
                    frustum,
                    has_color,
                    phases: view.phases,
                },
            );
        }
        views.plan.sprites.plan(snapshot, records);
        views.plan.end(snapshot);
        &views.plan
    }

    /// Takes the storage that frames use, but not the scenes'.
    pub fn take_storage(&mut self) -> impl Send + use<> {
        (std::mem::take(&mut self.buckets), std::mem::take(&mut self.views))
    }

    /// The last that it made.
    pub fn latest(&self) -> &Plan {
        &self.views.plan
    }
}

impl ViewContext<'_> {
    /// Whether flat shapes are set aside to be [stacked](CoplanarDraws).
    fn stacks(&self) -> bool {
        self.frustum.is_orthographic && self.has_color && self.all.buckets.mixes_flat_shapes
    }
}

impl ViewPlanner {
    fn plan_view(&mut self, number: usize, view: &ViewContext) {
        // A depth pass would keep a hidden draw from a target that the one in front has no output for.
        if view.snapshot.views[number].targets.colors[1].is_some() {
            self.depth_pass.traits |= DepthTraits::FORBIDS;
        }
        for Objects { draws: Range { mut start, end }, scenes, .. } in
            view.snapshot.objects_of(number)
        {
            for scene in scenes.filter(|_| view.phases.meets(Phases::OPAQUE)) {
                let stop = view.snapshot.scenes[scene].draws_before as usize;
                self.take_draws(std::mem::replace(&mut start, stop)..stop, view);
                self.take_scene(scene, view);
            }
            self.take_draws(start..end, view);
        }
        self.place_opaque(view);
        let has_opaque = self.plan.batches.len() > self.plan.view_start();
        let phases = self.ordered.phases().chain(has_opaque.then_some(Phase::Opaque));
        self.plan
            .depth_formats
            .push(phases.filter_map(Phase::depth_format).max_by_key(|&it| it as u8));
        self.place_ordered(view);
        let keeps_nearest = self.depth_pass.traits.keeps_nearest(view.frustum.is_depth_reversed);
        self.depth_pass.finish(&mut self.plan, &view.frustum, view.all);
        if keeps_nearest && view.has_color {
            view.scenes.add_occluders(&mut self.plan, view.snapshot, &view.frustum);
        }
        self.plan.end_view();
    }

    /// A culled draw counts as an appearance, so culling never changes the order.
    fn take_draws(&mut self, draws: Range<usize>, view: &ViewContext) {
        let buckets = view.all.buckets;
        if !view.phases.meets(buckets.phases) {
            return;
        }
        let mut rest = &buckets.of_draws.as_flattened()[draws.clone()];
        while self.appeared.len() < buckets.all.len()
            && let Some(at) = rest.iter().position(|&it| self.routes[it as usize].is_none())
        {
            let route = self.route(rest[at], &buckets.all[rest[at] as usize], view);
            self.has_other_routes |= route != Route::Opaque;
            self.routes[rest[at] as usize] = Some(route);
            self.appeared.push(rest[at]);
            rest = &rest[at + 1..];
        }
        self.pending.add_range(draws);
    }

    fn route(&mut self, number: u32, bucket: &Bucket, view: &ViewContext) -> Route {
        let Some(phase) = bucket.phase().filter(|it| view.phases.meets(it.group())) else {
            return Route::Nowhere;
        };
        let state = bucket.state(&view.frustum);
        self.depth_pass.traits |= bucket.effect.depth;
        match phase {
            _ if view.stacks() && bucket.is_flat() => {
                Route::Flat(phase, self.flat.batch_number(state))
            }
            Phase::Opaque => {
                self.opaque.add_bucket(number, state);
                Route::Opaque
            }
            _ => Route::Ordered(phase),
        }
    }

    /// Sends the pending draws that are in sight on their routes.
    fn cull(&mut self, &ViewContext { all, ref frustum, .. }: &ViewContext) {
        for (block, bits) in self.pending.blocks.drain(..) {
            let mut seen = self.culler.cull((block, bits), frustum, all);
            self.plan.culled = self.plan.culled.saturating_add((bits ^ seen).count_ones() as usize);
            for place in ones(if self.has_other_routes { seen } else { 0 }) {
                let (draw, bucket) =
                    (block * BLOCK_DRAWS + place, all.buckets.of_draws[block][place]);
                match self.routes[bucket as usize] {
                    Some(Route::Opaque) => continue,
                    Some(Route::Flat(phase, batch)) => {
                        let transform = all.draws.instance(draw).transform;
                        let extent = all.buckets.all[bucket as usize].extent(transform, frustum);
                        self.flat.add(draw as u32, (bucket, batch, phase), extent);
                    }
                    Some(Route::Ordered(phase)) => {
                        let center = all.buckets.all[bucket as usize].center(all.draws, draw);
                        self.ordered.add(phase, frustum.back_to_front(center), draw as u32);
                    }
                    Some(Route::Nowhere) | None => {}
                }
                seen ^= 1 << place;
            }
            self.opaque.draws.add(block, seen);
        }
    }

    fn take_scene(&mut self, number: usize, view: &ViewContext) {
        let objects = view.snapshot.scenes[number].objects;
        // It covers the flat shapes that came before it.
        if view.stacks() && objects > 0 {
            self.cull(view);
            if !self.flat.is_empty() {
                self.place_opaque(view);
            }
        }
        let Some(traits) = view.scenes.in_sight(view.snapshot, number, &view.frustum) else {
            self.plan.culled_scene_objects = self.plan.culled_scene_objects.saturating_add(objects);
            return self.plan.culled = self.plan.culled.saturating_add(objects);
        };
        self.opaque.add_scene(number as u32);
        self.depth_pass.traits |= traits;
    }

    /// The groups, and then the flat shapes. Those of these that are not opaque, or lie on one that is not, are
    /// left to [`Self::place_ordered`].
    fn place_opaque(&mut self, view: &ViewContext) {
        self.cull(view);
        let &ViewContext { snapshot, all, scenes, ref frustum, ref records, .. } = view;
        let plan = &mut self.plan;
        if view.has_color {
            self.depth_pass.add(&self.opaque.draws, frustum, &mut self.culler, all);
        }
        self.opaque.place(plan, (all, frustum), |plan, number| {
            scenes.add_to(plan, (snapshot, number as usize), (frustum, records))
        });
        for Shape { draw, phase, extent, .. } in self.flat.drain() {
            match phase {
                Phase::Opaque => push_draws(plan, [draw].into_iter(), all.buckets, frustum),
                _ => self.ordered.add(phase, extent.depth_key(), draw),
            }
        }
        self.appeared.drain(..).for_each(|bucket| self.routes[bucket as usize] = None);
        self.has_other_routes = false;
    }

    /// Only neighbours merge.
    fn place_ordered(&mut self, ViewContext { all, frustum, .. }: &ViewContext) {
        let Self { plan, ordered, .. } = self;
        ordered
            .drain(|keys| push_draws(plan, keys.iter().map(|&it| it as u32), all.buckets, frustum));
    }
}

/// Adds draws to the plan in this order.
fn push_draws(
    plan: &mut Plan,
    draws: impl Iterator<Item = u32>,
    buckets: &Buckets,
    frustum: &Frustum,
) {
    let first = plan.order.len();
    plan.order.extend(draws);
    let mut place = first;
    while let Some(&draw) = plan.order.get(place) {
        // The draws that follow in the same batch need only a command each, or none.
        let (mut last, start) = (buckets.number_of(draw), place as u32);
        let leader = &buckets.all[last as usize];
        plan.push(leader.state(frustum), leader.command(start..start + 1));
        place += 1;
        let Plan { order, commands, batches, .. } = plan;
        for &draw in &order[place..] {
            let number = buckets.number_of(draw);
            let bucket = &buckets.all[number as usize];
            if bucket.batch != leader.batch {
                break;
            }
            match commands.last_mut().filter(|_| number == last) {
                Some(command) => command.instance_count += 1,
                None => commands.push(bucket.command(place as u32..place as u32 + 1)),
            }
            (last, place) = (number, place + 1);
        }
        batches.last_mut().expect("one was just pushed").commands.end = commands.len() as u32;
    }
}
