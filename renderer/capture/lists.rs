//! What each view of a capture draws: its lists and then its own objects, as far as they are in its layers.

use std::ops::Range;

use super::errors::error;
use super::format::{Contents, Draw, FrozenDraw, Items, List, Run, Settings, Sprite, View};
use crate::renderer::error::{DrawError, Result, limits};

/// The objects of one run.
pub(super) struct RunItems<'a> {
    pub draws: &'a [Draw],
    pub sprites: &'a [Sprite],
    pub frozen: &'a [FrozenDraw],
    pub run: Run,
}

impl View {
    pub(super) fn run_count(&self) -> u32 {
        self.runs.len().max(1) as u32
    }

    pub(super) fn runs(&self, numbers: Range<u32>) -> impl Iterator<Item = RunItems<'_>> {
        numbers.map(|number| {
            let run = self.runs.get(number as usize).copied().unwrap_or(Run::FIRST);
            let end = self.starts(number + 1);
            let [draws, sprites, frozen] =
                [0, 1, 2].map(|n| run.starts[n] as usize..end[n] as usize);
            let Items { draws: all_draws, sprites: all_sprites } = &self.items;
            RunItems {
                draws: &all_draws[draws],
                sprites: &all_sprites[sprites],
                frozen: &self.frozen[frozen],
                run,
            }
        })
    }

    /// Those of a run, or of the one past the last.
    fn starts(&self, run: u32) -> [u32; 3] {
        let missing = if run == 0 { Run::FIRST.starts } else { self.lengths() };
        self.runs.get(run as usize).map_or(missing, |it| it.starts)
    }

    fn lengths(&self) -> [u32; 3] {
        [self.items.draws.len(), self.items.sprites.len(), self.frozen.len()].map(|it| it as u32)
    }

    /// Whether its runs and its frozen queues each lie within it, in order.
    fn is_in_order(&self) -> bool {
        let starts = self.runs.iter().map(|it| it.starts).chain([self.lengths()]);
        let is_before = |a: &[u32; 3], b: &[u32; 3]| (0..3).all(|n| a[n] <= b[n]);
        self.runs.first().is_none_or(|it| it.starts == [0; 3])
            && starts.is_sorted_by(is_before)
            && self.runs(0..self.run_count()).all(|RunItems { draws, sprites, frozen, run }| {
                let [first_draw, first_sprite, _] = run.starts;
                let end = [first_draw + draws.len() as u32, first_sprite + sprites.len() as u32, 0];
                let marks = frozen.iter().map(|it| [it.draws_before, it.sprites_before, 0]);
                [[first_draw, first_sprite, 0]]
                    .into_iter()
                    .chain(marks)
                    .chain([end])
                    .is_sorted_by(is_before)
            })
    }
}

impl Contents {
    /// Once this has passed, the rest of this module may be used.
    pub(super) fn check_lists(&self) -> Result<()> {
        for (number, view) in self.views.iter().enumerate() {
            if !view.is_in_order() {
                return Err(error("its frozen queues or its runs are out of order"));
            }
            let exists = |it: &List| {
                let owner = self.views[..number].get(it.view as usize);
                owner.is_some_and(|owner| {
                    it.runs[0] <= it.runs[1] && it.runs[1] <= owner.run_count()
                })
            };
            let is_before = |a: &List, b: &List| (a.view, a.runs[1]) <= (b.view, b.runs[0]);
            if !view.lists.iter().all(exists) || !view.lists.is_sorted_by(is_before) {
                return Err(error("a view's lists are not runs of earlier views, in order"));
            }
        }
        if self.listed() > limits::MAX_LISTED {
            return Err(error(DrawError::TooManyListed.to_string()));
        }
        Ok(())
    }

    /// What its lists count for, as in a frame.
    fn listed(&self) -> usize {
        let counts = self.views.iter().flat_map(|it| &it.lists).map(|&List { view, runs }| {
            let [start, end] = runs.map(|run| self.views[view as usize].starts(run));
            (0..3).map(|n| end[n] - start[n]).sum::<u32>().max(runs[1] - runs[0]) as usize
        });
        counts.fold(0, usize::saturating_add)
    }

    fn runs_of<'a>(&'a self, view: &'a View) -> impl Iterator<Item = RunItems<'a>> {
        let lists =
            view.lists.iter().map(|it| (&self.views[it.view as usize], it.runs[0]..it.runs[1]));
        let runs =
            lists.chain([(view, 0..view.run_count())]).flat_map(|(owner, runs)| owner.runs(runs));
        runs.filter(|it| it.run.layers & view.settings.layers.unwrap_or(u32::MAX) != 0)
    }

    /// Those of its frozen queues too.
    pub(super) fn items_of<'a>(
        &'a self,
        view: &'a View,
    ) -> impl Iterator<Item = (&'a [Draw], &'a [Sprite])> {
        self.runs_of(view).flat_map(|RunItems { draws, sprites, frozen, .. }| {
            let queues = frozen.iter().map(|it| &self.queues[it.queue as usize].items);
            queues.map(|it| (&it.draws[..], &it.sprites[..])).chain([(draws, sprites)])
        })
    }

    /// Gives each view a copy of what it draws, and nothing else.
    pub(super) fn unshare(&mut self) -> Result<()> {
        if self.listed() > limits::MAX_CAPTURE_BYTES / size_of::<Draw>().max(size_of::<Sprite>()) {
            return Err(error(
                "a view samples its own target, and its lists are too long to be copied without that",
            ));
        }
        let copy = |view: &View| {
            let (mut items, mut frozen) = (Items::default(), Vec::new());
            for it in self.runs_of(view) {
                frozen.extend(it.frozen.iter().map(|mark| FrozenDraw {
                    draws_before: items.draws.len() as u32 + mark.draws_before - it.run.starts[0],
                    sprites_before: items.sprites.len() as u32 + mark.sprites_before
                        - it.run.starts[1],
                    ..*mark
                }));
                items.draws.extend_from_slice(it.draws);
                items.sprites.extend_from_slice(it.sprites);
            }
            let settings = Settings { layers: None, ..view.settings.clone() };
            View {
                settings,
                items,
                frozen,
                runs: Vec::new(),
                lists: Vec::new(),
                passes: view.passes.clone(),
            }
        };
        self.views = self.views.iter().map(copy).collect();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first view has 2^16 frozen queues, and so many others each draw these runs of it.
    fn contents(views: usize, runs: [u32; 2]) -> Contents {
        let mark = FrozenDraw {
            has_occlusion_culling: false,
            queue: 0,
            draws_before: 0,
            sprites_before: 0,
            offset: [0.0; 2],
            clip: None,
        };
        let first = View { frozen: vec![mark; 1 << 16], ..View::default() };
        let other = View { lists: vec![List { view: 0, runs }], ..View::default() };
        Contents { views: [vec![first], vec![other; views]].concat(), ..Contents::default() }
    }

    #[test]
    fn lists_that_are_missing_or_would_take_too_much_are_refused_before_they_are_copied() {
        let refusal = |result: Result<()>| result.unwrap_err().to_string();
        for runs in [[1, 0], [0, 2], [0, u32::MAX]] {
            assert!(refusal(contents(1, runs).check_lists()).contains("not runs of earlier views"));
        }
        assert!(refusal(contents(1025, [0, 1]).check_lists()).contains("67108864 objects"));
        contents(1024, [0, 1]).check_lists().unwrap();
        assert!(refusal(contents(1024, [0, 1]).unshare()).contains("too long to be copied"));
    }
}
