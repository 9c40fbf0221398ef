//! Lets a renderer of your own take over a view that has been filled, and draw it in passes.

use std::ops::Range;

use super::{Frame, SnapshotView, View, ViewInputs};
use crate::renderer::error::DrawError;
use crate::renderer::math::{Camera, Color, Size};
use crate::renderer::records::Phases;

/// A view that draws nothing itself, from [`Frame::take_view`]. It lasts for that frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TakenView {
    /// One with its targets, area, cameras and layers. It clears only the depth and the stencil, as the taken one did.
    pub resumed: View,
    /// Its camera.
    pub camera: Camera,
    /// That camera's matrix, as four columns.
    pub world_to_camera: [[f32; 4]; 4],
    /// Its projection, likewise.
    pub camera_to_projected: [[f32; 4]; 4],
    /// Of its viewport.
    pub size: Size,
    /// In each pixel of its target.
    pub samples: u32,
    /// What it clears to.
    pub background: Option<Color>,
    /// Its mask of layers.
    pub layers: u32,
    /// How many of its lights have a number in shaders: all but the ambient ones.
    pub light_count: u32,
    /// The number of its first directional light, and the direction to that.
    pub sun: Option<(u32, [f32; 3])>,
    frame: u64,
    parts: Range<usize>,
}

impl Frame {
    /// Ends the current view so that it only clears, and begins one that [resumes](TakenView::resumed) it. Later views can
    /// [draw what it was given](Self::draw_taken), and one of them put the picture in its place.
    #[track_caller]
    pub fn take_view(&mut self) -> TakenView {
        let (parts, last) =
            (self.open_view.first_part..self.snapshot.views.len(), self.view().clone());
        let SnapshotView { constants, camera_2d, viewport, scissor, layers, .. } = last;
        let snapshot = &self.snapshot;
        let has_draws = |part| snapshot.counts_in(snapshot.objects_of(part)).any(|it| it.0 > 0);
        if parts.clone().any(|it| snapshot.views[it].constants != constants && has_draws(it)) {
            self.report_error(DrawError::View(
                "it has had several cameras; light or take it before the camera changes",
            ));
        }
        self.parts_mut().iter_mut().for_each(|it| it.phases = Phases::NONE);

        let (world_to_camera, camera_to_projected) =
            (constants.world_to_camera, constants.camera_to_projected);
        let camera = Camera::from_matrices(world_to_camera, camera_to_projected)
            .taken_as(constants.is_depth_reversed());
        let SnapshotView { background, clear_depth, clear_stencil, .. } = self.parts_mut()[0];
        let mut resumed = View::new()
            .camera(camera)
            .camera_2d(camera_2d)
            .layers(layers)
            .clear_stencil(clear_stencil);
        (resumed.targets, resumed.viewport, resumed.scissor, resumed.clear_depth) =
            (last.targets.clone(), viewport, scissor, clear_depth);
        let lights = self
            .snapshot
            .lights_of(&last)
            .iter()
            .filter(|it| !it.is_ambient())
            .map(|it| it.position);
        let sun = (0..)
            .zip(lights.clone())
            .find(|it| it.1[3] == 0.0)
            .map(|(number, [x, y, z, _])| (number, [x, y, z]));
        let taken = TakenView {
            resumed: resumed.clone(),
            camera,
            world_to_camera,
            camera_to_projected,
            size: constants.viewport(),
            samples: last
                .targets
                .iter()
                .next()
                .map_or(self.resources.window_samples(), |it| it.shape().samples),
            background,
            layers,
            light_count: lights.count() as u32,
            sun,
            frame: self.serial,
            parts,
        };
        self.begin_view(resumed);
        taken
    }

    /// Makes the current view draw all that a taken one was given, as [`draw_list`](Self::draw_list) does. It gets that
    /// one's lights, constants, textures, buffers, 2D cameras and levels of detail too. If it has no colour target, it counts no queries.
    #[track_caller]
    pub fn draw_taken(&mut self, taken: &TakenView) {
        if taken.frame != self.serial {
            return self.report_error(DrawError::StaleList);
        }
        let last = &self.snapshot.views[taken.parts.end - 1];
        let (lights, inputs, detail) = (last.lights.clone(), last.inputs, last.constants.detail());
        self.parts_mut().iter_mut().for_each(|it| it.detail = Some(detail));
        for light in lights {
            self.add_light(self.snapshot.lights[light as usize]);
        }
        if let Some(given) = inputs.map(|it| self.snapshot.view_inputs[it as usize].clone()) {
            let own = self.inputs_mut();
            *own = ViewInputs { clear_values: own.clear_values, ..given };
        }
        for part in taken.parts.clone() {
            if self.view().phases.meets(Phases::OVERLAY) {
                self.set_camera_2d(self.snapshot.views[part].camera_2d);
            }
            for list in self.snapshot.views[part].lists.clone() {
                self.draw_list(self.list_of(self.snapshot.lists[list as usize].clone()));
            }
        }
    }
}
