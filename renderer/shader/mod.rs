//! SPIR-V: reading it, validating it, and reflecting its interface.

mod interface;
mod module;
mod reflect;
mod sources;
mod surface;
mod validate;

pub(crate) use interface::*;
pub use module::*;
use reflect::*;
pub(crate) use sources::*;
pub use surface::*;
