//! Puts each view's sprites in order, by layer and then as submitted, and cuts that into batches.

use std::ops::Range;

use super::Records;
use crate::renderer::data::{EffectRecord, Filter, Footprint, Rect, Region, Shading, SpriteRun};
use crate::renderer::frame::{FrozenDraw, Snapshot, SnapshotView};

#[derive(Debug, Default)]
pub(crate) struct SpritePlan {
    /// For each of the snapshot's views, its batches.
    pub views: Vec<Range<usize>>,
    pub batches: Vec<SpriteBatch>,
    /// Each sprite's index in the snapshot, and its shading within its batch.
    pub order: Vec<(u32, Shading)>,
    /// For each look, the last batch that had it, counted from 1, and its shading there.
    placed: Vec<(usize, Shading)>,
    /// A view's layers and indices, for sorting.
    keys: Vec<(i32, u32)>,
    /// A view's frozen runs: where each goes among those keys, its queue, and its number there.
    frozen: Vec<((i32, u32), usize, usize)>,
}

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
struct Sources<'a> {
    snapshot: &'a Snapshot,
    view: &'a SnapshotView,
    records: Records<'a>,
}

impl Sources<'_> {
    fn batch(&self, run: SpriteRun, clip: Option<Rect>, frozen: Option<usize>) -> SpriteBatch {
        let effect =
            self.records.effects[run.effect.unwrap_or(self.snapshot.sprite_effect) as usize];
        let scissor = self.view.camera_2d.scissor(clip, self.view.constants.viewport());
        SpriteBatch { run, effect, scissor, frozen }
    }

    fn is_nearest(&self) -> bool {
        self.view.camera_2d.filter == Filter::Nearest
    }

    fn may_see(&self, frozen: &FrozenDraw) -> bool {
        let [left_top, right_bottom] =
            self.view.camera_2d.visible(self.view.constants.viewport()).corners();
        let [lowest, highest] = frozen.layout().sprite_bounds;
        !(lowest.cmpgt(right_bottom) | highest.cmplt(left_top)).any()
    }
}

impl SpritePlan {
    pub(super) fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        self.views.clear();
        self.batches.clear();
        self.order.clear();
        self.placed.clear();
        self.placed.resize(snapshot.sprites.looks.len(), (0, Shading::default()));

        for (number, view) in snapshot.views.iter().enumerate() {
            let (sources, first) = (Sources { snapshot, view, records }, self.batches.len());
            self.sort(number, sources);
            let mut done = 0;
            for index in 0..self.frozen.len() {
                let (key, queue, run) = self.frozen[index];
                let stop = self.keys.partition_point(|&other| other < key);
                self.place(std::mem::replace(&mut done, stop)..stop, sources);

                let frozen = &snapshot.frozen[queue];
                let mut run = frozen.layout().sprite_runs[run].1.clone();
                run.needs.filtering &= !sources.is_nearest();
                let clip = frozen.clip.into_iter().chain(run.clip).reduce(Rect::intersection);
                self.batches.push(sources.batch(run, clip, Some(queue)));
            }
            self.place(done..self.keys.len(), sources);
            self.views.push(first..self.batches.len());
        }
    }

    /// No two keys are equal, so the sorts are stable. They are one pass when all is in order.
    fn sort(&mut self, view: usize, sources: Sources) {
        let (snapshot, range) = (sources.snapshot, sources.snapshot.sprite_range(view));
        let layers = snapshot.sprites.records[range.clone()].iter().map(|it| it.layer);
        self.keys.clear();
        self.keys.extend(layers.zip(range.start as u32..));
        self.keys.sort_unstable();

        self.frozen.clear();
        for queue in snapshot.frozen_range(view) {
            let frozen = &snapshot.frozen[queue];
            let runs = &frozen.layout().sprite_runs;
            if !runs.is_empty() && sources.may_see(frozen) {
                let key = |(run, &(layer, _))| ((layer, frozen.sprites_before), queue, run);
                self.frozen.extend(runs.iter().enumerate().map(key));
            }
        }
        self.frozen.sort_unstable();
    }

    /// Makes new batches of some of the keys.
    fn place(&mut self, keys: Range<usize>, sources: Sources) {
        let Self { batches, order, placed, .. } = self;
        let (list, first) = (&sources.snapshot.sprites, batches.len());
        let flags = if sources.is_nearest() { Shading::NEAREST } else { 0 };
        for &(_, sprite) in &self.keys[keys] {
            let number = list.records[sprite as usize].look as usize;
            while batches.len() == first || placed[number].0 != batches.len() {
                let look = &list.looks[number];
                match batches[first..].last_mut().and_then(|last| look.join(&mut last.run, flags)) {
                    Some(shading) => placed[number] = (batches.len(), shading),
                    None => batches.push(sources.batch(
                        look.begin_run(order.len() as u32),
                        look.clip,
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

    pub(super) fn footprint(&self) -> Footprint {
        Footprint::of(&self.views)
            + Footprint::of(&self.batches)
            + Footprint::of(&self.order)
            + Footprint::of(&self.placed)
            + Footprint::of(&self.keys)
            + Footprint::of(&self.frozen)
    }
}
