//! SPIR-V: reading it, validating it, and reflecting its interface.

mod interface;
mod module;
mod reflect;
mod sources;
mod surface;
#[cfg(any(feature = "files", feature = "glsl"))]
mod surface_source;
mod validate;

pub(crate) use interface::*;
pub use module::*;
use reflect::*;
#[cfg(any(feature = "files", feature = "glsl"))]
pub(crate) use sources::*;
pub use surface::*;
#[cfg(feature = "files")]
pub(crate) use surface_source::line_directive;
