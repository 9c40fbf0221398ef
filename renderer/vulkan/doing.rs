//! Vulkan's result codes as errors of ours.

use ash::vk;

use crate::renderer::data::{Error, Result};

/// Turns a Vulkan result into ours, saying what was being done.
pub(super) trait Doing<T> {
    fn doing(self, doing: &'static str) -> Result<T>;
}

impl<T> Doing<T> for Result<T, vk::Result> {
    fn doing(self, doing: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { doing },
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::WindowLost,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::out_of_memory(doing)
            }
            _ => Error::Vulkan { doing, cause: format!("{code:?}") },
        })
    }
}
