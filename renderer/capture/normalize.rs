//! Makes a capture's contents into calls that a frame accepts, with the picture that they stand for.
//! A live call may be stricter than the one that a file was written from, and must not lock it out.

use super::format::{Contents, Effect, Items, Queue, Settings, SpriteMaterial, Texture, View};
use crate::renderer::data::Blend;
use crate::renderer::error::Result;
use crate::renderer::records::Phase;

impl Contents {
    /// Its references must have been checked.
    pub(super) fn normalize(&mut self) -> Result<()> {
        let frozen = self.views.iter_mut().flat_map(|it| &mut it.frozen).map(|it| &mut it.clip);
        for [_, _, width, height] in
            self.materials.iter_mut().map(|it| &mut it.clip).chain(frozen).flatten()
        {
            (*width, *height) = (width.max(0.0), height.max(0.0));
        }
        // `explain` finds a frozen draw by its place in the order.
        for Queue { items, .. } in &mut self.queues {
            items.draws.sort_by_key(|draw| {
                let Effect { state, blend, details, .. } = &self.effects[draw.effect as usize];
                let mut blends =
                    details.iter().flat_map(|it| it.blends.iter().flatten()).chain([blend]);
                Phase::of(&(*state).into(), blends.any(|it| it.0 != Blend::Opaque))
            });
        }
        self.leave_out_feedback()
    }

    /// An effect can be given its view's own target after its draws. The frame then leaves those out.
    fn leave_out_feedback(&mut self) -> Result<()> {
        let has_feedback = |view: &View| {
            !view.settings.is_window()
                && self.sampled_in(view).any(|it| view.settings.draws_into(&self.textures, it))
        };
        if !self.views.iter().any(has_feedback) {
            return Ok(());
        }
        self.unshare()?;
        let Self { views, queues, effects, materials, textures, .. } = self;
        for View { settings, items, frozen, .. } in
            views.iter_mut().filter(|it| !it.settings.is_window())
        {
            let filter = Filter { effects, materials, textures, view: settings };
            for mark in frozen {
                let before = [mark.draws_before, mark.sprites_before].map(|it| it as usize);
                let [draws, sprites] = filter.left_out(items, before);
                (mark.draws_before, mark.sprites_before) =
                    (mark.draws_before - draws, mark.sprites_before - sprites);
                // Other views may draw all of the queue.
                if filter.left_out(&queues[mark.queue as usize].items, [usize::MAX; 2]) != [0; 2] {
                    let mut copy = queues[mark.queue as usize].clone();
                    filter.apply(&mut copy.items);
                    mark.queue = queues.len() as u32;
                    queues.push(copy);
                }
            }
            filter.apply(items);
        }
        Ok(())
    }
}

struct Filter<'a> {
    effects: &'a [Effect],
    materials: &'a [SpriteMaterial],
    textures: &'a [Texture],
    view: &'a Settings,
}

impl Filter<'_> {
    fn keeps(&self, effect: Option<u32>) -> bool {
        let mut sampled =
            effect.iter().flat_map(|&it| self.effects[it as usize].sampled_in(self.view));
        sampled.all(|it| !self.view.draws_into(self.textures, it))
    }

    /// Among so many of the first draws, and of the first sprites.
    fn left_out(&self, items: &Items, [draws, sprites]: [usize; 2]) -> [u32; 2] {
        let draws = items.draws.iter().take(draws).filter(|it| !self.keeps(Some(it.effect)));
        let sprites = items.sprites.iter().take(sprites);
        let sprites = sprites.filter(|it| !self.keeps(self.materials[it.material as usize].effect));
        [draws.count() as u32, sprites.count() as u32]
    }

    fn apply(&self, items: &mut Items) {
        items.draws.retain(|it| self.keeps(Some(it.effect)));
        items.sprites.retain(|it| self.keeps(self.materials[it.material as usize].effect));
    }
}
