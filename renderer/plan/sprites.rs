//! Puts each view's sprites in order, by layer and then as submitted, and cuts that into batches.

use std::ops::Range;

use glam::Vec2;

use crate::renderer::frame::{Objects, SceneDraw, Snapshot, SnapshotView};
use crate::renderer::math::{Filter, Rect, Region};
use crate::renderer::records::{EffectRecord, Phases, Records, Shading, SpriteRecord, SpriteRun};
use crate::renderer::util::footprint;

#[derive(Debug, Default)]
pub(crate) struct SpritePlan {
    /// For each of the snapshot's views, its batches.
    pub views: Vec<Range<usize>>,
    pub batches: Vec<SpriteBatch>,
    /// What the batches draw, in order.
    pub order: Vec<PlacedSprites>,
    /// How many sprites that is.
    pub count: u32,
    /// For each material, the last batch that had it, counted from 1, and its shading there.
    placed: Vec<(usize, Shading)>,
    /// A view's sprites, for sorting.
    keys: Vec<Stretch>,
    /// A view's frozen runs: where each goes among those keys, its queue, and its number there.
    frozen: Vec<((i32, u32), usize, usize)>,
}
footprint!(SpritePlan: views, batches, order, placed, keys, frozen);

/// Neighbours in the snapshot with one layer and one material, as the glyphs of a text are. They are planned as one.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// The layer, and the first one's index.
    key: (i32, u32),
    count: u32,
    material: u32,
}

/// The same, with their shading within their batch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedSprites {
    first: u32,
    count: u32,
    pub shading: Shading,
}

impl PlacedSprites {
    /// In the snapshot.
    pub fn indices(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// One instanced draw.
#[derive(Clone, Debug)]
pub(crate) struct SpriteBatch {
    /// Its sprites are counted through `order`, unless they are frozen.
    pub run: SpriteRun,
    /// Its first entry there.
    first_placed: usize,
    pub effect: EffectRecord,
    /// Within the view's viewport.
    pub scissor: Region,
    /// What is added to its sprites' positions.
    pub offset: Vec2,
    /// Before that, the clip that a scissor cannot make, since the camera is turned.
    pub turned_clip: Option<Rect>,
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
    fn batch(&self, mut run: SpriteRun, first_placed: usize, frozen: Option<usize>) -> SpriteBatch {
        let mut effect =
            self.records.effects[run.effect.unwrap_or(self.snapshot.sprite_effect) as usize];
        effect.bindings = effect.bindings.filter(|_| !run.is_indexed);
        let (camera, queue) = (self.view.camera_2d, frozen.map(|it| &self.snapshot.scenes[it]));
        let offset = queue.map_or(Vec2::ZERO, |it| it.offset);
        let clips = run
            .clip
            .map(|it| it.translated(offset))
            .into_iter()
            .chain(queue.and_then(|it| it.clip));
        let clip = clips.reduce(Rect::intersection);
        let scissor = match clip {
            Some(clip) if clip.width.min(clip.height) <= 0.0 => Region::default(),
            _ => camera.scissor(clip, self.view.constants.viewport()),
        };
        let turned_clip = clip.filter(|_| camera.rotation != 0.0).map(|it| it.translated(-offset));
        run.features.shapes |= turned_clip.is_some();
        run.features.is_srgb = camera.blends_in_srgb;
        SpriteBatch { run, first_placed, effect, scissor, offset, turned_clip, frozen }
    }

    fn is_nearest(&self) -> bool {
        self.view.camera_2d.filter == Filter::Nearest
    }

    fn intersects(&self, frozen: &SceneDraw) -> bool {
        let [left_top, right_bottom] =
            self.view.camera_2d.visible(self.view.constants.viewport()).corners();
        let [lowest, highest] = frozen.sprites().bounds.map(|it| it + frozen.offset);
        !(lowest.cmpgt(right_bottom) | highest.cmplt(left_top)).any()
    }
}

impl SpritePlan {
    pub(super) fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        self.views.clear();
        self.batches.clear();
        self.order.clear();
        self.count = 0;
        self.placed.clear();
        self.placed.resize(snapshot.sprites.materials.len(), (0, Shading::default()));

        for (number, view) in snapshot.views.iter().enumerate() {
            let (context, first) = (ViewContext { snapshot, view, records }, self.batches.len());
            self.sort(number, context);
            let mut done = 0;
            for index in 0..self.frozen.len() {
                let (key, queue, run) = self.frozen[index];
                let stop = self.keys.partition_point(|other| other.key < key);
                self.place(std::mem::replace(&mut done, stop)..stop, context);

                let frozen = &snapshot.scenes[queue];
                let mut run = frozen.sprites().runs[run].1.clone();
                run.features.filtering &= !context.is_nearest();
                self.batches.push(context.batch(run, 0, Some(queue)));
            }
            self.place(done..self.keys.len(), context);
            self.views.push(first..self.batches.len());
        }
    }

    /// The indices in the snapshot of a batch's sprites, unless they are frozen.
    pub fn indices_of(&self, batch: &SpriteBatch) -> impl Iterator<Item = usize> {
        self.order[batch.first_placed..]
            .iter()
            .flat_map(PlacedSprites::indices)
            .take(batch.run.sprites.len())
    }

    /// No two keys are equal, so the sorts are stable. They are one pass when all is in order.
    fn sort(&mut self, view: usize, context: ViewContext) {
        let (snapshot, lists) = (context.snapshot, context.snapshot.objects_of(view));
        let lists = lists.filter(|_| context.view.phases.meets(Phases::OVERLAY));
        self.keys.clear();
        for Objects { sprites, scenes, .. } in lists.clone() {
            // A frozen queue may have to go between two neighbours.
            let mut start = sprites.start;
            for end in snapshot.scenes[scenes]
                .iter()
                .map(|it| it.sprites_before as usize)
                .chain([sprites.end])
            {
                for alike in snapshot.sprites.records[start..end]
                    .chunk_by(|a, b| (a.layer, a.material) == (b.layer, b.material))
                {
                    let (SpriteRecord { layer, material, .. }, count) =
                        (alike[0], alike.len() as u32);
                    self.keys.push(Stretch { key: (layer, start as u32), count, material });
                    start += alike.len();
                }
            }
        }
        self.keys.sort_unstable_by_key(|it| it.key);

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
        let Self { batches, order, count, placed, .. } = self;
        let (list, first) = (&context.snapshot.sprites, batches.len());
        let flags = if context.is_nearest() { Shading::NEAREST } else { 0 };
        for &Stretch { key: (_, start), count: length, material } in &self.keys[keys] {
            let number = material as usize;
            while batches.len() == first || placed[number].0 != batches.len() {
                let material = &list.materials[number];
                let entries = context.records.sprite_entries.get(number).copied().flatten();
                match batches[first..]
                    .last_mut()
                    .and_then(|last| material.join(&mut last.run, flags, entries))
                {
                    Some(shading) => placed[number] = (batches.len(), shading),
                    None => batches.push(context.batch(
                        material.begin_run(*count, entries.is_some()),
                        order.len(),
                        None,
                    )),
                }
            }
            order.push(PlacedSprites { first: start, count: length, shading: placed[number].1 });
            *count += length;
        }
        // Each batch runs up to where the next begins.
        let mut end = *count;
        for SpriteBatch { run, .. } in batches[first..].iter_mut().rev() {
            run.sprites.end = std::mem::replace(&mut end, run.sprites.start);
        }
    }
}
