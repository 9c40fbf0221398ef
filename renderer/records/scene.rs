//! What crosses to the render side of a scene: the edits of its objects, and where a frozen queue's sprites are.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{GpuInstance, Lines, SpriteRun};
use crate::renderer::data::BoundingSphere;
use crate::renderer::math::Transform;
use crate::renderer::util::footprint;

/// The whole new state of an object. In the change log, its values follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SceneEdit {
    pub instance: GpuInstance,
    /// Among the scene's objects.
    pub index: u32,
    /// Its slot.
    pub mesh: u32,
    /// Among the scene's lines.
    pub line: u32,
    pub kind: u16,
    pub value_bytes: u16,
}

/// The edit of an object of which only the position has changed, as is usual. It is under a quarter of the size.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Translation {
    pub index: u32,
    pub position: [f32; 3],
}

impl Translation {
    /// As many as one edit's values hold.
    pub const MOST: usize = u16::MAX as usize / size_of::<Self>();

    #[inline]
    pub fn read_all(values: &[u8]) -> impl Iterator<Item = Self> {
        values.chunks_exact(size_of::<Self>()).map(bytemuck::pod_read_unaligned)
    }
}

impl SceneEdit {
    /// Only its instance has changed, and that mirrors as it did.
    pub const MOVE: u16 = 0;
    pub const SET: u16 = 1;
    pub const REMOVE: u16 = 2;
    /// It names no object. Its values are [`Translation`]s.
    pub const TRANSLATIONS: u16 = 3;

    /// Each with its values.
    #[inline]
    pub fn read_all(mut bytes: &[u8]) -> impl Iterator<Item = (Self, &[u8])> {
        std::iter::from_fn(move || {
            let edit: Self = bytemuck::pod_read_unaligned(bytes.split_off(..size_of::<Self>())?);
            Some((edit, bytes.split_off(..usize::from(edit.value_bytes))?))
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct FrozenSprites {
    pub count: usize,
    /// In order, each with its layer.
    pub runs: Vec<(i32, SpriteRun)>,
    /// The lowest and the highest corner.
    pub bounds: [Vec2; 2],
    /// Their palettes and remaps.
    pub tables: Vec<u8>,
    pub lines: Lines,
}
footprint!(FrozenSprites: runs, tables, lines);

/// The least and the most that each number is, over some transforms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TransformBounds {
    least: [Vec4; 3],
    most: [Vec4; 3],
}

impl TransformBounds {
    pub const EMPTY: Self = Self { least: [Vec4::INFINITY; 3], most: [Vec4::NEG_INFINITY; 3] };

    /// One with a number that is not finite draws nothing, and is left out.
    pub fn add(&mut self, transform: &Transform) {
        let rows = transform.to_rows().map(Vec4::from);
        if rows.iter().all(|row| row.is_finite()) {
            self.least = [0, 1, 2].map(|n| self.least[n].min(rows[n]));
            self.most = [0, 1, 2].map(|n| self.most[n].max(rows[n]));
        }
    }

    /// The lowest and highest corner of a box that holds the sphere under each of the transforms.
    pub fn corners(&self, BoundingSphere { center, radius }: BoundingSphere) -> [Vec3; 2] {
        let center = Vec3::from(center).extend(1.0);
        let [x, y, z] = [0, 1, 2].map(|n| {
            let (a, b) = (self.least[n] * center, self.most[n] * center);
            let reach = radius * self.least[n].abs().max(self.most[n].abs()).xyz().length();
            [a.min(b).element_sum() - reach, a.max(b).element_sum() + reach]
        });
        [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]))
    }
}
