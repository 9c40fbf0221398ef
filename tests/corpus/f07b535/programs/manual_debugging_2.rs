fn statements() -> impl Sized {
use twinframe::prelude::*;
fn make(resources: &Resources) -> twinframe::Result<()> {
let rock = resources.mesh(MeshData::lit_cube(1.0).label("rock"))?;
let stone = resources.effect(Material::lit().label("stone"))?;
Ok(()) }
}
