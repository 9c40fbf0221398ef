//! What the planner knows of a snapshot's pairs, and the key that it gives each draw:
//!
//! ```text
//! | the pair's number | mirrored | culled |
//! `------ its bucket ------------'
//! ```
//!
//! The draws of a bucket can be one instanced draw.

use glam::{Vec3, Vec4};

use super::frustum::{Extent, Four, Frustum, sphere};
use super::{BatchState, DrawCommand, Records};
use crate::renderer::data::{Bounds, EffectRecord, Footprint, Instance, MeshRecord, Phase};
use crate::renderer::frame::Snapshot;

pub(super) const KEYS_PER_PAIR: usize = 4;

/// By the pair's number. The loop over draws reads only the small arrays.
#[derive(Default)]
pub(super) struct PairRecords {
    records: Vec<(MeshRecord, EffectRecord)>,
    spheres: Vec<Vec4>,
    /// Whether a draw is in sight wherever its origin is, since its sphere holds that.
    holds_origin: Vec<bool>,
    pub has_flat_meshes: bool,
}

impl PairRecords {
    pub const BYTES_PER_PAIR: usize =
        size_of::<(MeshRecord, EffectRecord)>() + size_of::<Vec4>() + 1;

    pub fn look_up(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        let effect = |slot: u32| records.effects[slot as usize];
        let pairs = snapshot.draws.pairs.slots().iter();
        let transients = snapshot.transients.draws.iter();
        self.records.clear();
        self.records.extend(pairs.map(|&[mesh, it]| (records.meshes[mesh as usize], effect(it))));
        self.records.extend(transients.map(|it| (it.mesh, effect(it.effect.block().slot))));

        self.has_flat_meshes = self.records.iter().any(|(mesh, _)| mesh.flat_axes != 0);
        self.spheres.clear();
        self.spheres.extend(self.records.iter().map(|(mesh, effect)| {
            let is_culled = effect.frustum_culling && mesh.index_count > 0;
            if is_culled { sphere(mesh.bounds) } else { sphere(Bounds::EVERYWHERE) }
        }));
        self.holds_origin.clear();
        self.holds_origin
            .extend(self.spheres.iter().map(|it| it.truncate().length_squared() <= it.w * it.w));
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline(always)]
    pub fn keys(&self, frustum: &Frustum, pairs: &[u32; 4], instances: &[Instance; 4]) -> [u32; 4] {
        let four = Four::new(instances);
        let mirrored = four.mirrors();
        let is_plain =
            frustum.sees_origins(&four) && pairs.iter().all(|&it| self.holds_origin[it as usize]);
        if is_plain && mirrored == 0 {
            return [pairs[0] << 2, pairs[1] << 2, pairs[2] << 2, pairs[3] << 2];
        }
        let sphere = |lane: usize| self.spheres[pairs[lane] as usize];
        let culled = frustum.outside(&four, [sphere(0), sphere(1), sphere(2), sphere(3)]);
        let key = |lane: usize| pairs[lane] << 2 | (mirrored >> lane & 1) << 1 | culled >> lane & 1;
        [key(0), key(1), key(2), key(3)]
    }

    fn of(&self, bucket: u32) -> &(MeshRecord, EffectRecord) {
        &self.records[bucket as usize / 2]
    }

    /// `None` if there is nothing to draw.
    pub fn phase(&self, bucket: u32) -> Option<Phase> {
        let (mesh, effect) = self.of(bucket);
        effect.phase.filter(|_| mesh.index_count > 0)
    }

    /// Whether its draws may tie in depth with other flat shapes that come before and after them.
    pub fn is_flat(&self, bucket: u32) -> bool {
        let (mesh, effect) = self.of(bucket);
        mesh.flat_axes != 0 && effect.phase != Some(Phase::Overlay)
    }

    pub fn extent(&self, bucket: u32, instance: &Instance, frustum: &Frustum) -> Extent {
        let (mesh, radius) = (&self.of(bucket).0, self.spheres[bucket as usize / 2].w);
        frustum.extent(instance.transform, sphere(mesh.bounds).with_w(radius), mesh.flat_axes)
    }

    pub fn center(&self, bucket: u32, instance: &Instance) -> Vec3 {
        instance.transform.transform_point(self.of(bucket).0.bounds.center).into()
    }

    pub fn state(&self, bucket: u32, frustum: &Frustum) -> BatchState {
        let (mesh, effect) = self.of(bucket);
        BatchState::new(mesh, effect, (bucket % 2 == 1) != frustum.mirrored)
    }

    pub fn command(&self, bucket: u32, instances: std::ops::Range<u32>) -> DrawCommand {
        DrawCommand::new(&self.of(bucket).0, instances)
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::of(&self.records)
            + Footprint::of(&self.spheres)
            + Footprint::of(&self.holds_origin)
    }
}
