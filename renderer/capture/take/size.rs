//! How large a capture will be at the least, from counts alone, before anything is copied.

use rustc_hash::FxHashSet;

use crate::renderer::frame::Snapshot;
use crate::renderer::resources::{ResourceKind, Source, SourceCache};
use crate::renderer::shader::FIRST_BUFFER_SLOT;
use crate::renderer::vulkan::Backend;

/// What the file takes for each, with no line and no values.
pub(crate) const DRAW_BYTES: usize = 116;
pub(crate) const SPRITE_BYTES: usize = 83;

/// It leaves out the pictures in targets, of which only some are needed, and buffers, which are counted as they are met.
pub(super) fn least_bytes(snapshot: &Snapshot, sources: &SourceCache, backend: &Backend) -> usize {
    let Snapshot { draws, sprites, transients, .. } = snapshot;
    let scenes = rustc_hash::FxHashMap::from_iter(
        snapshot.scenes.iter().map(|it| (it.scene.slot(), it.scene.block())),
    );
    let blocks = || scenes.values();
    let buckets = || scenes.keys().filter_map(|&it| backend.scene(it)).map(|it| &it.buckets);

    let of_buckets = buckets().flat_map(|it| it.all.iter().map(|it| it.1.key.mesh));
    let meshes = snapshot.meshes().iter().map(|it| it.slot()).chain(of_buckets);
    let mesh_bytes =
        |slot: u32| backend.vertex_bytes(slot) + 4 * backend.mesh_record(slot).index_count as usize;
    let effects = (snapshot.effects().iter())
        .chain(sprites.materials.iter().flat_map(|it| &it.effect))
        .chain(blocks().flat_map(|it| &it.sprite_handles.effects))
        .map(|it| it.slot())
        .chain(buckets().flat_map(|it| it.effect_slots()));
    let sampled = |effect: u32| {
        let source = if let Some(Source::Effect(it)) = sources.get((ResourceKind::Effect, effect)) {
            Some(it)
        } else {
            None
        };
        source
            .into_iter()
            .flat_map(|it| &it.bindings.slots)
            .filter(|it| it.used.slot < FIRST_BUFFER_SLOT)
            .flat_map(|it| it.resource)
    };
    let textures = (sprites.materials.iter().flat_map(|it| it.textures.iter().flatten()))
        .chain(blocks().flat_map(|it| &it.sprite_handles.textures))
        .map(|it| it.slot())
        .chain(effects.flat_map(sampled));
    let shapes = FxHashSet::from_iter(textures).into_iter().filter_map(|slot| {
        match sources.get((ResourceKind::Texture, slot)) {
            Some(Source::Texture(it)) => Some(it),
            _ => None,
        }
    });

    let items = blocks().map(|it| (0, it.sprites.count)).chain(buckets().map(|it| (it.len, 0)));
    let items = items.chain([(draws.len(), sprites.records.len())]);
    (FxHashSet::from_iter(meshes).into_iter().map(mesh_bytes))
        .chain(
            shapes
                .filter(|it| !it.shape.is_target && it.part_of.is_none())
                .map(|it| it.shape.bytes()),
        )
        .chain(items.map(|(draws, sprites)| DRAW_BYTES * draws + SPRITE_BYTES * sprites))
        .chain([transients.vertices.len(), size_of_val(&transients.indices[..])])
        .fold(0, usize::saturating_add)
}
