//! The instance, the device and its queue, and Rust owners for memory, buffers and images.

mod adapter;
mod adapter_info;
mod barrier;
mod error_context;
mod host;
mod image;
mod image_commands;
mod in_flight;
mod instance;
mod logical;
mod memory;
mod memory_types;
mod mipmaps;
mod native_window;
mod queue;
mod selection;
mod surface;
mod transfer;
mod upload;
mod validation;
mod window_links;

pub(crate) use adapter::*;
pub(crate) use barrier::*;
pub(crate) use error_context::*;
pub(crate) use host::*;
pub(crate) use image::*;
pub(crate) use image_commands::*;
pub(crate) use in_flight::*;
#[cfg(feature = "fault-seam")]
pub use instance::intercept_vulkan;
pub(crate) use instance::*;
pub(crate) use logical::*;
pub(crate) use memory::*;
pub(crate) use memory_types::*;
pub(crate) use native_window::*;
pub(crate) use queue::*;
pub(crate) use selection::*;
pub(crate) use surface::*;
pub(crate) use transfer::*;
pub(crate) use upload::*;
pub(crate) use validation::*;
pub(crate) use window_links::*;
