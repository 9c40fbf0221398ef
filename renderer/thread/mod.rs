//! The render loop, device recovery, and the application's end of them.

mod device_recovery;
mod render_loop;
mod render_thread;
mod renderer;
mod sizeof;
mod window_target;

pub use device_recovery::*;
use render_loop::*;
use render_thread::*;
pub use renderer::*;
pub use sizeof::*;
pub use window_target::*;
