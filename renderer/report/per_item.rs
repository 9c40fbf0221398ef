//! What one more mesh, effect, draw or sprite costs in main memory, part by part.

use crate::renderer::data::MeshData;
use crate::renderer::plan::SceneBuckets;
use crate::renderer::pool::POOL_BYTES_PER_MESH;
use crate::renderer::records::{
    Basis, DrawRecord, EffectRecord, GpuInstance, MeshRecord, SpriteRecord,
};
use crate::renderer::resources::{
    Effect, EffectBlock, EffectSource, Labels, Mesh, MeshBlock, Resources, SceneObjects, Source,
};
use crate::renderer::util::{Measured, shared_bytes};
use crate::renderer::vulkan::LEASE_BYTES;

/// Something for each kind of item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(super) struct PerItem<T> {
    /// Apart from its vertices and indices.
    pub mesh: T,
    /// One that shares a pipeline, and has no constants or textures.
    pub effect: T,
    /// In the snapshot, if it shares its basis with no other.
    pub draw: T,
    /// In the snapshot.
    pub sprite: T,
    /// Of a scene, in main memory.
    pub object: T,
}

/// One part of an item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(super) struct Part {
    /// The name of one of the report's types, or else a description.
    pub name: &'static str,
    pub bytes: usize,
}

impl PerItem<Vec<Part>> {
    pub fn parts() -> Self {
        let part = |name, bytes| Part { name, bytes };
        let source = part("entry among the sources", size_of::<Option<Source>>());
        let size = part("size, for the table by label", Labels::BYTES_PER_RESOURCE);
        let changed = part("last change, for `is_ready`", Resources::BYTES_PER_RESOURCE);
        let [extents, range, block] = POOL_BYTES_PER_MESH;
        let mesh = [
            part("pointer to its contents, for `Mesh::data`", size_of::<usize>()),
            typed::<Mesh>(),
            typed::<MeshBlock>(),
            typed::<MeshData>(),
            typed::<MeshRecord>(),
            part("counters of two Arcs", counters::<MeshBlock>() + counters::<MeshData>()),
            source.clone(),
            part("bounding box", extents),
            part("range in the pool", range),
            part("block in the pool's allocator", block),
            size.clone(),
            changed.clone(),
        ];
        let effect = [
            typed::<Effect>(),
            typed::<EffectBlock>(),
            typed::<EffectSource>(),
            typed::<EffectRecord>(),
            part("counters of two Arcs", counters::<EffectBlock>() + counters::<EffectSource>()),
            source,
            part("lease on its pipeline", LEASE_BYTES),
            size,
            changed,
        ];
        Self {
            mesh: mesh.into(),
            effect: effect.into(),
            draw: vec![typed::<DrawRecord>(), typed::<Basis>()],
            sprite: vec![typed::<SpriteRecord>()],
            object: vec![
                part("the application's copy", SceneObjects::BYTES_PER_OBJECT),
                typed::<GpuInstance>(),
                part(
                    "bucket, position and source line",
                    SceneBuckets::BYTES_PER_OBJECT - size_of::<GpuInstance>(),
                ),
            ],
        }
    }

    pub fn totals(&self) -> PerItem<usize> {
        let [mesh, effect, draw, sprite, object] =
            self.all().map(|(_, parts)| parts.iter().map(|it| it.bytes).sum());
        PerItem { mesh, effect, draw, sprite, object }
    }
}

impl<T> PerItem<T> {
    pub fn all(&self) -> [(&'static str, &T); 5] {
        let Self { mesh, effect, draw, sprite, object } = self;
        [("mesh", mesh), ("effect", effect), ("draw", draw), ("sprite", sprite), ("object", object)]
    }
}

fn typed<T: Measured>() -> Part {
    Part { name: T::layout().name, bytes: size_of::<T>() }
}

fn counters<T>() -> usize {
    shared_bytes::<T>() - size_of::<T>()
}
