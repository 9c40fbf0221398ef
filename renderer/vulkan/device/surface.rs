//! A window's surface.

use std::sync::Arc;

use ash::{khr, vk};

use super::{ErrorContext, Instance, NativeWindow};
use crate::renderer::error::{Error, Result};

pub(crate) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub functions: khr::surface::Instance,
    _instance: Arc<Instance>,
}

impl Surface {
    /// The instance was made for this window.
    pub fn new(instance: &Arc<Instance>, window: &NativeWindow) -> Result<Self> {
        // SAFETY: so it has the extensions that the window needs.
        let raw = unsafe { window.create_surface(&instance.entry, instance) };
        Ok(Self {
            raw: raw.map_err(|code| Error::UnusableWindow { cause: code.to_string() })?,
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
