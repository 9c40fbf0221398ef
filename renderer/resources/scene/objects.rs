//! A scene's objects, as the application has them. A change marks its object, and drawing the scene sends the
//! marked ones through the change log.
//!
//! Only opaque objects go to the GPU. The others have a place in their view's order, so a frame draws them one by one.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::renderer::error::{DrawError, Result, limits};
use crate::renderer::records::{
    Basis, GpuInstance, InstanceRecord, Line, Phase, SceneEdit, Translation,
};
use crate::renderer::resources::{
    Change, Check, Effect, MemoryAccount, Mesh, Resources, SceneLines, SceneSource, check_values,
};
use crate::renderer::util::{Collection, Footprint, footprint};

/// Names an object of a [`Scene`](crate::Scene). Once that is removed it names nothing, for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    /// Counts the insertions of all scenes, from 1.
    serial: u64,
    scene: u32,
    index: u32,
}

struct Object {
    /// 0 once it is removed.
    serial: u64,
    instance: InstanceRecord,
    /// Slots.
    mesh: u32,
    effect: u32,
    line: u32,
    value_bytes: u8,
    marks: Marks,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edited {
    No,
    /// Its position alone has changed.
    Translated,
    /// Its instance alone has changed.
    Moved,
    Replaced,
}

#[derive(Clone, Copy)]
struct Marks {
    edited: Edited,
    is_visible: bool,
    is_ordered: bool,
    /// These two are as of the last time that it was sent.
    is_on_gpu: bool,
    is_mirror: bool,
}

/// With the number of objects that have it.
struct Held<T>(T, u32);

pub(crate) struct SceneObjects {
    all: Vec<Object>,
    free: Vec<u32>,
    edited: Vec<u32>,
    /// The visible ones that are not opaque, by their serial numbers.
    ordered: BTreeMap<u64, u32>,
    values: FxHashMap<u32, [u8; limits::MAX_PER_DRAW_BYTES]>,
    /// Both are by slot. One with no objects stays until the GPU has been told of that.
    meshes: FxHashMap<u32, Held<Mesh>>,
    /// Each with whether its objects are ordered.
    effects: FxHashMap<u32, Held<(Effect, bool)>>,
    /// The slots of meshes and effects whose last object may have gone.
    unused: FxHashSet<[u32; 2]>,
    /// The slots of the effects that may sample a target.
    sampling: Vec<u32>,
    /// [`Resources::effect_version`] when the effects were last looked at.
    effect_version: u64,
    pub lines: SceneLines,
    line_numbers: FxHashMap<Option<Line>, u32>,
    pub on_gpu: usize,
    /// The serial number of the last frame that drew it.
    pub last_frame: Option<u64>,
    pub has_occlusion_culling: bool,
    serial: u32,
    memory: MemoryAccount,
}
footprint!(SceneObjects: all, free, edited, values, meshes, effects, unused, sampling, line_numbers);

/// What a frame needs to draw one that is not opaque.
pub(crate) struct OrderedObject<'a> {
    pub mesh: &'a Mesh,
    pub effect: &'a Effect,
    pub instance: InstanceRecord,
    pub values: Option<&'a [u8]>,
    /// Among the scene's lines.
    pub line: u32,
}

/// More new objects than this at once are taken for a load, and not for a frame of a game.
const STEADY_EDITS: usize = 1024;

static SERIAL: AtomicU64 = AtomicU64::new(1);

impl SceneObjects {
    pub const BYTES_PER_OBJECT: usize = size_of::<Object>();

    pub(super) fn new(owner: &Resources, source: &SceneSource) -> Self {
        let (all, free, edited, ordered, values, meshes, effects, unused, sampling) =
            <_>::default();
        Self {
            all,
            free,
            edited,
            ordered,
            values,
            meshes,
            effects,
            unused,
            sampling,
            effect_version: owner.effect_version(),
            lines: source.lines.clone(),
            line_numbers: FxHashMap::default(),
            on_gpu: 0,
            last_frame: None,
            has_occlusion_culling: !source.is_frozen,
            serial: SERIAL.fetch_add(1, Relaxed) as u32,
            memory: owner.memory_account(),
        }
    }

    pub fn len(&self) -> usize {
        self.all.len() - self.free.len()
    }

    pub fn reserve(&mut self, objects: usize) {
        self.all.reserve_exact(objects);
    }

    /// The mesh and the effect fit each other, and belong to the scene's renderer.
    pub fn insert(
        &mut self,
        (mesh, effect): (&Mesh, &Effect),
        (instance, values): (InstanceRecord, &[u8]),
        line: Option<Line>,
    ) -> Check<ObjectId> {
        if self.len() == limits::MAX_DRAWS {
            return Err(DrawError::TooManyDraws);
        }
        self.meshes.entry(mesh.slot()).or_insert_with(|| Held(mesh.clone(), 0)).1 += 1;
        let Held((_, is_ordered), users) = self.effects.entry(effect.slot()).or_insert_with(|| {
            self.sampling.extend(effect.may_sample_targets().then_some(effect.slot()));
            Held((effect.clone(), effect.phase() != Phase::Opaque), 0)
        });
        *users += 1;
        let line = *self.line_numbers.entry(line).or_insert_with(|| {
            let mut lines = self.lines.lock();
            lines.push(line);
            lines.len() as u32 - 1
        });
        let (serial, index) =
            (SERIAL.fetch_add(1, Relaxed), self.free.pop().unwrap_or(self.all.len() as u32));
        let fresh = Marks {
            edited: Edited::No,
            is_visible: false,
            is_ordered: false,
            is_on_gpu: false,
            is_mirror: false,
        };
        let marks = Marks {
            is_ordered: *is_ordered,
            ..self.all.get(index as usize).map_or(fresh, |it| it.marks)
        };
        let (mesh, effect, value_bytes) = (mesh.slot(), effect.slot(), effect.value_bytes() as u8);
        let object = Object { serial, instance, mesh, effect, line, value_bytes, marks };
        match self.all.get_mut(index as usize) {
            Some(old) => *old = object,
            None => self.all.push(object),
        }
        self.store_values(index, values);
        self.show(index, true);
        self.count();
        Ok(ObjectId { serial, scene: self.serial, index })
    }

    #[inline]
    fn find(&mut self, id: ObjectId) -> Check<&mut Object> {
        match self.all.get_mut(id.index as usize) {
            Some(object) if object.serial == id.serial => Ok(object),
            _ if id.scene == self.serial => Err(DrawError::RemovedObject),
            _ => Err(DrawError::ForeignObject),
        }
    }

    pub(super) fn instance(&mut self, id: ObjectId) -> Option<InstanceRecord> {
        self.find(id).ok().map(|it| it.instance)
    }

    #[inline]
    pub(super) fn set_instance(&mut self, id: ObjectId, instance: InstanceRecord) -> Check {
        instance.check()?;
        let object = self.find(id)?;
        let old = std::mem::replace(&mut object.instance, instance);
        let is_alike =
            old.tint == instance.tint && Basis::is_shared(&old.transform, &instance.transform);
        let (before, edit) =
            (object.marks.edited, if is_alike { Edited::Translated } else { Edited::Moved });
        if object.marks.is_on_gpu {
            object.marks.edited = before.max(edit);
            if before == Edited::No {
                self.edited.push(id.index);
            }
        }
        Ok(())
    }

    pub(super) fn set_values<T: Pod>(&mut self, id: ObjectId, values: &T) -> Check {
        let effect = self.find(id)?.effect;
        check_values::<T>(&self.effects[&effect].0.0)?;
        self.store_values(id.index, bytemuck::bytes_of(values));
        self.mark_replaced(id.index);
        Ok(())
    }

    fn store_values(&mut self, index: u32, values: &[u8]) {
        if !values.is_empty() {
            self.values.entry(index).or_insert([0; _])[..values.len()].copy_from_slice(values);
        }
    }

    pub(super) fn set_visible(&mut self, id: ObjectId, is_visible: bool) -> Check {
        if self.find(id)?.marks.is_visible != is_visible {
            self.show(id.index, is_visible);
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, id: ObjectId) -> Check {
        let &mut Object { mesh, effect, .. } = self.find(id)?;
        self.show(id.index, false);
        self.all[id.index as usize].serial = 0;
        self.values.remove(&id.index);
        self.free.push(id.index);
        fn release<T>(all: &mut FxHashMap<u32, Held<T>>, slot: u32) -> bool {
            let Held(_, users) = all.get_mut(&slot).expect("an object's handles are held");
            *users -= 1;
            *users == 0
        }
        if release(&mut self.meshes, mesh) | release(&mut self.effects, effect) {
            self.unused.insert([mesh, effect]);
        }
        Ok(())
    }

    fn show(&mut self, index: u32, is_visible: bool) {
        let Object { serial, marks, .. } = &mut self.all[index as usize];
        marks.is_visible = is_visible;
        match is_visible && marks.is_ordered {
            true => _ = self.ordered.insert(*serial, index),
            false => _ = self.ordered.remove(serial),
        }
        self.mark_replaced(index);
    }

    fn mark_replaced(&mut self, index: u32) {
        if std::mem::replace(&mut self.all[index as usize].marks.edited, Edited::Replaced)
            == Edited::No
        {
            self.edited.push(index);
        }
    }

    /// Takes note of effects that have begun or ceased to blend, or have been given a target.
    fn follow_effects(&mut self, owner: &Resources) {
        let version = owner.effect_version();
        if std::mem::replace(&mut self.effect_version, version) == version {
            return;
        }
        let mut has_any_changed = false;
        self.sampling.clear();
        for (&slot, Held((effect, is_ordered), _)) in &mut self.effects {
            has_any_changed |=
                std::mem::replace(is_ordered, effect.phase() != Phase::Opaque) != *is_ordered;
            self.sampling.extend(effect.may_sample_targets().then_some(slot));
        }
        for index in 0..if has_any_changed { self.all.len() } else { 0 } {
            let Object { serial, effect, marks, .. } = &mut self.all[index];
            if *serial != 0 && marks.is_ordered != self.effects[effect].0.1 {
                marks.is_ordered ^= true;
                let is_visible = marks.is_visible;
                self.show(index as u32, is_visible);
            }
        }
    }

    /// Those of its objects' effects that may sample a target.
    pub fn sampling_effects(&mut self, owner: &Resources) -> impl Iterator<Item = &Effect> {
        self.follow_effects(owner);
        let all = self.sampling.iter().map(|slot| &self.effects[slot]);
        all.filter(|it| it.1 > 0).map(|it| &it.0.0)
    }

    /// Logs what has changed since the last call.
    pub fn send_edits(&mut self, owner: &Resources, slot: u32) -> Result<()> {
        self.follow_effects(owner);
        if self.edited.is_empty() {
            return Ok(());
        }
        let before = self.on_gpu;
        owner.change_written(
            |log| self.write_edits(log),
            |bytes| Change::EditScene { slot, bytes },
        )?;
        if self.on_gpu != before {
            owner.lock().labels.set_objects(slot, self.on_gpu);
        }
        // The room that a load took is given back.
        if self.on_gpu.saturating_sub(before) > STEADY_EDITS {
            self.edited = Vec::new();
        }
        for [mesh, effect] in self.unused.drain() {
            if self.meshes.get(&mesh).is_some_and(|it| it.1 == 0) {
                self.meshes.remove(&mesh);
            }
            if self.effects.get(&effect).is_some_and(|it| it.1 == 0) {
                self.effects.remove(&effect);
                self.sampling.retain(|&it| it != effect);
            }
        }
        self.count();
        Ok(())
    }

    fn write_edits(&mut self, log: &mut Vec<u8>) {
        log.reserve(self.edited.len() * size_of::<SceneEdit>());
        // Where the last edit starts, and how many translations it has, if it is one of those.
        let mut open = None;
        for index in self.edited.drain(..) {
            let Object { instance, mesh, effect, line, value_bytes, ref mut marks, .. } =
                self.all[index as usize];
            if marks.edited == Edited::Translated {
                marks.edited = Edited::No;
                let position = instance.transform.to_rows().map(|row| row[3]);
                write_translation(log, &mut open, Translation { index, position });
                continue;
            }
            open = None;
            let (is_on_gpu, is_mirror) =
                (marks.is_visible && !marks.is_ordered, instance.transform.is_mirror());
            let kind = match marks.edited {
                _ if !is_on_gpu => SceneEdit::REMOVE,
                Edited::Moved if is_mirror == marks.is_mirror => SceneEdit::MOVE,
                _ => SceneEdit::SET,
            };
            self.on_gpu = self.on_gpu + usize::from(is_on_gpu) - usize::from(marks.is_on_gpu);
            *marks = Marks { edited: Edited::No, is_on_gpu, is_mirror, ..*marks };
            let value_bytes = if kind == SceneEdit::SET { value_bytes.into() } else { 0 };
            let instance = GpuInstance { instance, effect_slot: effect };
            log.extend_from_slice(bytemuck::bytes_of(&SceneEdit {
                instance,
                index,
                mesh,
                line,
                kind,
                value_bytes,
            }));
            if value_bytes > 0 {
                log.extend_from_slice(
                    &self.values.get(&index).unwrap_or(&[0; _])[..value_bytes.into()],
                );
            }
        }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = (ObjectId, &Mesh, InstanceRecord)> {
        (0..).zip(&self.all).filter(|it| it.1.marks.is_visible).map(|(index, it)| {
            let id = ObjectId { serial: it.serial, scene: self.serial, index };
            (id, &self.meshes[&it.mesh].0, it.instance)
        })
    }

    /// In the order that they were inserted.
    pub fn ordered(&self) -> impl Iterator<Item = OrderedObject<'_>> {
        self.ordered.values().map(|index| {
            let Object { instance, mesh, effect, line, value_bytes, .. } =
                self.all[*index as usize];
            let values = (value_bytes > 0).then(|| self.values.get(index)).flatten();
            OrderedObject {
                mesh: &self.meshes[&mesh].0,
                effect: &self.effects[&effect].0.0,
                instance,
                values: values.map(|it| &it[..value_bytes.into()]),
                line,
            }
        })
    }

    fn count(&mut self) {
        // A tree that is filled in order has its nodes half full.
        let ordered = Footprint::exactly(2 * self.ordered.len() * size_of::<(u64, u32)>());
        self.memory.set((self.footprint() + self.lines.lock().footprint() + ordered).reserved);
    }
}

#[inline]
fn write_translation(
    log: &mut Vec<u8>,
    open: &mut Option<(usize, usize)>,
    translation: Translation,
) {
    let (start, count) = open.filter(|it| it.1 < Translation::MOST).unwrap_or_else(|| {
        let head = SceneEdit { kind: SceneEdit::TRANSLATIONS, ..SceneEdit::zeroed() };
        log.extend_from_slice(bytemuck::bytes_of(&head));
        (log.len() - size_of::<SceneEdit>(), 0)
    });
    *open = Some((start, count + 1));
    log.extend_from_slice(bytemuck::bytes_of(&translation));
    let value_bytes = ((count + 1) * size_of::<Translation>()) as u16;
    log[start + std::mem::offset_of!(SceneEdit, value_bytes)..][..2]
        .copy_from_slice(&value_bytes.to_ne_bytes());
}
