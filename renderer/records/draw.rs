//! A draw on its way to the GPU: short while it crosses between the threads, and whole for the vertex shader.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::InstanceRecord;
use crate::renderer::math::Transform;
use crate::renderer::util::measured;

/// A draw in a snapshot or a queue. `gather.comp` reads it too.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawRecord {
    /// Where the mesh's origin goes.
    pub position: [f32; 3],
    /// sRGB, and straight alpha.
    pub tint: [u8; 4],
    /// These three are indices in its list's arrays.
    pub mesh: u32,
    pub effect: u32,
    pub basis: u32,
}
measured!(DrawRecord: position, tint, mesh, effect, basis);

/// The rows of a transform without its translation. Consecutive draws that are rotated and scaled alike share one.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Basis {
    pub rows: [[f32; 3]; 3],
}
measured!(Basis: rows);

impl Basis {
    #[inline(always)]
    pub fn of(transform: &Transform) -> Self {
        Self { rows: transform.to_rows().map(|[x, y, z, _]| [x, y, z]) }
    }

    /// Whether two transforms have the same one.
    #[inline(always)]
    pub fn is_shared(a: &Transform, b: &Transform) -> bool {
        let row = |n: usize| Vec4::from(a.to_rows()[n]).cmpeq(b.to_rows()[n].into());
        (row(0) & row(1) & row(2)).bitmask() & 0b111 == 0b111
    }

    #[inline(always)]
    pub fn at(&self, position: [f32; 3]) -> Transform {
        let row = |n: usize| [self.rows[n][0], self.rows[n][1], self.rows[n][2], position[n]];
        Transform::from_rows([row(0), row(1), row(2)])
    }
}

/// What vertex shaders read for each draw, as instance-rate attributes. `gather.comp` writes it too.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuInstance {
    pub instance: InstanceRecord,
    /// Its effect's slot, which for a material is its row in the material table.
    pub effect_slot: u32,
}
measured!(GpuInstance: instance, effect_slot);

const _: () = assert!(size_of::<DrawRecord>() == 4 * 7 && size_of::<Basis>() == 4 * 9);
const _: () = assert!(size_of::<GpuInstance>() == 4 * 14);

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
