//! Gives live meshes new contents.

use std::sync::Arc;

use super::{Change, ChangeReader, Geometry, Mesh, Resources};
use crate::renderer::data::{DrawError, Error, MeshData, Result};

impl Mesh {
    /// Gives it new contents of any size, from any thread. They show from the next frame submitted,
    /// in all of its draws. The vertex type and the topology must stay the same.
    ///
    /// If the GPU has no room, it keeps its old contents, and a later
    /// [`submit`](crate::Frame::submit) returns [`Error::OutOfMemory`].
    pub fn replace(&self, data: MeshData) -> Result<()> {
        self.block().owner.replace_meshes([(self, data)])
    }

    /// Whether the GPU had no room for the last contents that reached it. After an
    /// [`Error::OutOfMemory`], these are the meshes to [replace](Self::replace) again.
    pub fn was_refused(&self) -> bool {
        self.block().owner.lock().refused_meshes.contains(&self.block().slot)
    }
}

impl ChangeReader {
    /// Keeps track of which meshes were refused.
    pub fn note_outcome(&self, change: &Change, is_refused: bool) {
        let note = |slot: u32| {
            let refused = &mut self.resources().lock().refused_meshes;
            if is_refused {
                refused.insert(slot)
            } else {
                refused.remove(&slot)
            };
        };
        match change {
            Change::CreateMesh { slot, .. } | Change::DropMesh { slot } => note(*slot),
            Change::ReplaceMeshes(meshes) => meshes.iter().for_each(|(slot, _)| note(*slot)),
            _ => {}
        }
    }
}

impl Resources {
    /// [Replaces](Mesh::replace) several meshes as one change: a frame shows all of the new contents
    /// or none. Use it for neighbouring chunks, which would otherwise show a crack for a frame.
    pub fn replace_meshes<'a>(
        &self,
        meshes: impl IntoIterator<Item = (&'a Mesh, MeshData)>,
    ) -> Result<()> {
        let checked = meshes.into_iter().map(|(mesh, data)| {
            if !mesh.block().owner.is(self) {
                return Err(Error::Replace(DrawError::ForeignHandle("mesh").to_string()));
            }
            let Geometry { layout, topology } = self.geometry(mesh.block().geometry);
            if (layout, topology) != (data.layout, data.topology) {
                let (old, new) = (layout.name, data.layout.name);
                return Err(Error::Replace(format!(
                    "it is {topology:?} of {old}, and the new contents are {:?} of {new}",
                    data.topology
                )));
            }
            Ok((mesh.block().slot, Arc::new(data)))
        });
        // Declared before the lock, so that the old contents are freed after it is let go.
        let mut meshes: Box<[_]> = checked.collect::<Result<_>>()?;
        let mut state = self.lock();
        state.admit(Change::ReplaceMeshes(meshes.clone()), &[])?;
        for (slot, data) in &mut meshes {
            state.swap_mesh(*slot, data);
        }
        Ok(())
    }
}
