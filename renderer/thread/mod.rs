//! The render loop, device recovery, and the application's end of them.

mod device_recovery;
mod frame_start;
mod frame_uses;
mod render_loop;
mod render_thread;
mod renderer;
mod sizeof;
mod slow_frames;
mod spikes;
mod streaming;
mod window_target;

pub use device_recovery::*;
use render_loop::*;
use render_thread::*;
pub use renderer::*;
pub use sizeof::*;
pub use window_target::*;
use {frame_start::*, frame_uses::*, slow_frames::*, spikes::*, streaming::*};
