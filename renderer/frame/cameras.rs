//! The cameras of a view. Each draw is seen by the one that was set before it.
//!
//! The render side knows one camera of each kind for a view. So when a camera changes after it has
//! seen something, the view goes on as a further [`SnapshotView`]: a new *part*, which has the
//! same targets, viewport and lights.

use super::{Frame, SnapshotView};
use crate::renderer::data::{Camera, Camera2d};

/// The view that is taking calls.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenView {
    /// Where its parts start among the snapshot's views.
    pub first_part: usize,
    has_camera: bool,
    has_camera_2d: bool,
}

impl OpenView {
    pub fn new(first_part: usize) -> Self {
        Self { first_part, ..Self::default() }
    }
}

impl Frame {
    /// Sets the camera for the draws that follow. A view's first camera also serves those before it.
    ///
    /// What is drawn under a later camera covers what was drawn under an earlier one, as a HUD
    /// covers a world. In a view that has a [depth target](crate::View::depth_target), depth decides.
    #[track_caller]
    pub fn set_camera(&mut self, camera: Camera) {
        let matrices = match camera.matrices(self.view().constants.viewport()) {
            Ok((view, projection)) => (view.to_cols_array_2d(), projection.to_cols_array_2d()),
            Err(cause) => return self.refuse(cause),
        };
        let set = |SnapshotView { constants, .. }: &mut SnapshotView| {
            (constants.world_to_camera, constants.camera_to_projected) = matrices;
        };
        let constants = self.view().constants;
        if !std::mem::replace(&mut self.open_view.has_camera, true) {
            self.parts_mut().iter_mut().for_each(set);
        } else if (constants.world_to_camera, constants.camera_to_projected) != matrices {
            if self.part_counts().0 > 0 {
                self.begin_part();
            }
            // Depths from two cameras cannot be compared.
            if let [first, .., last] = self.parts_mut() {
                last.clear_depth = first.clear_depth.filter(|_| first.targets.depth.is_none());
            }
            set(self.view_mut());
        }
    }

    /// Sets the camera for the sprites that follow. A view's first also serves those before it.
    ///
    /// Sprites under a later camera cover those under an earlier one, whatever their layers.
    #[track_caller]
    pub fn set_camera_2d(&mut self, camera: Camera2d) {
        if let Err(cause) = camera.check() {
            self.refuse(cause);
        } else if !std::mem::replace(&mut self.open_view.has_camera_2d, true) {
            self.parts_mut().iter_mut().for_each(|part| part.camera_2d = camera);
        } else if self.view().camera_2d != camera {
            if self.part_counts().1 > 0 {
                self.begin_part();
            }
            self.view_mut().camera_2d = camera;
        }
    }

    pub(super) fn parts_mut(&mut self) -> &mut [SnapshotView] {
        &mut self.snapshot.views[self.open_view.first_part..]
    }

    /// The draws and the sprites of the last part.
    fn part_counts(&self) -> (usize, usize) {
        self.snapshot.counts_from(self.snapshot.views.len() - 1)
    }

    fn begin_part(&mut self) {
        self.snapshot.push_view(SnapshotView {
            background: None,
            clear_depth: None,
            ..self.view().clone()
        });
    }
}
