//! A compiled surface shader, and its file.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Shader, Stage};
use crate::renderer::error::{Error, Result, ShaderError};
use crate::renderer::util::debug_as;

/// A compiled file is these bytes, and then for each of four variants its length in 32 bits, little-endian, and its SPIR-V.
/// The last byte is the format's version.
pub(super) const MAGIC: &[u8; 8] = b"TFSURF\0\x01";

/// A function that changes a [`Material`](crate::Material)'s surface, one that moves its vertices, or both. The material's
/// own shaders do the rest: maps, lights, shadows and skinning. Give it to
/// [`EffectData::surface_shader`](crate::EffectData::surface_shader). Cloning it is cheap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SurfaceShader(
    /// The plain and the masked fragment shader. Then, if it moves vertices, the still and the posed vertex shader.
    Arc<[Shader]>,
);

debug_as!(SurfaceShader, |it| "SurfaceShader({})", it.0[0].name());

impl SurfaceShader {
    /// Reads the bytes of a file that `twinframe compile` made. Errors call the shader by `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_files(name, bytes, &[])
    }

    pub(crate) fn is_compiled(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..7])
    }

    pub(crate) fn from_files(name: &str, bytes: &[u8], files: &[PathBuf]) -> Result<Self> {
        let refusal = |cause| Error::Shader { name: name.into(), cause };
        let damaged = |cause: &str| refusal(ShaderError::Damaged(cause.into()));
        let mut rest = bytes.strip_prefix(MAGIC).ok_or_else(|| match Self::is_compiled(bytes) {
            true => refusal(ShaderError::Unsupported("a newer format of surface shader".into())),
            false => refusal(ShaderError::NotSurfaceShader),
        })?;
        let mut variants = Vec::new();
        for _ in 0..4 {
            let split = rest.split_first_chunk();
            let split = split
                .and_then(|(&length, it)| it.split_at_checked(u32::from_le_bytes(length) as usize));
            let (spirv, after) = split.ok_or_else(|| damaged("it is cut off"))?;
            if !spirv.is_empty() {
                variants.push(Shader::from_files(name, spirv, files.into())?);
            }
            rest = after;
        }
        let stages = Vec::from_iter(variants.iter().map(|it| it.interface().stage));
        match (&stages[..], rest) {
            (
                [Stage::Fragment, Stage::Fragment]
                | [Stage::Fragment, Stage::Fragment, Stage::Vertex, Stage::Vertex],
                [],
            ) => Ok(Self(variants.into())),
            _ => Err(damaged("it has not the variants of a surface shader")),
        }
    }

    pub(crate) fn fragment(&self, is_masked: bool) -> &Shader {
        &self.0[usize::from(is_masked)]
    }

    pub(crate) fn vertex(&self, is_posed: bool) -> Option<&Shader> {
        self.0.get(2 + usize::from(is_posed))
    }
}
