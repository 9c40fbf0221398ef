//! Gives a dispatch or a copy its place among the views: after what was submitted before it, and before the rest.

use super::{Frame, FramePass, Work};
use crate::renderer::error::{DrawError, Label, limits};

impl Frame {
    /// Adds the pass, or reports why there is none.
    #[track_caller]
    pub(super) fn add_pass(
        &mut self,
        work: Result<Work, DrawError>,
        subjects: impl FnOnce() -> [Label; 2],
    ) {
        let is_full = self.places_passes && self.snapshot.passes.len() >= limits::MAX_PASSES;
        match work.and_then(|it| if is_full { Err(DrawError::TooManyPasses) } else { Ok(it) }) {
            Ok(work) => self.push_pass(work),
            Err(cause) => self.report_about(cause, subjects()),
        }
    }

    fn push_pass(&mut self, work: Work) {
        let (view, snapshot) = (self.snapshot.views.len() as u32 - 1, &mut self.snapshot);
        snapshot.passes.push(FramePass { view, work });
        if self.places_passes && !self.view().targets.is_window() {
            if self.view().clears_target() || self.snapshot.counts_in_last().any(|it| it != (0, 0))
            {
                self.begin_part();
            }
            self.view_mut().passes_before = self.snapshot.passes.len() as u32;
        }
    }
}
