use std::path::PathBuf;

/// Beside the program, or under `cargo run` beside Cargo.toml.
fn asset(name: &str) -> std::io::Result<PathBuf> {
    let folder = match std::env::var_os("CARGO_MANIFEST_DIR") {
        Some(project) => PathBuf::from(project),
        None => std::env::current_exe()?.with_file_name(""),
    };
    Ok(folder.join("assets").join(name))
}
