//! Draws of meshes as flat arrays, in a snapshot or a queue, and the checks on them.

use bytemuck::Pod;

use super::{Pairs, Targets};
use crate::renderer::error::{DrawError, Label, limits};
use crate::renderer::records::{InstanceRecord, Lines};
use crate::renderer::resources::{Effect, Mesh, MeshFormat, Resources};
use crate::renderer::util::{footprint, measured, push_prefetched};

pub(super) type Check<T = ()> = Result<T, DrawError>;

#[derive(Debug, Default)]
pub(crate) struct DrawList {
    pub pairs: Pairs,
    /// For each draw, its index in `pairs`.
    pub pair_numbers: Vec<u32>,
    /// For each draw, its transform and tint.
    pub instances: Vec<InstanceRecord>,
    /// For each draw up to the last that has values of its own, where they start in `values`.
    value_starts: Vec<u32>,
    values: Vec<u8>,
    pub lines: Lines,
}
measured!(DrawList: pairs, pair_numbers, instances, value_starts, values, lines);
footprint!(DrawList: pairs, pair_numbers, instances, value_starts, values, lines);

impl DrawList {
    pub const BYTES_PER_DRAW: usize = size_of::<u32>() + size_of::<InstanceRecord>();
    /// In `pair_numbers` and `value_starts`: past the end of any array.
    pub(super) const NONE: u32 = u32::MAX;

    #[inline]
    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// The pair's number, if it has been checked already and the arrays need not grow. So the
    /// [`push`](Self::push) that follows has no calls in it, and its record stays in registers.
    #[inline(always)]
    pub(super) fn find_with_room(&self, mesh: &Mesh, effect: &Effect) -> Option<u32> {
        let Self { pairs, pair_numbers, instances, .. } = self;
        let pair = pairs.find(mesh, effect)?;
        if instances.len() == instances.capacity() || pair_numbers.len() == pair_numbers.capacity()
        {
            return None;
        }
        Some(pair)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, pair: u32, instance: InstanceRecord) {
        push_prefetched(&mut self.instances, instance);
        self.pair_numbers.push(pair);
    }

    /// The arrays never grow past the limit, so a draw that finds room need not check it.
    pub(super) fn make_room(&mut self, draws: usize) -> Check {
        let wanted = self.len() + draws;
        if wanted > limits::MAX_DRAWS {
            return Err(DrawError::TooManyDraws);
        }
        if wanted > self.instances.capacity() {
            let more = wanted.next_power_of_two().min(limits::MAX_DRAWS) - self.len();
            self.pair_numbers.reserve_exact(more);
            self.instances.reserve_exact(more);
        }
        Ok(())
    }

    /// Gives a draw its values, unless it was skipped and so is not there.
    #[inline]
    pub fn set_values(&mut self, draw: usize, values: &[u8]) {
        if draw < self.len() {
            self.value_starts.resize(draw, Self::NONE);
            self.value_starts.push(self.values.len() as u32);
            self.values.extend_from_slice(values);
        }
    }

    /// A draw's own values, if it was given any. Its effect knows how many bytes they are.
    pub fn values_of(&self, draw: u32, bytes: usize) -> Option<&[u8]> {
        self.values.get(*self.value_starts.get(draw as usize)? as usize..)?.get(..bytes)
    }

    /// Adds another list's draws. `numbers` says what each of its pairs is here, or is `NONE` for
    /// one whose draws are left out.
    pub(super) fn append(&mut self, other: &Self, numbers: &[u32]) {
        if other.values.is_empty() && !numbers.contains(&Self::NONE) {
            self.pair_numbers.extend(other.pair_numbers.iter().map(|&pair| numbers[pair as usize]));
            return self.instances.extend_from_slice(&other.instances);
        }
        for ((&pair, &instance), draw) in other.pair_numbers.iter().zip(&other.instances).zip(0..) {
            if numbers[pair as usize] != Self::NONE {
                self.push(numbers[pair as usize], instance);
                let bytes = other.pairs.effects()[pair as usize].value_bytes();
                if let Some(values) = other.values_of(draw, bytes) {
                    self.set_values(self.len() - 1, values);
                }
            }
        }
    }

    /// Keeps the storage.
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.pair_numbers.clear();
        self.instances.clear();
        self.value_starts.clear();
        self.values.clear();
        self.lines.clear();
    }
}

const _: () = assert!(DrawList::BYTES_PER_DRAW <= 56);

#[inline]
pub(super) fn check_values<T: Pod>(effect: &Effect) -> Check {
    match (effect.value_bytes(), size_of::<T>()) {
        (needed, given) if needed == given => Ok(()),
        (needed, given) => {
            Err(DrawError::ValueSize { needed, given, of_type: std::any::type_name::<T>() })
        }
    }
}

/// The labels of those that have one, for an error.
pub(super) fn labels([first, second]: [Label; 2]) -> Label {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}, with {second}").into()),
        (first, second) => first.or(second),
    }
}

pub(super) fn check_pair(
    mesh: &Mesh,
    effect: &Effect,
    resources: &Resources,
    targets: &Targets,
) -> Check {
    if !mesh.block().owner.is(resources) {
        return Err(DrawError::ForeignHandle("mesh"));
    }
    check_effect(effect, resources, targets)?;
    match (mesh.block().format, effect.block().format) {
        (given, wanted) if given == wanted => Ok(()),
        (given, _) => check_format(*resources.mesh_format(given), *effect.block().mesh_format),
    }
}

pub(super) fn check_effect(effect: &Effect, resources: &Resources, targets: &Targets) -> Check {
    if !effect.block().owner.is(resources) {
        Err(DrawError::ForeignHandle("effect"))
    } else if targets.iter().any(|target| effect.samples(target)) {
        Err(DrawError::SamplesOwnTarget)
    } else {
        Ok(())
    }
}

pub(super) fn check_format(mesh: MeshFormat, effect: MeshFormat) -> Check {
    if mesh.layout != effect.layout {
        Err(DrawError::VertexMismatch { mesh: mesh.layout.name, effect: effect.layout.name })
    } else if mesh.topology != effect.topology {
        Err(DrawError::TopologyMismatch { mesh: mesh.topology, effect: effect.topology })
    } else {
        Ok(())
    }
}
