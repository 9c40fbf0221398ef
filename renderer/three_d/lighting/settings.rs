//! The settings of the parts of a [`Renderer3d`](super::Renderer3d).

use super::constants::MOST_CASCADES;
use crate::{Color, DrawError, Frame};

/// Passes if a rule holds.
pub(super) fn require(holds: bool, rule: &'static str) -> Result<(), DrawError> {
    holds.then_some(()).ok_or(DrawError::Lighting(rule))
}

/// What has passed its check. The frame is told of what has not.
#[track_caller]
pub(super) fn reported<T>(frame: &mut Frame, checked: Option<Result<T, DrawError>>) -> Option<T> {
    match checked? {
        Ok(it) => Some(it),
        Err(cause) => {
            frame.report_error(cause);
            None
        }
    }
}

/// A colour in linear light, unless it was typed from 0 to 255 or is no colour.
pub(super) fn linear(color: Color) -> Result<[f32; 3], DrawError> {
    let [r, g, b, _] = color.to_linear();
    match [color.r, color.g, color.b] {
        all if all.iter().any(|&it| it > 16.0) => Err(DrawError::Color),
        all => require(
            all.iter().all(|&it| it >= 0.0),
            "a colour's channels must be numbers from 0 up",
        )
        .map(|()| [r, g, b]),
    }
}

/// The sun's shadows, and the maps of [lamps that have any](super::Lamp::shadows).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Shadows {
    pub(super) distance: f32,
    pub(super) cascades: u32,
    pub(super) size: u32,
    pub(super) lamp_size: u32,
    pub(super) layers: u32,
    pub(super) is_two_sided: bool,
}

impl Default for Shadows {
    fn default() -> Self {
        Self {
            distance: 100.0,
            cascades: 4,
            size: 2048,
            lamp_size: 512,
            layers: u32::MAX,
            is_two_sided: true,
        }
    }
}

impl Shadows {
    /// How far from the camera the sun's reach: 100 at first. The less, the sharper.
    pub fn distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// How many maps cover that distance: 4 at first, and at most. With 0 the sun casts none.
    pub fn cascades(self, cascades: u32) -> Self {
        Self { cascades, ..self }
    }

    /// The side of each in texels: 2,048 at first.
    pub fn size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// The same for a lamp's maps: 512 at first, and no more than the sun's.
    pub fn lamp_size(self, lamp_size: u32) -> Self {
        Self { lamp_size, ..self }
    }

    /// The [layers](crate::Frame::set_layers) that cast shadows. At first all do, even those that the camera's view leaves out.
    pub fn layers(self, mask: u32) -> Self {
        Self { layers: mask, ..self }
    }

    /// Whether the backs of triangles cast too, as they do at first. Where all meshes are closed, `false` looks the same and is quicker.
    pub fn two_sided(self, is_two_sided: bool) -> Self {
        Self { is_two_sided, ..self }
    }

    pub(super) fn checked(self) -> Result<Self, DrawError> {
        require(
            self.distance > 0.0 && self.distance.is_finite(),
            "the shadows' distance must be finite and above 0",
        )?;
        require(self.cascades as usize <= MOST_CASCADES, "the sun has at most 4 cascades")?;
        require(self.size.min(self.lamp_size) >= 32, "a shadow map's side must be at least 32")?;
        Ok(Self { lamp_size: self.lamp_size.min(self.size), ..self })
    }
}

/// Darkens the sky's light and the ambient light in corners and under things, as far as those are on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct AmbientOcclusion {
    pub(super) radius: f32,
    pub(super) strength: f32,
    pub(super) quality: OcclusionQuality,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 1.0, strength: 1.0, quality: OcclusionQuality::Medium }
    }
}

impl AmbientOcclusion {
    /// How far from a surface things still darken it: 1 at first.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// It multiplies the share of light that is blocked. It starts at 1, which is true to life.
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// `Medium` at first.
    pub fn quality(self, quality: OcclusionQuality) -> Self {
        Self { quality, ..self }
    }

    pub(super) fn checked(self) -> Result<Self, DrawError> {
        require(
            self.radius > 0.0 && self.radius.is_finite(),
            "the occlusion's radius must be finite and above 0",
        )?;
        require(
            self.strength >= 0.0 && self.strength.is_finite(),
            "the occlusion's strength must be finite, and 0 or more",
        )?;
        Ok(self)
    }
}

/// How much work [`AmbientOcclusion`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OcclusionQuality {
    /// 8 samples for each square of 2 by 2 pixels.
    Low,
    /// 24 for each such square.
    Medium,
    /// 64 for each pixel.
    High,
}

/// Hides what is far away, and thins with height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Fog {
    pub(super) color: Color,
    pub(super) density: f32,
    pub(super) height: f32,
    pub(super) falloff: f32,
}

impl Fog {
    /// Over a distance of `1 / density` at a height of 0, it lets 37% of the light through.
    pub fn new(color: impl Into<Color>, density: f32) -> Self {
        Self { color: color.into(), density, height: 0.0, falloff: 0.1 }
    }

    /// The height at which it has that density, and how fast it thins: to 37% for each `1 / falloff` higher. They start as
    /// 0 and 0.1. With a falloff of 0 it is even, and hides the sky.
    pub fn height(self, height: f32, falloff: f32) -> Self {
        Self { height, falloff, ..self }
    }

    pub(super) fn checked(self) -> Result<(Self, [f32; 3]), DrawError> {
        let are_fit = [self.density, self.falloff, self.height.abs()]
            .iter()
            .all(|it| (0.0..1e9).contains(it));
        require(
            are_fit,
            "the fog's numbers must be finite, and its density and falloff 0 or more",
        )?;
        Ok((self, linear(self.color)?))
    }
}

/// How light that is brighter than white is brought into a display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// It is cut off at white, unless the view's target holds floats.
    None,
    /// Khronos PBR Neutral, which keeps colours as they are until they are nearly white.
    #[default]
    Neutral,
    /// A film's look, with much contrast.
    Aces,
    /// A softer one, in which bright colours turn white without changing hue.
    Agx,
}

/// Where a [pass of your own](super::Renderer3d::add_pass) goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassStage {
    /// It gets the scene's light as it was drawn.
    BeforeBloom,
    /// It gets colours from 0 to 1, before FXAA.
    AfterToneMap,
}
