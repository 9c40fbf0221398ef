//! A scene's objects, sorted into buckets. Each bucket has a range of *positions*, and room to grow in it:
//!
//! ```text
//! position   0 1 2 3 4 5 6 7 8 9
//! bucket     a a a . . . b b c .      . is a hole
//! ```
//!
//! A bucket that outgrows its range moves to the end. When half of the positions are holes, all are packed.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;
use slab::Slab;

use crate::renderer::records::{
    Basis, EffectRecord, GpuInstance, Records, SceneEdit, TransformBounds, Translation,
};
use crate::renderer::resources::{ResourceId, ResourceKind};
use crate::renderer::util::{Collection, Footprint, reach};

/// In place of a bucket's number or a position.
pub(crate) const HOLE: u32 = u32::MAX;

/// What the effects of a bucket have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effects {
    /// One with bindings of its own, by its slot.
    One(u32),
    /// Any number with none, as materials are.
    Alike(EffectRecord),
}

impl Effects {
    fn of(slot: u32, record: EffectRecord) -> Self {
        if record.bindings.is_some() { Self::One(slot) } else { Self::Alike(record) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BucketKey {
    pub mesh: u32,
    effects: Effects,
    pub mirrored: bool,
    pub value_bytes: u16,
}

#[derive(Clone)]
pub(crate) struct SceneBucket {
    pub key: BucketKey,
    pub start: u32,
    len: u32,
    pub capacity: u32,
    /// The objects that are about to join it.
    arriving: u32,
    /// Of those that have joined it.
    pub spread: TransformBounds,
}

impl SceneBucket {
    pub fn objects(&self) -> Range<u32> {
        self.start..self.start + self.len
    }

    pub fn effect(&self, records: &Records) -> EffectRecord {
        match self.key.effects {
            Effects::One(slot) => records.effects[slot as usize],
            Effects::Alike(record) => record,
        }
    }
}

/// Where an object came from.
#[derive(Clone, Copy, Default)]
pub(crate) struct ObjectOrigin {
    /// Among the application's objects.
    pub index: u32,
    pub line: u32,
}

/// What the GPU's copy lacks.
#[derive(Default)]
pub(super) struct Stale {
    pub is_all: bool,
    /// Positions, of which only the instance has changed, or anything.
    pub moved: Vec<u32>,
    pub replaced: Vec<u32>,
    pub buckets: Vec<u32>,
    pub has_commands: bool,
}

#[derive(Default)]
pub(crate) struct SceneBuckets {
    // These are by position.
    pub instances: Vec<GpuInstance>,
    pub bucket_numbers: Vec<u32>,
    pub origins: Vec<ObjectOrigin>,
    /// An array for each stride that some effect has had, since the GPU finds values at the position times that.
    pub(super) values: Vec<(usize, Vec<u8>)>,

    /// By an object's index.
    pub positions: Vec<u32>,
    pub all: Slab<SceneBucket>,
    numbers: BTreeMap<BucketKey, u32>,
    /// By slot: the record that its objects were sorted by, and how many they are.
    effects: FxHashMap<u32, (EffectRecord, u32)>,
    pub len: usize,
    pub(super) stale: Stale,
    /// Whether a bucket has come or gone, or has changed its state.
    pub(super) needs_batches: bool,
    /// Whether an effect has changed so that its objects belong in other buckets.
    pub(super) needs_sorting: bool,
    /// The meshes and effects that it has begun to use, for the owner to take out.
    pub(super) new_uses: Vec<ResourceId>,
}

impl SceneBuckets {
    pub const BYTES_PER_OBJECT: usize = size_of::<(GpuInstance, u32, ObjectOrigin, u32)>();

    /// The edits name each object once.
    pub(super) fn apply(&mut self, edits: &[u8], records: &Records) {
        let mut has_arrivals = false;
        for (edit, values) in SceneEdit::read_all(edits) {
            if edit.kind == SceneEdit::TRANSLATIONS {
                Translation::read_all(values).for_each(|it| self.translate(it));
                continue;
            }
            let position = self.positions.get(edit.index as usize).copied().unwrap_or(HOLE);
            if edit.kind == SceneEdit::MOVE {
                self.instances[position as usize] = edit.instance;
                self.stale.moved.push(position);
                continue;
            }
            if edit.kind == SceneEdit::SET {
                has_arrivals = true;
                self.expect(&edit, records);
            }
            if position != HOLE {
                self.take_out(position);
            }
        }
        // Now that each bucket knows how many are coming, it grows once.
        let arrivals = SceneEdit::read_all(if has_arrivals { edits } else { &[] });
        for (edit, values) in arrivals.filter(|it| it.0.kind == SceneEdit::SET) {
            self.put_in(self.numbers[&Self::key(&edit, records)], &edit, values);
        }
        if self.instances.len() > 2 * self.len + 256 {
            self.pack();
        }
        let Stale { is_all, moved, replaced, buckets, .. } = &mut self.stale;
        *is_all |= moved.len() + replaced.len() + buckets.len() > self.instances.len() + 256;
        if *is_all {
            (*moved, *replaced, *buckets) = <_>::default();
        }
    }

    #[inline]
    fn translate(&mut self, Translation { index, position: to }: Translation) {
        let position = self.positions[index as usize];
        let transform = &mut self.instances[position as usize].instance.transform;
        *transform = Basis::of(transform).at(to);
        self.stale.moved.push(position);
    }

    fn key(edit: &SceneEdit, records: &Records) -> BucketKey {
        let GpuInstance { instance, effect_slot } = edit.instance;
        let effects = Effects::of(effect_slot, records.effects[effect_slot as usize]);
        let (mesh, mirrored, value_bytes) =
            (edit.mesh, instance.transform.is_mirror(), edit.value_bytes);
        BucketKey { mesh, effects, mirrored, value_bytes }
    }

    fn expect(&mut self, edit: &SceneEdit, records: &Records) {
        let (key, slot) = (Self::key(edit, records), edit.instance.effect_slot);
        let (_, users) = self.effects.entry(slot).or_insert_with(|| {
            self.new_uses.push((ResourceKind::Effect, slot));
            (records.effects[slot as usize], 0)
        });
        *users += 1;
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.needs_batches = true;
            self.new_uses.push((ResourceKind::Mesh, key.mesh));
            let spread = TransformBounds::EMPTY;
            self.all.insert(SceneBucket { key, start: 0, len: 0, capacity: 0, arriving: 0, spread })
                as u32
        });
        self.all[number as usize].arriving += 1;
        let stride = usize::from(key.value_bytes);
        if stride > 0 && self.values.iter().all(|it| it.0 != stride) {
            self.values.push((stride, vec![0; stride * self.instances.len()]));
        }
    }

    fn put_in(&mut self, number: u32, edit: &SceneEdit, values: &[u8]) {
        let SceneBucket { len, capacity, arriving, .. } = self.all[number as usize];
        if len + arriving > capacity {
            self.move_to_end(number, (len + arriving).max(2 * len));
        }
        let bucket = &mut self.all[number as usize];
        let position = bucket.objects().end as usize;
        (bucket.len, bucket.arriving, self.len) = (len + 1, arriving - 1, self.len + 1);
        bucket.spread.add(&edit.instance.instance.transform);

        (self.instances[position], self.bucket_numbers[position]) = (edit.instance, number);
        self.origins[position] = ObjectOrigin { index: edit.index, line: edit.line };
        for (stride, array) in self.values.iter_mut().filter(|it| it.0 == values.len()) {
            array[*stride * position..][..*stride].copy_from_slice(values);
        }
        *reach(&mut self.positions, edit.index, || HOLE) = position as u32;
        self.stale.replaced.push(position as u32);
    }

    /// The last of its bucket takes its position.
    fn take_out(&mut self, position: u32) {
        let (number, slot) =
            (self.bucket_numbers[position as usize], self.instances[position as usize].effect_slot);
        let index = self.origins[position as usize].index;
        let bucket = &mut self.all[number as usize];
        (bucket.len, self.len) = (bucket.len - 1, self.len - 1);
        let last = bucket.objects().end;
        if bucket.len + bucket.arriving == 0 {
            self.numbers.remove(&self.all.remove(number as usize).key);
            self.needs_batches = true;
        }
        self.shift(last, position);
        self.positions[index as usize] = HOLE;
        let users = &mut self.effects.get_mut(&slot).expect("each object's effect is counted").1;
        *users -= 1;
        if *users == 0 {
            self.effects.remove(&slot);
        }
    }

    /// Moves an object, and leaves a hole.
    fn shift(&mut self, from: u32, to: u32) {
        self.stale.replaced.extend([from, to]);
        self.positions[self.origins[from as usize].index as usize] = to;
        let [from, to] = [from, to].map(|it| it as usize);
        (self.instances[to], self.origins[to]) = (self.instances[from], self.origins[from]);
        for (stride, array) in &mut self.values {
            array.copy_within(*stride * from..*stride * (from + 1), *stride * to);
        }
        self.bucket_numbers[to] = self.bucket_numbers[from];
        self.bucket_numbers[from] = HOLE;
    }

    fn move_to_end(&mut self, number: u32, capacity: u32) {
        let start = self.instances.len() as u32;
        self.resize(start + capacity);
        let bucket = &mut self.all[number as usize];
        let old = bucket.objects();
        (bucket.start, bucket.capacity) = (start, capacity);
        self.stale.replaced.extend(start + bucket.len + bucket.arriving..start + capacity);
        self.stale.buckets.push(number);
        old.zip(start..).for_each(|(from, to)| self.shift(from, to));
    }

    fn resize(&mut self, positions: u32) {
        fn resize<T: Clone>(array: &mut Vec<T>, length: usize, fill: T) {
            if length > array.capacity() {
                array.reserve_exact(length + array.len() / 4 - array.len());
            }
            array.resize(length, fill);
        }
        let positions = positions as usize;
        resize(&mut self.instances, positions, GpuInstance::zeroed());
        resize(&mut self.bucket_numbers, positions, HOLE);
        resize(&mut self.origins, positions, ObjectOrigin::default());
        self.values.iter_mut().for_each(|(stride, array)| resize(array, *stride * positions, 0));
    }

    /// Gives each bucket a quarter more than it needs. They keep their numbers, and their objects' order.
    fn pack(&mut self) {
        self.values.retain(|&(stride, _)| {
            self.all.iter().any(|it| usize::from(it.1.key.value_bytes) == stride)
        });
        let values = self.values.iter().map(|it| (it.0, Vec::new())).collect();
        let mut packed = Self { values, ..Self::default() };
        for (number, bucket) in &mut self.all {
            let (old, start) = (bucket.objects(), packed.instances.len());
            (bucket.start, bucket.capacity) = (start as u32, bucket.len + bucket.len / 4);
            packed.resize(bucket.start + bucket.capacity);
            let (old, new) = (old.start as usize..old.end as usize, start..start + old.len());
            packed.instances[new.clone()].copy_from_slice(&self.instances[old.clone()]);
            packed.origins[new.clone()].copy_from_slice(&self.origins[old.clone()]);
            packed.bucket_numbers[new.clone()].fill(number as u32);
            for ((stride, to), (_, from)) in packed.values.iter_mut().zip(&self.values) {
                let bytes = |it: &Range<usize>| *stride * it.start..*stride * it.end;
                to[bytes(&new)].copy_from_slice(&from[bytes(&old)]);
            }
            new.for_each(|it| self.positions[packed.origins[it].index as usize] = it as u32);
        }
        (self.instances, self.bucket_numbers) = (packed.instances, packed.bucket_numbers);
        (self.origins, self.values, self.stale.is_all) = (packed.origins, packed.values, true);
    }

    /// An object's own values, which are empty if its effect takes none.
    pub fn values_at(&self, position: u32) -> &[u8] {
        let stride = usize::from(self.bucket_at(position).key.value_bytes);
        let array = self.values.iter().find(|it| it.0 == stride);
        array.map_or(&[], |it| &it.1[stride * position as usize..][..stride])
    }

    pub fn bucket_at(&self, position: u32) -> &SceneBucket {
        &self.all[self.bucket_numbers[position as usize] as usize]
    }

    /// The numbers of the buckets of a mesh.
    pub(super) fn of_mesh(&self, mesh: u32) -> impl Iterator<Item = u32> {
        let first = BucketKey { mesh, effects: Effects::One(0), mirrored: false, value_bytes: 0 };
        self.numbers.range(first..).take_while(move |it| it.0.mesh == mesh).map(|it| *it.1)
    }

    /// An effect has been set.
    pub fn follow_effect(&mut self, slot: u32, records: &Records) {
        let new = records.effects[slot as usize];
        let Some((old, _)) = self.effects.get_mut(&slot).filter(|it| it.0 != new) else { return };
        if Effects::of(slot, std::mem::replace(old, new)) == Effects::of(slot, new) {
            let own = self.all.iter().filter(|it| it.1.key.effects == Effects::One(slot));
            self.stale.buckets.extend(own.map(|it| it.0 as u32));
            self.needs_batches = true;
        } else {
            self.needs_sorting = true;
        }
    }

    /// Sorts all its objects by today's records.
    pub(super) fn sort_again(&mut self, records: &Records) {
        let mut edits = Vec::with_capacity(self.len * size_of::<SceneEdit>());
        for (_, bucket) in &self.all {
            let BucketKey { mesh, value_bytes, .. } = bucket.key;
            for position in bucket.objects() {
                let (instance, ObjectOrigin { index, line }) =
                    (self.instances[position as usize], self.origins[position as usize]);
                let edit =
                    SceneEdit { instance, index, mesh, line, kind: SceneEdit::SET, value_bytes };
                edits.extend_from_slice(bytemuck::bytes_of(&edit));
                edits.extend_from_slice(self.values_at(position));
            }
        }
        *self = Self::default();
        (self.stale.is_all, self.needs_batches) = (true, true);
        self.apply(&edits, records);
        self.new_uses = Vec::new();
    }

    pub fn footprint(&self) -> Footprint {
        let Stale { moved, replaced, buckets, .. } = &self.stale;
        let lists =
            [&self.bucket_numbers, &self.positions, moved, replaced, buckets].map(Vec::footprint);
        // A tree's nodes are about two thirds full.
        let numbers =
            Footprint::exactly(self.numbers.len() * size_of::<(BucketKey, u32)>() * 3 / 2);
        let others = [
            self.instances.footprint(),
            self.origins.footprint(),
            self.all.footprint(),
            self.effects.footprint(),
            numbers,
        ];
        lists.into_iter().chain(others).chain(self.values.iter().map(|it| it.1.footprint())).sum()
    }
}

#[cfg(feature = "capture")]
impl SceneBuckets {
    pub fn effect_slots(&self) -> impl Iterator<Item = u32> {
        self.effects.keys().copied()
    }

    /// Makes it a copy that no GPU follows. It uses its storage again.
    pub fn copy_from(&mut self, other: &Self) {
        self.instances.clone_from(&other.instances);
        self.bucket_numbers.clone_from(&other.bucket_numbers);
        self.origins.clone_from(&other.origins);
        self.values.clone_from(&other.values);
        self.positions.clone_from(&other.positions);
        self.all.clone_from(&other.all);
        self.numbers.clone_from(&other.numbers);
        self.effects.clone_from(&other.effects);
        (self.len, self.needs_sorting, self.stale.is_all) = (other.len, other.needs_sorting, true);
    }

    /// Does to such a copy what a scene's edits, or with none a frame, did to the original. Returns whether it
    /// has sorted all its objects again.
    pub fn follow(&mut self, edits: &[u8], records: &Records) -> bool {
        if !edits.is_empty() {
            self.apply(edits, records);
        }
        self.needs_sorting.then(|| self.sort_again(records)).is_some()
    }
}
