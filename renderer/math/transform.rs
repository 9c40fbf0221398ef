//! Affine transforms.

use std::ops::Mul;

use crate::renderer::util::measured;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

/// Takes a mesh's own space to the world: any mix of moving, turning, scaling and mirroring.
///
/// Scaling and turning leave the mesh's origin where it is, as they do for a sprite. To swing it
/// round another point, put a parent in front with `*`. glam's `Affine3A` and `Mat4` convert to it.
///
/// ```
/// # use twinframe::Transform;
/// let planet = Transform::at(5.0, 0.0, 0.0).scaled(2.0);
/// assert_eq!(planet.transform_point([0.0, 1.0, 0.0]), [5.0, 2.0, 0.0]);
///
/// let orbit = Transform::IDENTITY.rotated([0.0, 1.0, 0.0], std::f32::consts::PI);
/// assert_eq!((orbit * planet).transform_point([0.0; 3])[0].round(), -5.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// The top three rows of the matrix. The fourth would always be 0, 0, 0, 1.
    rows: [[f32; 4]; 3],
}
measured!(Transform: rows);

impl Transform {
    /// Leaves the mesh as it is.
    pub const IDENTITY: Self = Self::at(0.0, 0.0, 0.0);

    /// Puts the mesh's origin at a point.
    #[inline]
    pub const fn at(x: f32, y: f32, z: f32) -> Self {
        Self::from_rows([[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]])
    }

    /// From the top three rows of a matrix. The last number of each row is the translation.
    #[inline]
    pub const fn from_rows(rows: [[f32; 4]; 3]) -> Self {
        Self { rows }
    }

    /// The top three rows of the matrix.
    #[inline]
    pub const fn to_rows(self) -> [[f32; 4]; 3] {
        self.rows
    }

    /// This, and then a move by `offset`.
    #[inline]
    #[must_use]
    pub fn translated(self, offset: impl Into<[f32; 3]>) -> Self {
        // Whole rows, since reading a row just after writing one number of it stalls the processor.
        let moved =
            |row: usize, by| (Vec4::from(self.rows[row]) + Vec4::new(0.0, 0.0, 0.0, by)).into();
        let [x, y, z] = offset.into();
        Self { rows: [moved(0, x), moved(1, y), moved(2, z)] }
    }

    /// This, and then a scale about the mesh's origin.
    #[inline]
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.stretched([factor; 3])
    }

    /// Scales the mesh along each of its own axes, however it is turned. A negative factor mirrors.
    #[inline]
    #[must_use]
    pub fn stretched(mut self, factors: impl Into<[f32; 3]>) -> Self {
        let factors = Vec3::from(factors.into()).extend(1.0);
        self.rows = self.rows.map(|row| (Vec4::from(row) * factors).into());
        self
    }

    /// This, and then a turn about an axis through the mesh's origin: counter-clockwise when
    /// the axis points at you. An axis of no length turns nothing.
    #[inline]
    #[must_use]
    pub fn rotated(self, axis: impl Into<[f32; 3]>, radians: f32) -> Self {
        let Some(axis) = Vec3::from(axis.into()).try_normalize() else { return self };
        let origin = Vec3::from(self.rows.map(|row| row[3]));
        (Self::from(Quat::from_axis_angle(axis, radians)) * self.translated(-origin))
            .translated(origin)
    }

    /// Where a point of the mesh ends up.
    #[inline]
    pub fn transform_point(&self, point: impl Into<[f32; 3]>) -> [f32; 3] {
        let point = Vec3::from(point.into()).extend(1.0);
        self.rows.map(|row| Vec4::from(row).dot(point))
    }

    /// Whether it turns counter-clockwise triangles clockwise.
    #[inline]
    pub(crate) fn is_mirror(&self) -> bool {
        let [x, y, z] = self.rows;
        let determinant = x[0] * (y[1] * z[2] - y[2] * z[1])
            + x[1] * (y[2] * z[0] - y[0] * z[2])
            + x[2] * (y[0] * z[1] - y[1] * z[0]);
        determinant < 0.0
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `parent * child` does what `child` does, and then what `parent` does.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let [x, y, z] = child.rows.map(Vec4::from);
        let row = |[a, b, c, d]: [f32; 4]| (a * x + b * y + c * z + d * Vec4::W).to_array();
        Self { rows: self.rows.map(row) }
    }
}

/// The bottom row is dropped: a projection belongs in the [`Camera`](crate::Camera).
impl From<Mat4> for Transform {
    #[inline]
    fn from(matrix: Mat4) -> Self {
        let [x, y, z, _] = matrix.transpose().to_cols_array_2d();
        Self { rows: [x, y, z] }
    }
}

/// Four columns, as glam, nalgebra and cgmath write a matrix out. For rows, see [`Transform::from_rows`].
impl From<[[f32; 4]; 4]> for Transform {
    #[inline]
    fn from(columns: [[f32; 4]; 4]) -> Self {
        Mat4::from_cols_array_2d(&columns).into()
    }
}

impl From<Transform> for Mat4 {
    #[inline]
    fn from(transform: Transform) -> Self {
        let [x, y, z] = transform.rows.map(Vec4::from);
        Self::from_cols(x, y, z, Vec4::W).transpose()
    }
}

impl From<Affine3A> for Transform {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        Mat4::from(affine).into()
    }
}

impl From<Quat> for Transform {
    #[inline]
    fn from(rotation: Quat) -> Self {
        Affine3A::from_quat(rotation).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_and_turns_keep_the_place_and_agree_with_glam() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3::from([(); 3].map(|()| rng.f32() * 4.0 - 2.0));
        for _ in 0..200 {
            let (scale, axis, offset, point) = (vector(), vector(), vector(), vector());
            let ours = Transform::IDENTITY.stretched(scale).rotated(axis, 0.7).translated(offset);
            let rotation = Quat::from_axis_angle(axis.normalize(), 0.7);
            let theirs = Affine3A::from_scale_rotation_translation(scale, rotation, offset);

            let expected = (theirs * theirs).transform_point3(point);
            let placed_first =
                Transform::IDENTITY.translated(offset).rotated(axis, 0.7).stretched(scale);
            for twice in
                [ours * placed_first, (theirs * theirs).into(), ours * Mat4::from(theirs).into()]
            {
                assert!(Vec3::from(twice.transform_point(point)).abs_diff_eq(expected, 1e-4));
            }
        }
    }

    #[test]
    fn an_axis_of_no_length_turns_nothing() {
        assert_eq!(Transform::IDENTITY.rotated([0.0; 3], 1.0), Transform::IDENTITY);
    }
}
