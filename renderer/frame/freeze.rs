//! Sorts a queue once, into the bytes that the GPU will keep.

use std::panic::Location;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::{DrawList, DrawQueue, SpriteList, check_owners};
use crate::renderer::error::{Error, Result};
use crate::renderer::records::{
    FrozenGroup, FrozenLayout, FrozenPair, GpuInstance, Phase, Quad, SpriteInstance,
    TransformBounds,
};
use crate::renderer::resources::{FrozenHandles, FrozenQueue, FrozenSource, Mesh, Resources};

impl DrawQueue {
    /// Makes what it holds a resource that stays on the GPU, and empties it. This can run on any thread.
    ///
    /// If one of its calls was wrong, that is the error, and the queue stays as it is.
    ///
    /// ```no_run
    /// # use twinframe::prelude::*;
    /// # fn forest(resources: &Resources, frame: &mut Frame, tree: &Model) -> twinframe::Result<()> {
    /// let mut queue = DrawQueue::new();
    /// for n in 0..10_000 {
    ///     queue.draw_model(tree, Transform::at((n % 100) as f32, 0.0, (n / 100) as f32));
    /// }
    /// let forest = queue.freeze(resources)?;
    ///
    /// // In each frame:
    /// frame.draw_frozen(&forest);
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn freeze(&mut self, resources: &Resources) -> Result<FrozenQueue> {
        self.check(resources, Location::caller())?;
        let (mut layout, mut bytes) = (FrozenLayout::default(), Vec::new());
        let meshes = freeze_draws(&self.draws, &mut layout, &mut bytes);
        freeze_sprites(&self.sprites, &mut layout, &mut bytes);

        let materials = self.sprites.materials.iter();
        let of_sprites = materials.clone().filter_map(|material| material.effect.as_ref());
        let handles = FrozenHandles {
            meshes,
            effects: self.draws.effects.handles.iter().chain(of_sprites).cloned().collect(),
            textures: materials
                .flat_map(|material| material.textures.iter().flatten())
                .cloned()
                .collect(),
        };
        let (keep_source, label) = (self.keep_source, self.label.clone());
        let source = FrozenSource { bytes, keep_source, label, ..<_>::default() };
        FrozenQueue::new(resources, layout, source, handles).inspect(|_| self.clear())
    }

    /// Overrides [`Config::keep_sources`](crate::Config::keep_sources) for what is frozen from it.
    #[must_use]
    pub fn keep_source(self, keep: bool) -> Self {
        Self { keep_source: Some(keep), ..self }
    }

    /// The [label](crate::MeshData::label) of what is frozen from it.
    #[must_use]
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    fn check(&self, resources: &Resources, at: &'static Location<'static>) -> Result<()> {
        self.first_error.clone().map_or(Ok(()), Err)?;
        self.first_refusal(resources, None).map_or(Ok(()), Err)?;
        let mut materials = self.sprites.materials.iter();
        materials
            .try_for_each(|material| check_owners(material, resources))
            .map_err(|cause| Error::Draw { cause, at, label: self.label.clone() })
    }
}

/// Returns the mesh of each pair.
fn freeze_draws(draws: &DrawList, layout: &mut FrozenLayout, bytes: &mut Vec<u8>) -> Vec<Mesh> {
    let FrozenLayout { pairs, groups, values, .. } = layout;
    let (mut meshes, mut known) = (Vec::new(), FxHashMap::default());
    let phases = Vec::from_iter(draws.effects.handles.iter().map(|it| it.phase()));
    let stride_of = |draw: u32| draws.handles(draw as usize).1.value_bytes();

    let mut order = Vec::from_iter(draws.records.iter().zip(0_u32..).map(|(record, draw)| {
        let [mesh, effect] = [record.mesh, record.effect].map(|it| it as usize);
        // Its pair's number, and that pair's first draw, plain and mirrored.
        let (pair, firsts) = known.entry((record.mesh, record.effect)).or_insert_with(|| {
            meshes.push(draws.meshes.handles[mesh].clone());
            pairs.push(FrozenPair {
                mesh: draws.meshes.slots[mesh],
                effect: draws.effects.slots[effect],
                phase: phases[effect],
                spread: TransformBounds::EMPTY,
            });
            (pairs.len() as u32 - 1, [None; 2])
        });
        let (entry, transform) =
            (&mut pairs[*pair as usize], draws.instance(draw as usize).transform);
        entry.spread.add(&transform);
        let mirrored = transform.is_mirror();
        let first = *firsts[usize::from(mirrored)].get_or_insert(draw);
        (
            entry.phase,
            if entry.phase == Phase::Opaque { first } else { draw },
            draw,
            *pair,
            mirrored,
        )
    }));
    order.sort_unstable_by_key(|&(phase, rank, draw, ..)| (phase, rank, draw));

    let mut end = 0;
    for run in order.chunk_by(|a, b| (a.3, a.4) == (b.3, b.4)) {
        let ((.., draw, pair, mirrored), start) = (run[0], end);
        end += run.len() as u32;
        groups.push(FrozenGroup { pair, mirrored, instances: start..end });
        values.include(stride_of(draw), end as usize);
    }

    let values_start = draws.len() * size_of::<GpuInstance>();
    bytes.resize(values_start + values.bytes(), 0);
    let (instances, arrays) = bytes.split_at_mut(values_start);
    for (number, &(_, _, draw, ..)) in order.iter().enumerate() {
        let instance = draws.gpu_instance(draw as usize);
        let instance = bytemuck::bytes_of(&instance);
        instances[number * instance.len()..][..instance.len()].copy_from_slice(instance);
        let stride = stride_of(draw);
        if let Some(own) = draws.values_of(draw, stride) {
            arrays[values.start(stride) + number * stride..][..stride].copy_from_slice(own);
        }
    }
    layout.draw_lines.copy(0, &draws.lines, order.iter().map(|it| it.2 as usize));
    layout.draws = draws.len();
    meshes
}

fn freeze_sprites(list: &SpriteList, layout: &mut FrozenLayout, bytes: &mut Vec<u8>) {
    (layout.sprites, layout.sprites_start) = (list.records.len(), bytes.len());
    layout.tables.clone_from(&list.tables);
    let mut order = Vec::from_iter(0..list.records.len());
    order.sort_by_key(|&sprite| list.records[sprite].layer);
    layout.sprite_lines.copy(0, &list.lines, order.iter().copied());

    let (mut lowest, mut highest) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for (record, number) in order.into_iter().map(|it| &list.records[it]).zip(0..) {
        let (material, runs) = (&list.materials[record.material as usize], &mut layout.sprite_runs);
        let shading = loop {
            if let Some((_, run)) = runs.last_mut().filter(|(layer, _)| *layer == record.layer)
                && let Some(shading) = material.join(run, 0, None)
            {
                run.sprites.end += 1;
                break shading;
            }
            runs.push((record.layer, material.begin_run(number, false)));
        };
        bytes.extend_from_slice(bytemuck::bytes_of(&SpriteInstance { quad: record.quad, shading }));

        let Quad { corner, edges, .. } = record.quad;
        let (corner, [right, down]) = (Vec2::from(corner), edges.map(Vec2::from));
        for point in [corner, corner + right, corner + down, corner + right + down] {
            if point.is_finite() {
                (lowest, highest) = (lowest.min(point), highest.max(point));
            }
        }
    }
    layout.sprite_bounds = [lowest, highest];
}
