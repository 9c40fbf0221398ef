//! PNG files: their pixels, and the indices and palette of an indexed one.

use std::io::Cursor;

use png::{ColorType, Decoder, Transformations};

use crate::renderer::data::{Image, Palette};
use crate::renderer::error::limits;
use crate::renderer::math::{Color, Size};

type Read<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub(super) struct Indexed {
    pub size: Size,
    pub indices: Vec<u8>,
    pub palette: Palette,
}

/// The size is checked before anything is decoded. Gamma and colour profiles are ignored.
fn open(bytes: &[u8], transformations: Transformations) -> Read<png::Reader<Cursor<&[u8]>>> {
    if !bytes.starts_with(SIGNATURE) {
        return Err("this is not a PNG image".into());
    }
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = Size::from(header.size()).check(limits::MAX_TEXTURE_SIZE)?;
    // Deflate shrinks nothing more than this many times.
    check_claim(size, header.raw_bytes() / 1032, bytes)?;
    Ok(decoder.read_info().map_err(damaged)?)
}

/// An indexed picture's is ignored, since its indices are read as they are stored.
pub(super) fn exif(bytes: &[u8]) -> Option<Vec<u8>> {
    let reader = open(bytes, Transformations::IDENTITY).ok()?;
    let info = Some(reader.info()).filter(|it| it.color_type != ColorType::Indexed)?;
    info.exif_metadata.as_deref().map(Into::into)
}

/// Refuses a file that is too short for its size, before memory is taken for the pixels.
pub(super) fn check_claim(size: Size, least_bytes: usize, file: &[u8]) -> Result<(), String> {
    match file.len() {
        length if length < least_bytes => {
            Err(damaged(format!("{length} bytes cannot hold {size} pixels")))
        }
        _ => Ok(()),
    }
}

fn rows(reader: &mut png::Reader<Cursor<&[u8]>>) -> Read<(Vec<u8>, png::OutputInfo)> {
    let mut rows = vec![0; reader.output_buffer_size().ok_or("the image is too large")?];
    let info = reader.next_frame(&mut rows).map_err(damaged)?;
    Ok((rows, info))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the image is damaged or cut off ({cause})")
}

/// Of any colour type. 16 bits are cut to 8, and `tRNS` becomes alpha.
pub(super) fn decode(bytes: &[u8]) -> Read<Image> {
    let mut reader = open(bytes, Transformations::normalize_to_color8() | Transformations::ALPHA)?;
    let (mut pixels, info) = rows(&mut reader)?;
    if info.color_type == ColorType::GrayscaleAlpha {
        pixels = pixels.as_chunks().0.iter().flat_map(|&[grey, a]| [grey, grey, grey, a]).collect();
    }
    Ok(Image::new([info.width, info.height], pixels)?)
}

pub(super) fn decode_indexed(bytes: &[u8]) -> Read<Indexed> {
    let mut reader = open(bytes, Transformations::IDENTITY)?;
    let colors =
        reader.info().palette.as_ref().filter(|_| reader.info().color_type == ColorType::Indexed);
    let colors = colors.ok_or("it is not an indexed PNG; save it with a palette")?.as_chunks().0;
    let palette = Palette::new(colors.iter().map(|&[r, g, b]| Color::from_bytes([r, g, b, 255])));

    let (rows, info) = rows(&mut reader)?;
    let (bits, width) = (info.bit_depth as usize, info.width as usize);
    let indices = rows
        .chunks_exact(info.line_size)
        .flat_map(|row| (0..width).map(move |x| row[x * bits / 8] << (x * bits % 8) >> (8 - bits)));
    Ok(Indexed { size: Size::new(info.width, info.height), indices: indices.collect(), palette })
}

pub(super) fn encode(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size().width, image.size().height);
    encoder.set_color(ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.bytes())?;
    writer.finish()?;
    Ok(bytes)
}
