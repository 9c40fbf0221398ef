//! Makes a queue into a scene that cannot change. Its sprites are sorted once, into the bytes that the GPU will keep.

use std::panic::Location;

use glam::Vec2;

use super::{DrawQueue, SpriteList, check_owners};
use crate::renderer::error::{Error, Result};
use crate::renderer::records::{FrozenSprites, Quad, SpriteInstance};
use crate::renderer::resources::{FrozenQueue, Resources, Scene, SceneSource, SpriteHandles};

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
        self.make_scene(resources, true).map(FrozenQueue)
    }

    #[track_caller]
    pub(crate) fn make_scene(&mut self, resources: &Resources, is_frozen: bool) -> Result<Scene> {
        self.check(resources, Location::caller())?;
        let (sprites, bytes) = freeze_sprites(&self.sprites);
        let materials = self.sprites.materials.iter();
        let handles = SpriteHandles {
            effects: materials.clone().flat_map(|it| it.effect.clone()).collect(),
            textures: materials.flat_map(|it| it.textures.iter().flatten()).cloned().collect(),
        };
        let (keep_source, label) = (self.keep_source, self.label.clone());
        let layout = sprites.into();
        let source =
            SceneSource { is_frozen, sprites: bytes, layout, keep_source, label, ..<_>::default() };
        let scene = Scene::new(resources, source, handles)?;
        self.insert_draws(&scene)?;
        self.clear();
        Ok(scene)
    }

    #[track_caller]
    fn insert_draws(&self, scene: &Scene) -> Result<()> {
        let (draws, mut objects) = (&self.draws, scene.block().objects.lock());
        objects.reserve(draws.len());
        for draw in 0..draws.len() {
            let (Some(mesh), effect) = draws.handles(draw) else { continue };
            let values = draws.values_of(draw as u32, effect.value_bytes()).unwrap_or_default();
            let inserted = objects.insert(
                (mesh, effect),
                (draws.instance(draw), values),
                draws.lines.of(draw),
            );
            if let Err(cause) = inserted {
                return Err(Error::skipped(cause));
            }
        }
        objects.send_edits(&scene.block().owner, scene.slot())
    }

    /// Overrides [`Config::keep_sources`](crate::Config::keep_sources) for the sprites that are frozen from it.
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

fn freeze_sprites(list: &SpriteList) -> (FrozenSprites, Vec<u8>) {
    let (mut layout, mut bytes) =
        (FrozenSprites { count: list.records.len(), ..<_>::default() }, Vec::new());
    layout.tables.clone_from(&list.tables);
    let mut order = Vec::from_iter(0..list.records.len());
    order.sort_by_key(|&sprite| list.records[sprite].layer);
    layout.lines.copy(0, &list.lines, order.iter().copied());

    let (mut lowest, mut highest) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for (record, number) in order.into_iter().map(|it| &list.records[it]).zip(0..) {
        let (material, runs) = (&list.materials[record.material as usize], &mut layout.runs);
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
    layout.bounds = [lowest, highest];
    (layout, bytes)
}
