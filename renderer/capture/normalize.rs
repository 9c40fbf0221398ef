//! Makes a capture's contents into calls that a frame accepts, with the picture that they stand for.
//! A live call may be stricter than the one that a file was written from, and must not lock it out.

use super::errors::error;
use super::format::{Contents, Draw, Effect, Items, Settings, SpriteMaterial, Texture, View};
use crate::renderer::data::Blend;
use crate::renderer::error::{Result, limits};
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
        self.move_ordered_draws()?;
        self.leave_out_feedback()
    }

    /// A frozen queue's draws that are not opaque join each view that it is drawn in, as they do in a frame. Format 1
    /// has them in the queue.
    fn move_ordered_draws(&mut self) -> Result<()> {
        let is_ordered = |draw: &mut Draw| {
            let Effect { state, blend, details, .. } = &self.effects[draw.effect as usize];
            let mut blends =
                details.iter().flat_map(|it| it.blends.iter().flatten()).chain([blend]);
            Phase::of(&(*state).into(), blends.any(|it| it.0 != Blend::Opaque)) != Phase::Opaque
        };
        let ordered = Vec::from_iter(
            self.queues
                .iter_mut()
                .map(|it| Vec::from_iter(it.items.draws.extract_if(.., is_ordered))),
        );
        let marks = self.views.iter().flat_map(|it| &it.frozen);
        let copies =
            marks.map(|it| ordered[it.queue as usize].len()).fold(0, usize::saturating_add);
        if copies > limits::MAX_CAPTURE_BYTES / size_of::<Draw>() {
            return Err(error(
                "its frozen queues are drawn too often for their blended draws to be sorted",
            ));
        }
        for View { items, frozen, runs, .. } in self.views.iter_mut().filter(|_| copies > 0) {
            let (mut own, mut taken, mut added) =
                (std::mem::take(&mut items.draws).into_iter(), 0, vec![0]);
            for mark in frozen {
                items.draws.extend(own.by_ref().take((mark.draws_before - taken) as usize));
                taken = std::mem::replace(&mut mark.draws_before, items.draws.len() as u32);
                items.draws.extend_from_slice(&ordered[mark.queue as usize]);
                added.push(items.draws.len() as u32 - taken);
            }
            items.draws.extend(own);
            runs.iter_mut().for_each(|it| it.starts[0] += added[it.starts[2] as usize]);
        }
        Ok(())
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
