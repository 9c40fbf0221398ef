//! The small fixed-size records that the render thread works from.

use std::num::NonZeroU32;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Blend, Compare, Size, measured};

/// What every shader is told about the view it draws in: `tf_frame` in `twinframe.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct FrameConstants {
    /// The camera's place, as four columns.
    pub world_to_camera: [[f32; 4]; 4],
    /// The camera's lens, as four columns.
    pub camera_to_projected: [[f32; 4]; 4],
    /// Real time since the start.
    pub system_seconds: f32,
    /// The game's own time, which can pause and run fast.
    pub simulation_seconds: f32,
    /// The width and height of the view in pixels.
    pub viewport_size: [f32; 2],
}
measured!(FrameConstants {
    world_to_camera,
    camera_to_projected,
    system_seconds,
    simulation_seconds,
    viewport_size,
});

impl FrameConstants {
    pub(crate) fn viewport(&self) -> Size {
        self.viewport_size.map(|side| side as u32).into()
    }
}

/// A sphere that holds a mesh, in the mesh's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    pub center: [f32; 3],
    pub radius: f32,
}

impl Bounds {
    /// For a mesh whose extent is unknown. It is never culled.
    pub const EVERYWHERE: Self = Self { center: [0.0; 3], radius: f32::INFINITY };

    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> (Self, Sides) {
        let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (min, max) = points.clone().fold(empty, |(min, max), p| (min.min(p), max.max(p)));
        let center = min.midpoint(max);
        if !center.is_finite() {
            return (Self::EVERYWHERE, Sides::UNKNOWN);
        }
        let radius = points.map(|p| p.distance_squared(center)).fold(0.0, f32::max).sqrt();
        let shares = ((max - min) / (2.0 * radius) * f32::from(u16::MAX)).ceil();
        (Self { center: center.into(), radius }, Sides(shares.to_array().map(|it| it as u16)))
    }
}

/// Those of the box that holds a mesh, which has the sphere's centre, in 65,535ths of its diameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sides(pub [u16; 3]);

impl Sides {
    pub const UNKNOWN: Self = Self([u16::MAX; 3]);

    #[inline]
    pub fn is_flat(self) -> bool {
        self.0[0].min(self.0[1]).min(self.0[2]) == 0
    }

    /// From the centre to a corner.
    pub fn reach(self, radius: f32) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) * radius / f32::from(u16::MAX)
    }
}

/// What the render thread keeps for a mesh. The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MeshRecord {
    pub bounds: Bounds,
    /// Which shared vertex and index buffers hold it.
    pub page: u32,
    pub first_vertex: u32,
    pub first_index: u32,
    pub index_count: u32,
}
measured!(MeshRecord { bounds, page, first_vertex, first_index, index_count });

impl MeshRecord {
    /// The page of geometry that lasts one frame.
    pub const TRANSIENT_PAGE: u32 = u32::MAX;
}

/// What the render thread keeps for an effect. The default draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EffectRecord {
    /// Effects with equal shaders, vertex layout and render state share one.
    pub pipeline: u32,
    /// The number of its constants and textures, if it has any.
    pub bindings: Option<NonZeroU32>,
    /// `None` if the pipeline could not be built.
    pub phase: Option<Phase>,
    pub frustum_culling: bool,
    pub draws_triangles: bool,
}
measured!(EffectRecord { pipeline, bindings, phase, frustum_culling, draws_triangles });

/// When in its view an effect's draws come, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Opaque, and tests and writes depth: first, grouped for speed.
    Solid,
    /// Opaque, and tests depth but writes none, as a sky: next, from back to front.
    Unblended,
    /// Blends, and tests depth: next, from back to front.
    Sorted,
    /// No depth test: last, as submitted.
    Overlay,
}

impl Phase {
    pub fn of(compare: Compare, depth_write: bool, blend: Blend) -> Self {
        match (compare, depth_write, blend) {
            (Compare::Always, ..) => Self::Overlay,
            (_, true, Blend::Opaque) => Self::Solid,
            (_, false, Blend::Opaque) => Self::Unblended,
            _ => Self::Sorted,
        }
    }
}

const _: () = assert!(size_of::<FrameConstants>() == 144);
const _: () = assert!(size_of::<MeshRecord>() <= 32 && size_of::<EffectRecord>() <= 32);
