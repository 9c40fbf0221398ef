//! Notes which of a few files have been read, so that a run never writes over its own input.
//!
//! Only tracked files are noted. With none, a read costs nothing more and the log never grows.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::destination::destination;

/// Whether each tracked file has been read. A program may load its files before it makes its
/// `App`, so those that its command line names are tracked from the start.
static LOG: LazyLock<Mutex<FxHashMap<PathBuf, bool>>> = LazyLock::new(|| {
    let files = std::env::args_os().skip(1).filter_map(|word| {
        let value = word.to_str().and_then(|word| word.strip_prefix("--")?.split_once('='));
        let path = value.map_or(Path::new(&word), |(_, value)| Path::new(value));
        path.is_file().then(|| (destination(path), false))
    });
    Mutex::new(files.collect())
});

pub(crate) fn track(path: &Path) {
    LOG.lock().entry(destination(path)).or_default();
}

pub(crate) fn forget(path: &Path) {
    LOG.lock().remove(&destination(path));
}

/// Whether a tracked file has been read, by whatever path.
pub(crate) fn was_read(path: &Path) -> bool {
    LOG.lock().get(&destination(path)) == Some(&true)
}

pub(super) fn note(path: &Path) {
    if !LOG.lock().is_empty() {
        let file = destination(path);
        LOG.lock().entry(file).and_modify(|was_read| *was_read = true);
    }
}
