//! Puts each view's sprites in order, by layer and then as submitted, and cuts that into batches.
//! A batch ends only at another effect, another clip, or a ninth texture.

use std::ops::Range;

use super::Records;
use crate::renderer::data::{
    EffectRecord, Filter, Footprint, Rect, Region, SPRITE_SLOTS, Shading, SpriteNeeds,
};
use crate::renderer::frame::{Look, Snapshot, SnapshotView};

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
}

/// One instanced draw.
#[derive(Clone, Debug)]
pub(crate) struct SpriteBatch {
    pub effect: EffectRecord,
    effect_slot: u32,
    clip: Option<Rect>,
    /// Within the view's viewport.
    pub scissor: Region,
    /// Slots of the store.
    pub textures: [Option<u32>; SPRITE_SLOTS],
    pub needs: SpriteNeeds,
    /// Its part of `order`.
    pub sprites: Range<u32>,
}

impl SpritePlan {
    pub(super) fn plan(&mut self, snapshot: &Snapshot, records: Records<'_>) {
        let list = &snapshot.sprites;
        self.views.clear();
        self.batches.clear();
        self.order.clear();
        self.placed.clear();
        self.placed.resize(list.looks.len(), (0, Shading::default()));

        let mut keys = std::mem::take(&mut self.keys);
        for (number, view) in snapshot.views.iter().enumerate() {
            let range = snapshot.sprite_range(number);
            keys.clear();
            keys.extend(
                list.records[range.clone()].iter().map(|it| it.layer).zip(range.start as u32..),
            );
            // No two keys are equal, so this is stable. It is one pass when they are in order.
            keys.sort_unstable();

            let first = self.batches.len();
            for &(_, sprite) in &keys {
                let look = list.records[sprite as usize].look as usize;
                if self.batches.len() == first || self.placed[look].0 != self.batches.len() {
                    let shading = self.place(&list.looks[look], (view, first), snapshot, records);
                    self.placed[look] = (self.batches.len(), shading);
                }
                self.order.push((sprite, self.placed[look].1));
            }
            // Each batch runs up to where the next begins.
            let mut end = self.order.len() as u32;
            for batch in self.batches[first..].iter_mut().rev() {
                batch.sprites.end = std::mem::replace(&mut end, batch.sprites.start);
            }
            self.views.push(first..self.batches.len());
        }
        self.keys = keys;
    }

    /// Fits a look into the view's last batch, or else into a new one.
    fn place(
        &mut self,
        look: &Look,
        (view, first_batch): (&SnapshotView, usize),
        snapshot: &Snapshot,
        records: Records<'_>,
    ) -> Shading {
        let effect_slot = look.effect.as_ref().map_or(snapshot.sprite_effect, |it| it.block().slot);
        let last = self.batches[first_batch..].last_mut();
        let last = last.filter(|last| (last.effect_slot, last.clip) == (effect_slot, look.clip));
        let slots = last.and_then(|last| last.admit(look)).unwrap_or_else(|| {
            let next = self.order.len() as u32;
            let mut batch = SpriteBatch {
                effect: records.effects[effect_slot as usize],
                effect_slot,
                clip: look.clip,
                scissor: view.camera_2d.scissor(look.clip, view.constants.viewport()),
                textures: [None; SPRITE_SLOTS],
                needs: SpriteNeeds::default(),
                sprites: next..next,
            };
            let slots = batch.admit(look).expect("an empty batch has room");
            self.batches.push(batch);
            slots
        });
        let nearest = if view.camera_2d.filter == Filter::Nearest { Shading::NEAREST } else { 0 };
        let shading = Shading { slots, flags: look.shading.flags | nearest, ..look.shading };
        self.batches.last_mut().expect("it was just placed in one").needs.add(shading);
        shading
    }

    pub(super) fn footprint(&self) -> Footprint {
        Footprint::of(&self.views)
            + Footprint::of(&self.batches)
            + Footprint::of(&self.order)
            + Footprint::of(&self.placed)
            + Footprint::of(&self.keys)
    }
}

impl SpriteBatch {
    /// Where the look's textures are among the batch's, if there is room for them.
    fn admit(&mut self, look: &Look) -> Option<[u8; 2]> {
        let mut slots = [0; 2];
        for (slot, texture) in slots.iter_mut().zip(look.textures.iter().flatten()) {
            let wanted = Some(texture.block().slot);
            let place = self.textures.iter().position(|&it| it == wanted || it.is_none())?;
            (self.textures[place], *slot) = (wanted, place as u8);
        }
        Some(slots)
    }
}
