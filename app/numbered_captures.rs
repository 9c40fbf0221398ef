//! F12's captures: `mygame-1.tfcap`, `mygame-2.tfcap` and so on. None replaces a file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;

use super::flags::StandardFlags;
use super::overwrite_check::is_same_file;
use crate::{Capture, Error};

/// The numbers that are still to be tried.
#[derive(Clone)]
pub(super) struct NumberedCaptures {
    last: u32,
    /// The run's other outputs, which do not exist yet.
    reserved: Vec<PathBuf>,
}

impl NumberedCaptures {
    pub fn new(flags: &StandardFlags) -> Self {
        Self { last: 0, reserved: flags.files().map(|(_, path)| path.into()).collect() }
    }

    /// The next name that is free now.
    pub fn next_path(&mut self) -> PathBuf {
        let program = std::env::current_exe().unwrap_or_default();
        loop {
            self.last += 1;
            let mut path = PathBuf::from(program.file_stem().unwrap_or("frame".as_ref()));
            path.as_mut_os_string().push(format!("-{}.tfcap", self.last));
            if path.symlink_metadata().is_err()
                && !self.reserved.iter().any(|it| is_same_file(it, &path))
            {
                return path;
            }
        }
    }

    /// Saves at `path`, or at a later number if another process has taken that in the meantime.
    pub fn save(mut self, capture: &Capture, mut path: PathBuf) -> Result<PathBuf, Error> {
        let draft = path.with_extension(format!("{}.tmp", std::process::id()));
        capture.save(&draft)?;
        let claimed = loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => path = self.next_path(),
                other => break other.map(drop),
            }
        };
        claimed.and_then(|()| fs::rename(&draft, &path)).map_err(|error| {
            fs::remove_file(&draft).ok();
            Error::file(&path, error)
        })?;
        Ok(path)
    }
}
