//! Models on the GPU: lists of draws, with the nodes that place them.

mod handle;
#[cfg(feature = "models")]
mod load;
mod make;
mod restyle;

pub use handle::*;
#[cfg(feature = "models")]
pub use load::*;
