//! Bytes to text, for every format that is read.

use std::borrow::Cow;
#[cfg(feature = "files")]
use std::path::Path;

#[cfg(feature = "files")]
use {
    super::file,
    crate::renderer::error::{Result, limits},
};

/// Text that held bytes of another encoding than the one that it was read in.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the text's encoding is not UTF-8; save the file as UTF-8")]
pub(crate) struct WrongEncoding;

/// UTF-8, or UTF-16 after a byte order mark. No other encoding is guessed at: its bytes become
/// U+FFFD, which is harmless in a comment. A reader calls [`check`] on the parts that it uses.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Refuses decoded text that was in another encoding. NUL is the sign of UTF-16 with no mark.
pub(crate) fn check(text: &str) -> Result<&str, WrongEncoding> {
    if text.contains([char::REPLACEMENT_CHARACTER, '\0']) { Err(WrongEncoding) } else { Ok(text) }
}

/// Reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark. Errors name the
/// file, and one past [`MAX_TEXT_BYTES`](crate::limits::MAX_TEXT_BYTES) is refused.
///
/// Bytes of any other encoding become U+FFFD, and a warning gives the first line that has one.
#[cfg(feature = "files")]
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let text = decode(&file::read(path, limits::MAX_TEXT_BYTES)?).into_owned();
    if let Some(index) = text.lines().position(|line| check(line).is_err()) {
        log::warn!("{}: line {}: {WrongEncoding}", path.display(), index + 1);
    }
    Ok(text)
}

/// shaderc takes C strings, and counts only `\n` as a line's end.
pub(super) fn tidy_glsl(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ")
}
