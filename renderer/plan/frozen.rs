//! The batches of frozen queues. They are made again only when some mesh or effect has changed.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Batch, BatchState, DrawCommand, Frustum, Plan};
use crate::renderer::data::BoundingSphere;
use crate::renderer::frame::Snapshot;
use crate::renderer::records::{DepthTraits, FrozenLayout, Phase, Records};
use crate::renderer::resources::FrozenQueue;
use crate::renderer::util::{Collection, Footprint};

#[derive(Default)]
pub(super) struct FrozenPlans {
    /// By slot.
    units: Vec<FrozenPlan>,
    // Working memory.
    batch_numbers: FxHashMap<BatchState, u32>,
    groups: Vec<(Phase, u32, u32, BatchState)>,
}

#[derive(Default)]
pub(super) struct FrozenPlan {
    /// The queue's serial number and the records' version, when this was made.
    made_for: Option<(u64, u64)>,
    batches: Vec<(Phase, Batch)>,
    commands: Vec<DrawCommand>,
    /// `None` if it must not be culled.
    pub bounds: Option<[Vec3; 2]>,
    pub center: Vec3,
    /// Those of all its effects.
    pub depth: DepthTraits,
}

impl FrozenPlan {
    pub fn has(&self, phase: Phase) -> bool {
        self.batches.iter().any(|batch| batch.0 == phase)
    }

    fn measure(&mut self, layout: &FrozenLayout, records: Records<'_>) {
        let (mut lowest, mut highest, mut is_culled) = (Vec3::INFINITY, Vec3::NEG_INFINITY, true);
        for pair in &layout.pairs {
            let mesh = records.meshes[pair.mesh as usize];
            if mesh.index_count > 0 {
                let is_known = mesh.bounds.radius.is_finite();
                let [low, high] = pair.spread.corners(if is_known {
                    mesh.bounds
                } else {
                    BoundingSphere::default()
                });
                if low.is_finite() && high.is_finite() {
                    (lowest, highest) = (lowest.min(low), highest.max(high));
                } else {
                    is_culled = false;
                }
                is_culled &= is_known && records.effects[pair.effect as usize].frustum_culling;
            }
        }
        self.center = lowest.midpoint(highest);
        self.bounds = (is_culled && lowest.is_finite()).then_some([lowest, highest]);
    }
}

impl FrozenPlans {
    pub fn update(&mut self, queue: &FrozenQueue, records: Records<'_>) -> &FrozenPlan {
        let (block, Self { units, batch_numbers, groups }) = (queue.block(), self);
        units.resize_with(units.len().max(block.slot as usize + 1), FrozenPlan::default);
        let (unit, layout) = (&mut units[block.slot as usize], &block.layout);
        let wanted = (block.serial, records.version);
        if unit.made_for.replace(wanted) == Some(wanted) {
            return unit;
        }
        unit.measure(layout, records);

        // Opaque groups gather where their batch first appears. The others stay in order.
        batch_numbers.clear();
        unit.depth = DepthTraits::default();
        for (group, number) in layout.groups.iter().zip(0..) {
            let pair = &layout.pairs[group.pair as usize];
            let (mesh, effect) =
                (records.meshes[pair.mesh as usize], records.effects[pair.effect as usize]);
            if mesh.index_count > 0 && effect.phase.is_some() {
                unit.depth |= effect.depth;
                let state = BatchState::new(&mesh, &effect, group.mirrored);
                let rank = match pair.phase {
                    Phase::Opaque => *batch_numbers.entry(state.without_page()).or_insert(number),
                    _ => number,
                };
                groups.push((pair.phase, rank, number, state));
            }
        }
        groups.sort_unstable_by_key(|&(phase, rank, number, _)| (phase, rank, number));

        unit.batches.clear();
        unit.commands.clear();
        for run in groups.chunk_by(|a, b| (a.0, a.3) == (b.0, b.3)) {
            let ((phase, .., state), start) = (run[0], unit.commands.len() as u32);
            unit.batches.push((phase, Batch { state, commands: start..start + run.len() as u32 }));
            unit.commands.extend(run.iter().map(|&(_, _, number, _)| {
                let group = &layout.groups[number as usize];
                let mesh = &records.meshes[layout.pairs[group.pair as usize].mesh as usize];
                DrawCommand::new(mesh, group.instances.clone())
            }));
        }
        groups.clear();
        unit
    }

    /// Adds one phase of one of the snapshot's queues, which has been [updated](Self::update).
    pub fn add_to(
        &self,
        plan: &mut Plan,
        (snapshot, number): (&Snapshot, u32),
        phase: Phase,
        frustum: &Frustum,
    ) {
        let unit = &self.units[snapshot.frozen[number as usize].queue.slot() as usize];
        for (_, Batch { state, commands }) in unit.batches.iter().filter(|batch| batch.0 == phase) {
            let start = plan.commands.len() as u32;
            plan.commands
                .extend_from_slice(&unit.commands[commands.start as usize..commands.end as usize]);
            let state = BatchState {
                mirrored: state.mirrored != frustum.mirrored,
                frozen: Some(number),
                ..*state
            };
            plan.batches.push(Batch { state, commands: start..plan.commands.len() as u32 });
        }
    }

    pub fn footprint(&self) -> Footprint {
        let units = self.units.iter().map(|it| it.batches.footprint() + it.commands.footprint());
        self.units.footprint() + self.groups.footprint() + units.sum()
    }
}
