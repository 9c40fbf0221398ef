//! The system's handles of a window, from which any thread can make a surface.

use ash::prelude::VkResult;
use ash::{Entry, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

use crate::renderer::error::{Error, Result};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle {}
impl<W: HasWindowHandle + HasDisplayHandle> Window for W {}

pub(crate) struct NativeWindow {
    pub display: RawDisplayHandle,
    window: RawWindowHandle,
    /// A view belongs to the main thread, and its layer does not. This one follows the view's size and
    /// scale, which the one that ash-window would make does not.
    #[cfg(target_os = "macos")]
    layer: Option<raw_window_metal::Layer>,
}

// SAFETY: the handles are only given to `vkCreate*SurfaceKHR`, which any thread may call.
unsafe impl Send for NativeWindow {}

impl NativeWindow {
    /// Runs on the window's thread. The caller keeps `window` alive until this has been dropped.
    pub fn new(window: &dyn Window) -> Result<Self> {
        let unusable = |error: &dyn ToString| Error::UnusableWindow { cause: error.to_string() };
        let display = window.display_handle().map_err(|error| unusable(&error))?.as_raw();
        let window = window.window_handle().map_err(|error| unusable(&error))?.as_raw();
        #[cfg(target_os = "macos")]
        let layer = match window {
            RawWindowHandle::AppKit(it) => {
                // SAFETY: the handle is that of a live view.
                Some(unsafe { raw_window_metal::Layer::from_ns_view(it.ns_view) })
            }
            _ => None,
        };
        Ok(Self {
            display,
            window,
            #[cfg(target_os = "macos")]
            layer,
        })
    }

    /// # Safety
    /// The instance was made for this window.
    pub unsafe fn create_surface(
        &self,
        entry: &Entry,
        instance: &ash::Instance,
    ) -> VkResult<vk::SurfaceKHR> {
        #[cfg(target_os = "macos")]
        if let Some(layer) = &self.layer {
            let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
            let functions = ash::ext::metal_surface::Instance::new(entry, instance);
            // SAFETY: the caller's promise, and the layer outlives the surface.
            return unsafe { functions.create_metal_surface(&info, None) };
        }
        // SAFETY: the caller's promise, and the renderer keeps the window until the surface has gone.
        unsafe { ash_window::create_surface(entry, instance, self.display, self.window, None) }
    }
}
