//! What a camera can see. Draws are judged four at a time, one in each lane of a `Vec4`.

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::renderer::data::{BoundingSphere, BoxExtents};
use crate::renderer::math::Transform;
use crate::renderer::records::{EffectRecord, FrameConstants};

/// A point of each of four draws, or one plane four times over.
pub(super) type Lanes = [Vec4; 4];

pub(super) struct Frustum {
    /// A point is inside a plane where their dot product is not negative. Each normal has length 1.
    plane_lanes: [Lanes; 6],
    /// The same planes side by side, two of them twice.
    planes: [Lanes; 2],
    /// The rows that take a point of the world to X, Y and W in clip space.
    clip_rows: [Vec4; 3],
    /// The share of the view that a mesh of radius 1 covers, about, where W is 1.
    unit_share: f32,
    pub pixels: f32,
    /// Takes a point of the world to its Z in the camera's space.
    z_row: Vec4,
    /// Whether the camera sees the world as a mirror would.
    pub mirrored: bool,
    pub is_orthographic: bool,
    pub is_depth_reversed: bool,
}

/// Where a flat shape lies before an orthographic camera.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Of its centre, in the camera's space.
    pub z: f32,
    /// Whether all of it is at that Z.
    pub faces_camera: bool,
    /// Whether a vertex shader may move its vertices, so that it is flat only as far as is known.
    pub may_leave_plane: bool,
    /// A box round it in clip space.
    pub center: Vec2,
    pub half_size: Vec2,
}

impl Extent {
    pub fn depth_key(&self) -> u32 {
        depth_key(self.z)
    }

    /// Tiles that only touch do not, though rounding may have widened them.
    pub fn overlaps(&self, other: &Self) -> bool {
        let half_size = (self.half_size + other.half_size) * (1.0 - 4e-5) - 4.0 * f32::EPSILON;
        (self.center - other.center).abs().cmplt(half_size).all()
    }

    /// Whether both face the camera at one depth, rounding aside.
    pub fn shares_plane(&self, other: &Self) -> bool {
        let slack = 4.0 * f32::EPSILON * self.z.abs().max(1.0);
        self.faces_camera && other.faces_camera && (self.z - other.z).abs() <= slack
    }
}

#[inline(always)]
pub(super) fn transposed([a, b, c, d]: [Vec4; 4]) -> Lanes {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

/// Of a row and a point whose W is 1.
#[inline(always)]
pub(super) fn dot(row: &Lanes, [x, y, z]: [Vec4; 3]) -> Vec4 {
    row[0] * x + row[1] * y + row[2] * z + row[3]
}

#[inline(always)]
fn lanes(row: Vec4) -> Lanes {
    row.to_array().map(Vec4::splat)
}

/// The least, or the most, that each of four rows gives for any point of a box.
#[inline(always)]
fn extreme(rows: &Lanes, [lowest, highest]: [Vec3; 2], pick: impl Fn(Vec4, Vec4) -> Vec4) -> Vec4 {
    let along = |axis: usize| pick(rows[axis] * lowest[axis], rows[axis] * highest[axis]);
    along(0) + along(1) + along(2) + rows[3]
}

impl Frustum {
    pub fn new(constants: &FrameConstants) -> Self {
        let view = Mat4::from_cols_array_2d(&constants.world_to_camera);
        let to_clip = constants.world_to_clip();
        let (planes, [x, y, w]) = (Self::planes(to_clip), [0, 1, 3].map(|row| to_clip.row(row)));
        Self {
            planes: [0, 2].map(|first| transposed([0, 1, 2, 3].map(|n| planes[first + n]))),
            plane_lanes: planes.map(lanes),
            clip_rows: [x, y, w],
            // A sphere's would be pi / 4 of this product. A mesh fills less, and spheres are made too large.
            unit_share: x.truncate().length() * y.truncate().length() / 8.0,
            pixels: constants.viewport_size.iter().product(),
            z_row: view.row(2),
            mirrored: view.determinant() < 0.0,
            is_orthographic: w.truncate() == Vec3::ZERO && w.w > 0.0,
            is_depth_reversed: constants.is_depth_reversed(),
        }
    }

    pub fn planes(to_clip: Mat4) -> [Vec4; 6] {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        // A far plane at infinity has no normal, and leaves nothing out.
        let unit =
            |plane: Vec4| Some(plane / plane.truncate().length()).filter(|it| it.is_finite());
        [w + x, w - x, w + y, w - y, z, w - z].map(|it| unit(it).unwrap_or(Vec4::W))
    }

    /// A bit for each of four spheres that is certainly out of sight. They are given as X, Y, Z and the
    /// square of the radius. One whose size is infinite, or not a number, is in sight.
    #[inline(always)]
    pub fn outside(&self, &[x, y, z, square]: &Lanes) -> u32 {
        let inside =
            self.plane_lanes.iter().fold(Vec4::INFINITY, |least, it| least.min(dot(it, [x, y, z])));
        (inside * inside.abs() + square).cmplt(Vec4::ZERO).bitmask()
    }

    /// False only if the box, aligned with the world's axes, is certainly out of sight.
    pub fn intersects(&self, corners: [Vec3; 2]) -> bool {
        !self.planes.iter().any(|it| extreme(it, corners, Vec4::max).cmplt(Vec4::ZERO).any())
    }

    /// Whether all of such a box is in sight.
    pub fn contains(&self, corners: [Vec3; 2]) -> bool {
        self.planes.iter().all(|it| extreme(it, corners, Vec4::min).cmpge(Vec4::ZERO).all())
    }

    /// About what share of the view the meshes in four spheres cover, up to 1.
    #[inline]
    pub fn shares(&self, &[x, y, z, square]: &Lanes) -> Vec4 {
        let w = dot(&lanes(self.clip_rows[2]), [x, y, z]);
        (self.unit_share * square / (w * w)).min(Vec4::ONE)
    }

    /// The most that it can be for draws whose origins are in this box, and that reach so far from them.
    pub fn most_share(&self, origins: [Vec3; 2], reach_squared: f32) -> f32 {
        let row = self.clip_rows[2];
        let w = extreme(&lanes(row), origins, Vec4::min).x
            - row.truncate().length() * reach_squared.sqrt();
        if w > 0.0 { self.unit_share * reach_squared / (w * w) } else { 1.0 }
    }

    /// [`Self::back_to_front`] of the centres of four spheres.
    #[inline]
    pub fn back_to_front_keys(&self, &[x, y, z, _]: &Lanes) -> [u32; 4] {
        dot(&lanes(self.z_row), [x, y, z]).to_array().map(depth_key)
    }

    /// A number that is smaller for points that are farther from the camera.
    #[inline]
    pub fn back_to_front(&self, point: Vec3) -> u32 {
        depth_key(self.z_row.dot(point.extend(1.0)))
    }

    pub fn extent(
        &self,
        transform: Transform,
        (BoundingSphere { center, radius }, extents): (BoundingSphere, BoxExtents),
        effect: &EffectRecord,
    ) -> Extent {
        let (to_world, center) = (Mat4::from(transform), Vec3::from(center).extend(1.0));
        let is_level = |axis: usize| {
            let (direction, forward) = (to_world.col(axis).truncate(), self.z_row.truncate());
            let slack = 1e-10 * direction.length_squared() * forward.length_squared();
            extents.0[axis] == 0 || direction.dot(forward).powi(2) <= slack
        };
        // The rows that take a point of the mesh to X and Y in clip space.
        let [x, y, w] = self.clip_rows;
        let [x, y] = [x, y].map(|row| to_world.transpose() * row / w.w);
        let half_size =
            Vec2::from([x, y].map(|row| row.truncate().abs().dot(extents.half_size(radius))));
        Extent {
            z: self.z_row.dot(Vec3::from(transform.transform_point(center.truncate())).extend(1.0)),
            faces_camera: (0..3).all(is_level),
            center: Vec2::new(x.dot(center), y.dot(center)),
            // Lines and points cover pixels outside their box.
            half_size: if effect.draws_triangles { half_size } else { half_size + 0.1 },
            may_leave_plane: !effect.frustum_culling,
        }
    }
}

#[inline]
fn depth_key(z: f32) -> u32 {
    // Adding zero turns -0 into 0, which must tie with it. Then the float's bits are
    // rearranged so that they sort as whole numbers.
    let bits = (z + 0.0).to_bits();
    if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
}
