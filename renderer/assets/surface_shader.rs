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
            false => Self::build(name, &source(&bytes), |stage, text| {
                super::glsl::compile((name, path), stage, text, files)
            })?,
        };
        Self::from_files(name, &bytes, files)
    }

    /// Compiles all the variants of a GLSL file with the program `glslc`, and writes a compiled file. It is what
    /// `twinframe compile` does, and suits a build script. It replaces no file of another kind.
    #[cfg(feature = "files")]
    pub fn compile(path: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<()> {
        use std::io::Write;
        use std::process::{Command, Stdio};

        use crate::renderer::error::{Error, printable};
        use crate::renderer::shader::Stage;

        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let bytes = file::read(path, limits::MAX_SHADER_BYTES)?;
        if Self::is_compiled(&bytes) {
            return Err(Error::file(path, "it is compiled already"));
        }
        let output = output.as_ref();
        let is_other = |old: Vec<u8>| !old.is_empty() && !Self::is_compiled(&old);
        if output.is_file() && file::read(output, limits::MAX_SHADER_BYTES).map_or(true, is_other) {
            return Err(Error::file(
                output,
                "it is not a compiled surface shader, so it is not replaced",
            ));
        }
        let compiled = Self::build(&name, &source(&bytes), |stage, text| {
            let stage =
                if stage == Stage::Vertex { "-fshader-stage=vert" } else { "-fshader-stage=frag" };
            let mut glslc = Command::new("glslc");
            // It looks for includes in its own folder first.
            glslc.current_dir(path.with_file_name(".")).args([stage, "-I.", "-o", "-", "-"]);
            let started =
                glslc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
            let output = started.and_then(|mut it| {
                it.stdin.take().map_or(Ok(()), |mut input| input.write_all(text.as_bytes()))?;
                it.wait_with_output()
            });
            let message = match output {
                Ok(it) if it.status.success() => return Ok(it.stdout),
                Ok(it) => Vec::from_iter(
                    String::from_utf8_lossy(&it.stderr).lines().map(|it| printable(it).to_string()),
                )
                .join("\n"),
                Err(error) => format!(
                    "glslc cannot be run: {error}. Install the Vulkan SDK, or on Debian and Ubuntu `apt install glslc`"
                ),
            };
            Err(Error::Compile { message })
        })?;
        Self::from_bytes(&name, &compiled)?;
        file::write_with_folders(output, &compiled)
    }
}

#[cfg(any(feature = "files", feature = "glsl"))]
fn source(bytes: &[u8]) -> String {
    super::text::tidy_glsl(&super::text::decode(bytes))
}
