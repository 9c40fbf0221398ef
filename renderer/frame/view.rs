//! The settings of a view.

use crate::renderer::data::TextureFormat;
use crate::renderer::error::DrawError;
use crate::renderer::math::{Camera, Camera2d, Color, Region, Size};
use crate::renderer::resources::{Effect, Resources, Texture};

/// Where draws go, through which camera, and what is cleared first. Pass it to
/// [`Frame::begin_view`](crate::Frame::begin_view).
///
/// A view is drawn over the views before it on its target, whatever the depths. Use one for a
/// HUD, a split screen, a shadow map or a post effect. Views of textures run before the window's,
/// and otherwise in the order they were begun, so each can sample what the earlier ones drew.
///
/// ```
/// # use twinframe::prelude::*;
/// let map = View::new()
///     .viewport(Region::new(10, 10, 200, 200))
///     .camera(Camera::orthographic(50.0, 0.0, 100.0).look_at([0.0, 50.0, 0.0], [0.0; 3]))
///     .background(Color::BLACK);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct View {
    pub(super) camera: Option<Camera>,
    pub(super) camera_2d: Option<Camera2d>,
    pub(super) background: Option<Color>,
    pub(super) clear_depth: Option<f32>,
    pub(super) targets: Targets,
    pub(super) viewport: Option<Region>,
    pub(super) scissor: Option<Region>,
    pub(super) layers: u32,
}

/// With neither, a view draws to the window.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Targets {
    pub color: Option<Texture>,
    pub depth: Option<Texture>,
}

impl View {
    /// A view of the whole window, with the default camera, which leaves the picture so far
    /// showing behind it.
    pub fn new() -> Self {
        Self {
            camera: None,
            camera_2d: None,
            background: None,
            clear_depth: Some(1.0),
            targets: Targets::default(),
            viewport: None,
            scissor: None,
            layers: u32::MAX,
        }
    }

    /// The camera for the view's draws.
    pub fn camera(self, camera: Camera) -> Self {
        Self { camera: Some(camera), ..self }
    }

    /// The camera for the view's sprites.
    pub fn camera_2d(self, camera_2d: Camera2d) -> Self {
        Self { camera_2d: Some(camera_2d), ..self }
    }

    /// Clears to this colour first.
    pub fn background(self, color: impl Into<Color>) -> Self {
        Self { background: Some(color.into()), ..self }
    }

    /// The depth to clear to first: 1 unless you say, and 0 for reversed depth.
    ///
    /// `None` keeps the depth that the view just before left on the same target. A
    /// [depth target](Self::depth_target) keeps its depth for any later view or frame.
    pub fn clear_depth(self, clear_depth: Option<f32>) -> Self {
        Self { clear_depth, ..self }
    }

    /// Draws colour into a [target texture](crate::TextureData::target) instead of the window.
    pub fn target(mut self, texture: &Texture) -> Self {
        self.targets.color = Some(texture.clone());
        self
    }

    /// Keeps the depths in a target texture of the format `Depth`. Without a
    /// [colour target](Self::target) only depth is drawn, as for a shadow map.
    pub fn depth_target(mut self, texture: &Texture) -> Self {
        self.targets.depth = Some(texture.clone());
        self
    }

    /// Fits the camera's picture into this part of the target, and leaves the rest untouched.
    pub fn viewport(self, viewport: impl Into<Region>) -> Self {
        Self { viewport: Some(viewport.into()), ..self }
    }

    /// Draws and clears only within this part of the target, without moving the picture.
    pub fn scissor(self, scissor: impl Into<Region>) -> Self {
        Self { scissor: Some(scissor.into()), ..self }
    }

    /// Draws only what is in one of the [layers](crate::Frame::set_layers) whose bits are set. At first all are.
    pub fn layers(self, mask: u32) -> Self {
        Self { layers: mask, ..self }
    }

    pub(super) fn check(&self, resources: &Resources) -> Result<(), DrawError> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(DrawError::View(rule));
        if self.targets.iter().any(|texture| !texture.block().owner.is(resources)) {
            return Err(DrawError::ForeignHandle("texture"));
        }
        let [color, depth] =
            [&self.targets.color, &self.targets.depth].map(|it| it.as_ref().map(Texture::shape));
        require(
            color.iter().chain(&depth).all(|shape| shape.is_target),
            "its targets must be made with `TextureData::target`",
        )?;
        require(
            color.is_none_or(|color| color.format != TextureFormat::Depth),
            "a depth texture goes in `depth_target`, not `target`",
        )?;
        require(
            depth.is_none_or(|depth| depth.format == TextureFormat::Depth),
            "its `depth_target` must have the format `Depth`",
        )?;
        require(
            color.zip(depth).is_none_or(|(a, b)| (a.size, a.samples) == (b.size, b.samples)),
            "its two targets must have the same size and samples",
        )?;
        require(
            self.clear_depth.is_none_or(|depth| (0.0..=1.0).contains(&depth)),
            "the depth that it clears to must be from 0 to 1",
        )?;
        let Region { x, y, width, height } = self.viewport.unwrap_or_default();
        require(
            x.unsigned_abs().max(y.unsigned_abs()) < resources.max_texture_size()
                && width.max(height) <= resources.max_texture_size(),
            "its viewport's numbers must be within `Resources::max_texture_size`",
        )
    }
}

impl Default for View {
    fn default() -> Self {
        Self::new()
    }
}

impl Targets {
    pub fn iter(&self) -> impl Iterator<Item = &Texture> {
        self.color.iter().chain(&self.depth)
    }

    /// Whether drawing the effect into these would run a shader that samples one of them.
    #[inline]
    pub fn is_sampled_by(&self, effect: &Effect) -> bool {
        self.iter().any(|target| effect.samples(target, self.color.is_some()))
    }

    pub fn slots(&self) -> [Option<u32>; 2] {
        [&self.color, &self.depth].map(|it| it.as_ref().map(Texture::slot))
    }

    /// `None` for the window.
    pub fn size(&self) -> Option<Size> {
        self.iter().next().map(Texture::size)
    }

    pub fn is_window(&self) -> bool {
        self.size().is_none()
    }

    pub fn has_color(&self) -> bool {
        self.color.is_some() || self.is_window()
    }
}
