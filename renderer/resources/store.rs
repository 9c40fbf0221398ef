//! The store gives each resource a slot, and logs every change for the render thread.
//!
//! `submit` moves the log into its snapshot, so a frame sees exactly the changes made before it.
//! While no frame is waiting, the render thread takes the log itself, so that uploads need no frame.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};

use super::{
    ALL_LAYERS, Change, ChangeLog, LabelUse, Labels, MissingData, ResourceId, ResourceKind,
    SharedPipelines, SlotAllocator, Source,
};
use crate::renderer::data::{GpuInfo, VertexLayout};
use crate::renderer::error::{Error, Label, Result, limits};
use crate::renderer::math::Topology;
use crate::renderer::util::{Collection, Footprint, channel_bytes, shared_bytes};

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
    pub missing_data: Mutex<MissingData>,
    /// The built-in one's slot. It has no handle, which would keep the store alive for ever.
    pub sprite_effect: OnceLock<u32>,
    /// Any thread signals it after logging a change, and the render thread waits on it between
    /// frames. It holds one signal, and more are not needed.
    changed: Sender<()>,
    /// The bytes of the changes that are not yet applied.
    backlog: AtomicUsize,
    /// How far the backlog may pass its limit, for the sake of a model. Applying changes uses it up.
    allowance: AtomicUsize,
    /// The used and the reserved bytes of `state` and the live handles, for a thread that may not lock it.
    state_bytes: [AtomicUsize; 2],
    /// The sum of the [accounts](super::MemoryAccount).
    pub account_bytes: AtomicUsize,
    pub effect_version: AtomicU64,
    gpu: GpuInfo,
}

#[derive(Default)]
pub(super) struct State {
    /// For each kind, with the size of a handle's shared block.
    slots: [(SlotAllocator, usize); ResourceKind::COUNT],
    /// There are only as many as the program has vertex types.
    mesh_formats: Vec<Arc<MeshFormat>>,
    pub labels: Labels,
    pub pipelines: SharedPipelines,
    log: ChangeLog,
    frames_submitted: u64,
    /// Whether the reader has gone.
    is_closed: bool,
}

impl State {
    fn footprint(&self) -> Footprint {
        let handles = self.slots.iter().map(|(slots, block_bytes)| {
            slots.footprint() + Footprint::exactly(slots.live() * block_bytes)
        });
        let formats = self.mesh_formats.footprint()
            + Footprint::exactly(self.mesh_formats.len() * shared_bytes::<MeshFormat>());
        let shared = formats + self.labels.footprint() + self.pipelines.footprint();
        handles.sum::<Footprint>() + shared + self.log.footprint()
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

    pub(crate) fn new(gpu: GpuInfo) -> (Self, ChangeReader) {
        let (changed, signal) = crossbeam_channel::bounded(1);
        let (state, missing_data, sprite_effect, backlog, allowance, state_bytes, account_bytes) =
            <_>::default();
        let store = Store {
            state,
            missing_data,
            sprite_effect,
            changed,
            backlog,
            allowance,
            state_bytes,
            account_bytes,
            effect_version: AtomicU64::new(0),
            gpu,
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

    pub(crate) fn label_of(&self, id: ResourceId) -> Label {
        self.lock().labels.get(id)
    }

    /// Returns the slot for a handle whose shared block is a `B`.
    pub(super) fn create<B>(&self, source: Source) -> Result<u32> {
        let mut state = self.admit()?;
        state.slots[source.info().kind as usize].1 = shared_bytes::<B>();
        Ok(self.insert(state, source))
    }

    /// The same for one of the library's own, which has no handle and cannot be refused.
    pub(super) fn create_built_in(&self, source: Source) -> u32 {
        self.insert(self.lock(), source)
    }

    fn insert(&self, mut state: MutexGuard<State>, source: Source) -> u32 {
        let slot = state.slots[source.info().kind as usize].0.allocate();
        state.labels.set(slot, &source);
        self.log(state, Change::Set { slot, source });
        slot
    }

    /// Logs a change to a live resource.
    pub(super) fn change(&self, change: Change) -> Result<()> {
        self.admit().map(|state| self.log(state, change))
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
        let mut state = self.admit()?;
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
        self.log(state, Change::Drop(id));
    }

    /// Makes room in the backlog for changes of so many bytes, unless it is full already.
    pub(super) fn reserve_backlog(&self, bytes: usize) -> Result<()> {
        let _state = self.admit()?;
        if self.0.backlog.load(Relaxed) > limits::MAX_BACKLOG_BYTES {
            return Err(Error::Backlog);
        }
        self.0.allowance.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// The lock, if the log can take another change.
    fn admit(&self) -> Result<MutexGuard<'_, State>> {
        let (state, Store { backlog, allowance, .. }) = (self.lock(), &*self.0);
        if state.is_closed {
            Err(Error::ShutDown)
        } else if backlog.load(Relaxed).saturating_sub(allowance.load(Relaxed))
            > limits::MAX_BACKLOG_BYTES
        {
            Err(Error::Backlog)
        } else {
            Ok(state)
        }
    }

    fn log(&self, mut state: MutexGuard<State>, change: Change) {
        if !state.is_closed {
            self.0.backlog.fetch_add(change.bytes(), Relaxed);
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
        state.frames_submitted += 1;
        frame.take_from(&mut state.log);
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
    resources: Resources,
    pub changed: Receiver<()>,
    pub frames_drawn: u64,
}

impl ChangeReader {
    /// Takes the log, unless a frame with earlier changes is on its way. If another thread has the
    /// lock and this one may not wait, it signals itself to try again.
    pub fn take_changes(&self, into: &mut ChangeLog, may_wait: bool) {
        let Store { state, changed, .. } = &*self.resources.0;
        match if may_wait { Some(state.lock()) } else { state.try_lock() } {
            Some(mut state) if state.frames_submitted == self.frames_drawn => {
                into.take_from(&mut state.log);
                self.resources.count(&state);
            }
            Some(_) => {}
            None => _ = changed.try_send(()),
        }
    }

    /// Takes a change off the backlog.
    pub fn acknowledge(&self, change: &Change) {
        let (Store { backlog, allowance, .. }, bytes) = (&*self.resources.0, change.bytes());
        backlog.fetch_sub(bytes, Relaxed);
        allowance.fetch_update(Relaxed, Relaxed, |it| Some(it.saturating_sub(bytes))).ok();
    }

    /// The store's, with what the changes that are yet to be applied point to.
    pub fn footprint(&self) -> Footprint {
        let Store { backlog, state_bytes, account_bytes, .. } = &*self.resources.0;
        let [used, reserved] = state_bytes.each_ref().map(|it| it.load(Relaxed));
        let others = [Resources::FIXED_BYTES, backlog.load(Relaxed), account_bytes.load(Relaxed)];
        Footprint { used, reserved } + others.into_iter().map(Footprint::exactly).sum()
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
