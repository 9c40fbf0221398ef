//! What a camera can see.

use glam::{Mat4, Vec4, Vec4Swizzles};

use crate::renderer::data::FrameConstants;

/// Four planes, one in each lane, so that a box is tested against all of them at once.
/// A point is inside a plane where `x * point.x + y * point.y + z * point.z + w >= 0`.
struct Planes {
    normal: [Vec4; 3],
    normal_size: [Vec4; 3],
    w: Vec4,
}

impl Planes {
    fn new(planes: [Vec4; 4]) -> Self {
        let lanes = Mat4::from_cols(planes[0], planes[1], planes[2], planes[3]).transpose();
        let normal = [lanes.x_axis, lanes.y_axis, lanes.z_axis];
        Self { normal, normal_size: normal.map(Vec4::abs), w: lanes.w_axis }
    }

    /// How far inside each plane the box reaches.
    #[inline]
    fn reach(&self, center: Vec4, extent: Vec4) -> Vec4 {
        let dot = |[x, y, z]: [Vec4; 3], v: Vec4| x * v.xxxx() + y * v.yyyy() + z * v.zzzz();
        dot(self.normal, center) + self.w + dot(self.normal_size, extent)
    }
}

pub(super) struct Frustum {
    sides: Planes,
    ends: Planes,
    /// Takes a point of the world to its Z in the camera's space.
    z_row: Vec4,
    /// Whether the camera sees the world as a mirror would.
    pub mirrored: bool,
}

impl Frustum {
    pub fn new(constants: &FrameConstants) -> Self {
        let view = Mat4::from_cols_array_2d(&constants.world_to_camera);
        let to_clip = Mat4::from_cols_array_2d(&constants.camera_to_projected) * view;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        Self {
            sides: Planes::new([w + x, w - x, w + y, w - y]),
            ends: Planes::new([z, w - z, z, w - z]),
            z_row: view.row(2),
            mirrored: view.determinant() < 0.0,
        }
    }

    /// False only if the box, aligned with the world's axes, is certainly out of sight. So a box
    /// whose size is infinite, or not a number, is in sight.
    #[inline]
    pub fn may_see(&self, center: Vec4, extent: Vec4) -> bool {
        let outside = |planes: &Planes| planes.reach(center, extent).cmplt(Vec4::ZERO);
        !(outside(&self.sides) | outside(&self.ends)).any()
    }

    /// A number that is smaller for points that are farther from the camera.
    #[inline]
    pub fn back_to_front(&self, point: Vec4) -> u32 {
        // Adding zero turns -0 into 0, which must tie with it. Then the float's bits are
        // rearranged so that they sort as whole numbers.
        let bits = (self.z_row.dot(point.with_w(1.0)) + 0.0).to_bits();
        if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
    }
}
