use twinframe::prelude::*;

fn edit(resources: &Resources, west: &Mesh, east: &Mesh, new: [MeshData; 2]) -> twinframe::Result<()> {
    west.replace(MeshData::empty::<ColorVertex>()?)?;               // one mesh
    resources.replace_meshes([west, east].into_iter().zip(new))?;   // several, in the same frame
    Ok(())
}
