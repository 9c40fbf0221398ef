//! One submission for many views: lists of what was submitted, and the layers that views pick from them.

use std::ops::Range;
use std::panic::Location;

use super::{Frame, ListCall, Snapshot, check_material, check_scene};
use crate::renderer::error::{DrawError, Error, limits};

/// Names some of a frame's draws, sprites, scenes and frozen queues, so that other views can draw them too. It
/// comes from [`Frame::make_list`], and lasts for that frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListId {
    frame: u64,
    first_run: u32,
    end_run: u32,
}

impl Frame {
    /// Names all that has been submitted in the current view so far, for [`draw_list`](Self::draw_list).
    pub fn make_list(&mut self) -> ListId {
        let end_run = self.snapshot.split_run();
        self.list_of(self.open_view.first_run..end_run)
    }

    pub(crate) fn list_of(&self, runs: Range<u32>) -> ListId {
        ListId { frame: self.serial, first_run: runs.start, end_run: runs.end }
    }

    /// Makes the current view draw a list too, with its own camera, lights, culling and
    /// [layers](crate::View::layers). Nothing is copied.
    ///
    /// Under one camera a view draws each object once, and orders it by when it was submitted.
    ///
    /// ```no_run
    /// # use twinframe::prelude::*;
    /// # fn draw(frame: &mut Frame, world: &Model, shadow_map: &Texture, sun: Camera) {
    /// frame.draw_model(world, Transform::IDENTITY);
    /// let list = frame.make_list();
    /// frame.begin_view(View::new().depth_target(shadow_map).camera(sun));
    /// frame.draw_list(list);
    /// # }
    /// ```
    #[track_caller]
    pub fn draw_list(&mut self, list: ListId) {
        if list.frame != self.serial {
            return self.report_error(DrawError::StaleList);
        }
        let (runs, view) = (list.first_run..list.end_run, self.snapshot.views.len() - 1);
        let all = self.snapshot.objects(runs.clone());
        let listed =
            self.listed + runs.len().max(all.draws.len() + all.sprites.len() + all.scenes.len());
        if listed > limits::MAX_LISTED {
            return self.report_error(DrawError::TooManyListed);
        }
        self.listed = listed;
        if !self.view().targets.is_window() {
            self.snapshot.list_calls.push(ListCall {
                view,
                runs: runs.clone(),
                at: Location::caller(),
            });
        }
        self.snapshot.add_to_view(view, runs);
    }

    /// Puts the draws, sprites, scenes and frozen queues that follow in the layers whose bits are set. A view
    /// draws those that share a bit with its own [mask](crate::View::layers). Each view starts with 1.
    ///
    /// These layers have nothing to do with [the order of sprites](crate::SpriteDraw::layer).
    pub fn set_layers(&mut self, mask: u32) {
        self.snapshot.set_layers(mask);
    }

    /// Takes out each list that would sample its view's target. Only at the end of the frame is it known which
    /// textures its draws have.
    pub(super) fn skip_feedback(&mut self) {
        let calls = std::mem::take(&mut self.snapshot.list_calls);
        for calls in calls.chunk_by(|a, b| a.view == b.view) {
            let is_skipped = self.feedback_test(calls[0].view);
            let Some(&ListCall { view, at, .. }) = calls.iter().find(|it| is_skipped(it)) else {
                continue;
            };
            let kept = Vec::from_iter(calls.iter().filter(|it| !is_skipped(it)));
            drop(is_skipped);
            self.snapshot.remove_lists(view);
            kept.into_iter().for_each(|it| self.snapshot.add_to_view(view, it.runs.clone()));
            self.first_error.get_or_insert(Error::Draw {
                cause: DrawError::SamplesOwnTarget,
                at,
                label: None,
            });
        }
        self.snapshot.list_calls = calls;
    }

    fn feedback_test(&self, view: usize) -> impl Fn(&ListCall) -> bool {
        let Snapshot { views, draws, sprites, scenes, .. } = &self.snapshot;
        let view = &views[view];
        let effect = |it: usize| view.targets.is_sampled_by(&draws.effects.handles[it]);
        let material = |it: usize| {
            let setup = view.setup(&self.snapshot.view_inputs);
            check_material(&sprites.materials[it], &self.resources, setup)
                == Err(DrawError::SamplesOwnTarget)
        };
        // There are far fewer of these than there are objects.
        let any_effect = (0..draws.effects.handles.len()).any(effect);
        let any_material = (0..sprites.materials.len()).any(material);
        move |call| {
            self.snapshot.objects_in(call.runs.clone(), view.layers).any(|all| {
                any_effect && draws.records[all.draws].iter().any(|it| effect(it.effect as usize))
                    || any_material
                        && sprites.records[all.sprites]
                            .iter()
                            .any(|it| material(it.material as usize))
                    || scenes[all.scenes]
                        .iter()
                        .any(|it| check_scene(&it.scene, &view.targets).is_err())
            })
        }
    }
}
