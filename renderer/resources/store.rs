//! The store gives each resource a slot, and logs every change for the render thread.
//!
//! `submit` moves the log into its snapshot, so a frame sees exactly the changes made before it.
//! While no frame is waiting, the render thread takes the log itself, so that uploads need no frame.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::{
    ALL_LAYERS, Change, ChangeLog, LabelUse, Labels, MissingData, Readiness, ResourceId,
    ResourceKind, SharedPipelines, SlotAllocator, Source,
};
use crate::renderer::data::{Config, GpuInfo, MemoryBudget, MeshData, VertexLayout};
use crate::renderer::error::{Error, Label, Result, limits};
use crate::renderer::math::Topology;
use crate::renderer::util::{Collection, Footprint, channel_bytes, reach, shared_bytes};

/// Makes meshes, effects, textures and buffers for one [`Renderer`](crate::Renderer).
///
/// Clone it and send it to any thread. No call waits for the render thread or the GPU, and what
/// a call returns can be drawn at once.
#[derive(Clone)]
pub struct Resources(pub(super) Arc<Store>);

pub(super) struct Store {
    /// The last handle to anything takes this lock, so none may be dropped while it is held. No
    /// draw takes it, and the render thread only tries it.
    state: Mutex<State>,
    /// Each of these is locked only to look at one entry, or to change one.
    pub missing_data: Mutex<MissingData>,
    pub readiness: Mutex<Readiness>,
    memory_budget: Mutex<MemoryBudget>,
    /// The built-in one's slot. It has no handle, which would keep the store alive for ever.
    pub sprite_effect: OnceLock<u32>,
    /// Any thread signals it after logging a change, and the render thread waits on it between
    /// frames. It holds one signal, and more are not needed.
    changed: Sender<()>,
    /// The bytes of the changes that are not yet applied.
    backlog: AtomicUsize,
    /// The bytes in the upload queue.
    queued: AtomicUsize,
    upload_budget: AtomicUsize,
    /// The used and the reserved bytes of `state` and the live handles, for a thread that may not lock it.
    state_bytes: [AtomicUsize; 2],
    /// The sum of the [accounts](super::MemoryAccount).
    pub account_bytes: AtomicUsize,
    pub effect_version: AtomicU64,
    frames_submitted: AtomicU64,
    /// From 1, and one more after each recovery.
    pub device_number: AtomicU32,
    /// The window's.
    samples: u32,
    gpu: GpuInfo,
    /// The renderer's. Any other is a loader.
    thread: ThreadId,
    is_deterministic: bool,
    #[cfg(feature = "capture")]
    validation: bool,
}

const DEFAULT_UPLOAD_BUDGET: usize = 4 << 20;

#[derive(Default)]
pub(super) struct State {
    /// For each kind, with the size of a handle's shared block.
    slots: [(SlotAllocator, usize); ResourceKind::COUNT],
    /// There are only as many as the program has vertex types.
    mesh_formats: Vec<Arc<MeshFormat>>,
    pub labels: Labels,
    /// By slot, the contents of the meshes whose sources are kept. The source cache shares them, and counts them.
    kept_meshes: Vec<Option<Arc<MeshData>>>,
    /// The boxes round the others.
    unkept_meshes: FxHashMap<u32, [[f32; 3]; 2]>,
    keeps_sources: bool,
    pub pipelines: SharedPipelines,
    log: ChangeLog,
    /// The bytes of its small changes, and of the renderer's own thread's [bulk](Change::is_bulk).
    own_bytes: [usize; 2],
    /// The part of that bulk which is models. They hold up only other models.
    own_model_bytes: usize,
    making_models: Vec<ThreadId>,
    /// For each kind and slot, the number of the last log that gave it something to wait for.
    changed_in: [Vec<u32>; ResourceKind::COUNT],
    /// Whether the reader has gone.
    pub is_closed: bool,
}

impl State {
    /// Whether a later log than this one has given it something to wait for. The numbers wrap round.
    pub fn is_changed_after(&self, (kind, slot): ResourceId, log: u32) -> bool {
        let age = |number: u32| self.log.number.wrapping_sub(number);
        age(self.changed_in[kind as usize][slot as usize]) < age(log)
    }

    /// Takes note of a resource's label and contents.
    pub fn describe(&mut self, slot: u32, source: &Source) {
        self.labels.set(slot, source);
        if let Source::Mesh(data) = source {
            let is_kept = data.keep_source.unwrap_or(self.keeps_sources);
            *reach(&mut self.kept_meshes, slot, || None) = is_kept.then(|| data.clone());
            match is_kept {
                true => _ = self.unkept_meshes.remove(&slot),
                false => _ = self.unkept_meshes.insert(slot, data.bounding_box()),
            }
        }
    }

    pub fn kept_mesh(&self, slot: u32) -> Option<Arc<MeshData>> {
        self.kept_meshes[slot as usize].clone()
    }

    pub fn mesh_corners(&self, slot: u32) -> [[f32; 3]; 2] {
        let kept = self.kept_meshes[slot as usize].as_ref();
        kept.map_or_else(|| self.unkept_meshes[&slot], |it| it.bounding_box())
    }

    fn note_change(&mut self, (kind, slot): ResourceId) {
        *reach(&mut self.changed_in[kind as usize], slot, || 0) = self.log.number;
    }

    fn give_log(&mut self, to: &mut ChangeLog) {
        to.take_from(&mut self.log);
        (self.own_bytes, self.own_model_bytes) = ([0; 2], 0);
    }

    fn footprint(&self) -> Footprint {
        let handles = self.slots.iter().map(|(slots, block_bytes)| {
            slots.footprint() + Footprint::exactly(slots.live() * block_bytes)
        });
        let formats = self.mesh_formats.footprint()
            + Footprint::exactly(self.mesh_formats.len() * shared_bytes::<MeshFormat>());
        let shared = formats + self.labels.footprint() + self.pipelines.footprint();
        handles.chain(self.changed_in.iter().map(Vec::footprint)).sum::<Footprint>()
            + shared
            + self.kept_meshes.footprint()
            + self.unkept_meshes.footprint()
            + self.log.footprint()
    }
}

/// What a mesh and its effect must agree on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MeshFormat {
    pub layout: VertexLayout,
    pub topology: Topology,
    /// A mesh alone has none.
    pub has_streams: bool,
}

impl Resources {
    /// Those of a store with nothing in it.
    pub(crate) const FIXED_BYTES: usize = shared_bytes::<Store>() + channel_bytes::<()>(1);

    pub(crate) const BYTES_PER_RESOURCE: usize = size_of::<u32>();

    pub(crate) fn new(gpu: GpuInfo, config: &Config) -> (Self, ChangeReader) {
        let (changed, signal) = crossbeam_channel::bounded(1);
        let (missing_data, readiness, memory_budget, sprite_effect) = <_>::default();
        let (backlog, queued, state_bytes, account_bytes) = <_>::default();
        let store = Store {
            state: Mutex::new(State {
                log: ChangeLog { number: 1, ..<_>::default() },
                keeps_sources: config.keep_sources,
                ..<_>::default()
            }),
            missing_data,
            readiness,
            memory_budget,
            sprite_effect,
            changed,
            backlog,
            queued,
            upload_budget: AtomicUsize::new(DEFAULT_UPLOAD_BUDGET),
            state_bytes,
            account_bytes,
            effect_version: AtomicU64::new(0),
            frames_submitted: AtomicU64::new(0),
            device_number: AtomicU32::new(1),
            samples: config.samples,
            gpu,
            thread: thread::current().id(),
            is_deterministic: config.is_deterministic(),
            #[cfg(feature = "capture")]
            validation: config.validation,
        };
        let resources = Self(Arc::new(store));
        (resources.clone(), ChangeReader { resources, changed: signal, frames_drawn: 0 })
    }

    /// The longest side that a texture or a frame may have on this device.
    pub fn max_texture_size(&self) -> u32 {
        self.0.gpu.max_texture_size
    }

    /// The formats, limits and features of the device that the renderer started on.
    pub fn gpu(&self) -> &GpuInfo {
        &self.0.gpu
    }

    /// The memory of all live resources, by kind and [label](crate::MeshData::label), the largest first.
    pub fn memory_by_label(&self) -> Vec<LabelUse> {
        self.lock().labels.sum()
    }

    /// Sets the most bytes that are uploaded in a frame for resources that it does not use: 4 MiB at first. Raise it
    /// behind a loading screen.
    pub fn set_upload_budget(&self, bytes: usize) {
        self.0.upload_budget.store(bytes, Relaxed);
        self.wake();
    }

    pub(crate) fn upload_budget(&self) -> usize {
        self.0.upload_budget.load(Relaxed)
    }

    /// How much of the device's memory the program may use, and how much it does, as of a recent frame.
    pub fn memory_budget(&self) -> MemoryBudget {
        *self.0.memory_budget.lock()
    }

    pub(crate) fn set_memory_budget(&self, budget: MemoryBudget) {
        *self.0.memory_budget.lock() = budget;
    }

    /// The frames so far. A cache of your own can age its entries by it.
    pub fn frames_submitted(&self) -> u64 {
        self.0.frames_submitted.load(Relaxed)
    }

    pub(crate) fn note_recovery(&self) {
        self.0.device_number.fetch_add(1, Relaxed);
    }

    pub(crate) fn window_samples(&self) -> u32 {
        self.0.samples
    }

    /// What opens the same GPU again, if there is one.
    #[cfg(feature = "capture")]
    pub(crate) fn second_device(&self) -> Option<Config> {
        let Store { gpu, validation, .. } = &*self.0;
        (!gpu.name.is_empty()).then(|| Config::default().gpu(&gpu.name).validation(*validation))
    }

    /// Whether [no picture may depend on timing](Config::deterministic). If so, wait for a loader of your own.
    pub fn is_deterministic(&self) -> bool {
        self.0.is_deterministic
    }

    pub(crate) fn set_remaining(&self, id: ResourceId, bytes: Option<usize>) {
        if !self.is_deterministic() {
            self.0.readiness.lock().set(id, bytes);
        }
    }

    pub(super) fn set_queued_bytes(&self, bytes: usize) {
        self.0.queued.store(bytes, Relaxed);
    }

    pub(super) fn is_loader(&self) -> bool {
        thread::current().id() != self.0.thread
    }

    pub(crate) fn label_of(&self, id: ResourceId) -> Label {
        self.lock().labels.get(id)
    }

    /// Returns the slot for a handle whose shared block is a `B`.
    pub(super) fn create<B>(&self, source: Source) -> Result<u32> {
        let mut state = self.admit(source.kind() != ResourceKind::Effect)?;
        state.slots[source.info().kind as usize].1 = shared_bytes::<B>();
        Ok(self.insert(state, source))
    }

    /// The same for one of the library's own, which has no handle and cannot be refused.
    pub(super) fn create_built_in(&self, source: Source) -> u32 {
        self.insert(self.lock(), source)
    }

    fn insert(&self, mut state: MutexGuard<State>, source: Source) -> u32 {
        let slot = state.slots[source.info().kind as usize].0.allocate();
        state.describe(slot, &source);
        state.note_change((source.kind(), slot));
        self.log(state, Change::Set { slot, source });
        slot
    }

    /// Logs a change to live resources, after which these are not ready until it has been seen to.
    pub(super) fn change(
        &self,
        change: Change,
        awaited: impl IntoIterator<Item = ResourceId>,
    ) -> Result<()> {
        let mut state = self.admit(change.is_bulk())?;
        awaited.into_iter().for_each(|id| state.note_change(id));
        self.log(state, change);
        Ok(())
    }

    /// Asks the render side to give back what large frames took, and to free the old storage of this snapshot.
    pub(crate) fn trim(&self, snapshot: u8, storage: Box<dyn Send + Sync>) {
        self.log(self.lock(), Change::Trim { snapshot, storage });
    }

    /// The same for one whose bytes are kept in the log. `change` is told where.
    pub(super) fn change_bytes(
        &self,
        bytes: &[u8],
        change: impl FnOnce(Range<usize>) -> Change,
    ) -> Result<()> {
        self.change_written(|log| log.extend_from_slice(bytes), change)
    }

    /// The same, with bytes that `write` adds to the log's.
    pub(super) fn change_written(
        &self,
        write: impl FnOnce(&mut Vec<u8>),
        change: impl FnOnce(Range<usize>) -> Change,
    ) -> Result<()> {
        let mut state = self.admit(false)?;
        let start = state.log.constants.len();
        write(&mut state.log.constants);
        let change = change(start..state.log.constants.len());
        self.log(state, change);
        Ok(())
    }

    /// It changes when an effect begins or ceases to blend, or is first given a target.
    pub(super) fn effect_version(&self) -> u64 {
        self.0.effect_version.load(Relaxed)
    }

    /// Makes the render thread take a turn.
    pub(crate) fn wake(&self) {
        self.0.changed.try_send(()).ok();
    }

    /// The slot may be taken again at once, because the log has its drop before its next creation.
    pub(super) fn destroy(&self, id @ (kind, slot): ResourceId) {
        self.0.missing_data.lock().remove(id, ALL_LAYERS);
        let mut state = self.lock();
        state.slots[kind as usize].0.free(slot);
        state.labels.remove(id);
        if kind == ResourceKind::Mesh {
            state.kept_meshes[slot as usize] = None;
            state.unkept_meshes.remove(&slot);
        }
        self.log(state, Change::Drop(id));
    }

    /// Whether this thread may start on a model.
    pub(super) fn has_backlog_room(&self) -> bool {
        let state = self.lock();
        state.is_closed || self.backlog(&state, true) <= limits::MAX_BACKLOG_BYTES
    }

    /// Refuses none of the changes that `make` logs, which have so many bytes. Half a model would be of no use.
    pub(super) fn past_backlog<T>(&self, bytes: usize, make: impl FnOnce() -> T) -> T {
        let thread = thread::current().id();
        self.lock().making_models.push(thread);
        let made = make();
        let mut state = self.lock();
        state.making_models.retain(|&it| it != thread);
        if !self.is_loader() {
            state.own_model_bytes = state.own_model_bytes.saturating_add(bytes);
        }
        made
    }

    /// What counts against a change. Only a loader's contents are held to all that is waiting, so that its backlog
    /// never fails the game's own changes. Those are held to others of their kind, since the last frame.
    fn backlog(&self, state: &State, is_bulk: bool) -> usize {
        match is_bulk && self.is_loader() {
            true => self.0.backlog.load(Relaxed).saturating_add(self.0.queued.load(Relaxed)),
            false => state.own_bytes[usize::from(is_bulk)],
        }
    }

    /// The lock, if the log can take another change.
    fn admit(&self, is_bulk: bool) -> Result<MutexGuard<'_, State>> {
        let state = self.lock();
        let models = if is_bulk && !self.is_loader() { state.own_model_bytes } else { 0 };
        let is_full = self.backlog(&state, is_bulk).saturating_sub(models)
            > limits::MAX_BACKLOG_BYTES
            && !state.making_models.contains(&thread::current().id());
        match state.is_closed {
            true => Err(Error::ShutDown),
            false if is_full => Err(Error::Backlog),
            false => Ok(state),
        }
    }

    fn log(&self, mut state: MutexGuard<State>, change: Change) {
        if !state.is_closed {
            let (bytes, is_bulk) = (change.bytes(), change.is_bulk());
            self.0.backlog.fetch_add(bytes, Relaxed);
            if !(is_bulk && self.is_loader()) {
                let own = &mut state.own_bytes[usize::from(is_bulk)];
                *own = own.saturating_add(bytes);
            }
            state.log.changes.push(change);
            self.count(&state);
            drop(state);
            self.wake();
        }
    }

    fn count(&self, state: &State) {
        let Footprint { used, reserved } = state.footprint();
        self.0.state_bytes.iter().zip([used, reserved]).for_each(|(to, it)| to.store(it, Relaxed));
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    /// Gives the changes so far to a frame that is being submitted.
    pub(crate) fn submit_changes(&self, frame: &mut ChangeLog) {
        let mut state = self.lock();
        self.0.frames_submitted.fetch_add(1, Relaxed);
        state.give_log(frame);
        self.count(&state);
    }

    /// A channel that closes when the GPU has finished every frame and change so far.
    pub(crate) fn checkpoint(&self) -> Receiver<()> {
        let (sender, receiver) = crossbeam_channel::bounded(0);
        self.log(self.lock(), Change::Checkpoint(sender));
        receiver
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The number that equal formats share, so that a draw compares two bytes.
    pub(super) fn number_format(&self, format: MeshFormat) -> u16 {
        let all = &mut self.lock().mesh_formats;
        all.iter().position(|known| **known == format).unwrap_or_else(|| {
            all.push(Arc::new(format));
            all.len() - 1
        }) as u16
    }

    pub(crate) fn mesh_format(&self, number: u16) -> Arc<MeshFormat> {
        self.lock().mesh_formats[usize::from(number)].clone()
    }

    /// The numbers of live meshes, effects, textures and buffers.
    pub(crate) fn counts(&self) -> [usize; 4] {
        use ResourceKind::*;
        let state = self.lock();
        [Mesh, Effect, Texture, Buffer].map(|kind| state.slots[kind as usize].0.live())
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [meshes, effects, textures, buffers] = self.counts();
        write!(
            f,
            "Resources({meshes} meshes, {effects} effects, {textures} textures, {buffers} buffers)"
        )
    }
}

/// The render thread's end of the change log. Dropping it closes the log.
pub(crate) struct ChangeReader {
    pub resources: Resources,
    pub changed: Receiver<()>,
    pub frames_drawn: u64,
}

impl ChangeReader {
    /// Takes the log, unless a frame with earlier changes is on its way, and returns whether it did. If another thread has the
    /// lock and this one may not wait, it signals itself to try again.
    pub fn take_changes(&self, into: &mut ChangeLog, may_wait: bool) -> bool {
        let Store { state, changed, .. } = &*self.resources.0;
        match if may_wait { Some(state.lock()) } else { state.try_lock() } {
            Some(mut state) if self.resources.frames_submitted() == self.frames_drawn => {
                state.give_log(into);
                self.resources.count(&state);
                return true;
            }
            Some(_) => {}
            None => _ = changed.try_send(()),
        }
        false
    }

    /// Says that all of a log has been applied, or is in the upload queue.
    pub fn acknowledge_log(&self, log: &ChangeLog) {
        self.resources.0.readiness.lock().applied = log.number;
    }

    /// Takes a change off the backlog.
    pub fn acknowledge(&self, change: &Change) {
        self.resources.0.backlog.fetch_sub(change.bytes(), Relaxed);
    }

    /// The store's, with what the changes that are yet to be applied point to.
    pub fn footprint(&self) -> Footprint {
        let Store { backlog, state_bytes, account_bytes, .. } = &*self.resources.0;
        let [used, reserved] = state_bytes.each_ref().map(|it| it.load(Relaxed));
        let others = [Resources::FIXED_BYTES, backlog.load(Relaxed), account_bytes.load(Relaxed)];
        let readiness = self.resources.0.readiness.lock().footprint();
        Footprint { used, reserved } + readiness + others.into_iter().map(Footprint::exactly).sum()
    }
}

impl Drop for ChangeReader {
    fn drop(&mut self) {
        let mut state = self.resources.lock();
        state.is_closed = true;
        let _unread = std::mem::take(&mut state.log);
        drop(state);
    }
}
