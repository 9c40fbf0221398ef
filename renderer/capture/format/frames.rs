//! What a capture of several frames adds. **These types are the file format** too.

use serde::{Deserialize, Serialize};

use super::{Blob, BufferAt, Draw, Effect, Mesh, Screen, TextureAt, View, stored};

/// A scene's objects are drawn in the order of their keys.
pub(crate) type ObjectKey = [u32; 2];

stored! {
    #[derive(Default)]
    pub(crate) struct StoredFrame {
        /// What changes before it.
        pub edits: Vec<Edit>,
        pub screen: Screen,
        pub views: Vec<View>,
        pub data: Option<Blob>,
        /// The targets and the buffers that it writes and a later frame needs. The file does not have what it writes
        /// there, so it must be drawn to find that out.
        pub leaves_textures: Vec<u32>,
        pub leaves_buffers: Vec<u32>,
    }

    pub(crate) enum Edit {
        Mesh { mesh: u32, new: Box<Mesh> },
        Effect { effect: u32, new: Box<Effect> },
        Texture { to: TextureAt, level: u32, layer: u32, texels: Blob },
        Buffer { to: BufferAt, bytes: Blob },
        Objects { queue: u32, changed: Vec<(ObjectKey, Draw)>, removed: Vec<ObjectKey> },
    }
}
