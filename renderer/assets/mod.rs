//! Files to data, and back.

#[cfg(feature = "atlases")]
mod atlas;
#[cfg(feature = "files")]
pub(crate) mod destination;
pub(crate) mod file;
#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "files")]
mod glslc;
#[cfg(feature = "files")]
mod golden;
#[cfg(feature = "files")]
mod image;
#[cfg(feature = "maps")]
mod map;
#[cfg(feature = "models")]
mod model;
#[cfg(feature = "files")]
mod offsets;
#[cfg(feature = "files")]
mod palette;
#[cfg(feature = "files")]
mod png;
#[cfg(feature = "app")]
pub(crate) mod read_log;
#[cfg(any(feature = "atlases", feature = "glsl", feature = "maps", feature = "models"))]
mod resolver;
mod shader;
#[cfg(feature = "files")]
mod sprite;
mod surface_shader;
#[cfg(any(feature = "files", feature = "glsl"))]
pub(crate) mod text;
#[cfg(feature = "files")]
mod texture;
#[cfg(feature = "files")]
mod texture_signature;
#[cfg(any(feature = "atlases", feature = "maps"))]
mod xml;

pub(crate) use file::read;
pub use file::read_bytes;
#[cfg(feature = "files")]
pub(crate) use file::write_with_folders;
#[cfg(feature = "files")]
pub use golden::{ImageDifference, Tolerance};
#[cfg(feature = "models")]
pub(crate) use model::{LoadProgress, load_model};
#[cfg(feature = "files")]
pub use text::read_text;
