//! What a sprite's shader works out for each pixel, so that it is sharp at any zoom.

mod cells;
mod curve;
mod gradient;
mod outline;

pub use gradient::*;
pub use outline::*;
