//! Surface shaders' files: compiling one ahead, and loading either kind.

use std::path::{Path, PathBuf};

use super::file;
use crate::renderer::error::{Result, limits};
use crate::renderer::shader::SurfaceShader;

impl SurfaceShader {
    /// Reads a compiled file. With the feature `glsl`, it also compiles GLSL.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::load_with_includes(&path.display().to_string(), path, &mut Vec::new())
    }

    /// Adds to `files` the full path of each that it reads, even if it then fails.
    pub(crate) fn load_with_includes(
        name: &str,
        path: &Path,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        let bytes = file::read(path, limits::MAX_SHADER_BYTES);
        files.extend(path.canonicalize());
        let bytes = bytes?;
        #[cfg(feature = "glsl")]
        let bytes = match Self::is_compiled(&bytes) {
            true => bytes,
            false => Self::build(
                name,
                &super::text::tidy_glsl(&super::text::decode(&bytes)),
                |stage, text| super::glsl::compile((name, path), stage, text, files),
            )?,
        };
        Self::from_files(name, &bytes, files)
    }
}
