//! Basis Universal's ETC1S and UASTC, transcoded to BC7. A device without that decodes it as it does any.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

use super::packing::{Read, finish};
use crate::renderer::assets::file::{most_unpacked, unpacks_too_far};
use crate::renderer::data::{TextureData, TextureKind, TextureShape};

/// `shape` is what the header of this KTX2 file says, in BC7.
pub fn transcode(file: &[u8], shape: TextureShape) -> Read<TextureData> {
    let (packed, unpacked) = (file.len() as u64, shape.bytes() as u64);
    if unpacked > most_unpacked(packed) {
        return Err(unpacks_too_far("Basis Universal", unpacked, packed).into());
    } else if matches!(shape.kind, TextureKind::D3(_)) {
        return Err("Basis Universal has no 3D textures".into());
    }
    let transcoder = Transcoder::new(file).map_err(describe)?;
    if !matches!(transcoder.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err("its Basis Universal data is neither ETC1S nor UASTC".into());
    }
    let (faces, mut texels) = (transcoder.face_count().max(1), Vec::new());
    for (level, image) in
        (0..shape.stored_levels).flat_map(|it| (0..shape.layers()).map(move |n| (it, n)))
    {
        let blocks = transcoder.transcode_image(
            level,
            image / faces,
            image % faces,
            TargetFormat::Bc7Rgba,
            DecodeFlags::NONE,
        );
        texels.extend(blocks.map_err(describe)?);
    }
    if texels.len() != shape.bytes() {
        return Err(describe(basisu::Error::InvalidData).into());
    }
    Ok(finish(TextureShape { mipmaps: false, ..shape }, texels))
}

fn describe(error: basisu::Error) -> String {
    match error {
        basisu::Error::Truncated => "its Basis Universal data is cut off".into(),
        basisu::Error::VideoRequiresState => "it is a Basis Universal video".into(),
        basisu::Error::UnsupportedFeature(it) => format!("its Basis Universal data uses {it}"),
        _ => "its Basis Universal data is damaged".into(),
    }
}
