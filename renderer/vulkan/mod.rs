//! Executes plans on Vulkan 1.3.
//!
//! | | |
//! |---|---|
//! | `device/`    | the instance, the device, its queue and its memory |
//! | `resources/` | meshes, textures, buffers and pipelines on the GPU |
//! | `frame/`     | one frame's bindings, streams and commands |
//! | `debug/`     | queries, and what captures ask of the GPU |
//! | `backend/`   | all of those for one device, and the steps of a frame |
//!
//! Each Vulkan object is owned by a value that destroys it. Nothing is dropped while the GPU may
//! use it: it is handed to `Uploader::retire`, or the whole queue is waited for.
#![allow(unsafe_code)]

mod backend;
mod debug;
mod device;
mod frame;
mod resources;

#[cfg(feature = "fault-seam")]
pub use self::device::intercept_vulkan;
pub(crate) use self::{
    backend::{Backend, FrameStats},
    device::{Allowance, Host, Progress, STAGING_BYTES, WindowLinks, WindowState, list_gpus},
    frame::{CONSTANTS_TAIL, MIN_STREAM_BYTES, STREAM_SLACK},
    resources::LEASE_BYTES,
};
#[cfg(feature = "capture")]
pub(crate) use self::{
    debug::{Ignores, ProbePass, ProbeTest, Prober},
    frame::Item,
};
