//! One frame on the GPU: its bindings, its mapped streams, its passes and its way to the screen.

mod bindings;
mod descriptors;
mod draw_calls;
mod further_windows;
mod gather;
mod output;
mod passes;
mod present_timer;
mod readback;
mod record_inputs;
mod scene_culling;
mod scene_jobs;
mod stream;
mod streams;
mod swapchain;
mod transient_images;
mod views;
mod work;

pub(crate) use bindings::*;
pub(crate) use descriptors::*;
pub(crate) use further_windows::*;
pub(crate) use gather::*;
pub(crate) use output::*;
pub(crate) use passes::*;
use present_timer::*;
pub(crate) use readback::*;
pub(crate) use record_inputs::*;
pub(crate) use scene_jobs::*;
pub(crate) use stream::*;
pub(crate) use streams::*;
pub(crate) use swapchain::*;
pub(crate) use transient_images::*;
use views::*;
