//! A scene's batches. They are made again only when a bucket comes or goes, or changes its state.

use std::ops::Range;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{SceneBucket, SceneBuckets};
use crate::renderer::data::BoundingSphere;
use crate::renderer::plan::BatchState;
use crate::renderer::records::{DepthTraits, Records};
use crate::renderer::util::footprint;

/// One level of detail of one bucket. The GPU reads it too.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct SceneCommand(u32);

impl SceneCommand {
    pub fn bucket(self) -> usize {
        self.0 as usize >> 3
    }

    pub fn level(self) -> usize {
        self.0 as usize & 7
    }
}

pub(super) struct SceneBatch {
    pub state: BatchState,
    pub commands: Range<u32>,
    /// Whether its objects can hide others.
    pub occludes: bool,
}

#[derive(Default)]
pub(crate) struct SceneBatches {
    pub(super) all: Vec<SceneBatch>,
    pub commands: Vec<SceneCommand>,
    /// The most that any of its meshes has.
    pub levels: u32,
    /// Those of all its effects.
    pub(super) depth: DepthTraits,
    /// A box round all that was ever inserted. It is infinite if any of that must not be culled.
    pub(super) bounds: [Vec3; 2],
    /// By a bucket's number: its mesh's page and levels, and whether that was empty.
    meshes: Vec<(u32, u8, bool)>,
}
footprint!(SceneBatches: all, commands, meshes);

/// Working memory.
#[derive(Default)]
pub(super) struct BatchSorter {
    ranks: FxHashMap<BatchState, u32>,
    sorted: Vec<([u32; 3], BatchState)>,
}
footprint!(BatchSorter: ranks, sorted);

fn mesh_of(bucket: &SceneBucket, records: &Records) -> (u32, u8, bool) {
    let mesh = &records.meshes[bucket.key.mesh as usize];
    (mesh.page, 1 + records.levels_of(bucket.key.mesh).len() as u8, mesh.index_count == 0)
}

impl SceneBatches {
    /// Buckets gather where their batch first appears. With `by_page` they gather by their pages too, which takes fewer
    /// commands, and lets the pool decide exact ties in depth.
    pub(super) fn rebuild(
        &mut self,
        (buckets, by_page): (&SceneBuckets, bool),
        records: &Records,
        BatchSorter { ranks, sorted }: &mut BatchSorter,
    ) {
        (self.levels, self.depth) = (1, DepthTraits::default());
        self.bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        self.meshes.resize(buckets.all.capacity(), <_>::default());
        for (number, bucket) in &buckets.all {
            let (mesh, effect) =
                (&records.meshes[bucket.key.mesh as usize], bucket.effect(records));
            self.meshes[number] = mesh_of(bucket, records);
            if mesh.index_count > 0 && effect.phase.is_some() {
                let state = BatchState::new(mesh, &effect, bucket.key.mirrored);
                let rank = *ranks.entry(state.without_page()).or_insert(number as u32);
                sorted.push(([rank, if by_page { mesh.page } else { 0 }, number as u32], state));
                self.depth |= effect.depth;
                self.include(bucket, records);
            }
        }
        sorted.sort_unstable_by_key(|it| it.0);

        self.all.clear();
        self.commands.clear();
        for run in sorted.chunk_by(|a, b| a.1 == b.1) {
            let (([.., first], state), start) = (run[0], self.commands.len() as u32);
            for &([.., number], _) in run {
                let levels = u32::from(self.meshes[number as usize].1);
                self.commands.extend((0..levels).map(|level| SceneCommand(number << 3 | level)));
                self.levels = self.levels.max(levels);
            }
            let occludes =
                buckets.all[first as usize].effect(records).depth.has(DepthTraits::OCCLUDES);
            self.all.push(SceneBatch {
                state,
                commands: start..self.commands.len() as u32,
                occludes,
            });
        }
        sorted.clear();
        ranks.clear();
    }

    /// A bucket's mesh has been replaced or moved. Returns whether the batches still hold.
    pub(super) fn follow_mesh(
        &mut self,
        number: u32,
        bucket: &SceneBucket,
        records: &Records,
    ) -> bool {
        self.include(bucket, records);
        self.meshes.get(number as usize) == Some(&mesh_of(bucket, records))
    }

    fn include(&mut self, bucket: &SceneBucket, records: &Records) {
        let is_culled = bucket.effect(records).frustum_culling;
        let sphere = if is_culled {
            records.meshes[bucket.key.mesh as usize].bounds
        } else {
            BoundingSphere::INFINITE
        };
        let ([low, high], [lowest, highest]) = (bucket.spread.corners(sphere), self.bounds);
        self.bounds = match low.is_finite() && high.is_finite() {
            true => [lowest.min(low), highest.max(high)],
            false => [Vec3::NEG_INFINITY, Vec3::INFINITY],
        };
    }
}
