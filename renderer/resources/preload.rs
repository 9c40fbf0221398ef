//! Whether the GPU has all of a resource, so that drawing it would hold up no frame.

use rustc_hash::FxHashMap;

use super::{Buffer, Effect, Mesh, Model, ResourceId, Resources, Texture};
use crate::renderer::util::debug_as;

/// What a pipeline counts for in a [`Preload`], in bytes.
const PIPELINE_WEIGHT: usize = 4 << 20;

impl Resources {
    /// What one has yet to upload, unless it is ready, and what it has in all.
    fn remaining(&self, id: ResourceId) -> (Option<usize>, usize) {
        let state = self.lock();
        let bytes = state.labels.bytes(id);
        if self.is_deterministic() || state.is_closed {
            return (None, bytes);
        }
        let readiness = self.0.readiness.lock();
        let is_unread = state.is_changed_after(id, readiness.applied);
        (is_unread.then_some(bytes).or(readiness.remaining.get(&id).copied()), bytes)
    }

    fn is_ready(&self, id: ResourceId) -> bool {
        self.remaining(id).0.is_none()
    }
}

impl Mesh {
    /// Whether its upload is over. It can be drawn sooner, but that frame then waits for the rest.
    pub fn is_ready(&self) -> bool {
        self.block().owner.is_ready(self.id())
    }
}

impl Texture {
    /// Whether its upload is over. It can be used sooner, but that frame then waits for the rest, unless it is
    /// [progressive](crate::TextureData::progressive).
    pub fn is_ready(&self) -> bool {
        self.block().owner.is_ready(self.root().id())
    }
}

impl Buffer {
    /// Whether its upload is over. It can be used sooner, but that frame then waits for the rest.
    pub fn is_ready(&self) -> bool {
        self.block().owner.is_ready(self.id())
    }
}

impl Effect {
    /// Whether its pipelines are built, and its textures and buffers uploaded. It can be drawn with
    /// [sooner](crate::WhenNotReady).
    pub fn is_ready(&self) -> bool {
        Preload::new().effect(self).is_ready()
    }
}

impl Model {
    /// Whether all its meshes and effects are ready.
    pub fn is_ready(&self) -> bool {
        self.draws().all(|(mesh, effect)| mesh.is_ready() && effect.is_ready())
    }
}

/// A list of resources to wait for, as behind a loading screen. It keeps them alive.
///
/// ```
/// # use twinframe::{prelude::*, Preload};
/// # fn f(level: &Model, water: &Effect, frame: &mut Frame) {
/// let preload = Preload::new().model(level).effect(water);
///
/// // In each frame, until `preload.is_ready()`:
/// frame.fill_rect([0.0, 0.0, 400.0 * preload.progress(), 20.0], Color::WHITE);
/// # }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Preload {
    /// By its handle's address, so that each counts once.
    items: FxHashMap<usize, Item>,
}

#[derive(Clone)]
enum Item {
    Mesh(Mesh),
    Texture(Texture),
    Buffer(Buffer),
    Effect(Effect),
}

impl Preload {
    /// An empty one, which is ready.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mesh.
    pub fn mesh(self, mesh: &Mesh) -> Self {
        self.with(mesh.address(), Item::Mesh(mesh.clone()))
    }

    /// Adds a texture.
    pub fn texture(self, texture: &Texture) -> Self {
        self.with(texture.root().address(), Item::Texture(texture.root().clone()))
    }

    /// Adds a buffer.
    pub fn buffer(self, buffer: &Buffer) -> Self {
        self.with(buffer.address(), Item::Buffer(buffer.clone()))
    }

    /// Adds an effect, with the textures and buffers that it has now.
    pub fn effect(mut self, effect: &Effect) -> Self {
        let slots = effect.block().data.lock().slots.clone();
        for resource in slots.iter().filter_map(|it| it.resource.as_ref()) {
            self = match resource {
                super::Bindable::Texture(it) => self.texture(it),
                super::Bindable::Buffer(it) => self.buffer(it),
            };
        }
        self.with(effect.address(), Item::Effect(effect.clone()))
    }

    /// Adds a model's meshes and effects.
    pub fn model(self, model: &Model) -> Self {
        model.draws().fold(self, |all, (mesh, effect)| all.mesh(mesh).effect(effect))
    }

    fn with(mut self, address: usize, item: Item) -> Self {
        self.items.insert(address, item);
        self
    }

    /// Whether all of them are ready.
    pub fn is_ready(&self) -> bool {
        self.items.values().all(|it| it.work()[0] == 0)
    }

    /// How far they are, from 0 to 1, by their bytes and pipelines. It is 1 only once they are ready.
    pub fn progress(&self) -> f32 {
        let each = self.items.values().map(Item::work);
        match each.fold([0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]) {
            [0, _] => 1.0,
            [left, all] => (1.0 - left as f32 / all as f32).min(1_f32.next_down()),
        }
    }
}

impl Item {
    /// What is left of it, and all of it.
    fn work(&self) -> [u64; 2] {
        let (owner, id) = match self {
            Self::Mesh(it) => (&it.block().owner, it.id()),
            Self::Texture(it) => (&it.block().owner, it.id()),
            Self::Buffer(it) => (&it.block().owner, it.id()),
            Self::Effect(it) => (&it.block().owner, it.id()),
        };
        let (left, all) = match (self, owner.remaining(id)) {
            (Self::Effect(_), (left, _)) => (left.and(Some(PIPELINE_WEIGHT)), PIPELINE_WEIGHT),
            (_, (left, all)) => (left, all.max(1)),
        };
        [left.map_or(0, |it| it.clamp(1, all)), all].map(|it| it as u64)
    }
}

debug_as!(Preload, |it| "Preload({} resources)", it.items.len());
