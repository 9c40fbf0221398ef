//! Lights that reach only so far.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

use super::settings::{linear, require};
use crate::{Color, DrawError, Frame, Light, LightKind, Model, ModelLight, Transform};

/// A lamp that is given no range ends where it is this dim.
const FAINTEST: f32 = 0.001;

/// A point or spot light with a range. A pixel pays only for the lamps that reach it, so a view can have thousands. Pass them
/// to [`Renderer3d::render`](super::Renderer3d::render).
///
/// Its intensity is that of a [`Light::point`], and fades to nothing towards the end of its range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Lamp {
    pub(super) position: Vec3,
    color: Color,
    intensity: f32,
    pub(super) range: f32,
    pub(super) direction: Vec3,
    /// The inner and the outer angle from its axis.
    pub(super) cone: Option<[f32; 2]>,
    pub(super) has_shadows: bool,
    pub(super) radius: Option<f32>,
}

/// What `lamps.glsl` reads.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LampRecord {
    position: [f32; 3],
    inverse_range: f32,
    color: [f32; 3],
    /// With the offset, it takes the cosine from its axis to 0 at the outer angle, and to 1 at the inner.
    cone_scale: f32,
    direction: [f32; 3],
    cone_offset: f32,
    /// As `tf_lamp_shadow_` takes it, or zeros.
    pub shadow_map: [f32; 4],
}

impl Lamp {
    /// One that shines all round.
    pub fn point(
        position: impl Into<[f32; 3]>,
        color: impl Into<Color>,
        intensity: f32,
        range: f32,
    ) -> Self {
        let (position, color) = (position.into().into(), color.into());
        Self {
            position,
            color,
            intensity,
            range,
            direction: Vec3::Z,
            cone: None,
            has_shadows: false,
            radius: None,
        }
    }

    /// Makes it shine only along a direction. It fades between two angles from that, in radians up to a quarter turn.
    pub fn spot(self, direction: impl Into<[f32; 3]>, inner_angle: f32, outer_angle: f32) -> Self {
        let direction = Vec3::from(direction.into()).normalize_or(Vec3::NAN);
        Self { direction, cone: Some([inner_angle, outer_angle]), ..self }
    }

    /// Whether it casts shadows. While it is in sight, that draws the scene once more for a spot of up to 60 degrees, and otherwise six times.
    pub fn shadows(self, has_shadows: bool) -> Self {
        Self { has_shadows, ..self }
    }

    /// What is this near to it casts no shadow, such as its own bulb. It starts as a hundredth of its range.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// A model's point or spot light, whose node has this transform in the world. Its candelas are divided by pi, so that a
    /// luminance of 1 nit is white.
    pub fn from_model_light(light: &ModelLight, transform: impl Into<Transform>) -> Option<Self> {
        Self::in_model(light, transform.into(), 1.0)
    }

    fn in_model(light: &ModelLight, transform: Transform, scale: f32) -> Option<Self> {
        let intensity = light.intensity / PI;
        let range = light.range.unwrap_or((intensity / FAINTEST).sqrt().max(FAINTEST));
        let lamp = Self::point(
            transform.transform_point([0.0; 3]),
            light.color,
            intensity * scale * scale,
            range * scale,
        );
        match light.kind {
            LightKind::Point => Some(lamp),
            LightKind::Spot { inner_angle, outer_angle, .. } => {
                Some(lamp.spot(forward(transform), inner_angle, outer_angle))
            }
            _ => None,
        }
    }

    /// The lamps of a model at rest, which is drawn with this transform. Its directional lights are added to the current view,
    /// with their lux divided by pi. A model that is scaled is lit as it was before.
    #[track_caller]
    pub fn add_model_lights<'a>(
        frame: &mut Frame,
        model: &'a Model,
        transform: impl Into<Transform>,
    ) -> impl Iterator<Item = Self> + 'a {
        let (whole, tree) = (transform.into(), model.tree());
        let placed =
            tree.lights().iter().map(move |it| (it, whole * tree.nodes()[it.node].transform));
        for (light, transform) in placed.clone().filter(|it| it.0.kind == LightKind::Directional) {
            frame.add_light(Light::directional(
                forward(transform),
                light.color,
                light.intensity / PI,
            ));
        }
        let scale = Mat4::from(whole).determinant().abs().cbrt();
        placed.filter_map(move |(light, transform)| Self::in_model(light, transform, scale))
    }

    pub(super) fn record(&self) -> Result<LampRecord, DrawError> {
        let Self { position, range, intensity, direction, .. } = *self;
        require(
            position.is_finite() && direction.is_finite(),
            "a lamp's position must be finite, and its direction have a length",
        )?;
        require(
            (0.0..1e24).contains(&intensity),
            "a lamp's intensity must be finite, and 0 or more",
        )?;
        require((1e-12..1e12).contains(&range), "a lamp's range must be finite and above 0")?;
        require(
            self.radius.is_none_or(|it| it > 0.0 && it < range),
            "a lamp's radius must be above 0 and below its range",
        )?;
        let [cone_scale, cone_offset] = match self.cone {
            None => [0.0, 1.0],
            Some([inner, outer]) => {
                let is_in_order =
                    0.0 <= inner && inner <= outer && outer > 0.0 && outer <= FRAC_PI_2 + 1e-4;
                require(
                    is_in_order,
                    "a spot's angles must be in radians, from 0 to a quarter turn, with the inner one first",
                )?;
                let scale = (inner.cos() - outer.cos()).max(1e-5).recip();
                [scale, -outer.cos() * scale]
            }
        };
        Ok(LampRecord {
            position: position.into(),
            inverse_range: range.recip(),
            color: linear(self.color)?.map(|it| it * intensity),
            cone_scale,
            direction: direction.into(),
            cone_offset,
            shadow_map: [0.0; 4],
        })
    }

    /// The centre and the radius of a sphere round all that it lights.
    pub(super) fn bounds(&self) -> (Vec3, f32) {
        let [ahead, radius] = match self.cone {
            None => [0.0, 1.0],
            Some([_, outer]) if outer < FRAC_PI_4 => [0.5 / outer.cos(); 2],
            Some([_, outer]) => [outer.cos(), outer.sin()],
        };
        (self.position + self.direction * (ahead * self.range), radius * self.range)
    }
}

fn forward(transform: Transform) -> Vec3 {
    Mat4::from(transform).transform_vector3(Vec3::NEG_Z)
}
