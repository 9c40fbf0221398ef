//! Reads and writes whole files, with errors that name them.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::renderer::data::{Error, Result};

/// Reads at most `limit` bytes, so that a huge or endless file is refused quickly.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let too_large = || Error::file(path, format!("larger than the limit of {} MiB", limit >> 20));
    if path.metadata().is_ok_and(|file| file.len() > limit as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| match error.kind() {
            ErrorKind::NotFound => Error::file(path, not_found(path, true)),
            _ => Error::file(path, error),
        },
    )?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Says where a file that is not there was looked for and, if asked, the nearest name that is.
pub(super) fn not_found(path: &Path, suggest: bool) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    // The first part that is missing may be a folder.
    let missing = whole.ancestors().take_while(|it| !it.exists()).last().unwrap_or(&whole);
    let (folder, name) = (missing.parent().unwrap_or(missing), missing.file_name());
    let name = name.unwrap_or_default().to_string_lossy();
    let near = suggest.then(|| nearest_name(folder, &name)).flatten();
    let near = near.map_or_else(String::new, |near| format!("; did you mean {near}?"));
    format!("not found: there is no {name} in {}{near}", folder.display())
}

#[cfg(any(feature = "files", feature = "glsl"))]
fn nearest_name(folder: &Path, wanted: &str) -> Option<String> {
    let wanted = wanted.to_lowercase();
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
    let names = names_in(folder).map(|name| name.to_string_lossy().into_owned());
    let scored = names.map(|name| (strsim::osa_distance(&name.to_lowercase(), &wanted), name));
    let near = scored.filter(|(edits, name)| {
        *edits <= (wanted.chars().count() / 4).clamp(1, 3) || stem(name) == stem(&wanted)
    });
    near.min().map(|(_, name)| name)
}

/// The bare library does without the crate that compares names.
#[cfg(not(any(feature = "files", feature = "glsl")))]
fn nearest_name(_: &Path, _: &str) -> Option<String> {
    None
}

/// What a folder holds, or nothing if it cannot be listed.
#[cfg(any(feature = "files", feature = "glsl"))]
pub(super) fn names_in(folder: &Path) -> impl Iterator<Item = std::ffi::OsString> {
    folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name())
}

/// Writes the file whole or not at all.
#[cfg(feature = "files")]
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// The same, with bytes that come a part at a time.
#[cfg(feature = "files")]
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>,
) -> Result<()> {
    let write = || {
        // A file is swapped into place, which must not happen to a device, a pipe or a link.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
        fill(&mut file)?;
        file.commit()
    };
    write().map_err(|error| Error::file(path, error))
}

/// The same, making its folders first.
#[cfg(feature = "files")]
pub(crate) fn write_with_folders(path: &Path, bytes: &[u8]) -> Result<()> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|error| Error::file(path, error)).and_then(|()| write(path, bytes))
}
