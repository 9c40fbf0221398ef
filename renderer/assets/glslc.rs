//! Compiles a surface shader ahead, with the program `glslc`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{file, text};
use crate::renderer::error::{Error, Result, limits, printable};
use crate::renderer::shader::{Stage, SurfaceShader, header, included, line_directive};

impl SurfaceShader {
    /// Compiles all the variants of a GLSL file with the program `glslc`, and writes a compiled file. It is what
    /// `twinframe compile` does, and suits a build script. It replaces no file of another kind.
    pub fn compile(path: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<()> {
        let (path, output, name) =
            (path.as_ref(), output.as_ref(), path.as_ref().display().to_string());
        let bytes = file::read(path, limits::MAX_SHADER_BYTES)?;
        let is_other = |old: Vec<u8>| !old.is_empty() && !Self::is_compiled(&old);
        if Self::is_compiled(&bytes) {
            return Err(Error::file(path, "it is compiled already"));
        } else if output.is_file()
            && file::read(output, limits::MAX_SHADER_BYTES).map_or(true, is_other)
        {
            return Err(Error::file(
                output,
                "it is not a compiled surface shader, so it is not replaced",
            ));
        }
        let mut source = String::new();
        add_with_includes((path, &bytes), &mut Vec::new(), &mut source)?;
        let compiled = Self::build(&name, &source, glslc)?;
        Self::from_bytes(&name, &compiled)?;
        file::write_with_folders(output, &compiled)
    }
}

/// glslc takes only plain UTF-8, so it is given one text with the included files in it. `open` are those that this one is within.
fn add_with_includes(
    (path, bytes): (&Path, &[u8]),
    open: &mut Vec<PathBuf>,
    all: &mut String,
) -> Result<()> {
    if all.len() > limits::MAX_SHADER_BYTES {
        return Err(Error::file(
            path,
            "with its includes, it is past the limit of a shader's size",
        ));
    }
    open.extend(path.canonicalize());
    for (line, next) in text::tidy_glsl(&text::decode(bytes)).lines().zip(2..) {
        let wanted = included(line)
            .filter(|it| header(it).is_none())
            .map(|it| path.with_file_name(it.replace('\\', "/")));
        // One that is missing may be in a comment, so that is left for the compiler to say.
        match wanted.and_then(|it| Some((it.canonicalize().ok()?, it))) {
            None => all.push_str(line),
            Some((full, _)) if open.contains(&full) => {}
            Some((_, found)) => {
                all.extend([&line_directive(1, &found.display().to_string()), "\n"]);
                add_with_includes(
                    (&found, &file::read(&found, limits::MAX_TEXT_BYTES)?),
                    open,
                    all,
                )?;
                all.push_str(&line_directive(next, &path.display().to_string()));
            }
        }
        all.push('\n');
    }
    open.pop();
    Ok(())
}

fn glslc(stage: Stage, text: &str) -> Result<Vec<u8>> {
    let mut glslc = Command::new("glslc");
    glslc.args([
        if stage == Stage::Vertex { "-fshader-stage=vert" } else { "-fshader-stage=frag" },
        "-o",
        "-",
        "-",
    ]);
    let started = glslc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = started.and_then(|mut it| {
        it.stdin.take().map_or(Ok(()), |mut input| input.write_all(text.as_bytes()))?;
        it.wait_with_output()
    });
    let message = match output {
        Ok(it) if it.status.success() => return Ok(it.stdout),
        Ok(it) => {
            let printed = String::from_utf8_lossy(&it.stderr);
            let errors = printed.lines().filter(|it| !it.ends_with(" generated."));
            Vec::from_iter(errors.map(|it| printable(it).to_string())).join("; ")
        }
        Err(error) => format!(
            "glslc cannot be run: {error}. Install the Vulkan SDK, or on Debian and Ubuntu `apt install glslc`"
        ),
    };
    Err(Error::Compile { message })
}
