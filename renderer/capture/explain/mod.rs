//! Which draws made a pixel, and which made none. The GPU is asked, so the answers hold whatever
//! the shaders do.

mod answer;
mod follow;
mod geometry;
mod hidden;
mod history;
mod pixel;
mod reason;

pub use answer::ExplainedDraw;
pub use reason::{CullTest, FrustumSide, HiddenReason, Outside};
