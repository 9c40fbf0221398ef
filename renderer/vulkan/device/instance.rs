//! Opens the Vulkan loader and makes the instance.

use std::ffi::CStr;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use ash::{Entry, ext, khr, vk};

use super::{ErrorContext, NativeWindow, ValidationErrors, validation};
use crate::renderer::error::{Error, Result};

/// Where Homebrew and the Vulkan SDK put the loader. `dlopen` does not look there.
const MACOS_LOADERS: [&str; 2] =
    ["/opt/homebrew/lib/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib"];

pub(crate) struct Instance {
    raw: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    /// The messenger points at this.
    _validation_errors: Option<Arc<ValidationErrors>>,
    pub entry: Entry,
    /// Whether objects can be given names.
    pub has_debug_utils: bool,
    /// Keeps the library open.
    _loader: Entry,
}

impl Instance {
    pub fn is_validating(&self) -> bool {
        self.messenger != vk::DebugUtilsMessengerEXT::null()
    }

    /// With `validation_errors`, the validation layer is on and reports there.
    pub fn new(
        window: Option<&NativeWindow>,
        validation_errors: Option<Arc<ValidationErrors>>,
    ) -> Result<Self> {
        let loader = load()?;
        let entry = intercepted(&loader);
        // SAFETY: these queries take no handles.
        let (version, offered, layers) = unsafe {
            (
                entry.try_enumerate_instance_version().context("asking for Vulkan's version")?,
                entry
                    .enumerate_instance_extension_properties(None)
                    .context("listing extensions")?,
                entry.enumerate_instance_layer_properties().context("listing layers")?,
            )
        };
        let version = version.unwrap_or(vk::API_VERSION_1_0);
        if version < vk::API_VERSION_1_3 {
            let found = format!("a loader for Vulkan {}", version_name(version));
            return Err(Error::DriverTooOld { found });
        }

        let mut extensions = Vec::new();
        let mut flags = vk::InstanceCreateFlags::empty();
        if let Some(window) = window {
            let unknown = |_| Error::UnusableWindow { cause: "its system is unknown".into() };
            extensions.extend(
                ash_window::enumerate_required_extensions(window.display).map_err(unknown)?,
            );
        }
        // MoltenVK is hidden from programs that do not ask for this.
        if offers(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let has_debug_utils =
            validation_errors.is_some() || offers(&offered, ext::debug_utils::NAME);
        extensions.extend(has_debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));

        let application = vk::ApplicationInfo::default()
            .engine_name(c"Twinframe")
            .api_version(vk::API_VERSION_1_3);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).flags(flags);
        let layer = [validation::LAYER.as_ptr()];
        let mut checks =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(validation::CHECKS);
        // Chained here, it also hears about making and destroying the instance itself.
        let mut messenger_info = validation_errors.as_ref().map(validation::messenger_info);
        if let Some(messenger_info) = &mut messenger_info {
            if !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(validation::LAYER)) {
                return Err(Error::NoValidationLayer);
            }
            extensions.push(ext::validation_features::NAME.as_ptr());
            info =
                info.enabled_layer_names(&layer).push_next(&mut checks).push_next(messenger_info);
        }

        // SAFETY: all that `info` points at outlives the call.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = match raw {
            Err(
                vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_INITIALIZATION_FAILED,
            ) => Err(Error::NoDriver { cause: "the loader has none".into() }),
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if window.is_some() => {
                Err(Error::NoDriver { cause: "none that can draw to this kind of window".into() })
            }
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Err(Error::NoValidationLayer),
            other => other.context("starting"),
        }?;

        let messenger_info = validation_errors.as_ref().map(validation::messenger_info);
        let messenger = vk::DebugUtilsMessengerEXT::null();
        let mut instance = Self {
            raw,
            messenger,
            _validation_errors: validation_errors,
            entry,
            has_debug_utils,
            _loader: loader,
        };
        if let Some(info) = messenger_info {
            // SAFETY: the extension is enabled, and the instance keeps what the messenger points at.
            instance.messenger =
                unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }
                    .context("listening to the validation layer")?;
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

fn load() -> Result<Entry> {
    // SAFETY: opening the system's Vulkan loader runs its start-up code, which we must trust.
    let mut entry = unsafe { Entry::load() };
    if cfg!(target_os = "macos") {
        for path in MACOS_LOADERS {
            // SAFETY: as above.
            entry = entry.or_else(|_| unsafe { Entry::load_from(path) });
        }
    }
    entry.map_err(|error| Error::NoDriver { cause: error.to_string() })
}

type Lookup = vk::PFN_vkGetInstanceProcAddr;

static SEAM: OnceLock<fn(Lookup) -> Lookup> = OnceLock::new();

/// For Twinframe's own tests, and no part of its API: puts a wrapper round every Vulkan call.
///
/// # Safety
/// The functions that the wrapper gives must behave as a driver may.
#[cfg(feature = "fault-seam")]
pub unsafe fn intercept_vulkan(wrap: fn(Lookup) -> Lookup) {
    SEAM.get_or_init(|| wrap);
}

fn intercepted(loader: &Entry) -> Entry {
    let Some(wrap) = SEAM.get() else { return loader.clone() };
    let get_instance_proc_addr = wrap(loader.static_fn().get_instance_proc_addr);
    // SAFETY: the promise of whoever set the seam.
    unsafe { Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

pub(crate) fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(crate) fn version_name(version: u32) -> String {
    format!("{}.{}", vk::api_version_major(version), vk::api_version_minor(version))
}

impl Deref for Instance {
    type Target = ash::Instance;

    fn deref(&self) -> &ash::Instance {
        &self.raw
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and the surface each hold this instance, so they have gone.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
