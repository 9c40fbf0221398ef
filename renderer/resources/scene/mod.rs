//! Objects that stay on the GPU: the application's side of a scene, and of a frozen queue, which is one.

mod frozen_queue;
mod handle;
mod objects;

pub use frozen_queue::*;
pub use handle::*;
pub use objects::*;
