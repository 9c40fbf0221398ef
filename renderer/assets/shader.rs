//! Shader files.

use std::path::Path;

use super::file;
use crate::renderer::data::{Result, Shader, limits};

impl Shader {
    /// Reads a SPIR-V file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_spirv(&path.display().to_string(), &file::read(path, limits::MAX_SHADER_BYTES)?)
    }
}
