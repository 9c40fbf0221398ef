//! Sprite files: an image, the offset in it, and the mask beside it.

use std::path::Path;

use super::{file, offsets, png};
use crate::renderer::data::{Image, SpriteData};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Size;

/// A picture that would replace this share of a sprite's pixels may be no mask at all.
const NEARLY_ALL: f64 = 0.9;

impl SpriteData {
    /// Reads an image file. A PNG may have an offset, and `NAME.png` a mask in `NAMEm.png`.
    ///
    /// A mask that is not an indexed PNG of the same size is left out, with a
    /// [warning](Self::warnings). So is one that would replace nearly every pixel of a sprite that
    /// has no offset and no digit at the end of its name, as `farm.png` would of `far.png`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_checked(path.as_ref(), |_| Ok(()))
    }

    /// The same, where the mask's file must pass a check before it is read.
    pub(super) fn load_checked(
        path: &Path,
        check_mask: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let (mut sprite, bytes) = Self::load_without_mask(path)?;
        let Some(extension) = path.extension().filter(|_| bytes.starts_with(png::SIGNATURE)) else {
            return Ok(sprite);
        };
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.extend(["m.".as_ref(), extension]);
        let mask_path = path.with_file_name(name);
        if !mask_path.is_file() {
            return Ok(sprite);
        }

        let is_numbered = path
            .file_stem()
            .and_then(|it| it.as_encoded_bytes().last())
            .is_some_and(u8::is_ascii_digit);
        let expects_mask =
            is_numbered || matches!(offsets::read(&bytes), Ok([Some(_), _] | [_, Some(_)]));
        let mask = check_mask(&mask_path)
            .and_then(|()| read_mask(&mask_path, sprite.image.size(), expects_mask));
        match mask {
            Ok(mask) => sprite.with_mask(mask.indices, &mask.palette),
            Err(error) => {
                let warning = format!("{error}; the mask is left out");
                log::warn!("{warning}");
                sprite.warnings.push(warning);
                Ok(sprite)
            }
        }
    }

    /// Reads an indexed PNG as an [8-bit sprite](Self::indexed), with its own palette and offset.
    pub fn load_indexed(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (colored, bytes) = Self::load_without_mask(path)?;
        let own = png::decode_indexed(&bytes).map_err(|cause| Error::file(path, cause))?;
        let indexed = Self::indexed(own.size, own.indices, &own.palette)?;
        // Other indices than 0 may be clear too, by the file's `tRNS`.
        let pixels = indexed.image.bytes().iter().zip(colored.image.bytes()).map(|(a, b)| a & b);
        Ok(Self {
            image: Image::new(own.size, Vec::from_iter(pixels))?,
            mask: indexed.mask,
            ..colored
        })
    }

    /// With the file's bytes.
    fn load_without_mask(path: &Path) -> Result<(Self, Vec<u8>)> {
        let bytes = file::read_bytes(path)?;
        let mut sprite = Self::from(Image::decode(path, &bytes)?);
        sprite.name = Some(path.display().to_string());
        if bytes.starts_with(png::SIGNATURE) {
            let offset = offsets::read(&bytes).map_err(|cause| Error::file(path, cause))?;
            sprite.offset = offset.map(Option::unwrap_or_default);
        }
        Ok((sprite, bytes))
    }
}

fn read_mask(path: &Path, size: Size, is_expected: bool) -> Result<png::Indexed> {
    let bytes = file::read_bytes(path)?;
    let mask = png::decode_indexed(&bytes).map_err(|cause| Error::file(path, cause))?;
    if mask.size != size {
        return Err(Error::file(path, format!("it is {}, and its sprite {size}", mask.size)));
    }
    let replaced = mask.indices.iter().filter(|&&index| index != 0).count();
    if !is_expected && replaced as f64 >= NEARLY_ALL * size.area() as f64 {
        let cause = "it would replace nearly every pixel, so it is taken for a picture of its own \
                     (if it is a mask, give its sprite an offset: `twinframe offsets SPRITE --set 0,0`)";
        return Err(Error::file(path, cause));
    }
    Ok(mask)
}
