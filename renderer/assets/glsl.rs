//! Compiles GLSL as the program runs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

use super::resolver::{Content, Resolver};
use super::{file, text};
use crate::renderer::error::{Error, Result, ShaderError, limits, printable};
use crate::renderer::shader::{Shader, Stage, header};

const MAX_INCLUDE_DEPTH: usize = 32;

impl Shader {
    /// Compiles GLSL. `name` ends in `.vert`, `.frag` or `.comp`, and errors give it with their line.
    ///
    /// `twinframe.glsl` and `twinframe_shading.glsl` can always be included. Other files are found beside `name`, in any
    /// letter case and with either kind of slash.
    pub fn from_glsl(name: &str, source: &str) -> Result<Self> {
        let unknown = || Error::Shader { name: name.into(), cause: ShaderError::UnknownStage };
        let stage = stage(name).ok_or_else(unknown)?;
        Self::from_spirv(name, &compile((name, Path::new(name)), stage, source, &mut Vec::new())?)
    }
}

pub(super) fn compile_unless_spirv(
    name: &str,
    path: &Path,
    bytes: Vec<u8>,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>> {
    let magic = bytes.first_chunk().map(|&word| u32::from_ne_bytes(word));
    match stage(name).filter(|_| magic != Some(rspirv::spirv::MAGIC_NUMBER)) {
        Some(stage) => compile((name, path), stage, &text::decode(&bytes), files),
        None => Ok(bytes),
    }
}

/// From `.vert`, `.frag` or `.comp`, which may be followed by `.glsl`.
fn stage(name: &str) -> Option<Stage> {
    match name.to_lowercase().trim_end_matches(".glsl").rsplit_once('.')?.1 {
        "vert" => Some(Stage::Vertex),
        "frag" => Some(Stage::Fragment),
        "comp" => Some(Stage::Compute),
        _ => None,
    }
}

pub(super) fn compile(
    (name, path): (&str, &Path),
    stage: Stage,
    source: &str,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>> {
    let stage = match stage {
        Stage::Vertex => ShaderKind::Vertex,
        Stage::Fragment => ShaderKind::Fragment,
        Stage::Compute => ShaderKind::Compute,
    };
    // The compiler's message has a line for each mistake, so a name must not start another.
    let name = printable(name).to_string();
    // The path behind each name that the compiler has been given.
    let paths = RefCell::new(FxHashMap::from_iter([(name.clone(), path.to_owned())]));
    let files = RefCell::new(files);
    let include = |wanted: &str, _, from: &str, depth| {
        let last = wanted.rsplit(['/', '\\']).next().unwrap_or(wanted);
        if let Some(content) = header(last) {
            return Ok(ResolvedInclude { resolved_name: last.to_lowercase(), content });
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err("the files include each other without end".into());
        }
        let from = paths.borrow().get(from).map_or(path, PathBuf::as_path).to_owned();
        let (found, bytes) = read_include(&from, wanted, &mut files.borrow_mut())
            .map_err(|error| printable(error).to_string())?;
        let resolved_name = printable(found.display()).to_string();
        paths.borrow_mut().insert(resolved_name.clone(), found);
        Ok(ResolvedInclude { resolved_name, content: text::tidy_glsl(&text::decode(&bytes)) })
    };
    let compiled = Compiler::new().and_then(|compiler| {
        let mut options = CompileOptions::new()?;
        options.set_include_callback(include);
        compiler.compile_into_spirv(&text::tidy_glsl(source), stage, &name, "main", Some(&options))
    });
    match compiled {
        Ok(spirv) => Ok(spirv.as_binary_u8().into()),
        Err(shaderc::Error::CompilationError(_, message)) => {
            Err(Error::Compile { message: message.trim_end().into() })
        }
        Err(other) => Err(Error::Compile { message: format!("{name}: {other}") }),
    }
}

/// Finds and reads the file that `from` includes. Adds it to `files`, or else what is missing of its
/// path, since that may yet be saved.
fn read_include(
    from: &Path,
    wanted: &str,
    files: &mut Vec<PathBuf>,
) -> Result<(PathBuf, Vec<u8>), Box<dyn std::error::Error>> {
    let written = std::path::absolute(from.with_file_name(wanted.replace('\\', "/")))?;
    // A shader is the programmer's own code, and may include from anywhere.
    let root = written.ancestors().last().unwrap_or(&written);
    let mut resolver = Resolver::new(root, Some(root))?;
    let found = resolver.find(from, wanted, Content::Parsed).inspect_err(|_| {
        let missing = file::first_missing(&written);
        let folder = missing.parent().and_then(|folder| folder.canonicalize().ok());
        files.extend(folder.zip(missing.file_name()).map(|(folder, name)| folder.join(name)));
    })?;
    found.guess.iter().for_each(|guess| log::warn!("{}: {guess}", from.display()));
    files.extend(found.path.canonicalize());
    let bytes = file::read(&found.path, limits::MAX_TEXT_BYTES)?;
    Ok((found.path, bytes))
}
