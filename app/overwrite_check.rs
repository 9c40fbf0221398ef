//! The one check of the files that a run is to write, so that it loses none and fails early.

use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::{GameResult, console};
use crate::Error;
use crate::renderer::assets::destination::destination;
use crate::renderer::assets::{file, read_log};

pub(super) const WAS_READ: &str = "writing it would overwrite a file that the run read";

/// A run's output files, each with its flag. Reads of them are noted for as long as this lives.
pub(super) struct OutputFiles(Vec<(&'static str, PathBuf)>);

impl OutputFiles {
    /// Finds a mistake now, and not after a whole game has been played.
    pub fn check(flags: &Flags) -> GameResult<Self> {
        flags.standard.files().for_each(|(_, path)| read_log::track(path));
        // A device or a pipe holds nothing that could be lost.
        let files = flags.standard.files().filter(|(_, path)| !file::is_stream(path));
        let files = Self(files.map(|(flag, path)| (flag, path.into())).collect());
        for (index, (flag, path)) in files.0.iter().enumerate() {
            let is_same = |other: &Path| is_same_file(path, other);
            if let Some((other, _)) = files.0[..index].iter().find(|(_, it)| is_same(it)) {
                let path = path.display();
                return Err(console::wrong_usage(format!(
                    "--{other} and --{flag} both name {path}"
                )));
            }
            // A game may read these by means of its own.
            if flags.own_paths().any(|it| it.is_file() && is_same(it)) {
                return Err(overwrites_input(flag, path));
            }
        }
        files.check_unread()?;
        files.0.iter().try_for_each(|(_, path)| file::check_writable(path))?;
        Ok(files)
    }

    /// Refuses a file that the run has read so far.
    pub fn check_unread(&self) -> GameResult {
        let read = self.0.iter().find(|(_, path)| read_log::was_read(path));
        read.map_or(Ok(()), |(flag, path)| Err(overwrites_input(flag, path)))
    }
}

impl Drop for OutputFiles {
    fn drop(&mut self) {
        self.0.iter().for_each(|(_, path)| read_log::forget(path));
    }
}

/// The last check before an output is written, since a game may read a file at any time.
pub(super) fn unread(path: &Path) -> Result<&Path, Error> {
    match read_log::was_read(path) && !file::is_stream(path) {
        true => Err(Error::file(path, WAS_READ)),
        false => Ok(path),
    }
}

/// However they are spelt, and whether or not the file exists yet.
pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    same_file::is_same_file(first, second).unwrap_or_else(|_| {
        let [first, second] = [first, second].map(|it| destination(it).into_os_string());
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        first == second || ignores_case && first.eq_ignore_ascii_case(second)
    })
}

fn overwrites_input(flag: &str, path: &Path) -> Box<dyn std::error::Error> {
    let path = path.display();
    console::wrong_usage(format!(
        "--{flag} would overwrite {path}, which the run reads; give another name"
    ))
}
