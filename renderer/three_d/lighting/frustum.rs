//! The shape of what a camera sees. A *depth* is a distance in front of it.

use glam::{Mat4, Vec2, Vec3};

use crate::TakenView;

#[derive(Clone, Copy)]
pub(super) struct Frustum {
    pub world_to_camera: Mat4,
    projection: Mat4,
    /// The camera's units in one of the world's.
    pub scale: f32,
    pub near: f32,
    /// It may be infinite.
    pub far: f32,
}

impl Frustum {
    pub fn new(view: &TakenView) -> Self {
        let [world_to_camera, projection] = [view.world_to_camera, view.camera_to_projected]
            .map(|it| Mat4::from_cols_array_2d(&it));
        let (z, w) = (projection.row(2), projection.row(3));
        let [first, second] = [0.0, 1.0].map(|it| (z.w - it * w.w) / (z.z - it * w.z));
        let [near, far] = match (w.z != 0.0, z.x == 0.0 && z.y == 0.0) {
            (false, _) => [first.min(second), first.max(second)],
            // An infinite plane may come out with either sign.
            (true, true) => [first.abs().min(second.abs()), first.abs().max(second.abs())],
            // Its near plane is oblique, as a mirror's camera has it.
            (true, false) => [1e-6, f32::INFINITY],
        };
        Self {
            world_to_camera,
            projection,
            scale: world_to_camera.x_axis.truncate().length(),
            near,
            far,
        }
    }

    pub fn is_perspective(&self) -> bool {
        self.projection.z_axis.w != 0.0
    }

    /// Where a point of the camera's space is in the view, from -1 to 1.
    pub fn project(&self, across: Vec2, depth: f32) -> Vec2 {
        self.projection.project_point3(across.extend(-depth)).truncate()
    }

    /// The point of the camera's space that is at this place in the view.
    pub fn unproject(&self, place: Vec2, depth: f32) -> Vec3 {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.projection;
        let on_axis = w_axis - z_axis * depth;
        ((place * on_axis.w - Vec2::new(on_axis.x, on_axis.y)) / Vec2::new(x_axis.x, y_axis.y))
            .extend(-depth)
    }
}
