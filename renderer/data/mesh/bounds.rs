//! The bounding sphere and box of a mesh.

use glam::Vec3;

/// A sphere that holds a mesh, in the mesh's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BoundingSphere {
    pub center: [f32; 3],
    pub radius: f32,
}

impl BoundingSphere {
    /// For a mesh whose extent is unknown. It is never culled.
    pub const INFINITE: Self = Self { center: [0.0; 3], radius: f32::INFINITY };

    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> (Self, BoxExtents) {
        let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (min, max) = points.clone().fold(empty, |(min, max), p| (min.min(p), max.max(p)));
        let center = min.midpoint(max);
        if !center.is_finite() {
            return (Self::INFINITE, BoxExtents::UNKNOWN);
        }
        let radius = points.map(|p| p.distance_squared(center)).fold(0.0, f32::max).sqrt();
        let shares = ((max - min) / (2.0 * radius) * f32::from(u16::MAX)).ceil();
        (Self { center: center.into(), radius }, BoxExtents(shares.to_array().map(|it| it as u16)))
    }
}

/// The size of a mesh's bounding box, which has the sphere's centre, in 65,535ths of its diameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BoxExtents(pub [u16; 3]);

impl BoxExtents {
    pub const UNKNOWN: Self = Self([u16::MAX; 3]);

    #[inline]
    pub fn is_flat(self) -> bool {
        self.0[0].min(self.0[1]).min(self.0[2]) == 0
    }

    /// From the centre to a corner.
    pub fn half_size(self, radius: f32) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) * radius / f32::from(u16::MAX)
    }
}
