//! All the scenes, and what each adds to a view's plan.
//!
//! The GPU culls a scene, and writes its commands. Where that is not worthwhile or cannot be done, its buckets are drawn
//! whole, straight from its buffer.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BatchSorter, INSTANCE_WORDS, SceneBatches, SceneBuckets, SceneLayout, Stale};
use crate::renderer::error::Label;
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Batch, BatchState, DrawCommand, Frustum, Instances, Plan, SceneJob};
use crate::renderer::records::{DepthTraits, Records};
use crate::renderer::resources::{BySlot, ResourceId, ResourceKind, SceneSource};
use crate::renderer::util::{Collection, Footprint};

/// A frozen queue with fewer objects is culled by one box alone. There may be thousands of such queues, and a
/// dispatch for each would cost more than it saved.
const GPU_CULLS_FROM: usize = 1024;

#[derive(Default)]
pub(crate) struct ScenePlan {
    pub buckets: SceneBuckets,
    pub batches: SceneBatches,
    /// That of its buffer.
    pub layout: SceneLayout,
    pub is_frozen: bool,
    pub label: Label,
    /// Whether the GPU culls it. If not, it has a command here for each of its batches', unless those are out of date.
    is_culled: bool,
    whole_commands: Vec<DrawCommand>,
}

/// What the GPU's culling made of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "capture"), expect(dead_code, reason = "only `explain` reads them back"))]
pub(crate) enum Outcome {
    /// At this level of detail.
    Drawn(u8),
    OutsideFrustum,
    Occluded,
}

/// By a view and one of the snapshot's scenes, the outcome at each position.
pub(crate) type Outcomes = FxHashMap<(usize, usize), Vec<Outcome>>;

#[derive(Default)]
pub(crate) struct Scenes {
    pub all: BySlot<ScenePlan>,
    /// The GPU culls only a scene whose buffer has no more bytes than this.
    pub most_culled_bytes: usize,
    /// The levels of detail of objects that the GPU does not cull.
    pub outcomes: Outcomes,
    /// Each mesh and effect, with the slot of each scene that has had it.
    users: BTreeSet<(ResourceId, u32)>,
    sorter: BatchSorter,
}

impl ScenePlan {
    /// Where the parts of a job's working memory start, in words, and where the last ends.
    pub(super) fn work_layout(&self) -> [usize; 5] {
        let masks = (self.batches.levels as usize + 1) * (self.buckets.instances.len() / 32 + 1);
        let commands = self.batches.commands.len() * size_of::<DrawCommand>() / 4;
        let [instances, values] =
            [INSTANCE_WORDS, self.layout.value_words].map(|it| it * self.buckets.len);
        let mut end = 0;
        [masks, masks, commands, instances, values].map(|words| {
            end += words.next_multiple_of(4);
            end
        })
    }

    /// For some of its commands, one for each object, at the level of detail that the GPU would give it.
    fn one_by_one(
        &self,
        commands: Range<usize>,
        outcomes: &[Outcome],
        records: &Records,
    ) -> impl Iterator<Item = DrawCommand> {
        let finest = self.batches.commands[commands].iter().filter(|it| it.level() == 0);
        let objects = finest.flat_map(|it| self.buckets.all[it.bucket()].objects());
        objects.map(|position| {
            let slot = self.buckets.bucket_at(position).key.mesh;
            let mut command =
                DrawCommand::new(&records.meshes[slot as usize], position..position + 1);
            if let Outcome::Drawn(level @ 1..) = outcomes[position as usize] {
                let indices = &records.levels_of(slot)[usize::from(level) - 1].indices;
                command.first_index += indices.start;
                command.index_count = indices.len() as u32;
            }
            command
        })
    }

    /// Whether its buffer must be written whole.
    pub fn is_all_stale(&self) -> bool {
        self.buckets.stale.is_all
    }

    pub fn stale_parts(&self, words: usize) -> usize {
        self.buckets.stale_parts(&self.batches, words)
    }

    /// Gives `write` each part of its buffer that is stale, as the word that it starts at and its bytes.
    #[inline]
    pub fn write_stale(&self, records: &Records, write: impl FnMut(usize, &[u8])) {
        match self.is_all_stale() {
            true => self.buckets.write_all((self.layout, &self.batches, records), write),
            false => self.buckets.write_stale((self.layout, &self.batches, records), write),
        }
    }

    pub fn set_all_stale(&mut self, is_all: bool) {
        let Stale { moved, replaced, buckets, .. } = &mut self.buckets.stale;
        [moved, replaced, buckets].into_iter().for_each(Vec::clear);
        (self.buckets.stale.is_all, self.buckets.stale.has_commands) = (is_all, false);
    }
}

fn uses_of(id: ResourceId) -> RangeInclusive<(ResourceId, u32)> {
    (id, 0)..=(id, u32::MAX)
}

impl Scenes {
    pub fn add(&mut self, slot: u32, &SceneSource { is_frozen, ref label, .. }: &SceneSource) {
        *self.all.entry(slot) =
            Some(ScenePlan { is_frozen, label: label.clone(), ..<_>::default() });
    }

    pub fn edit(&mut self, slot: u32, edits: &[u8], records: &Records) {
        let ScenePlan { buckets, whole_commands, .. } =
            self.all.entry(slot).get_or_insert_default();
        whole_commands.clear();
        buckets.apply(edits, records);
        self.users.extend(std::mem::take(&mut buckets.new_uses).into_iter().map(|it| (it, slot)));
    }

    /// A resource has been dropped.
    pub fn forget(&mut self, id @ (kind, slot): ResourceId) {
        while let Some(&user) = self.users.range(uses_of(id)).next() {
            self.users.remove(&user);
        }
        if kind == ResourceKind::Scene {
            *self.all.entry(slot) = None;
        }
    }

    /// The meshes and the effects that a snapshot's scenes have, or have had.
    pub fn uses(&self, snapshot: &Snapshot) -> impl Iterator<Item = ResourceId> {
        let drawn = FxHashSet::from_iter(snapshot.scenes.iter().map(|it| it.scene.slot()));
        let all = (!drawn.is_empty()).then_some(&self.users).into_iter().flatten();
        all.filter(move |it| drawn.contains(&it.1)).map(|it| it.0)
    }

    /// An effect has been set.
    pub fn follow_effect(&mut self, slot: u32, records: &Records) {
        for &(_, scene) in self.users.range(uses_of((ResourceKind::Effect, slot))) {
            self.all
                .get_mut(scene)
                .into_iter()
                .for_each(|it| it.buckets.follow_effect(slot, records));
        }
    }

    /// A mesh has been replaced or moved.
    pub fn follow_mesh(&mut self, slot: u32, records: &Records) {
        for &(_, scene) in self.users.range(uses_of((ResourceKind::Mesh, slot))) {
            let Some(ScenePlan { buckets, batches, whole_commands, .. }) = self.all.get_mut(scene)
            else {
                continue;
            };
            whole_commands.clear();
            let (mut stale, mut holds) = (std::mem::take(&mut buckets.stale.buckets), true);
            for number in buckets.of_mesh(slot) {
                holds &= batches.follow_mesh(number, &buckets.all[number as usize], records);
                stale.push(number);
            }
            if stale.len() > buckets.all.len() + 256 {
                buckets.stale.is_all = true;
                stale.clear();
            }
            (buckets.stale.buckets, buckets.needs_batches) =
                (stale, buckets.needs_batches || !holds);
        }
    }

    /// The device is a new one, with records of its own.
    pub fn follow_device(&mut self) {
        self.all.0.iter_mut().flatten().for_each(|it| it.buckets.needs_sorting = true);
    }

    /// Brings a scene's batches and layout up to date.
    pub fn update(&mut self, slot: u32, records: &Records) -> &mut ScenePlan {
        let scene = self.all.entry(slot).get_or_insert_default();
        if scene.buckets.needs_sorting {
            scene.buckets.sort_again(records);
        }
        if std::mem::take(&mut scene.buckets.needs_batches) {
            scene.batches.rebuild((&scene.buckets, !scene.is_frozen), records, &mut self.sorter);
            scene.buckets.stale.has_commands = true;
            scene.whole_commands.clear();
        }
        let layout = scene.layout.for_scene(&scene.buckets, &scene.batches);
        if std::mem::replace(&mut scene.layout, layout) != layout {
            scene.set_all_stale(true);
        }
        let ScenePlan { buckets, batches, is_frozen, .. } = &*scene;
        let is_worthwhile = !is_frozen || buckets.len >= GPU_CULLS_FROM || batches.levels > 1;
        let bytes = || layout.bytes().max(scene.work_layout()[4].saturating_mul(4));
        scene.is_culled = is_worthwhile && bytes() <= self.most_culled_bytes;
        if !scene.is_culled && scene.whole_commands.is_empty() {
            let (buckets, batches) = (&scene.buckets, &scene.batches);
            scene.whole_commands.extend(batches.commands.iter().map(|command| {
                let bucket = &buckets.all[command.bucket()];
                let objects = if command.level() == 0 { bucket.objects() } else { 0..0 };
                DrawCommand::new(&records.meshes[bucket.key.mesh as usize], objects)
            }));
        }
        scene
    }

    /// One of a snapshot's, which has been [updated](Self::update).
    pub fn of(&self, snapshot: &Snapshot, number: usize) -> &ScenePlan {
        self.all
            .get(snapshot.scenes[number].scene.slot())
            .expect("a frame's scenes are updated first")
    }

    /// The traits of one of the snapshot's scenes, unless none of it can be in sight.
    pub(in crate::renderer::plan) fn in_sight(
        &self,
        snapshot: &Snapshot,
        number: usize,
        frustum: &Frustum,
    ) -> Option<DepthTraits> {
        let ScenePlan { batches, is_frozen, .. } = self.of(snapshot, number);
        let is_bounded = *is_frozen && batches.bounds[0].is_finite();
        let is_in_sight =
            !batches.all.is_empty() && (!is_bounded || frustum.intersects(batches.bounds));
        is_in_sight.then_some(batches.depth)
    }

    /// Adds one of the snapshot's scenes to the view being planned.
    pub(in crate::renderer::plan) fn add_to(
        &self,
        plan: &mut Plan,
        (snapshot, number): (&Snapshot, usize),
        (frustum, records): (&Frustum, &Records),
    ) {
        let (view, scene) = (plan.views.len(), self.of(snapshot, number));
        let &ScenePlan { ref buckets, ref batches, is_culled, .. } = scene;
        let instances = match is_culled {
            true => Instances::Culled(plan.jobs.len() as u32),
            false => Instances::Scene(number as u32),
        };
        match is_culled {
            true => plan.jobs.push(SceneJob { view, scene: number, has_occlusion: false }),
            false => plan.whole_scene_objects += buckets.len,
        }
        for batch in &batches.all {
            let state = BatchState {
                mirrored: batch.state.mirrored != frustum.mirrored,
                instances,
                ..batch.state
            };
            let mut commands = batch.commands.clone();
            if !is_culled {
                let (start, own) =
                    (plan.commands.len() as u32, commands.start as usize..commands.end as usize);
                match self.outcomes.get(&(view, number)) {
                    None => plan.commands.extend_from_slice(&scene.whole_commands[own]),
                    Some(outcomes) => {
                        plan.commands.extend(scene.one_by_one(own, outcomes, records))
                    }
                }
                commands = start..plan.commands.len() as u32;
            }
            plan.batches.push(Batch { state, commands });
        }
    }

    /// Gives the view being planned an occlusion pass, if any of its scenes wants one and can hide anything.
    pub(in crate::renderer::plan) fn add_occluders(
        &self,
        plan: &mut Plan,
        snapshot: &Snapshot,
        frustum: &Frustum,
    ) {
        let first = plan.jobs.partition_point(|it| it.view < plan.views.len());
        let wants = |job: &SceneJob| snapshot.scenes[job.scene].has_occlusion_culling;
        let before = plan.batches.len();
        for (job, number) in plan.jobs.iter().zip(0..).skip(first).filter(|it| wants(it.0)) {
            let all = self.of(snapshot, job.scene).batches.all.iter().filter(|it| it.occludes);
            plan.batches.extend(all.map(|batch| {
                let (mirrored, instances) =
                    (batch.state.mirrored != frustum.mirrored, Instances::Culled(number));
                let state = BatchState { mirrored, instances, is_occluder: true, ..batch.state };
                Batch { state, commands: batch.commands.clone() }
            }));
        }
        if plan.batches.len() > before {
            plan.jobs[first..].iter_mut().for_each(|job| job.has_occlusion = wants(job));
        }
    }

    pub fn footprint(&self) -> Footprint {
        let each = self.all.0.iter().flatten().map(|it| {
            it.buckets.footprint() + it.batches.footprint() + it.whole_commands.footprint()
        });
        let users = Footprint::exactly(self.users.len() * size_of::<(ResourceId, u32)>() * 3 / 2);
        users + self.all.0.footprint() + self.sorter.footprint() + each.sum()
    }
}
