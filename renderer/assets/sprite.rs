//! Sprite files: an image, the offset in it, and the mask beside it.

use std::path::Path;

use super::{file, offsets, png};
use crate::renderer::data::{Error, Image, Result, SpriteData, limits};

impl SpriteData {
    /// Reads an image file. A PNG may have an offset, and `NAME.png` a mask in `NAMEm.png`. A mask
    /// that is not an indexed PNG of the same size is left out, with a [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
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

        let size = sprite.image.size();
        let mask = file::read(&mask_path, limits::MAX_ASSET_BYTES).and_then(|bytes| {
            match png::decode_indexed(&bytes).map_err(|cause| Error::file(&mask_path, cause))? {
                mask if mask.size == size => Ok(mask),
                mask => Err(Error::file(
                    &mask_path,
                    format!("it is {}, and its sprite {size}", mask.size),
                )),
            }
        });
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
        let bytes = file::read(path, limits::MAX_ASSET_BYTES)?;
        let mut sprite = Self::from(Image::decode(path, &bytes)?);
        sprite.name = Some(path.display().to_string());
        if bytes.starts_with(png::SIGNATURE) {
            let offset = offsets::read(&bytes).map_err(|cause| Error::file(path, cause))?;
            sprite.offset = offset.unwrap_or_default();
        }
        Ok((sprite, bytes))
    }
}
