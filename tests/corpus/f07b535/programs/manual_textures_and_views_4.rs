use twinframe::prelude::*;

/// A cube to sample, and the six targets that fill it.
fn reflection(resources: &Resources) -> twinframe::Result<(Texture, Vec<Texture>)> {
    let data = TextureData::target_of_kind(TextureKind::Cube, [256, 256], TextureFormat::Rgba16Float);
    let cube = resources.texture(data.mipmaps(true))?;
    let faces = (0..6).map(|face| cube.layer(face)).collect::<Result<_, _>>()?;
    Ok((cube, faces))
}
