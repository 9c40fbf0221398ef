//! Puts `NAME.spv` in `OUT_DIR` for each `shaders/NAME` that ends in `.vert` or `.frag`.
//!
//! With the feature `glsl` the sources are compiled. Without it, the committed SPIR-V in
//! `shaders/spirv/` is used, as long as no source has changed since it was made.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: &str = "shaders";
const COMMITTED: &str = "shaders/spirv";
/// A line for each source: its checksum when the committed SPIR-V was made, and its name.
const CHECKSUMS: &str = "shaders/spirv/checksums.txt";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={SOURCES}");
    if let Err(error) = build() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build() -> Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    provide_spirv(&out_dir, &source_names()?)?;

    // For the sizeof report, which names what it was measured for.
    println!("cargo::rustc-env=TWINFRAME_TARGET={}", env::var("TARGET")?);
    let rustc = std::process::Command::new(env::var("RUSTC")?).arg("--version").output()?;
    println!("cargo::rustc-env=TWINFRAME_RUSTC={}", String::from_utf8(rustc.stdout)?.trim());
    Ok(())
}

/// The shaders and include files, sorted. Editors' hidden files are left out.
fn source_names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(SOURCES)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && (is_shader(&name) || name.ends_with(".glsl")) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn is_shader(name: &str) -> bool {
    name.ends_with(".vert") || name.ends_with(".frag")
}

/// The source's text, the same whichever byte order mark and line ends it was saved with.
fn read_source(name: &str) -> Result<String> {
    let path = Path::new(SOURCES).join(name);
    let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}

fn checksum_line(name: &str) -> Result<String> {
    Ok(format!("{:08x} {name}", crc32fast::hash(read_source(name)?.as_bytes())))
}

#[cfg(not(feature = "glsl"))]
fn provide_spirv(out_dir: &Path, names: &[String]) -> Result<()> {
    let checksums = fs::read_to_string(CHECKSUMS)?;
    for name in names {
        let current = checksum_line(name)?;
        if !checksums.lines().any(|line| line == current) {
            return Err(format!(
                "{SOURCES}/{name} has changed since the SPIR-V in {COMMITTED}/ was made.\n\
                 Run `scripts/shaders` to compile it again, or build with `--features glsl`, \
                 as `scripts/run` does."
            )
            .into());
        }
        if is_shader(name) {
            let file = format!("{name}.spv");
            fs::write(out_dir.join(&file), fs::read(Path::new(COMMITTED).join(&file))?)?;
        }
    }
    Ok(())
}

#[cfg(feature = "glsl")]
fn provide_spirv(out_dir: &Path, names: &[String]) -> Result<()> {
    use shaderc::{CompileOptions, Compiler, ResolvedInclude, ShaderKind};

    // `scripts/shaders` sets this.
    println!("cargo::rerun-if-env-changed=TWINFRAME_REFRESH_SPIRV");
    let refresh = env::var_os("TWINFRAME_REFRESH_SPIRV").is_some();

    let compiler = Compiler::new()?;
    let mut options = CompileOptions::new()?;
    options.set_include_callback(|name, _, _, _| {
        let content = read_source(name).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: format!("{SOURCES}/{name}"), content })
    });

    let mut checksums = String::new();
    for name in names {
        checksums += &(checksum_line(name)? + "\n");
        if !is_shader(name) {
            continue;
        }
        let kind = if name.ends_with(".vert") { ShaderKind::Vertex } else { ShaderKind::Fragment };
        let path = format!("{SOURCES}/{name}");
        let spirv = compiler.compile_into_spirv(
            &read_source(name)?,
            kind,
            &path,
            "main",
            Some(&options),
        )?;
        let file = format!("{name}.spv");
        fs::write(out_dir.join(&file), spirv.as_binary_u8())?;
        if refresh {
            fs::write(Path::new(COMMITTED).join(&file), spirv.as_binary_u8())?;
        }
    }
    if refresh {
        fs::write(CHECKSUMS, checksums)?;
    }
    Ok(())
}
