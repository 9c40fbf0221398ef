//! What a camera can see. Draws are judged four at a time, one in each lane of a `Vec4`.

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::renderer::data::{BoundingSphere, BoxExtents};
use crate::renderer::math::{Transform, determinant};
use crate::renderer::records::{EffectRecord, FrameConstants, InstanceRecord};

/// A point of each of four draws, or one plane four times over.
type Lanes = [Vec4; 4];

pub(super) struct Frustum {
    /// A point is inside a plane where their dot product is not negative. Each normal has length 1.
    planes: [Vec4; 6],
    plane_lanes: [Lanes; 6],
    /// The rows that take a point of the world to clip space.
    clip_lanes: [Lanes; 4],
    /// Takes a point of the world to its Z in the camera's space.
    z_row: Vec4,
    /// Whether the camera sees the world as a mirror would.
    pub mirrored: bool,
    pub is_orthographic: bool,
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

/// Four draws' transforms: `rows[r][c]` has that number of each.
pub(super) struct TransformX4 {
    rows: [Lanes; 3],
}

#[inline(always)]
fn transposed([a, b, c, d]: [Vec4; 4]) -> Lanes {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

/// Of a row and a point whose W is 1.
#[inline(always)]
fn dot(row: &Lanes, [x, y, z]: [Vec4; 3]) -> Vec4 {
    row[0] * x + row[1] * y + row[2] * z + row[3]
}

impl TransformX4 {
    #[inline(always)]
    pub fn new([a, b, c, d]: &[InstanceRecord; 4]) -> Self {
        let row = |of: &InstanceRecord, row: usize| Vec4::from(of.transform.to_rows()[row]);
        let lanes = |n| transposed([row(a, n), row(b, n), row(c, n), row(d, n)]);
        Self { rows: [lanes(0), lanes(1), lanes(2)] }
    }

    /// A bit for each that is a mirror.
    #[inline(always)]
    pub fn mirrors(&self) -> u32 {
        determinant(self.rows).cmplt(Vec4::ZERO).bitmask()
    }
}

impl Frustum {
    pub fn new(constants: &FrameConstants) -> Self {
        let view = Mat4::from_cols_array_2d(&constants.world_to_camera);
        let to_clip = constants.world_to_clip();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        // A far plane at infinity has no normal, and leaves nothing out.
        let unit =
            |plane: Vec4| Some(plane / plane.truncate().length()).filter(|it| it.is_finite());
        let planes = [w + x, w - x, w + y, w - y, z, w - z].map(|it| unit(it).unwrap_or(Vec4::W));
        let lanes = |row: Vec4| row.to_array().map(Vec4::splat);
        Self {
            planes,
            plane_lanes: planes.map(lanes),
            clip_lanes: [x, y, z + z - w, w].map(lanes),
            z_row: view.row(2),
            mirrored: view.determinant() < 0.0,
            is_orthographic: w.truncate() == Vec3::ZERO && w.w > 0.0,
        }
    }

    /// Whether the origins of all four are in sight. It needs no bounds, and is half the work of
    /// [`Self::outside`].
    #[inline(always)]
    pub fn sees_origins(&self, TransformX4 { rows: [x, y, z] }: &TransformX4) -> bool {
        let clip = |row: usize| dot(&self.clip_lanes[row], [x[3], y[3], z[3]]);
        clip(0).abs().max(clip(1).abs()).max(clip(2).abs()).cmple(clip(3)).all()
    }

    /// A bit for each that is certainly out of sight. A sphere is its centre and then its radius.
    /// One whose size is infinite, or not a number, is in sight.
    #[inline(always)]
    pub fn outside(&self, TransformX4 { rows }: &TransformX4, spheres: [Vec4; 4]) -> u32 {
        let [x, y, z, radius] = transposed(spheres);
        let center = [dot(&rows[0], [x, y, z]), dot(&rows[1], [x, y, z]), dot(&rows[2], [x, y, z])];
        let inside =
            self.plane_lanes.iter().fold(Vec4::INFINITY, |least, it| least.min(dot(it, center)));

        // No matrix stretches anything by more than the root of the sum of its squares.
        let squares = |row: &Lanes| row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
        let reach_squared =
            radius * radius * (squares(&rows[0]) + squares(&rows[1]) + squares(&rows[2]));
        (inside * inside.abs() + reach_squared).cmplt(Vec4::ZERO).bitmask()
    }

    /// False only if the box, aligned with the world's axes, is certainly out of sight.
    pub fn intersects(&self, [lowest, highest]: [Vec3; 2]) -> bool {
        !self.planes.iter().any(|plane| {
            let innermost = Vec3::select(plane.truncate().cmplt(Vec3::ZERO), lowest, highest);
            plane.dot(innermost.extend(1.0)) < 0.0
        })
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
        let [x, y, w] = [0, 1, 3].map(|row| Vec4::from(self.clip_lanes[row].map(|it| it.x)));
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

fn depth_key(z: f32) -> u32 {
    // Adding zero turns -0 into 0, which must tie with it. Then the float's bits are
    // rearranged so that they sort as whole numbers.
    let bits = (z + 0.0).to_bits();
    if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
}

pub(super) fn sphere(BoundingSphere { center, radius }: BoundingSphere) -> Vec4 {
    Vec3::from(center).extend(radius)
}
