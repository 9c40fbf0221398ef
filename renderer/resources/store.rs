//! The store: it gives each resource a slot, and logs every change.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};
use slab::Slab;

use super::labels::Labels;
use super::log::{Change, ChangeLog};
use super::needs::Needs;
use super::slots::Slots;
use super::{
    Effect, EffectBlock, EffectData, FrozenBlock, FrozenData, FrozenQueue, Held, Id, Journal, Mesh,
    MeshBlock, Texture, TextureBlock,
};
use crate::renderer::data::{
    DrawError, Error, Footprint, FrozenLayout, MeshData, Result, TextureData, Topology,
    VertexLayout, built_in_shader, limits,
};

/// Makes meshes, effects and textures for one [`Renderer`](crate::Renderer).
///
/// Clone it and send it to any thread. No call waits for the render thread or the GPU, and what
/// a call returns can be drawn at once.
#[derive(Clone)]
pub struct Resources(Arc<Store>);

struct Store {
    /// The last handle to anything takes this lock, so none may be dropped while it is held.
    state: Mutex<State>,
    needs: Mutex<Needs>,
    max_texture_size: u32,
}

pub(super) struct State {
    meshes: Slots,
    pub effects: Slab<EffectData>,
    textures: Slots,
    frozen: Slots,
    frozen_serial: u64,
    /// The built-in one's slot. It has no handle, which would keep the store alive for ever.
    sprite_effect: Option<u32>,
    geometries: Vec<Geometry>,
    pub labels: Labels,
    pub journal: Journal,
    pub changes: ChangeWriter,
}

/// The callers' end of the change log.
pub(super) struct ChangeWriter {
    /// `None` once the reader is gone.
    log: Option<ChangeLog>,
    /// Any thread rings it after logging a change. The render thread waits on it between
    /// frames, so that uploads need no frame. It holds one ring, and more are not needed.
    doorbell: Sender<()>,
    backlog_limit: usize,
}

/// What a mesh and its effect must agree on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Geometry {
    pub layout: VertexLayout,
    pub topology: Topology,
}

/// The render thread's end of the change log. Dropping it closes the log.
pub(crate) struct ChangeReader {
    resources: Resources,
    pub doorbell: Receiver<()>,
}

/// The two counters of an `Arc`.
pub(super) const COUNTERS: usize = 2 * size_of::<usize>();

impl Resources {
    /// The heap bytes that the store and a handle's shared block take for one mesh, effect and
    /// texture.
    pub(crate) const MESH_BYTES: usize = size_of::<MeshBlock>() + COUNTERS;
    pub(crate) const EFFECT_BYTES: usize =
        size_of::<EffectBlock>() + COUNTERS + size_of::<EffectData>();
    const TEXTURE_BYTES: usize = size_of::<TextureBlock>() + COUNTERS;

    /// For a device whose images may have sides of `max_texture_size`.
    pub(crate) fn new(max_texture_size: u32) -> (Self, ChangeReader) {
        let (ring, doorbell) = crossbeam_channel::bounded(1);
        let state = Mutex::new(State {
            meshes: Slots::default(),
            effects: Slab::new(),
            textures: Slots::default(),
            frozen: Slots::default(),
            frozen_serial: 0,
            sprite_effect: None,
            geometries: Vec::new(),
            labels: Labels::default(),
            journal: Journal::default(),
            changes: ChangeWriter {
                log: Some(ChangeLog::new()),
                doorbell: ring,
                backlog_limit: limits::MAX_BACKLOG_BYTES,
            },
        });
        let resources = Self(Arc::new(Store { state, needs: Mutex::default(), max_texture_size }));
        (resources.clone(), ChangeReader { resources, doorbell })
    }

    /// Makes a mesh.
    #[track_caller]
    pub fn mesh(&self, data: MeshData) -> Result<Mesh> {
        if let Err(cause) = data.layout.check_colors(&data.vertices) {
            return Err(Error::skipped(cause).about(data.label));
        }
        let data = Arc::new(data);
        let mut state = self.lock();
        let slot = state.meshes.next();
        state.changes.admit(Change::CreateMesh { slot, data: data.clone() }, &[])?;
        let geometry = state.number(Geometry { layout: data.layout, topology: data.topology });
        state.meshes.take();
        state.labels.set(Id::Mesh(slot), data.label.clone(), data.bytes());
        Ok(Mesh::new(MeshBlock { owner: self.clone(), slot, geometry }))
    }

    /// Makes an effect from [`EffectData`] or a [`Material`](crate::Material), after checking that
    /// its shaders fit each other, its vertex type, its constants and its textures.
    #[track_caller]
    pub fn effect(&self, data: impl Into<EffectData>) -> Result<Effect> {
        let data = data.into();
        if data.has_bad_color {
            return Err(Error::skipped(DrawError::Color).about(data.label));
        }
        data.check(self).map_err(|error| error.about(data.label.clone()))?;
        let (setup, value_bytes) = (data.setup(), data.state.per_draw_bytes() as u8);
        let purpose = data.purpose();
        let geometry = Geometry { layout: data.state.layout, topology: data.state.topology };
        let mut state = self.lock();
        let slot = state.effects.vacant_key() as u32;
        state.changes.admit(Change::SetEffect { slot, setup }, &[])?;
        let geometry = state.number(geometry);
        state.labels.set(Id::Effect(slot), data.label.clone(), data.constants.len());
        state.effects.insert(data);
        Ok(Effect::new(EffectBlock { owner: self.clone(), slot, geometry, value_bytes, purpose }))
    }

    /// Makes a texture from [`TextureData`] or an [`Image`](crate::Image).
    pub fn texture(&self, data: impl Into<TextureData>) -> Result<Texture> {
        let data = data.into();
        let (shape, filter, label) = (data.shape, data.sampling.magnify, data.label.clone());
        shape.check(self.max_texture_size()).map_err(|error| error.about(label.clone()))?;
        let mut state = self.lock();
        let slot = state.textures.next();
        state.changes.admit(Change::CreateTexture { slot, data }, &[])?;
        state.textures.take();
        state.labels.set(Id::Texture(slot), label, shape.bytes());
        Ok(Texture::new(TextureBlock { owner: self.clone(), slot, shape, filter }))
    }

    pub(crate) fn frozen(
        &self,
        layout: FrozenLayout,
        data: FrozenData,
        held: Held,
    ) -> Result<FrozenQueue> {
        let mut state = self.lock();
        let slot = state.frozen.next();
        state.changes.admit(Change::CreateFrozen { slot, data: data.clone() }, &[])?;
        state.labels.set(Id::Frozen(slot), data.label, data.bytes.len());
        state.frozen.take();
        state.frozen_serial += 1;
        let serial = state.frozen_serial;
        Ok(FrozenQueue::new(FrozenBlock { owner: self.clone(), slot, serial, layout, held }))
    }

    /// The slot of the built-in sprite effect, which is made when first asked for.
    pub(crate) fn sprite_effect(&self) -> u32 {
        let mut state = self.lock();
        let slot = state.sprite_effect.unwrap_or_else(|| {
            let data = EffectData::sprite(built_in_shader!("sprite.frag")).label("sprites");
            let (setup, slot) = (data.setup(), state.effects.insert(data) as u32);
            state.changes.log(Change::SetEffect { slot, setup }, &[]);
            slot
        });
        *state.sprite_effect.insert(slot)
    }

    /// Makes room in the backlog for changes of so many bytes, unless it is full already.
    pub(super) fn admit_whole(&self, bytes: usize) -> Result<()> {
        let ChangeWriter { log, backlog_limit, .. } = &mut self.lock().changes;
        let log = log.as_mut().ok_or(Error::ShutDown)?;
        if log.backlog_bytes() > *backlog_limit {
            return Err(Error::Backlog);
        }
        log.allowance += bytes;
        Ok(())
    }

    /// The longest side that a texture or a frame may have on this device.
    pub fn max_texture_size(&self) -> u32 {
        self.0.max_texture_size
    }

    // A slot may be taken again at once, because the log puts its drop before its next creation.
    pub(super) fn remove_mesh(&self, slot: u32) {
        self.needs().remove(Id::Mesh(slot), 0..u32::MAX);
        let mut state = self.lock();
        state.meshes.give_back(slot);
        state.labels.remove(Id::Mesh(slot));
        state.changes.log(Change::DropMesh { slot }, &[]);
    }

    pub(super) fn remove_effect(&self, slot: u32) {
        let mut state = self.lock();
        let _data = state.effects.remove(slot as usize);
        state.labels.remove(Id::Effect(slot));
        state.changes.log(Change::DropEffect { slot }, &[]);
        // Before the data, whose textures take the lock too.
        drop(state);
    }

    pub(super) fn remove_texture(&self, slot: u32) {
        self.needs().remove(Id::Texture(slot), 0..u32::MAX);
        let mut state = self.lock();
        state.textures.give_back(slot);
        state.labels.remove(Id::Texture(slot));
        state.changes.log(Change::DropTexture { slot }, &[]);
    }

    pub(super) fn remove_frozen(&self, slot: u32) {
        self.needs().remove(Id::Frozen(slot), 0..u32::MAX);
        let mut state = self.lock();
        state.frozen.give_back(slot);
        state.labels.remove(Id::Frozen(slot));
        state.changes.log(Change::DropFrozen { slot }, &[]);
    }

    pub(super) fn needs(&self) -> MutexGuard<'_, Needs> {
        self.0.needs.lock()
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    /// The number of the latest change, for a frame that is being submitted.
    pub(crate) fn stamp(&self) -> u64 {
        self.lock().changes.log.as_mut().map_or(0, ChangeLog::stamp)
    }

    /// A channel that closes when the GPU has finished every frame and change so far.
    pub(crate) fn checkpoint(&self) -> Receiver<()> {
        let (sender, receiver) = crossbeam_channel::bounded(0);
        self.lock().changes.log(Change::Checkpoint(sender), &[]);
        receiver
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn geometry(&self, number: u16) -> Geometry {
        self.lock().geometries[usize::from(number)]
    }

    /// The numbers of live meshes, effects and textures.
    pub(crate) fn counts(&self) -> [usize; 3] {
        let state = self.lock();
        [state.meshes.taken(), state.effects.len(), state.textures.taken()]
    }

    pub(crate) fn footprint(&self) -> Footprint {
        let State { meshes, effects, textures, changes, labels, .. } = &*self.lock();
        Footprint::exactly(
            meshes.taken() * Self::MESH_BYTES + textures.taken() * Self::TEXTURE_BYTES,
        ) + Footprint::exactly(effects.len() * Self::EFFECT_BYTES)
            + Footprint::counted::<EffectData>(0, effects.capacity() - effects.len())
            + labels.footprint()
            + Footprint::exactly(changes.log.as_ref().map_or(0, ChangeLog::backlog_bytes))
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [meshes, effects, textures] = self.counts();
        write!(f, "Resources({meshes} meshes, {effects} effects, {textures} textures)")
    }
}

impl ChangeWriter {
    /// Logs a change that may be refused.
    pub fn admit(&mut self, change: Change, payload: &[u8]) -> Result<()> {
        let log = self.log.as_ref().ok_or(Error::ShutDown)?;
        if log.backlog_bytes().saturating_sub(log.allowance) > self.backlog_limit {
            return Err(Error::Backlog);
        }
        self.log(change, payload);
        Ok(())
    }

    fn log(&mut self, change: Change, payload: &[u8]) {
        if let Some(log) = &mut self.log {
            log.push(change, payload);
            self.doorbell.try_send(()).ok();
        }
    }
}

impl State {
    /// There are only as many as the program has vertex types.
    fn number(&mut self, geometry: Geometry) -> u16 {
        let known = self.geometries.iter().position(|known| *known == geometry);
        known.unwrap_or_else(|| {
            self.geometries.push(geometry);
            self.geometries.len() - 1
        }) as u16
    }
}

impl ChangeReader {
    /// The next change that every frame still to be drawn should see.
    pub fn read(&self, payload: &mut Vec<u8>) -> Option<Change> {
        self.resources.lock().changes.log.as_mut()?.read(payload)
    }

    /// Lets through the changes that came after the frame with this stamp.
    pub fn release(&self, stamp: u64) {
        if let Some(log) = &mut self.resources.lock().changes.log {
            log.release(stamp);
        }
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }
}

impl Drop for ChangeReader {
    fn drop(&mut self) {
        let unread = self.resources.lock().changes.log.take();
        drop(unread); // Outside the lock.
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::data::{Color, TextureFormat};

    fn cube() -> MeshData {
        MeshData::cube(1.0, Color::WHITE)
    }

    fn read_all(reader: &ChangeReader) -> Vec<String> {
        let describe = |change| match change {
            Change::CreateMesh { slot, .. } => format!("+mesh {slot}"),
            Change::DropMesh { slot, .. } => format!("-mesh {slot}"),
            Change::SetEffect { slot, .. } => format!("+effect {slot}"),
            Change::DropEffect { slot } => format!("-effect {slot}"),
            Change::CreateTexture { slot, .. } => format!("+texture {slot}"),
            Change::DropTexture { slot } => format!("-texture {slot}"),
            _ => "other".into(),
        };
        std::iter::from_fn(|| reader.read(&mut Vec::new())).map(describe).collect()
    }

    #[test]
    fn only_the_last_handle_frees_the_slot() {
        let (resources, reader) = Resources::new(64);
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
        let (resources, reader) = Resources::new(64);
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
        let (resources, reader) = Resources::new(64);
        resources.lock().changes.backlog_limit = 1000;
        let accepted = Vec::from_iter(std::iter::from_fn(|| resources.mesh(cube()).ok()));
        assert_eq!(accepted.len(), 1 + 1000 / (size_of::<(Change, MeshData)>() + 8 * 16 + 36 * 2));
        assert_eq!(resources.mesh(cube()), Err(Error::Backlog));
        assert_eq!(read_all(&reader).len(), accepted.len());
        assert!(resources.mesh(cube()).is_ok());
    }

    #[test]
    fn an_effect_keeps_its_texture_until_it_has_another_or_goes() {
        let (resources, reader) = Resources::new(64);
        let texture = || resources.texture(TextureData::target([1, 1], TextureFormat::R8)).unwrap();
        let data = EffectData::default().texture(3, &texture());
        let effect = resources.effect(data).unwrap();
        effect.set_texture(3, &texture()).unwrap();
        drop(effect);
        let expected = "+texture 0,+effect 0,+texture 1,+effect 0,-texture 0,-effect 0,-texture 1";
        assert_eq!(read_all(&reader).join(","), expected);
    }

    #[test]
    fn each_change_of_constants_carries_its_own_bytes() {
        let (resources, reader) = Resources::new(64);
        let effect = resources.effect(EffectData::default().constants(&[0_u8; 2])).unwrap();
        read_all(&reader);
        [[1_u8, 2], [3, 4]].iter().for_each(|new| effect.set_constants(new).unwrap());
        assert!(matches!(effect.set_constants(&0_u32), Err(Error::Effect { .. })));
        let mut payload = Vec::new();
        let payloads = std::iter::from_fn(|| reader.read(&mut payload).map(|_| payload.clone()));
        assert_eq!(Vec::from_iter(payloads), [[1, 2], [3, 4]]);
    }

    #[test]
    fn handles_outlive_the_reader() {
        let (resources, reader) = Resources::new(64);
        let mesh = resources.mesh(cube()).unwrap();
        drop(reader);
        assert_eq!(resources.mesh(cube()), Err(Error::ShutDown));
        drop(mesh);
        assert_eq!(resources.footprint().used, 0);
    }
}
