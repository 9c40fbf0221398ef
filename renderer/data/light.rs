//! Lights.

use glam::{Vec3, Vec4};

use crate::renderer::error::DrawError;
use crate::renderer::math::Color;
use crate::renderer::util::measured;

/// A light for lit [`Material`](crate::Material)s. Pass it to
/// [`Frame::add_light`](crate::Frame::add_light).
///
/// A white light of intensity 1 shows a rough surface that faces it in its own colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The direction to the light, with W of 0. Or its position, with W of 1. Or, for ambient, W of -1.
    pub(crate) position: [f32; 4],
    /// Linear.
    pub(crate) color: [f32; 3],
}
measured!(Light: position, color);

impl Light {
    /// No other has such a W.
    const BYTE_SCALED: Self = Self { position: [f32::INFINITY; 4], color: [0.0; 3] };

    /// Light that comes evenly from all round.
    pub fn ambient(color: impl Into<Color>, intensity: f32) -> Self {
        Self::new(Vec4::NEG_W, color.into(), intensity)
    }

    /// Light from far away, like the sun's, that travels along `direction`.
    pub fn directional(
        direction: impl Into<[f32; 3]>,
        color: impl Into<Color>,
        intensity: f32,
    ) -> Self {
        let towards_light = -Vec3::from(direction.into()).normalize_or(Vec3::NAN);
        Self::new(towards_light.extend(0.0), color.into(), intensity)
    }

    /// Light from a point. It has `intensity` at a distance of 1, and a quarter of that at 2.
    pub fn point(position: impl Into<[f32; 3]>, color: impl Into<Color>, intensity: f32) -> Self {
        Self::new(Vec3::from(position.into()).extend(1.0), color.into(), intensity)
    }

    fn new(position: Vec4, color: Color, intensity: f32) -> Self {
        if color.is_byte_scaled() {
            return Self::BYTE_SCALED;
        }
        let color = Vec4::from(color.to_linear()).truncate() * intensity;
        Self { position: position.into(), color: color.into() }
    }

    pub(crate) fn check(&self) -> Result<(), DrawError> {
        match Vec4::from(self.position).is_finite() && Vec3::from(self.color).is_finite() {
            true => Ok(()),
            false if *self == Self::BYTE_SCALED => Err(DrawError::Color),
            false => Err(DrawError::Light),
        }
    }

    pub(crate) fn is_ambient(&self) -> bool {
        self.position[3] < 0.0
    }
}
