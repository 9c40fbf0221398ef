//! Counted handles, one pointer each. The last one to go tells the store.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Resources;
use crate::renderer::data::{Filter, FrozenLayout, TextureShape, measured};

/// Geometry that can be drawn. Make one with [`Resources::mesh`].
///
/// Clones share the geometry, also when it is [replaced](Self::replace). Drop them whenever and wherever you like: the memory is reused
/// once the last is gone and the GPU has finished with it.
#[derive(Clone)]
pub struct Mesh {
    block: Arc<MeshBlock>,
}
measured!(Mesh { block });

/// How a mesh looks: shaders, render state, constants and textures. Make one with [`Resources::effect`].
///
/// It is shared and dropped just as a [`Mesh`] is.
#[derive(Clone)]
pub struct Effect {
    block: Arc<EffectBlock>,
}
measured!(Effect { block });

/// Texels that effects sample, or a target that views draw into. Make one with
/// [`Resources::texture`].
///
/// It is shared and dropped just as a [`Mesh`] is. An effect keeps its textures alive.
#[derive(Clone)]
pub struct Texture {
    block: Arc<TextureBlock>,
}
measured!(Texture { block });

/// Draws and sprites that stay on the GPU, for scenery and tile maps. Make one with
/// [`DrawQueue::freeze`](crate::DrawQueue::freeze), and draw it with
/// [`Frame::draw_frozen`](crate::Frame::draw_frozen).
///
/// It is shared and dropped just as a [`Mesh`] is. It keeps its meshes, effects and textures alive,
/// and shows their later changes.
#[derive(Clone)]
pub struct FrozenQueue {
    block: Arc<FrozenBlock>,
}

pub(crate) struct FrozenBlock {
    pub owner: Resources,
    pub slot: u32,
    /// Unlike a slot, it is never used again.
    pub serial: u64,
    pub layout: FrozenLayout,
    pub held: Held,
}

/// What a frozen queue's layout names by slot.
pub(crate) struct Held {
    /// One for each of its pairs.
    #[cfg_attr(not(feature = "capture"), expect(dead_code, reason = "they are only kept alive"))]
    pub meshes: Vec<Mesh>,
    pub effects: FxHashSet<Effect>,
    pub textures: FxHashSet<Texture>,
}

/// What all the handles to one mesh share.
pub(crate) struct MeshBlock {
    pub owner: Resources,
    pub slot: u32,
    /// The store's number for the vertex type and topology. A mesh and its effect must agree on it.
    pub geometry: u16,
}
measured!(MeshBlock { owner, slot, geometry });

/// What all the handles to one effect share.
pub(crate) struct EffectBlock {
    pub owner: Resources,
    pub slot: u32,
    pub geometry: u16,
    pub value_bytes: u8,
    pub purpose: Purpose,
}
measured!(EffectBlock { owner, slot, geometry, value_bytes, purpose });

/// What an effect can draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Meshes,
    Fullscreen,
    Sprites,
}

/// What all the handles to one texture share.
pub(crate) struct TextureBlock {
    pub owner: Resources,
    pub slot: u32,
    pub shape: TextureShape,
    /// For sprites, which do their own filtering.
    pub filter: Filter,
}
measured!(TextureBlock { owner, slot, shape, filter });

impl Drop for TextureBlock {
    fn drop(&mut self) {
        self.owner.remove_texture(self.slot);
    }
}

impl Drop for FrozenBlock {
    fn drop(&mut self) {
        self.owner.remove_frozen(self.slot);
    }
}

impl Drop for MeshBlock {
    fn drop(&mut self) {
        self.owner.remove_mesh(self.slot);
    }
}

impl Drop for EffectBlock {
    fn drop(&mut self) {
        self.owner.remove_effect(self.slot);
    }
}

/// Gives a handle its constructor, and its identity: two are equal if one is a clone of the other.
macro_rules! handle {
    ($handle:ident, $block:ident) => {
        impl $handle {
            pub(super) fn new(block: $block) -> Self {
                Self { block: Arc::new(block) }
            }

            #[inline]
            pub(crate) fn block(&self) -> &$block {
                &self.block
            }

            /// Unique among live handles, and found without reading the shared block.
            #[inline]
            pub(crate) fn address(&self) -> usize {
                Arc::as_ptr(&self.block).addr()
            }
        }

        impl PartialEq for $handle {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.address().hash(state);
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($handle), self.block.slot)
            }
        }

        const _: () = assert!(size_of::<Option<$handle>>() == size_of::<usize>());
    };
}
handle!(Mesh, MeshBlock);
handle!(Effect, EffectBlock);
handle!(Texture, TextureBlock);
handle!(FrozenQueue, FrozenBlock);
