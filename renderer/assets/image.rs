//! Image files.

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::texture_signature::Container;
use super::{file, png};
use crate::renderer::data::Image;
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::math::Size;

impl Image {
    /// Reads a PNG, JPEG, GIF, WebP, BMP, TGA, QOI, ICO or TIFF file, of any colour type. Its
    /// contents say which it is. A photo is turned as its Exif orientation says, and an animation
    /// gives its first frame.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(path, &file::read_bytes(path)?)
    }

    /// Reads the bytes of such a file. Errors call it by `name`.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let name = name.as_ref();
        decode(name, bytes, true).map_err(|cause| Error::file(name, cause))
    }

    /// The same, but never turned: a model's texture coordinates are for the pixels as they are stored.
    #[cfg(feature = "models")]
    pub(super) fn decode_as_stored(name: &Path, bytes: &[u8]) -> Result<Self> {
        decode(name, bytes, false).map_err(|cause| Error::file(name, cause))
    }

    /// Writes the image as a PNG file, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        file::write(path, &png::encode(self).map_err(|error| Error::file(path, error))?)
    }
}

/// An icon's largest picture. The crate `image` reads a PNG there only if it is RGBA.
fn png_in_icon(bytes: &[u8]) -> Option<&[u8]> {
    let (&count, entries) = bytes.strip_prefix(&[0, 0, 1, 0])?.split_first_chunk()?;
    let entries = entries.as_chunks::<16>().0.get(..u16::from_le_bytes(count).into())?;
    // A width of 0 is 256.
    let largest = entries.iter().max_by_key(|it| (it[0].wrapping_sub(1), it[6]))?;
    bytes.get(u32::from_le_bytes(*largest.last_chunk()?) as usize..)
}

fn decode(name: &Path, bytes: &[u8], upright: bool) -> Result<Image, Box<dyn std::error::Error>> {
    if let Some(bytes) =
        Some(png_in_icon(bytes).unwrap_or(bytes)).filter(|it| it.starts_with(png::SIGNATURE))
    {
        let image = png::decode(bytes)?;
        let exif = png::exif(bytes).filter(|_| upright);
        let Some(orientation) = exif.and_then(|it| Orientation::from_exif_chunk(&it)) else {
            return Ok(image);
        };
        let pixels =
            image::RgbaImage::from_raw(image.size().width, image.size().height, image.into_bytes());
        let mut picture = DynamicImage::from(pixels.expect("an image has all its pixels"));
        picture.apply_orientation(orientation);
        return Ok(Image::new([picture.width(), picture.height()], picture.into_bytes())?);
    }
    // The crate would cut light that is brighter than white, and keep the rest too dark.
    if let Some(name) = Container::of(bytes).map(Container::name) {
        return Err(
            format!("{name} files are textures, not images; use `TextureData::load`").into()
        );
    }
    // TGA alone has no signature.
    let by_name = ImageFormat::from_path(name).ok().filter(|&it| it == ImageFormat::Tga);
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(by_name);
    let format =
        format.ok_or("this is not a PNG, JPEG, GIF, WebP, BMP, TGA, QOI, ICO or TIFF image")?;
    if format == ImageFormat::Jpeg && !jpeg_ends(bytes) {
        return Err("the JPEG is cut off".into());
    }
    let (mut reader, mut room) =
        (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    // For the pixels, and as much again for the decoder's own use.
    room.max_alloc = Some(2 * limits::MAX_ASSET_BYTES as u64);
    reader.limits(room);
    let mut decoder = reader.into_decoder().map_err(refusal)?;

    let size = Size::from(decoder.dimensions()).check(limits::MAX_TEXTURE_SIZE)?;
    if decoder.total_bytes() > limits::MAX_ASSET_BYTES as u64 {
        let limit = limits::MAX_ASSET_BYTES >> 20;
        return Err(format!("its {size} pixels take more than the limit of {limit} MiB").into());
    }
    png::check_claim(size, least_bytes(format, size), bytes)?;
    // Broken metadata is no reason to lose the pixels.
    let orientation =
        decoder.orientation().ok().filter(|_| upright).unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(refusal)?;
    picture.apply_orientation(orientation);
    let mut pixels = picture.into_rgba8();
    if format == ImageFormat::Tga && tga_has_padding_for_alpha(bytes, &pixels) {
        pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(Image::new(pixels.dimensions(), pixels.into_raw())?)
}

fn refusal(error: image::ImageError) -> String {
    match error {
        image::ImageError::Unsupported(cause) => format!("{cause}; save the image as a PNG"),
        other => png::damaged(other),
    }
}

/// The fewest bytes in which a format can hold a picture of this size.
fn least_bytes(format: ImageFormat, size: Size) -> usize {
    match format {
        // A bit for each block of 8 by 8.
        ImageFormat::Jpeg => size.area() / 512,
        // A byte or two for a run.
        ImageFormat::Bmp | ImageFormat::Qoi | ImageFormat::Tga => size.area() / 128,
        // The others can fill any size from a few bytes.
        _ => 0,
    }
}

/// Whether the header says that there are no alpha bits, and every alpha is 0. Some writers leave
/// the header so although they store alpha, which is then kept.
fn tga_has_padding_for_alpha(bytes: &[u8], pixels: &image::RgbaImage) -> bool {
    const DESCRIPTOR: usize = 17;
    bytes[DESCRIPTOR] & 0x0f == 0 && pixels.pixels().all(|pixel| pixel[3] == 0)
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
