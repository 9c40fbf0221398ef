//! Model files: glTF and OBJ.
//!
//! A reader first reserves the memory that counts and headers call for, so that a model past the limit
//! is refused at once. Then it builds meshes and textures.

mod builder;
mod files;
mod gltf;
mod meshes;
mod obj;
mod polygon;
mod progress;
mod tangents;
mod texels;
mod textures;

use std::borrow::Cow;
use std::io;
use std::path::Path;

use self::builder::Builder;
use self::files::Files;
pub(crate) use self::progress::LoadProgress;
use super::file;
use super::resolver::Resolver;
use crate::renderer::data::ModelData;
use crate::renderer::error::{Error, Result};

impl ModelData {
    /// Reads a `.gltf`, `.glb` or `.obj` file, and the files that it names.
    ///
    /// A material or texture that is missing or unreadable is left out, with a
    /// [warning](Self::warnings). Anything else that is wrong is an error.
    ///
    /// Buffers must be in the file's folder or below. Pictures and MTL files may also be in its
    /// parent folder or below. For more, use [`load_within`](Self::load_within).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load_model(path.as_ref(), None, &LoadProgress::default())
    }

    /// The same, for a model that may also name any file in the folder `root` or below.
    pub fn load_within(path: impl AsRef<Path>, root: impl AsRef<Path>) -> Result<Self> {
        load_model(path.as_ref(), Some(root.as_ref()), &LoadProgress::default())
    }

    /// Reads the bytes of such a file, as from an archive or `include_bytes!`. Its `name` says which kind it is, and errors call it by that.
    ///
    /// `find` gives the bytes of each file that it names, and is asked once for each. It gets a path with `/` that starts where
    /// `name` does: `ships/hull.png` for a `hull.png` in `ships/sloop.gltf`. That path has no `..`, and never leads above its start.
    ///
    /// ```no_run
    /// # use twinframe::ModelData;
    /// # fn f(pack: &std::collections::HashMap<String, Vec<u8>>) -> twinframe::Result<()> {
    /// let find = |path: &str| pack.get(path).cloned().ok_or(std::io::ErrorKind::NotFound.into());
    /// let sloop = ModelData::decode("ships/sloop.gltf", &pack["ships/sloop.gltf"], find)?;
    /// # Ok(()) }
    /// ```
    pub fn decode(
        name: &str,
        bytes: &[u8],
        mut find: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        read(Path::new(name), bytes.into(), Files::given(&mut find), &LoadProgress::default())
    }
}

pub(crate) fn load_model(
    path: &Path,
    root: Option<&Path>,
    progress: &LoadProgress,
) -> Result<ModelData> {
    progress.check().map_err(|cause| Error::file(path, cause))?;
    let bytes = file::read_bytes(path)?;
    read(path, bytes.into(), Files::OnDisk(Resolver::new(path, root)?), progress)
}

fn read<'a>(
    path: &'a Path,
    bytes: Cow<[u8]>,
    files: Files<'a>,
    progress: &'a LoadProgress,
) -> Result<ModelData> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut builder = Builder::new(path, files, progress);
    let read = match &extension[..] {
        _ if bytes.is_empty() => Err("the file is empty".into()),
        _ if bytes.starts_with(b"glTF") => gltf::read(&bytes, &mut builder),
        "gltf" | "glb" => gltf::read(&bytes, &mut builder),
        "obj" => obj::read(bytes, &mut builder),
        _ => Err("this is not a model: its name must end in .gltf, .glb or .obj".into()),
    };
    read.map(|()| builder.finish()).map_err(|cause| Error::file(path, cause))
}
