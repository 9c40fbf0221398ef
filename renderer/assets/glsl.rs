//! Compiles GLSL as the program runs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

use super::text;
use crate::renderer::data::{Error, Result, Shader, ShaderError};

const INCLUDE_NAME: &str = "twinframe.glsl";
const MAX_INCLUDE_DEPTH: usize = 32;

impl Shader {
    /// Compiles GLSL. `name` ends in `.vert` or `.frag`, and errors give it with their line.
    ///
    /// `#include "twinframe.glsl"` always works. Other files are found beside `name`.
    pub fn from_glsl(name: &str, source: &str) -> Result<Self> {
        Self::from_spirv(name, &compile(name, Path::new(name), source, &mut Vec::new())?)
    }
}

pub(super) fn compile_unless_spirv(
    name: &str,
    path: &Path,
    bytes: Vec<u8>,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>> {
    let magic = bytes.first_chunk().map(|&word| u32::from_ne_bytes(word));
    if stage(name).is_none() || magic == Some(rspirv::spirv::MAGIC_NUMBER) {
        return Ok(bytes);
    }
    compile(name, path, &text::decode(&bytes), files)
}

/// From `.vert` or `.frag`, which may be followed by `.glsl`.
fn stage(name: &str) -> Option<ShaderKind> {
    match name.to_lowercase().trim_end_matches(".glsl").rsplit_once('.')?.1 {
        "vert" => Some(ShaderKind::Vertex),
        "frag" => Some(ShaderKind::Fragment),
        _ => None,
    }
}

fn compile(name: &str, path: &Path, source: &str, files: &mut Vec<PathBuf>) -> Result<Vec<u8>> {
    let unknown = || Error::Shader { name: name.into(), cause: ShaderError::UnknownStage };
    let stage = stage(name).ok_or_else(unknown)?;
    let files = RefCell::new(files);
    let include = |wanted: &str, _, from: &str, depth| {
        if Path::new(wanted).ends_with(INCLUDE_NAME) {
            let content = Shader::INCLUDE_SOURCE.into();
            return Ok(ResolvedInclude { resolved_name: INCLUDE_NAME.into(), content });
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err("the files include each other without end".into());
        }
        let found = if from == name { path } else { Path::new(from) }.with_file_name(wanted);
        files.borrow_mut().extend(found.canonicalize().or_else(|_| std::path::absolute(&found)));
        let content = text::read_text(&found).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: found.display().to_string(), content: tidy(&content) })
    };
    let compiled = Compiler::new().and_then(|compiler| {
        let mut options = CompileOptions::new()?;
        options.set_include_callback(include);
        compiler.compile_into_spirv(&tidy(source), stage, &tidy(name), "main", Some(&options))
    });
    match compiled {
        Ok(spirv) => Ok(spirv.as_binary_u8().into()),
        Err(shaderc::Error::CompilationError(_, message)) => {
            Err(Error::Compile { message: message.trim_end().into() })
        }
        Err(other) => Err(Error::Compile { message: format!("{name}: {other}") }),
    }
}

/// shaderc takes C strings, and counts only `\n` as a line's end.
fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ")
}
