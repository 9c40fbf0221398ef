//! Pictures of linear light: Radiance HDR and OpenEXR files.

use half::f16;
use image::{ImageDecoder, ImageError};

use super::packing::{Read, check_header, finish};
use crate::renderer::assets::png::{check_claim, damaged};
use crate::renderer::data::{TextureData, TextureFormat, TextureShape};

pub fn read_radiance(file: &[u8]) -> Read<TextureData> {
    // An empty line ends the header, and the line of the size follows.
    let mut lines = file.split(|&byte| byte == b'\n').skip_while(|line| !line.is_empty());
    if file.iter().find(|it| b"\r\n".contains(it)) == Some(&b'\r') {
        return Err("its lines end in CR, so it was changed as text; copy it as binary".into());
    } else if lines.nth(2).is_none() {
        return Err(damaged("its header has no end").into());
    }
    // The strict one takes no signature but RADIANCE.
    let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(file).map_err(refusal)?;
    // A run of 127 pixels takes eight bytes. The margin is for an older kind of run.
    read(decoder, 64, file)
}

#[cfg(feature = "exr")]
pub fn read_exr(file: &[u8]) -> Read<TextureData> {
    use crate::renderer::math::Size;

    // DWA is the densest: twelve bytes for 64 pixels, which deflate cuts a thousandfold.
    const MOST_PIXELS_IN_BYTE: usize = 8192;
    const LARGEST_USUAL_TILE: usize = 1024;

    // The decoder tells only the size that is displayed, and allocates by those of the data and its tiles.
    let headers = exr::meta::MetaData::read_from_buffered(file, false).map_err(damaged)?.headers;
    for header in &headers {
        let (data, block) = (header.layer_size, header.max_block_pixel_size());
        let [width, height] = [data.0, data.1].map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        let size = Size::new(width, height);
        check_header(&TextureShape::plain(size, TextureFormat::Rgba16Float))?;
        check_claim(size, size.area() / MOST_PIXELS_IN_BYTE, file)?;
        let fits = |tile, data: usize| tile <= data.next_power_of_two().max(LARGEST_USUAL_TILE);
        if !fits(block.0, data.0) || !fits(block.1, data.1) {
            return Err(
                damaged(format!("{size} pixels in tiles of {}x{}", block.0, block.1)).into()
            );
        }
    }
    let has_colors = |header: &exr::meta::header::Header| {
        let has = |name: &str| header.channels.list.iter().any(|it| it.name == *name);
        !header.deep && ["R", "G", "B"].into_iter().all(has)
    };
    if !headers.iter().any(has_colors) {
        return Err("it has no channels R, G and B, or is deep; save it as a flat RGB image".into());
    }
    let decoder = image::codecs::openexr::OpenExrDecoder::new(std::io::Cursor::new(file));
    read(decoder.map_err(refusal)?, MOST_PIXELS_IN_BYTE, file)
}

fn refusal(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(cause) => cause.to_string(),
        // The crate reports what its EXR decoder lacks as damage.
        other => match other.to_string().split_once("not supported: ") {
            Some((_, what)) => format!("it cannot be read ({what}); save it with ZIP or PIZ"),
            None => damaged(other),
        },
    }
}

fn read(decoder: impl ImageDecoder, most_pixels_in_byte: usize, file: &[u8]) -> Read<TextureData> {
    let wide = TextureShape::plain(decoder.dimensions().into(), TextureFormat::Rgba32Float);
    check_header(&wide)?;
    check_claim(wide.size, wide.size.area() / most_pixels_in_byte, file)?;
    let channels = usize::from(decoder.color_type().channel_count());
    let mut values = vec![0_f32; wide.size.area() * channels];
    decoder.read_image(bytemuck::cast_slice_mut(&mut values)).map_err(refusal)?;

    let pixels =
        values.chunks_exact(channels).map(|it| [it[0], it[1], it[2], *it.get(3).unwrap_or(&1.0)]);
    let is_too_large = |it: &f32| it.is_finite() && it.abs() > f16::MAX.to_f32();
    // A few values near 0 are no loss, but a picture that has nothing brighter would be lost whole.
    let peak = pixels.clone().flat_map(|[r, g, b, _]| [r, g, b]).map(f32::abs).fold(0.0, f32::max);
    let is_too_dim = 0.0 < peak && peak < f16::MIN_POSITIVE.to_f32();
    Ok(if is_too_dim || values.iter().any(is_too_large) {
        let texels = Vec::from_iter(pixels.map(|it| it.map(f32::to_le_bytes)));
        finish(wide, texels.into_flattened().into_flattened())
    } else {
        let texels = Vec::from_iter(pixels.map(|it| it.map(|it| f16::from_f32(it).to_le_bytes())));
        let shape = TextureShape { format: TextureFormat::Rgba16Float, ..wide };
        finish(shape, texels.into_flattened().into_flattened())
    })
}
