//! What is where in a frozen queue's GPU buffer. It names meshes and effects by their slots, and
//! holds no place in the pool, so it stays right whatever becomes of them.
//!
//! ```text
//! | instances | values of one stride | values of another | sprites |
//! ```

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{Lines, Phase, SpriteRun};
use crate::renderer::data::BoundingSphere;
use crate::renderer::math::Transform;
use crate::renderer::util::footprint;

#[derive(Debug, Default)]
pub(crate) struct FrozenLayout {
    pub draws: usize,
    pub pairs: Vec<FrozenPair>,
    /// By phase. Solid draws have one for each pair, and the others one for each run of neighbours.
    pub groups: Vec<FrozenGroup>,
    pub values: ValueArrays,
    pub draw_lines: Lines,

    pub sprites: usize,
    pub sprites_start: usize,
    /// In order, each with its layer.
    pub sprite_runs: Vec<(i32, SpriteRun)>,
    /// The lowest and the highest corner.
    pub sprite_bounds: [Vec2; 2],
    /// Their palettes and remaps.
    pub tables: Vec<u8>,
    pub sprite_lines: Lines,
}
footprint!(FrozenLayout: pairs, groups, values.arrays, draw_lines, sprite_runs, tables, sprite_lines);

#[derive(Debug)]
pub(crate) struct FrozenPair {
    pub mesh: u32,
    pub effect: u32,
    pub phase: Phase,
    pub spread: TransformBounds,
}

/// One instanced draw.
#[derive(Debug)]
pub(crate) struct FrozenGroup {
    pub pair: u32,
    pub mirrored: bool,
    pub instances: Range<u32>,
}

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

/// Where draws' own values lie. The GPU finds them at the instance's number times the effect's
/// stride, so each stride has an array of its own.
#[derive(Debug, Default)]
pub(crate) struct ValueArrays {
    /// Strides, and the instances that their arrays reach.
    arrays: Vec<(usize, usize)>,
}

impl ValueArrays {
    pub fn clear(&mut self) {
        self.arrays.clear();
    }

    /// Makes the array of this stride reach this far. Do that for all before asking for a start.
    pub fn include(&mut self, stride: usize, instances: usize) {
        match self.arrays.iter_mut().find(|array| array.0 == stride) {
            Some((_, reach)) => *reach = instances.max(*reach),
            None => self.arrays.push((stride, instances)),
        }
    }

    pub fn start(&self, stride: usize) -> usize {
        let before = self.arrays.iter().take_while(|array| array.0 != stride);
        before
            .map(|(stride, instances)| stride.saturating_mul(*instances))
            .fold(0, usize::saturating_add)
    }

    pub fn bytes(&self) -> usize {
        self.start(usize::MAX)
    }
}
