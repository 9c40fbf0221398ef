//! What the shaders of a lit view are told.

use bytemuck::{Pod, Zeroable};

/// The parts that a view's lighting may have, as in `view_lighting.glsl`.
pub(super) mod part {
    pub const SKY: u8 = 2;
    pub const LAMPS: u8 = 4;
    pub const SUN_SHADOWS: u8 = 8;
    pub const LAMP_SHADOWS: u8 = 16;
    pub const OCCLUSION: u8 = 32;
    pub const FOG: u8 = 64;
    pub const BACKDROP: u8 = 128;
}

pub(super) const MOST_CASCADES: usize = 4;

/// `ViewLighting` in `view_lighting.glsl`. A depth is a distance in front of the camera, and colours are linear.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LightingConstants {
    /// The cosine and the sine of the sky's rotation.
    pub sky_turn: [f32; 2],
    pub sky_intensity: f32,
    pub occlusion_radius: f32,
    pub fog_color: [f32; 3],
    pub fog_density: f32,
    pub fog_height: f32,
    pub fog_falloff: f32,
    /// The number of the view's light that the cascades are for.
    pub sun: u32,
    pub cascade_count: u32,
    /// What glass shows where the backdrop is transparent.
    pub background: [f32; 4],
    /// Right, down and forward in the sun's maps.
    pub sun_axes: [[f32; 4]; 3],
    /// The depth at which each ends.
    pub cascade_ends: [f32; MOST_CASCADES],
    /// The texel and the map's depth of the world's origin, and then the texels in a unit.
    pub cascades: [[f32; 4]; MOST_CASCADES],
    /// The change in a map's depth over a unit.
    pub cascade_depth_scale: f32,
    /// The side of a lamp's tile, in texels.
    pub lamp_map_size: f32,
    /// These two are in the frame's data.
    pub first_lamp: u32,
    pub first_cluster: u32,
    /// Across, down and in depth.
    pub cluster_counts: [f32; 3],
    /// A depth is in the slice `log2(depth - origin) * scale + bias`.
    pub slice_scale: f32,
    pub slice_origin: f32,
    pub slice_bias: f32,
    /// The depth at which the first starts.
    pub cascade_start: f32,
}
const _: () = assert!(size_of::<LightingConstants>() == 236);
