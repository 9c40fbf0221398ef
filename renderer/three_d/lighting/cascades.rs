//! The cameras of the sun's shadow maps.
//!
//! Each map holds a sphere round one slice of the view. The sphere's size does not change as the camera turns, and the map moves
//! only by whole texels, so no edge of a shadow shimmers.

use glam::camera::rh::proj::vulkan;
use glam::{DMat3, DVec3, Mat3, Mat4, Vec2, Vec3};

use super::constants::{LightingConstants, MOST_CASCADES};
use super::frustum::Frustum;
use super::settings::Shadows;
use crate::Camera;

/// Each cascade ends at this share of the next one's distance.
const SPLIT: f32 = 0.4;
/// The share of its distance over which it fades into the next, as in `shadows.glsl`.
const FADE: f32 = 0.1;
/// Things cast shadows from this many times the shadows' distance towards the sun.
const CASTERS: f32 = 10.0;
/// The texels at each edge of a map that only its filter reaches.
pub(super) const BORDER: f32 = 4.0;

/// Right, down and forward for a map that looks this way. `tf_map_axes_` in `shadows.glsl` is the same.
pub(super) fn map_axes(way @ Vec3 { x, y, z }: Vec3) -> Mat3 {
    let side = if z >= 0.0 { 1.0 } else { -1.0 };
    let a = -1.0 / (side + z);
    Mat3::from_cols(
        Vec3::new(1.0 + side * x * x * a, side * x * y * a, -side * x),
        Vec3::new(x * y * a, side + y * y * a, -y),
        way,
    )
}

/// A camera with those axes. `origin` is its position, along each of them.
pub(super) fn map_camera(axes: Mat3, origin: Vec3, projection: Mat4) -> Camera {
    let to_map = Mat4::from_translation(-origin) * Mat4::from_mat3(axes.transpose());
    Camera::from_matrices(Mat4::from_scale(Vec3::new(1.0, -1.0, -1.0)) * to_map, projection)
}

/// Notes them in `constants` too.
pub(super) fn cascade_cameras(
    (frustum, to_sun): (&Frustum, Vec3),
    shadows: &Shadows,
    constants: &mut LightingConstants,
) -> impl Iterator<Item = Camera> + use<> {
    let (count, size, axes) = (shadows.cascades as usize, shadows.size as f32, map_axes(-to_sun));
    // An orthographic camera may see what is behind it, and its shadows then reach as far that way.
    let distance = shadows.distance * frustum.scale;
    let near = frustum.near.max(frustum.far.min(0.0) - distance);
    let span = (distance - near.min(0.0)).min((frustum.far - near) / (1.0 - FADE));
    let end = |number: usize| match frustum.is_perspective() {
        true => span * SPLIT.powi(count as i32 - 1 - number as i32),
        false => span * (number + 1) as f32 / count as f32,
    };
    let spheres: [_; MOST_CASCADES] = std::array::from_fn(|number| {
        let number = number.min(count - 1);
        let start = number.checked_sub(1).map_or(0.0, |it| (1.0 - FADE) * end(it));
        let (center, radius) = sphere_round(frustum, [start, end(number)].map(|it| near + it));
        (center, radius / frustum.scale * size / (size - 2.0 * BORDER))
    });
    let depth_range = 2.0 * spheres[count - 1].1 + CASTERS * span / frustum.scale;

    (constants.cascade_start, constants.cascade_depth_scale) = (near, depth_range.recip());
    constants.cascade_ends =
        std::array::from_fn(|it| if it < count { near + end(it) } else { f32::MAX });
    constants.sun_axes = [0, 1, 2].map(|it| axes.col(it).extend(0.0).into());
    let (to_world, to_map) =
        (frustum.world_to_camera.as_dmat4().inverse_or_zero(), DMat3::transpose(&axes.as_dmat3()));
    let cameras: [_; MOST_CASCADES] = std::array::from_fn(|number| {
        let (center, radius) = spheres[number];
        let (center, texels) = (
            to_map * to_world.transform_point3(center.as_dvec3()),
            f64::from(size / (2.0 * radius)),
        );
        let middle = (center.truncate() * texels).round();
        let origin: DVec3 = (middle / texels).extend(center.z + f64::from(radius - depth_range));
        let corner = (f64::from(size / 2.0) - middle).extend(-origin.z / f64::from(depth_range));
        constants.cascades[number] = corner.extend(texels).as_vec4().into();
        map_camera(
            axes,
            origin.as_vec3(),
            vulkan::orthographic(-radius, radius, -radius, radius, 0.0, depth_range),
        )
    });
    cameras.into_iter().take(count)
}

/// The centre, in the camera's space, and the radius of a small sphere round the view between two depths.
fn sphere_round(frustum: &Frustum, depths: [f32; 2]) -> (Vec3, f32) {
    let [near, far] = depths.map(|it| frustum.unproject(Vec2::ZERO, it));
    let corners = |depth| {
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
            .map(|it| frustum.unproject(it.into(), depth))
    };
    // The point between the two that is as far from the corners of each.
    let [small, large] = [(near, depths[0]), (far, depths[1])]
        .map(|(middle, depth)| middle.distance_squared(corners(depth)[0]));
    let center =
        near.lerp(far, (0.5 + 0.5 * (large - small) / near.distance_squared(far)).clamp(0.0, 1.0));
    (center, depths.into_iter().flat_map(corners).map(|it| it.distance(center)).fold(0.0, f32::max))
}
