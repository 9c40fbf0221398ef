//! The settings of a view.

use super::{ClearValues, Targets};
use crate::renderer::error::{DrawError, limits};
use crate::renderer::math::{Camera, Camera2d, Color, Region};
use crate::renderer::records::Phases;
use crate::renderer::resources::{Resources, Texture};
use crate::renderer::shader::Scalar;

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
    pub(crate) camera: Option<Camera>,
    pub(crate) camera_2d: Option<Camera2d>,
    pub(crate) background: Option<Color>,
    pub(crate) clear_depth: DepthClear,
    pub(crate) clear_stencil: Option<u8>,
    pub(crate) clear_values: ClearValues,
    pub(crate) targets: Targets,
    pub(crate) viewport: Option<Region>,
    pub(crate) scissor: Option<Region>,
    pub(crate) layers: u32,
    pub(crate) phases: Phases,
    pub(crate) is_two_sided: bool,
    /// Whether it was given a colour target past the last.
    is_past_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DepthClear {
    Keep,
    /// To whichever end is far for the view's camera.
    Far,
    To(f32),
}

impl View {
    /// A view of the whole window, with the default camera, which leaves the picture so far
    /// showing behind it.
    pub fn new() -> Self {
        Self {
            camera: None,
            camera_2d: None,
            background: None,
            clear_depth: DepthClear::Far,
            clear_stencil: Some(0),
            clear_values: ClearValues::default(),
            is_past_limit: false,
            targets: Targets::default(),
            viewport: None,
            scissor: None,
            layers: u32::MAX,
            phases: Phases::ALL,
            is_two_sided: false,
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

    /// Clears to this colour first. On a target of floats it may be brighter than white, and a target of integers
    /// gets zeros.
    pub fn background(self, color: impl Into<Color>) -> Self {
        Self { background: Some(color.into()), ..self }
    }

    /// Clears one of its [colour targets](Self::targets) to these numbers, as a shader would write them, in place
    /// of the background.
    pub fn clear_target(mut self, target: u32, value: [f64; 4]) -> Self {
        match self.clear_values.get_mut(target as usize) {
            Some(place) => *place = Some(value),
            None => self.is_past_limit = true,
        }
        self
    }

    /// The depth to clear to first. Unless you say, it is the farthest: 1, or 0 for
    /// [reversed depth](Camera::reversed_depth).
    ///
    /// `None` keeps the depth that the view just before left on the same target. A
    /// [depth target](Self::depth_target) keeps its depth for any later view or frame.
    pub fn clear_depth(self, clear_depth: Option<f32>) -> Self {
        Self { clear_depth: clear_depth.map_or(DepthClear::Keep, DepthClear::To), ..self }
    }

    /// The same for the [stencil](crate::EffectData::stencil), which is cleared to 0 unless you say.
    pub fn clear_stencil(self, clear_stencil: Option<u8>) -> Self {
        Self { clear_stencil, ..self }
    }

    /// Draws colour into a [target texture](crate::TextureData::target) instead of the window.
    pub fn target(self, texture: &Texture) -> Self {
        self.targets([texture])
    }

    /// The same with several, of one size. A fragment shader's output at location N goes to target N. A
    /// target that it has no output for is left as it is.
    pub fn targets<'a>(mut self, textures: impl IntoIterator<Item = &'a Texture>) -> Self {
        let mut textures = textures.into_iter().fuse();
        self.targets.colors = std::array::from_fn(|_| textures.next().cloned());
        self.is_past_limit |= textures.next().is_some();
        self
    }

    /// Keeps the depths in a target texture of the format `Depth` or `DepthStencil`. Without a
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

    /// Draws only these kinds of object. So one list can be drawn in parts, with passes between them.
    pub fn phases(self, phases: Phases) -> Self {
        Self { phases, ..self }
    }

    /// Whether it draws both sides of every triangle, whatever the effects say. In a shadow map, a wall with one side
    /// then stops light from both.
    pub fn two_sided(self, is_two_sided: bool) -> Self {
        Self { is_two_sided, ..self }
    }

    pub(crate) fn check(&self, resources: &Resources) -> Result<(), DrawError> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(DrawError::View(rule));
        const _: () = assert!(limits::MAX_COLOR_TARGETS == 8, "as the message says");
        require(!self.is_past_limit, "it can have at most 8 colour targets")?;
        self.targets.check(resources)?;
        require(
            !matches!(self.clear_depth, DepthClear::To(depth) if !(0.0..=1.0).contains(&depth)),
            "the depth that it clears to must be from 0 to 1",
        )?;
        for (values, format) in self.clear_values.iter().zip(self.targets.color_formats()) {
            let fits = |&value: &f64| match format.map(|it| it.scalar()) {
                None => false,
                Some(Scalar::Float) => !value.is_nan(),
                Some(Scalar::Uint) => f64::from(value as u32) == value,
                Some(Scalar::Int) => f64::from(value as i32) == value,
            };
            require(
                values.iter().flatten().all(fits),
                "it has no target that can hold a value that it clears to",
            )?;
        }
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
