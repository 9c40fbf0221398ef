//! An atlas from a folder of loose image files.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::renderer::data::{AtlasData, SpriteData};
use crate::renderer::error::{Error, Result, limits};

const ENDINGS: [&str; 10] =
    ["bmp", "gif", "jpeg", "jpg", "png", "qoi", "tga", "tif", "tiff", "webp"];

impl AtlasData {
    /// Reads each image file in a folder and below, as [`SpriteData::load`] does. A frame's name is its path from the folder, as
    /// in `hero/walk_1.png`. Other files, hidden ones and linked folders are left out. A mask is a frame too, since
    /// it may only be named like one.
    pub fn load_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        let (mut sprites, mut paths, mut bytes) = (Vec::new(), Vec::new(), 0);
        for entry in walkdir::WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
        {
            let path = entry
                .map_err(|error| {
                    Error::io(error.path().unwrap_or(folder).to_owned().as_ref(), error.into())
                })?
                .into_path();
            let ending = path.extension().unwrap_or_default();
            if !ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)) || !path.is_file() {
                continue;
            }
            let sprite = SpriteData::load(&path)?;
            bytes += sprite.image.bytes().len();
            if bytes > limits::MAX_PICTURE_SET_BYTES {
                return Err(Error::file(
                    folder,
                    format!(
                        "its pictures are past the limit of {} MiB",
                        limits::MAX_PICTURE_SET_BYTES >> 20
                    ),
                ));
            }
            let parts =
                path.strip_prefix(folder).unwrap_or(&path).iter().map(|it| it.to_string_lossy());
            // macOS stores accents apart from their letters.
            sprites.push((Vec::from_iter(parts).join("/").nfc().collect::<String>(), sprite));
            paths.push(path);
        }
        if sprites.is_empty() {
            return Err(Error::file(folder, "it is not a folder that holds an image file"));
        }
        Ok(Self { pictures: paths, ..Self::from_sprites(&folder.display().to_string(), sprites) })
    }
}
