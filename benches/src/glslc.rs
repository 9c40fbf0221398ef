//! Compiles the benchmarks' own shaders.

use std::process::Command;

use crate::Result;

/// `name` is a file in `benches/src/`.
pub fn compile(name: &str) -> Result<Vec<u8>> {
    let mut glslc = Command::new("glslc");
    glslc.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let output = glslc.args(["-O", "-I../../shaders", "-o", "-", name]).output();
    let output = output.map_err(|error| format!("cannot run glslc: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
