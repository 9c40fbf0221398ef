//! Gives each draw a *bucket*, once for all the views. The draws of a bucket can be one instanced draw: they have
//! one mesh, one winding, and effects with equal records. Materials that share a pipeline are such effects.
//!
//! ```text
//! key = (number of the effect's record * meshes + index of the mesh) * 2 + mirrored
//! ```

use std::ops::Range;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{BLOCK_DRAWS, BatchState, DrawCommand, Extent, Frustum};
use crate::renderer::data::{BoundingSphere, BoxExtents};
use crate::renderer::frame::{DrawList, Snapshot};
use crate::renderer::math::Transform;
use crate::renderer::records::{
    DepthTraits, DrawRecord, EffectRecord, MeshRecord, Phase, Phases, Records,
};
use crate::renderer::util::{footprint, prefetch};

pub(super) const INFINITE_BOX: [Vec3; 2] = [Vec3::NEG_INFINITY, Vec3::INFINITY];

const NONE: u32 = u32::MAX;

/// Keys are looked up in an array, unless that would take more entries than this for each draw.
const ENTRIES_PER_DRAW: usize = 4;

pub(super) struct Bucket {
    pub mesh: MeshRecord,
    pub effect: EffectRecord,
    /// Its key without the mesh, and its page. Buckets in which these are equal can share a batch.
    pub batch: (u64, u32),
    extents: BoxExtents,
    mirrored: bool,
}

#[derive(Default)]
pub(super) struct Buckets {
    /// In order of appearance.
    pub all: Vec<Bucket>,
    /// Each draw's bucket. The last block is padded.
    pub of_draws: Vec<[u32; BLOCK_DRAWS]>,
    /// For each block of draws, the lowest and the highest corner of a box round their origins.
    pub origins: Vec<[Vec3; 2]>,
    /// Whether flat shapes may be drawn in another order than they came in, unless they are stacked.
    pub mixes_flat_shapes: bool,
    pub spans_pages: bool,
    /// Those that any draw is in.
    pub phases: Phases,

    effect_numbers: FxHashMap<EffectRecord, u32>,
    /// For each of the snapshot's effects, its part of a key.
    effect_keys: Vec<u64>,
    /// For each basis.
    mirrors: Vec<bool>,
    by_small_key: Vec<u32>,
    by_large_key: FxHashMap<u64, u32>,
}
footprint!(Buckets: all, of_draws, origins, effect_numbers, effect_keys, mirrors, by_small_key,
    by_large_key);

impl Buckets {
    pub const BYTES_PER_DRAW: usize = size_of::<u32>() + size_of::<bool>();
    pub const BYTES_PER_BUCKET: usize = size_of::<Bucket>() + size_of::<[u32; 2]>();

    /// This is the pass that fetches the draws from the other core.
    #[inline(never)]
    pub fn assign(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        self.prepare_keys(snapshot, records);
        let Self {
            all, of_draws, origins, effect_keys, mirrors, by_small_key, by_large_key, ..
        } = self;
        let (effect_keys, mirrors, by_small_key) =
            (&effect_keys[..], &mirrors[..], &mut by_small_key[..]);
        let draws = &snapshot.draws.records;
        all.clear();
        origins.clear();
        of_draws.resize(draws.len().div_ceil(BLOCK_DRAWS), [0; BLOCK_DRAWS]);
        for (buckets, draws) in of_draws.iter_mut().zip(draws.chunks(BLOCK_DRAWS)) {
            let (mut lowest, mut highest) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for (bucket, draw) in buckets.iter_mut().zip(draws) {
                prefetch(draw, 2048);
                // One load, whose last lane is ignored.
                let origin = Vec4::from_slice(bytemuck::cast_ref::<_, [f32; 7]>(draw));
                (lowest, highest) = (origin.min(lowest), origin.max(highest));

                let mirrored = mirrors[draw.basis as usize];
                let key = effect_keys[draw.effect as usize]
                    + 2 * u64::from(draw.mesh)
                    + u64::from(mirrored);
                *bucket = match usize::try_from(key).ok().and_then(|it| by_small_key.get_mut(it)) {
                    Some(&mut known) if known != NONE => known,
                    entry => {
                        let entry = entry.unwrap_or_else(|| large_entry(by_large_key, key));
                        find_or_add(entry, all, (draw, key), (snapshot, &records))
                    }
                };
            }
            origins.push([lowest.truncate(), highest.truncate()]);
        }

        of_draws.as_flattened_mut()[draws.len()..].fill(0);

        self.phases =
            all.iter().filter_map(Bucket::phase).fold(Phases::NONE, |all, it| all | it.group());
        self.spans_pages = all.iter().any(|it| it.mesh.page != all[0].mesh.page);
        self.mixes_flat_shapes = match all.iter().filter(|it| it.is_flat()).take(2).count() {
            1 => !snapshot.scenes.is_empty() || snapshot.effects().len() > 1,
            count => count > 1,
        };
    }

    fn prepare_keys(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        let Self { effect_numbers: numbers, effect_keys, .. } = self;
        let draws = &snapshot.draws;
        let keys_per_effect = 2
            * (snapshot.meshes().len() + snapshot.transients.draws.len() + snapshot.calls.len())
                as u64;
        numbers.clear();
        effect_keys.clear();
        let mut last = None;
        effect_keys.extend(draws.effects.slots.iter().map(|&slot| {
            let (record, next) = (records.effects[slot as usize], numbers.len() as u32);
            let known = last.filter(|&(known, _)| known == record);
            last = known.or_else(|| Some((record, *numbers.entry(record).or_insert(next))));
            keys_per_effect * last.map_or(0, |it| u64::from(it.1))
        }));
        let entries =
            (keys_per_effect * numbers.len() as u64).min((ENTRIES_PER_DRAW * draws.len()) as u64);
        self.by_small_key.clear();
        self.by_small_key.resize(entries as usize, NONE);
        self.by_large_key.clear();
        self.mirrors.clear();
        self.mirrors.extend(draws.bases.iter().map(|it| {
            prefetch(it, 2048);
            it.at([0.0; 3]).is_mirror()
        }));
    }

    #[inline]
    pub fn number_of(&self, draw: u32) -> u32 {
        self.of_draws.as_flattened()[draw as usize]
    }

    #[inline]
    pub fn of(&self, draw: u32) -> &Bucket {
        &self.all[self.number_of(draw) as usize]
    }
}

#[cold]
fn large_entry(entries: &mut FxHashMap<u64, u32>, key: u64) -> &mut u32 {
    entries.entry(key).or_insert(NONE)
}

#[cold]
fn find_or_add(
    entry: &mut u32,
    all: &mut Vec<Bucket>,
    (draw, key): (&DrawRecord, u64),
    (snapshot, records): (&Snapshot, &Records<'_>),
) -> u32 {
    if *entry == NONE {
        let (mesh, extents) = snapshot.mesh_record(draw.mesh, records);
        let mut effect =
            records.effects[snapshot.draws.effects.slots[draw.effect as usize] as usize];
        if let Some(call) = MeshRecord::call_of(mesh.page) {
            // A depth pass would count for a query, and change what it counts.
            effect.depth.0 &= !DepthTraits::OCCLUDES;
            if snapshot.calls[call].query.is_some() && effect.phase == Some(Phase::Opaque) {
                effect.depth |= DepthTraits::FORBIDS;
            }
        }
        *entry = all.len() as u32;
        let batch = (key - 2 * u64::from(draw.mesh), mesh.page);
        all.push(Bucket { mesh, effect, batch, extents, mirrored: key % 2 == 1 });
    }
    *entry
}

impl Snapshot {
    /// The record for a draw's mesh number. A call that can share no batch gets a page of its own.
    #[inline(always)]
    pub(crate) fn mesh_record(&self, mesh: u32, records: &Records<'_>) -> (MeshRecord, BoxExtents) {
        match self.draws.meshes.slots.get(mesh as usize) {
            Some(&slot) => (records.meshes[slot as usize], records.extents[slot as usize]),
            None => self.passing_record(mesh, records),
        }
    }

    #[cold]
    fn passing_record(&self, mesh: u32, records: &Records<'_>) -> (MeshRecord, BoxExtents) {
        let Some((number, call)) = self.call_of(mesh) else {
            let transient = &self.transients.draws[mesh as usize - self.meshes().len()];
            return (transient.mesh, transient.extents);
        };
        let all = MeshRecord { index_count: u32::MAX, ..MeshRecord::default() };
        let (mut record, mut extents) =
            call.mesh.map_or((all, BoxExtents::UNKNOWN), |it| self.mesh_record(it, records));
        if let Some(Range { start, end }) = call.range {
            // A mesh may have been replaced by a smaller one since the call.
            let [start, end] = [start, end].map(|it| it.min(record.index_count));
            (record.first_index, record.index_count) = (record.first_index + start, end - start);
        }
        if call.indirect.is_some() {
            record.index_count = 1;
        }
        if !call.has_bounds() {
            (record.bounds, extents) = (BoundingSphere::INFINITE, BoxExtents::UNKNOWN);
        }
        if !call.can_be_batched() {
            record.page = MeshRecord::FIRST_CALL_PAGE + number as u32;
        }
        (record, extents)
    }
}

impl Bucket {
    /// `None` if there is nothing to draw.
    #[inline]
    pub fn phase(&self) -> Option<Phase> {
        self.effect.phase.filter(|_| self.mesh.index_count > 0)
    }

    /// Whether its draws may tie in depth with other flat shapes that come before and after them.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.extents.is_flat() && !self.effect.phase.is_some_and(Phase::keeps_order)
    }

    /// Its mesh's centre and radius. That of one which is never culled is infinite.
    #[inline]
    pub fn sphere(&self) -> Vec4 {
        let is_culled = self.effect.frustum_culling && self.mesh.index_count > 0;
        let radius = if is_culled { self.mesh.bounds.radius } else { f32::INFINITY };
        Vec3::from(self.mesh.bounds.center).extend(radius)
    }

    /// That of a draw's bounds, in the world.
    #[inline]
    pub fn center(&self, draws: &DrawList, draw: usize) -> Vec3 {
        Vec3::from(match self.mesh.bounds.center {
            [0.0, 0.0, 0.0] => draws.records[draw].position,
            center => draws.instance(draw).transform.transform_point(center),
        })
    }

    pub fn extent(&self, transform: Transform, frustum: &Frustum) -> Extent {
        frustum.extent(transform, (self.mesh.bounds, self.extents), &self.effect)
    }

    /// The lowest and the highest corner of a box in the world that holds a draw.
    pub fn corners(&self, transform: Transform) -> [Vec3; 2] {
        let axes = transform.to_rows().map(|row| Vec4::from(row).truncate().abs());
        let center = Vec3::from(transform.transform_point(self.mesh.bounds.center));
        let half_size = Vec3::from(axes.map(|it| it.dot(self.extents.half_size(self.sphere().w))));
        if (center + half_size).is_finite() {
            [center - half_size, center + half_size]
        } else {
            INFINITE_BOX
        }
    }

    #[inline]
    pub fn state(&self, frustum: &Frustum) -> BatchState {
        BatchState::new(&self.mesh, &self.effect, self.mirrored != frustum.mirrored)
    }

    #[inline]
    pub fn command(&self, instances: Range<u32>) -> DrawCommand {
        DrawCommand::new(&self.mesh, instances)
    }
}
