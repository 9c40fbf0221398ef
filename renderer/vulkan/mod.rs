//! Executes plans on Vulkan 1.3. All that it holds is a cache of the resources' sources.
//!
//! | Start-up       |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `backend`      | one device, and all that lives on it                  |
//! | `doing`        | result codes as errors                                |
//! | `host`         | what outlives a lost device                           |
//! | `instance`     | the loader and the instance                           |
//! | `validation`   | the validation layer's findings                       |
//! | `surface`      | the window's surface                                  |
//! | `adapter`      | which GPU                                             |
//! | `device`       | the device, and Rust owners for its objects           |
//! | `memory`       | memory and buffers                                    |
//! | `image`        | images and their views                                |
//! | `queue`        | numbered submissions, and which have finished         |
//!
//! | Resources      |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `changes`      | applies the change log to the rest of these           |
//! | `upload`       | the staging ring                                      |
//! | `geometry`     | the vertex pool's buffers and copies                  |
//! | `frozen`       | frozen queues' buffers                                |
//! | `textures`     | textures and targets                                  |
//! | `texels`       | clearing an image, and making its mipmaps             |
//! | `samplers`     | samplers                                              |
//! | `effects`      | effects' records, constants and textures              |
//! | `pipelines`    | the pipelines that effects share                      |
//! | `pipeline`     | building one                                          |
//! | `layouts`      | the descriptor sets of the shader interface           |
//! | `cache`        | compiled pipelines, on disk                           |
//!
//! | A frame        |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `bindings`     | what each batch binds                                 |
//! | `descriptors`  | descriptor sets that last a frame                     |
//! | `streams`      | constants, instances and commands, in mapped memory   |
//! | `output`       | where the picture goes: a window, or a canvas         |
//! | `swapchain`    | the window's images                                   |
//! | `pass`         | a run of views on one target, and its barriers        |
//! | `record`       | the plan as Vulkan commands                           |
//! | `barrier`      | how an image passes from one use to the next          |
//! | `readback`     | screenshots and textures, on their way back           |
//!
//! | Looking inside |                                                       |
//! |----------------|-------------------------------------------------------|
//! | `timer`        | the GPU's time for each view                          |
//! | `fetch`        | what a capture needs, and only the GPU has            |
//! | `probe`        | which draws reach which pixels                        |
//!
//! Each Vulkan object is owned by a value that destroys it. Nothing is dropped while the GPU may
//! use it: it waits for its submission's number to finish, or for the whole queue.
#![allow(unsafe_code)]

mod adapter;
mod backend;
mod barrier;
mod bindings;
mod cache;
mod changes;
mod descriptors;
mod device;
mod doing;
mod effects;
#[cfg(feature = "capture")]
mod fetch;
mod frozen;
mod geometry;
mod host;
mod image;
mod instance;
mod layouts;
mod memory;
mod output;
mod pass;
mod pipeline;
mod pipelines;
#[cfg(feature = "capture")]
mod probe;
mod queue;
mod readback;
mod record;
mod samplers;
mod streams;
mod surface;
mod swapchain;
mod texels;
mod textures;
mod timer;
mod upload;
mod validation;

use self::doing::Doing;

pub(crate) use self::backend::Backend;
pub(crate) use self::host::{Host, Settings};
#[cfg(feature = "fault-seam")]
pub use self::instance::intercept_vulkan;
pub(crate) use self::streams::{CONSTANTS_TAIL, MIN_STREAM_BYTES};
pub(crate) use self::upload::STAGING_BYTES;
#[cfg(feature = "capture")]
pub(crate) use self::{
    probe::{Prober, Sweep},
    record::Item,
};
