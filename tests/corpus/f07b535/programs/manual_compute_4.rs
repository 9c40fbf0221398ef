use twinframe::prelude::*;

fn light_format(resources: &Resources) -> TextureFormat {
    let small = TextureFormat::Rg11b10Float;
    if resources.gpu().format(small).blended { small } else { TextureFormat::Rgba16Float }
}
