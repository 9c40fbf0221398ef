//! [`Frame`]: a snapshot being filled, from its first view to its submission.

use std::cell::RefCell;
use std::rc::Weak;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};
use std::{fmt, mem};

use bytemuck::Zeroable;

use super::{Readback, Request, Snapshot, SnapshotView, View, ViewInputs, ViewSetup};
use crate::renderer::data::{Image, Light, PoolMap};
use crate::renderer::error::{DrawError, Error, Label, Result, limits};
use crate::renderer::math::{Camera, Camera2d, Color, Region, Size};
use crate::renderer::records::FrameConstants;
use crate::renderer::resources::{
    Bindable, Buffer, Effect, Resources, Texture, edit_count, labels,
};
use crate::renderer::shader::FIRST_VIEW_SLOT;

/// Where a frame's snapshot came from, and goes back to.
pub(crate) trait FrameSink {
    fn submit(&mut self, snapshot: Snapshot) -> Result<()>;
    fn discard(&mut self, snapshot: Snapshot);
}

/// With no renderer, a frame can simply be kept.
impl FrameSink for Snapshot {
    fn submit(&mut self, snapshot: Snapshot) -> Result<()> {
        *self = snapshot;
        Ok(())
    }

    fn discard(&mut self, snapshot: Snapshot) {
        *self = snapshot;
    }
}

/// The frame being built. Its calls only write down what to draw, so they are cheap, and their
/// order does not affect the speed.
///
/// No call returns an error. One that is wrong is skipped, and [`submit`](Self::submit) reports
/// it with its source line. A frame that is dropped without `submit` is not drawn.
///
/// It does not borrow its renderer, but there is one at a time, and it stays on the renderer's
/// thread. Other threads fill a [`DrawQueue`](crate::DrawQueue).
#[must_use = "a frame is drawn only when it is submitted"]
pub struct Frame {
    pub(crate) snapshot: Snapshot,
    /// `None` once submitted.
    sink: Option<Weak<RefCell<dyn FrameSink>>>,
    pub(super) resources: Resources,
    pub(super) first_error: Option<Error>,
    /// Whether it writes down the line of each call, for a capture.
    pub(crate) tracks_lines: bool,
    /// Whether a dispatch or a copy splits the view that it comes in. A replay has its views split already.
    pub(crate) places_passes: bool,
    /// The count of effects' edits that it has [caught up](Self::sync_effect_edits) with. While it notes lines
    /// it is one that never comes, so that a draw checks both at once.
    pub(super) edits_seen: u64,
    /// The true one, while it notes lines.
    pub(super) edits_synced: u64,
    pub(super) open_view: OpenView,
    /// No other frame has it.
    pub(super) serial: u64,
    /// The objects in the lists that it has drawn.
    pub(super) listed: usize,
    /// Lets a read-back tell that waiting for it on this thread would never end.
    builder: Option<Arc<ThreadId>>,
}

/// The view that is taking calls.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenView {
    /// Where its parts start among the snapshot's views.
    pub first_part: usize,
    /// Where its own objects start among the snapshot's runs.
    pub first_run: u32,
    pub has_camera: bool,
    pub has_camera_2d: bool,
}

impl Frame {
    /// `snapshot` is clear, and has its screen set.
    pub(crate) fn new(
        snapshot: Snapshot,
        seconds: f32,
        resources: &Resources,
        sink: Weak<RefCell<dyn FrameSink>>,
    ) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut frame = Self {
            snapshot,
            sink: Some(sink),
            resources: resources.clone(),
            first_error: None,
            tracks_lines: false,
            edits_synced: u64::MAX,
            places_passes: true,
            edits_seen: edit_count(),
            open_view: OpenView::default(),
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            listed: 0,
            builder: None,
        };
        mem::take(&mut frame.snapshot.versions.journal).open(resources);
        frame.begin_view(View::new().background(Color::BLACK));
        frame.set_time(seconds, seconds);
        frame
    }

    /// Sets the colour behind all the draws of the current view. A frame starts black.
    #[track_caller]
    pub fn set_background(&mut self, color: impl Into<Color>) {
        let color = color.into();
        let is_hdr = self.view().targets.colors().any(|it| it.format().is_hdr());
        if !color.is_in_range(is_hdr) {
            return self.report_error(DrawError::Background(color));
        }
        self.parts_mut()[0].background = Some(color);
    }

    /// Adds a light for all the draws of the current view. A view that is given none is lit
    /// from over the camera's shoulder.
    #[track_caller]
    pub fn add_light(&mut self, light: Light) {
        if let Err(cause) = light.check() {
            return self.report_error(cause);
        }
        if self.view().lights.len() >= limits::MAX_LIGHTS {
            return self.report_error(DrawError::TooManyLights);
        }
        self.snapshot.lights.push(light);
        self.parts_mut().iter_mut().for_each(|part| part.lights.end += 1);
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
        if let Err(cause) = view.check(&self.resources) {
            let targets = [&view.targets.colors[0], &view.targets.depth];
            self.report_about(cause, targets.map(|it| it.as_ref()?.label()));
            // Its draws must not land in the view before.
            return self.begin_view(View::new().scissor(Region::default()));
        }
        let View {
            camera,
            camera_2d,
            background,
            clear_depth,
            clear_stencil,
            clear_values,
            targets,
            viewport,
            scissor,
            layers,
            phases,
            is_two_sided,
            ..
        } = view;
        if self.snapshot.views.last().is_some_and(|it| it.targets != targets || it.inputs.is_some())
        {
            self.snapshot.forget_effects();
        }
        let Snapshot { views, runs, sprites, lights, view_inputs, passes, screen, .. } =
            &mut self.snapshot;
        let has_clear_values = clear_values.iter().any(Option::is_some);
        let inputs = has_clear_values.then(|| {
            view_inputs.push(ViewInputs { clear_values, ..ViewInputs::default() });
            view_inputs.len() as u32 - 1
        });
        let passes_before = passes.len() as u32;
        sprites.set_clip(None);

        let size = viewport.map(Region::size).or(targets.size()).unwrap_or(screen.size);
        let mut constants = views.last().map_or_else(FrameConstants::zeroed, |it| it.constants);
        constants.viewport_size = [size.width as f32, size.height as f32];
        let (to_camera, projection) =
            Camera::default().matrices(size).expect("the default camera fits any view");
        constants.world_to_camera = to_camera.to_cols_array_2d();
        constants.camera_to_projected = projection.to_cols_array_2d();
        constants.far_depth = 1.0;
        let (first_part, lights) = (views.len(), lights.len() as u32..lights.len() as u32);
        self.open_view =
            OpenView { first_part, first_run: runs.len() as u32, ..OpenView::default() };
        self.snapshot.push_view(SnapshotView {
            constants,
            background: None,
            clear_depth,
            clear_stencil,
            has_clear_values,
            targets,
            viewport,
            scissor,
            camera_2d: Camera2d::new(),
            layers,
            phases,
            is_two_sided,
            is_overlay: false,
            detail: None,
            lists: 0..0,
            lights,
            inputs,
            passes_before,
        });
        self.set_layers(1);
        if let Some(camera) = camera {
            self.set_camera(camera);
        }
        if let Some(camera) = camera_2d {
            self.set_camera_2d(camera);
        }
        if let Some(color) = background {
            self.set_background(color);
        }
    }

    /// Asks for the picture of this frame, as it is when finished. It is opaque, as the screen is.
    pub fn screenshot(&mut self) -> Readback<Image> {
        let (screenshot, request) = self.readback();
        self.snapshot.screenshots.push(request);
        screenshot
    }

    /// Asks for a map of the GPU memory that meshes share, as it is for this frame.
    pub fn read_pool(&mut self) -> Readback<PoolMap> {
        let (readback, request) = self.readback();
        self.snapshot.pool_reads.push(request);
        readback
    }

    /// Says that the open view is the debugging overlay's.
    #[cfg(feature = "app")]
    pub(crate) fn mark_overlay(&mut self) {
        self.parts_mut()[0].is_overlay = true;
    }

    /// Writes down the line of each call from now on.
    #[cfg(feature = "capture")]
    pub(crate) fn track_lines(&mut self) {
        (self.tracks_lines, self.edits_seen) = (true, u64::MAX);
    }

    pub(crate) fn readback<T>(&mut self) -> (Readback<T>, Request<T>) {
        Readback::new(self.builder.get_or_insert_with(|| Arc::new(thread::current().id())))
    }

    /// The size of the picture. It is never empty: a minimised window keeps its last size.
    pub fn size(&self) -> Size {
        self.snapshot.screen.size
    }

    /// A number that no other frame has, by which to tell whether an index from [`add_data`](Self::add_data) still holds.
    pub fn serial(&self) -> u64 {
        self.serial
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
        if let Err(error) = self.resolve_versions() {
            self.first_error.get_or_insert(error);
        }
        self.skip_feedback();
        self.snapshot.seal();
        self.snapshot.views.iter().flat_map(|it| it.targets.iter()).for_each(Texture::note_drawn);
        if self.snapshot.has_sprites() {
            self.snapshot.sprite_effect = self.resources.sprite_effect();
        }
        let snapshot = mem::take(&mut self.snapshot);
        let submitted = match self.sink.take().and_then(|sink| sink.upgrade()) {
            Some(sink) => sink.borrow_mut().submit(snapshot),
            None => Err(Error::ShutDown),
        };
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

    /// Makes [`submit`](Self::submit) report the caller's line, as for a skipped call, unless it has an
    /// earlier one to report. It is for drawing functions of your own.
    #[track_caller]
    pub fn report_error(&mut self, cause: DrawError) {
        self.report_about(cause, [None, None]);
    }

    /// The view that is taking calls.
    pub(super) fn view(&self) -> &SnapshotView {
        self.snapshot.views.last().expect("a frame starts with a view")
    }

    pub(super) fn view_setup(&self) -> ViewSetup<'_> {
        self.view().setup(&self.snapshot.view_inputs)
    }

    /// Whether the effect's shaders write this buffer in the current view.
    pub(super) fn writes(&self, effect: &Effect, buffer: &Buffer) -> bool {
        let slots = self.view_setup().inputs.into_iter().flat_map(|it| &it.slots);
        effect.writes(buffer)
            || slots.zip(FIRST_VIEW_SLOT..).any(|(given, slot)| {
                matches!(given, Some(Bindable::Buffer(it)) if it == buffer)
                    && effect.pipeline().bindings().any(|it| it.binding == slot && it.kind.writes())
            })
    }

    pub(super) fn view_mut(&mut self) -> &mut SnapshotView {
        self.snapshot.views.last_mut().expect("a frame starts with a view")
    }

    #[track_caller]
    pub(super) fn report_about(&mut self, cause: DrawError, subjects: [Label; 2]) {
        self.first_error.get_or_insert(Error::skipped(cause).about(labels(subjects)));
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        let Some(sink) = self.sink.take() else { return };
        self.abandon_versions();
        if let Some(sink) = sink.upgrade() {
            self.snapshot.clear();
            sink.borrow_mut().discard(mem::take(&mut self.snapshot));
        }
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Snapshot { views, draws, .. } = &self.snapshot;
        write!(f, "Frame({}, {} views, {} draws)", self.size(), views.len(), draws.len())
    }
}
