//! A *job* is the culling of one scene for one view. This has what its shaders are told.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::{HISTORIES, ScenePlan};
use crate::renderer::frame::SnapshotView;
use crate::renderer::math::Size;
use crate::renderer::plan::Frustum;

/// An object hides others only if its bounding sphere spans this share of the view's height. A smaller one would cost
/// the depth pass more than it saved.
const LEAST_OCCLUDER_SHARE: f32 = 1.0 / 16.0;

/// `Job` in `scene.glsl`, which says what these are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JobConstants {
    world_to_clip: [[f32; 4]; 4],
    planes: [[f32; 4]; 6],
    eye: [f32; 4],
    detail: [f32; 4],
    viewport: [f32; 4],
    area: [i32; 4],
    pub target_size: [u32; 2],
    pixels_per_unit: f32,
    least_occluder_pixels: f32,
    depth_sign: f32,
    pub depth_step: f32,
    pub positions: u32,
    pub mask_words: u32,
    pub levels: u32,
    pub command_count: u32,
    room: u32,
    bucket_numbers: u32,
    values: u32,
    pub history: u32,
    buckets: u32,
    commands: u32,
    pub out_room: u32,
    pub ranks: u32,
    pub out_commands: u32,
    pub out_instances: u32,
    pub out_values: u32,
    /// The shaders do not read these two.
    pub out_words: u32,
    pub pyramid_words: u32,
}

impl JobConstants {
    /// `history` counts the jobs with occlusion culling that the scene has had in this frame. The view's area is not empty.
    pub fn new(scene: &ScenePlan, (view, target): (&SnapshotView, Size), history: usize) -> Self {
        let (to_clip, layout) = (view.constants.world_to_clip(), scene.layout);
        let (viewport, area) = (view.viewport.unwrap_or(target.into()), view.area(target));
        let depth_sign = if view.constants.is_depth_reversed() { -1.0 } else { 1.0 };
        let (eye, share_per_unit) = view.constants.eye();
        let [ranks, out_commands, out_instances, out_values, out_words] =
            scene.work_layout().map(|it| it as u32);
        let positions = scene.buckets.instances.len() as u32;
        Self {
            world_to_clip: to_clip.to_cols_array_2d(),
            planes: Frustum::planes(to_clip).map(Vec4::into),
            eye: eye.into(),
            detail: view.detail.unwrap_or_else(|| view.constants.detail()),
            viewport: [
                viewport.x as f32,
                viewport.y as f32,
                viewport.width as f32,
                viewport.height as f32,
            ],
            area: [area.x, area.y, area.x + area.width as i32 - 1, area.y + area.height as i32 - 1],
            target_size: [target.width, target.height],
            pixels_per_unit: share_per_unit * viewport.height as f32,
            least_occluder_pixels: LEAST_OCCLUDER_SHARE * viewport.height as f32,
            depth_sign,
            depth_step: 0.0,
            positions,
            mask_words: positions / 32 + 1,
            levels: scene.batches.levels,
            command_count: scene.batches.commands.len() as u32,
            room: layout.positions as u32,
            bucket_numbers: layout.bucket_numbers() as u32,
            values: layout.values(0) as u32,
            history: layout.history(history % HISTORIES) as u32,
            buckets: layout.bucket(0) as u32,
            commands: layout.commands() as u32,
            out_room: scene.buckets.len as u32,
            ranks,
            out_commands,
            out_instances,
            out_values,
            out_words,
            pyramid_words: pyramid_levels(target).map(|it| it.area() as u32).sum(),
        }
    }
}

/// The sizes of the levels of a depth pyramid. `scene_cull.comp` reads up to 5 by 5 cells of one.
pub(crate) fn pyramid_levels(target: Size) -> impl Iterator<Item = Size> {
    let above = |it: Size| Size::new(it.width.div_ceil(4), it.height.div_ceil(4));
    std::iter::successors(Some(above(target)), move |&it| {
        (it.width.max(it.height) > 5).then(|| above(it))
    })
}
