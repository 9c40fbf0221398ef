//! Reads and writes whole files, with errors that name them.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

#[cfg(feature = "files")]
use super::destination::destination;
use crate::renderer::error::{Error, Result, limits};

/// Reads a file. Errors name it, and one past [`MAX_ASSET_BYTES`](limits::MAX_ASSET_BYTES) is refused.
pub fn read_bytes(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    read(path.as_ref(), limits::MAX_ASSET_BYTES)
}

/// Reads at most `limit` bytes, so that a huge or endless file is refused quickly.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let too_large = || Error::file(path, format!("larger than the limit of {} MiB", limit >> 20));
    if path.metadata().is_ok_and(|file| file.len() > limit as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::io(path, error))?;
    #[cfg(feature = "app")]
    super::read_log::note(path);
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The most that so many bytes of a file may unpack to.
#[cfg(any(feature = "basis", feature = "models"))]
pub(super) fn most_unpacked(packed: u64) -> u64 {
    limits::MAX_UNPACKED_BYTES.max(packed.saturating_mul(limits::MAX_UNPACK_RATIO))
}

#[cfg(any(feature = "basis", feature = "models"))]
pub(super) fn unpacks_too_far(what: impl std::fmt::Display, unpacked: u64, packed: u64) -> String {
    let (claimed, most) = (unpacked.div_ceil(1 << 20), most_unpacked(packed) >> 20);
    format!(
        "with {what}, its {packed} bytes would unpack to {claimed} MiB, past the limit of {most} MiB"
    )
}

/// Says where a file that is not there was looked for and, if asked, the nearest name that is.
pub(super) fn not_found(path: &Path, suggest: bool) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let missing = first_missing(&whole);
    if let Ok(target) = missing.read_link() {
        return format!(
            "not found: {} is a broken link to {}",
            missing.display(),
            target.display()
        );
    }
    let (folder, name) = (missing.parent().unwrap_or(missing), missing.file_name());
    let name = name.unwrap_or_default().to_string_lossy();
    let near = suggest.then(|| nearest_name(folder, &name)).flatten();
    let near = near.map_or_else(String::new, |near| format!("; did you mean {near}?"));
    format!("not found: there is no {name} in {}{near}", folder.display())
}

/// An absolute path as far as its first part that does not exist, which may be a folder.
pub(super) fn first_missing(path: &Path) -> &Path {
    path.ancestors().take_while(|it| !it.exists()).last().unwrap_or(path)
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

/// Writes the file whole or not at all. One that is read-only is not replaced.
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
        if is_stream(path) {
            return fill(&mut File::create(path)?);
        }
        let mut file = open_replacement(path)?;
        fill(&mut file)?;
        file.commit()
    };
    write().map_err(|error| Error::file(path, error))
}

/// Writes the file whole or not at all, making its folders first.
#[cfg(feature = "files")]
pub(crate) fn write_with_folders(path: &Path, bytes: &[u8]) -> Result<()> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|error| Error::file(path, error)).and_then(|()| write(path, bytes))
}

/// Fails as [`write`] would, and changes nothing. It is not for a [stream](is_stream).
#[cfg(feature = "app")]
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    open_replacement(path).and_then(|it| it.discard()).map_err(|error| Error::file(path, error))
}

/// Whether it is a device, a pipe or an open file with no name, which must be written in place.
#[cfg(feature = "files")]
pub(crate) fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_dir() && (!it.is_file() || !destination(path).exists()))
}

/// A temporary file, to be swapped into place.
#[cfg(feature = "files")]
fn open_replacement(path: &Path) -> std::io::Result<atomic_write_file::AtomicWriteFile> {
    let refuse = |cause| Err(std::io::Error::other(cause));
    // A swap asks only for the folder's permission, and root may write to anything.
    let is_denied = || {
        let opened = File::options().write(true).open(path);
        opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    match path.metadata() {
        Ok(it) if it.is_dir() => return refuse("it is a folder; name a file in it"),
        Ok(it) if it.permissions().readonly() || is_denied() => return refuse("it is read-only"),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let target = destination(path);
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || !target.parent().is_some_and(Path::is_dir) {
        return refuse("its folder does not exist");
    }
    let opened = atomic_write_file::AtomicWriteFile::open(target);
    opened.map_err(|error| std::io::Error::other(format!("its folder cannot be written: {error}")))
}

impl Error {
    /// A [`File`](Self::File) error for a failed read. If the file is missing, it says where it was looked
    /// for, and a near name.
    pub fn io(path: &Path, error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Error::file(path, not_found(path, true)),
            _ => Error::file(path, error),
        }
    }
}
