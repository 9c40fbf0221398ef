//! Collects the validation layer's errors, so that they reach the application as ours do.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::vk::{
    self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
};
use parking_lot::Mutex;

use crate::renderer::error::Error;

pub(crate) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
pub(crate) const CHECKS: &[vk::ValidationFeatureEnableEXT] =
    &[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];

/// What older and newer layers call a swapchain whose extent is not the window's.
const STALE_EXTENT: [&str; 2] = [
    "VUID-VkSwapchainCreateInfoKHR-imageExtent-01274",
    "VUID-VkSwapchainCreateInfoKHR-pNext-07781",
];

#[derive(Default)]
pub(crate) struct ValidationErrors(Mutex<Vec<String>>);

impl ValidationErrors {
    /// The first error since the last call. Any others are logged.
    pub fn take(&self) -> Option<Error> {
        let mut messages = std::mem::take(&mut *self.0.lock()).into_iter();
        let message = messages.next()?;
        messages.for_each(|later| log::error!("{later}"));
        Some(Error::Validation { message })
    }

    /// On X11 a window can change size between our asking and the layer's checking. No program
    /// can prevent that, so when it is seen to have happened the complaint is withdrawn.
    pub fn excuse_stale_extent(&self) {
        self.0.lock().retain(|message| !STALE_EXTENT.iter().any(|id| message.contains(id)));
    }
}

/// `validation_errors` must outlive the messenger that is made from this.
pub(crate) fn messenger_info(
    validation_errors: &Arc<ValidationErrors>,
) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::ERROR | Severity::WARNING)
        .message_type(Kind::VALIDATION)
        .pfn_user_callback(Some(on_message))
        .user_data(Arc::as_ptr(validation_errors).cast_mut().cast())
}

unsafe extern "system" fn on_message(
    severity: Severity,
    _kind: Kind,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    validation_errors: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer from `messenger_info`.
    let (id, text, validation_errors) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*validation_errors.cast::<ValidationErrors>(),
        )
    };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    let message = if text.contains(&*id) { text.into() } else { format!("{id}: {text}") };
    if severity.contains(Severity::ERROR) {
        validation_errors.0.lock().push(message);
    } else {
        log::warn!("{message}");
    }
    vk::FALSE
}
