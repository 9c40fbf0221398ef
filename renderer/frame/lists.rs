//! One submission for many views: lists of what was submitted, and the layers that views pick from them.

use std::ops::Range;

use super::{Check, Frame, Snapshot, check_frozen, check_material};
use crate::renderer::error::{DrawError, limits};

/// Names some of a frame's draws, sprites and frozen queues, so that other views can draw them too. It
/// comes from [`Frame::list`], and lasts for that frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListId {
    frame: u64,
    first_run: u32,
    end_run: u32,
}

impl Frame {
    /// Names all that has been submitted in the current view so far, for [`draw_list`](Self::draw_list).
    pub fn list(&mut self) -> ListId {
        let end_run = self.snapshot.split_run();
        self.list_of(self.open_view.first_run..end_run)
    }

    pub(crate) fn list_of(&self, runs: Range<u32>) -> ListId {
        ListId { frame: self.serial, first_run: runs.start, end_run: runs.end }
    }

    /// Makes the current view draw a list too, with its own camera, lights, culling and
    /// [layers](crate::View::layers). Nothing is copied.
    ///
    /// A view draws each object once, and orders it by when it was submitted.
    ///
    /// ```no_run
    /// # use twinframe::prelude::*;
    /// # fn draw(frame: &mut Frame, world: &Model, shadow_map: &Texture, sun: Camera) {
    /// frame.draw_model(world, Transform::IDENTITY);
    /// let list = frame.list();
    /// frame.begin_view(View::new().depth_target(shadow_map).camera(sun));
    /// frame.draw_list(list);
    /// # }
    /// ```
    #[track_caller]
    pub fn draw_list(&mut self, list: ListId) {
        match self.check_list(list) {
            Ok(()) => self.snapshot.add_to_view(list.first_run..list.end_run),
            Err(cause) => self.report(cause),
        }
    }

    /// Puts the draws, sprites and frozen queues that follow in the layers whose bits are set. A view
    /// draws those that share a bit with its own [mask](crate::View::layers). Each view starts with 1.
    ///
    /// These layers have nothing to do with [the order of sprites](crate::SpriteDraw::layer).
    pub fn set_layers(&mut self, mask: u32) {
        self.snapshot.set_layers(mask);
    }

    fn check_list(&mut self, ListId { frame, first_run, end_run }: ListId) -> Check {
        if frame != self.serial {
            return Err(DrawError::StaleList);
        }
        if self.samples_own_target(first_run..end_run) {
            return Err(DrawError::SamplesOwnTarget);
        }
        let all = self.snapshot.objects(first_run..end_run);
        let listed = self.listed + all.draws.len() + all.sprites.len() + all.frozen.len();
        if listed > limits::MAX_LISTED {
            return Err(DrawError::TooManyListed);
        }
        self.listed = listed;
        Ok(())
    }

    fn samples_own_target(&self, runs: Range<u32>) -> bool {
        let (view, Snapshot { draws, sprites, frozen, .. }) = (self.view(), &self.snapshot);
        if view.targets.is_window() {
            return false;
        }
        let effect = |it: usize| view.targets.is_sampled_by(&draws.effects.handles[it]);
        let material = |it: usize| {
            check_material(&sprites.materials[it], &self.resources, &view.targets).is_err()
        };
        // There are far fewer of these than there are objects.
        let any_effect = (0..draws.effects.handles.len()).any(effect);
        let any_material = (0..sprites.materials.len()).any(material);
        self.snapshot.objects_in(runs, view.layers).any(|all| {
            any_effect && draws.records[all.draws].iter().any(|it| effect(it.effect as usize))
                || any_material
                    && sprites.records[all.sprites].iter().any(|it| material(it.material as usize))
                || frozen[all.frozen]
                    .iter()
                    .any(|it| check_frozen(&it.queue, &view.targets).is_err())
        })
    }
}
