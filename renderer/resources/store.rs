//! The store: it gives each resource a slot, keeps its source data, and logs every change.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use slab::Slab;

use super::log::{Change, ChangeLog};
use super::{Effect, EffectBlock, Mesh, MeshBlock};
use crate::renderer::data::{EffectData, Error, Footprint, MeshData, Result, VertexLayout, limits};

/// Makes meshes and effects for one [`Renderer`](crate::Renderer).
///
/// Clone it and send it to any thread. No call waits for the render thread or the GPU, and what
/// a call returns can be drawn at once.
#[derive(Clone)]
pub struct Resources(Arc<Store>);

struct Store {
    state: Mutex<State>,
    /// Any thread rings it after logging a change. The render thread waits on it between
    /// frames, so that uploads need no frame. It holds one ring, and more are not needed.
    doorbell: Sender<()>,
    backlog_limit: usize,
}

#[derive(Default)]
struct State {
    meshes: Slab<Arc<MeshData>>,
    effects: Slab<Arc<EffectData>>,
    layouts: Vec<VertexLayout>,
    geometry_bytes: usize,
    /// `None` once the reader is gone.
    log: Option<ChangeLog>,
}

/// The render thread's end of the change log. Dropping it closes the log.
pub(crate) struct ChangeReader {
    resources: Resources,
    pub doorbell: Receiver<()>,
}

impl Resources {
    /// The heap bytes that the store and a handle's shared block take for one mesh, and one
    /// effect. Each `Arc` has two counters, and each slot is a pointer with a tag.
    pub(crate) const MESH_BYTES: usize = Self::item_bytes::<MeshBlock, MeshData>();
    pub(crate) const EFFECT_BYTES: usize = Self::item_bytes::<EffectBlock, EffectData>();

    const fn item_bytes<Block, Data>() -> usize {
        size_of::<Block>() + size_of::<Data>() + 6 * size_of::<usize>()
    }

    pub(crate) fn new() -> (Self, ChangeReader) {
        Self::with_backlog_limit(limits::MAX_BACKLOG_BYTES)
    }

    fn with_backlog_limit(backlog_limit: usize) -> (Self, ChangeReader) {
        let (ring, doorbell) = crossbeam_channel::bounded(1);
        let state = Mutex::new(State { log: Some(ChangeLog::default()), ..State::default() });
        let resources = Self(Arc::new(Store { state, doorbell: ring, backlog_limit }));
        (resources.clone(), ChangeReader { resources, doorbell })
    }

    /// Makes a mesh.
    pub fn mesh(&self, data: MeshData) -> Result<Mesh> {
        let data = Arc::new(data);
        let mut state = self.0.state.lock();
        let slot = state.meshes.vacant_key() as u32;
        self.admit(&mut state, Change::CreateMesh { slot, data: data.clone() })?;
        let layout = state.layout_number(data.layout);
        state.geometry_bytes += data.bytes();
        state.meshes.insert(data);
        Ok(Mesh::new(MeshBlock { owner: self.clone(), slot, layout }))
    }

    /// Makes an effect, after checking that its shaders fit each other and its vertex type.
    pub fn effect(&self, data: EffectData) -> Result<Effect> {
        data.check()?;
        let data = Arc::new(data);
        let mut state = self.0.state.lock();
        let slot = state.effects.vacant_key() as u32;
        self.admit(&mut state, Change::CreateEffect { slot, data: data.clone() })?;
        let layout = state.layout_number(data.vertex_layout());
        state.effects.insert(data);
        Ok(Effect::new(EffectBlock { owner: self.clone(), slot, layout }))
    }

    // A slot may be taken again at once, because the log puts its drop before its next creation.
    pub(super) fn remove_mesh(&self, slot: u32) {
        let mut state = self.0.state.lock();
        let data = state.meshes.remove(slot as usize);
        state.geometry_bytes -= data.bytes();
        self.log(&mut state, Change::DropMesh { slot, vertex_count: data.vertex_count() as u32 });
        drop(state); // Freeing the data takes time, so let other threads in first.
    }

    pub(super) fn remove_effect(&self, slot: u32) {
        let mut state = self.0.state.lock();
        let _data = state.effects.remove(slot as usize);
        self.log(&mut state, Change::DropEffect { slot });
        drop(state);
    }

    /// Logs a change that may be refused.
    fn admit(&self, state: &mut State, change: Change) -> Result<()> {
        let backlog = state.log.as_ref().ok_or(Error::ShutDown)?.backlog_bytes();
        if backlog + change.bytes() > self.0.backlog_limit {
            return Err(Error::Backlog);
        }
        self.log(state, change);
        Ok(())
    }

    fn log(&self, state: &mut State, change: Change) {
        if let Some(log) = &mut state.log {
            log.push(change);
            self.0.doorbell.try_send(()).ok();
        }
    }

    /// The number of the latest change, for a frame that is being submitted.
    pub(crate) fn stamp(&self) -> u64 {
        self.0.state.lock().log.as_mut().map_or(0, ChangeLog::stamp)
    }

    /// A channel that closes when the GPU has finished every frame and change so far.
    pub(crate) fn checkpoint(&self) -> Receiver<()> {
        let (sender, receiver) = crossbeam_channel::bounded(0);
        self.log(&mut self.0.state.lock(), Change::Checkpoint(sender));
        receiver
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn layout_name(&self, number: u32) -> &'static str {
        self.0.state.lock().layouts[number as usize].name
    }

    /// The numbers of live meshes and effects.
    pub(crate) fn counts(&self) -> (usize, usize) {
        let state = self.0.state.lock();
        (state.meshes.len(), state.effects.len())
    }

    pub(crate) fn footprint(&self) -> Footprint {
        let State { meshes, effects, geometry_bytes, .. } = &*self.0.state.lock();
        let items = meshes.len() * Self::MESH_BYTES + effects.len() * Self::EFFECT_BYTES;
        let spare_slots = meshes.capacity() - meshes.len() + effects.capacity() - effects.len();
        Footprint::exactly(items + geometry_bytes)
            + Footprint::counted::<[usize; 2]>(0, spare_slots)
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (meshes, effects) = self.counts();
        f.debug_struct("Resources").field("meshes", &meshes).field("effects", &effects).finish()
    }
}

impl State {
    fn layout_number(&mut self, layout: VertexLayout) -> u32 {
        let known = self.layouts.iter().position(|known| *known == layout);
        known.unwrap_or_else(|| {
            self.layouts.push(layout);
            self.layouts.len() - 1
        }) as u32
    }
}

impl ChangeReader {
    /// The next change that every frame still to be drawn should see.
    pub fn read(&self) -> Option<Change> {
        self.resources.0.state.lock().log.as_mut()?.read()
    }

    /// Lets through the changes that came after the frame with this stamp.
    pub fn release(&self, stamp: u64) {
        if let Some(log) = &mut self.resources.0.state.lock().log {
            log.release(stamp);
        }
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }
}

impl Drop for ChangeReader {
    fn drop(&mut self) {
        let unread = self.resources.0.state.lock().log.take();
        drop(unread); // Outside the lock.
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::data::Color;

    fn cube() -> MeshData {
        MeshData::cube(1.0, Color::WHITE)
    }

    fn read_all(reader: &ChangeReader) -> Vec<String> {
        let describe = |change| match change {
            Change::CreateMesh { slot, .. } => format!("+mesh {slot}"),
            Change::DropMesh { slot, .. } => format!("-mesh {slot}"),
            Change::CreateEffect { slot, .. } => format!("+effect {slot}"),
            Change::DropEffect { slot } => format!("-effect {slot}"),
            Change::Checkpoint(_) => "checkpoint".into(),
        };
        std::iter::from_fn(|| reader.read()).map(describe).collect()
    }

    #[test]
    fn only_the_last_handle_frees_the_slot() {
        let (resources, reader) = Resources::new();
        let first = resources.mesh(cube()).unwrap();
        let second = first.clone();
        drop(first);
        assert_eq!(read_all(&reader), ["+mesh 0"]);
        drop(second);
        let _next = resources.mesh(cube()).unwrap();
        assert_eq!(read_all(&reader), ["-mesh 0", "+mesh 0"]);
    }

    #[test]
    fn a_frame_sees_exactly_the_changes_made_before_its_stamp() {
        let (resources, reader) = Resources::new();
        let _mesh = resources.mesh(cube()).unwrap();
        let first = resources.stamp();
        let effect = resources.effect(EffectData::default()).unwrap();
        let second = resources.stamp();
        drop(effect);

        assert_eq!((first, second), (1, 2));
        assert_eq!(read_all(&reader), ["+mesh 0"]);
        reader.release(first);
        assert_eq!(read_all(&reader), ["+effect 0"]);
        reader.release(second);
        assert_eq!(read_all(&reader), ["-effect 0"]);
    }

    #[test]
    fn a_full_backlog_refuses_until_it_is_read() {
        let (resources, reader) = Resources::with_backlog_limit(1000);
        let accepted = Vec::from_iter(std::iter::from_fn(|| resources.mesh(cube()).ok()));
        assert_eq!(accepted.len(), 1000 / (size_of::<MeshData>() + 8 * 16 + 36 * 2));
        assert_eq!(resources.mesh(cube()), Err(Error::Backlog));
        assert_eq!(read_all(&reader).len(), accepted.len());
        assert!(resources.mesh(cube()).is_ok());
    }

    #[test]
    fn handles_outlive_the_reader() {
        let (resources, reader) = Resources::new();
        let mesh = resources.mesh(cube()).unwrap();
        drop(reader);
        assert_eq!(resources.mesh(cube()), Err(Error::ShutDown));
        drop(mesh);
        assert_eq!(resources.footprint().used, 0);
    }
}
