//! A window's surface.

use std::sync::Arc;

use ash::{khr, vk};

use super::{ErrorContext, Instance, Window};
use crate::renderer::error::{Error, Result};

pub(crate) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub functions: khr::surface::Instance,
    _instance: Arc<Instance>,
}

impl Surface {
    pub fn new(instance: &Arc<Instance>, window: &dyn Window) -> Result<Self> {
        let unusable = |cause: &dyn ToString| Error::UnusableWindow { cause: cause.to_string() };
        let display = window.display_handle().map_err(|error| unusable(&error))?.as_raw();
        let window = window.window_handle().map_err(|error| unusable(&error))?.as_raw();
        // SAFETY: the handles are valid, and the renderer keeps the window until the surface has gone.
        let raw =
            unsafe { ash_window::create_surface(&instance.entry, instance, display, window, None) };
        Ok(Self {
            raw: raw.map_err(|code| unusable(&code))?,
            functions: khr::surface::Instance::new(&instance.entry, instance),
            _instance: instance.clone(),
        })
    }

    pub fn is_served_by(&self, adapter: vk::PhysicalDevice, family: u32) -> Result<bool> {
        // SAFETY: the adapter is this instance's, and has this family.
        unsafe { self.functions.get_physical_device_surface_support(adapter, family, self.raw) }
            .context("asking which GPU can draw to the window")
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: `Swapchain` drops its chain before its surface.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}
