//! Reads and writes whole files, with errors that name them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::renderer::data::{Error, Result};

/// Reads at most `limit` bytes, so that a huge or endless file is refused quickly.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let too_large = || Error::file(path, format!("larger than the limit of {} MiB", limit >> 20));
    if path.metadata().is_ok_and(|file| file.len() > limit as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::file(path, error))?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark. Errors name the
/// file, and one past [`MAX_TEXT_BYTES`](crate::limits::MAX_TEXT_BYTES) is refused.
#[cfg(any(feature = "files", feature = "glsl"))]
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let bytes = read(path.as_ref(), crate::renderer::data::limits::MAX_TEXT_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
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
