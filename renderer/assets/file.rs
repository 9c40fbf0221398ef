//! Reads and writes whole files, with errors that name them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::renderer::data::{Error, Result};

/// Reads at most `limit` bytes, so that a huge or endless file is refused quickly.
pub(super) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::file(path, error))?;
    if bytes.len() > limit {
        return Err(Error::file(path, format!("larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// Reads UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell writes it.
#[cfg(feature = "app")]
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path, crate::renderer::data::limits::MAX_TEXT_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Writes the file whole or not at all.
#[cfg(feature = "files")]
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    use std::io::Write;

    let write = || {
        // A file is swapped into place, which must not happen to a device, a pipe or a link.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|error| Error::file(path, error))
}
