//! Files to data, and back.

mod file;
#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "files")]
mod image;
#[cfg(feature = "models")]
mod model;
mod shader;

pub(crate) use file::read;
#[cfg(feature = "app")]
pub(crate) use file::read_text;
#[cfg(feature = "files")]
pub(crate) use file::write_with_folders;
