//! Rays, for picking.

use glam::Vec3;

/// A half line. [`Camera::ray`](crate::Camera::ray) gives the one through a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// The direction may have any length. With none, the ray hits nothing.
    pub fn new(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        let direction = Vec3::from(direction.into()).as_dvec3().normalize().as_vec3();
        Self { origin: origin.into().into(), direction }
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Its length is 1.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The point this far along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + distance * self.direction
    }
}
