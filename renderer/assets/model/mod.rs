//! Model files: glTF and OBJ.

mod builder;
mod gltf;
mod obj;
mod polygon;

use std::path::Path;

use self::builder::{Builder, Read};
use super::file;
use crate::renderer::data::{Error, ModelData, Result, limits};

impl ModelData {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names.
    ///
    /// A material or texture that is missing or unreadable is left out, with a
    /// [warning](Self::warnings). Anything else that is wrong is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = file::read(path, limits::MAX_ASSET_BYTES)?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut builder = Builder::new(path);
        let read = match &extension[..] {
            _ if bytes.is_empty() => Err("the file is empty".into()),
            _ if bytes.starts_with(b"glTF") => gltf::read(&bytes, &mut builder),
            "gltf" | "glb" => gltf::read(&bytes, &mut builder),
            "obj" => obj::read(&bytes, &mut builder),
            _ => Err("this is not a model: its name must end in .gltf, .glb or .obj".into()),
        };
        read.map(|()| builder.finish()).map_err(|cause| Error::file(path, cause))
    }
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    super::text::decode(bytes)
}
