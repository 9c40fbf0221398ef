//! Puts each view's sprites in order, by layer and then as submitted, and cuts that into batches.

use std::ops::Range;

use crate::renderer::frame::{Objects, SceneDraw, Snapshot, SnapshotView};
use crate::renderer::math::{Filter, Rect, Region};
use crate::renderer::records::{EffectRecord, Phases, Records, Shading, SpriteRun};
use crate::renderer::util::footprint;

#[derive(Debug, Default)]
pub(crate) struct SpritePlan {
    /// For each of the snapshot's views, its batches.
    pub views: Vec<Range<usize>>,
    pub batches: Vec<SpriteBatch>,
    /// Each sprite's index in the snapshot, and its shading within its batch.
    pub order: Vec<(u32, Shading)>,
    /// For each material, the last batch that had it, counted from 1, and its shading there.
    placed: Vec<(usize, Shading)>,
    /// A view's layers and indices, for sorting.
    keys: Vec<(i32, u32)>,
    /// A view's frozen runs: where each goes among those keys, its queue, and its number there.
    frozen: Vec<((i32, u32), usize, usize)>,
}
footprint!(SpritePlan: views, batches, order, placed, keys, frozen);

/// One instanced draw.
#[derive(Clone, Debug)]
pub(crate) struct SpriteBatch {
    /// Its sprites are a part of `order`, unless they are frozen.
    pub run: SpriteRun,
    pub effect: EffectRecord,
    /// Within the view's viewport.
    pub scissor: Region,
    /// Which of the snapshot's frozen queues holds the sprites.
    pub frozen: Option<usize>,
}

/// What the batches of one view are made from.
#[derive(Clone, Copy)]
struct ViewContext<'a> {
    snapshot: &'a Snapshot,
    view: &'a SnapshotView,
    records: Records<'a>,
}

impl ViewContext<'_> {
    fn batch(&self, run: SpriteRun, clip: Option<Rect>, frozen: Option<usize>) -> SpriteBatch {
        let mut effect =
            self.records.effects[run.effect.unwrap_or(self.snapshot.sprite_effect) as usize];
        effect.bindings = effect.bindings.filter(|_| !run.is_indexed);
        let scissor = self.view.camera_2d.scissor(clip, self.view.constants.viewport());
        SpriteBatch { run, effect, scissor, frozen }
    }

    fn is_nearest(&self) -> bool {
        self.view.camera_2d.filter == Filter::Nearest
    }

    fn intersects(&self, frozen: &SceneDraw) -> bool {
        let [left_top, right_bottom] =
            self.view.camera_2d.visible(self.view.constants.viewport()).corners();
        let [lowest, highest] = frozen.sprites().bounds;
        !(lowest.cmpgt(right_bottom) | highest.cmplt(left_top)).any()
    }
}

impl SpritePlan {
    pub(super) fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        self.views.clear();
        self.batches.clear();
        self.order.clear();
        self.placed.clear();
        self.placed.resize(snapshot.sprites.materials.len(), (0, Shading::default()));

        for (number, view) in snapshot.views.iter().enumerate() {
            let (context, first) = (ViewContext { snapshot, view, records }, self.batches.len());
            self.sort(number, context);
            let mut done = 0;
            for index in 0..self.frozen.len() {
                let (key, queue, run) = self.frozen[index];
                let stop = self.keys.partition_point(|&other| other < key);
                self.place(std::mem::replace(&mut done, stop)..stop, context);

                let frozen = &snapshot.scenes[queue];
                let mut run = frozen.sprites().runs[run].1.clone();
                run.features.filtering &= !context.is_nearest();
                let clip = frozen.clip.into_iter().chain(run.clip).reduce(Rect::intersection);
                self.batches.push(context.batch(run, clip, Some(queue)));
            }
            self.place(done..self.keys.len(), context);
            self.views.push(first..self.batches.len());
        }
    }

    /// No two keys are equal, so the sorts are stable. They are one pass when all is in order.
    fn sort(&mut self, view: usize, context: ViewContext) {
        let (snapshot, lists) = (context.snapshot, context.snapshot.objects_of(view));
        let lists = lists.filter(|_| context.view.phases.meets(Phases::OVERLAY));
        self.keys.clear();
        for Objects { sprites, .. } in lists.clone() {
            let layers = snapshot.sprites.records[sprites.clone()].iter().map(|it| it.layer);
            self.keys.extend(layers.zip(sprites.start as u32..));
        }
        self.keys.sort_unstable();

        self.frozen.clear();
        for queue in lists.flat_map(|it| it.scenes) {
            let frozen = &snapshot.scenes[queue];
            let runs = &frozen.sprites().runs;
            if !runs.is_empty() && context.intersects(frozen) {
                let key = |(run, &(layer, _))| ((layer, frozen.sprites_before), queue, run);
                self.frozen.extend(runs.iter().enumerate().map(key));
            }
        }
        self.frozen.sort_unstable();
    }

    /// Makes new batches of some of the keys.
    fn place(&mut self, keys: Range<usize>, context: ViewContext) {
        let Self { batches, order, placed, .. } = self;
        let (list, first) = (&context.snapshot.sprites, batches.len());
        let flags = if context.is_nearest() { Shading::NEAREST } else { 0 };
        for &(_, sprite) in &self.keys[keys] {
            let number = list.records[sprite as usize].material as usize;
            while batches.len() == first || placed[number].0 != batches.len() {
                let material = &list.materials[number];
                let entries = context.records.sprite_entries.get(number).copied().flatten();
                match batches[first..]
                    .last_mut()
                    .and_then(|last| material.join(&mut last.run, flags, entries))
                {
                    Some(shading) => placed[number] = (batches.len(), shading),
                    None => batches.push(context.batch(
                        material.begin_run(order.len() as u32, entries.is_some()),
                        material.clip,
                        None,
                    )),
                }
            }
            order.push((sprite, placed[number].1));
        }
        // Each batch runs up to where the next begins.
        let mut end = order.len() as u32;
        for SpriteBatch { run, .. } in batches[first..].iter_mut().rev() {
            run.sprites.end = std::mem::replace(&mut end, run.sprites.start);
        }
    }
}
