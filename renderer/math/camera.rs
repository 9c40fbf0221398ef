//! Cameras: how the world is taken to the screen.

use std::f32::consts::PI;

use glam::camera::rh::{proj::vulkan, view};
use glam::{Mat4, Vec2, Vec3};

use super::{Ray, Size, Transform};

/// A 4x4 matrix as an argument: glam's `Mat4`, or an array of four columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix(Mat4);

impl From<Mat4> for Matrix {
    fn from(matrix: Mat4) -> Self {
        Self(matrix)
    }
}

impl From<[[f32; 4]; 4]> for Matrix {
    fn from(columns: [[f32; 4]; 4]) -> Self {
        Self(Mat4::from_cols_array_2d(&columns))
    }
}

/// A position, a direction and a projection. Space is right-handed with Y up, and a camera starts at the
/// origin, looking down -Z. The projection fits itself to the shape of the view that uses it.
///
/// The default camera shows -1 to 1 along the view's shorter side, so a square stays square,
/// and Z from 100 (nearest) to -100.
///
/// ```
/// # use twinframe::Camera;
/// let camera = Camera::perspective(60_f32.to_radians(), 0.1, 100.0)
///     .look_at([0.0, 2.0, 5.0], [0.0, 0.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    world_to_camera: Mat4,
    projection: Projection,
    /// Whether depth runs from 1 (near) to 0. `None` is as the projection has it.
    is_reversed: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Projection {
    UnitSquare,
    Perspective { fov_y: f32, near: f32, far: f32 },
    Orthographic { height: f32, near: f32, far: f32 },
    Custom(Mat4),
}

impl Camera {
    /// Far things look smaller. `fov_y` is the angle from the bottom of the view to its top, in
    /// radians. Things show from `near` to `far` in front of the camera; `far` may be infinite.
    pub fn perspective(fov_y: f32, near: f32, far: f32) -> Self {
        Self { projection: Projection::Perspective { fov_y, near, far }, ..Self::default() }
    }

    /// Things look the same size at any distance. The view is `height` units of the world high.
    pub fn orthographic(height: f32, near: f32, far: f32) -> Self {
        Self { projection: Projection::Orthographic { height, near, far }, ..Self::default() }
    }

    /// Your own matrices. The projection is Vulkan's kind: Y points down in clip space, and
    /// depth runs from 0 (near) to 1. `glam::camera::rh::proj::vulkan` makes those. With
    /// Y up, the picture is upside down, and its front faces are culled in place of its back ones.
    ///
    /// A perspective projection whose depth runs from 1 to 0 is seen to have [reversed depth](Self::reversed_depth).
    pub fn from_matrices(
        world_to_camera: impl Into<Matrix>,
        camera_to_projected: impl Into<Matrix>,
    ) -> Self {
        Self {
            world_to_camera: world_to_camera.into().0,
            projection: Projection::Custom(camera_to_projected.into().0),
            is_reversed: None,
        }
    }

    /// Makes depth run from 1 (near) to 0, which keeps far surfaces apart, even with `far` at infinity. Its view
    /// then clears to 0, and effects that [name no comparison](crate::EffectData::depth_compare) follow it.
    #[must_use]
    pub fn reversed_depth(self) -> Self {
        if let Projection::Custom(matrix) = self.projection
            && !self.is_reversed()
        {
            let flip =
                Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
            return Self { projection: Projection::Custom(flip * matrix), ..self }.taken_as(true);
        }
        self.taken_as(true)
    }

    /// Says which way the depth of custom matrices runs.
    pub(crate) fn taken_as(self, is_reversed: bool) -> Self {
        Self { is_reversed: Some(is_reversed), ..self }
    }

    pub(crate) fn is_reversed(&self) -> bool {
        self.is_reversed.unwrap_or_else(|| match self.projection {
            // The eye is the point that goes to 0, 0, Z, 0. Towards it, depth grows if that Z is above 0.
            Projection::Custom(it) if it.row(3).truncate() != Vec3::ZERO => {
                it.inverse_or_zero().z_axis.w > 0.0
            }
            _ => false,
        })
    }

    /// Stands at `eye` and looks at `target`, with Y up. Looking straight down, -Z is up.
    #[must_use]
    pub fn look_at(self, eye: impl Into<[f32; 3]>, target: impl Into<[f32; 3]>) -> Self {
        let eye = Vec3::from(eye.into());
        let Some(forward) = (Vec3::from(target.into()) - eye).try_normalize() else {
            return Self { world_to_camera: Mat4::NAN, ..self };
        };
        let vertical = forward.cross(Vec3::Y).length_squared() < 1e-12;
        let up = if vertical { Vec3::Z * forward.y.signum() } else { Vec3::Y };
        Self { world_to_camera: view::look_to_mat4(eye, forward, up), ..self }
    }

    /// Stands where `transform` would put a mesh, looking along that mesh's -Z.
    #[must_use]
    pub fn placed(self, transform: impl Into<Transform>) -> Self {
        let camera_to_world = Mat4::from(transform.into());
        Self { world_to_camera: camera_to_world.try_inverse().unwrap_or(Mat4::NAN), ..self }
    }

    /// The ray that leaves its near plane through the middle of a pixel, in a view of this size. Pixels count from the top
    /// left, as the mouse does. A camera that no view would take gives a ray that hits nothing.
    pub fn ray(&self, pixel: impl Into<[f32; 2]>, view: impl Into<Size>) -> Ray {
        let size = view.into();
        let (view, projection) = self.matrices(size).unwrap_or((Mat4::NAN, Mat4::NAN));
        let to_world = (projection.as_dmat4() * view.as_dmat4()).inverse_or_zero();
        let point =
            (2.0 * (Vec2::from(pixel.into()).floor() + 0.5) / size.to_vec2() - 1.0).as_dvec2();
        // The far plane may be at infinity.
        let [near, farther] = [f64::from(u8::from(self.is_reversed())), 0.5].map(|depth| {
            let it = to_world * point.extend(depth).extend(1.0);
            it.truncate() / it.w
        });
        Ray::new(near.as_vec3(), (farther - near).as_vec3())
    }

    /// The view and projection matrices, or the rule that the camera breaks.
    pub(crate) fn matrices(&self, viewport: Size) -> Result<(Mat4, Mat4), &'static str> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(rule);
        let aspect = viewport.width.max(1) as f32 / viewport.height.max(1) as f32;
        let ends = |near, far| if self.is_reversed() { (far, near) } else { (near, far) };
        let flat = |height: f32, near, far| {
            let (x, y, (near, far)) = (height * aspect / 2.0, height / 2.0, ends(near, far));
            vulkan::orthographic(-x, x, -y, y, near, far)
        };
        let projection = match self.projection {
            Projection::UnitSquare => flat(2.0 / aspect.min(1.0), -100.0, 100.0),
            Projection::Perspective { fov_y, near, far } => {
                require(fov_y > 0.0 && fov_y < PI, "`fov_y` must be in radians, between 0 and pi")?;
                require(near > 0.0 && far > near, "`near` must be above 0 and below `far`")?;
                if far.is_finite() {
                    let (near, far) = ends(near, far);
                    vulkan::perspective(fov_y, aspect, near, far)
                } else if self.is_reversed() {
                    vulkan::perspective_infinite_reverse(fov_y, aspect, near)
                } else {
                    vulkan::perspective_infinite(fov_y, aspect, near)
                }
            }
            Projection::Orthographic { height, near, far } => {
                require(height > 0.0, "`height` must be above 0")?;
                require(far > near, "`near` must be below `far`")?;
                flat(height, near, far)
            }
            Projection::Custom(projection) => projection,
        };
        require(projection.is_finite(), "its projection must be finite")?;
        require(
            self.world_to_camera.is_finite(),
            "its transform must be finite, and its eye apart from its target",
        )?;
        Ok((self.world_to_camera, projection))
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            world_to_camera: Mat4::IDENTITY,
            projection: Projection::UnitSquare,
            is_reversed: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_projects(camera: Camera, size: [u32; 2], point: [f32; 3], expected: [f32; 3]) {
        let (view, projection) = camera.matrices(size.into()).unwrap();
        let clip = (projection * view).project_point3(point.into());
        assert!(clip.abs_diff_eq(expected.into(), 1e-5), "{clip} is not {expected:?}");
    }

    #[test]
    fn the_default_camera_fits_the_shorter_side() {
        assert_projects(Camera::default(), [200, 100], [1.0, 1.0, 0.0], [0.5, -1.0, 0.5]);
        assert_projects(Camera::default(), [100, 200], [1.0, 1.0, 100.0], [1.0, -0.5, 0.0]);
    }

    #[test]
    fn depth_runs_from_near_to_far() {
        let camera = Camera::perspective(PI / 2.0, 1.0, 10.0);
        assert_projects(camera, [100, 100], [1.0, 1.0, -1.0], [1.0, -1.0, 0.0]);
        assert_projects(camera, [100, 100], [5.0, 0.0, -10.0], [0.5, 0.0, 1.0]);
        let endless = Camera::perspective(PI / 2.0, 1.0, f32::INFINITY);
        assert_projects(endless, [100, 100], [0.0, 0.0, -4.0], [0.0, 0.0, 0.75]);
    }

    #[test]
    fn reversed_depth_is_one_less_the_usual_and_is_seen_in_a_matrix() {
        let (size, point) = (Size::new(4, 3), Vec3::new(0.5, 0.2, -4.0));
        for camera in [
            Camera::perspective(1.0, 1.0, 10.0),
            Camera::perspective(1.0, 1.0, f32::INFINITY),
            Camera::orthographic(2.0, 1.0, 10.0),
        ] {
            let matrix = |it: Camera| it.matrices(size).unwrap().1;
            let custom = |it: Camera| Camera::from_matrices(Mat4::IDENTITY, matrix(it));
            let Vec3 { x, y, z } = matrix(camera).project_point3(point);
            for reversed in [camera, custom(camera)].map(|it| it.reversed_depth().reversed_depth())
            {
                assert_projects(reversed, [4, 3], point.into(), [x, y, 1.0 - z]);
            }
            let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
            assert_eq!(custom(camera.reversed_depth()).is_reversed(), is_perspective);
            assert!(!custom(camera).is_reversed());
        }
    }

    #[test]
    fn a_camera_can_look_straight_down() {
        let camera = Camera::orthographic(2.0, 0.0, 10.0).look_at([0.0, 5.0, 0.0], [0.0; 3]);
        assert_projects(camera, [100, 100], [1.0, 0.0, -1.0], [1.0, -1.0, 0.5]);
    }

    #[test]
    fn a_placed_camera_moves_the_world_the_other_way() {
        let camera = Camera::orthographic(2.0, 0.0, 10.0).placed(Transform::at(3.0, 0.0, 5.0));
        assert_projects(camera, [100, 100], [4.0, 0.0, 0.0], [1.0, 0.0, 0.5]);
    }

    #[test]
    fn impossible_cameras_are_refused() {
        for camera in [
            Camera::perspective(60.0, 0.1, 10.0),
            Camera::perspective(1.0, 0.0, 10.0),
            Camera::perspective(1.0, 1.0, f32::NAN),
            Camera::orthographic(0.0, 0.0, 1.0),
            Camera::orthographic(1.0, 1.0, 1.0),
            Camera::default().look_at([1.0; 3], [1.0; 3]),
            Camera::default().placed(Transform::IDENTITY.scaled(0.0)),
            Camera::from_matrices(Mat4::IDENTITY, Mat4::NAN),
        ] {
            assert!(camera.matrices(Size::new(4, 3)).is_err());
        }
    }
}
