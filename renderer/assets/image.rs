//! Image files.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{file, png};
use crate::renderer::data::{Error, Image, Result, Size, limits};

impl Image {
    /// Reads a PNG, JPEG, BMP or TGA file, of any colour type. Its contents say which it is.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(path, &file::read(path, limits::MAX_ASSET_BYTES)?)
    }

    /// Reads the bytes of such a file. Errors call it by `name`.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let name = name.as_ref();
        decode(name, bytes).map_err(|cause| Error::file(name, cause))
    }

    /// Writes the image as a PNG file, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        file::write(path, &png::encode(self).map_err(|error| Error::file(path, error))?)
    }
}

fn decode(name: &Path, bytes: &[u8]) -> Result<Image, Box<dyn std::error::Error>> {
    if bytes.starts_with(png::SIGNATURE) {
        return png::decode(bytes);
    }
    // TGA alone has no signature.
    let by_name = ImageFormat::from_path(name).ok().filter(|&it| it == ImageFormat::Tga);
    let format = by_name.or(image::guess_format(bytes).ok()).filter(ImageFormat::reading_enabled);
    let format = format.ok_or("this is not a PNG, JPEG, BMP or TGA image")?;
    if format == ImageFormat::Jpeg && !jpeg_ends(bytes) {
        return Err("the JPEG is cut off".into());
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(png::damaged)?;
    let size = Size::from(decoder.dimensions()).check(limits::MAX_TEXTURE_SIZE)?;
    // At the least, a JPEG has a bit for each block of 8 by 8, and the others two bytes for a run.
    let pixels_a_byte = if format == ImageFormat::Jpeg { 512 } else { 128 };
    png::check_claim(size, size.area() / pixels_a_byte, bytes)?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(png::damaged)?.into_rgba8();
    Ok(Image::new(size, pixels.into_raw())?)
}

/// Whether the end marker follows the first scan. The decoder would fill what is missing with grey.
fn jpeg_ends(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // The segments before it are stepped over, since they may hold a whole thumbnail.
    let mut at = 2;
    while let Some(&[0xff, marker, high, low, ..]) = bytes.get(at..)
        && marker != START_OF_SCAN
    {
        at += if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
    }
    bytes.get(at..).is_some_and(|rest| rest.windows(2).any(|pair| pair == [0xff, 0xd9]))
}
