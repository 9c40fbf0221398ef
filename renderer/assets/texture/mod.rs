//! Texture files: which kind a file is, and which reader it gets.

#[cfg(feature = "basis")]
mod basis;
#[cfg(feature = "textures")]
mod dds;
#[cfg(feature = "textures")]
mod hdr;
#[cfg(feature = "textures")]
mod ktx;
#[cfg(feature = "textures")]
mod packing;

use std::io::Read;
use std::path::Path;

use super::file;
use super::texture_signature::Container;
use crate::renderer::data::{Image, TextureData};
use crate::renderer::error::{Error, Result};

impl TextureData {
    /// Reads a KTX2, DDS, Radiance HDR or OpenEXR file with all its levels and layers, or any file that
    /// [`Image::load`] reads. Its contents say which it is. The first three need the feature `textures`,
    /// Basis Universal in KTX2 needs `basis`, and OpenEXR needs `exr`. The texture is labelled with the path.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(path, &file::read_bytes(path)?)
    }

    /// Reads the bytes of such a file. Errors and the label call it by `name`.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let name = name.as_ref();
        let data = match Container::of(bytes).or_else(|| Container::of_damaged(name, bytes)) {
            Some(container) => read(container, bytes).map_err(|cause| Error::file(name, cause))?,
            None => Image::decode(name, bytes)?.into(),
        };
        Ok(data.label(&name.to_string_lossy()))
    }

    /// For the tool, and no part of the API: whether a file is for [`Self::load`], and not for [`Image::load`].
    #[doc(hidden)]
    pub fn is_texture_file(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), Vec::new());
        // To read a pipe would be to take from it.
        if path.is_file() {
            _ = std::fs::File::open(path).and_then(|it| it.take(32).read_to_end(&mut start));
        }
        Container::of(&start).or_else(|| Container::of_damaged(path, &start)).is_some()
    }
}

fn read(container: Container, bytes: &[u8]) -> Result<TextureData, Box<dyn std::error::Error>> {
    let name = container.name();
    if Container::of(bytes).is_none() {
        return Err(
            format!("it does not start as {name} files do; it is damaged or cut off").into()
        );
    }
    let needs = |feature| Err(format!("{name} files need Twinframe's feature `{feature}`").into());
    match container {
        Container::Ktx1 => Err("this is KTX version 1; convert it to KTX2 with ktx2ktx2".into()),
        #[cfg(feature = "textures")]
        Container::Ktx2 => ktx::read(bytes),
        #[cfg(feature = "textures")]
        Container::Dds => dds::read(bytes),
        #[cfg(feature = "textures")]
        Container::Radiance => hdr::read_radiance(bytes),
        #[cfg(feature = "exr")]
        Container::Exr => hdr::read_exr(bytes),
        #[cfg_attr(feature = "exr", expect(unreachable_patterns))]
        other => needs(if other == Container::Exr { "exr" } else { "textures" }),
    }
}
