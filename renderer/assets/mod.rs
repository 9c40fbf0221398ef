//! Files to data, and back.

mod file;
#[cfg(feature = "files")]
mod png;
mod shader;

#[cfg(feature = "app")]
pub(crate) use file::read_text;
