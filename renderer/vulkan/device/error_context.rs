//! Vulkan's result codes as errors of ours.

use ash::vk;

use crate::renderer::error::{Error, Result};

/// Turns a Vulkan result into ours, saying what was being done.
pub(crate) trait ErrorContext<T> {
    fn context(self, action: &'static str) -> Result<T>;
}

impl<T> ErrorContext<T> for Result<T, vk::Result> {
    fn context(self, action: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { action },
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::WindowLost,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::out_of_memory(action)
            }
            _ => Error::Vulkan { action, cause: format!("{code:?}") },
        })
    }
}
