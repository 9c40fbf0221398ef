//! Where a path leads.

use std::path::{Path, PathBuf};

/// Where writing to `path` puts the file, which need not exist yet: an absolute path with no links.
pub(crate) fn destination(path: &Path) -> PathBuf {
    /// As Linux follows. Links may go round in a circle.
    const MAX_LINKS: usize = 40;
    path.canonicalize().unwrap_or_else(|_| {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let end = std::iter::successors(Some(path.into()), follow).take(MAX_LINKS).last();
        let end = end.unwrap_or_default();
        let folder = end.parent().and_then(|folder| folder.join(".").canonicalize().ok());
        folder.zip(end.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(end)
    })
}
