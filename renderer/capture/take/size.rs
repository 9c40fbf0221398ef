//! How large a capture will be at the least, from counts alone, before anything is copied.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::renderer::frame::Snapshot;
use crate::renderer::resources::{Effect, Mesh, ResourceKind, Source, SourceCache};
use crate::renderer::shader::FIRST_BUFFER_SLOT;
use crate::renderer::vulkan::Backend;

/// What the file takes for each, with no line and no values.
const DRAW_BYTES: usize = 116;
const SPRITE_BYTES: usize = 83;

/// It leaves out the pictures in targets, of which only some are needed, and buffers, which are counted as they are met.
pub(super) fn least_bytes(snapshot: &Snapshot, sources: &SourceCache, backend: &Backend) -> usize {
    let Snapshot { draws, sprites, transients, .. } = snapshot;
    let queues = snapshot.frozen.iter().map(|it| (it.queue.slot(), it.queue.block()));
    let queues = FxHashMap::from_iter(queues);
    let frozen = || queues.values();

    let meshes = snapshot.meshes().iter().chain(frozen().flat_map(|it| &it.handles.meshes));
    let mesh_bytes = |mesh: &Mesh| {
        let stride = mesh.block().owner.mesh_format(mesh.block().format).layout.stride();
        let record = backend.mesh_record(mesh.slot());
        backend.vertex_bytes(record, stride) + 4 * record.index_count as usize
    };

    let effects = (snapshot.effects().iter())
        .chain(sprites.materials.iter().flat_map(|it| &it.effect))
        .chain(frozen().flat_map(|it| &it.handles.effects));
    let sampled = |effect: &Effect| {
        let source =
            if let Some(Source::Effect(it)) = sources.get(effect.id()) { Some(it) } else { None };
        source
            .into_iter()
            .flat_map(|it| &it.bindings.slots)
            .filter(|it| it.used.slot < FIRST_BUFFER_SLOT)
            .flat_map(|it| it.resource)
    };
    let textures = (sprites.materials.iter().flat_map(|it| it.textures.iter().flatten()))
        .chain(frozen().flat_map(|it| &it.handles.textures))
        .map(|it| it.slot())
        .chain(effects.flat_map(sampled));
    let shapes = FxHashSet::from_iter(textures).into_iter().filter_map(|slot| {
        match sources.get((ResourceKind::Texture, slot)) {
            Some(Source::Texture(it)) => Some(it),
            _ => None,
        }
    });

    let items = frozen().map(|it| (it.layout.draws, it.layout.sprites));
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
