//! What shaders are told about their view: its camera, and its lights.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};

use crate::renderer::data::Light;
use crate::renderer::error::limits;
use crate::renderer::math::{Camera2d, Color, Rect, Size};
use crate::renderer::shader::LIGHTING_OFFSET;
use crate::renderer::util::measured;

/// `tf_frame` in `twinframe.glsl`. Matrices are four columns.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FrameConstants {
    pub world_to_camera: [[f32; 4]; 4],
    pub camera_to_projected: [[f32; 4]; 4],
    /// Real time since the start.
    pub system_seconds: f32,
    /// The game's own time, which can pause and run fast.
    pub simulation_seconds: f32,
    pub viewport_size: [f32; 2],
    /// 1, or 0 where depth is reversed.
    pub far_depth: f32,
    /// Where the frame's data starts in its buffer, in units of 16 bytes.
    pub data_start: u32,
}
measured!(FrameConstants: world_to_camera, camera_to_projected, system_seconds,
    simulation_seconds, viewport_size, far_depth, data_start);
const _: () = assert!(size_of::<FrameConstants>() == 152);

impl FrameConstants {
    pub fn viewport(&self) -> Size {
        self.viewport_size.map(|side| side as u32).into()
    }

    pub fn is_depth_reversed(&self) -> bool {
        self.far_depth == 0.0
    }

    pub fn world_to_clip(&self) -> Mat4 {
        Mat4::from_cols_array_2d(&self.camera_to_projected)
            * Mat4::from_cols_array_2d(&self.world_to_camera)
    }

    /// The camera's position with a W of 1, or the way to it with a W of 0 if it is orthographic. Then the share of the
    /// view's height that one unit spans at a distance of 1.
    pub fn eye(&self) -> (Vec4, f32) {
        let to_clip = self.world_to_clip();
        // The eye is where W is 0, in the middle of the view.
        let (eye, w) = (to_clip.as_dmat4().inverse() * glam::DVec4::Z, to_clip.row(3));
        let towards = if self.is_depth_reversed() { 1.0 } else { -1.0 };
        let (eye, w_per_unit) = match w.truncate().length() {
            0.0 => ((towards * eye.as_vec4()).with_w(0.0), w.w),
            length => ((eye / eye.w).as_vec4(), length),
        };
        (eye, to_clip.row(1).truncate().length() / w_per_unit / 2.0)
    }

    /// `detail` in `scene.glsl`, which chooses levels of detail.
    pub fn detail(&self) -> [f32; 4] {
        let (eye, share) = self.eye();
        let pixels = share * self.viewport_size[1];
        eye.with_w(if eye.w > 0.0 { pixels } else { -pixels }).into()
    }

    /// As the view's sprites' shaders see them: the camera's space is in pixels. Sprites have no Z, so the projection's column
    /// for it can hold a turned clip.
    pub fn for_sprites(&self, camera: &Camera2d, offset: Vec2, turned_clip: Option<Rect>) -> Self {
        let size = self.viewport();
        let Affine2 { matrix2, translation } =
            camera.world_to_pixels(size) * Affine2::from_translation(offset);
        let column = |it: Vec2, w| Vec4::new(it.x, it.y, 0.0, w);
        let matrix = |x, y, z, offset| {
            Mat4::from_cols(column(x, 0.0), column(y, 0.0), z, column(offset, 1.0))
                .to_cols_array_2d()
        };
        let clip = turned_clip.map_or(Vec4::Z, |it| Vec4::new(it.x, it.y, it.width, it.height));
        let unit = 2.0 / size.to_vec2();
        Self {
            world_to_camera: matrix(matrix2.x_axis, matrix2.y_axis, Vec4::Z, translation),
            camera_to_projected: matrix(Vec2::X * unit, Vec2::Y * unit, clip, Vec2::NEG_ONE),
            ..*self
        }
    }
}

/// The start of `tf_lights_` in `twinframe.glsl`. The lights that are not ambient follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LightBlock {
    /// The camera's position with W of 1, or the direction to an orthographic one with W of 0.
    eye: [f32; 4],
    ambient: [f32; 3],
    count: u32,
}

impl LightBlock {
    pub const MAX_BYTES: usize = LIGHTING_OFFSET + limits::MAX_LIGHTING_BYTES;

    /// Appends the block of a view, with the parts and the constants of its lighting. One that nothing lights gets lights
    /// from over the camera's shoulder.
    pub fn write(
        constants: &FrameConstants,
        lights: &[Light],
        (parts, lighting): (u8, &[u8]),
        out: &mut Vec<u8>,
    ) {
        /// `TF_SKY_` and `TF_LAMPS_` in `view_lighting.glsl`.
        const GIVE_LIGHT: u8 = 2 | 4;
        let start = out.len();
        let camera = Mat4::from_cols_array_2d(&constants.world_to_camera).inverse_or_zero();
        let shoulder = camera.transform_vector3(Vec3::new(0.35, -0.55, -0.75));
        let defaults =
            [Light::ambient(Color::WHITE, 0.3), Light::directional(shoulder, Color::WHITE, 0.7)];
        let lights = if lights.is_empty() && parts & GIVE_LIGHT == 0 { &defaults } else { lights };

        let is_orthographic = constants.camera_to_projected[2][3] == 0.0;
        let eye = if is_orthographic { camera.z_axis } else { camera.w_axis };
        let direct = lights.iter().filter(|light| !light.is_ambient());
        let ambient = lights.iter().filter(|light| light.is_ambient());
        let ambient: Vec3 = ambient.map(|light| Vec3::from(light.color)).sum();
        let count = direct.clone().count() as u32;
        out.extend(bytemuck::bytes_of(&Self { eye: eye.into(), ambient: ambient.into(), count }));
        for &Light { position, color: [r, g, b] } in direct {
            out.extend(bytemuck::bytes_of(&[position, [r, g, b, 0.0]]));
        }
        if parts != 0 {
            out.resize(start + LIGHTING_OFFSET, 0);
            out.extend(lighting);
            out.resize(start + Self::MAX_BYTES, 0);
        }
    }
}
