//! Puts `NAME.spv` in `OUT_DIR` for each `NAME` in `shaders/` and its folders that ends in `.vert`, `.frag` or `.comp`.
//!
//! It is the committed SPIR-V in `shaders/spirv/`, so that a build needs no shader compiler. If a source
//! has changed since that was made, glslc compiles it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: [&str; 6] = [
    "shaders",
    "shaders/shading",
    "shaders/include",
    "shaders/built_in",
    "shaders/lighting",
    "shaders/examples",
];
const COMMITTED: &str = "shaders/spirv";
/// A line for each source: its checksum when the committed SPIR-V was made, and its name.
const CHECKSUMS: &str = "shaders/spirv/checksums.txt";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={}", SOURCES[0]);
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
    let rustc = Command::new(env::var("RUSTC")?).arg("--version").output()?;
    println!("cargo::rustc-env=TWINFRAME_RUSTC={}", String::from_utf8(rustc.stdout)?.trim());
    Ok(())
}

/// The shaders and include files, sorted. Editors' hidden files are left out.
fn source_names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in SOURCES.map(fs::read_dir).into_iter().flatten().flatten() {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && (is_shader(&name) || name.ends_with(".glsl")) {
            names.push(name);
        }
    }
    names.sort();
    if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("two folders of shaders/ have a {}; rename one", pair[0]).into());
    }
    Ok(names)
}

fn path_of(name: &str) -> PathBuf {
    let mut paths = SOURCES.into_iter().map(|folder| Path::new(folder).join(name));
    paths.find(|path| path.exists()).unwrap_or_else(|| name.into())
}

fn is_shader(name: &str) -> bool {
    [".vert", ".frag", ".comp"].iter().any(|ending| name.ends_with(ending))
}

/// The source's text, the same whichever byte order mark and line ends it was saved with.
fn read_source(name: &str) -> Result<String> {
    let path = path_of(name);
    let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}

fn checksum_line(name: &str) -> Result<String> {
    Ok(format!("{:08x} {name}", crc32fast::hash(read_source(name)?.as_bytes())))
}

fn provide_spirv(out_dir: &Path, names: &[String]) -> Result<()> {
    // `scripts/shaders` sets this.
    println!("cargo::rerun-if-env-changed=TWINFRAME_REFRESH_SPIRV");
    let refresh = env::var_os("TWINFRAME_REFRESH_SPIRV").is_some();

    let committed = fs::read_to_string(CHECKSUMS)?;
    let checksums = names.iter().map(|name| checksum_line(name)).collect::<Result<Vec<_>>>()?;
    let is_stale = |line: &String| refresh || !committed.lines().any(|known| known == line);
    let has_stale_include =
        names.iter().zip(&checksums).any(|(name, line)| !is_shader(name) && is_stale(line));
    for (name, line) in names.iter().zip(&checksums).filter(|(name, _)| is_shader(name)) {
        let [kept, built] =
            [Path::new(COMMITTED), out_dir].map(|it| it.join(format!("{name}.spv")));
        let spirv = if has_stale_include || is_stale(line) {
            compile(name, names, out_dir)?
        } else {
            fs::read(&kept)?
        };
        if refresh {
            fs::write(kept, &spirv)?;
        }
        fs::write(built, spirv)?;
    }
    if refresh {
        fs::write(CHECKSUMS, checksums.join("\n") + "\n")?;
    }
    Ok(())
}

/// glslc takes only plain UTF-8, so it is given copies, at the paths that its messages should name.
fn compile(name: &str, all: &[String], out_dir: &Path) -> Result<Vec<u8>> {
    SOURCES.iter().try_for_each(|folder| fs::create_dir_all(out_dir.join(folder)))?;
    for name in all {
        fs::write(out_dir.join(path_of(name)), read_source(name)?)?;
    }
    let mut glslc = Command::new("glslc");
    glslc.current_dir(out_dir).args(SOURCES.map(|folder| format!("-I{folder}"))).arg(path_of(name));
    let missing = |error| {
        format!(
            "{name} has changed, and glslc cannot compile it: {error}.\nInstall the Vulkan SDK, or on Debian and Ubuntu `apt install glslc`."
        )
    };
    let output = glslc.args(["-o", "compiled.spv"]).output().map_err(missing)?;
    match output.status.success() {
        true => Ok(fs::read(out_dir.join("compiled.spv"))?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
