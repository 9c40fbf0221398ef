use twinframe::prelude::*;

fn load(resources: &Resources) -> twinframe::Result<[Texture; 2]> {
    let sky = resources.texture(TextureData::load("sky.ktx2")?)?;
    let normals = resources.texture(TextureData::load("normals.dds")?.srgb(false))?;
    Ok([sky, normals])
}
