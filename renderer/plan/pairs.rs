//! What the planner knows of a snapshot's pairs, and the key that it gives each draw:
//!
//! ```text
//! | the pair's number | mirrored | culled |
//! `------ its bucket ------------'
//! ```
//!
//! The draws of a bucket can be one instanced draw.

use glam::{Vec3, Vec4};

use super::{BatchState, DrawCommand, Extent, Frustum, TransformX4, sphere};
use crate::renderer::data::{BoundingSphere, BoxExtents};
use crate::renderer::frame::Snapshot;
use crate::renderer::records::{EffectRecord, InstanceRecord, MeshRecord, Phase, Records};
use crate::renderer::util::footprint;

pub(super) const KEYS_PER_PAIR: usize = 4;

pub(super) const INFINITE_BOX: [Vec3; 2] = [Vec3::NEG_INFINITY, Vec3::INFINITY];

/// By the pair's number. The loop over draws reads only the small arrays.
#[derive(Default)]
pub(super) struct PairRecords {
    records: Vec<(MeshRecord, EffectRecord)>,
    extents: Vec<BoxExtents>,
    spheres: Vec<Vec4>,
    /// Whether a draw is in sight wherever its origin is, since its sphere holds that.
    holds_origin: Vec<bool>,
    /// Whether flat shapes may be drawn in another order than they came in, unless they are stacked.
    pub mixes_flat_shapes: bool,
    pub spans_pages: bool,
}
footprint!(PairRecords: records, extents, spheres, holds_origin);

impl PairRecords {
    pub const BYTES_PER_PAIR: usize =
        size_of::<(MeshRecord, EffectRecord)>() + size_of::<BoxExtents>() + size_of::<Vec4>() + 1;

    pub fn look_up(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        let effect = |slot: u32| records.effects[slot as usize];
        let pairs = snapshot.draws.pairs.slots().iter();
        let transients = snapshot.transients.draws.iter();
        self.extents.clear();
        self.extents.extend(pairs.clone().map(|&[mesh, _]| records.extents[mesh as usize]));
        self.extents.extend(transients.clone().map(|it| it.extents));
        self.records.clear();
        self.records.extend(pairs.map(|&[mesh, it]| (records.meshes[mesh as usize], effect(it))));
        self.records.extend(transients.map(|it| (it.mesh, effect(it.effect.slot()))));

        self.spans_pages = self.records.iter().any(|it| it.0.page != self.records[0].0.page);
        let flat = (0..).zip(&self.extents).filter(|(_, extents)| extents.is_flat());
        let mut flat = flat.map(|(pair, _)| pair).filter(|&pair| self.is_flat(2 * pair));
        self.mixes_flat_shapes = match [flat.next(), flat.next()] {
            [Some(only), None] => {
                let draws = snapshot.draws.pair_numbers.iter().zip(&snapshot.draws.instances);
                let mut own = draws.filter(|&(&pair, _)| pair == only);
                !snapshot.frozen.is_empty() || own.any(|(_, it)| it.transform.is_mirror())
            }
            [first, _] => first.is_some(),
        };

        self.spheres.clear();
        self.spheres.extend(self.records.iter().map(|(mesh, effect)| {
            let is_culled = effect.frustum_culling && mesh.index_count > 0;
            if is_culled { sphere(mesh.bounds) } else { sphere(BoundingSphere::INFINITE) }
        }));
        self.holds_origin.clear();
        self.holds_origin
            .extend(self.spheres.iter().map(|it| it.truncate().length_squared() <= it.w * it.w));
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline(always)]
    pub fn keys(
        &self,
        frustum: &Frustum,
        pairs: &[u32; 4],
        instances: &[InstanceRecord; 4],
    ) -> [u32; 4] {
        let four = TransformX4::new(instances);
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
        self.extents[bucket as usize / 2].is_flat()
            && self.of(bucket).1.phase != Some(Phase::Overlay)
    }

    pub fn extent(&self, bucket: u32, instance: &InstanceRecord, frustum: &Frustum) -> Extent {
        let (mesh, effect) = self.of(bucket);
        frustum.extent(instance.transform, (mesh.bounds, self.extents[bucket as usize / 2]), effect)
    }

    /// The lowest and the highest corner of a box in the world that holds a draw.
    pub fn corners(&self, bucket: u32, instance: &InstanceRecord) -> [Vec3; 2] {
        let (extents, radius) =
            (self.extents[bucket as usize / 2], self.spheres[bucket as usize / 2].w);
        let axes = instance.transform.to_rows().map(|row| Vec4::from(row).truncate().abs());
        let (center, half_size) = (
            self.center(bucket, instance),
            Vec3::from(axes.map(|it| it.dot(extents.half_size(radius)))),
        );
        if (center + half_size).is_finite() {
            [center - half_size, center + half_size]
        } else {
            INFINITE_BOX
        }
    }

    pub fn page(&self, bucket: u32) -> u32 {
        self.of(bucket).0.page
    }

    pub fn center(&self, bucket: u32, instance: &InstanceRecord) -> Vec3 {
        instance.transform.transform_point(self.of(bucket).0.bounds.center).into()
    }

    pub fn state(&self, bucket: u32, frustum: &Frustum) -> BatchState {
        let (mesh, effect) = self.of(bucket);
        BatchState::new(mesh, effect, (bucket % 2 == 1) != frustum.mirrored)
    }

    pub fn command(&self, bucket: u32, instances: std::ops::Range<u32>) -> DrawCommand {
        DrawCommand::new(&self.of(bucket).0, instances)
    }
}
