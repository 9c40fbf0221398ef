//! Shader files.

use std::path::{Path, PathBuf};

use super::file;
use crate::renderer::error::{Result, limits};
use crate::renderer::shader::Shader;

impl Shader {
    /// Reads a SPIR-V file. With the feature `glsl`, it also compiles GLSL from a file whose name
    /// ends in `.vert`, `.frag` or `.comp`.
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
        let bytes = super::glsl::compile_unless_spirv(name, path, bytes, files)?;
        Self::from_files(name, &bytes, files.clone())
    }
}
