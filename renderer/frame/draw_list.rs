//! Draws of meshes as flat arrays, in a snapshot or a queue.

use super::HandleSet;
use crate::renderer::error::{DrawError, limits};
use crate::renderer::math::Transform;
use crate::renderer::records::{Basis, DrawRecord, GpuInstance, InstanceRecord, Lines};
use crate::renderer::resources::{Check, Effect, Mesh};
use crate::renderer::util::{footprint, measured, push_prefetched};

#[derive(Debug, Default)]
pub(crate) struct DrawList {
    pub meshes: HandleSet<Mesh>,
    pub effects: HandleSet<Effect>,
    pub records: Vec<DrawRecord>,
    pub bases: Vec<Basis>,
    last_transform: LastTransform,
    /// For each draw up to the last that has values of its own, where they start in `values`.
    value_starts: Vec<u32>,
    values: Vec<u8>,
    pub lines: Lines,
}
measured!(DrawList: meshes, effects, records, bases, last_transform, value_starts, values, lines);
footprint!(DrawList: meshes, effects, records, bases, value_starts, values, lines);

/// One that has the last of a list's bases. Until there is any, it equals no transform.
#[derive(Debug)]
struct LastTransform(Transform);

impl Default for LastTransform {
    fn default() -> Self {
        Self(Transform::from_rows([[f32::NAN; 4]; 3]))
    }
}

impl DrawList {
    /// For one with a basis of its own.
    pub const BYTES_PER_DRAW: usize = size_of::<DrawRecord>() + size_of::<Basis>();
    /// As an index: past the end of any array.
    pub(super) const NONE: u32 = u32::MAX;

    #[inline]
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn instance(&self, draw: usize) -> InstanceRecord {
        let DrawRecord { position, tint, basis, .. } = self.records[draw];
        InstanceRecord { transform: self.bases[basis as usize].at(position), tint }
    }

    #[inline]
    pub fn gpu_instance(&self, draw: usize) -> GpuInstance {
        let effect_slot = self.effects.slots[self.records[draw].effect as usize];
        GpuInstance { instance: self.instance(draw), effect_slot }
    }

    /// A draw's mesh, unless it is transient, and its effect.
    pub fn handles(&self, draw: usize) -> (Option<&Mesh>, &Effect) {
        let DrawRecord { mesh, effect, .. } = self.records[draw];
        (self.meshes.handles.get(mesh as usize), &self.effects.handles[effect as usize])
    }

    /// The indices of the two, if they have been checked already, they fit each other, and the records need not
    /// grow. So the [`push`](Self::push) that follows has no calls in it, and its record stays in registers.
    #[inline(always)]
    pub(super) fn find_with_room(&self, mesh: &Mesh, effect: &Effect) -> Option<[u32; 2]> {
        let (mesh, effect) = (self.meshes.find(mesh)?, self.effects.find(effect)?);
        let has_room = self.records.len() != self.records.capacity();
        (mesh.format == effect.format && has_room).then_some([mesh.index, effect.index])
    }

    #[inline]
    pub(super) fn find_or_insert(&mut self, mesh: &Mesh, effect: &Effect) -> [u32; 2] {
        [self.meshes.find_or_insert(mesh), self.effects.find_or_insert(effect)]
    }

    #[inline(always)]
    pub(super) fn push(&mut self, [mesh, effect]: [u32; 2], instance: InstanceRecord) {
        let InstanceRecord { transform, tint } = instance;
        let (position, next) = (transform.to_rows().map(|row| row[3]), self.bases.len() as u32);
        let record = |basis| DrawRecord { position, tint, mesh, effect, basis };
        if Basis::is_shared(&transform, &self.last_transform.0) {
            return push_prefetched(&mut self.records, record(next - 1));
        }
        push_prefetched(&mut self.records, record(next));
        self.last_transform.0 = transform;
        if self.bases.len() == self.bases.capacity() {
            return self.push_last_basis();
        }
        push_prefetched(&mut self.bases, Basis::of(&transform));
    }

    #[cold]
    #[inline(never)]
    fn push_last_basis(&mut self) {
        self.bases.push(Basis::of(&self.last_transform.0));
    }

    /// The records never grow past the limit, so a draw that finds room need not check it.
    #[inline]
    pub(super) fn make_room(&mut self, draws: usize) -> Check {
        let wanted = self.len() + draws;
        if wanted > limits::MAX_DRAWS {
            return Err(DrawError::TooManyDraws);
        }
        if wanted > self.records.capacity() {
            let more = wanted.next_power_of_two().min(limits::MAX_DRAWS) - self.len();
            self.records.reserve_exact(more);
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

    /// Adds another list's draws. `meshes` and `effects` say what index each of its own has here, or
    /// `NONE` to leave its draws out.
    pub(super) fn append(&mut self, other: &Self, [meshes, effects]: [&[u32]; 2]) {
        let first_basis = self.bases.len() as u32;
        let moved = other.records.iter().map(|it| DrawRecord {
            mesh: meshes[it.mesh as usize],
            effect: effects[it.effect as usize],
            basis: first_basis + it.basis,
            ..*it
        });
        if let Some(last) = other.bases.last() {
            self.bases.extend_from_slice(&other.bases);
            self.last_transform.0 = last.at([0.0; 3]);
        }
        if other.values.is_empty() && !meshes.iter().chain(effects).any(|&it| it == Self::NONE) {
            return self.records.extend(moved);
        }
        for (record, draw) in moved.zip(0..).filter(|(it, _)| it.mesh.max(it.effect) != Self::NONE)
        {
            self.records.push(record);
            let bytes = other.handles(draw as usize).1.value_bytes();
            if let Some(values) = other.values_of(draw, bytes) {
                self.set_values(self.len() - 1, values);
            }
        }
    }

    /// Its draws then name their meshes and effects by slot alone.
    #[cfg(feature = "capture")]
    pub fn copy_without_handles(&mut self, other: &Self) {
        self.meshes.slots.clone_from(&other.meshes.slots);
        self.effects.slots.clone_from(&other.effects.slots);
        self.records.clone_from(&other.records);
        self.bases.clone_from(&other.bases);
        self.value_starts.clone_from(&other.value_starts);
        self.values.clone_from(&other.values);
        self.lines.copy_from(&other.lines);
    }

    /// Keeps the storage.
    pub(super) fn clear(&mut self) {
        self.meshes.clear();
        self.effects.clear();
        self.records.clear();
        self.bases.clear();
        self.last_transform = LastTransform::default();
        self.value_starts.clear();
        self.values.clear();
        self.lines.clear();
    }
}
