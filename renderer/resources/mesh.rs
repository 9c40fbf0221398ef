//! Gives live meshes new contents.

use std::sync::Arc;

use super::{Change, Geometry, Id, Mesh, Resources};
use crate::renderer::data::{DrawError, Error, MeshData, Result};

impl Mesh {
    /// Gives it new contents of any size, from any thread. They show from the next frame submitted,
    /// in all of its draws. The vertex type and the topology must stay the same.
    ///
    /// If the GPU has no room, it keeps its old contents, and a later
    /// [`submit`](crate::Frame::submit) returns [`Error::OutOfMemory`]. See [`needs_data`](Self::needs_data).
    #[track_caller]
    pub fn replace(&self, data: MeshData) -> Result<()> {
        self.block().owner.replace_meshes([(self, data)])
    }
}

impl Resources {
    /// [Replaces](Mesh::replace) several meshes as one change: a frame shows all of the new contents
    /// or none. Use it for neighbouring chunks, which would otherwise show a crack for a frame.
    #[track_caller]
    pub fn replace_meshes<'a>(
        &self,
        meshes: impl IntoIterator<Item = (&'a Mesh, MeshData)>,
    ) -> Result<()> {
        let at = std::panic::Location::caller();
        let checked = meshes.into_iter().map(|(mesh, data)| {
            let label = mesh.label();
            let refuse = |cause| Err(Error::Replace { cause, label: label.clone() });
            if !mesh.block().owner.is(self) {
                return refuse(DrawError::ForeignHandle("mesh").to_string());
            }
            if let Err(cause) = data.layout.check_colors(&data.vertices) {
                return Err(Error::Draw { cause, at, label });
            }
            let Geometry { layout, topology } = self.geometry(mesh.block().geometry);
            if (layout, topology) != (data.layout, data.topology) {
                let (old, new) = (layout.name, data.layout.name);
                return refuse(format!(
                    "it is {topology:?} of {old}, and the new contents are {:?} of {new}",
                    data.topology
                ));
            }
            Ok((mesh.block().slot, Arc::new(MeshData { label, ..data })))
        });
        let all: Box<[_]> = checked.collect::<Result<_>>()?;
        let mut state = self.lock();
        state.changes.admit(Change::ReplaceMeshes(all.clone()), &[])?;
        for (slot, data) in all {
            state.labels.set(Id::Mesh(slot), data.label.clone(), data.bytes());
        }
        Ok(())
    }
}
