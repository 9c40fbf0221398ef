//! Plain values that every other part speaks in. Nothing here can fail with an `Error`.

mod camera;
mod camera_2d;
mod color;
mod ray;
mod rect;
mod region;
mod sampler;
mod size;
mod topology;
mod transform;

pub use camera::*;
pub use camera_2d::*;
pub use color::*;
pub use ray::*;
pub use rect::*;
pub use region::*;
pub use sampler::*;
pub use size::*;
pub use topology::*;
pub use transform::*;
