//! The errors that a capture gives.

use crate::renderer::error::{Error, Result, limits};

pub(super) fn error(cause: impl ToString) -> Error {
    Error::Capture { cause: cause.to_string() }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    const MOST: usize = limits::MAX_CAPTURE_BYTES;
    let cause = || {
        format!(
            "the capture is past the limit of {} MiB: it has {} MiB or more",
            MOST >> 20,
            bytes >> 20
        )
    };
    if bytes > MOST { Err(error(cause())) } else { Ok(()) }
}
