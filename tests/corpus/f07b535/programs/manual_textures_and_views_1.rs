use twinframe::prelude::*;

fn bricks(resources: &Resources) -> twinframe::Result<Texture> {
    let data = TextureData::from(Image::load("bricks.jpg")?);
    resources.texture(data.anisotropy(8))
}
