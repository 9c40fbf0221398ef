//! The settings of a view.

use crate::renderer::data::{Camera, Color};

/// A camera, and what to clear before its draws. Pass it to
/// [`Frame::begin_view`](crate::Frame::begin_view).
///
/// Everything in a view is drawn over the views before it, whatever the depths. Use a second
/// view for a HUD, or for a weapon that must not sink into walls.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    pub(super) camera: Camera,
    pub(super) background: Option<Color>,
}

impl View {
    /// A view with the default camera, which leaves the picture so far showing behind it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The camera for the view's draws.
    pub fn camera(self, camera: Camera) -> Self {
        Self { camera, ..self }
    }

    /// Clears to this colour first.
    pub fn background(self, color: impl Into<Color>) -> Self {
        Self { background: Some(color.into()), ..self }
    }
}
