//! The cameras of a view. Each draw is seen by the one that was set before it.
//!
//! The render side knows one camera of each kind for a view. So when a camera changes after it has
//! seen something, the view goes on as a further [`SnapshotView`]: a new *part*, which has the
//! same targets, viewport and lights.

use super::{DepthClear, Frame, SnapshotView};
use crate::renderer::data::TextureFormat;
use crate::renderer::error::DrawError;
use crate::renderer::math::{Camera, Camera2d, Size};

impl Frame {
    /// Sets the camera for the draws that follow. A view's first camera also serves those before it.
    ///
    /// What is drawn under a later camera covers what was drawn under an earlier one, as a HUD
    /// covers a world. In a view that has a [depth target](crate::View::depth_target), depth decides.
    #[track_caller]
    pub fn set_camera(&mut self, camera: Camera) {
        let matrices = match camera.matrices(self.view().constants.viewport()) {
            Ok((view, projection)) => {
                let far_depth = if camera.is_reversed() { 0.0 } else { 1.0 };
                (view.to_cols_array_2d(), projection.to_cols_array_2d(), far_depth)
            }
            Err(rule) => return self.report_error(DrawError::Camera(rule)),
        };
        let set = |SnapshotView { constants: it, .. }: &mut SnapshotView| {
            (it.world_to_camera, it.camera_to_projected, it.far_depth) = matrices;
        };
        let old = self.view().constants;
        if !std::mem::replace(&mut self.open_view.has_camera, true) {
            self.parts_mut().iter_mut().for_each(set);
        } else if (old.world_to_camera, old.camera_to_projected, old.far_depth) != matrices {
            if self.snapshot.counts_in_last().any(|it| it.0 > 0) {
                self.begin_part();
            }
            // Depths from two cameras cannot be compared.
            if let [first, .., last] = self.parts_mut()
                && first.targets.depth.is_none()
            {
                last.clear_depth = first.clear_depth;
            }
            set(self.view_mut());
        }
    }

    /// Sets the camera for the sprites that follow. A view's first also serves those before it.
    ///
    /// Sprites under a later camera cover those under an earlier one, whatever their layers.
    #[track_caller]
    pub fn set_camera_2d(&mut self, camera: Camera2d) {
        let is_srgb =
            || self.view().targets.color_formats()[..2] == [Some(TextureFormat::Srgba8), None];
        if let Err(rule) = camera.check() {
            self.report_error(DrawError::Camera(rule));
        } else if camera.blends_in_srgb && !is_srgb() {
            self.report_error(DrawError::Camera(
                "to blend in sRGB, its view's target must be the window or one `Srgba8` texture",
            ));
        } else if !std::mem::replace(&mut self.open_view.has_camera_2d, true) {
            self.parts_mut().iter_mut().for_each(|part| part.camera_2d = camera);
        } else if self.view().camera_2d != camera {
            if self.snapshot.counts_in_last().any(|it| it.1 > 0) {
                self.begin_part();
            }
            self.view_mut().camera_2d = camera;
        }
    }

    pub(crate) fn parts_mut(&mut self) -> &mut [SnapshotView] {
        &mut self.snapshot.views[self.open_view.first_part..]
    }

    pub(crate) fn begin_part(&mut self) {
        self.snapshot.push_view(SnapshotView {
            background: None,
            clear_depth: DepthClear::Keep,
            clear_stencil: None,
            has_clear_values: false,
            passes_before: self.snapshot.passes.len() as u32,
            ..self.view().clone()
        });
    }
}

impl Camera {
    /// The matrix that takes the world to clip space in a viewport of this size, as four columns.
    /// A shader needs it to look something up in a shadow map.
    pub fn world_to_clip(&self, viewport: impl Into<Size>) -> Result<[[f32; 4]; 4], DrawError> {
        let (view, projection) = self.matrices(viewport.into()).map_err(DrawError::Camera)?;
        Ok((projection * view).to_cols_array_2d())
    }
}
