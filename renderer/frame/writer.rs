//! [`Frame`]: the calls that fill a snapshot.

use std::panic::Location;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::{fmt, mem};

use bytemuck::Zeroable;

use super::{Screenshot, Snapshot, SnapshotView, View};
use crate::renderer::data::{
    Camera, Color, DrawError, Error, FrameConstants, Instance, Result, Size, Transform, limits,
};
use crate::renderer::resources::{Effect, Mesh, Resources};

/// Where a frame's snapshot came from, and goes back to.
pub(crate) trait FrameSink {
    fn resources(&self) -> &Resources;
    fn submit(&mut self, snapshot: Snapshot) -> Result<()>;
    fn discard(&mut self, snapshot: Snapshot);
}

/// The frame being built. Its calls only write down what to draw, so they are cheap, and their
/// order does not affect the speed.
///
/// No call returns an error. One that is wrong is skipped, and [`submit`](Self::submit) reports
/// it with its source line. A frame that is dropped without `submit` is not drawn.
#[must_use = "a frame is drawn only when it is submitted"]
pub struct Frame<'a> {
    snapshot: Snapshot,
    /// `None` once submitted.
    sink: Option<&'a mut dyn FrameSink>,
    resources: Resources,
    first_error: Option<Error>,
    /// Lets a screenshot tell that waiting for it on this thread would never end.
    builder: Option<Arc<ThreadId>>,
}

impl<'a> Frame<'a> {
    /// `snapshot` is clear, and has its screen set.
    pub(crate) fn new(mut snapshot: Snapshot, seconds: f32, sink: &'a mut dyn FrameSink) -> Self {
        let Size { width, height } = snapshot.screen.size;
        let mut constants = FrameConstants::zeroed();
        constants.viewport_size = [width as f32, height as f32];
        snapshot.views.push(SnapshotView { constants, background: None, first_draw: 0 });

        let resources = sink.resources().clone();
        let mut frame =
            Self { snapshot, sink: Some(sink), resources, first_error: None, builder: None };
        frame.set_time(seconds, seconds);
        frame.set_camera(Camera::default());
        frame.set_background(Color::BLACK);
        frame
    }

    /// Draws `mesh` with `effect`. `instance` is a [`Transform`], anything that converts to one,
    /// or a [tinted](Transform::tinted) one.
    ///
    /// Call it once for each object, in any order. Draws are batched and instanced for you.
    #[inline]
    #[track_caller]
    pub fn draw(&mut self, mesh: &Mesh, effect: &Effect, instance: impl Into<Instance>) {
        let has_room = self.snapshot.instances.len() < limits::MAX_DRAWS;
        let pair = match self.snapshot.pairs.find(mesh, effect) {
            Some(pair) if has_room => pair,
            _ => match self.admit_pair(mesh, effect) {
                Some(pair) => pair,
                None => return,
            },
        };
        self.snapshot.draw_pairs.push(pair);
        self.snapshot.instances.push(instance.into());
    }

    /// Draws each of `meshes` as it is, with the effect at the same index of `effects`.
    #[track_caller]
    pub fn draw_pairs(&mut self, meshes: &[Mesh], effects: &[Effect]) {
        if meshes.len() != effects.len() {
            let (meshes, effects) = (meshes.len(), effects.len());
            return self.refuse(DrawError::UnequalLengths { meshes, effects });
        }
        for (mesh, effect) in meshes.iter().zip(effects) {
            self.draw(mesh, effect, Transform::IDENTITY);
        }
    }

    /// The checks that `draw` needs only the first time that it meets a pair.
    #[cold]
    #[track_caller]
    fn admit_pair(&mut self, mesh: &Mesh, effect: &Effect) -> Option<u32> {
        let cause = if self.snapshot.instances.len() >= limits::MAX_DRAWS {
            DrawError::TooManyDraws
        } else if !mesh.block().owner.is(&self.resources) {
            DrawError::ForeignHandle("mesh")
        } else if !effect.block().owner.is(&self.resources) {
            DrawError::ForeignHandle("effect")
        } else if mesh.block().layout != effect.block().layout {
            DrawError::VertexMismatch {
                mesh: self.resources.layout_name(mesh.block().layout),
                effect: self.resources.layout_name(effect.block().layout),
            }
        } else {
            return Some(self.snapshot.pairs.insert(mesh, effect));
        };
        self.refuse(cause);
        None
    }

    /// Sets the colour behind all the draws of the current view. A frame starts black.
    #[track_caller]
    pub fn set_background(&mut self, color: impl Into<Color>) {
        let color = color.into();
        if !color.is_in_range() {
            return self.refuse(DrawError::Background(color));
        }
        self.current_view().background = Some(color);
    }

    /// Sets the camera for all the draws of the current view, earlier ones too.
    #[track_caller]
    pub fn set_camera(&mut self, camera: Camera) {
        match camera.matrices(self.size()) {
            Ok((view, projection)) => {
                let constants = &mut self.current_view().constants;
                constants.world_to_camera = view.to_cols_array_2d();
                constants.camera_to_projected = projection.to_cols_array_2d();
            }
            Err(cause) => self.refuse(cause),
        }
    }

    /// Sets the two times that shaders see, in every view. Unless it is called, both are the
    /// seconds since the renderer was made.
    pub fn set_time(&mut self, system_seconds: f32, simulation_seconds: f32) {
        for view in &mut self.snapshot.views {
            view.constants.system_seconds = system_seconds;
            view.constants.simulation_seconds = simulation_seconds;
        }
    }

    /// Ends the current view and starts another, which takes the calls that follow.
    #[track_caller]
    pub fn begin_view(&mut self, view: View) {
        let constants = self.current_view().constants;
        let first_draw = self.snapshot.instances.len() as u32;
        self.snapshot.views.push(SnapshotView { constants, background: None, first_draw });
        self.set_camera(view.camera);
        if let Some(color) = view.background {
            self.set_background(color);
        }
    }

    /// Asks for the picture of this frame, as it is when finished.
    pub fn screenshot(&mut self) -> Screenshot {
        let builder = self.builder.get_or_insert_with(|| Arc::new(thread::current().id()));
        let (screenshot, request) = Screenshot::new(builder);
        self.snapshot.screenshots.push(request);
        screenshot
    }

    /// The size of the picture. It is never empty: a minimised window keeps its last size.
    pub fn size(&self) -> Size {
        self.snapshot.screen.size
    }

    /// What the frame holds so far.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Hands the frame to the render thread, and returns without waiting for it to be drawn.
    ///
    /// An error is the first call on this frame that was skipped, or else something that went
    /// wrong on the render thread since the last `submit`. Unless it
    /// [is fatal](Error::is_fatal), the rest of the frame is still drawn.
    pub fn submit(mut self) -> Result<()> {
        let snapshot = mem::take(&mut self.snapshot);
        let submitted = self.sink.take().map_or(Ok(()), |sink| sink.submit(snapshot));
        match (self.first_error.take(), submitted) {
            (None, submitted) => submitted,
            (Some(skipped), Ok(())) => Err(skipped),
            (Some(skipped), Err(failure)) => {
                let (first, second) =
                    if failure.is_fatal() { (failure, skipped) } else { (skipped, failure) };
                log::error!("{second}");
                Err(first)
            }
        }
    }

    fn current_view(&mut self) -> &mut SnapshotView {
        self.snapshot.views.last_mut().expect("a frame starts with a view")
    }

    #[track_caller]
    fn refuse(&mut self, cause: DrawError) {
        self.first_error.get_or_insert(Error::Draw { cause, at: Location::caller() });
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        if let Some(sink) = self.sink.take() {
            self.snapshot.clear();
            sink.discard(mem::take(&mut self.snapshot));
        }
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Snapshot { views, instances, .. } = &self.snapshot;
        write!(f, "Frame({}, {} views, {} draws)", self.size(), views.len(), instances.len())
    }
}
