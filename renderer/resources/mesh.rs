//! Meshes: making one, and giving it new contents.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Change, MeshFormat, Resources, Source, handle};
use crate::renderer::data::MeshData;
use crate::renderer::error::{DrawError, Error, Result};
use crate::renderer::util::measured;

/// Geometry that can be drawn. Make one with [`Resources::mesh`].
///
/// Clones share the geometry, also when it is [replaced](Self::replace). Drop them whenever and wherever you like: the memory is reused
/// once the last is gone and the GPU has finished with it.
#[derive(Clone)]
pub struct Mesh {
    block: Arc<MeshBlock>,
}
handle!(Mesh, MeshBlock);
measured!(Mesh: block);

pub(crate) struct MeshBlock {
    pub owner: Resources,
    pub slot: u32,
    /// The store's number for its [`MeshFormat`].
    pub format: u16,
    /// Of the vertices and the indices that it was last given.
    counts: [AtomicU32; 2],
}
measured!(MeshBlock: owner, slot, format, counts);

fn counts(data: &MeshData) -> [u32; 2] {
    [data.vertex_count() as u32, data.index_count() as u32]
}

impl Mesh {
    /// Of its vertices and its indices.
    pub(crate) fn counts(&self) -> [u32; 2] {
        self.block.counts.each_ref().map(|it| it.load(Relaxed))
    }

    /// Its latest contents, as for picking or physics. That is an error if its [source](MeshData::keep_source) is not kept.
    pub fn data(&self) -> Result<Arc<MeshData>> {
        let kept = self.block.owner.lock().kept_mesh(self.slot());
        let cause = "its source is not kept; see `MeshData::keep_source`";
        kept.ok_or_else(|| Error::NoTriangles { cause, label: self.label() })
    }

    /// The [corners](MeshData::bounding_box) of a box round those, kept or not.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.block.owner.lock().mesh_corners(self.slot())
    }

    /// Whether the GPU lacks the last contents that reached it: there was
    /// [no room](crate::Error::OutOfMemory), or they went with a [lost device](crate::Recovery).
    /// Then [replace](Self::replace) them.
    pub fn needs_data(&self) -> bool {
        self.block.owner.0.missing_data.lock().has(self.id())
    }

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
    /// Makes a mesh.
    #[track_caller]
    pub fn mesh(&self, data: MeshData) -> Result<Mesh> {
        if let Err(cause) = data.layout.check_colors(&data.vertices) {
            return Err(Error::skipped(cause).about(data.label));
        }
        let MeshData { layout, topology, .. } = data;
        let format = self.number_format(MeshFormat { layout, topology, has_streams: false });
        let counts = counts(&data).map(AtomicU32::new);
        let slot = self.create::<MeshBlock>(Source::Mesh(Arc::new(data)))?;
        Ok(Mesh { block: Arc::new(MeshBlock { owner: self.clone(), slot, format, counts }) })
    }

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
            let MeshFormat { layout, topology, .. } = *self.mesh_format(mesh.block.format);
            if (layout, topology) != (data.layout, data.topology) {
                let (old, new) = (layout.name(), data.layout.name());
                return refuse(format!(
                    "it is {topology:?} of {old}, and the new contents are {:?} of {new}",
                    data.topology
                ));
            }
            Ok((mesh, (mesh.slot(), Arc::new(MeshData { label, ..data }))))
        });
        let (meshes, all): (Vec<&Mesh>, Vec<_>) = checked.collect::<Result<_>>()?;
        self.change(Change::ReplaceMeshes(all[..].into()), meshes.iter().map(|it| it.id()))?;
        let mut state = self.lock();
        for (mesh, (slot, data)) in meshes.into_iter().zip(all) {
            mesh.block
                .counts
                .iter()
                .zip(counts(&data))
                .for_each(|(it, new)| it.store(new, Relaxed));
            state.describe(slot, &Source::Mesh(data));
        }
        Ok(())
    }
}
