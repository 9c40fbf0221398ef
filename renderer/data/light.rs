//! Lights, and the block in which shaders get a view's.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::{Color, DrawError, FrameConstants, limits, measured};

/// A light for lit [`Material`](crate::Material)s. Pass it to
/// [`Frame::add_light`](crate::Frame::add_light).
///
/// A white light of intensity 1 shows a rough surface that faces it in its own colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The way to the light, with W of 0. Or its position, with W of 1. Or, for ambient, W of -1.
    pub(crate) place: [f32; 4],
    /// Linear.
    pub(crate) color: [f32; 3],
}
measured!(Light { place, color });

impl Light {
    /// No other has such a W.
    const MISTYPED: Self = Self { place: [f32::INFINITY; 4], color: [0.0; 3] };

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

    fn new(place: Vec4, color: Color, intensity: f32) -> Self {
        if color.is_mistyped() {
            return Self::MISTYPED;
        }
        let color = Vec4::from(color.to_linear()).truncate() * intensity;
        Self { place: place.into(), color: color.into() }
    }

    pub(crate) fn check(&self) -> Result<(), DrawError> {
        match Vec4::from(self.place).is_finite() && Vec3::from(self.color).is_finite() {
            true => Ok(()),
            false if *self == Self::MISTYPED => Err(DrawError::Color),
            false => Err(DrawError::Light),
        }
    }

    fn is_ambient(&self) -> bool {
        self.place[3] < 0.0
    }
}

/// The start of `tf_lights_` in `twinframe.glsl`. The lights that are not ambient follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightBlock {
    /// The camera's position with W of 1, or the way to an orthographic one with W of 0.
    eye: [f32; 4],
    ambient: [f32; 3],
    count: u32,
}

impl LightBlock {
    pub const MAX_BYTES: usize =
        size_of::<Self>() + limits::MAX_LIGHTS * size_of::<[[f32; 4]; 2]>();

    /// Appends the block of a view. One with no lights gets some from over the camera's shoulder.
    pub fn write(constants: &FrameConstants, lights: &[Light], out: &mut Vec<u8>) {
        let camera = Mat4::from_cols_array_2d(&constants.world_to_camera).inverse_or_zero();
        let shoulder = camera.transform_vector3(Vec3::new(0.35, -0.55, -0.75));
        let stand_ins =
            [Light::ambient(Color::WHITE, 0.3), Light::directional(shoulder, Color::WHITE, 0.7)];
        let lights = if lights.is_empty() { &stand_ins } else { lights };

        let is_flat = constants.camera_to_projected[2][3] == 0.0;
        let eye = if is_flat { camera.z_axis } else { camera.w_axis };
        let direct = lights.iter().filter(|light| !light.is_ambient());
        let ambient = lights.iter().filter(|light| light.is_ambient());
        let ambient: Vec3 = ambient.map(|light| Vec3::from(light.color)).sum();
        let count = direct.clone().count() as u32;
        out.extend(bytemuck::bytes_of(&Self { eye: eye.into(), ambient: ambient.into(), count }));
        for &Light { place, color: [r, g, b] } in direct {
            out.extend(bytemuck::bytes_of(&[place, [r, g, b, 0.0]]));
        }
    }
}
